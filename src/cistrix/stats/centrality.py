"""Whether a motif's sites crowd around the middle of the peaks, as directly bound ones do.

After Bailey and Machanick, "Inferring direct DNA binding from ChIP-seq" (CentriMo), extended to
sequences of unequal length. In stranded windows, such as promoters, the sites may crowd anywhere.
Logarithms are natural.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.kernels.tails import binomial_log_tail
from cistrix.stats.enrichment import bonferroni

_Counts = NDArray[np.int64]

CENTRAL_SHARES = np.array([0.06, 0.12, 0.2, 0.3, 0.4, 0.55])
"""The central regions tried, as shares of the places where a site can start."""
_LOCAL_REGIONS = [
    (low, 1 - share - low)
    for share in CENTRAL_SHARES[:4]
    for low in np.linspace(0, 1 - share, round(2 / share) - 1)
]
"""Half-overlapping regions all along a window, as the shares that lie before and after each."""
_SPREAD, _SHIFTS = 0.25, 10  # Of the mean shift: its Gaussian as a share of the region, and steps.


class Centrality(NamedTuple):
    """One value per motif, for the region that is most significant."""

    log_p: NDArray[np.float64]
    observed_share: NDArray[np.float64]
    """The share of the sites that lie in the region."""
    expected_share: NDArray[np.float64]
    """The share that would lie there by chance."""
    position: NDArray[np.float64]
    """In stranded windows, the offset in bases at which the sites lie densest; otherwise 0."""


def site_offsets(starts: ArrayLike, lengths: ArrayLike, widths: ArrayLike) -> NDArray[np.float64]:
    """`(sequences, motifs)` distances in bases from a sequence's middle to its site's middle."""
    return np.asarray(starts) + (np.asarray(widths) - np.asarray(lengths)[:, None]) / 2


def centrality_test(
    starts: NDArray[np.integer],
    present: NDArray[np.bool_],
    lengths: ArrayLike,
    widths: ArrayLike,
    *,
    stranded: bool = False,
    open_before: Callable[[_Counts, _Counts], NDArray[np.integer]] = lambda rows, starts: starts,
) -> Centrality:
    """A binomial test on the best sites: `starts` and `present` are `(sequences, motifs)`.

    Only sites that are `present` (above the motif's threshold) count. The p-value is multiplied
    by the number of regions tried. With unequal lengths each site has its own chance of being
    central; the binomial with their mean has the heavier tail, so the test stays valid.

    Where a site cannot start everywhere, `open_before` counts the places where it can, in some
    sequences and before some starts.
    """
    rows, columns = np.nonzero(present)
    n_motifs = starts.shape[1]
    last = (np.asarray(lengths)[rows] - np.asarray(widths)[columns]).astype(np.float64)
    first, sites = starts[rows, columns], np.bincount(columns, minlength=n_motifs)
    regions = [((1 - share) / 2,) * 2 for share in CENTRAL_SHARES] + _LOCAL_REGIONS * stranded
    offsets, sums = first - last / 2, np.zeros((len(regions), n_motifs))
    places = open_before(rows, last.astype(np.int64) + 1)
    trials = np.empty((len(regions), n_motifs, 3))
    for trial, total, margins in zip(trials, sums, regions, strict=True):
        before, after = (np.floor((last + 1) * max(margin, 0)) for margin in margins)
        low, high = (open_before(rows, at.astype(np.int64)) for at in (before, last + 1 - after))
        chance = np.bincount(columns, (high - low) / places, n_motifs)
        within = (first >= before) & (first <= last - after)
        trial[:, 0] = np.bincount(columns, within, n_motifs)
        if stranded:
            total[:] = np.bincount(columns, within * offsets, n_motifs)
        trial[:, 1] = sites
        trial[:, 2] = chance / np.maximum(sites, 1)
    log_p = binomial_log_tail(trials.reshape(-1, 3)).reshape(trials.shape[:2])
    region = log_p.argmin(axis=0)
    inside, _, expected = trials[region, np.arange(n_motifs)].T
    position = sums[region, np.arange(n_motifs)] / np.maximum(inside, 1)
    spreads = _SPREAD * (last + 1) * (1 - np.sum(regions, axis=1))[region][columns]
    for _ in range(_SHIFTS * stranded):  # The regions are a coarse grid, so climb to the mode.
        near = np.exp(-np.square((offsets - position[columns]) / spreads) / 2)
        position = np.bincount(columns, near * offsets, n_motifs)
        position = position / np.bincount(columns, near, n_motifs).clip(1e-300)
    return Centrality(
        bonferroni(log_p.min(axis=0), len(regions)),
        inside / np.maximum(sites, 1),
        expected,
        np.rint(position) + 0.0,
    )
