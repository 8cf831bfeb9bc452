"""The best hits of a filter bank in every single-base mutant of some sequences.

A substitution changes only the windows that cover it, each by the difference of two weights. The
best of all other windows comes from running maxima from the left and from the right.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.best_hit import LANES
from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import load, maximum, splat, store
from cistrix.kernels.memory import aligned

_N = 4
_REPLACEMENTS = [[1, 2, 3, 0], [0, 2, 3, 1], [0, 1, 3, 2], [0, 1, 2, 3], [0, 1, 2, 3]]
"""For each base, the others in order. Only N has a fourth."""


class MutantScanner:
    """``(F, W, 5)`` weights, laid out in blocks of 16 filters."""

    def __init__(self, weights: NDArray[np.float32]) -> None:
        self._filters, width, _ = weights.shape
        padded = np.zeros((-(-self._filters // LANES) * LANES, width, 5), np.float32)
        padded[: self._filters] = weights
        by_block = padded.reshape(-1, LANES, width, 5).transpose(0, 2, 3, 1)
        gains = by_block[:, ::-1, _REPLACEMENTS] - by_block[:, ::-1, :, None]
        self._weights, self._gains = aligned(by_block.shape), aligned(gains.swapaxes(1, 2).shape)
        self._weights[:], self._gains[:] = by_block, gains.swapaxes(1, 2)

    def best_hits(
        self, codes: NDArray[np.uint8], offsets: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """``(mutants, F)`` scores, as ``best_hits`` gives for each mutant.

        The sequences are ``codes[offsets[i]:offsets[i + 1]]``. Mutants are ordered by position,
        then by new base: three for each known base, and four for an N.
        """
        bases = codes[offsets[0] : offsets[-1]]
        mutants = 3 * len(bases) + np.count_nonzero(bases == _N)
        best = aligned((int(mutants), len(self._weights) * LANES))
        scratch = aligned((3, int(np.diff(offsets).max(initial=0)) + 1, LANES))
        codes, offsets = np.ascontiguousarray(codes), np.ascontiguousarray(offsets)
        _mutate(codes, offsets, self._weights, self._gains, scratch, best)
        return best[:, : self._filters]


@kernel
def _mutate(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    weights: NDArray[np.float32],
    gains: NDArray[np.float32],
    scratch: NDArray[np.float32],
    best: NDArray[np.float32],
) -> None:
    """``gains`` is ``(blocks, old base, columns from the last, replacement, 16)``."""
    blocks, width = weights.shape[:2]
    score, before, after = scratch[0], scratch[1], scratch[2]  # Of window p, below p, from p on.
    lowest, stride = splat(np.float32(-np.inf), LANES), blocks * LANES
    first_row = row = 0
    for i in range(len(offsets) - 1):
        bases = codes[offsets[i] : offsets[i + 1]]
        windows = max(len(bases) - width + 1, 0)
        for block in range(blocks):
            running = lowest
            for p in range(windows):
                total = splat(np.float32(0), LANES)
                for k in range(width):
                    base = bases[np.uint64(p + k)]
                    total += load(weights, ((block * width + k) * 5 + base) * LANES, LANES)
                store(score, p * LANES, total)
                store(before, p * LANES, running)
                running = maximum(running, total)
            store(before, windows * LANES, running)
            running = lowest
            store(after, windows * LANES, running)
            for p in range(windows - 1, -1, -1):
                running = maximum(running, load(score, p * LANES, LANES))
                store(after, p * LANES, running)

            row = first_row
            for at in range(len(bases)):
                low, high = max(at - width + 1, 0), min(at + 1, windows)
                column = (block * 5 + bases[at]) * width + width - 1 - at
                rest = maximum(load(before, low * LANES, LANES), load(after, high * LANES, LANES))
                first = second = third = rest
                for p in range(low, high):
                    old, gain = load(score, p * LANES, LANES), (column + p) * 4 * LANES
                    first = maximum(first, old + load(gains, gain, LANES))
                    second = maximum(second, old + load(gains, gain + LANES, LANES))
                    third = maximum(third, old + load(gains, gain + 2 * LANES, LANES))
                slot = row * stride + block * LANES
                store(best, slot, first)
                store(best, slot + stride, second)
                store(best, slot + 2 * stride, third)
                row += 3
                if bases[at] == _N:
                    for p in range(low, high):
                        fourth = load(gains, ((column + p) * 4 + 3) * LANES, LANES)
                        rest = maximum(rest, load(score, p * LANES, LANES) + fourth)
                    store(best, slot + 3 * stride, rest)
                    row += 1
        first_row = row
