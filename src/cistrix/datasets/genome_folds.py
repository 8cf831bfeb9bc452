"""Folds that are stretches of a genome, so that any place belongs to one, with or without a row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.axis import axis_positions
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals

_BLOCKS_PER_FOLD = 10


@dataclass(frozen=True, eq=False)
class GenomeFolds:
    """Blocks that tile the genome and hold equally many peaks, dealt to folds.

    Attributes:
        chromosomes: In their order on the axis of `dna.axis`.
        cuts: Where on that axis one block ends and the next begins.
        folds: The fold of each block.
    """

    chromosomes: list[str]
    cuts: NDArray[np.int64]
    folds: NDArray[np.int64]

    @classmethod
    def around(cls, peaks: Intervals, genome: Genome, k: int, rng: np.random.Generator) -> Self:
        """Cut midway between peaks. Each run of `k` blocks gives one to every fold."""
        chromosomes = list(genome.lengths)
        middles = np.sort(axis_positions(peaks.chrom, (peaks.start + peaks.end) // 2, chromosomes))
        blocks = k * _BLOCKS_PER_FOLD
        after = np.arange(1, blocks) * len(middles) // blocks
        cuts = (middles[after] + middles[np.maximum(after - 1, 0)]) // 2
        dealt = rng.permuted(np.tile(np.arange(k), (_BLOCKS_PER_FOLD, 1)), axis=1)
        return cls(chromosomes, cuts, dealt.ravel())

    def of(self, places: Intervals) -> NDArray[np.int64]:
        """The fold in which each place starts."""
        starts = axis_positions(places.chrom, places.start, self.chromosomes)
        return self.folds[np.searchsorted(self.cuts, starts, "right")]

    def apart_from(self, fold: int, places: Intervals, margin: int) -> NDArray[np.bool_]:
        """Whether each place has at least `margin` bases between it and every block of `fold`."""
        starts = axis_positions(places.chrom, places.start, self.chromosomes)
        first = np.searchsorted(self.cuts, starts - margin, "right")
        last = np.searchsorted(self.cuts, starts + places.end - places.start + margin, "left")
        filled = np.r_[True, np.diff(self.cuts) > 0, True]  # Few peaks leave some blocks empty.
        passed = np.r_[0, np.cumsum(filled & (self.folds == fold))]
        return passed[last + 1] == passed[first]
