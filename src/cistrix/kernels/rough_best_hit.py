"""The best score of each of many filters in each sequence, rounded to a byte.

As in `best_hit`, a table row per 3-mer serves three columns. Here it holds what those bases lose
against each filter's highest score, in 255ths of that score. So a vector serves 64 filters, not 16,
and subtraction that stops at zero drops the windows that score below it.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.best_hit import ROWS, STEP, filter_tables
from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import maximum, splat, store
from cistrix.kernels.memory import aligned
from cistrix.kernels.scan import LANES, spend

_FULL, _N = 255, 4


class RoughFilters:
    """Filters as `best_hits` takes them, under which no window with an N scores above zero."""

    def __init__(self, weights: NDArray[np.floating], widths: NDArray[np.integer]) -> None:
        self._count, spare = len(weights), -len(weights) % LANES
        weights, widths = np.pad(weights, [(0, spare), (0, 0), (0, 0)]), np.pad(widths, (0, spare))
        tables = filter_tables(weights, widths)[0]
        steps = tables.shape[1]
        tables = np.moveaxis(tables, 0, 2).reshape(steps, ROWS, -1)
        highest = tables.max(axis=1, keepdims=True)
        self._unit = highest.sum(axis=(0, 1)).clip(1e-6) / _FULL
        losses = np.rint((highest - tables) / self._unit).clip(max=_FULL)
        self._tables = aligned((len(widths) // LANES, steps, ROWS, LANES), np.uint8)
        self._tables[:] = np.moveaxis(losses.reshape(steps, ROWS, -1, LANES), 2, 0)
        self._steps = -(-widths.reshape(-1, LANES).max(axis=1).astype(np.int64) // STEP)

    def best_scores(
        self, codes: NDArray[np.uint8], starts: NDArray[np.int64], stops: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """``(n, F)`` scores in ``codes[start:stop]``, at least 0.

        Each step of three columns errs by at most a 510th of the filter's highest score.
        """
        left = np.empty((len(starts), len(self._unit)), np.uint8)
        rows = np.empty(
            (stops - starts).max(initial=0) + STEP * self._tables.shape[1] + 4, np.uint16
        )
        _scan(codes, starts, stops, self._tables, self._steps, rows, left)
        return left[:, : self._count] * self._unit[: self._count]


@kernel
def _scan(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    tables: NDArray[np.uint8],
    steps: NDArray[np.int64],
    rows: NDArray[np.uint16],
    left: NDArray[np.uint8],
) -> None:
    """What lies beyond a sequence reads as N, so no window needs a test of its end."""
    blocks, most_steps = tables.shape[:2]
    for i in range(len(starts)):
        length = stops[i] - starts[i]
        first = second = _N
        for p in range(length + STEP * most_steps + 3, -1, -1):
            base = codes[starts[i] + p] if p < length else _N
            rows[p] = (25 * base + 5 * first + second) * LANES
            first, second = base, first
        for block in range(blocks):
            best = splat(np.uint8(0), LANES)
            for p in range(0, length, 4):
                a = b = c = d = splat(np.uint8(_FULL), LANES)
                for step in range(steps[block]):
                    at, table = p + STEP * step, (block * most_steps + step) * ROWS * LANES
                    a = spend(a, tables, table + rows[np.uint64(at)])
                    b = spend(b, tables, table + rows[np.uint64(at + 1)])
                    c = spend(c, tables, table + rows[np.uint64(at + 2)])
                    d = spend(d, tables, table + rows[np.uint64(at + 3)])
                best = maximum(best, maximum(maximum(a, b), maximum(c, d)))
            store(left, (i * blocks + block) * LANES, best)
