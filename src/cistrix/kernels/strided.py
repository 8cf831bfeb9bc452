"""Strided convolutions over long regions, channels last, with their gradients.

Channels come in multiples of 64, which are handled as one SIMD value. Each call runs on one
thread: the caller gives each thread some regions, which then stay in that core's cache.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import load, splat, store
from cistrix.kernels.memory import aligned

LANES = 64
STRIDE = 4
_WORDS = 5**STRIDE

Floats = NDArray[np.float32]


def word_table(weights: Floats) -> Floats:
    """From ``(width, 5, 64)`` weights: the ``(width / 4, 625, 64)`` sums over each 4-mer."""
    table = aligned((len(weights) // STRIDE, _WORDS, LANES))
    _fill_table(weights, table)
    return table


def sum_word_rows(codes: NDArray[np.uint8], table: Floats) -> Floats:
    """Convolve ``(n, length)`` bases with a stride of four, at one vector addition per 4-mer."""
    out = aligned((len(codes), codes.shape[1] // STRIDE - len(table) + 1, LANES))
    _sum_rows(codes, table, out)
    return out


def weights_gradient(codes: NDArray[np.uint8], gradient: Floats) -> Floats:
    """The gradient of the weights of :func:`word_table`, from that of :func:`sum_word_rows`."""
    steps = codes.shape[1] // STRIDE - gradient.shape[1] + 1
    weights = np.zeros((steps * STRIDE, 5, LANES), np.float32)
    _add_to_weights(codes, gradient, aligned((steps, _WORDS, LANES)), weights)
    return weights


def mix_tiles(values: Floats, matrix: Floats, step: int, tiles: int, fold: int = 1) -> Floats:
    """``out[k, i, t] = sum(matrix[k, j] * rows[i, t * step + j])``, with zeros past the last row.

    ``values`` is ``(n, length, channels)``, and a row is ``fold`` of its positions side by side.
    The result is ``(len(matrix), n, tiles, fold * channels)``.
    """
    out = aligned((len(matrix), len(values), tiles, fold * values.shape[2]))
    _mix(values.reshape(len(values), -1), matrix, step, out)
    return out


def unmix_tiles(mixed: Floats, matrix: Floats, step: int, length: int, fold: int = 1) -> Floats:
    """The transpose of :func:`mix_tiles`: ``(n, length, channels)`` values from their tiles."""
    n, channels = mixed.shape[1], mixed.shape[3] // fold
    flat = aligned((n, length * channels))
    _unmix(mixed, matrix, step, flat)
    return flat.reshape(n, length, channels)


@inline
def _weight_at(step: int, word: int, place: int) -> int:
    """The flat index of the weights of one base of a 4-mer."""
    return ((step * STRIDE + place) * 5 + word // 5 ** (STRIDE - 1 - place) % 5) * LANES


@inline
def _index_words(bases: NDArray[np.uint8], words: NDArray[np.int64]) -> None:
    for w in range(len(words)):
        at = w * STRIDE
        word = bases[at] * 125 + bases[at + 1] * 25 + bases[at + 2] * 5 + bases[at + 3]
        words[w] = word * LANES


@kernel
def _fill_table(weights: Floats, table: Floats) -> None:
    for step in range(len(table)):
        for word in range(_WORDS):
            total = splat(np.float32(0), LANES)
            for place in range(STRIDE):
                total += load(weights, _weight_at(step, word, place), LANES)
            store(table, (step * _WORDS + word) * LANES, total)


@kernel
def _sum_rows(codes: NDArray[np.uint8], table: Floats, out: Floats) -> None:
    n, positions, _ = out.shape
    words = np.empty(codes.shape[1] // STRIDE, np.int64)
    for i in range(n):
        _index_words(codes[i], words)
        for p in range(positions):
            total = splat(np.float32(0), LANES)
            for step in range(len(table)):
                total += load(table, step * _WORDS * LANES + words[p + step], LANES)
            store(out, (i * positions + p) * LANES, total)


@kernel
def _add_to_weights(
    codes: NDArray[np.uint8], gradient: Floats, table: Floats, weights: Floats
) -> None:
    n, positions, _ = gradient.shape
    words = np.empty(codes.shape[1] // STRIDE, np.int64)
    table[:] = 0
    for i in range(n):
        _index_words(codes[i], words)
        for p in range(positions):
            amount = load(gradient, (i * positions + p) * LANES, LANES)
            for step in range(len(table)):
                at = step * _WORDS * LANES + words[p + step]
                store(table, at, load(table, at, LANES) + amount)
    for step in range(len(table)):
        for word in range(_WORDS):
            amount = load(table, (step * _WORDS + word) * LANES, LANES)
            for place in range(STRIDE):
                at = _weight_at(step, word, place)
                store(weights, at, load(weights, at, LANES) + amount)


@kernel
def _mix(rows: Floats, matrix: Floats, step: int, out: Floats) -> None:
    points, n, tiles, channels = out.shape
    length = rows.shape[1] // channels
    for i in range(n):
        for tile in range(tiles):
            first = i * rows.shape[1] + tile * step * channels
            for k in range(points):
                for c in range(0, channels, LANES):
                    total = splat(np.float32(0), LANES)
                    for j in range(min(matrix.shape[1], length - tile * step)):
                        total += load(rows, first + j * channels + c, LANES) * matrix[k, j]
                    store(out, ((k * n + i) * tiles + tile) * channels + c, total)


@kernel
def _unmix(mixed: Floats, matrix: Floats, step: int, out: Floats) -> None:
    points, n, tiles, channels = mixed.shape
    length = out.shape[1] // channels
    for i in range(n):
        out[i] = 0
        for tile in range(tiles):
            for j in range(min(matrix.shape[1], length - tile * step)):
                for c in range(0, channels, LANES):
                    at = i * out.shape[1] + (tile * step + j) * channels + c
                    total = load(out, at, LANES)
                    for k in range(points):
                        source = ((k * n + i) * tiles + tile) * channels + c
                        total += load(mixed, source, LANES) * matrix[k, j]
                    store(out, at, total)


@kernel
def add_token_rows(tokens: NDArray[np.int16], table: Floats, out: Floats) -> None:
    """``out[i, p] += sum(table[tokens[i, p + s], s] for s in steps)``; negative tokens are padding.

    ``table`` is ``(tokens, steps, 64)``, so the rows that one token adds lie side by side.
    """
    (n, positions, _), steps = out.shape, table.shape[1]
    for i in range(n):
        for t in range(tokens.shape[1]):
            if tokens[i, t] >= 0:
                for step in range(max(0, t - positions + 1), min(steps, t + 1)):
                    at = (i * positions + t - step) * LANES
                    row = load(table, (tokens[i, t] * steps + step) * LANES, LANES)
                    store(out, at, load(out, at, LANES) + row)


@kernel
def add_to_token_rows(tokens: NDArray[np.int16], table: Floats, gradient: Floats) -> None:
    """The transpose of :func:`add_token_rows`: adds the output's gradient to ``table``."""
    (n, positions, _), steps = gradient.shape, table.shape[1]
    for i in range(n):
        for t in range(tokens.shape[1]):
            if tokens[i, t] >= 0:
                for step in range(max(0, t - positions + 1), min(steps, t + 1)):
                    at = (tokens[i, t] * steps + step) * LANES
                    amount = load(gradient, (i * positions + t - step) * LANES, LANES)
                    store(table, at, load(table, at, LANES) + amount)
