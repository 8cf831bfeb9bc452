"""The published one-layer network once it is trained. On the CPU it scores without torch."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.scorer import Origins
from cistrix.core.threads import map_threads
from cistrix.dna.sequences import Sequences
from cistrix.kernels.best_hit import best_hits
from cistrix.kernels.head import head_logits
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.rescan import Rescanner

_ROWS_AT_ONCE = 4096
_ROWS_AT_ONCE_ON_GPU = 262_144

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class NetworkScorer:
    """Convolution, ReLU and global max pooling, then 32 hidden units. It reads one strand."""

    filter_weights: Floats
    """(filters, width, 4)"""
    filter_bias: Floats
    hidden: Floats
    """(filters, 32)"""
    hidden_bias: Floats
    output: Floats
    """(32,): the weights of the bound logit minus those of the unbound one."""
    output_bias: Floats
    training: Mapping[str, Any]
    """The recipe that was used, and the validation score of each epoch and trial."""

    @property
    def min_length(self) -> int:
        """The width of the filters."""
        return int(self.filter_weights.shape[1])

    def filters(self) -> Floats:
        """Return the convolution's weights, shape (filters, width, 4)."""
        return self.filter_weights

    def bank(self) -> Floats:
        """Return the filters with a fifth weight, zero, for N."""
        return np.pad(self.filter_weights, ((0, 0), (0, 0), (0, 1)))

    def head(self, best: Floats) -> Floats:
        """Turn best hits, shape (n, filters), into logits."""
        best = np.ascontiguousarray(best, np.float32)
        layers = self.filter_bias, self.hidden, self.hidden_bias, self.output
        return head_logits(best, *layers) + self.output_bias

    def logits(self, sequences: Sequences, device: str = "cpu", origins: Origins = None) -> Floats:
        """Return the natural log-odds of binding, shape (n,)."""
        if device == "cuda":
            return self._gpu_logits(sequences)
        logits = np.empty(len(sequences), np.float32)

        def score(first: int) -> None:
            rows = slice(first, first + _ROWS_AT_ONCE)
            part, places = sequences.view(rows), None if origins is None else origins[rows]
            logits[rows] = self.mutant_logits(part, Mutants.of(len(part)), places)

        map_threads(score, range(0, len(sequences), _ROWS_AT_ONCE))
        return logits

    def mutant_logits(self, sequences: Sequences, mutants: Mutants, origins: Origins) -> Floats:
        """Return the logits of the sequences, and then of their mutants."""
        codes, offsets = sequences.codes, sequences.offsets
        return self.head(self._scanner.best_scores(codes, offsets, origins, mutants=mutants)[:, 0])

    @cached_property
    def _scanner(self) -> Rescanner:
        return Rescanner(self.bank())

    def _gpu_logits(self, sequences: Sequences) -> Floats:
        import torch

        from cistrix.learn.device import resolve_device
        from cistrix.learn.filter_bank import Spans, best_hit

        device = resolve_device("cuda")
        spans = Spans.of(sequences, device)
        on_card = {name: torch.tensor(a, device=device) for name, a in self.state()[1].items()}
        logits = torch.empty(len(sequences), device=device)
        for first in range(0, len(sequences), _ROWS_AT_ONCE_ON_GPU):
            rows = slice(first, first + _ROWS_AT_ONCE_ON_GPU)
            part = Spans(spans.codes, spans.starts[rows], spans.stops[rows])
            features = (best_hit(part, on_card["filter_weights"]) + on_card["filter_bias"]).relu()
            units = (features @ on_card["hidden"] + on_card["hidden_bias"]).relu()
            logits[rows] = units @ on_card["output"] + on_card["output_bias"]
        return logits.cpu().numpy()

    def filter_effects(self, sequences: Sequences) -> Floats:
        """Return each logit minus its value with one filter silenced, shape (n, filters)."""
        best, _ = best_hits(sequences.codes, sequences.starts, sequences.stops, self.bank())
        logits, effects = self.head(best), np.empty_like(best)
        for f in range(best.shape[1]):
            heard = best[:, f].copy()
            best[:, f] = -np.inf
            effects[:, f] = logits - self.head(best)
            best[:, f] = heard
        return effects

    def calibrated(self, intercept: float, slope: float) -> Self:
        """Return the network whose logits are ``intercept + slope *`` this one's."""
        bias = intercept + slope * self.output_bias
        return replace(self, output=slope * self.output, output_bias=bias)

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the architecture with the record of training, and the weights."""
        filters, width, _ = self.filter_weights.shape
        header = {"filters": filters, "filter_width": width, "training": dict(self.training)}
        return header, {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_state(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Rebuild a scorer from what `state` returned."""
        return cls(**{name: arrays[name] for name in _ARRAYS}, training=header["training"])


_ARRAYS = [field.name for field in fields(NetworkScorer) if field.name != "training"]
