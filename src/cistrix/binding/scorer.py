"""The interface that a trained model must have to be saved, applied and explained."""

from collections.abc import Mapping
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.kernels.mutants import Mutants

Origins = NDArray[np.int64] | None
"""Where each sequence starts on a common axis, such as its chromosome.

A sequence then shares the work on the bases that it has in common with the one before.
"""


class Scorer(Protocol):
    """A trained function from sequences to logits: the log-odds of binding, or a quantity."""

    @property
    def min_length(self) -> int:
        """The shortest sequence that can be scored. Callers pad shorter ones with N."""
        ...

    def logits(
        self, sequences: Sequences, device: str = "cpu", origins: Origins = None
    ) -> NDArray[np.float32]:
        """Return the logits, shape (n,).

        Lengths may differ, and a sequence's value does not depend on the others in the call,
        or on `origins`.
        `device` is "cpu" or "cuda". Callers pass at most some tens of megabases at a time.
        """
        ...

    def mutant_logits(
        self, sequences: Sequences, mutants: Mutants, origins: Origins
    ) -> NDArray[np.float32]:
        """Return the logits of the sequences and then of their mutants, from the calling thread.

        The cost of a mutant does not depend on its length. Callers pass a few thousand at a time.
        """
        ...

    def filters(self) -> NDArray[np.float32]:
        """Return the first layer's weights, shape (filters, width, 4)."""
        ...

    def filter_effects(self, sequences: Sequences) -> NDArray[np.float32]:
        """Return each logit minus its value with one filter's output zeroed, shape (n, filters).

        Activation times gradient is close enough where the exact value is costly.
        """
        ...

    def calibrated(self, intercept: float, slope: float) -> Self:
        """Return the scorer whose logits are ``intercept + slope *`` this one's."""
        ...

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the architecture, fit for JSON, and the weights."""
        ...

    @classmethod
    def from_state(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Rebuild a scorer from what `state` returned."""
        ...
