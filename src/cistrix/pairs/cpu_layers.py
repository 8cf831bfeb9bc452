"""The two stages of M1 and M2 on the CPU: the same function as torch's layers, with less work.

Activations are ``(regions, positions, channels)``. Each function takes one tensor per group of
regions of equal length.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cistrix.core.threads import spread
from cistrix.kernels import pooling, strided
from cistrix.kernels.strided import STRIDE, Floats

WIDTH = 24
_TAPS = WIDTH // STRIDE
_TILE = 8
# Toom-Cook points evenly spaced in angle, which keeps the relative rounding error near 1e-5.
# The thirteenth is infinity.
_POINTS = np.tan(np.pi * np.arange(-5.5, 6) / 13)


def _powers(count: int) -> np.ndarray:
    return np.vstack([np.vander(_POINTS, count, increasing=True), np.eye(count)[-1]])


_TO_INPUT = np.ascontiguousarray(np.linalg.inv(_powers(_TILE + _TAPS - 1)).T, np.float32)
_TO_FILTER = torch.tensor(_powers(_TAPS), dtype=torch.float32)
_TO_OUTPUT = _powers(_TILE).astype(np.float32)


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


def convolve_bases(groups: list[Tensor], layer: nn.Conv1d) -> list[Tensor]:
    """The first convolution, from base codes: six table rows per position, one per 4-mer."""
    return list(_WordRows.apply(layer.weight, *groups))


class _WordRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, *groups: Tensor) -> Any:
        ctx.groups = [_array(codes) for codes in groups]
        table = strided.word_table(_array(weight.permute(2, 1, 0)))
        return tuple(torch.from_numpy(strided.sum_word_rows(codes, table)) for codes in ctx.groups)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        parts = map(strided.weights_gradient, ctx.groups, map(_array, gradients))
        total = torch.from_numpy(np.sum(list(parts), axis=0))
        return total.permute(2, 1, 0), *[None] * len(gradients)


def convolve_features(groups: list[Tensor], layer: nn.Conv1d) -> list[Tensor]:
    """The second convolution, by Winograd's minimal filtering.

    Four positions side by side make it a convolution of width 6 and stride 1, of which eight
    outputs take 13 matrix products in place of 48.
    """
    taps = layer.weight.permute(2, 1, 0).reshape(_TAPS, -1)
    filters = (_TO_FILTER @ taps).view(len(_TO_FILTER), -1, layer.out_channels)
    return [_MinimalFiltering.apply(group, filters) for group in groups]


def _products(left: Floats, right: Floats) -> Floats:
    """``left[k] @ right[k]``, each whole on one thread so that its rounding is always the same."""
    out = strided.aligned((len(left), left.shape[1], right.shape[2]))
    spread(lambda low, high: np.matmul(left[low:high], right[low:high], out[low:high]), len(out), 3)
    return out


class _MinimalFiltering(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, filters: Tensor) -> Tensor:
        n, length, _ = ctx.shape = values.shape
        outputs = length // STRIDE - _TAPS + 1
        tiles = -(-outputs // _TILE)
        ctx.filters = _array(filters)
        mixed = strided.mix_tiles(_array(values), _TO_INPUT, _TILE, tiles, STRIDE)
        ctx.mixed = mixed.reshape(len(mixed), n * tiles, -1)
        products = _products(ctx.mixed, ctx.filters).reshape(len(mixed), n, tiles, -1)
        return torch.from_numpy(strided.unmix_tiles(products, _TO_OUTPUT, _TILE, outputs))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        n, length, _ = ctx.shape
        points, rows, _ = ctx.mixed.shape
        of_products = strided.mix_tiles(_array(gradient), _TO_OUTPUT, _TILE, rows // n)
        of_products = of_products.reshape(points, rows, -1)
        of_filters = _products(ctx.mixed.swapaxes(1, 2), of_products)
        of_mixed = _products(of_products, ctx.filters.swapaxes(1, 2))
        of_mixed = of_mixed.reshape(points, n, rows // n, -1)
        of_values = strided.unmix_tiles(of_mixed, _TO_INPUT, _TILE, length, STRIDE)
        return torch.from_numpy(of_values), torch.from_numpy(of_filters)


def normalise_and_pool(groups: list[Tensor], layer: nn.BatchNorm1d) -> list[Tensor]:
    """Batch normalisation over all the groups together, ReLU, and max pooling by two."""
    return list(_NormaliseAndPool.apply(layer, layer.weight, layer.bias, *groups))


class _NormaliseAndPool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, layer: Any, weight: Tensor, bias: Tensor, *groups: Tensor) -> Any:
        ctx.groups = [_array(group) for group in groups]
        ctx.rows = rows = sum(group.shape[0] * group.shape[1] for group in groups)
        ctx.training = layer.training
        mean, variance = layer.running_mean.numpy(), layer.running_var.numpy()
        if layer.training:
            new_mean, squares = np.sum([pooling.moments(g) for g in ctx.groups], axis=0) / rows
            new_variance = np.maximum(squares - new_mean**2, 0)
            mean += layer.momentum * (new_mean - mean)
            variance += layer.momentum * (new_variance * rows / (rows - 1) - variance)
            mean, variance = new_mean, new_variance
        ctx.mean, ctx.spread = mean, np.sqrt(variance + layer.eps)
        scale = _array(weight) / ctx.spread
        ctx.affine = np.array([scale, _array(bias) - mean * scale], np.float32)
        return tuple(torch.from_numpy(pooling.pool(group, ctx.affine)) for group in ctx.groups)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        parts = [(g, ctx.affine, _array(d)) for g, d in zip(ctx.groups, gradients, strict=True)]
        of_scale, of_bias = np.sum([pooling.affine_gradient(*part) for part in parts], axis=0)
        of_weight = (of_scale - ctx.mean * of_bias) / ctx.spread
        share = -ctx.affine[0] * ctx.training / ctx.rows
        slope = share * of_weight / ctx.spread
        extra = np.array([slope, share * of_bias - slope * ctx.mean], np.float32)
        of_groups = [pooling.values_gradient(*part, extra) for part in parts]
        results = [of_weight.astype(np.float32), of_bias.astype(np.float32), *of_groups]
        return None, *map(torch.from_numpy, results)
