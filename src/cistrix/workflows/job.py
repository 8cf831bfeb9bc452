"""The frame of every command: its threads, its record, and the guard on what it writes.

A command passes its ``locals()`` as it starts, so its arguments are never listed a second time.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cistrix.core.atomic import (
    CHECKPOINT,
    RECORD,
    check_output_file,
    output_folder,
    own_files,
    reported_as,
)
from cistrix.core.errors import InputError
from cistrix.core.ledger import Ledger, overwrites_input, recording
from cistrix.core.options import Options
from cistrix.core.progress import notebook_progress, stage
from cistrix.core.runtime import Runtime
from cistrix.io.output import STANDARD_OUTPUT
from cistrix.io.store import write_json
from cistrix.io.text import FilePath
from cistrix.workflows.record import Arguments, command_of, run_record

if TYPE_CHECKING:
    from cistrix.report.page import Conclusions, Section


@dataclass(frozen=True)
class Job:
    """A command that is running. Both folders are ``None`` if the caller wants no files."""

    folder: Path | None
    """Where to write; it becomes the output when the command has succeeded."""
    checkpoint: Path | None
    """Where training may keep its state, to resume from after an interruption."""
    ledger: Ledger
    command: str
    """The command line or the Python call that started the job."""

    def write_report(
        self, title: str, conclusions: "Conclusions", sections: "Sequence[Section]"
    ) -> None:
        """Write ``report.html``."""
        from cistrix.report.page import write_report

        assert self.folder is not None
        write_report(self.folder / "report.html", title, conclusions, sections, self.command)


@contextmanager
def folder_job(name: str, arguments: Arguments) -> Iterator[Job]:
    """Run the function ``name``, whose ``output`` folder appears only if the body succeeds."""
    arguments = dict(arguments)
    output, command = arguments["output"], command_of(name, arguments)
    arguments["runtime"].apply()
    if output is None:
        with notebook_progress(), recording() as ledger:
            yield Job(None, None, ledger, command)
        return
    with (
        notebook_progress(),
        _checkpoints(output) as checkpoint,
        output_folder(output, force=arguments["force"]) as folder,
        recording(Path(output, file) for file in own_files(Path(output))) as ledger,
    ):
        yield Job(folder, checkpoint, ledger, command)
        write_json(folder / RECORD, run_record(command, arguments, ledger, folder))
    stage(f"Wrote {os.fspath(output)}")


@contextmanager
def file_job(arguments: Arguments) -> Iterator[None]:
    """Run a command whose arguments ``output`` and ``*_output`` name files to write.

    None of them may be another, a file among the other arguments, or a file that the body reads.
    """
    arguments.get("runtime", Runtime()).apply()
    outputs: list[Path] = []
    for key, value in arguments.items():
        if not key.endswith("output") or value is None or Path(value) in STANDARD_OUTPUT:
            continue
        check_output_file(value)
        if Path(value).is_file() or not Path(value).exists():  # Pipes and devices are not replaced.
            if Path(value).resolve() in outputs:
                raise InputError("two outputs name this file", path=value, remedy="Name another.")
            outputs.append(Path(value).resolve())
    inputs = (value for key, value in arguments.items() if not key.endswith("output"))
    for path in _paths(inputs) if outputs else ():
        if os.path.isfile(path) and Path(path).resolve() in outputs:  # noqa: PTH113
            raise overwrites_input(path)
    with notebook_progress(), recording(outputs):
        yield


def _paths(values: Iterable[object]) -> Iterator[FilePath]:
    """The values that may name files, also within options and tuples."""
    for value in values:
        if isinstance(value, str | os.PathLike):
            yield value
        elif isinstance(value, Options):
            yield from _paths(vars(value).values())
        elif isinstance(value, tuple):
            yield from _paths(value)


@contextmanager
def _checkpoints(output: FilePath) -> Iterator[Path]:
    """Yield a place for checkpoints, which go once the body has succeeded.

    It is inside `output` if that exists, since its parent may be read-only, and else beside it.
    A refused call leaves none behind either, unless they were there before it.
    """
    target = Path(output).resolve()
    beside = target.parent / f".{target.name}{CHECKPOINT}"
    resumable = os.access(beside, os.W_OK)  # The output was made after an interruption.
    folder = target / CHECKPOINT if target.is_dir() and not resumable else beside
    inherited = folder.exists()
    try:
        with reported_as(output, folder):
            yield folder
    except InputError:
        if not inherited:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)
