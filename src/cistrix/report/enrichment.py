"""The part of a report that lists the known motifs enriched in the peaks."""

import math
from collections.abc import Collection
from typing import Any

from cistrix.dna.motif import Motif
from cistrix.motifs.known.enrich import EnrichedMotifs
from cistrix.report.logo import motif_logo
from cistrix.report.motifs import flag_note
from cistrix.report.names import name_cell
from cistrix.report.page import Conclusions, Paragraph, Section
from cistrix.report.table import HtmlTable, number_cell, p_cell
from cistrix.report.wording import bold, listed, sentence

TITLE = "Known motifs"
_MOST_LOGOS = 200
"""Later rows of a table have the consensus instead, which keeps the page small."""
_COLUMNS = ["Family and factors", "Motif", "Peaks", "Background", "Fold", "Adjusted\u00a0p"]
_COLUMNS += ["Verdict"]


def enrichment_conclusions(result: EnrichedMotifs, told: Collection[str | None]) -> Conclusions:
    """The independent families, but for those that the reader was ``told`` of already."""
    names = [n for n in result.table.query("independent")["family_name"] if n not in told]
    if not names:
        return Conclusions(
            [] if told else ["No known motif stands out from the background either."]
        )
    lead = "also points to" if told else "which needs fewer peaks than a search, points to"
    found = sentence(
        "A test of {:,} known motifs{} {} {}.",
        result.tested,
        "" if told else ",",
        lead,
        listed([bold(name) for name in names], 8),
    )
    caution = "Enriched sites suggest a co-factor, but only an experiment shows that it binds."
    return Conclusions([found], cautions=[caution] * bool(told))


def enrichment_section(result: EnrichedMotifs) -> Section:
    """Every enriched family: the independent ones, then their echoes, then flagged ones."""
    if not result.motifs:
        text = f"None of the {result.tested:,} known motifs is enriched over the background."
        return Section(TITLE, [Paragraph(text)])
    rows = [
        [
            name_cell(row.family_name, row.factors.split(",")),
            logo_or_consensus(motif, at),
            number_cell(row.peak_share, ".1%"),
            number_cell(row.background_share, ".1%"),
            number_cell(row.fold, ".1f"),
            p_cell(min(row.log10_p_value + math.log10(result.tested), 0)),
            _verdict(row),
        ]
        for at, (row, motif) in enumerate(
            zip(result.table.itertuples(), result.motifs, strict=True)
        )
    ]
    independent = int(result.table["independent"].sum())
    text = (
        f"Enriched families: {len(rows):,}, from {result.tested:,} motifs tested. Independent "
        f"ones: {independent:,}. An independent family is still enriched once those above it are "
        "allowed for. An echo is enriched only because "
        "its sites resemble or accompany another family's, so it is weak evidence of a factor."
    )
    caption = (
        "Peaks and Background are the shares of sequences with a site. Each motif is tested at "
        "its own best threshold, so the shares differ from those of the motifs found here. Folds "
        "and p-values compare sequences of like GC, CpG and length, and p-values are corrected for "
        "all motifs and thresholds tried."
    )
    shown = min(max(independent, 5), 15)
    return Section(TITLE, [Paragraph(text), HtmlTable(_COLUMNS, rows, caption, shown)])


def logo_or_consensus(motif: Motif, row: int) -> str:
    return motif_logo(motif, pixels=220, height=30) if row < _MOST_LOGOS else motif.consensus


def _verdict(row: Any) -> str:
    verdict = flag_note(row.flag) or "Adds nothing of its own"
    if row.independent:
        verdict = "Independent"
    elif row.explained_by_family:
        verdict = f"Echo of {row.explained_by_family}"
    if row.central:
        verdict += f"; crowds at {row.position:+.0f} bp" if row.position else "; central"
    return verdict
