"""Tables of a report. The page's script sorts and searches them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from cistrix.report.wording import format_p

_LETTER, _PADDING = 7.6, 16  # Pixels.
_LONGEST_WORD, _SHORTEST_LINE = 16, 14  # Letters. Longer words may be broken.
_LEAST_SCALE = 0.72
"""How far a figure in a cell may shrink."""


class TableCell(NamedTuple):
    """What is shown, and the number by which it is sorted."""

    content: str
    key: float | None = None
    numeric: bool = True
    """Whether it is set as a number: to the right, and on one line."""


def p_cell(log10_p: float) -> TableCell:
    return TableCell("") if math.isnan(log10_p) else TableCell(format_p(log10_p), log10_p)


def number_cell(value: float, form: str) -> TableCell:
    """A number in a format such as ``.1%``."""
    return TableCell("") if math.isnan(value) else TableCell(format(value, form), value)


def _cell(value: Any) -> TableCell:
    if isinstance(value, TableCell):
        return value
    if isinstance(value, str):
        return TableCell(value, numeric=False)
    if not hasattr(value, "__float__"):  # None, or what pandas has for it.
        return TableCell("", numeric=False)
    if hasattr(value, "__index__"):
        return number_cell(value, ",")
    return number_cell(value, ".1e" if 0 < abs(value) < 0.001 else ",.3f")


class TableColumn(NamedTuple):
    title: str
    kind: str
    """``number``, ``text`` or ``figure``."""
    least: int
    """The pixels that it needs."""
    sortable: bool


@dataclass(frozen=True)
class HtmlTable:
    """Cells are text, ``Markup``, a `TableCell`, or numbers. The first of a row should name it.

    Give all rows: on the screen, those after the first ``shown`` are folded away. Where the columns
    do not fit, as on a phone, each row becomes a card.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    shown: int = 15

    @cached_property
    def cells(self) -> list[list[TableCell]]:
        return [[_cell(value) for value in row] for row in self.rows]

    @cached_property
    def layout(self) -> list[TableColumn]:
        return [
            _column(title, [row[at] for row in self.cells]) for at, title in enumerate(self.columns)
        ]

    @property
    def least(self) -> int:
        """The pixels that all columns need, to the next 50."""
        return 50 * math.ceil(sum(column.least for column in self.layout) / 50)


def _column(title: str, cells: Sequence[TableCell]) -> TableColumn:
    heading = 2 + 1.05 * max(map(len, title.split(" ")))
    keyed = any(cell.key is not None for cell in cells)
    marked = [cell.content for cell in cells if isinstance(cell.content, Markup)]
    if widths := re.findall(r'<svg [^>]*?width="(\d+)"', "".join(marked)):
        least = _LEAST_SCALE * max(map(int, widths))
        return TableColumn(title, "figure", round(least + _PADDING), keyed)
    texts = [re.sub("<[^>]*>", " ", text) for text in marked]
    texts += [cell.content for cell in cells if not isinstance(cell.content, Markup)]
    longest = max(map(len, texts), default=0)
    if numeric := any(cell.numeric for cell in cells):
        letters: float = longest
    else:
        word = max((len(word) for text in texts for word in text.split(" ")), default=0)
        letters = max(min(1.2 * word, _LONGEST_WORD), min(longest, _SHORTEST_LINE))
    least = _LETTER * max(letters, heading) + _PADDING
    return TableColumn(title, "number" if numeric else "text", round(least), True)
