"""What `occupancy` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel
from cistrix.binding.occupancy.task import OccupancyTask
from cistrix.binding.performance import Performance
from cistrix.core.display import Displayed
from cistrix.dna.batches import Rows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.stats.metrics import (
    Curve,
    auprc,
    auroc,
    auroc_interval,
    binned_shares,
    mean_curve,
    top_precision,
)


@dataclass(frozen=True, eq=False)
class Occupancy(Displayed):
    """Which sites of a motif are bound, and how well their sequence tells.

    Attributes:
        task: The sites with their labels and folds.
        probability: Each site's chance of being bound, from a model that never saw it.
        model: The model that was trained without the test fold. It gives that fold's `probability`.
        performance: Its scores on the matched test set.
    """

    task: OccupancyTask
    probability: NDArray[np.float64]
    model: BindingModel
    performance: Performance

    def __repr__(self) -> str:
        bound, sites = self.task.sites.bound.sum(), len(self.probability)
        return f"<Occupancy: {bound:,} of {sites:,} sites of {self.motif.name} are bound>"

    @property
    def motif(self) -> Motif:
        """The motif whose sites these are."""
        return self.task.motif

    @property
    def sites(self) -> pd.DataFrame:
        """The content of `sites.tsv`."""
        sites = self.task.sites
        unknown = ~(sites.bound | sites.unbound)
        columns = {
            "chrom": sites.places.chrom,
            "start": sites.places.start,
            "end": sites.places.end,
            "strand": np.array(["+", "-"], object)[sites.places.turned.astype(np.int8)],
            "score": sites.score,
            "bound": pd.arrays.IntegerArray(sites.bound.astype(np.int8), unknown),
            "probability": self.probability,
        }
        return pd.DataFrame(columns)

    @property
    def train(self) -> Labelled:
        """The matched training set, as in `train.tsv`."""
        return self.task.sites.data(self.task.sets.train)

    @property
    def test(self) -> Labelled:
        """The matched test set, as in `test.tsv`."""
        return self.task.sites.data(self.task.sets.test)

    def curves(self) -> list[Curve]:
        """Recall and precision over all sites, of the probability and of the motif's score."""
        labels, *predictors = self._labelled()
        return [mean_curve("precision-recall", [(labels, values)]) for values in predictors]

    def bound_by_score(self) -> Curve:
        """For groups of sites of like motif score: its mean, and the share that is bound."""
        labels, _, score = self._labelled()
        return binned_shares(labels, score)

    def bound_by_probability(self) -> Curve:
        """For groups of sites of like probability: its mean, and the share that is bound."""
        labels, chance, _ = self._labelled()
        return binned_shares(labels, chance)

    def likeliest_unbound(self, most: int) -> Rows:
        """The rows of `sites` with the highest probabilities among distinct, unbound sites."""
        rows = self.task.sets.distinct[self.task.sites.unbound[self.task.sets.distinct]]
        return rows[np.argsort(-self.probability[rows], kind="stable")[:most]]

    def _labelled(self) -> tuple[NDArray[np.bool_], NDArray[np.float64], NDArray[np.float64]]:
        """Of the sites with a label: that label, the probability and the motif's score."""
        sites = self.task.sites
        known = sites.bound | sites.unbound
        return sites.bound[known], self.probability[known], sites.score[known]

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The content of `metrics.json`."""
        sites, sets = self.task.sites, self.task.sets
        labels, chance, score = self._labelled()
        matched = np.r_[sets.train, sets.test]
        return {
            **self.performance.metrics(),
            "all_matched": {
                "rows": len(matched),
                "auroc": auroc(sites.bound[matched], self.probability[matched]),
                "auroc_interval": list(
                    auroc_interval(sites.bound[matched], self.probability[matched])
                ),
                "score_auroc": auroc(sites.bound[matched], sites.score[matched]),
            },
            "all_sites": {
                "sites": len(sites),
                "bound": int(labels.sum()),
                "unbound": int((~labels).sum()),
                "distinct_bound": int(sites.bound[sets.distinct].sum()),
                "auprc": auprc(labels, chance),
                "auroc": auroc(labels, chance),
                "top_precision": top_precision(labels, chance),
                "score_auprc": auprc(labels, score),
                "score_auroc": auroc(labels, score),
                "score_top_precision": top_precision(labels, score),
            },
            "motif": {
                "id": self.motif.id,
                "name": self.motif.name,
                "p_value": self.task.p_value,
                "support": float(self.task.regions.overlaps(sites.places).mean()),
            },
        }

    def summary(self) -> str:
        """The headline, as a sentence."""
        everywhere, matched = self.metrics["all_sites"], self.metrics["all_matched"]
        return (
            f"Average precision over all sites {everywhere['auprc']:.3f}, where the motif's score "
            f"has {everywhere['score_auprc']:.3f}; AUROC {matched['auroc']:.3f} on "
            f"{matched['rows']:,} sites matched on score and GC."
        )
