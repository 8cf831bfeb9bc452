"""Align motifs by the cosine of their probabilities less a quarter, in plain NumPy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cistrix.dna.batches import Rows
from cistrix.dna.motif import Motif

_MOTIFS_AT_ONCE = 256
_STEPS = 40  # Of a column's score from 0 to 1, in the null distribution.


class CosineAlignments(NamedTuple):
    """`(queries, targets)` arrays for the best shift and strand of each pair."""

    cosine: NDArray[np.float32]
    """1 for equal motifs. A flat column adds nothing, and an informative overhang costs."""
    offset: NDArray[np.int32]
    """Where the query starts in the target, after that is turned to the query's strand."""
    reverse: NDArray[np.bool_]


def align_by_cosine(queries: Sequence[Motif], targets: Sequence[Motif]) -> CosineAlignments:
    """Compare every query with both strands of every target, at every shift."""
    shape = len(queries), len(targets)
    found = CosineAlignments(*(np.zeros(shape, kind) for kind in (np.float32, np.int32, bool)))
    target_stacks = list(_unit_stacks(targets))
    for rows, stack in _unit_stacks(queries):
        width, flat = stack.shape[1], stack.reshape(len(rows), -1)
        for columns, others in target_stacks:
            strands = np.stack([others, others[:, ::-1, ::-1]], axis=1)
            padded = np.pad(strands, [(0, 0), (0, 0), (width - 1, width - 1), (0, 0)])
            windows = sliding_window_view(padded, (width, 4), axis=(2, 3))
            scores = (flat @ windows.reshape(-1, 4 * width).T).reshape(len(rows), len(columns), -1)
            reverse, shift = np.divmod(scores.argmax(axis=2), windows.shape[2])
            block = np.ix_(rows, columns)
            found.cosine[block] = scores.max(axis=2)
            found.offset[block], found.reverse[block] = shift - (width - 1), reverse
    return found


class AlignmentNull:
    """How well columns drawn from all of some targets align with a query.

    A pair of columns scores by its Euclidean distance, and the null sums are convolved exactly.
    """

    def __init__(self, targets: Sequence[Motif]) -> None:
        self._widths = np.array([target.width for target in targets])
        pool = np.concatenate([target.probabilities for target in targets])
        self._pool = np.concatenate([pool, pool[::-1, ::-1]]).T.copy()
        self._squares = (self._pool**2).sum(axis=0)

    def p_values(
        self, query: Motif, offset: NDArray[np.int32], reverse: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        """For each target, the chance of aligning as well somewhere as it does at this place."""
        widths, size, own = self._widths, len(self._squares), query.probabilities
        squares = (own**2).sum(axis=1)[:, None] + self._squares - 2 * own @ self._pool
        scores = np.rint(_STEPS * (1 - np.sqrt(squares.clip(0, 2) / 2))).astype(np.uint8)
        shares = [np.bincount(column, minlength=_STEPS + 1) / size for column in scores]
        ends = np.cumsum(widths)
        first = np.where(reverse, size - ends, ends - widths)
        within = offset[:, None] + np.arange(query.width)
        overlaps = (within >= 0) & (within < widths[:, None])
        columns = (first[:, None] + within) * overlaps
        observed = (scores[np.arange(query.width), columns] * overlaps).sum(axis=1)
        low, length = overlaps.argmax(axis=1), overlaps.sum(axis=1)
        p_values = np.ones(len(widths))
        for start in np.unique(low):
            these = low == start
            sums = np.zeros((length[these].max() + 1, _STEPS * length[these].max() + 1))
            sums[0, 0] = 1
            for taken, share in enumerate(shares[start : start + len(sums) - 1]):
                reached = sums[taken, : _STEPS * taken + 1]
                sums[taken + 1, : len(reached) + _STEPS] = np.convolve(reached, share)
            tails = sums[:, ::-1].cumsum(axis=1)[:, ::-1]
            p_values[these] = tails[length[these], observed[these]]
        return (p_values * 2 * (widths + query.width - 1)).clip(max=1)


def _unit_stacks(motifs: Sequence[Motif]) -> Iterator[tuple[Rows, NDArray[np.float32]]]:
    """Motifs of one width at a time, centred and scaled to a norm of 1."""
    widths = np.array([motif.width for motif in motifs])
    for width in np.unique(widths):
        alike = np.flatnonzero(widths == width)
        for low in range(0, len(alike), _MOTIFS_AT_ONCE):
            rows = alike[low : low + _MOTIFS_AT_ONCE]
            stack = np.stack([motifs[m].probabilities for m in rows]) - 0.25
            norms = np.linalg.norm(stack, axis=(1, 2), keepdims=True).clip(1e-3)
            yield rows, (stack / norms).astype(np.float32)
