"""The Walsh-Hadamard transform of tables of words."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import load, store

_LANES = 16
_BLOCK = 4**6  # Cells that stay in the first-level cache for all their passes.
_ONE_BASE = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], np.float32)
_TWO_BASES = np.kron(_ONE_BASE, _ONE_BASE)


def walsh_hadamard(table: NDArray[np.float32]) -> NDArray[np.float32]:
    """Transform each row of ``4 ** length`` cells, for a length of two or more.

    A matrix product mixes the cells within a vector, and then each pass mixes whole vectors.
    """
    cells, size = (table.reshape(-1, _LANES) @ _TWO_BASES).ravel(), table.shape[1]
    _mix(cells, _LANES, min(size, _BLOCK))
    _mix(cells, _BLOCK, min(size, 16 * _BLOCK))
    _mix(cells, 16 * _BLOCK, size)
    return cells.reshape(table.shape)


@kernel
def _mix(cells: NDArray[np.float32], first: int, block: int) -> None:
    """Within each block, one pass for each base whose digit is worth `first` or more."""
    for start in range(0, len(cells), block):
        step = first
        while step < block:
            for group in range(start, start + block, 4 * step):
                for at in range(group, group + step, _LANES):
                    a, b = load(cells, at, _LANES), load(cells, at + step, _LANES)
                    c, d = load(cells, at + 2 * step, _LANES), load(cells, at + 3 * step, _LANES)
                    a, b, c, d = a + b, a - b, c + d, c - d
                    store(cells, at, a + c)
                    store(cells, at + step, b + d)
                    store(cells, at + 2 * step, a - c)
                    store(cells, at + 3 * step, b - d)
            step *= 4
