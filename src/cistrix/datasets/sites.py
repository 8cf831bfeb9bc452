"""A motif's sites as rows: their windows, their labels from peaks, and pairs that are matched."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.datasets.selection import first_of_overlapping
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import N, Sequences

NEAR = 500
"""Bases beyond a peak's ends in which a site may be bound, or be in its open chromatin."""
_CELLS_PER_DEVIATION = 4


@dataclass(frozen=True, eq=False)
class MotifSites:
    """Sites in a genome. Those that are neither `bound` nor `unbound` have no label.

    Attributes:
        places: Each site, on its strand.
        score: Its score in bits.
        width: The bases in the window around it.
    """

    genome: Genome
    places: Intervals
    score: NDArray[np.float64]
    bound: NDArray[np.bool_]
    unbound: NDArray[np.bool_]
    width: int

    @classmethod
    def labelled(
        cls,
        genome: Genome,
        places: Intervals,
        score: NDArray[np.float64],
        width: int,
        *,
        peaks: Intervals,
        all_peaks: Intervals,
        excluded: Intervals | None,
    ) -> Self:
        """Bound within one of `peaks`; unbound far from `all_peaks`, also those that are not used.

        A chromosome without a peak may be absent from the sample or from the file, so its sites
        get no label.
        """
        bound = places.overlaps(peaks)
        around = replace(all_peaks, start=all_peaks.start - NEAR, end=all_peaks.end + NEAR)
        near = places.overlaps(around) & ~bound
        sampled = set(peaks.chrom.tolist()).__contains__
        elsewhere = ~np.fromiter(map(sampled, places.chrom.tolist()), bool, len(places)) & ~near
        unbound = ~(bound | near | elsewhere)
        ledger.count(int(near.sum()), f"sites have no label: within {NEAR} bases of a peak")
        ledger.count(int(elsewhere.sum()), "sites have no label: on a chromosome without a peak")
        if excluded is not None:
            inside = places.overlaps(excluded) & unbound
            ledger.count(int(inside.sum()), "sites have no label: in an excluded region")
            unbound &= ~inside
        return cls(genome, places, score, bound, unbound, width)

    def __len__(self) -> int:
        return len(self.score)

    def windows(self, rows: Rows) -> Intervals:
        """Windows along the sites' strands, in all of which the motif starts at the same base."""
        sites = self.places.take(rows)
        start = sites.start - (self.width - (sites.end - sites.start) + sites.turned) // 2
        return replace(sites, start=start, end=start + self.width)

    def batches(self, rows: Rows) -> Iterator[tuple[Rows, Sequences]]:
        """Some of the rows at a time, with their windows."""
        for part in batch_slices(np.full(len(rows), self.width)):
            yield rows[part], self.genome.extract(self.windows(rows[part]))

    def data(self, rows: Rows) -> Labelled:
        """The windows of sites that have a label."""
        return Labelled.of(self.genome.extract(self.windows(rows)), self.bound[rows])

    def distinct(self) -> tuple[Rows, NDArray[np.float64]]:
        """The sites that may be learnt from, and their windows' GC.

        They have a label and a window without N. Of those whose windows overlap, the best is kept.
        """
        rows = np.flatnonzero(self.bound | self.unbound)
        ranked = rows[np.argsort(-self.score[rows], kind="stable")]
        apart = np.sort(ranked[first_of_overlapping(self.windows(ranked))])
        gc = np.full(len(self), np.nan)
        for part, windows in self.batches(apart):
            gc[part] = np.where(windows.share_of(windows.codes == N) == 0, windows.gc(), np.nan)
        kept = np.flatnonzero(~np.isnan(gc))
        ledger.count(len(rows) - len(apart), "sites are not learnt from: a better one lies beside")
        ledger.count(len(apart) - len(kept), "sites are not learnt from: an N lies beside")
        return kept, gc[kept]


def matched_pairs(
    terms: NDArray[np.float64], labels: NDArray[np.bool_], sides: Rows, rng: np.random.Generator
) -> Rows:
    """Pair as many bound rows as can be with an unbound row of the same side and like terms.

    The terms, shape (n, k), are cut into cells a quarter of the bound rows' standard deviation
    wide, and partners are drawn from one cell. Returns (pairs, 2) rows, the bound one first.
    """
    steps = np.maximum(terms[labels].std(axis=0), 1e-6) / _CELLS_PER_DEVIATION
    cells = sides
    for term, step in zip(terms.T, steps, strict=True):
        bands = np.unique(np.floor(term / step), return_inverse=True)[1]
        cells = cells * (bands.max() + 1) + bands
    order = rng.permutation(len(labels))
    order = order[np.argsort(cells[order], kind="stable")]
    bound, unbound = order[labels[order]], order[~labels[order]]
    wanted, supply = cells[bound], cells[unbound]
    turn = np.arange(len(bound)) - np.searchsorted(wanted, wanted)
    partner = np.searchsorted(supply, wanted) + turn
    found = partner < np.searchsorted(supply, wanted, "right")
    return np.column_stack([bound[found], unbound[partner[found]]])
