import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cistrix.kernels.lanes import bitmask, convert, load, maximum, popcount, store, where


@numba.njit
def combine(a, b, out, floats):
    x, y = load(a, 0, 32), load(b, 0, 32)
    results = (x + y, x - y, x * y, (x & y) ^ ~(x | y), x >> 3, x << 2, maximum(x, y))
    for row, lanes in enumerate((*results, where(x < y, x, 7), popcount(x))):
        store(out, 32 * row, lanes)
    store(floats, 0, convert(x, np.float32))
    return bitmask(x >= y)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
@given(seed=st.integers(0, 2**32))
def test_lanes_compute_what_numpy_does(dtype, seed):
    limits = np.iinfo(dtype)
    a, b = np.random.default_rng(seed).integers(limits.min, limits.max + 1, (2, 32), dtype=dtype)
    out, floats = np.empty((9, 32), dtype), np.empty(32, np.float32)
    mask = combine(a, b, out, floats)
    bits = np.bitwise_count(a.view(f"u{a.itemsize}"))
    expected = [a + b, a - b, a * b, (a & b) ^ ~(a | b), a >> 3, a << 2, np.maximum(a, b)]
    np.testing.assert_array_equal(out, [*expected, np.where(a < b, a, 7), bits])
    np.testing.assert_array_equal(floats, a)
    assert mask == sum(1 << lane for lane in range(32) if a[lane] >= b[lane])
