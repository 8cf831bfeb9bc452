"""The part of a report that shows which partners sit at a preferred distance from the motif."""

import math

from markupsafe import Markup

from cistrix.motifs.spacing.results import Spacing, Spacings
from cistrix.report.drawing import drawing
from cistrix.report.logo import motif_logo
from cistrix.report.names import name_cell
from cistrix.report.page import Conclusions, Paragraph, Section
from cistrix.report.panel import Box, Panel, Ruler, panels_svg, round_ticks
from cistrix.report.style import GREY, ORANGE
from cistrix.report.table import HtmlTable, number_cell, p_cell
from cistrix.report.wording import bold, sentence

TITLE = "Spacing"
_COLUMNS = ["Partner", "Both sites", "Sites at each gap", "Peaks", "Expected", "Adjusted\u00a0p"]


def spacing_conclusions(spacings: Spacings) -> Conclusions:
    """The best composite, if there is one."""
    if not spacings.found:
        return Conclusions()
    best = spacings.found[0]
    found = sentence(
        "{} {} prefers a fixed place, {} of the main motif: {:,} peaks have it there, against "
        "{:,.1f} by chance. Two factors may touch, or one may have a longer site.",
        "The sequence" if best.partner.kind == "word" else "A site of",
        bold(_partner(best)),
        _place(best),
        best.sites,
        best.expected,
    )
    return Conclusions([found])


def spacing_section(spacings: Spacings) -> Section:
    """Every composite with its logo and its counts by gap."""
    summary = Paragraph(spacings.summary())
    if not spacings.found:
        return Section(TITLE, [summary])
    rows = [
        [
            name_cell(
                _partner(each),
                each.partner.factors.split(",") if each.partner.factors else [],
                _place(each) + ", other strand" * (each.orientation == "opposite"),
            ),
            motif_logo(each.matrix, pixels=300, note=""),
            _gap_chart(each),
            each.sites,
            number_cell(each.expected, ",.1f"),
            p_cell(each.log_p / math.log(10)),
        ]
        for each in spacings.found
    ]
    caption = (
        "Each logo is counted from the peaks that have both sites, read along the first motif. "
        "Expected is the partner's mean count at the gaps nearby, on the same side and strand."
    )
    return Section(TITLE, [summary, HtmlTable(_COLUMNS, rows, caption, shown=4)])


def _partner(spacing: Spacing) -> str:
    """A word says little, so a motif that holds it is named too."""
    if spacing.partner.kind == "word" and spacing.similar:
        return f"{spacing.partner.name} (as in {spacing.similar[0]})"
    return spacing.partner.name


def _place(spacing: Spacing) -> str:
    gap = f"{spacing.gap} bp" if spacing.gap else "directly"
    return f"{gap} {'to either side' if spacing.side == 'either' else spacing.side}"


def _gap_chart(spacing: Spacing) -> Markup:
    counts, label = spacing.by_gap.tolist(), f"Sites of {spacing.partner.name} by gap"
    bars = [
        Box(gap - 0.45, 0, 0.9, sites, ORANGE if gap == spacing.gap else GREY)
        for gap, sites in enumerate(counts)
        if sites
    ]
    across = round_ticks(0, len(counts) - 1, 5, 1)
    up = round_ticks(0, max(counts), 3, 1)
    rulers = Ruler(-1, len(counts), across, "gap (bp)"), Ruler(0, max(counts), up, "sites")
    return drawing(panels_svg([(Panel(*rulers, boxes=bars), 170, 50)], label), label)
