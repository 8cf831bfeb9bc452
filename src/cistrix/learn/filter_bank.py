"""Convolution with global max pooling as one layer that reads base codes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cistrix.dna.sequences import Sequences
from cistrix.kernels.best_hit import best_hits, best_hits_gradient


@dataclass(frozen=True)
class Spans:
    """Sequences on a device: sequence i is `codes[starts[i]:stops[i]]`."""

    codes: Tensor
    starts: Tensor
    stops: Tensor

    @classmethod
    def of(cls, sequences: Sequences, device: torch.device) -> Self:
        """Put `sequences` on `device`. On the CPU their codes are shared, not copied."""
        codes = torch.from_numpy(np.require(sequences.codes, requirements=["C", "W"])).to(device)
        offsets = torch.tensor(sequences.offsets, dtype=torch.int64, device=device)
        # A copy is aligned in memory; Triton would compile its kernels again for a view.
        return cls(codes, offsets[:-1], offsets[1:].clone())

    def take(self, rows: Tensor) -> "Spans":
        """Choose rows, leaving the codes where they are."""
        return Spans(
            self.codes, self.starts.index_select(0, rows), self.stops.index_select(0, rows)
        )

    def numpy(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        """Return the codes, starts and stops as the CPU kernels take them."""
        return self.codes.numpy(), self.starts.numpy(), self.stops.numpy()


class _BestHit(torch.autograd.Function):
    """The gradient reaches only each filter's best window, so that is all the backward visits."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, spans: Spans) -> Tensor:
        if weights.is_cuda:
            from cistrix.kernels.gpu_best_hit import gpu_best_hits

            score, ctx.position = gpu_best_hits(spans.codes, spans.starts, spans.stops, weights)
        else:
            bank = np.zeros((*weights.shape[:2], 5), np.float32)
            bank[:, :, :4] = weights.detach().numpy()
            found, ctx.position = best_hits(*spans.numpy(), bank)
            score = torch.from_numpy(found)
        ctx.spans, ctx.width = spans, weights.shape[1]
        return score

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        codes, starts, gradient = ctx.spans.codes, ctx.spans.starts, gradient.contiguous()
        if gradient.is_cuda:
            from cistrix.kernels.gpu_best_hit import gpu_best_hits_gradient

            return gpu_best_hits_gradient(codes, starts, ctx.position, gradient, ctx.width), None
        summed = best_hits_gradient(
            codes.numpy(), starts.numpy(), ctx.position, gradient.numpy(), ctx.width
        )
        return torch.from_numpy(np.ascontiguousarray(summed[:, :, :4], np.float32)), None


def best_hit(spans: Spans, weights: Tensor) -> Tensor:
    """Return each filter's best score in each sequence, shape (n, filters), differentiably.

    `weights` has shape (filters, width, 4), N scores zero, and no sequence may be shorter than
    the width. The result equals `conv1d(one_hot, weights).amax(-1)`.
    """
    score: Tensor = _BestHit.apply(weights, spans)
    return score


class FilterBank(nn.Module):
    """One convolution, ReLU and global max pooling, initialised as `torch.nn.Conv1d` is."""

    def __init__(self, filters: int, width: int) -> None:
        super().__init__()
        bound = (4 * width) ** -0.5
        self.weight = nn.Parameter(torch.empty(filters, width, 4).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(filters).uniform_(-bound, bound))

    def forward(self, spans: Spans) -> Tensor:
        """Return the features, shape (n, filters)."""
        return torch.relu(best_hit(spans, self.weight) + self.bias)
