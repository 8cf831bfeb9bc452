"""The one place where a user's text file is opened."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import Bar
from cistrix.io.binary_tables import is_binary_table, table_text
from cistrix.io.limits import EXPANSION_GRACE, MAX_EXPANSION, MAX_LINE

FilePath = str | os.PathLike[str]

BLOCK = 1 << 20
"""Characters read at a time."""

_STEP = 1 << 14
_WORTH_A_BAR = 1 << 22
"""Bytes of a file from which on its reading shows progress."""


class _MeteredFile(BufferedReader):
    """Counts the bytes taken from a file, and lets no decompressor read far ahead of its output."""

    name = ""  # xopen would trust a name that ends in .gz over the content.
    consumed = 0
    bar: Bar | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        return self._count(super().read(min(size, _STEP) if size else size))

    def read1(self, size: int = -1, /) -> bytes:
        return self._count(super().read1(size))

    def readinto(self, buffer: Any, /) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _count(self, data: bytes) -> bytes:
        self.consumed += len(data)
        if self.bar is not None:
            self.bar.advance(len(data))
        return data


class TextFile:
    """Decoded text, read once from the start, so a pipe serves as well as a file.

    Attributes:
        path: The file, for messages.
        head: Its first block, to tell the format by. Looking at it consumes nothing.
    """

    def __init__(self, path: Path, raw: _MeteredFile, stream: TextIO) -> None:
        self.path = path
        self._raw = raw
        self._stream = stream
        self._characters = 0
        self.head = self._read(EXPANSION_GRACE)

    def blocks(self, grace: int = EXPANSION_GRACE) -> Iterator[str]:
        """Yield the text in pieces that may end anywhere. Every line end is a line feed."""
        return chain([self.head], iter(lambda: self._read(grace), ""))

    def __iter__(self) -> Iterator[str]:
        """Yield each line, blank ones too, without its line end."""
        return chain.from_iterable(self.line_blocks())

    def line_blocks(self) -> Iterator[list[str]]:
        """Yield the same lines, a block's worth at a time."""
        rest, done = "", 0
        for block in self.blocks():
            lines = block.split("\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > MAX_LINE:
                raise InputError(
                    f"the line is longer than the limit of {MAX_LINE:,} characters",
                    path=self.path,
                    line=done + 1,
                )
            rest = lines.pop()
            done += len(lines)
            yield lines
        if rest:
            yield [rest]

    def discount(self, characters: int) -> None:
        """Exempt text that was read and thrown away from the limit on expansion."""
        self._characters -= characters

    def _read(self, grace: int) -> str:
        try:
            block = self._stream.read(BLOCK)
        except UnicodeDecodeError as error:
            raise _not_text(self.path, error.object) from None
        except EOFError:
            raise InputError(
                "the compressed file is truncated", path=self.path, remedy="Copy or fetch it again."
            ) from None
        except Exception as error:  # Each decompressor behind xopen has its own error class.
            raise InputError(
                f"the file is damaged or unreadable ({error})", path=self.path
            ) from None
        if "\0" in block:
            raise _not_text(self.path, block.encode())
        self._characters += len(block)
        if self._characters > max(grace, MAX_EXPANSION * self._raw.consumed):
            raise InputError(
                f"the file decompresses to more than the limit of {MAX_EXPANSION} times its size",
                path=self.path,
                remedy="If it is what you meant, decompress it first.",
            )
        return block


@contextmanager
def open_text(path: FilePath) -> Iterator[TextFile]:
    """Open UTF-8 text, compressed or not, and note it as an input of the current job.

    A workbook or bigBed file is given as tab-separated text.
    Whatever goes wrong while reading it is raised as an InputError.
    """
    path = Path("/dev/stdin" if os.fspath(path) == "-" else path)
    with open_binary(path) as file:
        if file.seekable():
            ledger.used(path)
        with reading_bar(path) as bar, decoded(path, file, bar) as text:
            yield text


def reading_bar(path: Path) -> Bar:
    """A bar for the bytes of a file, which shows if it is large."""
    size = path.stat().st_size
    return Bar(f"Reading {path.name}", size, shown=size >= _WORTH_A_BAR)


@contextmanager
def decoded(path: Path, file: BufferedReader, bar: Bar | None = None) -> Iterator[TextFile]:
    """The text of a file that is open already, such as a member of an archive."""
    with ExitStack() as files:
        raw = files.enter_context(_MeteredFile(file.raw))
        raw.bar = bar
        if is_binary_table(raw.peek(4)):
            content: Any = BytesIO(table_text(b"".join(iter(lambda: raw.read(BLOCK), b"")), path))
            raw = _MeteredFile(content)
        stream = files.enter_context(xopen(raw, encoding="utf-8-sig", threads=0))
        text = TextFile(path, raw, stream)
        if not text.head.strip():
            once = None if raw.seekable() else "A pipe can be read only once; save it as a file."
            cause = "is empty" if len(text.head) < BLOCK else "starts with a million blanks"
            raise InputError(f"the file {cause}", path=path, remedy=once)
        yield text


def open_binary(path: Path) -> BufferedReader:
    """Open a file for reading, or say why that cannot be done."""
    try:
        return path.open("rb")
    except OSError as error:
        remedy = None if str(path).upper().strip("ACGTN") else "Give sequences in a list."
        raise InputError(f"cannot open it: {error.strerror}", path=path, remedy=remedy) from None


def excerpt(text: str) -> str:
    """Quote a user's text in a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _not_text(path: Path, start: bytes) -> InputError:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return InputError("the text is UTF-16", path=path, remedy="Save it as UTF-8.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return InputError(
            "this is a compressed workbook or zip archive",
            path=path,
            remedy="Decompress it.",
        )
    if b"\0" in start:
        return InputError("this is a binary file, not UTF-8 text", path=path)
    return InputError("the text is not UTF-8", path=path, remedy="Save it as UTF-8.")


def source_path(source: object) -> Path | None:
    """Return the file that a source names, for messages."""
    return Path(source) if isinstance(source, str | os.PathLike) else None
