"""Predictions against the measured values."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cistrix.report.names import shortened
from cistrix.report.style import BLUE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PREDICTIONS_SIZE = 3.2, 3.0
_MOST_VECTORS = 5000  # More points are drawn as an image, which an editor can still open.


def draw_predictions(
    values: NDArray[np.float64], titles: tuple[str, str], r: float, axes: "Axes"
) -> None:
    """``values`` are ``(2, n)``: measured and predicted. The more points, the fainter each."""
    (x, y), n = values, values.shape[1]
    alpha = float(np.clip(12 / np.sqrt(n), 0.05, 0.9))
    axes.scatter(x, y, s=7, c=BLUE, alpha=alpha, linewidths=0, rasterized=n > _MOST_VECTORS)
    axes.text(0.04, 0.98, f"r = {r:.2f}\nn = {n:,}", transform=axes.transAxes, va="top")
    axes.set_xlabel(shortened(titles[0]), parse_math=False)
    axes.set_ylabel(shortened(titles[1]), parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
