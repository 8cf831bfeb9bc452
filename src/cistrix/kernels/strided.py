"""Strided convolutions over long regions, channels last, with their gradients.

Channels come in multiples of 64, which are handled as one SIMD value. Sums over regions are
taken in groups of a fixed size, so the results do not depend on the thread count.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import map_threads, spread
from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import load, splat, store

LANES = 64
_GROUP = 16
_GRAIN = 8

Floats = NDArray[np.float32]


def sum_word_rows(words: NDArray[np.int16], table: Floats) -> Floats:
    """``out[i, p] = sum(table[s, words[i, p + s]] for s in steps)``.

    ``words`` is ``(n, length)`` and ``table`` is ``(steps, words, 64)``. A convolution of one-hot
    bases whose stride is the word length costs one vector addition per word this way.
    """
    out = np.empty((len(words), words.shape[1] - len(table) + 1, LANES), np.float32)
    spread(lambda low, high: _sum_rows(words[low:high], table, out[low:high]), len(out), _GRAIN)
    return out


def sum_word_rows_gradient(words: NDArray[np.int16], gradient: Floats, size: int) -> Floats:
    """The gradient of a table of ``size`` words, from that of :func:`sum_word_rows`."""

    def work(low: int) -> Floats:
        table = np.zeros((words.shape[1] - gradient.shape[1] + 1, size, LANES), np.float32)
        _add_to_rows(words[low : low + _GROUP], gradient[low : low + _GROUP], table)
        return table

    total, *others = map_threads(work, range(0, len(words), _GROUP))
    for other in others:
        total += other
    return total


def mix_tiles(values: Floats, matrix: Floats, step: int, tiles: int, fold: int = 1) -> Floats:
    """``out[k, i, t] = sum(matrix[k, j] * rows[i, t * step + j])``, with zeros past the last row.

    ``values`` is ``(n, length, channels)``, and a row is ``fold`` of its positions side by side.
    The result is ``(len(matrix), n, tiles, fold * channels)``.
    """
    out = np.empty((len(matrix), len(values), tiles, fold * values.shape[2]), np.float32)
    flat = values.reshape(len(values), -1)
    spread(lambda low, high: _mix(flat, matrix, step, out, low, high), len(values), _GRAIN)
    return out


def unmix_tiles(mixed: Floats, matrix: Floats, step: int, length: int, fold: int = 1) -> Floats:
    """The transpose of :func:`mix_tiles`: ``(n, length, channels)`` values from their tiles."""
    n, channels = mixed.shape[1], mixed.shape[3] // fold
    flat = np.zeros((n, length * channels), np.float32)
    spread(lambda low, high: _unmix(mixed, matrix, step, flat, low, high), n, _GRAIN)
    return flat.reshape(n, length, channels)


@kernel
def _sum_rows(words: NDArray[np.int16], table: Floats, out: Floats) -> None:
    n, positions, _ = out.shape
    steps, size, _ = table.shape
    for i in range(n):
        for p in range(positions):
            total = splat(np.float32(0), LANES)
            for step in range(steps):
                total += load(table, (step * size + words[i, p + step]) * LANES, LANES)
            store(out, (i * positions + p) * LANES, total)


@kernel
def _add_to_rows(words: NDArray[np.int16], gradient: Floats, table: Floats) -> None:
    n, positions, _ = gradient.shape
    steps, size, _ = table.shape
    for i in range(n):
        for p in range(positions):
            amount = load(gradient, (i * positions + p) * LANES, LANES)
            for step in range(steps):
                at = (step * size + words[i, p + step]) * LANES
                store(table, at, load(table, at, LANES) + amount)


@kernel
def _mix(rows: Floats, matrix: Floats, step: int, out: Floats, low: int, high: int) -> None:
    points, n, tiles, channels = out.shape
    length = rows.shape[1] // channels
    for i in range(low, high):
        for tile in range(tiles):
            first = i * rows.shape[1] + tile * step * channels
            for k in range(points):
                for c in range(0, channels, LANES):
                    total = splat(np.float32(0), LANES)
                    for j in range(min(matrix.shape[1], length - tile * step)):
                        total += load(rows, first + j * channels + c, LANES) * matrix[k, j]
                    store(out, ((k * n + i) * tiles + tile) * channels + c, total)


@kernel
def _unmix(mixed: Floats, matrix: Floats, step: int, out: Floats, low: int, high: int) -> None:
    points, n, tiles, channels = mixed.shape
    length = out.shape[1] // channels
    for i in range(low, high):
        for tile in range(tiles):
            for j in range(min(matrix.shape[1], length - tile * step)):
                for c in range(0, channels, LANES):
                    at = i * out.shape[1] + (tile * step + j) * channels + c
                    total = load(out, at, LANES)
                    for k in range(points):
                        source = ((k * n + i) * tiles + tile) * channels + c
                        total += load(mixed, source, LANES) * matrix[k, j]
                    store(out, at, total)
