"""The bases that the sites of stronger motifs cover, which a weaker motif may only echo."""

from typing import NamedTuple

import numpy as np

from cistrix.dna.batches import Rows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.motifs.sites import Sites, surplus_weights, surroundings
from cistrix.stats.centrality import Centrality, centrality_test

_MARGIN = 2  # Bases beside a site in which the middle of another still shares much of it.
_HELD = 0.45  # Of a surplus of sites, from which it is another motif's.
_WEAKER = 4.0  # Bits below its threshold from which a site is claimed: weak sites echo too.
_MOST_CLAIMANTS = 10
"""More would leave little of a short window."""
_RAMP = 3.0  # Bits below the threshold from which a site is counted in part.
_BESIDE, _PSEUDOCOUNT = 4, 2.0  # A database's matrix may cover only a part of the site.


class FoundSites(NamedTuple):
    """One motif's best site in every row, and which of them count."""

    sites: Sites
    width: int
    threshold: float

    @property
    def rows(self) -> Rows:
        return np.flatnonzero(self.sites.score >= self.threshold)


def surplus_motif(found: FoundSites, data: Labelled) -> Motif:
    """What the peaks' surplus of these sites spells, with the bases beside them."""
    amounts = np.clip((found.sites.score - found.threshold) / _RAMP + 1, 0, 1)
    rows = np.flatnonzero(amounts > 0)
    weights = (amounts * surplus_weights(data.labels))[rows] * data.labels.sum()
    around = surroundings(data.sequences, found.sites, rows, found.width, _BESIDE)
    counts = np.column_stack([weights @ (around == base) for base in range(4)])
    counts = counts.clip(0) + _PSEUDOCOUNT
    return Motif("surplus", "surplus", counts / counts.sum(axis=1, keepdims=True))


class Claims:
    """Each base belongs to the first motif that has a site on it.

    Attributes:
        claimants: What `add` was told of each motif, in turn.
    """

    def __init__(self, data: Labelled) -> None:
        self._data, self.claimants = data, list[int]()
        self._owner = np.zeros(len(data.sequences.codes), np.uint8)
        self._free: np.ndarray | None = None

    def add(self, claimant: int, found: FoundSites) -> None:
        """Give it the free bases of its sites."""
        if len(self.claimants) == _MOST_CLAIMANTS:
            return
        self.claimants.append(claimant)
        sequences = self._data.sequences
        rows = np.flatnonzero(found.sites.score >= found.threshold - _WEAKER)[:, None]
        steps = found.sites.start[rows] + np.arange(-_MARGIN, found.width + _MARGIN)
        bases = sequences.starts[rows] + steps.clip(0, sequences.lengths[rows] - 1)
        self._owner[bases[self._owner[bases] == 0]] = len(self.claimants)
        self._free = None

    def holder(self, found: FoundSites) -> int:
        """The claimant on whose bases much of the peaks' surplus of these sites lies, or -1."""
        rows = found.rows
        weights = surplus_weights(self._data.labels)[rows]
        middles = self._data.sequences.starts[rows] + found.sites.start[rows] + found.width // 2
        surplus = np.bincount(self._owner[middles], weights, len(self.claimants) + 2)
        largest = surplus[1:].argmax()
        return (
            self.claimants[largest] if surplus[1 + largest] > max(surplus.sum(), 0) * _HELD else -1
        )

    def centrality(self, found: FoundSites) -> Centrality:
        """Of the peaks' sites whose middle is free, against the places where it would be."""
        data = self._data
        if self._free is None:
            self._free = np.zeros(len(self._owner) + 1, np.uint32)
            np.cumsum(self._owner == 0, out=self._free[1:], dtype=np.uint32)
        rows = found.rows[data.labels[found.rows]]
        first_middles = data.sequences.starts[rows] + found.width // 2
        starts, free = found.sites.start[rows], self._free
        return centrality_test(
            starts[:, None],
            (self._owner[first_middles + starts] == 0)[:, None],
            data.sequences.lengths[rows],
            [found.width],
            stranded=data.stranded,
            open_before=lambda at, start: free[first_middles[at] + start] - free[first_middles[at]],
        )
