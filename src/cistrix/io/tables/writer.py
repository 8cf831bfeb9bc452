"""Writes TSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cistrix.io.output import open_output
from cistrix.io.text import FilePath

if TYPE_CHECKING:
    import pandas as pd

_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?!(?:[\d.]+(?:[eE][-+]?\d+)?)?$))")
_SUSPECT_START = re.compile(r"\t[-+=@ ]")
_ROWS_AT_ONCE = 1 << 16


def escape_text(text: str) -> str:
    """Keep a user's text in one cell, and stop a spreadsheet from running it as a formula.

    Control characters become spaces, and a formula gets a leading apostrophe. A strand's
    lone + or - and signed numbers stay as they are.
    """
    text = _BREAKS.sub(" ", text)
    return "'" + text if _FORMULA.match(text) else text


def safe_cell(text: str) -> str:
    """The same, in quotation marks if it holds one."""
    cell = escape_text(text)
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell


def write_table(
    tables: pd.DataFrame | Iterable[pd.DataFrame], path: FilePath | None, heading: str | None = None
) -> None:
    """Write a table, or its parts in turn under the first part's header.

    Args:
        tables: Floats are written to six significant digits, and missing values as NA.
        path: Standard output if None. The file appears whole or not at all.
        heading: Text to write in place of the header.
    """
    import pandas as pd

    parts = [tables] if isinstance(tables, pd.DataFrame) else tables
    with open_output(path) as stream:
        for index, part in enumerate(parts):
            if index == 0 and heading is not None:
                stream.write(heading)
            elif index == 0:
                stream.write("\t".join(_safe_cells(list(map(str, part.columns)))) + "\n")
            for low in range(0, len(part), _ROWS_AT_ONCE):
                columns = [
                    _cells(column) for _, column in part.iloc[low : low + _ROWS_AT_ONCE].items()
                ]
                stream.write("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n")


def _cells(column: pd.Series) -> list[str]:
    """Format a column; pandas' own writer takes several times as long over floats."""
    missing = column.isna().to_numpy().nonzero()[0].tolist()
    if column.dtype.kind == "f":
        cells = list(map("%.6g".__mod__, column.fillna(0).tolist()))
    else:
        cells = list(map(str, column.tolist()))
        cells = cells if column.dtype.kind in "biu" else _safe_cells(cells)
    for row in missing:
        cells[row] = "NA"
    return cells


def _safe_cells(cells: list[str]) -> list[str]:
    """Escape each distinct cell once, if one look at them all shows that some may need it."""
    joined = "\t".join(["", *cells])
    if "".join(cells).isprintable() and '"' not in joined and not _SUSPECT_START.search(joined):
        return cells
    safe = {cell: safe_cell(cell) for cell in set(cells)}
    return [safe[cell] for cell in cells]
