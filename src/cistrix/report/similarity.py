"""The part of a report that describes the similarities of pairs of sequences."""

import numpy as np
from markupsafe import Markup

from cistrix.binding.contrastive.options import EncoderOptions
from cistrix.binding.contrastive.similarity import INTERVALS, PairStatistics
from cistrix.report.charts import chart
from cistrix.report.page import Conclusions, Figures, Section
from cistrix.report.style import GREY, ORANGE
from cistrix.report.table import HtmlTable
from cistrix.report.wording import bold, counted, sentence

_MIDDLES = (np.arange(INTERVALS) + 0.5) / INTERVALS
_SIZE = 3.45, 3.0
_NEAR_COPY, _NOTABLE = 0.9, 0.01


def similarity_conclusions(statistics: PairStatistics) -> Conclusions:
    """The mean, the near copies, and whether like sequences share their label."""
    summary, table = statistics.summary, statistics.intervals
    copies = int(table["pairs"][table["low"] >= _NEAR_COPY].sum())
    found = [
        sentence(
            "The {:,} sequences have a mean similarity of {}. That is the number of matches in the "
            "best alignment over the longer length; unrelated sequences of 101 bp have about 0.62.",
            summary["sequences"],
            bold(f"{summary['mean']:.2f}"),
        ),
        f"{counted(copies, 'pair is', 'pairs are') if copies else 'No pair is'} nearly identical, "
        f"at {_NEAR_COPY} or more.",
    ]
    same, different = summary.get("mean_same_label"), summary.get("mean_different_labels")
    if same is not None and different is not None:
        verdict = (
            "says little about the label" if same - different < _NOTABLE else "goes with the label"
        )
        found.append(
            f"Pairs with the same label have {same:.3f} and other pairs {different:.3f}, so "
            f"overall similarity {verdict}."
        )
    evidence = f"All {summary['pairs']:,} pairs were compared."
    if summary["pairs"] < summary["possible_pairs"]:
        evidence = (
            f"{summary['pairs']:,} of {summary['possible_pairs']:,} pairs were drawn at random, so "
            "rare near copies may be missed."
        )
    caution = "Near copies on both sides of a split of your own would inflate a model's score."
    return Conclusions(found, [evidence], [caution] * bool(copies))


def similarity_section(statistics: PairStatistics) -> Section:
    """The range and means, the pairs in each interval, and the share of them with one label."""
    table = statistics.intervals
    images = [_range(statistics), _counts(statistics)]
    columns = {"pairs": "Pairs", "share": "Share of all"}
    caption = "The shaded band lies between editclr's default thresholds: pairs below it are "
    caption += "negative and pairs above it positive."
    if statistics.labelled:
        images.append(_same_label(statistics))
        columns["same_label_share"] = "Share with the same label"
        caption += " The dashed line is the same-label share of all pairs."
    rows = [
        [f"{row.low:.1f} to {row.high:.1f}", *(getattr(row, name) for name in columns)]
        for row in table[table["pairs"] > 0].itertuples()
    ]
    intervals = HtmlTable(["Similarity", *columns.values()], rows)
    return Section("Similarity of pairs", [Figures(images, caption), intervals])


def _range(statistics: PairStatistics) -> Markup:
    summary = statistics.summary
    means = {"Mean, same label": "mean_same_label", "Mean, different": "mean_different_labels"}
    keys = {"Minimum": "minimum", **(means if statistics.labelled else {"Mean": "mean"})}
    values = {title: summary[key] for title, key in (keys | {"Maximum": "maximum"}).items()}
    known = {title: value for title, value in values.items() if value is not None}
    with chart("The least, mean and greatest similarity", *_SIZE) as drawn:
        bars = drawn.axes.barh(list(known), list(known.values()), height=0.55)
        drawn.axes.bar_label(bars, fmt="%.3f", label_type="center", color="white")
        drawn.axes.set(xlim=(0, 1), xlabel="Similarity", title="Range and means")
    return drawn.image


def _counts(statistics: PairStatistics) -> Markup:
    with chart("Pairs in each interval of similarity", *_SIZE) as drawn:
        drawn.axes.axvspan(*_thresholds(), color=ORANGE, alpha=0.2, linewidth=0)
        drawn.axes.bar(_MIDDLES, statistics.counts.sum(axis=1), width=0.09, log=True)
        drawn.axes.yaxis.set_major_formatter("{x:,.0f}")
        drawn.axes.minorticks_off()
        drawn.axes.set(xlim=(0, 1), ylim=(0.5, None), xlabel="Similarity", title="Pairs")
    return drawn.image


def _same_label(statistics: PairStatistics) -> Markup:
    with chart("The share of pairs with the same label in each interval", *_SIZE) as drawn:
        drawn.axes.axvspan(*_thresholds(), color=ORANGE, alpha=0.2, linewidth=0)
        drawn.axes.plot(_MIDDLES, statistics.intervals["same_label_share"], "o-", clip_on=False)
        drawn.axes.axhline(statistics.summary["same_label_share"], linestyle="--", color=GREY)
        drawn.axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Similarity", title="Same-label share")
    return drawn.image


def _thresholds() -> tuple[float, float]:
    return EncoderOptions.negative_threshold, EncoderOptions.positive_threshold
