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


def escape_text(text: str) -> str:
    """Keep a user's text in one cell, and stop a spreadsheet from running it as a formula.

    Control characters become spaces, and a formula gets a leading apostrophe. A strand's
    lone + or - and signed numbers stay as they are.
    """
    text = _BREAKS.sub(" ", text)
    return "'" + text if _FORMULA.match(text) else text


def write_table(tables: pd.DataFrame | Iterable[pd.DataFrame], path: FilePath | None) -> None:
    """Write a table, or its parts in turn under the first part's header.

    Args:
        tables: Floats are written to six significant digits, and missing values as NA.
        path: Standard output if None. The file appears whole or not at all.
    """
    import pandas as pd

    parts = [tables] if isinstance(tables, pd.DataFrame) else tables
    with open_output(path) as stream:
        for index, part in enumerate(parts):
            safe = pd.DataFrame(
                {at: _escaped(column) for at, (_, column) in enumerate(part.items())}
            )
            safe.to_csv(
                stream,
                sep="\t",
                index=False,
                header=index == 0 and [escape_text(str(name)) for name in part.columns],
                float_format="%.6g",
                na_rep="NA",
                lineterminator="\n",
            )


def _escaped(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biuf":
        return column
    changes = {
        cell: safe
        for cell in set(column.tolist())
        if isinstance(cell, str) and (safe := escape_text(cell)) != cell
    }
    return column.astype(object).map(lambda cell: changes.get(cell, cell)) if changes else column
