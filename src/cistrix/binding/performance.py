"""A model's scores on labelled rows, beside the baselines'."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel
from cistrix.core.display import Displayed
from cistrix.core.runtime import Runtime
from cistrix.datasets.related import related_groups
from cistrix.datasets.seen import Seen, seen_before
from cistrix.dna.labelled import BackgroundKind, Labelled
from cistrix.stats.logistic import probability
from cistrix.stats.metrics import (
    Curve,
    CurveKind,
    auprc,
    auroc,
    auroc_interval,
    classification_metrics,
    precision_recall_curve,
    roc_curve,
)

ENOUGH_ROWS = 50


def smaller_class(labels: NDArray[np.bool_]) -> int:
    """The rows of the rarer class, on which the precision of a score depends."""
    return int(min(labels.sum(), (~labels).sum()))


@dataclass(frozen=True, eq=False)
class Performance(Displayed):
    """One entry of each array for each row that was scored."""

    labels: NDArray[np.bool_]
    logits: NDArray[np.float32]
    baselines: dict[str, NDArray[np.float64]]
    """The scores of ``best_motif``, ``gc`` and ``cpg``."""
    seen: Seen
    motif: str
    """The name of the best single motif."""
    background: BackgroundKind
    groups: NDArray[np.int64]
    """The related group of each row. A group counts once in the interval of the AUROC."""
    split: str | None = None
    """In words, how the rows were held out, if cistrix did that."""
    cross_validated: bool = False

    @property
    def underpowered(self) -> bool:
        return self.cross_validated or smaller_class(self.labels) < ENOUGH_ROWS

    def metrics(self) -> dict[str, Any]:
        """The content of ``metrics.json``, and the output of ``evaluate``."""
        unseen = self.seen.never
        return {
            **self._metrics(np.ones(len(unseen), bool)),
            "underpowered": self.underpowered,
            "split": self.split,
            "background": self.background,
            "seen_in_training": self.seen.counts(),
            "without_seen": self._metrics(unseen) if len(set(self.labels[unseen])) == 2 else None,
        }

    def curves(self, kind: CurveKind) -> dict[str, Curve]:
        """The ROC or precision-recall curve of the ``model`` and of each baseline."""
        curve = roc_curve if kind == "roc" else precision_recall_curve
        scores: dict[str, NDArray[Any]] = {"model": self.logits, **self.baselines}
        return {name: curve(self.labels, values) for name, values in scores.items()}

    def summary(self) -> str:
        """The headline, as a sentence."""
        low, high = auroc_interval(self.labels, self.logits, self.groups)
        motif, gc, cpg = (auroc(self.labels, scores) for scores in self.baselines.values())
        return (
            f"AUROC {auroc(self.labels, self.logits):.3f} (95% interval {low:.3f} to {high:.3f}) "
            f"on {len(self.labels):,} rows; the best single motif, {self.motif}, has {motif:.3f}, "
            f"GC alone {gc:.3f} and CpG alone {cpg:.3f}."
        )

    def _metrics(self, rows: NDArray[np.bool_]) -> dict[str, Any]:
        labels, probabilities = self.labels[rows], probability(self.logits[rows])
        baselines: dict[str, dict[str, Any]] = {
            name: {"auroc": auroc(labels, scores[rows]), "auprc": auprc(labels, scores[rows])}
            for name, scores in self.baselines.items()
        }
        baselines["best_motif"]["name"] = self.motif
        return {
            **classification_metrics(labels, probabilities),
            "auroc_interval": list(auroc_interval(labels, probabilities, self.groups[rows])),
            "rows": len(labels),
            "positives": int(labels.sum()),
            "baselines": baselines,
        }


def score_model(
    model: BindingModel, data: Labelled, runtime: Runtime = Runtime(), split: str | None = None
) -> Performance:
    """Apply a model and its baselines to labelled rows."""
    motif = model.baselines.motif
    return Performance(
        data.labels,
        model.logits(data.sequences, runtime),
        model.baselines.scores(data.sequences),
        seen_before(model.seen, data.sequences),
        motif.name or motif.id,
        data.background,
        related_groups(data),
        split,
    )
