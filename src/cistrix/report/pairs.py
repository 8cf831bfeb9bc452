"""The report of a cross-validated model of pairs."""

from typing import Literal

from markupsafe import Markup

from cistrix.core.ledger import Ledger
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.evaluation import PairEvaluation
from cistrix.pairs.linear.motif_model import MotifScorer
from cistrix.report.charts import chart
from cistrix.report.inputs import inputs_section
from cistrix.report.logo import motif_logo
from cistrix.report.page import Conclusions, Figures, Paragraph, Section
from cistrix.report.style import COLOURS
from cistrix.report.table import HtmlTable, number_cell
from cistrix.report.wording import auroc_meaning, bold, listed, sentence

_MODELS = {
    "motif": "Motif model",
    "distance": "Distance alone",
    "identity": "Element identity alone",
    "4-mers": "4-mers",
}
_SPLITS = {
    "chromosome": "Whole chromosomes were held out.",
    "blocks": "Blocks of the genome were held out, and pairs near them left out of training.",
    "groups": "Groups of pairs whose regions are equal, overlapping or nearly equal were held out.",
    "random": "Pairs were held out at random, so the same regions are in training and test. "
    "These scores do not say how the model does on new regions: compare them with element "
    "identity, which only remembers regions.",
}
_TERMS_SHOWN, _CLEAR_Z = 8, 3


def pair_sections(result: PairEvaluation, pairs: Pairs, ledger: Ledger) -> list[Section]:
    """The scores beside the baselines, what drives the motif model, and what went in."""
    sections = [scores_section(result)]
    if result.model is not None and isinstance(result.model.scorer, MotifScorer):
        sections.append(_drivers(result.model.scorer))
    facts = [
        ("Pairs", f"{len(pairs):,}, of which {pairs.labels.sum():,} are contacts"),
        ("Distinct regions", f"{len(pairs.distinct_regions()[0]):,}"),
        ("Windows", "{:,} and {:,} bp".format(*pairs.windows)),
    ]
    if result.model is not None and result.model.peaks:
        facts.append(("Peaks", ", ".join(result.model.peaks)))
    return [*sections, inputs_section(ledger, facts=facts)]


def _title(model: str) -> str:
    return _MODELS.get(model, model.upper())


def pair_conclusions(result: PairEvaluation) -> Conclusions:
    """The model's score beside that of distance alone, and beside the best other baseline's."""
    own, *others = result.summary.to_dict("records")
    areas = result.folds.pivot(index="fold", columns="model", values="auroc")
    distance = next((row for row in others if row["model"] == "distance"), None)
    rival = max(others, key=lambda row: row["auroc"])
    against = "The pairs have no coordinates, so distance could not be compared."
    if distance is not None:
        against = sentence("Distance alone has {}.", bold(f"{distance['auroc']:.2f}"))
    if rival is not distance:
        against += (
            f" The best baseline, {_title(rival['model']).lower()}, has {rival['auroc']:.2f}."
        )
    found = [
        sentence(
            "The model tells contacts from other pairs with an AUROC of {}. {}",
            bold(f"{own['auroc']:.2f}"),
            against,
        )
        + " "
        + auroc_meaning("a true contact", "a pair that is none"),
    ]
    if own["auroc"] > rival["auroc"] and result.model and result.model.drivers is not None:
        features = result.model.drivers.query(f"abs(z) >= {_CLEAR_Z}")["feature"].unique().tolist()
        found += [sentence("It relies most on {}.", listed(features, 4))] * bool(features)
    wins = int((areas[own["model"]] > areas[rival["model"]]).sum())
    evidence = [
        f"The model beats the best baseline in {wins} of {len(areas)} folds, in which its own "
        f"AUROC runs from {areas[own['model']].min():.2f} to {areas[own['model']].max():.2f}. Its "
        f"average precision (AUPRC) is {own['auprc']:.2f}, where guessing has "
        f"{own['positive_share']:.2f}."
    ]
    warnings = list(result.caveats)
    (warnings if result.split == "random" else evidence).append(_SPLITS[result.split])
    if own["auroc"] <= rival["auroc"]:
        warnings.insert(0, "The model does no better than the best baseline.")
    elif wins < len(areas) or own["auroc"] - rival["auroc"] < own["auroc_sd"]:
        warnings.append("The lead over the best baseline is within the spread between folds.")
    caution = (
        "The scores hold for pairs chosen as these were. Among all pairs of a genome contacts are "
        "far rarer, so more of the calls would be wrong."
    )
    return Conclusions(found, evidence, [caution], warnings)


def scores_section(result: PairEvaluation) -> Section:
    """Each model's scores and curves."""
    summary = result.summary.to_dict("records")
    keys = ("auroc", "auroc_sd", "auprc", "auprc_sd", "positive_share")
    table = HtmlTable(
        ["Model", "AUROC", "SD of AUROC", "AUPRC", "SD of AUPRC", "Share of positives"],
        [[_title(row["model"]), *(round(row[key], 3) for key in keys)] for row in summary],
        f"Means and standard deviations over {summary[0]['folds']} folds, held out in turn. "
        "Element identity only remembers regions, and 4-mers count words of four bases.",
    )
    figures = [
        _fold_chart(result),
        _curves(result, "roc", "False positive rate", "True positive rate"),
        _curves(result, "precision-recall", "Recall", "Precision"),
    ]
    caption = "Each fold's AUROC, and the curves averaged over the folds."
    return Section("Held-out scores", [table, Figures(figures, caption)])


def _fold_chart(result: PairEvaluation) -> Markup:
    with chart("AUROC of each model in each fold", 3.6, 3.1) as drawn:
        by_model = list(result.folds.groupby("model", sort=False)["auroc"])
        for place, (_, areas) in enumerate(by_model):
            drawn.axes.plot(areas, [place] * len(areas), "o", color=COLOURS[place], alpha=0.6)
            drawn.axes.plot(areas.mean(), place, "|", color=COLOURS[place], markersize=22)
        drawn.axes.axvline(0.5, color="0.75", linewidth=0.8, zorder=0)
        titles = [_title(str(model)).removesuffix(" alone") for model, _ in by_model]
        drawn.axes.set_yticks(range(len(titles)), titles)
        drawn.axes.set(xlabel="AUROC", ylim=(len(titles) - 0.5, -0.5))
    return drawn.image


def _curves(
    result: PairEvaluation, kind: Literal["roc", "precision-recall"], across: str, up: str
) -> Markup:
    with chart(f"{up} against {across.lower()}", 3.4, 3.1) as drawn:
        for model, curve in result.mean_curves(kind).items():
            drawn.axes.plot(*curve, label=_title(model).removesuffix(" alone"))
        drawn.axes.set(xlabel=across, ylabel=up, xlim=(0, 1), ylim=(0, 1.01))
        if kind == "roc":
            drawn.axes.legend(loc="lower right")
    return drawn.image


def _drivers(scorer: MotifScorer) -> Section:
    logos = {motif.id: motif_logo(motif, pixels=220, height=30) for motif in scorer.shown_motifs()}
    rows = [
        [t.feature, logos.get(t.motif_id), t.form, t.entry, t.weight, number_cell(t.z, ".1f")]
        for t in scorer.drivers().itertuples()
    ]
    explanation = Paragraph(
        "From the model fitted to all pairs. A weight is the change in log-odds per standard "
        "deviation, and z is the weight over its uncertainty. Convergent means the logo's strand "
        "in the left region and the other strand in the right one; divergent is the reverse. "
        "The CTCF prior expects convergent sites at the anchors and few between them. "
        "Kept motifs were put in by name, and screened ones were found from the labels."
    )
    columns = ["Feature", "Motif", "Form", "Entry", "Weight", "z"]
    return Section(
        "What drives the model", [explanation, HtmlTable(columns, rows, shown=_TERMS_SHOWN)]
    )
