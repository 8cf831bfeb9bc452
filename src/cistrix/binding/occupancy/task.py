"""All that is settled before an occupancy model is trained."""

from dataclasses import dataclass

import numpy as np

from cistrix.binding.occupancy.sets import MatchedSets
from cistrix.core.ledger import count
from cistrix.datasets.genome_folds import GenomeFolds
from cistrix.datasets.related import with_groups
from cistrix.datasets.sites import MotifSites
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences

MOST_ROWS = 100_000
"""The rows learnt from, which bound the memory and time of training whatever the peaks."""


@dataclass(frozen=True, eq=False)
class OccupancyTask:
    """A motif's sites with their labels, folds and matched sets.

    Attributes:
        discovered: Whether the motif was found in the peaks, and not given.
        regions: The peaks that are used.
        peaks: The windows on their summits and their background, as `run` learns from them.
    """

    motif: Motif
    discovered: bool
    p_value: float
    sites: MotifSites
    folds: GenomeFolds
    sets: MatchedSets
    regions: Intervals
    peaks: Labelled

    def rows(self, rng: np.random.Generator) -> Labelled:
        """What the models learn from, in all folds.

        Matched sites teach what binds beside the motif. Unbound sites drawn at random teach what
        matching hides: the motif's strength, GC and repeats. Peaks, with a site or without, add
        examples of the chromatin that the factor meets.
        """
        sites, sets = self.sites, self.sets
        matched, is_bound = np.union1d(sets.train, sets.test), sites.bound[sets.distinct]
        drawn = rng.permutation(np.setdiff1d(sets.distinct[~is_bound], matched))[: is_bound.sum()]
        own = sites.data(np.unique(np.r_[matched, sets.distinct[is_bound], drawn]))
        peaks = self.peaks.matched
        summits = peaks.sequences.cropped(peaks.sequences.lengths.clip(max=sites.width))
        sequences = Sequences.concatenate([own.sequences, summits])
        return with_groups(Labelled.of(sequences, np.r_[own.labels, peaks.labels]))

    def apart_from(self, fold: int, rows: Labelled, rng: np.random.Generator) -> Labelled:
        """The rows that share no base with a window of the fold, nor are related to such a row."""
        assert rows.sequences.intervals is not None and rows.groups is not None
        apart = self.folds.apart_from(fold, rows.sequences.intervals, self.sites.width)
        kept = np.flatnonzero(~np.isin(rows.groups, rows.groups[~apart]))
        surplus = max(len(kept) - MOST_ROWS, 0)
        count(surplus, f"rows left out of a fold's training: it takes {MOST_ROWS:,} at most")
        return rows.take(np.sort(rng.permutation(kept)[:MOST_ROWS]))
