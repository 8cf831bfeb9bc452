"""Replay a training step as a CUDA graph."""

from collections.abc import Callable

import torch
from torch import Tensor


class GraphedStep:
    """A step on a batch of row numbers, recorded once for each batch size and then replayed.

    A small network's step is dozens of kernels of a few microseconds each, so launching them one
    by one from Python costs ten times more than running them. The first batch of a size runs as
    usual, which compiles the kernels; the second is recorded.
    """

    def __init__(self, step: Callable[[Tensor], None]) -> None:
        self._step = step
        self._stream = torch.cuda.Stream()
        self._rows: dict[int, Tensor] = {}
        self._graphs: dict[int, torch.cuda.CUDAGraph] = {}

    def __call__(self, rows: Tensor) -> None:
        size = rows.shape[0]
        if size not in self._rows:
            self._rows[size] = rows.clone()
            self._warm_up(rows)
            return
        self._rows[size].copy_(rows)
        if size not in self._graphs:
            self._graphs[size] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graphs[size], stream=self._stream):
                self._step(self._rows[size])
        self._graphs[size].replay()

    def _warm_up(self, rows: Tensor) -> None:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._step(rows)
        torch.cuda.current_stream().wait_stream(self._stream)
