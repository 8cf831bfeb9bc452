"""How strong a site of each family a region has, from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import map_threads
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.motifs.sites import best_matrix_sites

_WEAK, _STRONG = 0.6, 0.98
"""The quantiles of a motif's best scores at which a site starts to count, and counts in full."""
_SAMPLE, _ROWS_AT_ONCE = 10_000, 2048


def site_strength(families: Sequence[Sequence[Motif]], sequences: Sequences) -> NDArray[np.float32]:
    """`(regions, families)` means over each family's motifs. The regions are in random order."""
    sizes = np.array([len(family) for family in families])
    sample = sequences.view(slice(0, min(len(sequences), _SAMPLE)))
    frequencies = sample.base_frequencies()
    matrices = [motif.floored().log_odds(frequencies) for family in families for motif in family]
    scores = best_matrix_sites(matrices, sample).score.clip(-100)
    weak, strong = np.quantile(scores, [_WEAK, _STRONG], axis=0).astype(np.float32)
    # A short motif's best possible site may be in more regions than that.
    weak = np.minimum(weak, strong - 1)
    strength = np.empty((len(sequences), len(families)), np.float32)

    def keep(rows: slice, scores: NDArray[np.float32]) -> None:
        ramps = ((scores - weak) / (strong - weak)).clip(0, 1)
        strength[rows] = np.add.reduceat(ramps, np.cumsum(sizes) - sizes, axis=1) / sizes

    def scan(low: int) -> None:
        rows = slice(low, min(low + _ROWS_AT_ONCE, len(sequences)))
        keep(rows, best_matrix_sites(matrices, sequences.view(rows)).score)

    keep(slice(0, len(sample)), scores)
    map_threads(scan, range(len(sample), len(sequences), _ROWS_AT_ONCE), "Scanning")
    return strength
