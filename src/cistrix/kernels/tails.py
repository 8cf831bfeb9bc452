"""Upper tails of the hypergeometric and binomial distributions, as natural logarithms.

Motif p-values are often far below the smallest float. So the first term of a tail is taken in
logarithms, and the others are summed relative to it, by the ratio of neighbouring terms, until
they no longer matter. A tail that holds the mean is found as one minus the other side.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel

_NEGLIGIBLE = 1e-17


@inline
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@kernel
def hypergeometric_log_tail(tables: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row `a, b, c, d` of `(n, 4)`: log P(the table [[a, b], [c, d]] has `a` or more)."""
    tails = np.zeros(len(tables))
    for i in range(len(tables)):
        a, b, c, d = tables[i, 0], tables[i, 1], tables[i, 2], tables[i, 3]
        if a == 0 or d == 0:
            continue
        other_side = a * d <= b * c
        if other_side:
            a, b, c, d = b + 1, a - 1, d - 1, c + 1
        first = _log_choose(a + b, a) + _log_choose(c + d, c) - _log_choose(a + b + c + d, a + c)
        total = term = 1.0
        while term > _NEGLIGIBLE * total:
            term *= b * c / ((a + 1) * (d + 1))
            total += term
            a, b, c, d = a + 1, b - 1, c - 1, d + 1
        tail = first + math.log(total)
        tails[i] = math.log1p(-math.exp(tail)) if other_side else min(tail, 0.0)
    return tails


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
