"""Finds CTCF's sites, with their direction and their chance of being bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import map_threads
from cistrix.dna.axis import from_axis
from cistrix.dna.batches import Rows
from cistrix.dna.genome import Genome
from cistrix.dna.motif import Motif
from cistrix.kernels.best_hit import best_hits
from cistrix.motifs.sites import strand_bank
from cistrix.pairs.context.ctcf_weights import BASES, INTERCEPT, UPSTREAM
from cistrix.stats.logistic import Vector, probability

CTCF_MATRICES = ("MA0139.2", "MA1929.2", "MA1930.2")
"""JASPAR's core, and the core with the upstream motif at two spacings. All point into a loop."""
LEAST_BITS = 6.0
"""A weaker match of the core is no site."""
BEFORE, AFTER = 18, 3
"""The bases that are scored on either side of the core."""

_CORE_STARTS = (0, 17, 18)
_TILE = 100
_TILES_AT_ONCE = 40_000
_UNBOUND = -20.0


class CtcfSites(NamedTuple):
    """The middle of each core, in order along the axis."""

    positions: Rows
    reverse: NDArray[np.bool_]
    occupancy: Vector

    def best_near(self, places: Rows, reach: int) -> tuple[Vector, NDArray[np.bool_]]:
        """The occupancy and strand of the likeliest site within reach; 0 where there is none."""
        at = np.searchsorted(self.positions, places - reach)
        high = np.searchsorted(self.positions, places + reach, "right")
        best, reverse = np.zeros(len(places)), np.zeros(len(places), bool)
        while len(rows := np.flatnonzero(at < high)):
            better = rows[self.occupancy[at[rows]] > best[rows]]
            best[better], reverse[better] = self.occupancy[at[better]], self.reverse[at[better]]
            at += 1
        return best, reverse


def aligned_matrices(matrices: Sequence[Motif]) -> Vector:
    """``(3, width, 4)``: the log-odds of ``CTCF_MATRICES``, with their cores in the same place."""
    aligned = np.zeros((len(matrices), BEFORE + matrices[0].width + AFTER, 4))
    for out, motif, core in zip(aligned, matrices, _CORE_STARTS, strict=True):
        out[BEFORE - core :][: motif.width] = motif.log_odds()
    return aligned


@dataclass(frozen=True, eq=False)
class CtcfModel:
    """``motif`` finds sites. The best of the ``filters`` gives a site's log-odds of being bound."""

    motif: Motif
    filters: Vector

    @classmethod
    def of(cls, matrices: Sequence[Motif]) -> Self:
        """From the motifs of ``CTCF_MATRICES``, in that order."""
        aligned = aligned_matrices(matrices)
        filters = UPSTREAM * (aligned - aligned[0])
        filters[:, -len(BASES) :] += BASES
        filters[:, BEFORE] += INTERCEPT
        return cls(matrices[0], filters)

    def find(
        self, genome: Genome, chromosomes: Sequence[str], starts: Rows, ends: Rows
    ) -> CtcfSites:
        """The sites in some stretches of the axis: the best on each strand of every 100 bases.

        The tiles are fixed on the chromosome, so no site depends on what else is asked for.
        """
        core, filters = strand_bank([self.motif.log_odds()]), strand_bank(list(self.filters))
        width, pad = self.motif.width, BEFORE + self.motif.width

        def sites_in(stretch: tuple[int, str, int, int]) -> CtcfSites:
            origin, name, low, high = stretch
            codes = genome.fetch(name, low - pad, high + pad)
            tiles = np.arange(pad, pad + high - low, _TILE)
            bits, offsets = best_hits(codes, tiles, tiles + _TILE + width - 1, *core)
            tile, strand = np.nonzero(bits > LEAST_BITS)
            at = tiles[tile] + offsets[tile, strand]
            first = at - np.where(strand, AFTER, BEFORE)
            scores = best_hits(codes, first, first + self.filters.shape[1], *filters)[0]
            by_strand = scores.reshape(-1, len(self.filters), 2).max(axis=1)
            logits = np.maximum(by_strand[np.arange(len(at)), strand], _UNBOUND)
            return CtcfSites(origin + low - pad + at + width // 2, strand == 1, probability(logits))

        parts = [CtcfSites(np.empty(0, np.int64), np.empty(0, bool), np.empty(0))]
        stretches = _stretches(genome, chromosomes, starts, ends)
        parts += map_threads(sites_in, stretches, "Finding CTCF sites")
        positions, reverse, occupancy = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(positions, kind="stable")
        return CtcfSites(positions[order], reverse[order], occupancy[order])


def _stretches(
    genome: Genome, chromosomes: Sequence[str], starts: Rows, ends: Rows
) -> Iterator[tuple[int, str, int, int]]:
    """Whole tiles that cover the stretches once: the chromosome's origin and name, and a span."""
    if not len(starts):
        return
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    opens = np.r_[True, starts[1:] > ends[:-1] + 2 * _TILE]
    for start, end in zip(starts[opens], ends[np.r_[opens[1:], True]], strict=True):
        number, coordinate = from_axis(end)  # A start may lie before its chromosome.
        origin, name = int(end - coordinate), chromosomes[int(number)]
        first = max(int(start) - origin, 0) // _TILE * _TILE
        last = -(-min(int(coordinate), genome.lengths.get(name, 0)) // _TILE) * _TILE
        for low in range(first, last, _TILE * _TILES_AT_ONCE):
            yield origin, name, low, min(low + _TILE * _TILES_AT_ONCE, last)
