"""Figures drawn by matplotlib, without pyplot or any change to the caller's settings."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from cistrix.core.atomic import atomic_file
from cistrix.core.errors import InputError
from cistrix.report.drawing import drawing
from cistrix.report.style import COLOURS, FONTS, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Like the line above, this keeps text editable.
    "svg.hashsalt": "cistrix",
    "text.parse_math": False,  # A name with dollar signs stays a name.
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": FONTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # Otherwise every tick is measured to place the title.
    "legend.frameon": False,
}
_UNDATED: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": None}

Margins = tuple[float, float, float, float]
"""Inches on the left, bottom, right and top of some axes."""


@dataclass
class Chart:
    """Draw on ``axes``; the images are ready once the ``with`` block has ended."""

    axes: "Axes"
    image: Markup = Markup()
    bare: Markup = Markup()
    """Without the frame of `drawing`."""


def paper_files(folder: Path, name: str) -> list[Path]:
    """Where a command leaves one of its main figures."""
    return [folder / f"{name}.pdf", folder / f"{name}.svg"]


@contextmanager
def saved_figure(width: float, height: float, files: Sequence[Path]) -> Iterator["Figure"]:
    """An empty figure of so many inches, which is then saved as PDF, SVG or PNG by the endings."""
    for path in files:
        if path.suffix.lower() not in _UNDATED:
            raise InputError("the name of a figure must end in .pdf, .svg or .png", path=path)
    import matplotlib
    from cycler import cycler
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE | {"axes.prop_cycle": cycler(color=COLOURS)}):
        figure = Figure(figsize=(width, height))
        yield figure
        for path in files:
            ending = path.suffix.lower()
            with atomic_file(path) as partial:
                figure.savefig(partial, format=ending[1:], dpi=300, metadata=_UNDATED[ending])


def axes_at(figure: "Figure", left: float, top: float, width: float, height: float) -> "Axes":
    """New axes, placed in inches from the figure's top left corner."""
    wide, tall = figure.get_size_inches()
    return figure.add_axes((left / wide, 1 - (top + height) / tall, width / wide, height / tall))


def fit_margins(figure: "Figure") -> None:
    """Make room for the text, once: a layout engine would do so again for each file."""
    figure.tight_layout()
    figure.set_layout_engine("none")


@contextmanager
def chart(
    label: str,
    width: float = 4.6,
    height: float = 3.4,
    *,
    files: Sequence[Path] = (),
    margins: Margins | None = None,
) -> Iterator[Chart]:
    """A chart for a page and for ``files``; ``label`` describes it and names it when saved.

    Without ``margins`` they are fitted to the text, which takes about as long as drawing.
    """
    with saved_figure(width, height, files) as figure:
        left, bottom, right, top = margins or (0, 0, 0, 0)
        size = width - left - right, height - bottom - top
        drawn = Chart(axes_at(figure, left, top, *size) if margins else figure.add_subplot())
        yield drawn
        if margins is None:
            fit_margins(figure)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    encoded = base64.b64encode(svg.getvalue()).decode()
    drawn.bare = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(label, encoded)
    drawn.image = drawing(drawn.bare, label)
