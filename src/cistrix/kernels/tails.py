"""Upper tails of the distributions of site counts, as natural logarithms.

Motif p-values are often far below the smallest float. So one term of a sum is taken in logarithms,
and the others are summed relative to it, by the ratio of neighbouring terms, until they no longer
matter.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel, subroutine

_NEGLIGIBLE, _NEGLIGIBLE_IN_MOMENTS = 1e-17, 1e-9
_CENTRE = 0.05  # Standard deviations from the mean within which the normal tail serves.
_NEWTON_STEPS, _SOLVED = 60, 1e-8


@inline
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@subroutine
def _tilted(
    hits: NDArray[np.int64], sizes: NDArray[np.int64], log_odds: float
) -> tuple[float, float, float]:
    """The log normaliser, mean and variance of the positives' hits, summed over the strata."""
    odds, log_total, mean, variance = math.exp(log_odds), 0.0, 0.0, 0.0
    for k in range(len(sizes)):
        others, n, h = sizes[k, 0], sizes[k, 1], hits[k, 0] + hits[k, 1]
        least, most = max(0, h - others), min(h, n)
        mode, above = least, most
        while mode < above:
            a = (mode + above) // 2
            if odds * (h - a) * (n - a) > (a + 1) * (others - h + a + 1):
                mode = a + 1
            else:
                above = a
        total, first, second = 1.0, 0.0, 0.0
        for step in (1, -1):
            a, term = mode, 1.0
            while least <= a + step <= most and term > _NEGLIGIBLE_IN_MOMENTS:
                low = min(a, a + step)
                ratio = odds * (h - low) * (n - low) / ((low + 1) * (others - h + low + 1))
                a, term = a + step, term * ratio if step == 1 else term / ratio
                total, first = total + term, first + term * (a - mode)
                second += term * (a - mode) ** 2
        log_total += _log_choose(n, mode) + _log_choose(others, h - mode)
        log_total += log_odds * mode + math.log(total)
        mean += mode + first / total
        variance += second / total - (first / total) ** 2
    return log_total, mean, variance


@inline
def _normal_log_tail(z: float) -> float:
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))


@kernel
def stratified_log_tail(
    hits: NDArray[np.int64], sizes: NDArray[np.int64], null_log_odds: float
) -> NDArray[np.float64]:
    """log P(so many hits among the positives, or more), given the margins of every stratum.

    `hits` is `(tests, strata, 2)` and `sizes` is `(strata, 2)`, negatives first. This is the
    conditional test of a common odds ratio, which for one stratum is Fisher's. The tail is the
    saddlepoint approximation for lattices (Daniels, "Tail probability approximations").
    """
    tails = np.zeros(len(hits))
    for i in range(len(hits)):
        target, least = -0.5, 0
        for k in range(len(sizes)):
            target += hits[i, k, 1]
            least += max(hits[i, k, 0] + hits[i, k, 1] - sizes[k, 0], 0)
        if target < least:
            continue
        log_odds = null_log_odds
        log_total, mean, variance = _tilted(hits[i], sizes, log_odds)
        null_total, z = log_total, (target - mean) / math.sqrt(variance)
        if abs(z) > _CENTRE:
            for _ in range(_NEWTON_STEPS):
                log_odds += min(max((target - mean) / variance, -1.0), 1.0)
                log_total, mean, variance = _tilted(hits[i], sizes, log_odds)
                if (target - mean) ** 2 < _SOLVED * variance:
                    break
            shift = log_odds - null_log_odds
            root = math.copysign(math.sqrt(2 * abs(shift * target - log_total + null_total)), z)
            z = root + math.log(2 * math.sinh(shift / 2) * math.sqrt(variance) / root) / root
        tails[i] = _normal_log_tail(z)
    return tails


@kernel
def count_hits(
    scores: NDArray[np.float32],
    thresholds: NDArray[np.float32],
    cells: NDArray[np.int64],
    size: int,
) -> NDArray[np.int32]:
    """`(size, levels, motifs)`: in each cell, the rows whose score reaches each threshold.

    `scores` is `(rows, motifs)`, `thresholds` is `(levels, motifs)`, and `cells` has each row's.
    """
    counts = np.zeros((size, *thresholds.shape), np.int32)
    for row in range(len(scores)):
        for level in range(len(thresholds)):
            tally, score, threshold = counts[cells[row], level], scores[row], thresholds[level]
            for m in range(len(score)):
                tally[m] += score[m] >= threshold[m]
    return counts


@kernel
def binomial_log_tail(trials: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row `k, n, p` of `(n, 3)`: log P(`k` or more successes in `n` trials)."""
    tails = np.zeros(len(trials))
    for i in range(len(trials)):
        k, n, p = trials[i, 0], trials[i, 1], trials[i, 2]
        if k == 0 or p >= 1:
            continue
        other_side = k <= n * p
        if other_side:
            k, p = n - k + 1, 1 - p
        first = _log_choose(n, k) + k * math.log(p) + (n - k) * math.log1p(-p)
        total = term = 1.0
        while term > _NEGLIGIBLE * total:
            term *= (n - k) * p / ((k + 1) * (1 - p))
            total += term
            k += 1
        tail = first + math.log(total)
        tails[i] = math.log1p(-math.exp(tail)) if other_side else min(tail, 0.0)
    return tails
