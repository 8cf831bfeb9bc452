"""FASTA. It is read a block at a time, so neither a line nor a record has to fit in a block."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.batches import batch_slices
from cistrix.dna.sequences import Sequences
from cistrix.io.letters import SPACES, count_ambiguous, foreign_letter
from cistrix.io.limits import FASTA_EXPANSION_GRACE, MAX_BASES, MAX_LINE, MAX_NAME
from cistrix.io.text import TextFile

_PREAMBLE = re.compile(r"(?:\s|[#;].*)*+")
_INDENTED_HEADER = re.compile(r"^[ \t]+>", re.MULTILINE)


@dataclass(frozen=True)
class Records:
    """Named sequences as the file spells them, without white space."""

    names: list[str]
    lengths: NDArray[np.int64]
    letters: bytes


@dataclass(frozen=True)
class Piece:
    """One block of a FASTA file: the rest of an earlier record, then records that start in it."""

    continued: bytes
    records: Records
    headers: list[str]


def is_fasta(text: TextFile) -> bool:
    """Tell FASTA from tables, among them Zeng's, whose every line starts with '>'."""
    body = text.head[_preamble_length(text.head) :]
    if not body.startswith(">"):
        return False
    lines = [line.split() for line in body[: 1 << 16].split("\n", 20)[:20] if line.strip()]
    return not all(fields[0].startswith(">") and len(fields) > 1 for fields in lines)


def read_fasta(text: TextFile) -> Iterator[Records]:
    """Yield whole records, about a block of text or one long record at a time."""
    open_name: str | None = None
    open_letters = bytearray()
    for piece in read_pieces(text):
        open_letters += piece.continued
        if len(open_letters) > MAX_BASES:
            raise InputError(
                f"a sequence is longer than the limit of {MAX_BASES:,} bases", path=text.path
            )
        names, lengths, letters = piece.records.names, piece.records.lengths, piece.records.letters
        if not names:
            continue
        cut = len(letters) - int(lengths[-1])
        if open_name is not None:
            first = len(open_letters)
            whole = b"".join([open_letters, letters[:cut]])
            open_letters.clear()
            yield Records([open_name, *names[:-1]], np.append(first, lengths[:-1]), whole)
        elif len(names) > 1:
            yield Records(names[:-1], lengths[:-1], letters[:cut])
        open_name, open_letters = names[-1], bytearray(letters[cut:])
    if open_name is not None:
        whole = bytes(open_letters)
        open_letters.clear()
        yield Records([open_name], np.array([len(whole)]), whole)


def read_pieces(text: TextFile) -> Iterator[Piece]:
    """Yield the file block by block, having checked that its sequences are DNA."""
    ambiguous = 0
    for line, block in _whole_header_blocks(text):
        continued, *entries = block.split("\n>")
        parts = [entry.partition("\n") for entry in entries]
        # NUL cannot occur in a TextFile, so it can mark where each record starts.
        marked = "\0".join([continued, *[part[2] for part in parts]]).encode()
        marked = marked.translate(None, SPACES)
        letters = marked.replace(b"\0", b"")
        found = count_ambiguous(letters)
        if found is None:
            raise _locate_foreign_letter(text, block, line)
        ambiguous += found
        marks = np.append(np.flatnonzero(np.frombuffer(marked, np.uint8) == 0), len(marked))
        names = [(part[0].split(None, 1) or [""])[0] for part in parts]
        if max(map(len, names), default=0) > MAX_NAME:
            raise InputError(
                f"a sequence name is longer than the limit of {MAX_NAME:,} characters",
                path=text.path,
            )
        records = Records(names, np.diff(marks) - 1, letters[marks[0] :])
        yield Piece(letters[: marks[0]], records, [part[0] for part in parts])
    ledger.count(ambiguous, "ambiguous bases read as N")


def _preamble_length(head: str) -> int:
    """Measure the blank and comment lines above the first record."""
    found = _PREAMBLE.match(head)
    return found.end() if found else 0


def _whole_header_blocks(text: TextFile) -> Iterator[tuple[int, str]]:
    """Yield each block with its first line's number. A header is whole and follows a line end."""
    blocks = text.blocks(FASTA_EXPANSION_GRACE)
    skipped = _preamble_length(text.head)
    line = text.head.count("\n", 0, skipped)
    block = "\n" + next(blocks)[skipped:]
    for following in blocks:
        cut = block.rfind("\n")
        if cut < 0 or block[cut + 1 :].lstrip(" \t")[:1] not in ("", ">"):
            cut = len(block)
        if len(block) - cut > MAX_LINE:
            raise InputError(
                f"the line is longer than the limit of {MAX_LINE:,} characters",
                path=text.path,
                line=line + block.count("\n"),
            )
        yield line, _unindent(block[:cut])
        line += block.count("\n", 0, cut)
        block = block[cut:] + following
    yield line, _unindent(block)


def _unindent(block: str) -> str:
    return _INDENTED_HEADER.sub(">", block) if " >" in block or "\t>" in block else block


def _locate_foreign_letter(text: TextFile, block: str, first_line: int) -> InputError:
    causes = (
        (first_line + index, foreign_letter(line))
        for index, line in enumerate(block.split("\n"))
        if index == 0 or not line.startswith(">")
    )
    line, cause = next((line, cause) for line, cause in causes if cause)
    return InputError(cause, path=text.path, line=line)


def write_fasta(sequences: Sequences, stream: TextIO, *, named_by_place: bool = False) -> None:
    """Head each record with its coordinates, where it has some, and then with its name.

    A caller who knows that the names are the coordinates saves the time to compare them.
    """
    for part in batch_slices(sequences.lengths):
        batch = sequences.view(part)
        headers = batch.names.tolist()
        if not named_by_place:
            headers = [" ".join(name.split()) for name in headers]
            named = zip(
                batch.intervals.names() if batch.intervals else headers, headers, strict=True
            )
            headers = [name if name == at else f"{at} {name}" for at, name in named]
        stream.write(">" + "\n>".join(map("\n".join, zip(headers, batch.strings(), strict=True))))
        stream.write("\n")
