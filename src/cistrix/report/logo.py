"""The logo of a motif."""

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from cistrix.dna.motif import Motif
from cistrix.io.motif_text import motif_text
from cistrix.report.drawing import drawing
from cistrix.report.panel import Panel, Ruler, panels_svg

BITS = Ruler(0, 2, {0: "0", 1: "1", 2: "2"}, "bits")
_UNSEEN = 0.005  # Letters lower than this share of the axis are left out.
_WIDEST_LETTER = 13  # Pixels.


def stacked(heights: NDArray[np.floating], reach: float, first: float = 1) -> NDArray[np.float64]:
    """``(width, 4)`` heights as `Panel.letters`, for an axis that is ``reach`` long.

    The smallest of a column lie nearest to zero, and negative ones hang below it. Columns are
    centred on ``first``, ``first + 1`` and so on.
    """
    bases = np.argsort(np.abs(heights), axis=1, kind="stable")
    sizes = np.take_along_axis(heights, bases, axis=1)
    above, below = sizes.clip(min=0), sizes.clip(max=0)
    bottoms = np.where(sizes > 0, above.cumsum(axis=1) - above, below.cumsum(axis=1))
    lefts = first - 0.5 + np.arange(len(heights))[:, None]
    letters = np.stack(np.broadcast_arrays(bases, lefts, bottoms, 1.0, np.abs(sizes)), axis=-1)
    return letters[np.abs(sizes) >= _UNSEEN * reach]


def motif_letters(motif: Motif, first: float = 1) -> NDArray[np.float64]:
    """Each base's share of its position's information, in bits."""
    return stacked(motif.probabilities * motif.information()[:, None], BITS.high, first)


def logo_panel(motif: Motif, *, before: int = 0, columns: int = 0, title: str = "") -> Panel:
    """The logo after some empty columns, on a ruler of at least ``columns``."""
    step = 5 * (1 + motif.width // 40)
    ticks = {float(at): str(at) for at in [1, *range(step, motif.width + 1, step)]}
    ruler = Ruler(0.5 - before, 0.5 + max(motif.width, columns - before), ticks)
    return Panel(ruler, BITS, motif_letters(motif), title=title)


def motif_title(motif: Motif) -> str:
    """The name, and the ID if that is another."""
    return " ".join(dict.fromkeys(filter(None, [motif.name, motif.id])))


def motif_logo(
    motif: Motif,
    *,
    pixels: float = 240,
    height: float = 36,
    before: int = 0,
    columns: int = 0,
    note: str | None = None,
) -> Markup:
    """A logo for a page, at most ``pixels`` wide, that can be saved with its matrix."""
    panel = logo_panel(motif, before=before, columns=columns)
    width = min(pixels, _WIDEST_LETTER * (panel.x.high - panel.x.low))
    image = panels_svg([(panel, width, height)], f"Logo of {motif.consensus}")
    title = motif_title(motif)
    return drawing(image, title, matrix=motif_text([motif]), note=title if note is None else note)


def aligned_logos(found: Motif, known: Motif, offset: int) -> Markup:
    """A motif over its match, in which it starts at ``offset``."""
    upper, lower = max(offset, 0), max(-offset, 0)
    columns = max(upper + found.width, lower + known.width)
    return Markup().join(
        motif_logo(motif, pixels=320, height=42, before=before, columns=columns, note=note)
        for motif, before, note in (
            (found, upper, "Found here"),
            (known, lower, f"Known: {motif_title(known)}"),
        )
    )
