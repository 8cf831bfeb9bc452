"""The best hit of a network's filter bank, and its gradient, in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

_WINDOWS = 32
_FILTERS = 32
_ROWS = 128


@triton.jit
def _best_hits(
    codes: tl.tensor,
    starts: tl.tensor,
    stops: tl.tensor,
    table: tl.tensor,
    score: tl.tensor,
    position: tl.tensor,
    filters: tl.tensor,
    WIDTH: tl.constexpr,
    WINDOWS: tl.constexpr,
    FILTERS: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    bank = tl.program_id(1) * FILTERS + tl.arange(0, FILTERS)
    real = bank < filters
    start = tl.load(starts + row)
    windows = (tl.load(stops + row) - start).to(tl.int32) - WIDTH + 1
    best = tl.full((WINDOWS, FILTERS), float("-inf"), tl.float32)
    place = tl.zeros((WINDOWS, FILTERS), tl.int32)
    first = 0
    while first < windows:
        window = first + tl.arange(0, WINDOWS)
        inside = window < windows
        total = tl.zeros((WINDOWS, FILTERS), tl.float32)
        for column in tl.static_range(WIDTH):
            base = tl.load(codes + start + window + column, inside, 4).to(tl.int32)[:, None]
            total += tl.load(
                table + (column * 4 + base) * filters + bank[None, :], (base < 4) & real[None, :], 0
            )
        better = (total > best) & inside[:, None]
        best = tl.where(better, total, best)
        place = tl.where(better, window[:, None], place)
        first += WINDOWS
    top = tl.max(best, 0)
    earliest = tl.min(tl.where(best == top[None, :], place, windows - 1), 0)
    tl.store(score + row * filters + bank, top, real)
    tl.store(position + row * filters + bank, earliest, real)


@triton.jit(do_not_specialize=["rows"])
def _gradient(
    codes: tl.tensor,
    starts: tl.tensor,
    position: tl.tensor,
    gradient: tl.tensor,
    summed: tl.tensor,
    rows: tl.tensor,
    filters: tl.tensor,
    WIDTH: tl.constexpr,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    which = tl.program_id(0)
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    letter = tl.arange(0, 4)
    total = tl.zeros((ROWS, COLUMNS, 4), tl.float32)
    first = 0
    while first < rows:
        row = (first + tl.arange(0, ROWS)).to(tl.int64)
        real = row < rows
        hit = tl.load(starts + row, real, 0) + tl.load(position + row * filters + which, real, 0)
        slope = tl.load(gradient + row * filters + which, real, 0)
        inside = real[:, None] & (column < WIDTH)[None, :]
        base = tl.load(codes + hit[:, None] + column[None, :], inside, 4)
        total += tl.where(base[:, :, None] == letter[None, None, :], slope[:, None, None], 0.0)
        first += ROWS
    cell = (which * WIDTH + column[:, None]) * 4 + letter[None, :]
    tl.store(summed + cell, tl.sum(total, 0), (column < WIDTH)[:, None])


def gpu_best_hits(
    codes: Tensor, starts: Tensor, stops: Tensor, weights: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the best score and its first position, each (n, filters).

    `weights` is (filters, width, 4) and N scores zero. Every sequence must hold a whole window.
    A base picks one row of weights for all the filters, so no one-hot input is ever made.
    """
    filters, width, _ = weights.shape
    score = weights.new_empty((len(starts), filters))
    position = torch.empty_like(score, dtype=torch.int32)
    table = weights.permute(1, 2, 0).contiguous()
    _best_hits[len(starts), triton.cdiv(filters, _FILTERS)](
        codes, starts, stops, table, score, position, filters, width, _WINDOWS, _FILTERS
    )
    return score, position


def gpu_best_hits_gradient(
    codes: Tensor, starts: Tensor, position: Tensor, gradient: Tensor, width: int
) -> Tensor:
    """Sum `gradient` (n, filters) over the bases of each best window, into (filters, width, 4).

    One program owns each cell of the result, so the sums need no atomics and are repeatable.
    """
    rows, filters = gradient.shape
    summed = gradient.new_empty((filters, width, 4))
    columns = 8
    _gradient[filters, triton.cdiv(width, columns)](
        codes, starts, position, gradient, summed, rows, filters, width, columns, _ROWS
    )
    return summed
