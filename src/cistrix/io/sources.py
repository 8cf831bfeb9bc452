"""Tells what a source of sequences or regions is, and reads it in batches."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import N, Sequences, encode, offsets_of
from cistrix.io.bed_reader import REGION_COLUMNS, RegionReader, Regions, has_regions
from cistrix.io.fasta_reader import Records, is_fasta, read_fasta
from cistrix.io.limits import MAX_BASES, MAX_NAME, MAX_ROWS
from cistrix.io.sequence_table import SEQUENCE_COLUMNS, SequenceReader, find_sequence_column
from cistrix.io.table_reader import Table, frame_table, join_tables, stream_table
from cistrix.io.text import excerpt, open_text

if TYPE_CHECKING:
    import pandas as pd

SequenceSource: TypeAlias = Union[
    str,
    "PathLike[str]",
    Iterable[str],
    Mapping[str, str],
    "pd.DataFrame",
    np.ndarray,
    Sequences,
    Labelled,
    Intervals,
]
"""A file; strings of DNA, perhaps by name; a table; base codes or one-hot; or a cistrix type."""

BATCH_BASES = 1 << 22
_BATCH_ROWS = 1 << 14
_FASTA_RECORD = re.compile(r"(\n>).{0,1000}\n[ACGTNacgtn]+ *(?:\n|$)")
_COLUMNS = {**SEQUENCE_COLUMNS, **REGION_COLUMNS}


@dataclass(frozen=True)
class Batch:
    """Rows of a source, with their label cells if it has any. Those are parsed only if needed."""

    rows: Sequences | Regions
    label_cells: Table | None = None


def source_path(source: object) -> Path | None:
    """Return the file that a source names, for messages."""
    return Path(source) if isinstance(source, str | PathLike) else None


def read_batches(source: SequenceSource) -> Iterator[Batch]:
    """Yield at least one batch; all hold sequences, or all hold regions."""
    if isinstance(source, str | PathLike):
        with open_text(source) as text:
            if is_fasta(text):
                yield from _record_batches(((each, None) for each in read_fasta(text)), text.path)
            else:
                _refuse_other_formats(text.head, text.path)
                yield from _table_batches(stream_table(text, _COLUMNS))
    elif isinstance(source, Labelled | Sequences):
        yield Batch(source.sequences if isinstance(source, Labelled) else source)
    elif isinstance(source, Intervals):
        yield Batch(Regions.of(source))
    elif isinstance(source, np.ndarray) and source.dtype.kind in "biuf":
        yield Batch(_from_array(source))
    elif (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        yield from _table_batches(iter([frame_table(source, _COLUMNS)]))
    else:
        yield from _table_batches(_string_tables(source))


def join_batches(batches: Iterable[Batch], path: Path | None) -> Batch:
    """Gather a source in memory, refusing it as soon as it passes a limit."""
    parts: list[Any] = []
    cells = []
    rows = bases = 0
    for batch in batches:
        parts.append(batch.rows)
        if batch.label_cells is not None:
            cells.append(batch.label_cells)
        rows += len(batch.rows)
        bases += len(batch.rows.codes) if isinstance(batch.rows, Sequences) else 0
        check_size(rows, bases, path)
    joined = parts[0] if len(parts) == 1 else type(parts[0]).concatenate(parts)
    return Batch(joined, join_tables(cells) if cells else None)


def check_size(rows: int, bases: int, path: Path | None) -> None:
    """Refuse more than can be held in memory."""
    for size, limit, unit in ((rows, MAX_ROWS, "rows"), (bases, MAX_BASES, "bases")):
        if size > limit:
            raise InputError(
                f"the input has more than the limit of {limit:,} {unit} held in memory",
                path=path,
                remedy="Split it, or use a sample of it.",
            )


def batch_slices(lengths: NDArray[np.int64]) -> Iterator[slice]:
    """Cut rows into runs of a few million bases; a longer row ends its run."""
    before = np.cumsum(lengths) - lengths
    run = before // BATCH_BASES + np.arange(len(lengths)) // (4 * _BATCH_ROWS)
    edges = [0, *(np.flatnonzero(np.diff(run)) + 1).tolist(), len(lengths)]
    return (slice(low, high) for low, high in pairwise(edges))


def _refuse_other_formats(head: str, path: Path) -> None:
    signs = {"##fileformat=VCF": "VCF", "##gff-version": "GFF", "MEME version": "motif"}
    kind = next((kind for sign, kind in signs.items() if head.startswith(sign)), None)
    if head.startswith("@") and "\n+" in head:
        kind = "FASTQ"
    if head.startswith("motif_id\tmotif_name\tsequence\t"):
        raise InputError("these are hits of scan", path=path, remedy="Scan with --format bed.")
    if found := _FASTA_RECORD.search(head):
        raise InputError(
            "this looks like a FASTA header, but other text comes before it",
            path=path,
            line=head.count("\n", 0, found.end(1)) + 1,
            remedy="Remove that text, or start its lines with '#'.",
        )
    if kind:
        raise InputError(
            f"this is a {kind} file", path=path, remedy="Give FASTA, BED or a table of sequences."
        )


def _table_batches(tables: Iterator[Table]) -> Iterator[Batch]:
    first = next(tables)
    tables = chain([first], tables)
    sequence = find_sequence_column(first)
    if "sequence" not in first.roles and has_regions(first, sequence):
        regions = RegionReader(first)
        for table in tables:
            yield Batch(regions.read(table), _label_cells(table, regions.roles))
    elif sequence is not None:
        reader = SequenceReader(first, sequence)
        records = ((reader.read(table), _label_cells(table, reader.roles)) for table in tables)
        yield from _record_batches(records, first.path)
        ledger.count(reader.ambiguous, "ambiguous bases read as N")
    else:
        row = " ".join(column[0] for column in first.columns)
        raise first.error(
            0,
            f"{excerpt(row)} is neither DNA nor a region",
            "Give FASTA, a table with a sequence column, or BED (chromosome, start, end).",
        )


def _label_cells(table: Table, roles: Mapping[str, int]) -> Table | None:
    return table.only(roles["label"]) if "label" in roles else None


def _record_batches(
    batches: Iterable[tuple[Records, Table | None]], path: Path | None
) -> Iterator[Batch]:
    """Encode records, and number those that have no name."""
    done = empty = 0
    for records, label_cells in batches:
        names = records.names
        if not all(names):
            names = [name or str(row) for row, name in enumerate(names, done + 1)]
        if max(map(len, names)) > MAX_NAME:
            raise InputError(
                f"a name is longer than the limit of {MAX_NAME:,} characters", path=path
            )
        done += len(names)
        empty += int((records.lengths == 0).sum())
        if empty == done >= _BATCH_ROWS:
            break
        codes, offsets = encode(records.letters), offsets_of(records.lengths)
        yield Batch(Sequences(codes, offsets, np.array(names, object)), label_cells)
    if empty == done:
        raise InputError("the file has names but no sequences", path=path)
    ledger.count(empty, "records have no sequence")


def _string_tables(source: Any) -> Iterator[Table]:
    """Put strings in tables, so that they pass the same checks as a file."""
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"sequences cannot be read from a value of type {type(source).__name__}")
    entries = iter(source.items() if isinstance(source, Mapping) else (("", s) for s in source))
    done = 0
    while batch := list(islice(entries, _BATCH_ROWS)):
        lines = list(range(done + 1, done + len(batch) + 1))
        table = Table(None, ["name", "sequence"], [], lines, {"name": 0, "sequence": 1})
        for row, (_, cell) in enumerate(batch):
            if not isinstance(cell, str):
                raise table.error(row, f"the sequence is a {type(cell).__name__}, not a string")
        columns = [[str(name) for name, _ in batch], [cell for _, cell in batch]]
        yield replace(table, columns=columns)
        done += len(batch)
    if not done:
        raise InputError("no sequences were given")


def _is_one_hot(array: NDArray[Any]) -> bool:
    """Whether a matrix is one sequence's one-hot, which would pass for codes of A and C."""
    sides = [side for side in (array, array.T) if side.shape[1] == 4 < len(side) and side.any()]
    return any(np.isin(side, (0, 1)).all() and (side.sum(axis=1) <= 1).all() for side in sides)


def _from_array(array: NDArray[Any]) -> Sequences:
    """Take (n, length) codes, or one-hot as (n, length, 4) or (n, 4, length) with N as zeros."""
    if array.size and array.ndim == 2 and array.dtype.kind in "iu" and not _is_one_hot(array):
        return Sequences.from_matrix(array)
    if array.size and array.ndim == 3 and 4 in array.shape[1:]:
        one_hot = array if array.shape[2] == 4 else array.swapaxes(1, 2)
        hot = one_hot == 1
        if (hot.sum(axis=2) <= 1).all() and (hot | (one_hot == 0) | (one_hot == 0.25)).all():
            return Sequences.from_matrix(np.where(hot.any(axis=2), hot.argmax(axis=2), N))
    raise InputError(
        f"an array of {array.dtype} with shape {array.shape} does not hold sequences",
        remedy="Give (n, length) integer codes, or one-hot as (n, length, 4) or (n, 4, length).",
    )
