"""Opens the text that a command writes: standard output, or a file that appears whole."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cistrix.core.atomic import atomic_file
from cistrix.core.errors import InputError
from cistrix.io.text import FilePath

STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


@contextmanager
def open_output(path: FilePath | None) -> Iterator[TextIO]:
    """Open UTF-8 text for writing: standard output if `path` is None, gzip if it ends in .gz."""
    if path is None or Path(path) in STANDARD_OUTPUT:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with atomic_file(path) as partial, xopen(partial, "wt", threads=0, newline="\n") as stream:
        yield stream


def refuse_overwriting(outputs: Iterable[FilePath | None], inputs: Iterable[object]) -> None:
    """Refuse to write a file over an input, or over another output."""
    taken = {Path(path).resolve() for path in inputs if isinstance(path, str | PathLike)}
    for path in (Path(path) for path in outputs if path is not None):
        if (
            path.resolve() in taken
            and path not in STANDARD_OUTPUT
            and (path.is_file() or not path.exists())
        ):
            raise InputError(
                "this output would overwrite another file of the same command",
                path=path,
                remedy="Name another file.",
            )
        taken.add(path.resolve())
