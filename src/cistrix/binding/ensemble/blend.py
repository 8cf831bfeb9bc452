"""The weights of the ensemble's members, from their out-of-fold logits."""

import numpy as np

from cistrix.binding.ensemble.losses import Loss
from cistrix.binding.ensemble.machine import Doubles

_PRIOR, _LEAST = np.array([0.5, 0.5, 0.0]), np.array([0.05, 0.05, -np.inf])
_MOST_STEPS, _TOLERANCE = 50, 1e-6


def fit_blend(columns: Doubles, targets: Doubles, row_weights: Doubles, loss: Loss) -> Doubles:
    """Regression on two members' logits and a constant, by projected Newton steps.

    A weak prior draws the members' weights to a half, which keeps them finite when the classes
    separate. They stay positive, so a member that does worse than chance is not turned over.
    """

    def penalised(weights: Doubles) -> float:
        value = loss.value(columns @ weights, targets) @ row_weights
        return float(value + np.square(weights - _PRIOR).sum() / 2)

    weights = _PRIOR.copy()
    for _ in range(_MOST_STEPS):
        means = loss.mean(columns @ weights)
        slope = (means - targets) * row_weights @ columns + weights - _PRIOR
        curvature = columns.T * (loss.curvature(means) * row_weights) @ columns + np.eye(3)
        free, step = (weights > _LEAST) | (slope < 0), np.zeros(3)
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        while penalised(better := np.maximum(weights - step, _LEAST)) > penalised(weights):
            step /= 2
        if np.abs(better - weights).max() < _TOLERANCE:
            break
        weights = better
    return weights
