"""The frame of every job that writes a folder: its ledger, its ``run.json`` and its publication."""

import dataclasses
import hashlib
import os
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cistrix.core.atomic import RECORD, output_folder, own_files
from cistrix.core.ledger import Ledger, recording
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.core.version import VERSION
from cistrix.io.store import write_json
from cistrix.workflows.invocation import command_line


@dataclass(frozen=True)
class Job:
    """``folder`` is where to write, or ``None`` if the caller wants no files."""

    folder: Path | None
    ledger: Ledger
    command: str
    """The command line or the Python call that started the job."""


@contextmanager
def job(
    name: str,
    output: str | os.PathLike[str] | None,
    *,
    force: bool = False,
    runtime: Runtime = Runtime(),
    **options: Any,
) -> Iterator[Job]:
    """Run the body as the function ``name``; ``output`` appears only if the body succeeds.

    ``options`` are the job's other arguments, for ``run.json``. Data held in memory is recorded
    by its type alone.
    """
    runtime.apply()
    described = {key: _describe(value) for key, value in options.items()}
    typed = command_line.get()
    command = shlex.join(["cistrix", *typed]) if typed else _call(name, options, runtime)
    with ExitStack() as stack:
        folder = None if output is None else stack.enter_context(output_folder(output, force=force))
        replaced = [] if output is None else [Path(output, f) for f in own_files(Path(output))]
        ledger = stack.enter_context(recording(replaced))
        yield Job(folder, ledger, command)
        if folder is not None:
            record = {
                "version": VERSION,
                "command": command,
                "options": described,
                **dataclasses.asdict(runtime),
                "inputs": [_input_record(path, folder) for path in ledger.inputs],
                "dropped": dict(ledger.counts),
                "notices": ledger.notices,
            }
            write_json(folder / RECORD, record)
    if output is not None:
        stage(f"Wrote {os.fspath(output)}")


def _input_record(path: Path, folder: Path) -> dict[str, str | None]:
    """An input that the job made itself is named by its place in the output."""
    shown = path.relative_to(folder) if path.is_relative_to(folder) else path
    return {"path": str(shown), "sha256": file_checksum(path)}


def file_checksum(path: Path) -> str | None:
    """SHA-256 of a file; ``None`` for a pipe, which cannot be read again."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_options(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and type(value).__name__.endswith(("Options", "Runtime"))


def _describe(value: Any) -> Any:
    if _is_options(value):
        return {f.name: _describe(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple):
        return [_describe(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__name__}>"


def _source(value: Any) -> str:
    """Python for a value, naming only the options that differ from their defaults."""
    if not _is_options(value):
        return repr(_describe(value))
    defaults = type(value)()
    fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    changed = [
        f"{name}={_source(given)}"
        for name, given in fields.items()
        if _describe(given) != _describe(getattr(defaults, name))
    ]
    return f"cistrix.{type(value).__name__}({', '.join(changed)})"


def _call(name: str, options: dict[str, Any], runtime: Runtime) -> str:
    given = {k: _source(v) for k, v in {**options, "runtime": runtime}.items() if v is not None}
    arguments = [f"{key}={source}" for key, source in given.items() if not source.endswith("()")]
    return f"cistrix.{name}({', '.join(arguments)})"
