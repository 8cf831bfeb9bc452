"""What `differential` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cistrix.core.display import Displayed
from cistrix.dna.measurements import MeasurementKind
from cistrix.dna.motif import Motif, MotifList
from cistrix.motifs.discovery.results import DiscoveredMotif

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Differential(Displayed):
    """Which motifs tell some conditions apart.

    Attributes:
        activities: The rows of `activities.tsv`: each family's effect in each condition.
        conditions: The rows of `conditions.tsv`: the share of held-out variation that is explained.
        de_novo: The rows of `motifs.tsv`: the motifs that were found in each condition.
        discovered: Those motifs, in the same order.
        logos: The known motif that stands for each family, by the family's name.
        kind: What was measured: `clusters`, `peaks`, `scores`, `counts` or `logarithms`.
        regions: How many regions were used.
    """

    activities: "pd.DataFrame"
    conditions: "pd.DataFrame"
    de_novo: "pd.DataFrame"
    discovered: list[DiscoveredMotif]
    logos: dict[str, Motif]
    kind: MeasurementKind
    regions: int

    def __repr__(self) -> str:
        families = self.activities.query("independent")["family_name"].nunique()
        return f"<Differential: {len(self.conditions)} conditions, {families} independent families>"

    @property
    def motifs(self) -> MotifList:
        """The content of `motifs.meme`."""
        return MotifList(found.motif for found in self.discovered)
