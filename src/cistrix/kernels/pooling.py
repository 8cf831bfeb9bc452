"""Batch normalisation, ReLU and max pooling by two in one pass, with its gradient.

Values are ``(n, length, channels)`` with channels in multiples of 64. The work is bound by memory,
so nothing between the input and the pooled output is stored.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import load, maximum, splat, store, where
from cistrix.kernels.memory import aligned
from cistrix.kernels.strided import LANES, Floats


def moments(values: Floats) -> NDArray[np.float64]:
    """``(2, channels)``: the sum of the values and of their squares."""
    sums = np.empty((len(values), 2, values.shape[2]), np.float32)
    _moments(values, sums)
    return sums.sum(axis=0, dtype=np.float64)


def pool(values: Floats, affine: Floats) -> Floats:
    """The greatest of zero and each two rows of ``values * affine[0] + affine[1]``."""
    n, length, channels = values.shape
    out = aligned((n, length // 2, channels))
    _pool(values, affine, out)
    return out


def affine_gradient(values: Floats, affine: Floats, gradient: Floats) -> NDArray[np.float64]:
    """The ``(2, channels)`` gradient of ``affine``, from that of :func:`pool`."""
    sums = np.empty((len(values), 2, values.shape[2]), np.float32)
    _affine_gradient(values, affine, gradient, sums)
    return sums.sum(axis=0, dtype=np.float64)


def values_gradient(values: Floats, affine: Floats, gradient: Floats, extra: Floats) -> Floats:
    """The gradient of ``values``, plus ``values * extra[0] + extra[1]`` by way of the moments."""
    out = aligned(values.shape)
    _values_gradient(values, affine, gradient, extra, out)
    return out


@kernel
def _moments(values: Floats, sums: Floats) -> None:
    n, length, channels = values.shape
    for i in range(n):
        for c in range(0, channels, LANES):
            total = squares = splat(np.float32(0), LANES)
            for p in range(length):
                value = load(values, (i * length + p) * channels + c, LANES)
                total, squares = total + value, squares + value * value
            store(sums, 2 * i * channels + c, total)
            store(sums, (2 * i + 1) * channels + c, squares)


@kernel
def _pool(values: Floats, affine: Floats, out: Floats) -> None:
    n, length, channels = values.shape
    for i in range(n):
        for p in range(length // 2):
            for c in range(0, channels, LANES):
                at, scale = (i * length + 2 * p) * channels + c, load(affine, c, LANES)
                even, odd = load(values, at, LANES), load(values, at + channels, LANES)
                top = maximum(even * scale, odd * scale) + load(affine, channels + c, LANES)
                # Written so that a NaN passes on, for the training loop to notice.
                store(out, (i * (length // 2) + p) * channels + c, where(top < 0, 0, top))


@inline
def _route(values: Floats, affine: Floats, gradient: Floats, i: int, p: int, c: int) -> tuple:
    """The two rows under an output, and the share of its gradient that each receives."""
    _, length, channels = values.shape
    at, scale = (i * length + 2 * p) * channels + c, load(affine, c, LANES)
    even, odd = load(values, at, LANES), load(values, at + channels, LANES)
    top = maximum(even * scale, odd * scale) + load(affine, channels + c, LANES)
    amount = where(top > 0, load(gradient, (i * (length // 2) + p) * channels + c, LANES), 0)
    to_odd = where(odd * scale > even * scale, amount, 0)
    return even, odd, amount - to_odd, to_odd


@kernel
def _affine_gradient(values: Floats, affine: Floats, gradient: Floats, sums: Floats) -> None:
    n, length, channels = values.shape
    for i in range(n):
        for c in range(0, channels, LANES):
            of_scale = of_shift = splat(np.float32(0), LANES)
            for p in range(length // 2):
                even, odd, to_even, to_odd = _route(values, affine, gradient, i, p, c)
                of_scale += even * to_even + odd * to_odd
                of_shift += to_even + to_odd
            store(sums, 2 * i * channels + c, of_scale)
            store(sums, (2 * i + 1) * channels + c, of_shift)


@kernel
def _values_gradient(
    values: Floats, affine: Floats, gradient: Floats, extra: Floats, out: Floats
) -> None:
    n, length, channels = values.shape
    for i in range(n):
        for c in range(0, channels, LANES):
            scale = load(affine, c, LANES)
            slope, offset = load(extra, c, LANES), load(extra, channels + c, LANES)
            for p in range(length // 2):
                even, odd, to_even, to_odd = _route(values, affine, gradient, i, p, c)
                at = (i * length + 2 * p) * channels + c
                store(out, at, to_even * scale + even * slope + offset)
                store(out, at + channels, to_odd * scale + odd * slope + offset)
            if length % 2:
                at = ((i + 1) * length - 1) * channels + c
                store(out, at, load(values, at, LANES) * slope + offset)
