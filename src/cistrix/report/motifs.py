"""The part of a report that lists the discovered motifs."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from cistrix.motifs.discovery.results import DiscoveredMotif, Discovery
from cistrix.report.drawing import drawing
from cistrix.report.logo import aligned_logos, motif_logo
from cistrix.report.names import bold_over_faint, name_cell
from cistrix.report.page import Conclusions, Section
from cistrix.report.panel import Box, Panel, Ruler, panels_svg, round_ticks
from cistrix.report.style import BLUE
from cistrix.report.table import HtmlTable, TableCell, p_cell
from cistrix.report.wording import bold, counted, format_p, listed, p_is, percent, sentence

FAMILY_NOT_PROTEIN = (
    "A motif points to a family, not to one protein, since relatives bind much the same sites. "
    "Check which of them your cells express."
)
_FLAGS = {
    "repeat": "part of a known repeat",
    "low complexity": "a simple sequence",
    "common word": "a word common in any real DNA",
}
_BINS = 21
_FEW_HELD_OUT = 50


def _peaks(discovery: Discovery) -> str:
    """Windows with two sides are most often promoters, and no peaks."""
    return "peaks" if discovery.upstream is None else "regions"


def title_of(found: DiscoveredMotif) -> str:
    return found.family_name or found.motif.name


def motif_conclusions(discovery: Discovery, factor: str | None = None) -> Conclusions:
    """The main motif and its co-factors. ``factor`` is the one pulled down, in capitals."""
    motifs = discovery.findings
    if not motifs:
        return _nothing_found(discovery)
    main, found, warnings = motifs[0], _main_motif(motifs[0], discovery), []
    if factor and factor not in map(str.upper, main.factors):
        if own := [each for each in motifs if factor in map(str.upper, each.factors)]:
            warnings.append(
                f"{factor} was pulled down, but its motif ({title_of(own[0])}) is not the main "
                f"one: it is in {percent(own[0].support)} of the peaks."
            )
        else:
            warnings.append(
                f"{factor} was pulled down, but no motif is like its own. It may bind through "
                "other proteins here."
            )
    if discovery.on_summits and discovery.upstream is None and not discovery.centred:
        warnings.append(
            "No motif is central. Check that the peaks and the genome are the same assembly and "
            "that the windows are centred on summits. The factor may also bind DNA only through "
            "other proteins."
        )
    if not discovery.held_out:
        evidence = []
        warnings.append(
            "No peaks were held out, so no motif was tested. Any of them may be chance."
        )
    else:
        weakest = sentence(", and the weakest {}", p_is(max(each.log10_p for each in motifs)))
        evidence = [
            sentence(
                "{} motif was confirmed in {:,} {} that the search never saw. {} has {}{}, "
                "corrected for the search.",
                "Each" if len(motifs) > 1 else "The",
                discovery.held_out,
                _peaks(discovery),
                "The main one" if len(motifs) > 1 else "It",
                p_is(main.log10_p),
                weakest * (len(motifs) > 1),
            )
        ]
        warnings += _few_peaks(discovery)
    cautions = [FAMILY_NOT_PROTEIN] * any(each.family_name for each in motifs)
    return Conclusions([found, *_other_motifs(motifs)], evidence, cautions, warnings)


def _nothing_found(discovery: Discovery) -> Conclusions:
    first = discovery.families[0]
    if first in discovery.supported:
        found = sentence(
            "<b>No motif of a factor was found.</b> What stands out, {}, is {}.",
            first.motif.consensus,
            _FLAGS[first.flag],
        )
        warning = "Such sequences reflect the make-up of the regions, and rarely a bound factor."
        return Conclusions([found], warnings=[warning])
    evidence = (
        f"The best candidate, {first.motif.consensus}, was tested in {discovery.held_out:,} "
        f"{_peaks(discovery)} that the search never saw, and failed: "
        f"p = {format_p(first.log10_p)}."
    )
    warning = "The candidate shown below may well be chance; do not report it."
    if discovery.upstream is None:
        warning += (
            " The factor may bind through other proteins, the peaks may be weak, or the genome may "
            "be another assembly."
        )
    found = sentence("<b>No motif is significant</b> in these {}.", _peaks(discovery))
    return Conclusions([found], [evidence], warnings=[warning, *_few_peaks(discovery)])


def _few_peaks(discovery: Discovery) -> list[str]:
    text = (
        f"With so few {_peaks(discovery)}, only a motif that most of them hold can pass the test."
    )
    return [text] * (discovery.held_out < _FEW_HELD_OUT)


def _main_motif(main: DiscoveredMotif, discovery: Discovery) -> Markup:
    if main.family_name:
        factors = sentence(" (such as {})", listed(main.factors[:3]))
        named = bool(main.factors) and tuple(main.factors) != (main.family_name,)
        what = sentence("is that of the {} family{}", bold(main.family_name), factors * named)
    else:
        what = sentence("matches no known motif")
    place = ""
    if main.central and (main.position or discovery.upstream is not None):
        place = f" Its sites crowd {_place(main)}."
    elif main.central:
        place = " Its sites crowd at the summits, a sign of direct binding."
    return sentence(
        "The main motif, {}, {}. It is in {} of the {}, against {} of the background.{}",
        main.motif.consensus,
        what,
        bold(percent(main.support)),
        _peaks(discovery),
        percent(main.background_support),
        place,
    )


def _other_motifs(motifs: Sequence[DiscoveredMotif]) -> list[str]:
    partners: dict[str, float] = {}
    for each in motifs[1:]:
        if each.family_name and each.family_name != motifs[0].family_name and not each.variant_of:
            partners.setdefault(each.family_name, each.support)
    parts: list[str] = []
    if partners:
        shares = [sentence("{} ({})", bold(name), percent(at)) for name, at in partners.items()]
        parts.append(
            sentence(
                "Sites of {} are also enriched. {} may act at the same regions as {}.",
                listed(shares),
                *(
                    ("Their factors", "co-factors")
                    if len(shares) > 1
                    else ("Its factor", "a co-factor")
                ),
            )
        )
    if unknown := sum(not each.family_name for each in motifs[1:]):
        parts.append(f"{counted(unknown, 'further motif has', 'further motifs have')} no match.")
    return [Markup(" ").join(parts)] * bool(parts)


def motif_section(discovery: Discovery) -> Section:
    """Each motif over its match, with its evidence and where its sites lie."""
    rows = [
        (
            TableCell(
                naming_cell(found, f"{rank}. ", _role(found, discovery)), rank, numeric=False
            ),
            logos_over_match(found),
            share_cell(found),
            p_cell(found.log10_p),
            _positions(found, discovery),
        )
        for rank, found in enumerate(discovery.families, 1)
    ]
    places = (
        "A factor that was pulled down and binds DNA itself has its sites at the summit. Those of "
        "a co-factor may lie anywhere in a peak, which is no mark against it."
        if discovery.upstream is None
        else "Positions count from the start site (or summit), and are negative upstream of it."
    )
    caption = (
        "In a logo, the taller a letter, the more that base matters. The p-value is from held-out "
        f"peaks alone; shares and positions count the searched ones too. {places}"
    )
    columns = ["Family and factors", "Motif", "With a site", "p-value", "Where sites lie"]
    return Section("Motifs", [HtmlTable(columns, rows, caption)])


def _role(found: DiscoveredMotif, discovery: Discovery) -> str:
    motifs = discovery.findings
    if found not in motifs:
        return "" if found.flag else "Not significant: the search inflates its fold"
    if found is motifs[0]:
        return "Main motif"
    if found.variant_of:
        return f"Another form of motif {found.variant_of.removeprefix('motif_')}"
    if found.family_name is None:
        return ""
    same = found.family_name == motifs[0].family_name
    return "Another form of the main motif" if same else "Possible co-factor"


def logos_over_match(found: DiscoveredMotif) -> Markup:
    if found.match is None:
        return motif_logo(found.motif, pixels=320, height=42, note="Found here")
    return aligned_logos(found.motif, found.match.target, found.match.offset)


def flag_note(flag: str) -> str:
    return f"Flagged: {_FLAGS[flag]}" if flag else ""


def naming_cell(found: DiscoveredMotif, before: str = "", role: str = "") -> Markup:
    name = before + (found.family_name or "No match")
    return name_cell(name, found.factors, bold(role) if role else "", flag_note(found.flag))


def share_cell(found: DiscoveredMotif) -> TableCell:
    lines = f"{percent(found.background_support)} of background", f"{found.enrichment:.1f}-fold"
    return TableCell(bold_over_faint(percent(found.support), *lines), found.support, numeric=False)


def positions_panel(found: DiscoveredMotif, discovery: Discovery) -> Panel:
    """A histogram whose bins hold equally many of the places where a site can start."""
    window, upstream = discovery.window, discovery.upstream
    step = max(1, round(window / _BINS))
    half = window // (2 * step)
    middle = 0 if upstream is None else window // 2 - upstream
    edges = (np.arange(-half, half + 2) - 0.5) * step + 0.25 + middle
    counts = np.histogram(found.offsets, edges)[0]
    top = max(int(counts.max()), 1)
    bars = [Box(x, 0, 0.9 * step, n, BLUE) for x, n in zip(edges, counts, strict=False) if n]
    origin = "summit" if discovery.on_summits else "middle"
    if upstream is not None:
        origin = "summit or start" if discovery.on_summits else "start site"
    title = f"bp from the {origin}"
    across = round_ticks(edges[0], edges[-1], 5, 1)
    up = round_ticks(0, top, 3, 1)
    return Panel(Ruler(edges[0], edges[-1], across, title), Ruler(0, top, up, "sites"), boxes=bars)


def _place(found: DiscoveredMotif) -> str:
    return f"{'upstream' if found.position < 0 else 'downstream'}, at {found.position:+.0f} bp"


def _positions(found: DiscoveredMotif, discovery: Discovery) -> Markup:
    verdict = "No clear place"
    if found.central:
        central = not found.position and discovery.upstream is None
        verdict = "Central" if central else f"Crowded {_place(found)}"
        verdict += f", p = {format_p(found.centrality_log10_p)}"
    label = f"Sites of {title_of(found)}"
    image = panels_svg([(positions_panel(found, discovery), 170, 50)], label)
    return drawing(image, label) + Markup('<div class="faint">{}</div>').format(verdict)


def evidence_of(found: DiscoveredMotif) -> str:
    """A line for a figure, which has no text around it to say so."""
    notes = [
        f"{percent(found.support)} of peaks, {percent(found.background_support)} of background"
    ]
    if not math.isnan(found.log10_p):
        notes.append(
            f"p = {format_p(found.log10_p)}" + " (not significant)" * (not found.significant)
        )
    return "; ".join(filter(None, [*notes, found.flag]))
