"""Small plots of letters, boxes and labels: logos, and histograms of sites.

A page holds hundreds, and matplotlib would take too long over them. So each kind is laid out once,
as a `Panel`, which is then either written as SVG or put on matplotlib axes.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import NDArray

from cistrix.report.style import FONTS, GREY, INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BASE_COLOURS = ["#109648", "#255c99", "#f0a202", "#d62839"]
_BOWL = "M97 77C87 91 71 100 54 100C26 100 3 78 3 50C3 22 26 0 54 0C71 0 87 9 97 23"
_INSIDE = "C37 18 24 32 24 50C24 68 37 82 54 82C64 82 73 77 79 68Z"
_OUTLINES = [  # A, C, G and T, each in a square of 100 units whose y points up.
    "M2 0L38 100L62 100L98 0L76 0L68 24L32 24L24 0ZM38 41L62 41L50 78Z",
    f"{_BOWL}L79 32C73 23 64 18 54 18{_INSIDE}",
    f"{_BOWL}L97 55L52 55L52 38L77 38L77 29C71 22 63 18 54 18{_INSIDE}",
    "M2 100L98 100L98 82L61 82L61 0L39 0L39 82L2 82Z",
]
GLYPHS = Markup(
    '<svg width="0" height="0" style="position:absolute" aria-hidden="true"><defs>{}</defs></svg>'
).format(
    Markup().join(
        Markup('<path id="base-{}" fill="{}" d="{}"/>').format(*glyph)
        for glyph in zip("ACGT", _BASE_COLOURS, _OUTLINES, strict=True)
    )
)
"""A page defines the letters once."""
TEXT_STYLE = Markup('font-family="{}" font-size="10" text-anchor="middle" fill="{}"').format(
    ",".join([*FONTS, "sans-serif"]), INK
)
"""Attributes of an ``svg``, which unlike the page's styles go with it when it is saved."""
_LINE, _DIGIT, _RIGHT = 14, 6, 12  # Pixels.


class Ruler(NamedTuple):
    """An axis, with the text at each of its ticks."""

    low: float
    high: float
    ticks: Mapping[float, str]
    title: str = ""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class Label(NamedTuple):
    """Text that is centred on ``x`` and stands on ``y``."""

    x: float
    y: float
    text: str
    small: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    """A plot in the units of its rulers."""

    x: Ruler
    y: Ruler
    letters: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 5)))
    """``(n, 5)``: the base, left, bottom, width and height of each."""
    boxes: Sequence[Box] = ()
    labels: Sequence[Label] = ()
    title: str = ""


def round_ticks(low: float, high: float, most: int, least_step: float = 0) -> dict[float, str]:
    """The multiples of 1, 2 or 5 times a power of ten that lie in a range, at most `most`."""
    rough = max((high - low) / most, least_step, 1e-9)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return {round(k * step, 9): f"{k * step:g}" for k in multiples}


def panels_svg(panels: Sequence[tuple[Panel, float, float]], label: str) -> Markup:
    """Panels of given widths and heights in pixels, one under the other."""
    digits = max(len(text) for panel, *_ in panels for text in ["", *panel.y.ticks.values()])
    left = 8 + _DIGIT * digits + _LINE * any(panel.y.title for panel, *_ in panels)
    parts, top = [], 0.0
    for panel, width, height in panels:
        top += 6 + _LINE * bool(panel.title)
        content = _content(panel, width, height, left)
        parts.append(f'<g transform="translate({left} {top:g})">{content}</g>')
        top += height + 2 + _LINE * (bool(panel.x.ticks) + bool(panel.x.title))
    whole = round(left + max(width for _, width, _ in panels) + _RIGHT)
    return Markup(
        '<svg role="img" aria-label="{0}" width="{1}" height="{2:g}" viewBox="0 0 {1} {2:g}" '
        "{3}>{4}</svg>"
    ).format(label, whole, top, TEXT_STYLE, Markup("".join(parts)))


def _content(panel: Panel, width: float, height: float, left: float) -> str:
    x, y = panel.x, panel.y
    wide, tall = width / (x.high - x.low), height / (y.high - y.low)

    def across(value: float) -> float:
        return round((value - x.low) * wide, 1)

    def down(value: float) -> float:
        return round((y.high - value) * tall, 1)

    def text(at: float, line: float, content: str, style: str = "") -> str:
        return f'<text x="{at:g}" y="{line:g}"{style}>{escape(content)}</text>' * bool(content)

    parts = [
        f'<rect x="{across(box.x):g}" y="{down(box.y + box.height):g}" '
        f'width="{box.width * wide:.1f}" height="{box.height * tall:.1f}" fill="{box.colour}"/>'
        for box in panel.boxes
    ]
    parts += [
        f'<use href="#base-{"ACGT"[int(base)]}" transform="matrix({size * wide / 100:.3g} 0 0 '
        f'{-rise * tall / 100:.3g} {across(start):g} {down(bottom):g})"/>'
        for base, start, bottom, size, rise in panel.letters.tolist()
    ]
    lines = [f"M0 {down(y.low):g}H{width:g}"] + [f"M0 0V{height:g}"] * bool(y.ticks)
    lines += [f"M{across(tick):g} {height:g}v3" for tick in x.ticks]
    lines += [f"M0 {down(tick):g}h-3" for tick in y.ticks]
    parts.append(f'<path d="{"".join(lines)}" fill="none" stroke="{GREY}"/>')
    parts += [text(across(tick), height + 13, name) for tick, name in x.ticks.items()]
    parts += [text(-5, down(at) + 3, name, ' text-anchor="end"') for at, name in y.ticks.items()]
    parts += [
        text(across(at), down(line), name, ' font-size="8"' if small else ' font-weight="bold"')
        for at, line, name, small in panel.labels
    ]
    parts.append(text(width / 2, height + 13 + _LINE * bool(x.ticks), x.title))
    parts.append(text(-height / 2, 10 - left, y.title, ' transform="rotate(-90)"'))
    parts.append(text(0, -6, panel.title, ' text-anchor="start" font-size="11"'))
    return "".join(parts)


def draw_panel(panel: Panel, axes: "Axes") -> None:
    """The same plot on matplotlib axes, with their own ticks and labels."""
    from matplotlib.collections import PolyCollection

    if panel.boxes:
        corners = [
            [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
            for x, y, width, height, _ in panel.boxes
        ]
        colours = [box.colour for box in panel.boxes]
        axes.add_collection(PolyCollection(corners, fc=colours, linewidths=0), autolim=False)
    draw_letters(panel.letters, axes)
    for x, y, text, small in panel.labels:
        size, weight = ("x-small", "normal") if small else ("small", "bold")
        axes.text(x, y, text, ha="center", size=size, weight=weight, parse_math=False)
    for axis, ruler in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
        axis.set_ticks(list(ruler.ticks), list(ruler.ticks.values()))
        axis.set_label_text(ruler.title, parse_math=False)
    axes.set(xlim=panel.x[:2], ylim=panel.y[:2])
    axes.spines[["top", "right"]].set_visible(False)
    if panel.title:
        axes.set_title(panel.title, loc="left", parse_math=False)


def draw_letters(letters: NDArray[np.float64], axes: "Axes") -> None:
    """Letters as in `Panel.letters`. All those of one base are one path."""
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path

    paths, colours = [], []
    for base in np.unique(letters[:, 0]).astype(int):
        own, (vertices, codes) = letters[letters[:, 0] == base, None], _outline(base)
        placed = own[..., 1:3] + own[..., 3:5] * vertices
        paths.append(Path(placed.reshape(-1, 2), np.tile(codes, len(own))))
        colours.append(_BASE_COLOURS[base])
    axes.add_collection(PathCollection(paths, facecolors=colours, linewidths=0), autolim=False)


@cache
def _outline(base: int) -> tuple[NDArray[np.float64], list[np.uint8]]:
    from matplotlib.path import Path

    kinds = {"M": Path.MOVETO, "L": Path.LINETO, "C": Path.CURVE4, "Z": Path.CLOSEPOLY}
    numbers: list[str] = []
    codes = []
    for kind, text in re.findall(r"([MLCZ])([\d ]*)", _OUTLINES[base]):
        own = text.split() or ["0", "0"]
        numbers += own
        codes += [kinds[kind]] * (len(own) // 2)
    return np.array(numbers, np.float64).reshape(-1, 2) / 100, codes
