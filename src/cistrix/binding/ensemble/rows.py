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
