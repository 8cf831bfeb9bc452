"""The part of a report that shows how well a binding model does on held-out rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from cistrix.binding.model import BindingModel
from cistrix.binding.performance import ENOUGH_ROWS, Performance
from cistrix.report.charts import chart
from cistrix.report.inputs import BACKGROUNDS
from cistrix.report.page import Conclusions, Figures, Paragraph, Section
from cistrix.report.style import GREY
from cistrix.report.table import HtmlTable
from cistrix.report.wording import R_MEANING, auroc_meaning, bold, sentence

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METRICS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}
ROC_SIZE, ROC_MARGINS = (3.6, 3.3), (0.55, 0.48, 0.15, 0.12)
_PREDICTORS = {"model": "Model", "best_motif": "Best single motif"}
_PREDICTORS |= {"gc": "GC alone", "cpg": "CpG alone"}
_BIASED = 0.65
"""An AUROC of GC or CpG this far from chance is worth a warning."""


def performance_conclusions(performance: Performance) -> Conclusions:
    """The AUROC, what that means, and how it compares with the baselines'."""
    metrics = performance.metrics()
    (low, high), baselines = metrics["auroc_interval"], metrics["baselines"]
    evidence = sentence(
        "A model of the whole sequence has an AUROC of {} on sequences that it never saw (95% "
        "interval {:.2f} to {:.2f}); the best single motif has {:.2f}. {}",
        bold(f"{metrics['auroc']:.2f}"),
        low,
        high,
        baselines["best_motif"]["auroc"],
        auroc_meaning(),
    )
    warnings = []
    if low <= 0.5:
        warnings.append("The model does not tell bound from unbound sequences better than chance.")
    if performance.underpowered:
        warnings.append(
            f"The model's score is underpowered, so take it as rough: a test split holds fewer "
            f"than {ENOUGH_ROWS} sequences of one class."
        )
    if (composition := max(baselines[name]["auroc"] for name in ("gc", "cpg"))) >= _BIASED:
        warnings.append(
            f"GC or CpG content alone has an AUROC of {composition:.2f}, so part of the score "
            "reflects base composition and not motifs."
        )
    if seen := sum(metrics["seen_in_training"].values()):
        clean = metrics["without_seen"]
        if clean is None or metrics["auroc"] - clean["auroc"] >= 0.01:
            without = f" Without them the AUROC is {clean['auroc']:.2f}." if clean else ""
            warnings.append(f"{seen:,} test sequences overlap those of training.{without}")
    return Conclusions(evidence=[evidence], warnings=warnings)


def trust_conclusions(model: BindingModel, name: str = "") -> Conclusions:
    """What a stored model knows of its own score, for a report that rests on its predictions."""
    learned = f"The model{f' {name}' * bool(name)} learned from {model.rows:,} sequences"
    if model.held_out is None:
        return Conclusions(evidence=[f"{learned}. None was held out, so test it with evaluate."])
    metric, title, chance = "auroc", "an AUROC", 0.5
    meaning = auroc_meaning()
    if model.scale.target is not None:
        metric, title, chance, meaning = "pearson", "a Pearson r", 0, R_MEANING
    evidence = f"{learned}, and has {title} of {model.held_out[metric]:.2f} on others. {meaning}"
    warning = "The model did no better than chance when it was tested, so do not rely on it."
    failed = not model.held_out[f"{metric}_interval"][0] > chance
    return Conclusions(evidence=[evidence], warnings=[warning] * failed)


def performance_section(performance: Performance, files: Sequence[Path] = ()) -> Section:
    """Metrics and curves beside the baselines'. The ROC curves are saved to ``files`` as well."""
    metrics = performance.metrics()
    results = {"model": metrics, **metrics["baselines"]}
    titles = _PREDICTORS | {"best_motif": f"Best single motif ({performance.motif})"}
    text = (
        f"The model is scored on {metrics['positives']:,} bound and "
        f"{metrics['rows'] - metrics['positives']:,} unbound sequences, held out as "
        f"{performance.split}. The unbound ones are {BACKGROUNDS[performance.background]}."
    )
    if (seen := sum(metrics["seen_in_training"].values())) and metrics["without_seen"]:
        text += (
            f" Held-out sequences that share 32 bases or more with a training sequence: {seen:,}. "
            f"Without them the AUROC is {metrics['without_seen']['auroc']:.3f}."
        )
    with chart("ROC curves", *ROC_SIZE, files=files, margins=ROC_MARGINS) as roc:
        draw_roc(performance, roc.axes)
    curves = Figures(
        [roc.image, _precision_recall(performance)],
        "Each curve follows a predictor from its strictest calls to its loosest. The higher it "
        "runs, the better; the dotted lines are chance. AUROC and AUPRC are the areas under them.",
    )
    table = HtmlTable(
        ["Predictor", *METRICS.values()],
        [[title, *map(results[name].get, METRICS)] for name, title in titles.items()],
        "The last four columns call a sequence bound at a probability above 0.5. The baselines "
        "were chosen on the training rows.",
    )
    return Section("Binding model", [Paragraph(text), curves, table])


def draw_roc(performance: Performance, axes: "Axes") -> None:
    """The curves of the model and its baselines, with their areas in the legend."""
    metrics = performance.metrics()
    results = {"model": metrics, **metrics["baselines"]}
    for name, curve in performance.curves("roc").items():
        axes.plot(*curve, label=f"{_PREDICTORS[name]}, {results[name]['auroc']:.2f}", clip_on=False)
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    _unit_square(axes, "False positive rate", "True positive rate")
    axes.legend(loc="lower right", title="AUROC", fontsize="small", handlelength=1.2)


def _precision_recall(performance: Performance) -> Markup:
    with chart("Precision-recall curves", *ROC_SIZE, margins=ROC_MARGINS) as drawn:
        for name, curve in performance.curves("precision-recall").items():
            drawn.axes.step(*curve, where="pre", label=_PREDICTORS[name], clip_on=False)
        drawn.axes.axhline(performance.labels.mean(), linestyle=":", color=GREY)
        _unit_square(drawn.axes, "Recall", "Precision")
        drawn.axes.legend(loc="lower left", fontsize="small", handlelength=1.2)
    return drawn.image


def _unit_square(axes: "Axes", across: str, up: str) -> None:
    ticks = [0, 0.5, 1]
    axes.set(xlabel=across, ylabel=up, xlim=(0, 1), ylim=(0, 1), xticks=ticks, yticks=ticks)
