"""The layers of a network above its filters' best hits, and their gradients.

With F filters, P parts of a sequence and C channels of context, the weights are:

| Name | Shape | Job |
| --- | --- | --- |
| `filters`, `bias` | (F, width, 4), (F,) | Read both strands |
| `strands`, `places` | (2, F), (P, F) | Weigh a hit by its strand, and by its part |
| `context0`, `context1`... | (3, inputs, C) | Join parts that lie 1, 2, 4... parts apart |
| `context_bias0`..., `context_places` | (P, C) | Their thresholds, and the last one's weights |
| `hidden`, `output`, their biases, `linear` | | A hidden layer, and a path beside it |

A network treats both strands alike if those of the middle three rows equal their mirror images
along the first axis.
"""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.hit_pooling import pool_hits, pool_hits_gradient

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

INPUT_SCALE = 0.3  # Brings sums of six hits, and standard scores, to the size of one hit.
THIRDS = 3


class Pass:
    """A network applied to ``(n, parts, 2, F)`` best hits and the rows' composition.

    `kept` is ``(n, 2, F)``: what dropout multiplies each filter's highest and other outputs by.
    """

    def __init__(
        self, weights: Weights, hits: Floats, composition: Floats, kept: Floats | None = None
    ) -> None:
        n, parts, _, filters = hits.shape
        self._weights, self._hits = weights, np.ascontiguousarray(hits)
        self._scale = np.float32(INPUT_SCALE * THIRDS / parts)
        self._kept = np.ones((1, 2, 1), np.float32) if kept is None else kept
        self._first = weights["bias"], weights["strands"], weights["places"] * self._scale
        layers = list(takewhile(lambda layer: f"context{layer}" in weights, count()))
        self._pooled = np.zeros((n, 2, filters), np.float32)
        below = np.empty((parts if layers else 0, n, filters), np.float32)
        pool_hits(self._hits, *self._first, self._pooled, below)
        pooled = self._pooled if kept is None else self._pooled * kept
        inputs = [pooled.reshape(n, -1), composition * INPUT_SCALE]
        self._layers: list[tuple[Floats, Floats]] = []
        if layers:
            if kept is not None:
                below *= kept[:, 1]
            for layer in layers:
                above = _convolve(below, weights[f"context{layer}"], 2**layer)
                above += weights[f"context_bias{layer}"][:, None]
                self._layers.append((below, np.maximum(above, 0, out=above)))
                below = above + below if layer else above
            self._context = below
            inputs.append(np.einsum("pnc,pc->nc", below, weights["context_places"] * (4 / parts)))
        self._inputs = np.concatenate(inputs, axis=1)
        self._hidden = self._inputs @ weights["hidden"]
        self._hidden += weights["hidden_bias"]
        np.maximum(self._hidden, 0, out=self._hidden)
        self.logits: Floats = self._hidden @ weights["output"] + self._inputs @ weights["linear"]
        self.logits += weights["output_bias"]

    def gradients(self, of_logits: Floats) -> tuple[dict[str, Floats], Floats]:
        """The gradients of all weights but `filters`, and that of the hits."""
        weights, (n, parts, _, filters) = self._weights, self._hits.shape
        of_hidden = of_logits[:, None] * weights["output"] * (self._hidden > 0)
        of_inputs = of_hidden @ weights["hidden"].T + of_logits[:, None] * weights["linear"]
        found = {
            "hidden": self._inputs.T @ of_hidden,
            "hidden_bias": of_hidden.sum(axis=0),
            "output": of_logits @ self._hidden,
            "linear": of_logits @ self._inputs,
            "output_bias": of_logits.sum(keepdims=True),
        }
        of_outputs = np.empty((0, n, filters), np.float32)
        if self._layers:
            of_outputs = self._through_context(of_inputs, found)
        of_pooled = of_inputs[:, : 2 * filters].reshape(n, 2, filters) * self._kept
        of_hits, sums = np.empty_like(self._hits), np.zeros((2, parts, 2, filters), np.float32)
        pool_hits_gradient(
            self._hits, *self._first, self._pooled, of_pooled, of_outputs, of_hits, sums
        )
        found["bias"] = np.ones(2 * n * parts, np.float32) @ of_hits.reshape(-1, filters)
        found["strands"], found["places"] = sums[0].sum(axis=0), sums[1].sum(axis=1) * self._scale
        return found, of_hits

    def _through_context(self, of_inputs: Floats, found: dict[str, Floats]) -> Floats:
        """Add the gradients of the context to `found`, and return that of the filters' outputs."""
        places = self._weights["context_places"]
        of_sum = of_inputs[:, -places.shape[1] :] * (4 / len(places))
        found["context_places"] = np.einsum("pnc,nc->pc", self._context, of_sum)
        of_above = places[:, None] * of_sum
        for layer, (below, above) in reversed(list(enumerate(self._layers))):
            taps, step = self._weights[f"context{layer}"], 2**layer
            of_active = of_above * (above > 0)
            found[f"context_bias{layer}"] = np.ones(len(of_sum), np.float32) @ of_active
            found[f"context{layer}"] = np.stack(
                [_rows(below[read]).T @ _rows(of_active[written]) for read, written in _taps(step)]
            )
            of_below = _convolve(of_active, taps[::-1].transpose(0, 2, 1), step)
            of_above = np.add(of_below, of_above, out=of_below) if layer else of_below
        of_above *= self._kept[:, 1]
        return of_above


def _taps(step: int) -> list[tuple[slice, slice]]:
    """The parts that each of the three taps reads, and those that it adds to."""
    early, late = slice(None, -step), slice(step, None)
    return [(early, late), (slice(None), slice(None)), (late, early)]


def _rows(values: Floats) -> Floats:
    return values.reshape(-1, values.shape[-1])


def _convolve(values: Floats, taps: Floats, step: int) -> Floats:
    """Along the parts of ``(parts, n, channels)``, where a shift leaves the rows side by side."""
    out = (_rows(values) @ taps[1]).reshape(*values.shape[:2], -1)
    for (read, written), tap in zip(_taps(step)[::2], taps[::2], strict=True):
        out[written] += (_rows(values[read]) @ tap).reshape(out[written].shape)
    return out
