"""The report of a study."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from cistrix.report.charts import chart
from cistrix.report.names import shortened
from cistrix.report.page import Block, Conclusions, Figures, Paragraph, Section
from cistrix.report.performance import METRICS
from cistrix.report.style import GREY, INK
from cistrix.report.table import HtmlTable, TableCell
from cistrix.report.wording import R_MEANING, auroc_meaning, bold, counted, listed, sentence

_METRICS = {
    **METRICS,
    "best_motif_auroc": "AUROC of the best motif",
    "gc_auroc": "AUROC of GC",
    "cpg_auroc": "AUROC of CpG",
    "pearson": "Pearson r",
    "spearman": "Spearman correlation",
    "rmse": "Root mean square error",
    "mean_rmse": "The same of the mean",
    "best_motif_pearson": "r of the best motif",
    "gc_pearson": "r of GC",
    "cpg_pearson": "r of CpG",
}
_MOTIF_COLUMNS = {
    "data": "Data set",
    "method": "Method",
    "seed": "Seed",
    "first_motif": "First motif",
    "consensus": "Consensus",
    "support": "Support",
    "significant_motifs": "Significant motifs",
    "folder": "Folder",
}


def study_conclusions(
    results: pd.DataFrame, differences: pd.DataFrame, failures: pd.DataFrame
) -> Conclusions:
    """Which method leads, which differences are more than noise, and what taints the scores."""
    found: list[str] = []
    evidence: list[str] = []
    if (metric := _metric(results)) and results["seed"].notna().any():  # References have none.
        found.append(_leader(results, metric))
        largest = differences[differences["share"] == differences["share"].max()]
        evidence += [_comparison(row, metric) for row in largest.itertuples()]
        if largest.empty:
            evidence.append("No two methods were paired, so no difference has been tested.")
    if "first_motif" in results:
        searched = results.dropna(subset="first_motif")
        some = searched[searched["significant_motifs"] > 0]
        names = [bold(name) for name in some["first_motif"].unique()]
        found.append(
            f"{len(some):,} of {counted(len(searched), 'search', 'searches')} found a significant "
            "motif." + (sentence(" First came {}.", listed(names)) if names else "")
        )
    cautions = ["The intervals are not corrected for the number of comparisons."]
    return Conclusions(
        found or ["No task finished, so there is nothing to compare."],
        evidence,
        cautions * (len(differences) > 1),
        _warnings(results, failures),
    )


def _metric(results: pd.DataFrame) -> str | None:
    """The column by which methods are compared, if models were trained."""
    return next((name for name in ("auroc", "pearson") if name in results), None)


def _main_share(scores: pd.DataFrame) -> float:
    """The largest share of the training rows among those that most methods were run with."""
    methods = scores.groupby("share")["method"].nunique()
    return float(methods.index[methods == methods.max()].max())


def _leader(results: pd.DataFrame, metric: str) -> Markup:
    """Among the data sets that every method has a score for, if there are any."""
    scored = results.dropna(subset=metric)
    share = _main_share(scored)
    table = scored[scored["share"] == share].pivot_table(metric, "data", "method")
    shared = table.dropna() if len(table.dropna()) else table
    means = shared.mean().sort_values(ascending=False)
    scores = [sentence("{:.3f} for {}", area, bold(str(name))) for name, area in means.items()]
    return sentence(
        "The mean {} over {}{}{} is {}. {}",
        _METRICS[metric],
        counted(len(shared), "data set"),
        " that all methods finished" * (len(shared) < len(table)),
        f", with {100 * share:g}% of the training rows," * bool(share < 1),
        listed(scores, 8),
        auroc_meaning() if metric == "auroc" else R_MEANING,
    )


def _verdict(row: Any) -> str:
    if row.pairs < 2:
        return "too few to tell"
    return "better" if row.low > 0 else "worse" if row.high < 0 else "within noise"


def _comparison(row: Any, metric: str) -> Markup:
    unit, verdict = "data set" if row.paired_by == "data" else "seed", _verdict(row)
    gap = f"{row.difference:+.3f} in {_METRICS[metric]}"
    if row.pairs < 2:
        text = "{} differs from {} by {}, but one {} cannot tell that from noise."
        return sentence(text, bold(row.method), row.baseline, gap, unit)
    return sentence(
        "{} {} {}: {}, with a 95% interval from {:+.3f} to {:+.3f} over {}.{}",
        bold(row.method),
        f"is {verdict} than" if verdict in ("better", "worse") else "cannot be told from",
        row.baseline,
        gap,
        row.low,
        row.high,
        counted(row.pairs, unit),
        " The interval holds 0, so the difference may be noise." * (verdict == "within noise"),
    )


def _warnings(results: pd.DataFrame, failures: pd.DataFrame) -> list[str]:
    warnings: list[str] = []
    if len(failures):
        warnings.append(
            f"{counted(len(failures), 'task')} failed, and the figures here lack "
            f"{'it' if len(failures) == 1 else 'them'}. The causes are listed below."
        )
    if "test_rows_seen" in results:
        seen = results[results["test_rows_seen"].fillna(0) > 0]
        seen = seen.assign(part=seen["test_rows_seen"] / seen["test_rows"])
        worst = seen.sort_values("part", ascending=False).drop_duplicates("data")
        sets = [f"{r.data} ({r.test_rows_seen:,} of {r.test_rows:,})" for r in worst.itertuples()]
        text = "Test rows were seen in training, whole or in part, in {}. That inflates the scores."
        warnings += [sentence(text, listed(sets))] * bool(sets)
    if "underpowered" in results:
        sets = results["data"][results["underpowered"].eq(True)].unique().tolist()
        text = "The test rows of {} are too few for a reliable score."
        warnings += [sentence(text, listed(sets))] * bool(sets)
    return warnings


def study_sections(
    results: pd.DataFrame, differences: pd.DataFrame, failures: pd.DataFrame
) -> list[Section]:
    """Failures first, then whatever the results hold: scores, comparisons and motifs."""
    sections = []
    if len(failures):
        titles = {name: name.capitalize() for name in failures}
        sections.append(Section("Failed tasks", [_table(failures, titles)]))
    if metric := _metric(results):
        present = [name for name in _METRICS if name in results]
        by_set = results.groupby(["share", "method", "data"], sort=False)[present].mean()
        sections.append(_scores(by_set, metric))
        if len(differences):
            sections.append(_differences(differences, metric))
        sections.append(_by_data_set(by_set, metric))
    if "first_motif" in results:
        found = results.dropna(subset="first_motif")
        sections.append(Section("Motifs", [_table(found, _MOTIF_COLUMNS)]))
    return sections


def _table(frame: pd.DataFrame, titles: dict[str, str], caption: str = "") -> HtmlTable:
    names = [name for name in titles if name in frame]
    rows = [
        [
            TableCell(f"{100 * value:g}%", value) if name == "share" else value
            for name, value in zip(names, row, strict=True)
        ]
        for row in frame[names].astype(object).to_numpy()
    ]
    return HtmlTable([titles[name] for name in names], rows, caption)


def _scores(by_set: pd.DataFrame, metric: str) -> Section:
    grouped = by_set.groupby(["share", "method"], sort=False)
    means = grouped.mean().assign(sets=grouped.size()).reset_index()
    titles = {"method": "Method", "share": "Training share", "sets": "Data sets", **_METRICS}
    share = _main_share(means)
    images = [_distributions(by_set[metric].loc[share], _METRICS[metric])]
    caption = f"Each point of a box is a data set, with {100 * share:g}% of the training rows."
    if means["share"].nunique() > 1:
        images.append(_learning_curves(means, metric))
    table = _table(
        means.sort_values("share", ascending=False, kind="stable"),
        titles,
        "Means over data sets of the means over seeds, on the test rows.",
    )
    return Section("Scores", [Figures(images, caption), table])


def _label(method: object) -> str:
    return shortened(str(method), 24)


def _distributions(scores: pd.Series, title: str) -> Markup:
    groups = dict(list(scores.groupby("method", sort=False)))
    with chart(f"{title} by method", 4.6, 0.9 + 0.34 * len(groups)) as drawn:
        style: dict[str, Any] = {"showfliers": False, "medianprops": {"color": INK}, "widths": 0.6}
        drawn.axes.boxplot(list(groups.values()), orientation="horizontal", **style)
        for place, values in enumerate(groups.values(), 1):
            spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
            drawn.axes.plot(values, place + spread, "o", markersize=3.5, alpha=0.8)
        drawn.axes.set_yticklabels(map(_label, groups))
        drawn.axes.set(xlabel=f"{title} by data set", ylim=(len(groups) + 0.5, 0.5))
    return drawn.image


def _learning_curves(means: pd.DataFrame, metric: str) -> Markup:
    mean = f"Mean {_METRICS[metric]}"
    with chart(f"{mean} by training share", height=3.8) as drawn:
        curves = dict(list(means.sort_values("share").groupby("method", sort=False)))
        methods = means["method"].unique()
        lines = [
            drawn.axes.plot(100 * curves[m]["share"], curves[m][metric], "o-") for m in methods
        ]
        drawn.axes.set(xlabel="Training share (%)", ylabel=mean, title="Smaller samples")
        drawn.axes.legend([line for (line,) in lines], map(_label, methods))
    return drawn.image


def _differences(differences: pd.DataFrame, metric: str) -> Section:
    with chart("Paired differences", 4.6, 0.9 + 0.36 * len(differences)) as drawn:
        places = -np.arange(len(differences))
        drawn.axes.axvline(0, linestyle=":", color=GREY)
        drawn.axes.hlines(places, differences["low"], differences["high"])
        drawn.axes.plot(differences["difference"], places, "o")
        names = [
            f"{_label(row.method)}\n\u2212 {_label(row.baseline)}, {100 * row.share:g}%"
            for row in differences.itertuples()
        ]
        drawn.axes.set_yticks(places, names)
        drawn.axes.set(xlabel=f"Difference in {_METRICS[metric]} (95% interval)")
        drawn.axes.set(ylim=(0.5 - len(places), 0.5))
    titles = {"method": "Method", "baseline": "Against", "share": "Training share"}
    titles |= {"difference": "Difference", "low": "From", "high": "To"}
    titles |= {"verdict": "Verdict", "ahead": "Ahead in"}
    by_set = differences["paired_by"].iloc[0] == "data"
    unit = "data set, with seeds averaged" if by_set else "seed"
    caption = (
        f"Paired by {unit}. From and To bound the 95% interval, on which the verdict rests. A "
        "method can be ahead in most pairs and still behind on average."
    )
    shown = differences.round(dict.fromkeys(["difference", "low", "high"], 3)).assign(
        verdict=[_verdict(row) for row in differences.itertuples()],
        ahead=[f"{row.wins} of {row.pairs}" for row in differences.itertuples()],
    )
    return Section("Paired differences", [Figures([drawn.image]), _table(shown, titles, caption)])


def _by_data_set(by_set: pd.DataFrame, metric: str) -> Section:
    blocks: list[Block] = []
    for share, part in by_set[metric].groupby("share", sort=False):
        wide = part.reset_index().pivot_table(metric, "data", "method", sort=False)
        rows = [[name, *row] for name, row in zip(wide.index, wide.to_numpy(), strict=True)]
        blocks.append(Paragraph(f"{_METRICS[metric]} with {100 * share:g}% of the training rows:"))
        blocks.append(HtmlTable(["Data set", *wide], rows))
    return Section("Data sets", blocks)
