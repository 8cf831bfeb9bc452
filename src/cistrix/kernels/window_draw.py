"""Draws windows of a wanted composition from a stretch of genome.

Candidate places are sorted into a grid by their GC and CpG, and each wanted window looks outwards
from its own cell. So a rare composition, such as a CpG island's, is found as fast as a common one.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.splitmix import below

GC, REPEAT, BLOCKED, CPG = 1, 2, 4, 8
"""The flags of a base. CPG marks the C."""

_CELL = 0.01  # Of distance, in which a point of CpG counts as two of GC.
_CPG_WEIGHT = 2.0
CONTEXT = 500
"""Bases around a window that are matched too, which tells an island from a spot rich in CpG."""
_CONTEXT_SLACK, _CONTEXT_WEIGHT = 0.02, 0.25
_SIDE = 101
_TRIES = 2000
_FIRST_TOLERANCE = 0.004
_TOLERANCE_PER_TRY = 4e-5


@inline
def _measure(flags: NDArray[np.uint8], start: int, length: int) -> tuple[bool, float, float, float]:
    """Whether a window is free, and its shares of GC, of CpG (weighted) and of repeats."""
    window = flags[start : start + length]
    strong = cpg = masked = seen = np.int32(0)
    for at in range(len(window)):
        strong = np.int32(strong + (window[at] & GC))
        cpg = np.int32(cpg + (window[at] & CPG))
        masked = np.int32(masked + (window[at] & REPEAT))
        seen = np.int32(seen | window[at])
    if start < 0 or len(window) < length:
        return False, 0.0, 0.0, 0.0
    pairs = (cpg - (window[-1] & CPG)) / CPG / max(length - 1, 1)
    return not seen & BLOCKED, strong / length, _CPG_WEIGHT * pairs, masked / (REPEAT * length)


@inline
def _context_distance(flags: NDArray[np.uint8], middle: int, gc: float, cpg: float) -> float:
    length = middle * 0 + CONTEXT  # A literal would have `_measure` compiled a second time.
    _, own_gc, own_cpg, _ = _measure(flags, max(middle - CONTEXT // 2, 0), length)
    gaps = abs(own_gc - gc) / 2, abs(own_cpg - _CPG_WEIGHT * cpg)
    return _CONTEXT_WEIGHT * (max(gaps[0] - _CONTEXT_SLACK, 0) + max(gaps[1] - _CONTEXT_SLACK, 0))


@inline
def _bin(share: float) -> int:
    return min(int(share / _CELL + 0.5), _SIDE - 1)


def draw_windows(
    flags: NDArray[np.uint8],
    middles: NDArray[np.int64],
    lengths: NDArray[np.int64],
    wanted: NDArray[np.float64],
    repeat_weight: float,
    state: NDArray[np.uint64],
) -> NDArray[np.int64]:
    """Return (n) starts in `flags` for windows of like `lengths` around some of the `middles`.

    `wanted` is (n, 5): the shares of GC, CpG and repeats, then of GC and CpG in the context, or NaN
    if that is unknown. Candidates are tried at random, nearest cell first, until the best so far
    is within a tolerance that grows with the tries. Each window drawn is marked BLOCKED; the start
    is -1 if no candidate is free.
    """
    cells = np.empty(len(middles), np.int16)
    _find_cells(flags, middles, lengths.sum() // len(lengths), cells)
    left = np.bincount(cells, minlength=_SIDE**2 + 1)
    places = middles[::-1][np.argsort(cells[::-1], kind="stable")]
    starts = np.full(len(lengths), -1, np.int64)
    grid = places, np.cumsum(left) - left, left
    _draw(flags, grid, lengths, wanted, repeat_weight, state, starts)
    return starts


@kernel
def _find_cells(
    flags: NDArray[np.uint8], middles: NDArray[np.int64], length: int, cells: NDArray[np.int16]
) -> None:
    for i in range(len(middles)):
        free, gc, cpg, _ = _measure(flags, middles[i] - length // 2, length)
        cells[i] = _bin(gc) * _SIDE + _bin(cpg) if free else _SIDE**2


@kernel
def _draw(
    flags: NDArray[np.uint8],
    grid: tuple,
    lengths: NDArray[np.int64],
    wanted: NDArray[np.float64],
    repeat_weight: float,
    state: NDArray[np.uint64],
    starts: NDArray[np.int64],
) -> None:
    """`grid` has the candidates in the order of their cells, and each cell's first and number."""
    places, first, left = grid
    for row in range(len(lengths)):
        length, own_gc, own_cpg = lengths[row], wanted[row, 0], _CPG_WEIGHT * wanted[row, 1]
        least, tries = np.inf, 0
        for ring in range(2 * _SIDE):
            if least <= (ring - 1) * _CELL + _FIRST_TOLERANCE or tries >= _TRIES:
                break
            turn = below(state, max(4 * ring, 1))  # So that no direction is favoured.
            for step in range(max(4 * ring, 1)):
                around = (step + turn) % max(4 * ring, 1) - 2 * ring
                across = ring - abs(around)
                x, y = _bin(own_gc) + across, _bin(own_cpg) + np.sign(around) * (ring - abs(across))
                if not (0 <= x < _SIDE and 0 <= y < _SIDE):
                    continue
                cell = x * _SIDE + y
                for _ in range(min(left[cell], _TRIES // 4)):
                    at = first[cell] + below(state, left[cell])
                    start = places[at] - length // 2
                    free, gc, cpg, masked = _measure(flags, start, length)
                    if not free:
                        left[cell] -= 1
                        places[at] = places[first[cell] + left[cell]]
                        continue
                    tries += 1
                    distance = abs(gc - own_gc) + abs(cpg - own_cpg)
                    distance += repeat_weight * abs(masked - wanted[row, 2])
                    if distance < least and length < CONTEXT and not np.isnan(wanted[row, 3]):
                        distance += _context_distance(
                            flags, places[at], wanted[row, 3], wanted[row, 4]
                        )
                    if distance < least:
                        least, starts[row] = distance, start
                    if least <= _FIRST_TOLERANCE + _TOLERANCE_PER_TRY * tries:
                        tries = _TRIES
                    if tries >= _TRIES:
                        break
                if tries >= _TRIES:
                    break
        if starts[row] >= 0:
            for at in range(starts[row], starts[row] + length):
                flags[at] |= BLOCKED
