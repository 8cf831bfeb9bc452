"""How long and how fast a network is trained."""

import math
from dataclasses import dataclass

_WARM_UP_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long and how fast to train."""

    epochs: int
    """The most passes over the rows."""
    batch: int
    """The most rows in a batch. An epoch is cut into batches of nearly equal size."""
    rate: float
    """Adam's learning rate."""
    weight_decay: float = 0.0
    """Adam's weight decay."""
    decoupled: bool = False
    """Decay the weights as AdamW does, instead of through the gradient."""
    anneal: bool = False
    """Raise the rate over the first tenth of the steps, then lower it to zero along a cosine."""
    clip: float | None = None
    """The largest norm of the gradient."""
    patience: int | None = None
    """Stop after this many epochs without a better validation score."""

    def rate_at(self, done: float) -> float:
        """Return the learning rate when the share `done` of the steps has been taken."""
        if not self.anneal:
            return self.rate
        if done < _WARM_UP_SHARE:
            return self.rate * done / _WARM_UP_SHARE
        past = (done - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE)
        return self.rate * (1 + math.cos(math.pi * past)) / 2
