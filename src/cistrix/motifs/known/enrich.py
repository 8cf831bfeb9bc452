"""Known motifs, ranked by how much more often peaks hold them than the background does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, ndtri_exp

from cistrix.core.threads import map_threads
from cistrix.datasets.nuisance import base_composition, nuisance_strata
from cistrix.dna.batches import Rows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.motifs.claims import Claims, FoundSites, surplus_motif
from cistrix.motifs.flags import flag_motif, flag_sites
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.families import SAME_FAMILY, motif_similarity
from cistrix.motifs.known.names import name_columns
from cistrix.motifs.known.options import EnrichOptions
from cistrix.motifs.sites import LEAST_BITS, best_sites
from cistrix.stats.centrality import Centrality, site_offsets
from cistrix.stats.enrichment import (
    TOP_SHARES,
    Enrichment,
    benjamini_hochberg,
    bonferroni,
    enrichment_test,
    p_value_of,
    quantile_thresholds,
)
from cistrix.stats.joint_selection import Products, cross_products, remove_nuisance, select_jointly

if TYPE_CHECKING:
    import pandas as pd

_SITES_AT_ONCE = 2**21
NULL_ODDS = 1.15
"""A motif must be shown to be more enriched than this, which covers what matching leaves."""
_RANKING_ODDS = 2.0
"""After the first, independent families are ranked by their evidence of this odds ratio. Against
none, a vague motif with many sites would outrank a sharp one with few."""
_RAMP = 4.0
"""In joint selection a site counts more and more, from this many bits below its threshold to as
many above. So the weak sites of a family account for their echoes too."""
_NEAR_SUMMIT, _NEAR_START_SITE = (-50, 50), (-150, 25)
"""Where most sites of a pulled-down factor lie, and those of a promoter's factors."""
_LEVEL = 0.05  # Of the tests behind `central`, `flag` and `independent`, once corrected.


@dataclass(frozen=True)
class EnrichedMotifs:
    """The result of `rank_known_motifs`: `motifs[i]` is the motif of row `i` of `table`."""

    table: "pd.DataFrame"
    motifs: list[Motif]
    tested: int


def rank_known_motifs(
    data: Labelled,
    database: MotifDatabase,
    options: EnrichOptions = EnrichOptions(),
) -> EnrichedMotifs:
    """Test every motif, keep the significant ones, and find the families that stand on their own.

    The rows must be unrelated. The independent families come first, then the echoes of each in
    turn, then flagged motifs.
    """
    import pandas as pd

    motifs = database.motifs
    strata = nuisance_strata(data)
    table = _table(motif_tests(motifs, data, strata, NULL_ODDS))
    table = table.assign(family=database.catalogue.family)
    table = table[table["adjusted_p_value"] <= options.adjusted_p_value]
    table = table.iloc[np.lexsort((-table["fold"], table["log10_p_value"]))]
    listed = table.drop_duplicates("family") if options.fold_families else table
    table = _in_order(listed.join(_verdicts(listed, database, data, strata)), table, database)
    table["position"] = np.rint(table["position"].astype(float) + data.middle) + 0.0
    names = pd.DataFrame(name_columns(table.index.tolist(), database))
    shown = [motifs[m] for m in table.index]
    names["consensus"] = np.array([motif.consensus for motif in shown], object)
    return EnrichedMotifs(names.join(table.reset_index(drop=True)), shown, len(motifs))


def motif_tests(
    motifs: Sequence[Motif], data: Labelled, strata: Rows, null_odds: float
) -> Enrichment:
    """Each motif's enrichment at its best threshold.

    In wide windows the sites near the summit or start site are also tested alone, since the chance
    sites elsewhere may drown them. That changes only the p-value.
    """
    frequencies, lengths = data.sequences.base_frequencies(), data.sequences.lengths
    low, high = _NEAR_START_SITE if data.upstream is not None and data.stranded else _NEAR_SUMMIT
    is_wide = data.centred and np.median(lengths) > 1.5 * (high - low)

    def test(chosen: Rows) -> NDArray[np.float64]:
        sites = best_sites([motifs[m] for m in chosen], data.sequences, frequencies)
        thresholds = quantile_thresholds(sites.score, LEAST_BITS)
        result = enrichment_test(sites.score, data.labels, strata, thresholds, null_odds)
        if is_wide:
            at = site_offsets(sites.start, lengths, [motifs[m].width for m in chosen]) + data.middle
            score = np.where((low <= at) & (at <= high), sites.score, -np.inf)
            near = enrichment_test(score, data.labels, strata, thresholds, null_odds).log_p
            result = result._replace(log_p=bonferroni(np.minimum(result.log_p, near), 2))
        return np.stack(result)

    by_width = np.argsort([motif.width for motif in motifs], kind="stable")
    parts = map_threads(test, _chunks(by_width, data), "Testing motifs")
    return Enrichment(*np.concatenate(parts, axis=1)[:, np.argsort(by_width)])


def _chunks(motifs: Rows, data: Labelled) -> list[Rows]:
    """As many motifs at a time as fill the kernel's lanes without taking much memory."""
    step = 8 * int(np.clip(_SITES_AT_ONCE // (8 * len(data)), 1, 8))
    return [motifs[low : low + step] for low in range(0, len(motifs), step)]


def _table(enriched: Enrichment) -> "pd.DataFrame":
    """One row per motif, in their order."""
    import pandas as pd

    log_p, any_site = enriched.log_p, enriched.positive_share + enriched.negative_share > 0
    return pd.DataFrame(
        {
            "p_value": p_value_of(log_p),
            "adjusted_p_value": p_value_of(bonferroni(log_p, len(log_p))),
            "q_value": p_value_of(benjamini_hochberg(log_p)),
            "log10_p_value": log_p / np.log(10),
            "fold": enriched.fold,
            "peak_share": enriched.positive_share,
            "background_share": enriched.negative_share,
            "threshold": np.where(any_site, enriched.threshold, np.nan),
        }
    )


class _Judge:
    """Works out what the sites of each listed motif show, beside those of stronger motifs."""

    def __init__(
        self, ranked: "pd.DataFrame", database: MotifDatabase, data: Labelled, strata: Rows
    ) -> None:
        self.motifs = [database.motifs[m] for m in ranked.index]
        self.data, self.strata, self._database = data, strata, database
        self._thresholds = ranked["threshold"].to_numpy()
        self._frequencies = data.sequences.base_frequencies()
        self.centrality = Centrality(*np.zeros((4, len(ranked))))
        self.holders, self.flags = np.full(len(ranked), -1), np.full(len(ranked), "", object)

    @property
    def central(self) -> NDArray[np.bool_]:
        return bonferroni(self.centrality.log_p, len(self._database.motifs)) < np.log(_LEVEL)

    def sites(self, rows: Rows) -> Iterator[tuple[int, FoundSites]]:
        for chunk in _chunks(rows, self.data):
            motifs = [self.motifs[m] for m in chunk]
            sites = best_sites(motifs, self.data.sequences, self._frequencies)
            for column, m in enumerate(chunk):
                yield (
                    m,
                    FoundSites(sites.of_motif(column), motifs[column].width, self._thresholds[m]),
                )

    def stands(self, m: int, found: FoundSites, claims: Claims) -> bool:
        """Judge motif `m`. It stands if it has no flag and sites of its own."""
        for column, value in zip(self.centrality, claims.centrality(found), strict=True):
            column[m] = value[0]
        self.holders[m], self.flags[m] = claims.holder(found), ""
        if not self.central[m]:
            repeats = self._database.repeats
            self.flags[m] = flag_motif(self.motifs[m], repeats)
            if self.holders[m] < 0 and not self.flags[m]:
                level = np.log(_LEVEL / len(self._database.motifs) / len(TOP_SHARES))
                self.flags[m] = flag_sites(*found, self.data, self.strata, repeats, level)
        return self.holders[m] < 0 and not self.flags[m]


def _independent(judge: _Judge, leaders: Rows, log_p: NDArray[np.float64]) -> tuple[Rows, Rows]:
    """The leaders of the independent families, best first, and what else accounts for each leader.

    Half of a CTCF site passes for an E-box. So a family that joint selection chooses must also have
    sites of its own, or it passes to their holder with its echoes. Two matrices may also pick
    different sites of one factor, which shows when both sets of sites spell the same motif. If a
    family is flagged, the selection is made again without it.
    """
    data, strata = judge.data, judge.strata
    products = _products((found for _, found in judge.sites(leaders)), len(leaders), data, strata)
    z, allowed = -ndtri_exp(log_p), np.ones(len(leaders), bool)
    least_z = -ndtri(_LEVEL / max(len(leaders), 1))
    while True:
        selection, claims = select_jointly(products, 0, z, least_z, allowed), Claims(data)
        chosen = np.array(selection.chosen, np.int64)
        if not len(chosen):
            break
        sharp = motif_tests([judge.motifs[m] for m in leaders[chosen]], data, strata, _RANKING_ODDS)
        merit = sharp.log_p * (selection.z / z[chosen]) ** 2
        order = np.argsort(np.r_[-np.inf, merit[1:]], kind="stable")
        chosen, spelled = chosen[order], dict[int, Motif]()
        for (m, found), threshold in zip(
            judge.sites(leaders[chosen]), sharp.threshold[order], strict=True
        ):
            if not judge.stands(m, found, claims):
                continue
            own = surplus_motif(found._replace(threshold=threshold), data)
            likeness = motif_similarity(own, list(spelled.values()))
            if likeness.max(initial=0) >= SAME_FAMILY:
                judge.holders[m] = list(spelled)[likeness.argmax()]
            else:
                spelled[m] = own
                claims.add(m, found)
        allowed[chosen] = judge.flags[leaders[chosen]] == ""
        if allowed[chosen].all():
            break
    holders = judge.holders[leaders]
    standing = np.r_[np.where(holders < 0, leaders, holders), -1]
    causes = standing[selection.cause]
    causes[chosen] = holders[chosen]
    return leaders[chosen[holders[chosen] < 0]], causes


def _verdicts(
    ranked: "pd.DataFrame", database: MotifDatabase, data: Labelled, strata: Rows
) -> "pd.DataFrame":
    """Each row's centrality and flag, and its family's `rank` among the independent, or `cause`."""
    import pandas as pd

    judge, rows = _Judge(ranked, database, data, strata), np.arange(len(ranked))
    _, first, family = np.unique(ranked["family"], return_index=True, return_inverse=True)
    leader = first[family]
    enriched = first[ranked["adjusted_p_value"].to_numpy()[first] <= _LEVEL]
    log_p = np.log(10) * ranked["log10_p_value"].to_numpy()[enriched]
    chosen, causes = _independent(judge, enriched, log_p)
    rank, independent = np.full(len(rows), len(chosen)), np.isin(rows, chosen)
    rank[chosen] = np.arange(len(chosen))
    claims = Claims(data)
    for m, found in judge.sites(np.lexsort((independent, rank[leader]))):
        if independent[m]:
            claims.add(m, found)
        else:
            judge.stands(m, found, claims)
    cause = np.full(len(rows), -1)
    cause[enriched] = np.where(judge.holders[enriched] >= 0, judge.holders[enriched], causes)
    cause[(judge.flags != "") | independent] = -1
    place, central = judge.centrality, judge.central
    columns = {
        "centrality_p_value": p_value_of(place.log_p),
        "log10_centrality_p_value": place.log_p / np.log(10),
        "central_share": place.observed_share,
        "expected_central_share": place.expected_share,
        "flag": np.where((judge.flags == "") & ~central, judge.flags[leader], judge.flags),
        "central": central,
        "position": np.where(central, place.position, np.nan),
        "independent": independent,
        "rank": rank[leader],
        "cause": np.r_[ranked.index, -1][cause[leader]],
    }
    return pd.DataFrame(columns, ranked.index)


def _products(sites: Iterator[FoundSites], count: int, data: Labelled, strata: Rows) -> Products:
    """Of the strength of each motif's best site with the labels, given the composition."""
    values = np.empty((len(data), count + 1), np.float32, order="F")
    for column, found in enumerate(sites):
        values[:, column] = np.nan_to_num(found.sites.score - found.threshold).clip(-_RAMP, _RAMP)
    values[:, count] = data.labels
    gc, cpg, _ = base_composition(data.sequences)
    bound = (np.bincount(strata, data.labels) / np.bincount(strata).clip(1))[strata]
    remove_nuisance(values, np.column_stack([bound, gc, np.sqrt(cpg)]))
    return cross_products(values[:, :count], values[:, count:])


def _in_order(
    listed: "pd.DataFrame", significant: "pd.DataFrame", database: MotifDatabase
) -> "pd.DataFrame":
    """The rows and columns as they are shown, with the names of causes and of other members."""
    motifs, catalogue = database.motifs, database.catalogue
    cause_rank = listed["rank"].reindex(listed["cause"]).fillna(len(listed))
    table = listed.iloc[np.lexsort((cause_rank, listed["rank"], listed["flag"] != ""))]
    members = significant.groupby("family").groups
    texts = {
        "explained_by": [motifs[m].name if m >= 0 else "" for m in table["cause"]],
        "explained_by_family": [
            catalogue.names[catalogue.family[m]] if m >= 0 else "" for m in table["cause"]
        ],
        "similar": [
            ", ".join(
                name
                for name in dict.fromkeys(motifs[other].name for other in members[family])
                if name != motifs[m].name
            )
            for m, family in zip(table.index, table["family"], strict=True)
        ],
    }
    table = table.assign(**{name: np.array(cells, object) for name, cells in texts.items()})
    table = table.assign(family=table["family"].factorize()[0] + 1)
    last = ["flag", "explained_by", "family", "similar", "central", "position", "independent"]
    last += ["explained_by_family"]
    return table[[*table.columns.drop([*last, "rank", "cause"]), *last]]
