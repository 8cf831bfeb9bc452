"""How well predictions follow measured values."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.stats.metrics import Z_95


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    """The correlation coefficient; 0 if either is constant."""
    return float((_standard(first) * _standard(second)).mean())


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """The correlation of the ranks, with ties given their mean."""
    return pearson(mid_ranks(first), mid_ranks(second))


def mid_ranks(values: ArrayLike) -> NDArray[np.float64]:
    """Ranks from 0 to 1, equal for equal values."""
    values = np.asarray(values)
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return ranks / (2 * len(values))


def pearson_interval(first: ArrayLike, second: ArrayLike, groups: ArrayLike) -> tuple[float, float]:
    """A 95% interval on Fisher's scale, from each row's influence summed within related groups.

    It holds for skewed values too, and is never narrower than Fisher's own for so many rows.
    """
    x, y = _standard(first), _standard(second)
    r = float(np.clip(pearson(first, second), -1 + 1e-9, 1 - 1e-9))
    influence = (x * y - r * (x * x + y * y) / 2) / (len(x) * (1 - r * r))
    error = np.linalg.norm(np.bincount(np.unique(groups, return_inverse=True)[1], influence))
    half = Z_95 * max(float(error), max(len(x) - 3, 1e-9) ** -0.5)
    return float(np.tanh(np.arctanh(r) - half)), float(np.tanh(np.arctanh(r) + half))


def _standard(values: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(values, np.float64)
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
