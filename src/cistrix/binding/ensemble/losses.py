"""What the ensemble minimises: the log loss of two classes, or the squared error of a quantity."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cistrix.stats.logistic import probability

Reals = NDArray[np.floating[Any]]


class Loss(Protocol):
    """A loss of each row, whose slope in the model's logit is ``mean(logit) - target``."""

    def null(self, mean: float) -> float:
        """The one logit that best fits all rows, whose targets have this mean."""
        ...

    def mean(self, logits: Reals) -> Reals:
        """The targets that the logits predict."""
        ...

    def curvature(self, means: Reals) -> Reals:
        """The second derivative in the logit."""
        ...

    def value(self, logits: Reals, targets: Reals) -> Reals: ...


class LogLoss:
    def null(self, mean: float) -> float:
        return float(np.log(mean / (1 - mean)))

    def mean(self, logits: Reals) -> Reals:
        return probability(logits)

    def curvature(self, means: Reals) -> Reals:
        return means * (1 - means)

    def value(self, logits: Reals, targets: Reals) -> Reals:
        return np.logaddexp(0, logits) - targets * logits


class SquaredLoss:
    def null(self, mean: float) -> float:
        return mean

    def mean(self, logits: Reals) -> Reals:
        return logits

    def curvature(self, means: Reals) -> Reals:
        return np.ones_like(means)

    def value(self, logits: Reals, targets: Reals) -> Reals:
        return (logits - targets) ** 2 / 2
