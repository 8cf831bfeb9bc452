"""The cells of an input table, kept to be written beside the results of each row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.io.tables.cells import MISSING, numbers
from cistrix.io.tables.layouts import Reading, column_index, says_nothing
from cistrix.io.tables.table import Table, join_tables
from cistrix.io.text import excerpt

_READ = ("name", "gene", "sequence", "label", "chrom", "start", "end")


@dataclass(frozen=True)
class InputCells:
    """A table as it was given, and how it was read."""

    table: Table
    reading: Reading

    @classmethod
    def concatenate(cls, parts: Sequence["InputCells"]) -> "InputCells":
        return cls(join_tables(part.table for part in parts), parts[0].reading)

    def take(self, rows: Sequence[int]) -> "InputCells":
        """Some rows, in their order."""
        return replace(self, table=self.table.take(rows))

    def quantity(self, column: str) -> tuple[str, NDArray[np.float64]]:
        """The column that --target names: what to call it, and its values; NaN where missing."""
        table = replace(self.table, header=self.reading.headings(self.table))
        index = column_index(table, column, "--target")
        values, cells = numbers(self.table, index), self.table.column(index)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            if cells[row].lower() not in MISSING:
                cause = f"{excerpt(cells[row])} is not a number"
                raise table.error(row, cause, "--target takes a column of measured values.")
        numbered = column.isdecimal() and says_nothing(self.table, index)
        return column if numbered else (table.header or [])[index], values

    def everything(self, taken: Collection[str] = ()) -> dict[str, Any]:
        """Every column as text, under a heading that differs from the others and from `taken`."""
        return self._columns(range(len(self.table.columns)), taken)

    def others(self, taken: Collection[str] = ()) -> dict[str, Any]:
        """The same without name, sequence, label, coordinates and a format's unnamed fields."""
        roles, layout = self.reading.roles, self.reading.layout
        declared = {*range(len(layout.headings)), *(roles[r] for r in roles if r != "region")}
        read = {roles[role] for role in _READ if role in roles}
        read |= {index for index in declared if says_nothing(self.table, index)}
        return self._columns([at for at in range(len(self.table.columns)) if at not in read], taken)

    def _columns(self, indices: Sequence[int], taken: Collection[str]) -> dict[str, Any]:
        headings, columns = self.reading.headings(self.table), dict[str, Any]()
        for index in indices:
            heading = headings[index]
            while heading in taken or heading in columns:
                heading = f"input_{heading}"
            columns[heading] = self.table.columns[index]
        return columns
