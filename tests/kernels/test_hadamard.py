import numpy as np
import pytest

from cistrix.kernels.hadamard import walsh_hadamard


@pytest.mark.parametrize("length", [2, 3, 6, 7, 9])
def test_a_cell_is_the_sum_of_all_with_the_signs_of_shared_bits(length):
    rng = np.random.default_rng(length)
    table = rng.integers(-3, 4, (2, 4**length)).astype(np.float32)
    cells = rng.integers(4**length, size=12)
    signs = 1 - 2.0 * (np.bitwise_count(np.arange(4**length)[:, None] & cells) % 2)
    np.testing.assert_array_equal(walsh_hadamard(table)[:, cells], table @ signs)
