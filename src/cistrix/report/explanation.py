"""The parts of a report that show which bases and filters a model relies on."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from cistrix.binding.explain.explanation import Explanation, NamedFilter
from cistrix.binding.explain.mutagenesis import Mutagenesis, base_importance
from cistrix.binding.explain.named_sites import SiteNamer
from cistrix.binding.scale import OutputScale
from cistrix.report.drawing import drawing
from cistrix.report.importance import BaseImportance, importance_scale, ruler_of
from cistrix.report.logo import aligned_logos, motif_logo
from cistrix.report.names import name_cell
from cistrix.report.page import Block, Conclusions, Paragraph, Section
from cistrix.report.panel import Ruler, panels_svg
from cistrix.report.table import HtmlTable, number_cell
from cistrix.report.wording import bold, counted, listed, sentence, subheading

_WIDE, _NARROW = (110, 1010), (51, 305)  # The most bases and pixels of a line.
_WIDEST_LETTER, _HEIGHT = 12, 70  # Pixels.
_MOST_BASES = 1000
_FAMILIES, _LEAST_SHARE = 12, 0.05


def explained_bases(result: Mutagenesis, row: int, namer: SiteNamer) -> BaseImportance:
    """One of the sequences, with its sites named."""
    codes = result.sequences[row]
    importance = base_importance(result.effects[row, : len(codes)], codes)
    sites = namer.sites(codes, importance / result.scale.unit)
    return BaseImportance(codes, importance, sites, *ruler_of(result.sequences, row))


def likeliest(result: Mutagenesis, namer: SiteNamer, most: int) -> dict[int, BaseImportance]:
    """The sequences with the highest predictions, by row."""
    known = np.count_nonzero(~np.isnan(result.prediction))
    rows = np.argsort(-result.prediction, kind="stable")[: min(known, most)]
    return {row: explained_bases(result, row, namer) for row in rows.tolist()}


def explanation_conclusions(
    result: Explanation, shown: dict[int, BaseImportance], remedy: str
) -> Conclusions:
    """The sites in the sequences drawn, and the families that the model has learned.

    ``remedy`` says how to see the sequences that are not drawn.
    """
    total, scale = len(result.sequences), result.scale
    found: list[str] = [_overall(result)]
    families = Counter(name for each in shown.values() for name in {s.name for s in each.sites})
    if families:
        names = [sentence("{} (in {})", bold(name), n) for name, n in families.most_common()]
        found.append(
            sentence("In the {:,} drawn, it relies on sites of {}.", len(shown), listed(names))
        )
    elif shown:
        found.append(f"In the {len(shown):,} drawn, it relies on no site of a known motif.")
    learned = [head.family_name for head, _, effect in _notable(result.named_filters) if effect > 0]
    if learned := list(dict.fromkeys(filter(None, learned))):
        found.append(
            sentence("Its filters that most favour {} match {}.", scale.subject, listed(learned))
        )
    cautions = [
        "This shows what the model has learned, which need not be what the cell does. A name over "
        "a site is the known family that fits it best; others may bind it too."
    ]
    if len(shown) < total:
        cautions.append(
            f"Only {len(shown):,} of the {total:,} sequences are drawn, those {_chosen(scale)}. "
            f"{remedy}"
        )
    return Conclusions(found, cautions=cautions)


def _overall(result: Mutagenesis) -> str:
    known = result.prediction[~np.isnan(result.prediction)]
    sequences = counted(len(result.sequences), "sequence")
    if result.scale.target is None:
        return f"The model calls {(known > 0.5).sum():,} of {sequences} bound."
    span = f"from {known.min():.3g} to {known.max():.3g}" if len(known) else "unknown"
    return f"Over {sequences}, the predicted {result.scale.target} is {span}."


def _chosen(scale: OutputScale) -> str:
    return (
        f"with the highest predicted {scale.target}" if scale.target else "most likely to be bound"
    )


def bases_section(result: Mutagenesis, shown: dict[int, BaseImportance], among: str) -> Section:
    """Logos of the importance of each base. ``among`` says what the sequences were chosen from."""
    heights, of = np.concatenate([[], *(each.importance for each in shown.values())]), result.scale
    scale = importance_scale(heights, of)
    score = f"predicted {of.target}" if of.target else "log-odds of binding"
    blocks: list[Block] = [
        Paragraph(
            f"The {len(shown):,} {_chosen(of)}, of {among}. A letter's height is what "
            f"the model's score (the {score}) loses, on average, when that base is "
            f"replaced. Letters that hang down work against {of.subject}. "
            "All logos share one scale."
        )
    ]
    for row, bases in shown.items():
        name, length = result.sequences.names[row], len(bases.codes)
        note = f"{of.column} {result.prediction[row]:{'.3g' if of.target else '.3f'}}"
        first = max(min(int(bases.importance.argmax()) - _MOST_BASES // 2, length - _MOST_BASES), 0)
        span = first, min(first + _MOST_BASES, length)
        if length > _MOST_BASES:
            note += f"; bases {span[0] + 1:,} to {span[1]:,} of {length:,}"
        label = f"Importance in {name}"
        wide, narrow = (_lines(bases, *span, scale, *line, label) for line in (_WIDE, _NARROW))
        blocks.append(subheading(name, note))
        blocks.append(drawing(wide, label, narrow=narrow))
    return Section("Bases that matter", blocks)


def _lines(
    bases: BaseImportance, start: int, stop: int, scale: Ruler, most: int, pixels: int, label: str
) -> Markup:
    """Wrapped into an odd number of equal lines, so that a site at the summit stays whole."""
    each = math.ceil((stop - start) / (math.ceil((stop - start) / most) | 1))
    column = min(pixels / each, _WIDEST_LETTER)
    panels = [bases.panel(at, at + each, scale, column) for at in range(start, stop, each)]
    unit = _HEIGHT / (scale.high - scale.low)
    sized = [(panel, column * each, round(unit * (panel.y.high - scale.low))) for panel in panels]
    return panels_svg(sized, label)


def _families(filters: Sequence[NamedFilter]) -> list[tuple[NamedFilter, int, float]]:
    """Each family's strongest filter, size and summed effect; the largest effects first."""
    members: dict[str, list[NamedFilter]] = {}
    for named in filters:
        members.setdefault(named.family, []).append(named)
    summed = [(own[0], len(own), sum(each.effect for each in own)) for own in members.values()]
    return sorted(summed, key=lambda family: -abs(family[2]))


def _notable(filters: Sequence[NamedFilter]) -> list[tuple[NamedFilter, int, float]]:
    families = _families(filters)
    return [f for f in families[:_FAMILIES] if abs(f[2]) >= _LEAST_SHARE * abs(families[0][2])]


def filters_section(filters: Sequence[NamedFilter], scale: OutputScale) -> Section:
    """The families of filters, those with the largest effects first, each beside its match."""
    rows = [
        (
            name_cell(head.family_name, head.factors, head.family),
            aligned_logos(head.motif, head.match.target, head.match.offset)
            if head.match
            else motif_logo(head.motif, pixels=320, height=42, note="Found here"),
            size,
            number_cell(effect, "+.3f"),
        )
        for head, size, effect in _families(filters)
    ]
    caption = (
        "A filter is a pattern that the model looks for, and its logo counts its strongest sites "
        "in the training rows. Filters that pick the same sites share a row. The effect is the "
        f"{scale.name} that one standard deviation of their output adds. Judge a row by its "
        "effect, not by its match: a filter that started as a known motif matches it whatever the "
        "data."
    )
    columns = ["Family and factors", "Motif", "Filters", "Summed effect"]
    return Section("Filters", [HtmlTable(columns, rows, caption, min(len(_notable(filters)), 6))])
