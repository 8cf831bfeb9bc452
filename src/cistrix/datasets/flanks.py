"""Wider windows around the same places, in which co-factors are looked for."""

from dataclasses import replace

import numpy as np

from cistrix.core import ledger
from cistrix.datasets.nuisance import with_genome_terms
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import related_groups
from cistrix.dna.chromosomes import RenamedGenome
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import N, Sequences

FLANK = 50
"""Bases added on each side. Co-factors lie further from a summit than the factor itself."""


def with_flanks(
    data: Labelled, genome: Genome | None, options: WindowOptions, blacklist: Regions | None = None
) -> Labelled:
    """The same rows with their flanks, if all were cut from this genome at the usual width.

    Bases of the flanks that lie in the blacklist become N.
    """
    sequences, places = data.sequences, data.sequences.intervals
    if genome is None or places is None or options.has_width or not data.centred:
        return data
    if data.upstream is not None or (sequences.lengths != options.width).any():
        return data
    genome = RenamedGenome(genome, places.chromosome_codes()[0])
    wide = genome.extract(replace(places, start=places.start - FLANK, end=places.end + FLANK))
    if not np.array_equal(wide.matrix()[:, FLANK:-FLANK], sequences.matrix()):
        return data  # Shuffles, or alleles, have coordinates too.
    wide = replace(wide, names=sequences.names)
    if blacklist is not None:
        _mask(wide, genome.adopt(blacklist.intervals, path=blacklist.path))
    # Drawn windows lie close in a small genome, and their flanks would chain the peaks together.
    is_drawn = ~data.labels & (data.background == "genomic")
    grouped = wide.cropped(np.where(is_drawn, sequences.lengths, wide.lengths))
    groups = related_groups(replace(data, sequences=grouped, groups=None))
    return with_genome_terms(replace(data, sequences=wide, groups=groups), genome)


def _mask(windows: Sequences, excluded: Intervals) -> None:
    """Write N over the excluded bases of windows that have one length."""
    places, codes = windows.intervals, windows.matrix()
    assert places is not None
    rows = np.flatnonzero(places.overlaps(excluded))
    start, end = Intervals.concatenate([places, excluded]).on_one_axis()
    opened, closed = np.sort(start[len(places) :]), np.sort(end[len(places) :])
    turned = places.turned[rows]
    for column in range(codes.shape[1]):
        at = np.where(turned, end[rows] - 1 - column, start[rows] + column)
        inside = np.searchsorted(opened, at, "right") > np.searchsorted(closed, at, "right")
        codes[rows[inside], column] = N
    ledger.count(len(rows), "windows have N in their flanks, which reach an excluded region")
