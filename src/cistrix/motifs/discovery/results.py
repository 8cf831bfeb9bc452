"""What motif discovery returns."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cistrix.core.display import Displayed
from cistrix.dna.motif import Motif, MotifList
from cistrix.motifs.discovery.archive import HISTORY, Archive
from cistrix.motifs.discovery.options import Preset
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.stats.enrichment import p_value_of

if TYPE_CHECKING:
    import pandas as pd

    from cistrix.dna.labelled import Labelled
    from cistrix.motifs.known.names import Match


@dataclass(frozen=True, eq=False)
class DiscoveredMotif(Displayed):
    """One reported motif. All but its p-value is measured on all unrelated sequences."""

    motif: Motif
    log10_p: float
    """On the hold-out, corrected for the number of motifs tested; NaN without a hold-out."""
    flag: str
    """``"low complexity"``, ``"repeat"``, ``"common word"``, or empty, as for any central motif."""
    threshold: float
    """The score in bits, against uniform base frequencies, from which a site counts."""
    support: float
    """The share of the peaks with a site."""
    background_support: float
    enrichment: float
    centrality_log10_p: float
    position: float
    """Where the sites crowd, in bases after the middle or start site; 0 without strands."""
    offsets: NDArray[np.float32]
    """How far each peak's best site lies from the middle or start site, in bases."""
    match: "Match | None" = None
    """The known motif that it is named after."""
    family_name: str | None = None
    """The family of that motif."""
    factors: tuple[str, ...] = ()
    """The gene symbols of the factors that may bind it, the likeliest first."""
    listed_sites: int | None = None
    """In the folder of `run`: its lines in ``sites.bed``, one for each input peak with a site."""
    variant_of: str | None = None
    """The ID of a stronger motif of which it is another form, and so no co-factor."""

    @property
    def significant(self) -> bool:
        """Whether the corrected p-value is below 0.05."""
        return self.log10_p < math.log10(RECIPE.results.significance)

    @property
    def central(self) -> bool:
        """Whether its sites crowd at `position`, usually the middle, at p below 0.001."""
        return self.centrality_log10_p < math.log10(RECIPE.results.centrality)


@dataclass(frozen=True, eq=False)
class Discovery(Displayed):
    """Ranked motifs, best first, and the archives they came from."""

    families: list[DiscoveredMotif]
    archives: list[Archive]
    held_out: int
    """How many peaks the p-values rest on."""
    window: int
    """The median length of the peaks."""
    preset: Preset = "default"
    """The search that was run: its archives are rounds, or with `paper` subsets."""
    on_summits: bool = True
    """False for broad regions without summits, where no motif need be central."""
    upstream: int | None = None
    """In windows given by their two sides: the bases before the start site or summit."""
    unrelated: int = 0
    """How many peaks the shares are of: related ones count once."""

    def __repr__(self) -> str:
        return f"<Discovery: {', '.join(motif.name for motif in self.motifs)}>"

    def __iter__(self) -> Iterator[Motif]:
        """Its motifs, so that a discovery can be given wherever motifs are taken."""
        return iter(self.motifs)

    def from_start_sites(self, data: "Labelled") -> "Discovery":
        """With positions and offsets counted from the start site, where the windows have one."""
        if data.upstream is None:
            return self
        families = [
            replace(f, position=round(f.position + data.middle), offsets=f.offsets + data.middle)
            for f in self.families
        ]
        return replace(self, families=families, upstream=data.upstream)

    @property
    def centred(self) -> bool:
        """Whether any motif that is not flagged crowds around the summits."""
        return any(family.central and not family.flag for family in self.families)

    @property
    def supported(self) -> list[DiscoveredMotif]:
        """The motifs that are significant, or all of them if there was no hold-out."""
        return [each for each in self.families if each.significant or not self.held_out]

    @property
    def findings(self) -> list[DiscoveredMotif]:
        """Those of them that have no flag."""
        return [each for each in self.supported if not each.flag]

    @property
    def motifs(self) -> MotifList:
        """The motifs, best first."""
        return MotifList(family.motif for family in self.families)

    @property
    def table(self) -> "pd.DataFrame":
        """The rows of ``motifs.tsv``."""
        return _frame(
            {
                "rank": rank,
                "motif_id": f.motif.id,
                "motif_name": f.motif.name,
                "family_name": f.family_name,
                "factors": ",".join(f.factors) or None,
                "consensus": f.motif.consensus,
                "width": f.motif.width,
                "p_value": float(p_value_of(f.log10_p * math.log(10))),
                "log10_p_value": f.log10_p,
                "significant": f.significant,
                "enrichment": f.enrichment,
                "support": f.support,
                "background_support": f.background_support,
                "sites": len(f.offsets) if f.listed_sites is None else f.listed_sites,
                "threshold": f.threshold,
                "centrality_p_value": float(p_value_of(f.centrality_log10_p * math.log(10))),
                "log10_centrality_p_value": f.centrality_log10_p,
                "flag": f.flag,
                "elites": sum(int((run.family == rank).sum()) for run in self.archives),
                "match_id": f.match.target.id if f.match else None,
                "match_name": f.match.target.name if f.match else None,
                "match_q_value": f.match.q_value if f.match else math.nan,
                "position": f.position if f.central else math.nan,
                "variant_of": f.variant_of,
            }
            for rank, f in enumerate(self.families, 1)
        )

    @property
    def history(self) -> "pd.DataFrame":
        """Coverage, best fitness and QD score after each generation of each run."""
        return _frame(
            {"run": run.name, "generation": generation, **dict(zip(HISTORY, row, strict=True))}
            for run in self.archives
            for generation, row in enumerate(run.history.tolist(), 1)
        )

    @property
    def runs(self) -> "pd.DataFrame":
        """One row per round or subset: its archive, and the best and mean of compared motifs."""
        rows = []
        for run in self.archives:
            rows.append(
                {
                    "run": run.name,
                    "elites": len(run),
                    "outside_ranges": int(run.outside.sum()),
                    **dict(zip(HISTORY, run.history[-1], strict=True)),
                    "mean_fitness": run.fitness.mean(),
                }
            )
            if compared := [placed.fitness for placed in run.compared]:
                rows[-1] |= {"compared_best": max(compared), "compared_mean": np.mean(compared)}
        return _frame(rows)

    @property
    def comparison(self) -> "pd.DataFrame":
        """Each compared motif in each run, beside the elite of its cell if there is one."""
        return _frame(
            {
                "run": run.name,
                "motif_id": placed.id,
                "motif_name": placed.name,
                "fitness": placed.fitness,
                "descriptor_x": placed.measures[0],
                "descriptor_y": placed.measures[1],
                "cell_x": placed.cell[0],
                "cell_y": placed.cell[1],
                "cell_fitness": next(
                    iter(run.fitness[(run.cells == placed.cell).all(axis=1)]), math.nan
                ),
                "best_fitness": run.fitness[0],
            }
            for run in self.archives
            for placed in run.compared
        )


def _frame(rows: Iterable[Mapping[str, object]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows))
