"""Reads tables of pairs by their declared layouts, and files of labels."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.intervals import Intervals
from cistrix.io.fasta import is_fasta
from cistrix.io.tables.cells import LABEL_NAMES, coordinates, numbers, parse_intervals, parse_labels
from cistrix.io.tables.layouts import Reading, Roles, choose_layout, parse_columns
from cistrix.io.tables.pair_layouts import (
    BEDPE,
    HEADINGS,
    TABLES,
    TARGET,
    TWO_BLOCKS,
    holds_two_classes,
)
from cistrix.io.tables.region_strings import split_regions
from cistrix.io.tables.table import Table, frame_table, join_tables, read_table, stream_table
from cistrix.io.text import FilePath, excerpt, open_text, source_path

if TYPE_CHECKING:
    import pandas as pd

_THREE_FILES = "For sequences, name three files: the first regions, the second, and the labels."
_SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class PairTable:
    """The two intervals of each row, beside the cells as they were written."""

    table: Table
    first: Intervals
    second: Intervals
    reading: Reading
    label_stated: bool
    """Whether --columns says which column is the label, or that none is."""

    def cells(self) -> list[tuple[str, list[str]]]:
        """Each column with its heading; without a header, the coordinates get their roles."""
        names = {index: role for role, index in self.reading.roles.items() if role != "label"}
        header = self.table.header or [
            names.get(index, f"column{index + 1}") for index in range(len(self.table.columns))
        ]
        return list(zip(header, self.table.columns, strict=True))

    def labels(self) -> NDArray[np.bool_]:
        """Whether each pair is in contact. A table without labels lists contacts."""
        if "label" not in self.reading.roles:
            self._question_contacts()
            return np.ones(len(self.table), bool)
        try:
            labels = parse_labels(self.table, self.reading.roles["label"], both_classes=False)
        except InputError as error:
            remedy = f"{error.remedy} If every row is a contact, give --columns label=none."
            raise InputError(error.cause, path=error.path, line=error.line, remedy=remedy) from None
        if not labels.any():
            raise InputError(
                "there is one class only: no pair is positive",
                path=self.table.path,
                remedy="Give positives, with or without negatives.",
            )
        return labels

    def _question_contacts(self) -> None:
        """Speak up where a table that is read as a list of contacts may be something else."""
        table, roles = self.table, self.reading.roles
        weak = np.zeros(len(table), bool)
        if "q_value" in roles:
            weak |= numbers(table, roles["q_value"]) > _SIGNIFICANT
        if "coaccess" in roles:
            weak |= ~(numbers(table, roles["coaccess"]) > 0)
        if weak.any():
            ledger.notice(
                f"Every row is taken as a contact, but {int(weak.sum()):,} have a q-value above "
                f"{_SIGNIFICANT} or no positive co-accessibility. Keep only the contacts."
            )
        if self.label_stated or "q_value" in roles:
            return
        for index, cells in enumerate(table.columns):
            if index in roles.values() or not holds_two_classes(cells):
                continue
            if table.header is None:
                raise InputError(
                    f"this can be read as a list of contacts, or with labels in column {index + 1}",
                    path=table.path,
                    remedy=f"Choose with --columns label=none or --columns label={index + 1}",
                )
            ledger.notice(
                f"Column {excerpt(table.header[index])} has two classes, but is not called label, "
                f"so every row is a contact. --columns label={index + 1} makes it the label."
            )


def read_pair_table(source: FilePath | pd.DataFrame, columns: str | None = None) -> PairTable:
    """Read two intervals per row, by the layout that fits or by the value of --columns."""
    if source_path(source) is None:
        if not hasattr(source, "columns"):
            raise InputError(f"pairs cannot be read from a value of type {type(source).__name__}")
        table = frame_table(source, HEADINGS)
    else:
        with open_text(source) as text:
            if is_fasta(text):
                raise InputError("this is FASTA, not pairs", path=text.path, remedy=_THREE_FILES)
            table = join_tables(stream_table(text, HEADINGS))
    reading = choose_layout(table, TABLES, columns)
    if reading is None:
        raise _unknown_layout(table)
    reading.report(table)
    first, second = _intervals(table, reading.roles)
    if reading.layout.counts_from:
        first, second = (replace(s, start=np.maximum(s.start - 1, 0)) for s in (first, second))
    stated = columns is not None and "label" in parse_columns(columns)
    return PairTable(table, first, second, reading, stated)


def _unknown_layout(table: Table) -> InputError:
    option = ",".join(f"{role}={number}" for number, role in enumerate(BEDPE, 1))
    remedy = f"Name the columns, as in --columns {option}. {_THREE_FILES}"
    missing = [role for role in BEDPE if role not in table.roles]
    if table.header and 0 < len(missing) < len(BEDPE):
        cause = f"no column is called {' or '.join(missing)}"
        return InputError(cause, path=table.path, remedy=remedy)
    row = excerpt(" ".join(cells[0] for cells in table.columns))
    return table.error(0, f"{row} is not a pair of intervals in any known layout", remedy)


def _intervals(table: Table, roles: Roles) -> list[Intervals]:
    if "sizes" in roles:
        whole = parse_intervals(table, roles["chrom"], roles["start"], roles["start"])
        what = "a list of two blocks"
        sizes, starts = (_groups(table, roles[r], TWO_BLOCKS, what) for r in ("sizes", "starts"))
        blocks = [_offsets(table, cells) for cells in zip(starts, sizes, strict=True)]
        return [Intervals(whole.chrom, whole.start + a, whole.start + a + b) for a, b in blocks]
    if "partner" in roles:
        far = _groups(table, roles["partner"], TARGET, "a partner such as chr1:100-200,5")
        near = parse_intervals(table, roles["chrom"], roles["start"], roles["end"])
        return [near, parse_intervals(split_regions(replace(table, columns=far), 0), 0, 1, 2)]
    return [_side(table, roles, side) for side in "12"]


def _side(table: Table, roles: Roles, side: str) -> Intervals:
    if f"region{side}" in roles:
        return parse_intervals(split_regions(table, roles[f"region{side}"]), 0, 1, 2)
    chrom = roles[f"chrom{side}" if f"chrom{side}" in roles else "chrom"]
    start, end = (roles.get(f"pos{side}", roles.get(role + side, 0)) for role in ("start", "end"))
    return parse_intervals(table, chrom, start, end)


def _groups(table: Table, column: int, pattern: str, what: str) -> list[list[str]]:
    """A column as one for each group of a pattern."""
    cells = table.column(column)
    found = list(map(re.compile(pattern).fullmatch, cells))
    if None in found:
        raise table.error(found.index(None), f"{excerpt(cells[found.index(None)])} is not {what}")
    return [list(group) for group in zip(*(m.groups() for m in found if m), strict=True)]


def _offsets(table: Table, columns: tuple[list[str], ...]) -> list[NDArray[np.int64]]:
    return [coordinates(replace(table, columns=[cells]), 0, "block") for cells in columns]


def read_labels(source: Any) -> NDArray[np.bool_]:
    """Labels of both classes: one per line, a table's label or last column, or an array."""
    if source_path(source) is None:
        import pandas as pd

        source = pd.DataFrame(source)
    table = read_table(source, {"label": LABEL_NAMES})
    return parse_labels(table, table.roles.get("label", len(table.columns) - 1))
