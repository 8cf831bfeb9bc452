"""Dense features of a sequence: best hits of known motifs, and base composition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.scorer import Origins
from cistrix.core.threads import map_threads
from cistrix.dna.batches import batch_slices
from cistrix.dna.motif import Motif, log_odds
from cistrix.dna.sequences import N, Sequences
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.rescan import SiteRescanner
from cistrix.kernels.word_table import count_words
from cistrix.motifs.sites import strand_bank

Floats = NDArray[np.float32]

_HIT_BITS = 3.0  # A best hit counts by the square of how far it passes this score.
_PSEUDO_SHARE = 0.005  # Added to every probability, so that one mismatch costs at most 8 bits.
_BANDWIDTH = 0.7  # Of the Gaussian kernel on composition, in standard deviations.
_BLOCK_BASES = 100_000
_BLOCK_ROWS = 2048


def by_blocks(
    function: Callable[..., Floats],
    sequences: Sequences,
    columns: int,
    *per_row: NDArray[Any],
    label: str = "",
) -> Floats:
    """Fill ``(n, columns)`` on the thread pool, from blocks that do not depend on the threads.

    `function` is given a block of sequences, and its part of each array in `per_row`.
    """
    out = np.empty((len(sequences), columns), np.float32)

    def fill(rows: slice) -> None:
        out[rows] = function(sequences.view(rows), *(each[rows] for each in per_row))

    map_threads(fill, batch_slices(sequences.lengths, _BLOCK_BASES, _BLOCK_ROWS), label)
    return out


@dataclass(frozen=True, eq=False)
class MotifBank:
    """Log-odds matrices in bits, one after another in `columns`, narrowest first."""

    columns: Floats
    widths: NDArray[np.int32]

    @classmethod
    def of(cls, motifs: Sequence[Motif]) -> Self:
        ordered = sorted(motifs, key=lambda motif: motif.width)
        shares = np.concatenate([motif.probabilities for motif in ordered]) + _PSEUDO_SHARE
        columns = log_odds(shares / shares.sum(axis=1, keepdims=True), unit="bits").astype(
            np.float32
        )
        return cls(columns, np.array([motif.width for motif in ordered], np.int32))

    @classmethod
    def of_weighted(cls, banks: Sequence[Self], weights: Floats) -> tuple[Self, Floats]:
        """One bank of the motifs whose weight is not zero, and those weights in its order."""
        matrices = [matrix for bank in banks for matrix in bank.matrices]
        widths, used = np.concatenate([bank.widths for bank in banks]), np.flatnonzero(weights)
        kept = used[np.argsort(widths[used], kind="stable")] if len(used) else np.arange(1)
        return cls(np.concatenate([matrices[m] for m in kept]), widths[kept]), weights[kept]

    @cached_property
    def matrices(self) -> list[Floats]:
        return np.split(self.columns, np.cumsum(self.widths)[:-1])

    @cached_property
    def _scanner(self) -> SiteRescanner:
        """Scores less the threshold. An N costs just enough to rule a hit out.

        A higher cost would be lost to rounding where a mutant replaces the N.
        """
        weights, widths = strand_bank(self.matrices)
        weights[:, :, N] = -weights[:, :, :N].max(axis=2).sum(axis=1, keepdims=True)
        weights[:, 0] -= _HIT_BITS
        return SiteRescanner(weights, widths)

    def hits(
        self, sequences: Sequences, origins: Origins = None, mutants: Mutants | None = None
    ) -> Floats:
        """Squared bits by which each motif's best hit passes the threshold, shape (n, motifs)."""
        codes, offsets = sequences.codes, sequences.offsets
        return self._scanner.best_scores(codes, offsets, origins, mutants=mutants)[:, 0]


@dataclass(frozen=True, eq=False)
class Composition:
    """The frequencies of words of one to three bases, and random Fourier features of them."""

    mean: Floats
    deviation: Floats
    directions: Floats
    phases: Floats

    @classmethod
    def of(cls, sequences: Sequences, fourier_features: int, rng: np.random.Generator) -> Self:
        """Standardise on `sequences`, and draw random Fourier features of a Gaussian kernel."""
        roots = by_blocks(_root_frequencies, sequences, sum(len(_one_strand(k)) for k in (1, 2, 3)))
        # Each word length weighs the same in the distance between two sequences.
        weights = np.concatenate([np.full(len(_one_strand(k)), 0.5**k) for k in (1, 2, 3)])
        directions = (
            rng.normal(size=(len(weights), fourier_features)) * weights[:, None] * _BANDWIDTH
        )
        phases = rng.uniform(0, 2 * np.pi, fourier_features)
        mean, deviation = roots.mean(axis=0, dtype=float), roots.std(axis=0, dtype=float) + 1e-3
        return cls(*(part.astype(np.float32) for part in (mean, deviation, directions, phases)))

    def standard(self, sequences: Sequences, mutants: Mutants | None = None) -> Floats:
        """Standard scores of the 44 words that differ on both strands, shape (n, 44)."""
        return (_root_frequencies(sequences, mutants) - self.mean) / self.deviation

    def fourier_features(self, standard: Floats) -> Floats:
        """Features whose products approximate the Gaussian kernel, shape (n, fourier_features)."""
        angles = standard @ self.directions
        angles += self.phases
        return np.cos(angles, out=angles)


def known_bases(sequences: Sequences, mutants: Mutants | None = None) -> Floats:
    """The bases other than N in each sequence, and then in each mutant."""
    return count_words(sequences.codes, sequences.offsets, 1, mutants) @ np.full(4, 0.5, np.float32)


def _root_frequencies(sequences: Sequences, mutants: Mutants | None = None) -> Floats:
    parts = []
    for length in (1, 2, 3):
        counts = count_words(sequences.codes, sequences.offsets, length, mutants)
        total = counts.sum(axis=1, keepdims=True)
        shares = np.where(total > 0, counts / np.maximum(total, 1), np.float32(0.25**length))
        parts.append(np.sqrt(shares[:, _one_strand(length)]))
    return np.hstack(parts)


@cache
def _one_strand(length: int) -> NDArray[np.intp]:
    """The words that sort no later than their reverse complements."""
    return np.flatnonzero(np.arange(4**length) <= reverse_complements(length))


@cache
def reverse_complements(length: int) -> NDArray[np.intp]:
    """The number of each word's reverse complement."""
    return np.arange(4**length)[::-1].reshape((4,) * length).T.ravel()
