"""The report of `differential`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from cistrix.motifs.differential.results import Differential
from cistrix.motifs.differential.verdicts import LEVEL
from cistrix.report.charts import chart
from cistrix.report.drawing import drawing
from cistrix.report.enrichment import logo_or_consensus
from cistrix.report.heat_map import draw_heat_map, heat_map_size, heat_map_table
from cistrix.report.motifs import FAMILY_NOT_PROTEIN, logos_over_match, naming_cell, share_cell
from cistrix.report.names import all_of, bold_over_faint, name_cell
from cistrix.report.page import Conclusions, Figures, Paragraph, Section
from cistrix.report.table import HtmlTable, number_cell, p_cell
from cistrix.report.wording import bold, counted, listed, percent, sentence

if TYPE_CHECKING:
    import pandas as pd

_WORDS = {  # What a strong site goes with, its opposite, and what an effect is a change of.
    "clusters": ("rich in", "poor in", "the chance that a region is in the cluster"),
    "peaks": ("rich in", "poor in", "the chance of a peak, against the conditions' mean"),
    "scores": ("higher at", "lower at", "the score"),
    "counts": ("stronger at", "weaker at", "the signal, as a share of the conditions' mean"),
    "logarithms": ("stronger at", "weaker at", "the value, against the conditions' mean"),
}
_SENTENCES = 12


def differential_conclusions(result: Differential) -> Conclusions:
    """The leading families of each condition, and how much the motifs explain."""
    chosen = result.activities.query("independent")
    own = dict(list(chosen.groupby("condition")))
    names = result.conditions["condition"].tolist()
    told = [name for name in names if name in own]
    found: list[str] = [_finding(result, name, own[name]) for name in told[:_SENTENCES]]
    if rest := told[_SENTENCES:]:
        found.append(f"The tables below have {counted(len(rest), 'more condition')}.")
    if not told:
        found.append(sentence("<b>No known motif differs significantly.</b>"))
    elif plain := [_spelled_out(result, name) for name in names if name not in own]:
        text = "No known family stands out in {}, perhaps for want of reads or regions."
        found.append(sentence(text, listed(plain)))
    if result.discovered:
        unknown = sum(each.match is None for each in result.discovered)
        found.append(
            f"A search without the database found {counted(len(result.discovered), 'motif')}"
            + (f", {unknown} with no known match." if unknown else ", all of known families.")
        )
    explained = result.conditions["explained"].clip(lower=0)
    low, high = percent(explained.min()), percent(explained.max())
    evidence = (
        f"In held-out regions, motifs explain {low if low == high else f'{low} to {high}'} of the "
        "variation between regions, beyond what base composition, length and mean signal do."
    )
    if not told:
        warning = (
            f"That does not show the conditions to be alike: {result.regions:,} regions may be "
            "too few, or the genome may be another assembly."
        )
        return Conclusions(found, [evidence], warnings=[warning])
    tested = (
        f"In a test over {result.regions:,} regions, each family named is significant at a false "
        f"discovery rate of {LEVEL:.0%}, and adds to the others named beside it."
    )
    caution = "Effects show an association, not a cause."
    if result.kind != "scores":
        caution += (
            " They are relative to the other conditions. The tests count regions, not replicates, "
            "so they cannot tell a condition from its batch."
        )
    return Conclusions(found, [f"{tested} {evidence}"], [FAMILY_NOT_PROTEIN, caution])


def _finding(result: Differential, condition: str, chosen: "pd.DataFrame") -> str:
    clauses, most = [], 3 if len(result.conditions) > 1 else 8
    for words, side in zip(_WORDS[result.kind], (chosen["z"] > 0, chosen["z"] < 0), strict=False):
        if names := list(chosen["family_name"][side]):
            clauses.append(sentence("{} sites of {}", words, listed(names, most)))
    subject = "The signal of " * (result.kind in ("counts", "logarithms"))
    name = _spelled_out(result, condition)
    name = bold(name if subject or name == condition else name.capitalize())
    return sentence("{}{} is {}.", subject, name, Markup("; and ").join(clauses))


def _spelled_out(result: Differential, condition: str) -> str:
    """A bare number would not read as a name."""
    kind = {"clusters": "cluster", "scores": "column"}.get(result.kind, "condition")
    return f"{kind} {condition}" if condition.isdecimal() else condition


def _effect(condition: str, effect: float, error: float) -> Markup:
    """A number that names a condition stays on the line of its effect."""
    name = f"{condition}:\u00a0" if condition.isdecimal() else f"{condition}: "
    return sentence('{}<span class="unbroken">{:+.2f} \u00b1 {:.2f}</span>', name, effect, error)


def heat_map_section(result: Differential, files: Sequence[Path] = ()) -> Section:
    """The heat map, which is saved to `files` as well."""
    families = result.activities.query("independent")["family_name"].nunique()
    z = heat_map_table(result)
    label = "Heat map of families by conditions"
    with chart(label, *heat_map_size(z), files=files) as wide:
        draw_heat_map(result, z, wide.axes)
    with chart(label, *heat_map_size(z, logos=False)) as narrow:
        draw_heat_map(result, z, narrow.axes, logos=False)
    shown = f"{len(z)} of the {families}" if len(z) < families else "The"
    shown += " families that are independent"
    caption = (
        f"{shown if families else 'No family is significant; these come closest'}. Red: "
        f"{_WORDS[result.kind][0]} the family's sites. A z-score is an effect over its standard "
        "error. A dot marks a family that is independent there: it adds to the others."
    )
    return Section(
        "What differs", [Figures([drawing(wide.bare, label, narrow=narrow.bare)], caption)]
    )


def differential_sections(
    result: Differential, files: Sequence[Path], *, de_novo: bool
) -> list[Section]:
    """The heat map, the significant families, the motifs found, and the conditions."""
    table = result.activities
    significant = table[table["independent"] | (table["q_value"] <= LEVEL)]
    sections = [heat_map_section(result, files)]
    if not significant.empty:
        sections.append(_families_section(result, significant))
    if de_novo:
        sections.append(_de_novo_section(result))
    return [*sections, _conditions_section(result)]


def _families_section(result: Differential, significant: "pd.DataFrame") -> Section:
    ranked = significant.iloc[np.lexsort((-significant["z"].abs(), ~significant["independent"]))]
    rows = []
    for at, (family, group) in enumerate(ranked.groupby("family_name", sort=False)):
        verdict = "Independent"
        if group["independent"].any():
            group = group[group["independent"]]
        else:
            causes = [name for name in group["explained_by_family"].dropna().unique() if name]
            verdict = sentence("Echo of {}", listed(causes, 2)) if causes else "Adds nothing new"
        sides = [
            [
                _effect(row.condition, row.effect, row.standard_error)
                for row in group[side].itertuples()
            ]
            for side in (group["z"] > 0, group["z"] < 0)
        ]
        rows.append(
            (
                name_cell(str(family), group["factors"].iloc[0].split(",")),
                logo_or_consensus(result.logos[str(family)], at),
                *(bold_over_faint(side[0], all_of(side[1:])) if side else "" for side in sides),
                number_cell(group["z"].abs().max(), ".1f"),
                verdict,
            )
        )
    caption = (
        "Each effect, with its standard error, is what a strong site of the family changes in "
        f"{_WORDS[result.kind][2]}. It allows for GC, CpG, repeats, length and mean signal. An "
        "echo is significant, but another family accounts for it. Families that are significant "
        "nowhere are in activities.tsv."
    )
    columns = [
        "Family and factors",
        "Motif",
        "Positive in",
        "Negative in",
        "Largest |z|",
        "Verdict",
    ]
    return Section("Significant families", [HtmlTable(columns, rows, caption, shown=10)])


def _conditions_section(result: Differential) -> Section:
    shares = result.conditions.set_index("condition")[["explained", "explained_by_nuisance"]]
    rows = [
        [str(name), *(number_cell(max(share, 0), ".1%") for share in own)]
        for name, *own in shares.itertuples()
    ]
    columns = ["Condition", "By motifs", "By composition, length and mean signal"]
    caption = "The share of each condition's variation that is explained in held-out regions."
    return Section("How much is explained", [HtmlTable(columns, rows, caption)])


def _de_novo_section(result: Differential) -> Section:
    title = "Motifs found de novo"
    if not result.discovered:
        return Section(title, [Paragraph("No search found a significant motif.")])
    rows = [
        (
            naming_cell(found),
            f"{row.direction.capitalize()} in {_spelled_out(result, row.condition)}",
            logos_over_match(found),
            share_cell(found),
            p_cell(found.log10_p),
        )
        for row, found in zip(result.de_novo.itertuples(), result.discovered, strict=True)
    ]
    caption = (
        "Regions where a condition stands out are compared with other regions. P-values come from "
        "regions that the search never saw, and are corrected for all motifs and searches."
    )
    columns = ["Family and factors", "Condition", "Motif", "Regions with a site", "p-value"]
    return Section(title, [HtmlTable(columns, rows, caption, shown=6)])
