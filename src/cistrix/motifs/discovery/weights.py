"""Batches of equally wide motifs as ``(n, width, 4)`` log-odds in nats, and their best sites."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.motif import Motif, log_odds
from cistrix.dna.sequences import N, Sequences
from cistrix.kernels.best_hit import best_hits, best_hits_gradient
from cistrix.motifs.discovery.recipe import RECIPE

Weights = NDArray[np.float32]


def softmax(weights: NDArray[np.floating]) -> NDArray[np.float32]:
    """Probabilities over the last axis."""
    odds = np.exp(weights - weights.max(axis=-1, keepdims=True), dtype=np.float32)
    return np.divide(odds, odds.sum(axis=-1, keepdims=True))


def as_weights(probabilities: NDArray[np.floating]) -> Weights:
    """The inverse of :func:`softmax`: log-odds in nats against uniform base frequencies."""
    floored = np.maximum(probabilities, RECIPE.least_probability).astype(np.float32, copy=False)
    return log_odds(floored, unit="nats")


def as_motif(weights: Weights) -> Motif:
    """One ``(width, 4)`` matrix as a motif without a name."""
    probabilities = softmax(weights).astype(np.float64)
    return Motif("", "", probabilities / probabilities.sum(axis=1, keepdims=True))


def information(probabilities: NDArray[np.floating]) -> NDArray[np.float32]:
    """Bits per column, against uniform base frequencies."""
    nats = np.einsum("...b,...b->...", probabilities, as_weights(probabilities))
    return nats / np.float32(np.log(2))


def informative_columns(weights: Weights, least: int, most: int, flank_bits: float) -> slice:
    """The ``least`` to ``most`` columns with most information, each charged ``flank_bits``."""
    total = np.concatenate([[0], np.cumsum(information(softmax(weights)) - flank_bits)])
    start, stop = np.triu_indices(len(total), least)
    best = np.where(stop - start <= most, total[stop] - total[start], -np.inf).argmax()
    return slice(start[best], stop[best])


def trimmed(
    weights: Weights, least: int, most: int, flank_bits: float = RECIPE.rounds.flank_bits
) -> Weights:
    """One motif cut to its `informative_columns`, as log-odds to uniform base frequencies."""
    weights = framed(weights, max(len(weights), least))
    return as_weights(softmax(weights[informative_columns(weights, least, most, flank_bits)]))


def shifted(weights: Weights, by: NDArray[np.integer]) -> Weights:
    """Each motif moved ``by`` columns to the left in its frame, with blank columns moving in."""
    source = np.arange(weights.shape[1]) + by[:, None]
    inside = (source >= 0) & (source < weights.shape[1])
    moved = weights[np.arange(len(weights))[:, None], source * inside]
    return np.multiply(moved, inside[..., None])


def centred(weights: Weights) -> Weights:
    """Each motif moved so that its information lies around the middle of its frame."""
    bits = information(softmax(weights)) + 1e-6
    from_middle = np.arange(bits.shape[1]) - (bits.shape[1] - 1) / 2
    return shifted(
        weights, np.trunc((bits * from_middle).sum(axis=1) / bits.sum(axis=1)).astype(int)
    )


def framed(weights: Weights, width: int) -> Weights:
    """One ``(columns, 4)`` motif in the middle of a frame of blank columns."""
    left = (width - len(weights)) // 2
    return np.pad(weights, ((left, width - len(weights) - left), (0, 0)))


def padded(sequences: Sequences, margin: int) -> Sequences:
    """With N on both sides, so that a frame can hang over the ends."""
    offsets = sequences.offsets + 2 * margin * np.arange(len(sequences) + 1)
    runs = np.full((len(sequences), 3), margin)
    runs[:, 1] = sequences.lengths
    codes = np.full(offsets[-1], N, np.uint8)
    codes[np.repeat(np.tile([False, True, False], len(sequences)), runs.ravel())] = sequences.codes
    return Sequences(codes, offsets, sequences.names)


class BestHits(NamedTuple):
    """``(sequences, motifs)`` best scores, and ``(sequences, 2 * motifs)`` starts by strand."""

    score: NDArray[np.float32]
    reverse: NDArray[np.bool_]
    starts: NDArray[np.int32]

    @property
    def start(self) -> NDArray[np.int32]:
        """``(sequences, motifs)`` starts on the better strand."""
        plus, minus = np.split(self.starts, 2, axis=1)
        return plus + self.reverse * (minus - plus)

    def site_counts(
        self, sequences: Sequences, amounts: NDArray[np.floating], width: int
    ) -> Weights:
        """The bases at the best sites of the first ``len(amounts)`` sequences, weighted."""
        n, motifs = amounts.shape
        minus = amounts * self.reverse[:n]
        by_strand = np.concatenate([amounts - minus, minus], axis=1)
        starts = self.starts[:n] | -(by_strand == 0).view(np.int8)  # The kernel skips -1.
        counts = best_hits_gradient(sequences.codes, sequences.starts[:n], starts, by_strand, width)
        return counts[:motifs, :, :4] + counts[motifs:, ::-1, 3::-1]


def best_of_strands(
    weights: Weights, sequences: Sequences, unknown: NDArray[np.floating] | float | None = None
) -> BestHits:
    """Each motif's best window on either strand.

    An N scores ``unknown``; by default as an average base does, so that blank columns may lie on
    erased sites and beyond the ends.
    """
    motifs, width, _ = weights.shape
    bank = np.empty((2 * motifs, width, 5), np.float32)
    bank[:motifs, :, :4] = weights
    bank[:motifs, :, 4] = weights.mean(axis=2) if unknown is None else unknown
    bank[motifs:] = bank[:motifs, ::-1][:, :, [3, 2, 1, 0, N]]
    score, starts = best_hits(sequences.codes, sequences.starts, sequences.stops, bank)
    plus, minus = score[:, :motifs], score[:, motifs:]
    return BestHits(np.maximum(plus, minus), minus > plus, starts)
