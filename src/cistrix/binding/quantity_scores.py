"""A model's predictions of a measured quantity, beside the baselines'."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel
from cistrix.binding.performance import ENOUGH_ROWS
from cistrix.datasets.related import related_groups
from cistrix.datasets.seen import Seen, seen_before
from cistrix.dna.labelled import Labelled
from cistrix.stats.correlation import pearson, pearson_interval, spearman


@dataclass(frozen=True, eq=False)
class QuantityScores:
    """One entry of each array for each row that was scored, as in `Performance`."""

    values: NDArray[np.float64]
    predictions: NDArray[np.float32]
    baselines: dict[str, NDArray[np.float64]]
    seen: Seen
    motif: str
    groups: NDArray[np.int64]
    split: str | None

    @property
    def underpowered(self) -> bool:
        return len(self.values) < 2 * ENOUGH_ROWS

    def metrics(self) -> dict[str, Any]:
        """The output of ``evaluate``."""
        unseen = self.seen.never
        return {
            **self._metrics(np.ones(len(unseen), bool)),
            "underpowered": self.underpowered,
            "split": self.split,
            "seen_in_training": self.seen.counts(),
            "without_seen": self._metrics(unseen) if unseen.sum() > 2 else None,
        }

    def _metrics(self, rows: NDArray[np.bool_]) -> dict[str, Any]:
        values, predictions = self.values[rows], self.predictions[rows]

        def correlations(scores: NDArray[Any]) -> dict[str, Any]:
            return {"pearson": pearson(values, scores), "spearman": spearman(values, scores)}

        baselines = {name: correlations(scores[rows]) for name, scores in self.baselines.items()}
        baselines["best_motif"]["name"] = self.motif
        return {
            **correlations(predictions),
            "rmse": float(np.sqrt(np.mean((predictions - values) ** 2))),
            "pearson_interval": list(pearson_interval(values, predictions, self.groups[rows])),
            "rows": len(values),
            "baselines": baselines | {"mean": {"rmse": float(values.std())}},
        }


def score_quantity(model: BindingModel, data: Labelled, split: str | None = None) -> QuantityScores:
    """Apply a model and its baselines to rows with measured values."""
    assert data.values is not None
    baselines, motif = model.baselines.scores(data.sequences), model.baselines.motif
    sites = baselines["best_motif"]
    sites[np.isinf(sites)] = sites[np.isfinite(sites)].min(initial=0)  # No room for the motif.
    return QuantityScores(
        data.values,
        model.logits(data.sequences),
        baselines,
        seen_before(model.seen, data.sequences),
        motif.name or motif.id,
        related_groups(data),
        split,
    )
