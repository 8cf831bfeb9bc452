"""How well scores separate two classes. The values equal scikit-learn's, without its import."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.core.errors import InputError

Curve = tuple[NDArray[np.float64], NDArray[np.float64]]
CurveKind = Literal["roc", "precision-recall"]
Z_95 = 1.959963984540054
_ADDED_ERRORS = 0.25
"""Misranked rows added to an interval's variance. With fewer, it covers under 93% at times."""
_ADDED_SPREAD = 0.5
"""Their variance, as a share of the most possible. Uninformative scores have a third."""


def _tallies(labels: ArrayLike, scores: ArrayLike) -> Curve:
    """How many negatives and positives have each distinct score, from the highest down."""
    bound = np.asarray(labels, bool)
    if bound.all() or not bound.any():
        raise InputError("scoring needs rows of both classes")
    distinct, level = np.unique(scores, return_inverse=True)
    if np.isnan(distinct[-1]):
        raise ValueError("a score is NaN")
    false, true = (np.bincount(level, side)[::-1].astype(np.float64) for side in (~bound, bound))
    return false, true


def auroc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative; ties count half."""
    false, true = _tallies(labels, scores)
    return float((false * (np.cumsum(true) - true / 2)).sum() / (false.sum() * true.sum()))


def auroc_interval(
    labels: ArrayLike, scores: ArrayLike, groups: ArrayLike | None = None
) -> tuple[float, float]:
    """A 95% interval: Agresti and Coull's, for a proportion that is as precise as this AUROC.

    The precision comes from DeLong's variance, summed within groups. That variance rests on the
    misranked rows and is zero without any, so a fraction of one such row is added to them.

    Args:
        labels: Whether each row is positive.
        scores: Higher for positives.
        groups: An integer for each row. Rows that share one are related, and may differ in class.
    """
    bound, area = np.asarray(labels, bool), auroc(labels, scores)
    false, true = _tallies(labels, scores)
    level = len(true) - 1 - np.unique(scores, return_inverse=True)[1]
    group = np.arange(len(bound)) if groups is None else np.unique(groups, return_inverse=True)[1]
    beaten = 1 - (np.cumsum(false) - false / 2) / false.sum()
    beating = (np.cumsum(true) - true / 2) / true.sum()
    influence, scarcity = np.zeros(len(bound)), 0.0
    for rows, placement in ((bound, beaten), (~bound, beating)):
        units = rows.sum() ** 2 / (np.bincount(group[rows]) ** 2).sum()  # Kish's effective number.
        unbiased = (units / max(units - 1, 1)) ** 0.5
        influence[rows] = (placement[level[rows]] - area) * unbiased / rows.sum()
        scarcity += 1 / units
    variance = (np.bincount(group, influence) ** 2).sum()
    added = _ADDED_ERRORS * scarcity
    trials = (area * (1 - area) + added) / (variance + _ADDED_SPREAD * added * scarcity)
    z = Z_95 * (1 + scarcity / 2)  # A variance from few rows is itself uncertain.
    centre = (area * trials + z**2 / 2) / (trials + z**2)
    half = z * (centre * (1 - centre) / (trials + z**2)) ** 0.5
    return float(max(centre - half, 0.0)), float(min(centre + half, 1.0))


def roc_curve(labels: ArrayLike, scores: ArrayLike) -> Curve:
    """False and true positive rates, from (0, 0)."""
    false, true = _tallies(labels, scores)
    return np.r_[0, np.cumsum(false)] / false.sum(), np.r_[0, np.cumsum(true)] / true.sum()


def precision_recall_curve(labels: ArrayLike, scores: ArrayLike) -> Curve:
    """Recall and precision, in that order, at each distinct score from the highest down."""
    false, true = _tallies(labels, scores)
    return np.cumsum(true) / true.sum(), np.cumsum(true) / np.cumsum(true + false)


def mean_curve(kind: CurveKind, folds: Iterable[tuple[ArrayLike, ArrayLike]]) -> Curve:
    """The mean height of the folds' curves, each from labels and scores, on an even grid."""
    grid, heights = np.linspace(0, 1, 201), []
    for labels, scores in folds:
        if kind == "roc":
            heights.append(np.interp(grid, *roc_curve(labels, scores)))
        else:
            recall, precision = precision_recall_curve(labels, scores)
            heights.append(precision[np.searchsorted(recall, np.maximum(grid, 1e-9))])
    return grid, np.mean(heights, axis=0)


def auprc(labels: ArrayLike, scores: ArrayLike) -> float:
    """Average precision."""
    recall, precision = precision_recall_curve(labels, scores)
    return float((np.diff(recall, prepend=0) * precision).sum())


def top_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The share of positives among as many top rows as there are positives; ties in proportion."""
    false, true = _tallies(labels, scores)
    found = np.interp(true.sum(), np.r_[0, np.cumsum(false + true)], np.r_[0, np.cumsum(true)])
    return float(found / true.sum())


def binned_shares(labels: NDArray[np.bool_], scores: NDArray[np.float64], bins: int = 10) -> Curve:
    """The mean score and the share of positives, in bins of score with equally many positives."""
    edges = np.quantile(scores[labels], np.arange(1, bins) / bins, method="lower")
    band = np.unique(np.searchsorted(edges, scores, "right"), return_inverse=True)[1]
    sizes = np.bincount(band)
    return np.bincount(band, scores) / sizes, np.bincount(band, labels) / sizes


def classification_metrics(labels: ArrayLike, probabilities: ArrayLike) -> dict[str, float]:
    """Accuracy, precision, recall and F1 of calling those above 0.5 bound; AUROC and AUPRC."""
    bound, called = np.asarray(labels, bool), np.asarray(probabilities) > 0.5
    hits = int((bound & called).sum())
    return {
        "accuracy": float((bound == called).mean()),
        "precision": hits / max(int(called.sum()), 1),
        "recall": hits / max(int(bound.sum()), 1),
        "f1": 2 * hits / max(int(called.sum() + bound.sum()), 1),
        "auroc": auroc(bound, probabilities),
        "auprc": auprc(bound, probabilities),
    }
