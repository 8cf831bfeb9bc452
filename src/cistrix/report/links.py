"""The report of one gene's links: arcs from its start to the peaks around it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from cistrix.pairs.candidates import PROMOTER
from cistrix.report.charts import chart
from cistrix.report.drawing import drawing
from cistrix.report.page import Conclusions, Figures, Section
from cistrix.report.style import BLUE, GREY, ORANGE
from cistrix.report.table import HtmlTable
from cistrix.report.wording import bold, counted, sentence

_IN_VIEW, _LISTED, _NUMBERED = 15, 10, 5
_KB, _FAR = 1000, 2000
_APART = (0.3, 0.07)
"""An arc gets no number this near a better arc's: inches, and a share of the height."""


def link_conclusions(genes: Sequence[pd.DataFrame], measure: str) -> Conclusions:
    """Each gene's best link, and how far it is ahead of the next."""
    found, evidence = [], []
    for links in genes:
        gene, (ranked, own) = links["gene"].iloc[0], _ranked(links)
        best = ranked.iloc[0]
        found.append(
            sentence(
                "Of {}{}, the best link of {} is to {}, {:,.1f} kb from its start.{}",
                counted(len(ranked), "region"),
                " beyond its promoter" * bool(own),
                bold(gene),
                bold(_region(best)),
                abs(best["offset"]) / _KB,
                _far_link(ranked),
            )
        )
        next_best = f", and the second {ranked['score'][1]:.2f}" if len(ranked) > 1 else ""
        evidence.append(
            f"The first link of {gene} has a {measure.lower()} of {best['score']:.2f} out of 1"
            f"{next_best}."
        )
    caution = (
        "Links are predicted, not measured, and near regions are favoured. Use the order to choose "
        "regions to test, as by CRISPRi or 3C."
    )
    return Conclusions(found, evidence, [caution])


def _far_link(ranked: pd.DataFrame) -> str:
    far = ranked[ranked["offset"].abs() > _FAR]
    if far.empty or far.index[0] == 0:
        return ""
    link = far.iloc[0]
    return f" Farther out, {_region(link)} at {abs(link['offset']) / _KB:,.1f} kb comes first."


def _ranked(links: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The distal links if there are any, best first, and how many others that leaves out."""
    start = _start(links)
    links = links.assign(offset=(links["start1"] + links["end1"]) // 2 - start)
    distal = np.maximum(links["start1"] - start, start + 1 - links["end1"]) > PROMOTER
    own = int((~distal).sum()) if distal.any() else 0
    ranked = links[distal] if own else links
    return ranked.sort_values("score", ascending=False, kind="stable", ignore_index=True), own


def _region(link: Any) -> str:
    return f"{link.chrom1}:{link.start1}-{link.end1}"


def gene_section(links: pd.DataFrame, measure: str) -> Section:
    """The links of a gene with one start, whose scores are called ``measure``."""
    gene, (ranked, own) = links["gene"].iloc[0], _ranked(links)
    best = ranked["offset"].head(_IN_VIEW)
    shown = ranked[ranked["offset"].between(min(best.min(), 0), max(best.max(), 0))]
    rows = [
        [_region(link), rank, link.offset, link.score]
        for rank, link in enumerate(ranked.itertuples(), 1)
    ]
    caption = (
        f"Each arc joins the start of {gene} to a region, and its height is the {measure.lower()}. "
        f"Of {len(links):,} regions, {own:,} at the promoter itself and "
        f"{len(ranked) - len(shown):,} weaker ones farther out are not drawn."
    )
    table = HtmlTable(["Region", "Rank", "Bases from the start", measure], rows, shown=_LISTED)
    wide, narrow = (_arcs(gene, shown, measure, inches) for inches in (9.6, 3.8))
    arcs = drawing(wide, f"Links of {gene}", narrow=narrow)
    return Section(gene, [Figures([arcs], caption), table])


def _start(links: pd.DataFrame) -> int:
    return int(links["start2"].iloc[0] + links["end2"].iloc[0]) // 2


def _arcs(gene: str, ranked: pd.DataFrame, measure: str, inches: float) -> Markup:
    start, top = _start(ranked), ranked["score"].max() or 1.0
    width = max(ranked["offset"].max(), 1) - min(ranked["offset"].min(), 0)
    numbered: list[np.ndarray] = []
    turn = np.linspace(0, np.pi, 40)
    with chart(f"Arcs from the start of {gene} to the regions around it", inches, 3.2) as drawn:
        axes = drawn.axes
        for rank, (offset, score) in enumerate(ranked[["offset", "score"]].to_numpy(), 1):
            share = score / top
            across = (start + offset * (1 - np.cos(turn)) / 2) / _KB
            style = {"alpha": 0.15 + 0.85 * share, "linewidth": 0.5 + 1.5 * share}
            axes.plot(across, score * np.sin(turn), color=BLUE, **style)
            apex = np.array([inches * offset / width, share])
            if rank <= _NUMBERED and all((abs(apex - other) > _APART).any() for other in numbered):
                numbered.append(apex)
                place = (start + offset / 2) / _KB, score
                axes.annotate(str(rank), place, (3, 2), textcoords="offset points")
        places = (start + ranked["offset"]) / _KB
        axes.plot(places, np.full(len(places), -0.03 * top), "|", color=GREY, markersize=7)
        axes.plot(start / _KB, -0.075 * top, "^", color=ORANGE, markersize=7)
        axes.annotate(gene, (start / _KB, -0.075 * top), (7, -4), textcoords="offset points")
        axes.locator_params("x", nbins=round(inches))
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.set(xlabel=f"{ranked['chrom2'][0]}, kb", ylabel=measure, ylim=(-0.13 * top, 1.1 * top))
    return drawn.bare
