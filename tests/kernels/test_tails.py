import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cistrix.kernels.tails import binomial_log_tail, hypergeometric_log_tail

CELL = st.integers(0, 5) | st.integers(0, 200)


@settings(max_examples=200)
@given(CELL, CELL, CELL, CELL)
@example(900, 100, 10, 990)
def test_hypergeometric_tail_equals_the_sum_in_whole_numbers(a, b, c, d):
    ways = sum(math.comb(a + b, a + k) * math.comb(c + d, c - k) for k in range(min(b, c) + 1))
    expected = math.log(ways) - math.log(math.comb(a + b + c + d, a + c))
    found = hypergeometric_log_tail(np.array([[a, b, c, d]], float))[0]
    assert found == pytest.approx(expected, abs=1e-9)


@settings(max_examples=200)
@given(CELL, CELL, st.integers(1, 100))
@example(900, 100, 5)
def test_binomial_tail_equals_the_sum_in_whole_numbers(k, failures, percent):
    n = k + failures
    ways = sum(math.comb(n, j) * percent**j * (100 - percent) ** (n - j) for j in range(k, n + 1))
    found = binomial_log_tail(np.array([[k, n, percent / 100]]))[0]
    assert found == pytest.approx(math.log(ways) - n * math.log(100), abs=1e-9)
