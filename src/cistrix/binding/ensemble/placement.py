"""Whether a model minds the strand and the position of a site."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_BY_PART = ("places", "context_bias", "context_places")
_MIRRORED = ("strands", "places", "context")


class Placement(NamedTuple):
    """Without `strand`, a position is a distance from the middle of the sequence."""

    strand: bool
    position: bool

    def verdict(self) -> str:
        """What the user is told of a choice that was made by the out-of-fold error."""
        if self.strand and self.position:
            return "Out of fold, the strand and position of sites matter, so the model uses both."
        if self.strand:
            return "Out of fold, the strand of sites matters, so the model uses it; not position."
        if self.position:
            return (
                "Out of fold, the distance of sites from the middle matters, so the model uses "
                "it. Both strands score alike."
            )
        return "Out of fold, neither strand nor position matters. Both strands score alike."

    def tied(self, name: str, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """A network's weights or their gradient, averaged over what is not to be told apart."""
        if not self.position and name.startswith(_BY_PART):
            return np.broadcast_to(values.mean(axis=0), values.shape)
        if not self.strand and name.startswith(_MIRRORED):
            return (values + values[::-1]) / 2
        return values


SYMMETRIC = Placement(strand=False, position=True)
"""That of a model of binding, whose windows have a summit but no direction."""
