"""Every window that loses no more than a budget against its motif's best score.

A cheap filter runs first. One byte stands for four bases and picks a table row of 64 bytes: what
those bases lose for 16 matrices, at each of the four places where a window can start among them.
Losses are scaled so that the budget is 254 and rounded down, so the filter never drops a hit; the
few windows that pass are scored exactly. A window of 13 costs four table rows per 64 windows, and
a single motif still fills eight lanes.

Scores are whole numbers here. Matrix `s` is `losses[first[s]:first[s + 1]]`, over A, C, G, T, N.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import bitmask, convert, load, maximum, popcount, splat, store, where

BANK = 16
LANES = 4 * BANK
STEP_BYTES = 256 * LANES
"""The size of the table for one step of four bases."""
MAX_BLOCK = 2**20
"""Window starts per call of `find_hits`."""
LOSS_BITS, MATRIX_BITS = 21, 21
"""A hit is one sortable integer: its start, then its matrix, then its loss."""
N_LOSS = 2**LOSS_BITS


@kernel
def loss_distribution(
    losses: NDArray[np.int32], frequencies: NDArray[np.float64], p_value: float
) -> NDArray[np.float64]:
    """P(loss <= d) of a random window, for every `d` where that is at most `p_value`.

    The columns of `(width, 5)` losses are convolved in turn. Small losses do not depend on large
    ones, so only a first stretch is computed, and doubled until it passes the p-value.
    """
    worst = 0
    for column in losses:
        worst += max(column[0], column[1], column[2], column[3])
    size = min(1024, worst + 1)
    while True:
        chance, following = np.zeros(size), np.zeros(size)
        chance[0] = 1.0
        for column in losses:
            following[:] = 0.0
            for base in range(4):
                shifted, frequency = following[column[base] :], frequencies[base]
                for d in range(len(shifted)):
                    shifted[d] += frequency * chance[d]
            chance, following = following, chance
        total = 0.0
        for d in range(size):
            total += chance[d]
            if total > p_value * (1 + 1e-9):
                return chance[:d]
            chance[d] = total
        if size > worst:
            return chance
        size = min(2 * size, worst + 1)


@kernel
def fill_tables(
    losses: NDArray[np.int32],
    first: NDArray[np.int64],
    budgets: NDArray[np.int64],
    banks: NDArray[np.int64],
    first_step: NDArray[np.int64],
    tables: NDArray[np.uint8],
) -> None:
    """Fill the filter of `(n, 16)` banks of matrices; -1 marks an unused place.

    Bank `b` has the steps from `first_step[b]` to `first_step[b + 1]`, of `STEP_BYTES` each.
    """
    scaled = np.empty((4, 4, LANES), np.int32)  # base of the step, letter, lane; 8 extra bits
    for bank in range(len(banks)):
        for step in range(first_step[bank], first_step[bank + 1]):
            for lane in range(LANES):
                s = banks[bank, lane % BANK]
                for k in range(4):
                    column = 4 * (step - first_step[bank]) + k - lane // BANK
                    for letter in range(4):
                        loss = 255 * 256 if s < 0 else 0
                        if s >= 0 and 0 <= column < first[s + 1] - first[s]:
                            loss = losses[first[s] + column, letter] * (254 * 256)
                            loss = min(loss // max(budgets[s], 1), 255 * 256)
                        scaled[k, letter, lane] = loss
            for word in range(256):
                total = splat(np.int32(0), LANES)
                for k in range(4):
                    total += load(scaled, (4 * k + (word >> 2 * k & 3)) * LANES, LANES)
                total = where(total < 255 * 256, total >> 8, 255)
                store(tables, step * STEP_BYTES + word * LANES, convert(total, np.uint8))


@inline
def spend(left: int, tables: NDArray[np.uint8], row: int) -> int:
    """Subtract a table row, stopping at zero; LLVM makes one instruction of it."""
    loss = load(tables, row, LANES)
    return maximum(left, loss) - loss


@inline
def _table_rows(codes: NDArray[np.uint8], count: int) -> NDArray[np.uint16]:
    """Where each group of four bases has its row. N, and what lies past the end, reads as A."""
    rows = np.zeros(count, np.uint16)
    whole = min(count, len(codes) // 4)
    for i in range(whole):
        at = np.uint64(4 * i)
        low = codes[at] & 3 | (codes[at + np.uint64(1)] & 3) << 2
        high = codes[at + np.uint64(2)] & 3 | (codes[at + np.uint64(3)] & 3) << 2
        rows[i] = (low | high << 4) * LANES
    for p in range(4 * whole, min(len(codes), 4 * count)):
        rows[whole] += ((codes[p] & 3) << 2 * (p % 4)) * LANES
    return rows


@kernel
def find_hits(
    codes: NDArray[np.uint8],
    starts: int,
    losses: NDArray[np.int32],
    first: NDArray[np.int64],
    budgets: NDArray[np.int64],
    banks: NDArray[np.int64],
    first_step: NDArray[np.int64],
    tables: NDArray[np.uint8],
    hits: NDArray[np.int64],
) -> int:
    """Put the hits that begin in `codes[:starts]` into `hits`, unsorted, and count them.

    If the count is above `len(hits)`, the surplus was not stored.
    """
    groups = (starts + 3) // 4
    most_steps = 0
    for bank in range(len(banks)):
        most_steps = max(most_steps, first_step[bank + 1] - first_step[bank])
    rows = _table_rows(codes, groups + most_steps + 4)
    passed = np.empty(groups + 4, np.uint64)
    places = np.empty(groups + 4, np.int32)
    found = 0
    for bank in range(len(banks)):
        steps = first_step[bank + 1] - first_step[bank]
        table = tables[first_step[bank] * STEP_BYTES :]
        waiting = np.uint64(0)
        for group in range(0, groups, 4):
            a = b = c = d = splat(np.uint8(255), LANES)
            for step in range(steps):
                at, base = np.uint64(group + step), step * STEP_BYTES
                a = spend(a, table, base + rows[at])
                b = spend(b, table, base + rows[at + np.uint64(1)])
                c = spend(c, table, base + rows[at + np.uint64(2)])
                d = spend(d, table, base + rows[at + np.uint64(3)])
            if bitmask((a | b | c | d) != 0):
                masks = bitmask(a != 0), bitmask(b != 0), bitmask(c != 0), bitmask(d != 0)
                for k in range(4):
                    passed[waiting], places[waiting] = masks[k], 4 * (group + k)
                    waiting += np.uint64(masks[k] != 0)
        for i in range(waiting):
            mask = passed[i]
            while mask:
                lane = np.int64(popcount(~mask & (mask - np.uint64(1))))
                mask &= mask - np.uint64(1)
                start, s = places[i] + lane // BANK, banks[bank, lane % BANK]
                width = first[s + 1] - first[s]
                if start >= starts or start + width > len(codes):
                    continue
                loss = 0
                for k in range(width):
                    loss += losses[np.uint64(first[s] + k), codes[np.uint64(start + k)]]
                if loss <= budgets[s]:
                    if found < len(hits):
                        hits[found] = (start << MATRIX_BITS | s) << LOSS_BITS | loss
                    found += 1
    return found


@kernel
def place_hits(
    hits: NDArray[np.int64], block_start: int, offsets: NDArray[np.int64], first: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Unpack sorted hits to `(4, n)`: sequence, start in it, matrix and loss.

    Windows that run from one sequence into the next are dropped.
    """
    placed = np.empty((4, len(hits)), np.int64)
    row = kept = 0
    for hit in hits:
        start = block_start + (hit >> (LOSS_BITS + MATRIX_BITS))
        s = hit >> LOSS_BITS & (2**MATRIX_BITS - 1)
        while offsets[row + 1] <= start:
            row += 1
        if start + first[s + 1] - first[s] <= offsets[row + 1]:
            placed[0, kept], placed[1, kept] = row, start - offsets[row]
            placed[2, kept], placed[3, kept] = s, hit & (N_LOSS - 1)
            kept += 1
    return placed[:, :kept]
