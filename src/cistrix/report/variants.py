"""The report of the variants with the largest changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from cistrix.binding.explain.named_sites import SiteNamer
from cistrix.binding.scale import OutputScale
from cistrix.binding.variants.largest import DrawnVariant, ScoredVariant
from cistrix.binding.variants.motif_changes import SiteChange
from cistrix.dna.sequences import decode
from cistrix.io.text import excerpt
from cistrix.report.drawing import drawing
from cistrix.report.importance import BaseImportance, importance_scale
from cistrix.report.logo import BITS, motif_letters, motif_title
from cistrix.report.names import shortened
from cistrix.report.page import Block, Conclusions, Paragraph, Section
from cistrix.report.panel import Box, Label, Panel, Ruler, panels_svg
from cistrix.report.table import HtmlTable, number_cell
from cistrix.report.wording import bold, counted, listed, sentence, subheading

_COLUMNS, _MOTIF_HEIGHT, _HEIGHT = (14, 5), 34, 64  # Pixels. A column is wide, or for a phone.
_VARIANT = "#ffe9a8"
_UNUSUAL = 99
"""The percentile from which a change is called unusual."""


def variant_conclusions(drawn: Mapping[str, Sequence[DrawnVariant]], scored: int) -> Conclusions:
    """Each model's largest change, and how many are unusual. A single model's name is empty."""
    if not scored:
        warning = "Check the status column, and that the variants were called on this genome."
        return Conclusions(["No variant could be scored."], warnings=[warning])
    found, evidence = [], []
    for model, own in drawn.items():
        variants, under = [each.variant for each in own], f"Under {model}, " if model else ""
        top, scale = variants[0], own[0].scale
        how = "No known motif clearly accounts for it."
        if top.sites:
            sites = [
                sentence("{} a site of {}", _does(top, s), bold(s.family_name)) for s in top.sites
            ]
            how = sentence("It {}.", listed(sites))
        found.append(
            sentence(
                "{} largest effect among {} is that of {}, which is predicted to {} {} ({}). {}",
                f"{under}the" if model else "The",
                counted(scored, "scored variant"),
                bold(_name(top)),
                "strengthen" if top.change > 0 else "weaken",
                scale.subject,
                _change(top, scale),
                how,
            )
        )
        unusual = sum(variant.percentile >= _UNUSUAL for variant in variants)
        chance = scored * (1 - _UNUSUAL / 100)
        more = unusual == len(variants) < scored
        evidence.append(
            f"{f'{under}of' if model else 'Of'} the {counted(scored, 'change')}, "
            f"{'at least ' * more}{unusual or 'none'} {'is' if unusual < 2 else 'are'} larger than "
            f"{_UNUSUAL}% of random substitutions{' (only those drawn are counted)' * more}."
            + f" Chance alone would give about {chance:,.0f}."
            * (chance >= 1)
        )
    caution = (
        "These are predictions from the sequence alone, and they say nothing of whether a place is "
        "open or bound in your cells. Use them to choose variants to test."
    )
    return Conclusions(found, evidence, [caution])


def variants_section(
    model: str, drawn: Sequence[DrawnVariant], scored: int, namer: SiteNamer
) -> Section:
    """A table of the variants, and each one's alleles under the motifs that explain it."""
    scale = drawn[0].scale
    rows = [
        (
            _name(variant),
            number_cell(variant.change, _digits(scale)),
            number_cell(variant.percentile, ".1f"),
            "; ".join(_verdict(variant, site) for site in variant.sites),
        )
        for variant in (each.variant for each in drawn)
    ]
    caption = (
        f"The {len(rows)} largest of {scored:,} changes; the command's table has all. A negative "
        f"change weakens {scale.subject}."
    )
    columns = [
        "Variant",
        f"{scale.name[0].upper()}{scale.name[1:]}, ALT minus REF",
        "Percentile",
        "Explained by",
    ]
    text = (
        f"Below, a letter's height is the loss of {scale.name}, on average, when that base is "
        "replaced. Both alleles are on the plus strand and share a scale; the variant is yellow, "
        "and a motif that explains it stands over the allele with the stronger site. Grey bands "
        "name the known family that best fits the letters there, whether or not it explains the "
        "change."
    )
    blocks: list[Block] = [HtmlTable(columns, rows, caption, len(rows)), Paragraph(text)]
    title = "The largest changes" + f" under {model}" * bool(model)
    return Section(title, [*blocks, *(_figure(each, namer) for each in drawn)])


def _digits(scale: OutputScale) -> str:
    return "+.2f" if scale.target is None else "+.3g"


def _change(variant: ScoredVariant, scale: OutputScale) -> str:
    return f"{'change' if scale.target else scale.name} {variant.change:{_digits(scale)}}"


def _name(variant: ScoredVariant) -> str:
    ref, alt = (a if len(a) <= 20 else excerpt(a) for a in (variant.ref, variant.alt))
    return f"{variant.id} " * (variant.id != ".") + f"{variant.place} {ref}>{alt}"


def _scores(variant: ScoredVariant, site: SiteChange) -> tuple[float, float]:
    return site.scores[::-1] if variant.swapped else site.scores


def _does(variant: ScoredVariant, site: SiteChange) -> str:
    ref, alt = _scores(variant, site)
    return "improves" if alt > ref else "damages"


def _verdict(variant: ScoredVariant, site: SiteChange) -> str:
    ref, alt = _scores(variant, site)
    return f"{site.family_name} {'gained' if alt > ref else 'lost'}, {ref:.1f} to {alt:.1f} bits"


def _figure(drawn: DrawnVariant, namer: SiteNamer) -> Markup:
    variant, scale = drawn.variant, importance_scale(drawn.importance, drawn.scale, least=0.1)
    alleles = [
        BaseImportance(
            codes, importance, namer.sites(codes, importance / drawn.scale.unit), int, ""
        )
        for codes, importance in zip(drawn.codes, drawn.importance, strict=True)
    ]
    name = _name(variant)

    def image(column: int) -> Markup:
        panels = []
        for title, at in (("REF", int(variant.swapped)), ("ALT", int(not variant.swapped))):
            panels += [(_motif(drawn, s), _MOTIF_HEIGHT) for s in variant.sites if s.allele == at]
            panel = alleles[at].panel(0, drawn.codes.shape[1], scale, column)
            panel = _with_variant(panel, drawn, at, title)
            panels.append(
                (panel, round(_HEIGHT * (panel.y.high - panel.y.low) / (scale.high - scale.low)))
            )
        width = column * drawn.codes.shape[1]
        return panels_svg([(panel, width, height) for panel, height in panels], name)

    wide, narrow = map(image, _COLUMNS)
    note = _change(variant, drawn.scale)
    note += "; no known motif clearly accounts for it" * (not variant.sites)
    return subheading(name, note) + drawing(wide, name, narrow=narrow)


def _motif(drawn: DrawnVariant, site: SiteChange) -> Panel:
    """Its logo over the bases of its site, cut off where those end."""
    bases = drawn.codes.shape[1]
    letters = motif_letters(site.along_genome, int(drawn.starts[site.allele]) + site.offset)
    title = (
        f"{shortened(site.family_name, 18)}: {shortened(motif_title(site.motif), 22)} "
        f"({site.strand}) at {site.position(drawn.variant.edit):,}"
    )
    inside = (letters[:, 1] > -1) & (letters[:, 1] < bases - 1)
    return Panel(Ruler(-0.5, bases - 0.5, {}), BITS, letters[inside], title=title)


def _with_variant(panel: Panel, drawn: DrawnVariant, allele: int, title: str) -> Panel:
    """With the variant marked, the bases spelled out, and a ruler that counts from the variant."""
    codes, line = drawn.codes[allele], 0.15 * (panel.y.high - panel.y.low)
    start, stop = np.clip([drawn.starts[allele], drawn.stops[allele]], 0, len(codes)).tolist()
    low, width = panel.y.low - line, max(stop - start, 0.2)
    top = max(float(drawn.importance.max()), panel.y.low + line)
    mark = Box((start + stop - 1 - width) / 2, low, width, top - low, _VARIANT)
    bases = [Label(at, low + 0.2 * line, base, True) for at, base in enumerate(decode(codes))]
    ticks = {float(at): f"{at - start:+}" for at in range(start % 10, len(codes), 10)}
    return replace(
        panel,
        x=panel.x._replace(
            ticks=ticks | {start: "0"}, title="bp from the variant" * (title == "ALT")
        ),
        y=panel.y._replace(low=low),
        boxes=[*panel.boxes, mark],
        labels=[*panel.labels, *bases],
        title=title,
    )
