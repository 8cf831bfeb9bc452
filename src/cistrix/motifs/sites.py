"""The best site of each motif in each sequence, on either strand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.batches import Rows
from cistrix.dna.motif import UNIFORM, Motif
from cistrix.dna.sequences import COMPLEMENT, N, Sequences
from cistrix.kernels.best_hit import best_hits

N_WEIGHT = -1e6
"""The score of an N under a motif: no window with one can be the best."""

LEAST_BITS = 5.0
"""A match that is less than 32 times likelier under the motif than by chance is not a site."""


class Sites(NamedTuple):
    """``(sequences, motifs)`` arrays. Without a window free of N: ``-inf`` and -1."""

    score: NDArray[np.float32]
    start: NDArray[np.int32]
    reverse: NDArray[np.bool_]

    def of_motif(self, motif: int) -> "Sites":
        """One motif's column of each array."""
        return Sites(self.score[:, motif], self.start[:, motif], self.reverse[:, motif])


def strand_bank(
    matrices: Sequence[NDArray[np.floating]],
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Weights and widths for ``best_hits``: matrix ``m`` at ``2m``, its other strand next."""
    widths = np.repeat([len(matrix) for matrix in matrices], 2).astype(np.int32)
    weights = np.zeros((len(widths), widths.max(initial=1), 5), np.float32)
    weights[:, :, 4] = N_WEIGHT
    for m, matrix in enumerate(matrices):
        weights[2 * m, : len(matrix), :4] = matrix
        weights[2 * m + 1, : len(matrix), :4] = matrix[::-1, ::-1]
    return weights, widths


def best_matrix_sites(matrices: Sequence[NDArray[np.floating]], sequences: Sequences) -> Sites:
    """As :func:`best_sites`, for ``(width, 4)`` matrices of scores."""
    order = np.argsort([len(matrix) for matrix in matrices], kind="stable")
    weights, widths = strand_bank([matrices[m] for m in order])
    as_given = np.argsort(order)
    shape = (len(sequences), len(matrices))
    sites = Sites(np.empty(shape, np.float32), np.empty(shape, np.int32), np.empty(shape, bool))
    step = max(256, 2**20 // max(len(widths), 1))
    for low in range(0, len(sequences), step):
        rows = slice(low, low + step)
        score, start = best_hits(
            sequences.codes, sequences.starts[rows], sequences.stops[rows], weights, widths
        )
        plus, minus = score[:, ::2], score[:, 1::2]
        reverse, best = minus > plus, np.maximum(plus, minus)
        at = start[:, ::2] + reverse * (start[:, 1::2] - start[:, ::2])
        missing = best < N_WEIGHT / 2
        best[missing], at[missing] = -np.inf, -1
        for out, values in zip(sites, (best, at, reverse), strict=True):
            np.take(values, as_given, axis=1, out=out[rows], mode="clip")
    return sites


def best_sites(
    motifs: Sequence[Motif],
    sequences: Sequences,
    base_frequencies: NDArray[np.float64] | None = None,
) -> Sites:
    """The best log-odds score in bits, where its window starts, and on which strand."""
    frequencies = UNIFORM if base_frequencies is None else base_frequencies
    return best_matrix_sites([motif.log_odds(frequencies) for motif in motifs], sequences)


def surroundings(
    sequences: Sequences, sites: Sites, rows: Rows, width: int, reach: int
) -> NDArray[np.uint8]:
    """One motif's site in these rows, with `reach` bases on each side, read along the motif.

    What lies beyond a sequence is N.
    """
    steps = sites.start[rows, None] + np.arange(-reach, width + reach)
    inside = (steps >= 0) & (steps < sequences.lengths[rows, None])
    around = np.where(inside, sequences.codes[(sequences.starts[rows, None] + steps) * inside], N)
    reverse = sites.reverse[rows]
    around[reverse] = COMPLEMENT[around[reverse, ::-1]]
    return around


def surplus_weights(labels: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Summed over the rows with a site: the share of the peaks with one, less the background's."""
    return np.where(labels, 1 / labels.sum(), -1 / (~labels).sum())


def hold_the_surplus(chosen: NDArray[np.bool_], rows: Rows, labels: NDArray[np.bool_]) -> bool:
    """Whether the `chosen` of the `rows` with a site make up most of the peaks' surplus."""
    surplus = surplus_weights(labels)[rows]
    return bool(surplus[chosen].sum() > max(surplus.sum(), 0) / 2)
