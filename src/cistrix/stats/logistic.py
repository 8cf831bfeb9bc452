"""The logistic function, and logistic regression with ridge penalties tuned by the evidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]

_NEWTON_STEPS = 50
_EVIDENCE_ROUNDS = 6
_TOLERANCE = 1e-4


def probability(logits: ArrayLike) -> NDArray[np.float64]:
    """The logistic function, in double precision so that confident calls keep their order."""
    return np.exp(-np.logaddexp(0, -np.asarray(logits, np.float64)))


@dataclass(frozen=True)
class LogisticFit:
    """``weights[0]`` is the intercept; ``covariance`` is that of Laplace's approximation."""

    weights: Vector
    covariance: Vector

    def logits(self, terms: NDArray[np.floating]) -> Vector:
        return self.weights[0] + terms @ self.weights[1:]


def fit_logistic(
    terms: NDArray[np.floating],
    labels: NDArray[np.bool_],
    counts: Vector,
    penalties: Vector,
    start: Vector | None = None,
    means: Vector | float = 0.0,
) -> LogisticFit:
    """Minimise the log loss, weighted by ``counts``, plus the ridge penalties.

    Those are ``sum(penalties * (weights - means)**2) / 2``. With ``float32`` terms, the sums over
    the rows are made in that type too, in half the time.
    """
    kind = np.result_type(terms, np.float32)
    design = np.column_stack([np.ones(len(terms), kind), terms])
    penalties, means = np.r_[1e-6, penalties], np.r_[0, means + np.zeros(len(penalties))]
    weights = np.zeros(len(penalties)) if start is None else start
    for _ in range(_NEWTON_STEPS):
        chance = probability(design @ weights.astype(kind))
        scaled = design * np.sqrt(counts * chance * (1 - chance)).astype(kind)[:, None]
        covariance = np.linalg.inv(scaled.T @ scaled + np.diag(penalties))
        slope = design.T @ (counts * (labels - chance)).astype(kind)
        step = covariance @ (slope - penalties * (weights - means))
        size = np.abs(step).max()
        weights = weights + step / max(size, 1)
        if size < _TOLERANCE:
            break
    return LogisticFit(weights, covariance)


def fit_by_evidence(
    terms: NDArray[np.floating],
    labels: NDArray[np.bool_],
    counts: Vector,
    penalties: Vector,
    groups: NDArray[np.int64],
    means: Vector | float = 0.0,
) -> LogisticFit:
    """Fit with each group's penalties rescaled by MacKay's updates of the marginal likelihood.

    ``penalties`` are the prior guess, worth one well-determined weight per group. A group that
    carries signal is freed, and one that does not is held near its ``means``.
    """
    fit = fit_logistic(terms, labels, counts, penalties, means=means)
    current = penalties
    for _ in range(_EVIDENCE_ROUNDS):
        determined = np.bincount(groups, 1 - current * np.diag(fit.covariance)[1:])
        sizes = np.bincount(groups, penalties * (fit.weights[1:] - means) ** 2)
        current = penalties * ((determined + 1) / (sizes + 1))[groups]
        fit = fit_logistic(terms, labels, counts, current, fit.weights, means)
    return fit


def calibrating_shift(logits: Vector, labels: NDArray[np.bool_]) -> float:
    """What to add to the logits so that the mean probability is the share of positives."""
    shift = 0.0
    for _ in range(_NEWTON_STEPS):
        chance = probability(logits + shift)
        shift += np.clip((labels - chance).sum() / ((chance * (1 - chance)).sum() + 1e-9), -1, 1)
    return float(shift)
