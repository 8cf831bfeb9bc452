"""What all members of the ensemble are fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.losses import Loss
from cistrix.dna.sequences import Sequences


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The sequences, with one entry of each array for each."""

    sequences: Sequences
    composition: NDArray[np.float32]
    targets: NDArray[np.float64]
    """One and zero, or the standard scores of a quantity."""
    loss: Loss
    fold: NDArray[np.int64]
    weights: NDArray[np.float64]
    """One, or less for all of a background that has spare rows."""

    def epoch_size(self, fold: int) -> int:
        """The weight of the rows outside a fold."""
        return round(self.weights[self.fold != fold].sum())

    def epoch(self, fold: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """So many of those rows, shuffled: all of full weight, and a fresh sample of the others."""
        used, full = self.fold != fold, self.weights == 1
        rows = np.r_[np.flatnonzero(used & full), rng.permutation(np.flatnonzero(used & ~full))]
        return rng.permutation(rows[: self.epoch_size(fold)])
