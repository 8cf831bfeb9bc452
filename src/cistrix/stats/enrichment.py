"""Whether peaks hold a motif more often than the background does. Logarithms are natural."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.kernels.tails import hypergeometric_log_tail

TOP_SHARES = (0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.5)
"""The thresholds tried: the scores that these shares of all sequences reach."""


class Enrichment(NamedTuple):
    """One value per motif."""

    log_p: NDArray[np.float64]
    threshold: NDArray[np.float64]
    """The score from which a sequence counts as having the motif."""
    positive_share: NDArray[np.float64]
    negative_share: NDArray[np.float64]
    fold: NDArray[np.float64]
    """The ratio of the two shares, with one sequence added to each count."""


def fisher_log_p(
    positive_hits: ArrayLike, positives: ArrayLike, negative_hits: ArrayLike, negatives: ArrayLike
) -> NDArray[np.float64]:
    """Fisher's exact test that hits are commoner among positives. The counts broadcast."""
    a, n, c, m = np.broadcast_arrays(positive_hits, positives, negative_hits, negatives)
    tables = np.stack([a, n - a, c, m - c], axis=-1).astype(np.float64)
    return hypergeometric_log_tail(tables.reshape(-1, 4)).reshape(a.shape)


def enrichment_test(
    scores: NDArray[np.floating], labels: ArrayLike, thresholds: ArrayLike | None = None
) -> Enrichment:
    """Test each column of `(sequences, motifs)` best-site scores; `-inf` is no site.

    Without `thresholds` (one per motif, chosen on other sequences), the best of a few is taken
    and the p-value is multiplied by their number. They are quantiles of all the scores, blind to
    the labels, so that each test stays exact.
    """
    positive = np.asarray(labels).astype(bool)
    positives, negatives = int(positive.sum()), int((~positive).sum())
    by_motif = np.ascontiguousarray(scores.T)
    if thresholds is None:
        ranks = np.ceil(np.multiply(TOP_SHARES, len(positive))).astype(int)
        tried = np.sort(by_motif)[:, -ranks].T
    else:
        tried = np.broadcast_to(np.asarray(thresholds), (1, len(by_motif)))
    tried = np.maximum(tried, np.finfo(scores.dtype).min)
    hits, other_hits = (
        np.array([(side >= level[:, None]).sum(axis=1, dtype=np.int32) for level in tried])
        for side in (by_motif.compress(positive, axis=1), by_motif.compress(~positive, axis=1))
    )
    log_p = fisher_log_p(hits, positives, other_hits, negatives)
    best = log_p.argmin(axis=0), np.arange(len(by_motif))
    return Enrichment(
        log_p=bonferroni(log_p[best], len(tried)),
        threshold=tried[best].astype(np.float64),
        positive_share=hits[best] / max(positives, 1),
        negative_share=other_hits[best] / max(negatives, 1),
        fold=(hits[best] + 1) / (positives + 1) / ((other_hits[best] + 1) / (negatives + 1)),
    )


def bonferroni(log_p: ArrayLike, tests: float) -> NDArray[np.float64]:
    """Log p-values corrected for having looked at this many tests."""
    return np.minimum(np.asarray(log_p, np.float64) + np.log(max(tests, 1)), 0.0)


def benjamini_hochberg(log_p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Log q-values (false discovery rates) of the log p-values along the last axis."""
    order = np.argsort(log_p)
    tests = log_p.shape[-1]
    raised = np.take_along_axis(log_p, order, -1) + np.log(tests / np.arange(1, tests + 1))
    log_q = np.empty_like(log_p)
    np.put_along_axis(log_q, order, np.minimum.accumulate(raised[..., ::-1], -1)[..., ::-1], -1)
    return log_q
