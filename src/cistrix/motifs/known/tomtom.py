"""Tomtom, with the Euclidean distance and complete scores, in plain NumPy.

Gupta et al., "Quantifying similarity between motifs"; Tanaka et al., "Improved similarity scores
for comparing motifs". Like columns are merged and medians are binned as in Schreiber, "Tomtom-lite:
accelerating Tomtom enables large-scale and real-time motif similarity scoring".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.motif import Motif
from cistrix.dna.sequences import offsets_of

_LEVELS = 100  # Of a probability. Columns of the targets that agree in all four are one.
_MEDIAN_BINS = 1000
_STEPS = 100  # The highest score of a pair of columns.


class Alignments(NamedTuple):
    """A query's best alignment with each target."""

    p_value: NDArray[np.float64]
    score: NDArray[np.int64]
    offset: NDArray[np.int64]
    """Where the query starts in the target, after that is turned to the query's strand."""
    overlap: NDArray[np.int64]
    reverse: NDArray[np.bool_]


class Tomtom:
    """Compares motifs with both strands of some targets, whose columns also make the null."""

    def __init__(self, targets: Sequence[Motif]) -> None:
        strands = [target.probabilities for target in targets]
        strands += [matrix[::-1, ::-1] for matrix in strands]
        self._widths = np.array([len(matrix) for matrix in strands])
        columns = np.concatenate(strands)
        spans = np.ptp(columns, axis=0).clip(1e-12)
        levels = np.rint((columns - columns.min(axis=0)) / spans * (_LEVELS - 1))
        _, first, self._column_of, counts = np.unique(
            levels @ _LEVELS ** np.arange(4),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        self._pool, self._counts = columns[first].T.copy(), counts.astype(float)
        self._squares = (self._pool**2).sum(axis=0)

    def align(self, query: Motif) -> Alignments:
        """Of equal alignments the last is taken, and of equal strands the reverse."""
        scores, median = self._column_scores(query)
        # The targets lie end to end, with room between them for the query to hang over.
        room = query.width - 1
        starts = offsets_of(self._widths + room)
        laid = np.full(starts[-1] + room, scores.shape[1])
        owners = np.repeat(np.arange(len(self._widths)), self._widths)
        laid[np.arange(len(owners)) + room * (owners + 1)] = self._column_of
        totals = np.zeros(starts[-1], np.int64)
        for at, row in enumerate(scores):
            totals += np.append(row, median).take(laid[at : at + len(totals)])
        best = np.maximum.reduceat(totals << 32 | np.arange(len(totals)), starts[:-1])
        score, offset = (best >> 32).reshape(2, -1), (best & 2**32 - 1) - starts[:-1] - room
        reverse, widths = score[1] >= score[0], self._widths[: score.shape[1]]
        score, offset = score.max(axis=0), np.where(reverse, *offset.reshape(2, -1)[::-1])
        shares = [np.bincount(row, self._counts, _STEPS + 1) / len(owners) for row in scores]
        return Alignments(
            _p_values(shares, median, score, widths),
            score,
            offset,
            np.minimum(offset + query.width, widths) - np.maximum(offset, 0),
            reverse,
        )

    def _column_scores(self, query: Motif) -> tuple[NDArray[np.int64], int]:
        """Whole scores of its columns against the pool's, and the median, which all rows share.

        A column that hangs over a target's end scores that median.
        """
        own = query.probabilities
        scores = np.empty((len(own), len(self._counts)))
        for row, column in zip(scores, own, strict=True):
            squares = column @ column + self._squares - 2 * column @ self._pool
            row[:] = -np.sqrt(squares.clip(0))
            row -= self._median(row)
        lowest = np.floor(scores.min())
        scale = np.floor(_STEPS / max(scores.max() - lowest, 1))
        return ((scores - lowest) * scale + 0.5).astype(np.int64), int(-lowest * scale)

    def _median(self, values: NDArray[np.float64]) -> float:
        """The mean of the bin that holds the weighted median."""
        above = values - values.min()
        bins = (above / max(above.max(), 1e-12) * (_MEDIAN_BINS - 1)).astype(np.int64)
        reached = np.bincount(bins, self._counts).cumsum()
        middle = np.flatnonzero(bins == np.searchsorted(reached, reached[-1] / 2))
        return float(values[middle] @ self._counts[middle] / self._counts[middle].sum())


def _p_values(
    shares: Sequence[NDArray[np.float64]],
    median: int,
    scores: NDArray[np.int64],
    widths: NDArray[np.int64],
) -> NDArray[np.float64]:
    """The chance that random targets of these widths reach these scores at any shift or strand.

    `shares` holds the distribution of each query column's score. Shifts count as independent. At
    each, a stretch of the query overlaps: as long a one as fits, or a shorter one at either end.
    """
    width, log_below = len(shares), np.zeros(len(scores))
    longest, places = np.minimum(widths, width), np.maximum(widths - width, 0) + 1
    sums = [np.ones(1)] * width
    for length in range(1, longest.max() + 1):
        sums = [np.convolve(*each) for each in zip(sums, shares[length - 1 :], strict=False)]
        tails = np.zeros((len(sums), len(sums[0]) + 1))
        np.cumsum(np.array(sums)[:, ::-1], axis=1, out=tails[:, -2::-1])
        logs = np.log1p(-tails.clip(max=1 - 1e-16))
        at = (scores - (width - length) * median).clip(0, len(sums[0]))
        log_below += (length < longest) * (logs[0] + logs[-1])[at]
        log_below += (length == longest) * places * logs.sum(axis=0)[at]
    return (-np.expm1(2 * log_below)).clip(1e-300, 1)
