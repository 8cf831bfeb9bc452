"""A cell type's own peaks, with their signal on a scale that all experiments share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.dna.axis import axis_positions
from cistrix.dna.batches import Rows
from cistrix.dna.chromosomes import RenamedGenome
from cistrix.dna.intervals import Intervals
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import N
from cistrix.pairs.context.tracks import PointTrack, expand_ranges
from cistrix.stats.logistic import Vector

OTHER_ASSEMBLY = "They may be from another assembly: call them on this one, or lift them to it."

_PIECE = 1000
"""A broad peak counts once for each so many bases."""
_GAP = (-5000, -2500, 0, 2500, 5000)
"""N at all these offsets is a gap of the assembly, and no masked repeat."""
_CHECKED = 5000
_IMPOSSIBLE_SHARE, _FEWEST_IMPOSSIBLE = 0.005, 3


@dataclass(frozen=True, eq=False)
class RankedPeaks:
    """The peaks of one experiment.

    Attributes:
        summits: The middle, where a peak has none.
        quantiles: The share of the file's peaks that are weaker. Ties get their mean rank.
    """

    path: Path | None
    intervals: Intervals
    summits: Rows
    quantiles: Vector

    @classmethod
    def of(cls, regions: Regions) -> Self:
        spans, strength = replace(regions.intervals, reverse=None), regions.strength()
        if strength is None:
            source = regions.path.name if regions.path else "the table"
            notice(f"The peaks of {source} have no signal or score, so all count the same.")
            strength = np.zeros(len(regions))
        _, rank, ties = np.unique(strength, return_inverse=True, return_counts=True)
        quantiles = (np.cumsum(ties) - ties / 2)[rank] / len(regions)
        summits = np.where(regions.summits < 0, (spans.start + spans.end) // 2, regions.summits)
        return cls(regions.path, spans, summits, quantiles)

    def __len__(self) -> int:
        return len(self.summits)

    def take(self, rows: Rows | NDArray[np.bool_]) -> Self:
        spans = self.intervals.take(rows)
        return replace(
            self, intervals=spans, summits=self.summits[rows], quantiles=self.quantiles[rows]
        )

    def sample(self, most: int) -> Self:
        """Peaks spread evenly through the file."""
        return self.take(np.arange(0, len(self), -(-len(self) // most)))

    def on(self, genome: RenamedGenome) -> Self:
        """The peaks on the genome's chromosomes, under its names. Another assembly is refused."""
        named = replace(self, intervals=genome.adopt(self.intervals, path=self.path))
        known = genome.chromosome_lengths(named.intervals) > 0
        count(int((~known).sum()), "peaks not used: on a chromosome that the genome lacks")
        peaks = named.take(known)
        some = peaks.sample(_CHECKED)
        chrom, at = some.intervals.chrom, some.summits
        impossible = np.ones(len(some), bool)
        for offset in _GAP:
            impossible &= genome.extract(Intervals(chrom, at + offset, at + offset + 1)).codes == N
        impossible |= at >= genome.chromosome_lengths(some.intervals)
        wrong = int(impossible.sum())
        if wrong == len(some) or wrong >= max(_FEWEST_IMPOSSIBLE, _IMPOSSIBLE_SHARE * len(some)):
            raise InputError(
                f"{wrong / len(some):.1%} of the peaks lie in gaps of the genome or past its ends, "
                f"such as {some.intervals.take(impossible).names()[0]}",
                path=self.path,
                remedy=OTHER_ASSEMBLY,
            )
        return peaks

    def summits_on(self, chromosomes: Sequence[str]) -> Rows:
        return axis_positions(self.intervals.chrom, self.summits, chromosomes)

    def signal(self, chromosomes: Sequence[str]) -> PointTrack:
        """The quantiles, spread over each peak's width and scaled so that a peak averages 1."""
        widths = self.intervals.end - self.intervals.start
        pieces = np.maximum(np.rint(widths / _PIECE), 1).astype(np.int64)
        peak, piece = expand_ranges(np.zeros_like(pieces), pieces)
        starts = axis_positions(self.intervals.chrom, self.intervals.start, chromosomes)
        middles = starts[peak] + ((piece + 0.5) * (widths / pieces)[peak]).astype(np.int64)
        weights = self.quantiles[peak]
        return PointTrack.of(middles, weights * len(self) / weights.sum())
