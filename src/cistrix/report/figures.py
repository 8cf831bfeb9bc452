"""The main figures as files for a paper, from the same panels as the pages show."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cistrix.dna.motif import Motif
from cistrix.motifs.differential.results import Differential
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.enrich import EnrichedMotifs
from cistrix.report.charts import axes_at, saved_figure
from cistrix.report.logo import logo_panel, motif_letters, motif_title
from cistrix.report.motifs import evidence_of, positions_panel, title_of
from cistrix.report.names import shortened
from cistrix.report.panel import Panel, draw_letters, draw_panel
from cistrix.report.style import BLUE, PALE

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_KNOWN_FAMILIES = 10
LETTER = 0.07  # Inches, like all below, of a letter of a label.
_COLUMN, _LOGO, _LEFT, _ABOVE, _BELOW = 0.17, 0.7, 0.5, 0.32, 0.45
_ROW = _ABOVE + _LOGO + _BELOW
_ROWS_OF_LOGOS = 8
_LOGO_LETTERS = 18


def titled_logo(motif: Motif, title: str = "") -> Panel:
    """A logo that stands alone."""
    panel = logo_panel(motif, title=title or shortened(motif_title(motif), 60))
    return replace(panel, x=panel.x._replace(title="position"))


def logo_size(panels: Sequence[Panel]) -> tuple[float, float]:
    """The inches that the largest of these logos needs, with its text."""
    widths = (max(_COLUMN * (p.x.high - p.x.low), 0.1 * len(p.title)) for p in panels)
    return _LEFT + max(widths) + 0.15, _ROW


def save_logos(motifs: Sequence[Motif], files: Sequence[Path], titles: Sequence[str] = ()) -> None:
    """Logos with letters of one size, down one column or, if there are many, several."""
    panels = list(map(titled_logo, motifs, titles or [""] * len(motifs)))
    columns = math.ceil(math.sqrt(len(panels) / _ROWS_OF_LOGOS))
    rows, (width, _) = math.ceil(len(panels) / columns), logo_size(panels)
    with saved_figure(columns * width, rows * _ROW, files) as figure:
        for at, (motif, panel) in enumerate(zip(motifs, panels, strict=True)):
            corner = at // rows * width + _LEFT, at % rows * _ROW + _ABOVE
            draw_panel(panel, axes_at(figure, *corner, _COLUMN * motif.width, _LOGO))


def save_de_novo(result: Differential, files: Sequence[Path]) -> None:
    """The motifs found in the conditions, if there are any."""
    titles = [
        f"{shortened(title_of(found), 20)}: {row.direction} in {shortened(row.condition, 20)}"
        for row, found in zip(result.de_novo.itertuples(), result.discovered, strict=True)
    ]
    if titles:
        save_logos(result.motifs, files, titles)


def save_motifs(discovery: Discovery, files: Sequence[Path]) -> None:
    """Each discovered motif with its evidence, beside the positions of its sites."""
    widest = max(motif.width for motif in discovery.motifs)
    titles = [f"{shortened(title_of(f), 24)}: {evidence_of(f)}" for f in discovery.families]
    column = min(_COLUMN, 3.9 / widest)
    right = _LEFT + max(column * widest + 0.7, LETTER * max(map(len, titles)))
    with saved_figure(right + 1.8, len(titles) * _ROW, files) as figure:
        for row, (found, title) in enumerate(zip(discovery.families, titles, strict=True)):
            top = row * _ROW + _ABOVE
            logo = axes_at(figure, _LEFT, top, column * found.motif.width, _LOGO)
            draw_panel(titled_logo(found.motif, title), logo)
            draw_panel(positions_panel(found, discovery), axes_at(figure, right, top, 1.6, _LOGO))


def save_known_motifs(known: EnrichedMotifs, files: Sequence[Path]) -> None:
    """The first independent families, if there are any."""
    if (chosen := known.table.query("independent").head(_KNOWN_FAMILIES)).empty:
        return
    left = 0.25 + 1.15 * LETTER * max(len(shortened(name)) for name in chosen["family_name"])
    height = 0.36 * len(chosen)
    with saved_figure(left + 4.6, height + 0.8, files) as figure:
        axes = axes_at(figure, left, 0.3, 4.4, height)
        _draw_shares(chosen, [known.motifs[at] for at in chosen.index], axes)


def _draw_shares(chosen: "pd.DataFrame", motifs: Sequence[Motif], axes: "Axes") -> None:
    """Logos, and bars for the peaks and the background."""
    from matplotlib.ticker import MaxNLocator

    rows, reach = np.arange(len(chosen)), 105 * chosen["peak_share"].max()
    axes.barh(rows - 0.18, 100 * chosen["peak_share"], 0.36, color=BLUE, label="Peaks")
    axes.barh(rows + 0.18, 100 * chosen["background_share"], 0.36, color=PALE, label="Background")
    draw_logo_column(motifs, -0.72 * reach, 0.7 * reach, axes)
    axes.set_yticks(rows, map(shortened, chosen["family_name"]))
    axes.set_xticks([at for at in MaxNLocator(4).tick_values(0, reach) if at <= reach])
    axes.set(xlim=(-0.72 * reach, reach), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("Sequences with a site (%)", x=0.71)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(0, reach)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)


def draw_logo_column(motifs: Sequence[Motif], left: float, width: float, axes: "Axes") -> None:
    """A bare logo in each row of axes whose rows are at 0, 1, 2 and so on from the top."""
    placed = []
    for row, motif in enumerate(motifs):
        step = width / max(motif.width, _LOGO_LETTERS)
        letters = motif_letters(motif, 0.5) * [1, step, -0.42, step, -0.42]
        placed.append(letters + np.array([0, left, row + 0.42, 0, 0]))
    draw_letters(np.concatenate(placed), axes)
