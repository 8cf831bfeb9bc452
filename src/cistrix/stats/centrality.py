"""Whether a motif's sites crowd around the middle of the peaks, as directly bound ones do.

After Bailey and Machanick, "Inferring direct DNA binding from ChIP-seq" (CentriMo), extended to
sequences of unequal length. Logarithms are natural.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.kernels.tails import binomial_log_tail
from cistrix.stats.enrichment import bonferroni

CENTRAL_SHARES = np.array([0.06, 0.12, 0.2, 0.3, 0.4, 0.55])
"""The central regions tried, as shares of the places where a site can start."""


class Centrality(NamedTuple):
    """One value per motif, for the central region that is most significant."""

    log_p: NDArray[np.float64]
    observed_share: NDArray[np.float64]
    """The share of the sites that lie in the region."""
    expected_share: NDArray[np.float64]
    """The share that would lie there by chance."""


def site_offsets(starts: ArrayLike, lengths: ArrayLike, widths: ArrayLike) -> NDArray[np.float64]:
    """`(sequences, motifs)` distances in bases from a sequence's middle to its site's middle."""
    return np.asarray(starts) + (np.asarray(widths) - np.asarray(lengths)[:, None]) / 2


def centrality_test(
    starts: NDArray[np.integer], present: NDArray[np.bool_], lengths: ArrayLike, widths: ArrayLike
) -> Centrality:
    """A binomial test on the best sites: `starts` and `present` are `(sequences, motifs)`.

    Only sites that are `present` (above the motif's threshold) count. The p-value is multiplied
    by the number of regions tried. With unequal lengths each site has its own chance of being
    central; the binomial with their mean has the heavier tail, so the test stays valid.
    """
    rows, columns = np.nonzero(present)
    n_motifs = starts.shape[1]
    last = (np.asarray(lengths)[rows] - np.asarray(widths)[columns]).astype(np.float64)
    from_end = np.minimum(starts[rows, columns], last - starts[rows, columns])
    sites = np.bincount(columns, minlength=n_motifs)
    trials = np.empty((len(CENTRAL_SHARES), n_motifs, 3))
    for trial, share in zip(trials, CENTRAL_SHARES, strict=True):
        margin = np.floor((last + 1) * ((1 - share) / 2))
        chance = np.bincount(columns, 1 - 2 * margin / (last + 1), n_motifs)
        trial[:, 0] = np.bincount(columns, from_end >= margin, n_motifs)
        trial[:, 1] = sites
        trial[:, 2] = chance / np.maximum(sites, 1)
    log_p = binomial_log_tail(trials.reshape(-1, 3)).reshape(trials.shape[:2])
    best = log_p.argmin(axis=0), np.arange(n_motifs)
    central, _, expected = trials[best].T
    return Centrality(
        bonferroni(log_p[best], len(CENTRAL_SHARES)), central / np.maximum(sites, 1), expected
    )
