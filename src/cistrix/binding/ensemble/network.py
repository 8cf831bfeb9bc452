"""A strand-symmetric network over the best hits of learned filters in each third of a sequence.

The layers are written once, with the operations that NumPy and torch share: training passes
tensors, and scoring passes arrays and so never imports torch.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.scorer import Origins
from cistrix.dna.sequences import N, Sequences
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.rescan import Rescanner
from cistrix.motifs.sites import strand_bank

Floats = NDArray[np.float32]
Weights = Mapping[str, Any]

THIRDS = 3
_INPUT_SCALE = 0.3  # Brings sums of six hits, and standard scores, to the size of one hit.


@dataclass(frozen=True, eq=False)
class Thirds:
    """Sequences padded with N, and ``(n, 3)`` spans that centre a filter on each third's bases."""

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]

    @classmethod
    def of(cls, sequences: Sequences, width: int) -> Self:
        half, lengths = width // 2, sequences.lengths
        ends = np.column_stack([sequences.starts, sequences.stops])
        codes = np.insert(sequences.codes, np.repeat(ends, half), N)
        first = sequences.starts + 2 * half * np.arange(len(sequences))
        flank = lengths // THIRDS
        edges = np.stack([first, first + flank, first + lengths - flank, first + lengths], axis=1)
        return cls(codes, edges[:, :-1].copy(), edges[:, 1:] + 2 * half)

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Of the padded sequences."""
        return np.append(self.starts[:, 0], len(self.codes))


def pool(xp: ModuleType, weights: Weights, hits: Any) -> Any:
    """From best hits ``(n, 3, filters, 2)``, each filter's highest and summed output."""
    active = (hits + weights["bias"][:, None]).clip(min=0)
    plus, minus = active[..., 0], active[..., 1]
    both = plus + minus
    summed = both[:, 1] * weights["centre"] + (both[:, 0] + both[:, 2]) * weights["flanks"]
    return xp.concatenate([xp.amax(xp.maximum(plus, minus), 1), summed * _INPUT_SCALE], axis=1)


def head(xp: ModuleType, weights: Weights, pooled: Any, composition: Any) -> Any:
    """Log-odds from one hidden layer and a linear path beside it."""
    inputs = xp.concatenate([pooled, composition * _INPUT_SCALE], axis=1)
    hidden = (inputs @ weights["hidden"] + weights["hidden_bias"]).clip(min=0)
    return hidden @ weights["output"] + inputs @ weights["linear"] + weights["output_bias"]


class PooledNetwork:
    """Trained weights by name. `filters` is ``(filters, width, 4)``, and the width is odd."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = dict(weights)
        bank, _ = strand_bank(list(weights["filters"]))
        bank[:, :, N] = 0
        self._scanner = Rescanner(bank)

    def logits(
        self,
        sequences: Sequences,
        composition: Floats,
        origins: Origins = None,
        mutants: Mutants | None = None,
    ) -> Floats:
        return head(np, self.weights, self._pooled(sequences, origins, mutants), composition)

    def effects(self, sequences: Sequences, composition: Floats) -> Floats:
        """Each logit minus its value without one filter, shape (n, filters)."""
        pooled, filters = self._pooled(sequences), len(self.weights["filters"])
        others = np.tile(1 - np.eye(filters, dtype=np.float32), 2)
        without = [head(np, self.weights, pooled * kept, composition) for kept in others]
        return head(np, self.weights, pooled, composition)[:, None] - np.stack(without, axis=1)

    def _pooled(
        self, sequences: Sequences, origins: Origins = None, mutants: Mutants | None = None
    ) -> Floats:
        width = self.weights["filters"].shape[1]
        thirds = Thirds.of(sequences, width)
        edges = np.column_stack([thirds.starts - thirds.starts[:, :1], sequences.lengths])
        mutants = mutants and mutants._replace(at=mutants.at + width // 2)
        hits = self._scanner.best_scores(thirds.codes, thirds.offsets, origins, edges, mutants)
        return pool(np, self.weights, hits.reshape(len(hits), THIRDS, -1, 2))
