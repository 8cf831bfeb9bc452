"""Logistic or linear regression with a sum of kernels, none of which is ever held as a matrix."""

import math
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.losses import Loss
from cistrix.core.progress import Bar
from cistrix.core.threads import map_threads

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

_INTERCEPT_VARIANCE = 0.1
_TOLERANCE = 3e-3  # Stop when the recent steps gain less than this share of all that was gained.
_ROUGH_TOLERANCE = 3e-2  # For a fit that another will go on from.
_RECENT_STEPS = 3
_MOST_STEPS = 200
_NEWTON_STEPS = 40
_BLOCK_ROWS = 2048


class Kernel(Protocol):
    def times(self, dual: Floats) -> Floats:
        """The kernel matrix of the training rows times a vector."""
        ...


class FeatureKernel:
    """The products of dense features, which it centres in place, scaled to `variance`."""

    def __init__(self, features: Floats, variance: float) -> None:
        self.mean = features.mean(axis=0, dtype=float).astype(np.float32)
        features -= self.mean
        self.features = features
        self._blocks = [slice(at, at + _BLOCK_ROWS) for at in range(0, len(features), _BLOCK_ROWS)]
        self._variance = variance
        self._squares = np.einsum("ij,ij->j", features, features) / len(features)
        self._gain = self._scaled(np.ones_like(self.mean))

    def focused(self, dual: Floats) -> Self:
        """This kernel, with half its variance moved to the features that a first fit weighted most.

        Few motifs matter to any one factor, so a prior of equal variance for all fits badly.
        """
        squares = self.weights(dual) ** 2
        focused = copy(self)
        focused._gain = self._scaled(1 + squares / max(squares.mean(), 1e-30))
        return focused

    def weights(self, dual: Floats) -> Floats:
        """The weight of each centred feature."""
        sums = map_threads(lambda rows: dual[rows] @ self.features[rows], self._blocks)
        return np.sum(sums, axis=0) * self._gain

    def times(self, dual: Floats) -> Floats:
        weights = self.weights(dual)
        return np.concatenate(map_threads(lambda rows: self.features[rows] @ weights, self._blocks))

    def idle(self, weights: Floats, deviation: float) -> NDArray[np.intp]:
        """The weakest features, as many as add up to no more than this standard deviation."""
        order = np.argsort(weights**2 * self._squares, kind="stable")
        sample = self.features[:: -(-len(self.features) // _BLOCK_ROWS), order]
        within = np.cumsum(sample * weights[order], axis=1).std(axis=0) <= deviation
        return order[np.logical_and.accumulate(within)]

    def _scaled(self, shares: Floats) -> Floats:
        return shares * np.float32(self._variance / max(shares @ self._squares, 1.0))


class DualFit(NamedTuple):
    """One dual weight and one logit for each row, whether or not it was used."""

    dual: Floats
    intercept: float
    logits: Doubles


def fit_dual(
    kernels: Sequence[Kernel],
    loss: Loss,
    targets: Doubles,
    weights: Doubles,
    start: Floats | None = None,
    rough: bool = False,
) -> DualFit:
    """Fit to the weighted rows, with a first step towards the dual weights `start` of a like fit.

    Minimises the loss plus half the squared norm of the function, by conjugate gradients
    (Polak-Ribiere) in the kernels' own geometry. A step costs one product with each kernel.
    """

    def times(vector: Doubles | Floats) -> Doubles:
        single = vector.astype(np.float32)
        image = np.full(len(targets), _INTERCEPT_VARIANCE * vector.sum(dtype=float))
        for kernel in kernels:
            image += kernel.times(single)
        return image

    def advance(direction: Doubles | Floats, change: Doubles) -> float:
        """Go to the minimum along a direction, whose image is `change`; return twice the gain."""
        slope, penalty = residuals() @ change, (float(dual @ change), float(direction @ change))
        step = _line_minimum(loss, logits, change, targets, weights, *penalty)
        dual[:], logits[:] = dual + step * direction, logits + step * change
        return float(-step * slope)

    def residuals() -> Doubles:
        return (loss.mean(logits) - targets) * weights + dual

    prior = loss.null(float(np.average(targets, weights=weights)))
    logits = np.full(len(targets), prior)
    dual, direction, change, last = np.zeros((4, len(targets)))
    last_norm, gains = np.inf, []
    tolerance = _ROUGH_TOLERANCE if rough else _TOLERANCE
    if start is not None and start @ (image := times(start)) > 0:
        gains.append(advance(start, image))
    with Bar("Fitting the kernel machine", 100) as bar:  # The gains fall about geometrically.
        for _ in range(_MOST_STEPS):
            gradient = residuals()
            image = times(gradient)
            momentum = max(0.0, float((gradient - last) @ image) / last_norm)
            last, last_norm = gradient, float(gradient @ image)
            direction, change = momentum * direction - gradient, momentum * change - image
            if not (last_norm > 0 and direction @ change > 0):
                break
            gains.append(advance(direction, change))
            recent, gained = sum(gains[-_RECENT_STEPS:]), sum(gains)
            if not recent > tolerance * gained > 0:
                break
            bar.advance(int(100 * math.log(recent / gained, tolerance)) - bar.done)
    return DualFit(dual.astype(np.float32), prior + _INTERCEPT_VARIANCE * dual.sum(), logits)


def _line_minimum(
    loss: Loss,
    logits: Doubles,
    change: Doubles,
    targets: Doubles,
    weights: Doubles,
    linear: float,
    quadratic: float,
) -> float:
    """The step that minimises the loss plus ``linear * step + quadratic * step**2 / 2``.

    Newton's method, held within a bracket: a long tandem repeat makes it overshoot otherwise.
    """
    step, low, high = 0.0, -np.inf, np.inf
    for _ in range(_NEWTON_STEPS):
        means = loss.mean(logits + step * change)
        slope = (means - targets) * weights @ change + linear + step * quadratic
        move = float(-slope / (loss.curvature(means) * weights @ change**2 + quadratic))
        if abs(move) <= _TOLERANCE * abs(step):
            return step + move
        low, high = (step, high) if slope < 0 else (low, step)
        step = step + move if low < step + move < high else (low + high) / 2
    return step
