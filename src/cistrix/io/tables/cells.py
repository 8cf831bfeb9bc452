"""Turns the cells of a table into labels, coordinates and numbers, or names the bad one."""

import math
import re
from collections import Counter
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.dna.intervals import Intervals
from cistrix.io.tables.table import Table
from cistrix.io.text import excerpt

LABEL_NAMES = (
    *("label", "labels", "class", "bound", "isbound", "binding", "target", "y"),
    *("interaction", "interacting"),
)
"""What a column of labels may be called."""

MISSING = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
"""Placeholders for a missing value, in lower case."""

_LABEL_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "positive", "pos", "bound"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "negative", "neg", "unbound"), 0.0),
}
_MAX_COORDINATE = 1 << 34
_PLAIN_DIGITS = 10
_PLAIN_COLUMN = re.compile(rf"(?:[0-9]{{1,{_PLAIN_DIGITS}}}+ )++")
_GROUPED = re.compile(r"\d{1,3}([,' \u00a0\u202f]\d{3})+(\.0+)?|\d{1,3}(\.\d{3}){2,}")
_DOT_OR_THOUSANDS = re.compile(r"\d{1,3}\.\d{3}")
_NUMBER_MARKS = str.maketrans(",\u2212_", ".- ")
_COMMA_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DOT_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_GROUP_GAP = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_SUMMARY_ROWS = frozenset({"total", "totals", "grand total", "sum", "mean", "average"})
_ROUNDED = "Export the file again from its source; a spreadsheet keeps only the digits it shows."


def number(cell: str) -> float:
    """Read a number with a decimal point or comma. Anything else is NaN."""
    try:
        return float(_GROUP_GAP.sub("", normalize("NFKC", cell)).translate(_NUMBER_MARKS))
    except ValueError:
        return math.nan


def numbers(table: Table, column: int) -> NDArray[np.float64]:
    """Read a column of numbers, with NaN for whatever is not one.

    Commas mark thousands if every one in the column can, and decimals otherwise; dots may then
    mark thousands.
    """
    cells = table.column(column)
    try:
        return np.array(list(map(float, cells)))
    except ValueError:
        if all(_COMMA_THOUSANDS.fullmatch(cell) for cell in cells if "," in cell):
            cells = [cell.replace(",", "") for cell in cells]
        else:
            cells = [c.replace(".", "") if _DOT_THOUSANDS.fullmatch(c) else c for c in cells]
        values = {cell: number(cell) for cell in set(cells)}
        return np.array([values[cell] for cell in cells])


def label_value(cell: str) -> float | None:
    """Return 1, 0 or -1 for a spelling of a label, and None for other text."""
    value = _LABEL_WORDS.get(cell.lower(), number(cell))
    return value if value in (1, 0, -1) else None


def parse_labels(table: Table, column: int, *, both_classes: bool = True) -> NDArray[np.bool_]:
    """Read a column of two classes; true is the positive one."""
    cells = table.column(column)
    values = {cell: label_value(cell) for cell in dict.fromkeys(cells)}
    for cell, value in values.items():
        if value is None:
            missing = cell.lower() in MISSING
            raise table.error(
                cells.index(cell),
                "the label is missing" if missing else f"{excerpt(cell)} is not a label",
                "Labels are 1 and 0, 1 and -1, or true and false.",
            )
    if {0, -1} <= set(values.values()):
        rarest = next(cell for cell, _ in Counter(cells).most_common()[::-1] if values[cell] != 1)
        raise table.error(
            cells.index(rarest),
            f"{excerpt(rarest)} is a third label: the column holds both 0 and -1",
            "Use one of them for all negatives.",
        )
    positive = {cell for cell, value in values.items() if value == 1}
    if both_classes and len(positive) in (0, len(values)):
        raise InputError(
            f"there is one class only: every label is {excerpt(cells[0])}",
            path=table.path,
            remedy="Give both positive and negative rows.",
        )
    return np.fromiter(map(positive.__contains__, cells), bool, len(cells))


def coordinates(table: Table, column: int, what: str) -> NDArray[np.int64]:
    """Read a column of positions; `what` names it in messages."""
    values, exponent = _coordinates(table, column, what)
    _refuse_exponents_throughout(table, exponent[:, None], column)
    return values


def parse_intervals(
    table: Table, chrom: int, start: int, end: int, *, negative: bool = False
) -> Intervals:
    """Read three columns as intervals. A start equal to its end is a point.

    With `negative`, a start may lie before its chromosome's first base.
    """
    names = table.column(chrom)
    if not all(names):
        raise table.error(names.index(""), "the chromosome is missing")
    if names[-1].lower() in _SUMMARY_ROWS:
        raise table.error(
            -1, f"{excerpt(names[-1])} is not a chromosome", "Remove the summary row."
        )
    starts, start_exponent = _coordinates(table, start, "start", -_MAX_COORDINATE * negative)
    ends, end_exponent = _coordinates(table, end, "end")
    exponent = np.column_stack([start_exponent, end_exponent])
    _refuse_exponents_throughout(table, exponent, start)
    inexact = exponent.any(axis=1)
    points = starts == ends
    collapsed = inexact & ((starts > ends) | (points & ~(points & ~inexact).any()))
    if collapsed.any():
        row = int(collapsed.argmax())
        span = f"{table.columns[start][row]} to {table.columns[end][row]}"
        raise table.error(row, f"a spreadsheet has rounded {span} to no interval", _ROUNDED)
    if (starts > ends).any():
        row = int((starts > ends).argmax())
        raise table.error(row, f"the start, {starts[row]}, is after the end, {ends[row]}")
    shared = {name: name for name in set(names)}
    return Intervals(np.array([shared[name] for name in names], object), starts, ends)


def _coordinates(
    table: Table, column: int, what: str, least: int = 0
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the positions, and which of them are written with an exponent."""
    cells = table.column(column)
    if _PLAIN_COLUMN.fullmatch(text := " ".join([*cells, ""])) and text.count(" ") == len(cells):
        return np.fromstring(text, np.int64, sep=" "), np.zeros(len(cells), bool)
    values = [_coordinate(table, row, cell, what, least) for row, cell in enumerate(cells)]
    return np.array(values, np.int64), np.array(["e" in cell.lower() for cell in cells])


def _coordinate(table: Table, row: int, cell: str, what: str, least: int) -> int:
    if cell.isdecimal() and len(cell) <= _PLAIN_DIGITS:
        return int(cell)
    if cell.lower() in MISSING:
        raise table.error(row, f"the {what} is missing")
    if _DOT_OR_THOUSANDS.fullmatch(cell):
        raise table.error(
            row,
            f"the dot in the {what} {cell} may mark thousands or decimals",
            "Write coordinates as plain whole numbers.",
        )
    if _GROUPED.fullmatch(cell):
        digits = cell if cell.count(".") > 1 else cell.partition(".")[0]
        value = float(re.sub(r"\D", "", digits))
    else:
        value = number(cell)
    if not value.is_integer():
        raise table.error(row, f"the {what}, {excerpt(cell)}, is not a whole number")
    if not least <= value <= _MAX_COORDINATE:
        problem = "negative" if value < 0 else "larger than any chromosome"
        raise table.error(row, f"the {what}, {excerpt(cell)}, is {problem}")
    return int(value)


def _refuse_exponents_throughout(table: Table, exponent: NDArray[np.bool_], column: int) -> None:
    """R writes the odd round number as 1e+05; only a spreadsheet writes most numbers so."""
    if exponent.sum() > 1 and exponent.mean() > 0.5:
        row = int(exponent.any(axis=1).argmax())
        raise table.error(
            row,
            "a spreadsheet has rounded the coordinates: most have exponents, "
            f"such as {excerpt(table.columns[column][row])}",
            _ROUNDED,
        )
