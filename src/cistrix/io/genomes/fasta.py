"""FASTA genomes. One evenly wrapped file is read in place, and all else from a copy in the cache.

The index is kept in the user's cache under the file's path, size and times. A `.fai` beside the
file is never read, so a stale one does no harm and a read-only folder is no obstacle.
"""

import hashlib
import json
import mmap
import os
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, repeat
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from cistrix.core.atomic import atomic_file
from cistrix.core.cache import cache_dir, optional_write
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.dna.chromosome_keys import described_chromosome
from cistrix.dna.genome import Genome
from cistrix.io.fasta import is_fasta, read_pieces
from cistrix.io.genomes.members import fasta_texts, genome_files
from cistrix.io.letters import DNA
from cistrix.io.limits import MAX_NAME, MAX_ROWS
from cistrix.io.text import BLOCK, excerpt, open_binary, reading_bar

_INDEX_VERSION = 1


class Entry(NamedTuple):
    """Where a chromosome lies in a file, as in a line of a `.fai`."""

    name: str
    length: int
    offset: int
    line_bases: int
    line_bytes: int


class _Index(NamedTuple):
    entries: list[Entry]
    synonyms: dict[str, str]


class FastaGenome(Genome):
    """Maps the file anew for each read, so there is no position to share and nothing to close."""

    def __init__(self, path: Path, letters: Path, index: _Index) -> None:
        self.path = path
        entries, self.synonyms = index
        self._letters = letters.resolve()
        self._entries = {entry.name: entry for entry in entries}
        self.lengths = {entry.name: entry.length for entry in entries}

    def read(self, chrom: str, starts: list[int], ends: list[int]) -> list[bytes]:
        _, _, offset, bases, size = self._entries[chrom]
        gap, first, last = size - bases, np.array(starts, np.int64), np.array(ends, np.int64)
        low, high = offset + first + first // bases * gap, offset + last + (last - 1) // bases * gap
        with (
            open_binary(self._letters) as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            pieces = map(data.__getitem__, map(slice, low.tolist(), high.tolist()))
            if not gap:
                return list(pieces)
            return list(map(bytes.replace, pieces, repeat(b"\r\n"[-gap:]), repeat(b"")))


def open_fasta_genome(path: Path) -> FastaGenome:
    """Open a genome through its cached index, making that first if the file is new or changed.

    Two runs may do so at once: each writes the same bytes aside and renames them into place.
    """
    statuses = [_status(file) for file in genome_files(path)]
    place = _digest(path.resolve())
    times = chain.from_iterable((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in statuses)
    state = _digest(_INDEX_VERSION, *times)
    index = cache_dir("genomes") / f"{place}-{state}.json"
    copy = index.with_suffix(".letters")
    try:
        stored = json.loads(index.read_bytes())
        letters = copy if stored["copied"] else path
        if letters.stat().st_size == stored["size"]:
            entries = [Entry(*entry) for entry in stored["entries"]]
            return FastaGenome(path, letters, _Index(entries, dict(stored["synonyms"])))
    except (OSError, ValueError, KeyError, TypeError):
        pass  # Not cached yet, or the cache was damaged or partly deleted.

    with optional_write(index.parent):
        for outdated in index.parent.glob(f"{place}-*"):
            if outdated.stem != index.stem:
                outdated.unlink(missing_ok=True)
    stage(f"Indexing {path.name}; this is done once")
    letters, found = path, None if path.is_dir() else _index_in_place(path)
    if found is None:
        with atomic_file(copy) as partial, partial.open("wb") as file:
            letters, found = copy, _copy_letters(path, file)
            _check_entries(path, found.entries)
    else:
        _check_entries(path, found.entries)
    with optional_write(index.parent), atomic_file(index) as partial:
        size = letters.stat().st_size
        partial.write_text(json.dumps({"copied": letters == copy, "size": size, **found._asdict()}))
    return FastaGenome(path, letters, found)


def _status(path: Path) -> os.stat_result:
    with open_binary(path) as file:
        return os.fstat(file.fileno())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _check_entries(path: Path, entries: list[Entry]) -> None:
    seen = set()
    for entry in entries:
        if entry.name in seen:
            raise InputError(f"the genome has two sequences named {excerpt(entry.name)}", path=path)
        seen.add(entry.name)
    if not any(entry.length for entry in entries):
        raise InputError("the genome has names but no bases", path=path)


def _synonyms(names: list[str], headers: list[str]) -> dict[str, str]:
    described = zip(names, map(described_chromosome, headers), strict=True)
    return {name: chromosome for name, chromosome in described if chromosome}


def _copy_letters(path: Path, file: BinaryIO) -> _Index:
    """Write all chromosomes end to end, with neither headers nor line ends."""
    names: list[str] = []
    offsets: list[int] = []
    synonyms: dict[str, str] = {}
    for text in fasta_texts(path):
        if not is_fasta(text):
            raise InputError("the genome is neither FASTA nor 2bit", path=text.path)
        for piece in read_pieces(text):
            file.write(piece.continued)
            lengths = piece.records.lengths
            names += piece.records.names
            synonyms |= _synonyms(piece.records.names, piece.headers)
            offsets += (file.tell() + lengths.cumsum() - lengths).tolist()
            file.write(piece.records.letters)
            if len(names) > MAX_ROWS:
                raise InputError(
                    f"the genome has more than the limit of {MAX_ROWS:,} sequences", path=path
                )
    spans = zip(names, offsets, [*offsets[1:], file.tell()], strict=True)
    return _Index([Entry(name, end - at, at, 1, 1) for name, at, end in spans], synonyms)


def _index_in_place(path: Path) -> _Index | None:
    """Index a plain file of DNA whose records are evenly wrapped; give up at any other."""
    index = _Index([], {})
    with open_binary(path) as file, reading_bar(path) as bar:
        while header := file.readline(BLOCK):
            words = header[1:].split(None, 1)
            named = words and words[0].isascii() and len(words[0]) <= MAX_NAME
            if not (named and header[:1] == b">" and b"\r" not in header[:-2]):
                return None
            entry = _measure_record(file, words[0].decode()) if header[-1:] == b"\n" else None
            if entry is None or len(index.entries) == MAX_ROWS:
                return None
            bar.advance(file.tell() - bar.done)
            index.entries.append(entry)
            index.synonyms.update(_synonyms([entry.name], [header.decode(errors="replace")]))
    return index if index.entries else None


def _measure_record(file: BufferedReader, name: str) -> Entry | None:
    """Check that every line but the last is like the first, and stop at the next header."""
    offset = file.tell()
    first = file.readline(BLOCK)
    bases, size = len(first.rstrip(b"\r\n")), len(first)
    line_end = first[bases:]
    if not bases or line_end not in (b"", b"\n", b"\r\n"):
        return None
    file.seek(offset)
    length = 0
    for chunk in _record_chunks(file, size):
        lines = len(chunk) // size
        if chunk.translate(None, DNA) != line_end * lines or any(
            chunk[bases + at :: size] != bytes([byte]) * lines for at, byte in enumerate(line_end)
        ):
            return None
        length += len(chunk) - lines * len(line_end)
    return Entry(name, length, offset, bases, size)


def _record_chunks(file: BufferedReader, line_bytes: int) -> Iterator[bytes]:
    """Yield a record's text in whole lines, without the line ends that close it."""
    size = line_bytes
    while True:
        chunk = file.read(size)
        stop = chunk.find(b">")
        if stop == 0 or (stop > 0 and chunk[stop - 1] == ord("\n")):
            file.seek(stop - len(chunk), 1)
            chunk = chunk[:stop]
        if len(chunk) < size or file.peek(1)[:1] in (b"", b">"):
            # A '>' in the middle of a line is passed on, to fail the caller's check.
            yield chunk.rstrip(b"\r\n") if chunk.endswith(b"\n") else chunk + file.read(1)
            return
        yield chunk
        size *= 2 if size < BLOCK else 1
