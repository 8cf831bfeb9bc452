"""What a model's outputs mean: the log-odds of binding, or a measured quantity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.stats.logistic import probability


@dataclass(frozen=True)
class OutputScale:
    """The scale on which a model's terms add up, and so on which effects are given.

    Attributes:
        target: The column of the measured quantity; None for a model of binding.
        unit: A change that counts as large: the quantity's standard deviation, or one.
    """

    target: str | None = None
    unit: float = 1.0

    @property
    def name(self) -> str:
        """In words."""
        return "log-odds" if self.target is None else self.target

    @property
    def subject(self) -> str:
        """What a site raises or lowers."""
        return "binding" if self.target is None else self.target

    @property
    def column(self) -> str:
        """The heading of the model's predictions."""
        return "probability" if self.target is None else "prediction"

    @property
    def change_column(self) -> str:
        """The heading of a change on this scale."""
        return "log_odds_change" if self.target is None else "prediction_change"

    def predictions(self, logits: ArrayLike) -> NDArray[np.float64]:
        """Turn the sums of a model's terms into its predictions.

        Args:
            logits: As from `BindingModel.logits`.

        Returns:
            Probabilities of binding, or the quantity as it is.
        """
        return probability(logits) if self.target is None else np.asarray(logits, np.float64)
