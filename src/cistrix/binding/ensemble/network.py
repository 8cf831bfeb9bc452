"""A network over the best hits of learned filters in a fixed number of parts of a sequence."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.layers import Floats, Pass, Weights
from cistrix.binding.scorer import Origins
from cistrix.dna.sequences import N, Sequences
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.rescan import Rescanner

_PARTS_AT_ONCE = 4096  # Of all rows. Their layers then stay in the cache.


@dataclass(frozen=True, eq=False)
class Parts:
    """Sequences padded with N, and ``(n, parts)`` spans that centre a filter on a part's bases.

    The number of parts is odd, so that they are the same from either end.
    """

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]

    @classmethod
    def of(cls, sequences: Sequences, parts: int, width: int) -> Self:
        half, lengths = width // 2, sequences.lengths[:, None]
        ends = np.column_stack([sequences.starts, sequences.stops])
        codes = np.insert(sequences.codes, np.repeat(ends, half), N)
        first = sequences.starts + 2 * half * np.arange(len(sequences))
        left = lengths * np.arange(parts // 2 + 1) // parts
        edges = first[:, None] + np.hstack([left, lengths - left[:, ::-1]])
        return cls(codes, edges[:, :-1].copy(), edges[:, 1:] + 2 * half)

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Of the padded sequences."""
        return np.append(self.starts[:, 0], len(self.codes))


def both_strands(filters: Floats) -> Floats:
    """The bank of all ``(F, width, 4)`` filters, then of their other strands. N scores zero."""
    bank = np.zeros((2 * len(filters), filters.shape[1], N + 1), np.float32)
    bank[: len(filters), :, :N], bank[len(filters) :, :, :N] = filters, filters[:, ::-1, ::-1]
    return bank


class PooledNetwork:
    """Trained weights by name, as `layers` lists them. The filters' width is odd."""

    def __init__(self, weights: Weights) -> None:
        self.weights = dict(weights)
        if "flanks" in weights:  # Formats 1 and 2 have three parts, and no weights of strands.
            flanks, centre = self.weights.pop("flanks"), self.weights.pop("centre")
            self.weights["places"] = np.stack([flanks, centre, flanks])
            self.weights["strands"] = np.ones((2, len(centre)), np.float32)
        self._scanner = Rescanner(both_strands(weights["filters"]))

    def logits(
        self,
        sequences: Sequences,
        composition: Floats,
        origins: Origins = None,
        mutants: Mutants | None = None,
    ) -> Floats:
        hits = self._hits(sequences, origins, mutants)
        logits, step = np.empty(len(hits), np.float32), _PARTS_AT_ONCE // hits.shape[1]
        for rows in (slice(low, low + step) for low in range(0, len(hits), step)):
            logits[rows] = Pass(self.weights, hits[rows], composition[rows]).logits
        return logits

    def effects(self, sequences: Sequences, composition: Floats) -> Floats:
        """Each filter's outputs times the logit's gradient in them, shape (n, filters)."""
        hits = self._hits(sequences)
        _, of_hits = Pass(self.weights, hits, composition).gradients(np.ones(len(hits), np.float32))
        return np.einsum("npsf,npsf->nf", of_hits, np.maximum(hits + self.weights["bias"], 0))

    def _hits(
        self, sequences: Sequences, origins: Origins = None, mutants: Mutants | None = None
    ) -> Floats:
        (filters, width, _), count = self.weights["filters"].shape, len(self.weights["places"])
        parts = Parts.of(sequences, count, width)
        edges = np.column_stack([parts.starts - parts.starts[:, :1], sequences.lengths])
        mutants = mutants and mutants._replace(at=mutants.at + width // 2)
        hits = self._scanner.best_scores(parts.codes, parts.offsets, origins, edges, mutants)
        return hits.reshape(len(hits), count, 2, filters)
