"""Draws windows of a wanted composition from a stretch of genome."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import kernel
from cistrix.kernels.splitmix import below

GC, REPEAT, BLOCKED = 1, 2, 4
"""The flags of a base."""

_TRIES = 20_000
_FIRST_TOLERANCE = 0.004
_TOLERANCE_PER_TRY = 4e-6


@kernel
def draw_windows(
    flags: NDArray[np.uint8],
    lengths: NDArray[np.int64],
    gc: NDArray[np.float64],
    repeat: NDArray[np.float64],
    repeat_weight: float,
    state: NDArray[np.uint64],
) -> NDArray[np.int64]:
    """Return (n) starts in `flags` for windows of `lengths`, `gc` and `repeat` shares (n each).

    Random places are tried until the best so far is within a tolerance that grows with the tries,
    so common compositions are matched exactly and rare ones as nearly as they occur. Counting a
    window's flags takes a few vector instructions, less than fetching them, so no running sums
    are built. Each window drawn is marked BLOCKED; the start is -1 if no free place turned up.
    """
    starts = np.full(len(lengths), -1, np.int64)
    for row in range(len(lengths)):
        length = lengths[row]
        if length > len(flags):
            continue
        least = np.inf
        for attempt in range(_TRIES):
            start = below(state, len(flags) - length + 1)
            if flags[start] & BLOCKED:
                continue
            window = flags[start : start + length]
            strong = masked = seen = np.int32(0)
            for at in range(len(window)):
                strong = np.int32(strong + (window[at] & GC))
                masked = np.int32(masked + (window[at] & REPEAT))
                seen = np.int32(seen | window[at])
            if seen & BLOCKED:
                continue
            distance = abs(strong / length - gc[row])
            distance += repeat_weight * abs(masked / (REPEAT * length) - repeat[row])
            if distance < least:
                least, starts[row] = distance, start
            if least <= _FIRST_TOLERANCE + _TOLERANCE_PER_TRY * attempt:
                break
        if starts[row] >= 0:
            for at in range(starts[row], starts[row] + length):
                flags[at] |= BLOCKED
    return starts
