import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cistrix.kernels.tails import binomial_log_tail, count_hits, stratified_log_tail

CELL = st.integers(0, 5) | st.integers(0, 200)


def test_the_stratified_tail_is_close_to_the_sum_in_whole_numbers():
    """The tables are fixed, since an approximation is worse for some than for others."""
    rng = np.random.default_rng(0)
    check_tail([(900, 100, 10, 990)], 1)
    check_tail([(3, 0, 0, 500), (0, 40, 0, 2)], 1)
    check_tail([(0, 1, 1, 1), (75, 0, 0, 1), (76, 0, 0, 1)], 1)
    for case in range(200):
        check_tail(rng.integers(rng.choice([3, 6, 200], (1 + case % 4, 4))).tolist(), 1 + case % 3)


def check_tail(tables, odds):
    ways = np.array([1], object)
    for a, b, c, d in tables:
        own = [
            math.comb(a + b, k) * math.comb(c + d, a + c - k) * odds**k for k in range(a + c + 1)
        ]
        ways = np.convolve(ways, np.array(own, object))
    expected = math.log(ways[sum(table[0] for table in tables) :].sum()) - math.log(ways.sum())
    hits = np.array([[(c, a) for a, _, c, _ in tables]])
    sizes = np.array([(c + d, a + b) for a, b, c, d in tables])
    found = stratified_log_tail(hits, sizes, math.log(odds))[0]
    assert found == pytest.approx(expected, abs=0.2)


@given(st.integers(0, 2**32 - 1), st.integers(0, 40), st.integers(1, 20))
def test_hits_are_counted_in_their_cells(seed, rows, motifs):
    rng = np.random.default_rng(seed)
    scores, thresholds = (rng.integers(5, size=(n, motifs)).astype("f4") for n in (rows, 3))
    cells = rng.integers(4, size=rows)
    expected = [(scores[cells == c, None] >= thresholds).sum(axis=0) for c in range(4)]
    np.testing.assert_array_equal(count_hits(scores, thresholds, cells, 4), expected)


@settings(max_examples=200)
@given(CELL, CELL, st.integers(1, 100))
@example(900, 100, 5)
def test_binomial_tail_equals_the_sum_in_whole_numbers(k, failures, percent):
    n = k + failures
    ways = sum(math.comb(n, j) * percent**j * (100 - percent) ** (n - j) for j in range(k, n + 1))
    found = binomial_log_tail(np.array([[k, n, percent / 100]]))[0]
    assert found == pytest.approx(math.log(ways) - n * math.log(100), abs=1e-9)
