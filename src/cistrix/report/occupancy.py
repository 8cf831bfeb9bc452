"""The report of `occupancy`."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from cistrix.binding.occupancy.results import Occupancy
from cistrix.binding.performance import ENOUGH_ROWS
from cistrix.datasets.sites import NEAR
from cistrix.report.charts import chart
from cistrix.report.logo import motif_logo
from cistrix.report.page import Block, Conclusions, Figures, Paragraph, Section
from cistrix.report.performance import ROC_MARGINS, ROC_SIZE
from cistrix.report.style import GREY, ORANGE
from cistrix.report.table import HtmlTable, number_cell
from cistrix.report.wording import auroc_meaning, bold, percent, sentence

_FEW_PEAKS = 0.1
_LISTED = 100


def occupancy_conclusions(result: Occupancy) -> Conclusions:
    """How many sites are bound, and how well their sequence tells which."""
    sites, matched = result.metrics["all_sites"], result.metrics["all_matched"]
    motif, (low, high) = result.motif, matched["auroc_interval"]
    with_site = result.metrics["motif"]["support"]
    found = [
        sentence(
            "The genome has {:,} sites of {} ({}). {:,} of them, or {}, lie in a peak and count as "
            "bound; {} of the peaks have one.",
            sites["sites"],
            bold(motif.name),
            motif.consensus,
            sites["bound"],
            bold(percent(sites["bound"] / sites["sites"])),
            percent(with_site),
        ),
        sentence(
            "Of the {:,} sites that the model finds likeliest, {} are bound. Of as many with the "
            "best motif score, {} are.",
            sites["bound"],
            bold(percent(sites["top_precision"])),
            percent(sites["score_top_precision"]),
        ),
    ]
    tells = "helps to tell" if low > 0.5 else "is not shown to tell"
    evidence = [
        "Every site was scored by a model that saw neither it nor any sequence that overlaps it.",
        f"Among sites of equal motif score and GC, the sequence {tells} which are bound: the AUROC "
        f"is {matched['auroc']:.2f} (95% interval {low:.2f} to {high:.2f}). "
        + auroc_meaning("a bound site"),
    ]
    cautions = [
        "Unbound means that no peak was called. The model reads sequence alone, so a likely site "
        "may be closed in this cell type, or bound too weakly for a peak."
    ]
    if result.task.discovered:
        cautions.append(
            "The motif is the first that was discovered in the peaks. If it is another factor's, "
            "name the right one with --motif."
        )
    warnings = []
    if with_site < _FEW_PEAKS:
        warnings.append("Few peaks have a site. The factor may not bind through this motif here.")
    if sites["auprc"] <= sites["score_auprc"]:
        warnings.append("The model ranks the sites no better than the motif's score does.")
    if matched["rows"] < 2 * ENOUGH_ROWS:
        warnings.append(
            f"Only {matched['rows'] // 2} bound sites could be matched: too few to judge by."
        )
    return Conclusions(found, evidence, cautions, warnings)


def occupancy_sections(result: Occupancy, files: Sequence[Path]) -> list[Section]:
    """The sites, how well they are ranked, and the likeliest that have no peak."""
    return [_sites(result), ranking_section(result, files), _candidates(result)]


def _sites(result: Occupancy) -> Section:
    sites, sets = result.metrics["all_sites"], result.task.sets
    unknown = sites["sites"] - sites["bound"] - sites["unbound"]
    counts = [
        ("All", sites["sites"], f"Hits on either strand, at p = {result.task.p_value:.2g} or less"),
        ("Unbound", sites["unbound"], "Far from any peak"),
        ("No label", unknown, f"Within {NEAR} bases of a peak, or where the peaks cannot tell"),
        ("Bound", sites["bound"], "In a peak"),
        ("Bound and distinct", sites["distinct_bound"], "Sites that share a window count once"),
        (
            "Bound, in train.tsv",
            len(sets.train) // 2,
            "Each with an unbound site of like score and GC",
        ),
        ("Bound, in test.tsv", len(sets.test) // 2, "The same, in the test fifth of the genome"),
    ]
    with chart("Bound sites by motif score", *ROC_SIZE, margins=ROC_MARGINS) as drawn:
        score, share = result.bound_by_score()
        drawn.axes.plot(score, 100 * share, "o-", color=ORANGE, clip_on=False)
        drawn.axes.set(xlabel="Motif score (bits)", ylabel="Sites bound (%)", ylim=(0, None))
    figures = Figures(
        [motif_logo(result.motif, pixels=400, height=70), drawn.image],
        "The motif, and how often its sites are bound as their score rises.",
    )
    return Section("Sites", [figures, HtmlTable(["Sites", "Number", "Which"], counts)])


def ranking_section(result: Occupancy, files: Sequence[Path] = ()) -> Section:
    """The model beside the motif's score. Their curves are saved to ``files`` as well."""
    sites, matched = result.metrics["all_sites"], result.metrics["all_matched"]
    share = sites["bound"] / (sites["bound"] + sites["unbound"])
    model = f"Model ({result.model.method})"
    test = result.metrics
    rows = [
        (model, sites["auprc"], matched["auroc"], test["auroc"]),
        (
            "Motif score",
            sites["score_auprc"],
            matched["score_auroc"],
            test["baselines"]["best_motif"]["auroc"],
        ),
        ("Chance", share, 0.5, 0.5),
    ]
    blocks: list[Block] = [
        Figures(
            [_precision(result, share, files), _reliability(result)],
            "First: going down the ranked sites, the share bound among those taken; the dotted "
            "line is chance. Second: sites in groups by their probability, which is right where "
            "a point lies on the dotted line.",
        ),
        HtmlTable(
            [
                "Predictor",
                "Average precision, all sites",
                "AUROC, matched sites",
                "AUROC, test.tsv",
            ],
            rows,
            "Average precision is the mean height of a curve in the first figure. Matching takes "
            "away what the motif's score can tell.",
        ),
    ]
    return Section("How well the sites are ranked", blocks)


def _precision(result: Occupancy, chance: float, files: Sequence[Path]) -> Markup:
    with chart(
        "Precision and recall over all sites", *ROC_SIZE, files=files, margins=ROC_MARGINS
    ) as drawn:
        for name, (recall, precision) in zip(
            ("Model", "Motif score"), result.curves(), strict=True
        ):
            drawn.axes.plot(100 * recall, 100 * precision, label=name, clip_on=False)
        drawn.axes.axhline(100 * chance, linestyle=":", color=GREY)
        drawn.axes.set(xlabel="Bound sites found (recall, %)", xlim=(0, 100))
        drawn.axes.set(ylabel="Sites taken that are bound (precision, %)", ylim=(0, 100))
        drawn.axes.legend(loc="best")
    return drawn.image


def _reliability(result: Occupancy) -> Markup:
    with chart(
        "Probabilities against the share of bound sites", *ROC_SIZE, margins=ROC_MARGINS
    ) as drawn:
        expected, seen = result.bound_by_probability()
        drawn.axes.plot([0, 100], [0, 100], ":", color=GREY)
        drawn.axes.plot(100 * expected, 100 * seen, "o", clip_on=False)
        top = min(110 * max(expected.max(), seen.max()), 100)
        drawn.axes.set(xlabel="Mean probability (%)", ylabel="Sites bound (%)")
        drawn.axes.set(xlim=(0, top), ylim=(0, top))
    return drawn.image


def _candidates(result: Occupancy) -> Section:
    sites, rows = result.task.sites, result.likeliest_unbound(_LISTED)
    listed = [
        (name, number_cell(sites.score[row], ".1f"), number_cell(result.probability[row], ".2f"))
        for name, row in zip(sites.places.take(rows).names(), rows, strict=True)
    ]
    text = f"The {len(rows)} likeliest distinct sites without a peak. sites.tsv has all sites."
    table = HtmlTable(["Site", "Motif score", "Probability"], listed, shown=10)
    return Section("Likely sites without a peak", [Paragraph(text), table])
