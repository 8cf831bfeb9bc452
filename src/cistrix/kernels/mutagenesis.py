"""The best hits of a filter bank in every single-base mutant of some sequences.

A substitution changes only the windows that cover it, each by the difference of two weights. The
best of all other windows comes from running maxima from the left and from the right.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.best_hit import LANES
from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import load, maximum, splat, store


def mutant_best_hits(
    codes: NDArray[np.uint8], offsets: NDArray[np.int64], weights: NDArray[np.float32]
) -> NDArray[np.float32]:
    """``(mutants, F)`` scores for ``(F, W, 5)`` weights, as ``best_hits`` gives for each mutant.

    The sequences are ``codes[offsets[i]:offsets[i + 1]]``. Mutants are ordered by position, then
    by new base: three for each known base, and four for an N.
    """
    filters, width, _ = weights.shape
    blocks = -(-filters // LANES)
    padded = np.zeros((blocks * LANES, width, 5), np.float32)
    padded[:filters] = weights
    by_block = np.ascontiguousarray(padded.reshape(blocks, LANES, width, 5).transpose(0, 2, 3, 1))
    bases = codes[offsets[0] : offsets[-1]]
    best = np.empty((3 * len(bases) + np.count_nonzero(bases == 4), blocks * LANES), np.float32)
    longest = int(np.diff(offsets).max(initial=0))
    scratch = np.empty((3, longest + 1, LANES), np.float32)
    _mutate(np.ascontiguousarray(codes), np.ascontiguousarray(offsets), by_block, scratch, best)
    return best[:, :filters]


@kernel
def _mutate(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    weights: NDArray[np.float32],
    scratch: NDArray[np.float32],
    best: NDArray[np.float32],
) -> None:
    blocks, width = weights.shape[:2]
    score, before, after = scratch[0], scratch[1], scratch[2]  # Of window p, below p, from p on.
    lowest = splat(np.float32(-np.inf), LANES)
    first_row = row = 0
    for i in range(len(offsets) - 1):
        bases = codes[offsets[i] : offsets[i + 1]]
        windows = max(len(bases) - width + 1, 0)
        for block in range(blocks):
            bank = weights[block]
            running = lowest
            for p in range(windows):
                total = splat(np.float32(0), LANES)
                for k in range(width):
                    total += load(bank, (k * 5 + bases[np.uint64(p + k)]) * LANES, LANES)
                store(score, p * LANES, total)
                store(before, p * LANES, running)
                running = maximum(running, total)
            if windows == 0:
                store(before, 0, lowest)
            running = lowest
            for p in range(windows, -1, -1):
                if p < windows:
                    running = maximum(running, load(score, p * LANES, LANES))
                store(after, p * LANES, running)

            row = first_row
            for at in range(len(bases)):
                old = bases[at]
                low, high = max(at - width + 1, 0), min(at + 1, windows)
                untouched = load(before, low * LANES, LANES), load(after, high * LANES, LANES)
                a = c = g = t = maximum(untouched[0], untouched[1])
                for p in range(low, high):
                    column = (at - p) * 5 * LANES
                    rest = load(score, p * LANES, LANES) - load(bank, column + old * LANES, LANES)
                    a = maximum(a, rest + load(bank, column, LANES))
                    c = maximum(c, rest + load(bank, column + LANES, LANES))
                    g = maximum(g, rest + load(bank, column + 2 * LANES, LANES))
                    t = maximum(t, rest + load(bank, column + 3 * LANES, LANES))
                for new, value in enumerate((a, c, g, t)):
                    if new != old:
                        store(best, (row * blocks + block) * LANES, value)
                        row += 1
        first_row = row
