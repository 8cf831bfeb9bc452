"""The gapped k-mer kernel, applied to all training sequences at once.

The kernel of two words depends only on how many bases they differ in, so the Walsh-Hadamard
transform diagonalises it. Multiplying a vector by the kernel matrix is then: count words into a
table, transform, scale, transform back, and read the table. That is linear in the number of
sequences, and the last table is the trained model.
"""

from collections.abc import Mapping
from functools import reduce
from math import comb
from operator import iadd

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.binding.ensemble.features import reverse_complements
from cistrix.core.threads import map_threads
from cistrix.dna.batches import batch_slices
from cistrix.dna.sequences import Sequences
from cistrix.kernels.hadamard import walsh_hadamard
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.word_table import add_words, equal_word_pairs, read_words

Floats = NDArray[np.float32]

_BELL_REACH = 2  # Standard deviations on either side of the centre that get slots.
_BUMPS = 8
_BLOCK_BASES, _MOST_BLOCKS = 2**19, 16  # A block is a thread's task, with a table of its own.
_NORM_LENGTH = 8


def word_scores(
    table: Floats, sequences: Sequences, mutants: Mutants | None = None, both: bool = True
) -> Floats:
    """Each sequence's, and then each mutant's, share of the logit under a trained table."""
    length = table.shape[1].bit_length() // 2
    sums = read_words(sequences.codes, sequences.offsets, length, table, mutants, both)
    return sums * _scale(sequences, len(table), mutants)


class WordKernel:
    """A sum of gapped k-mer kernels over words of `length` bases.

    `variances` maps each k to that kernel's value for a random sequence with itself.

    With `slots`, two words count only at the same distance from the centres of their sequences,
    with the weight of that slot.
    """

    both = True
    """Whether its table is read on both strands."""

    def __init__(
        self,
        sequences: Sequences,
        length: int,
        variances: Mapping[int, float],
        slots: ArrayLike = (1,),
    ) -> None:
        spectrum = sum(share * _spectrum(length, bases) for bases, share in variances.items())
        self._length, self._gain = (
            length,
            np.outer(np.asarray(slots), np.asarray(spectrum)).astype(np.float32),
        )
        bases, cells = len(sequences.codes), self._gain.size
        # Where words far outnumber cells, it is faster to mirror the table than the words.
        self._mirrors = self.both and len(self._gain) == 1 and bases > 3 * cells
        block = max(_BLOCK_BASES, cells, bases // _MOST_BLOCKS)
        self._blocks = [
            (rows, sequences.view(rows))
            for rows in batch_slices(sequences.lengths, block, len(sequences))
        ]
        self._scale = np.concatenate(map_threads(self._block_scale, self._blocks))
        self._words = self._read(np.ones_like(self._gain))

    def times(self, dual: Floats) -> Floats:
        """The kernel matrix times `dual`."""
        scores = self._read(self._uncentred_table(dual))
        return scores - self._words * self._per_word(scores)

    def table(self, dual: Floats) -> Floats:
        """The table whose `word_scores` are `times(dual)`."""
        table = self._uncentred_table(dual)
        return table - self._per_word(self._read(table))

    def _block_scale(self, block: tuple[slice, Sequences]) -> Floats:
        return np.broadcast_to(_scale(block[1], len(self._gain)), len(block[1]))

    def _read(self, table: Floats) -> Floats:
        def read(block: tuple[slice, Sequences]) -> Floats:
            codes, offsets = block[1].codes, block[1].offsets
            return read_words(codes, offsets, self._length, table, None, self._reads_both)

        return np.concatenate(map_threads(read, self._blocks)) * self._scale * (1 + self._mirrors)

    @property
    def _reads_both(self) -> bool:
        return self.both and not self._mirrors

    def _per_word(self, scores: Floats) -> np.float32:
        """The mean value of a training word. Taking it off makes length alone worth nothing."""
        return np.float32(scores.sum() / max(self._words.sum(), 1))

    def _uncentred_table(self, dual: Floats) -> Floats:
        amounts = (dual - self._per_word(dual * self._words)) * self._scale

        def counted(block: tuple[slice, Sequences]) -> Floats:
            (rows, part), table = block, np.zeros_like(self._gain)
            add_words(
                part.codes, part.offsets, self._length, amounts[rows], table, self._reads_both
            )
            return table

        table = reduce(iadd, map_threads(counted, self._blocks))
        if self._mirrors:
            table += _other_strand(table)
        return self._smoothed(table)

    def _smoothed(self, counts: Floats) -> Floats:
        spectrum = walsh_hadamard(counts)
        spectrum *= self._gain
        return walsh_hadamard(spectrum)


def bell(spread: float) -> NDArray[np.float64]:
    """The weights of slots around the centre, with this standard deviation and a sum of one."""
    reach = round(_BELL_REACH * spread)
    heights = np.exp(-((np.arange(-reach, reach + 1) / spread) ** 2))
    return heights / heights.sum()


class StrandKernel(WordKernel):
    """Only what sets a word apart from its reverse complement."""

    both = False

    def _smoothed(self, counts: Floats) -> Floats:
        return super()._smoothed(counts - _other_strand(counts))


class PositionKernel(WordKernel):
    """Only what sets a word apart from itself elsewhere, as smooth bumps along the sequence."""

    def __init__(
        self, sequences: Sequences, length: int, variances: Mapping[int, float], both: bool
    ) -> None:
        self.both, slots = both, int(np.median(sequences.lengths)) | 1
        distances = np.linspace(0, _BUMPS, slots)[:, None] - np.arange(_BUMPS + 1)
        bumps = np.exp(-(distances**2))
        bumps -= bumps.mean(axis=0)
        self._bumps = (bumps / max(np.linalg.norm(bumps), 1)).astype(np.float32)
        super().__init__(sequences, length, variances, np.ones(slots))

    def _smoothed(self, counts: Floats) -> Floats:
        return super()._smoothed(self._bumps @ (self._bumps.T @ counts))


def _other_strand(table: Floats) -> Floats:
    """The table with each word's value at its reverse complement."""
    return table.take(reverse_complements(table.shape[1].bit_length() // 2), axis=1, mode="clip")


def _scale(sequences: Sequences, slots: int, mutants: Mutants | None = None) -> Floats | np.float32:
    """One over the norm of each sequence's word counts, or nearly.

    That is the root of its length for most DNA, but far more for a tandem repeat, whose one word
    would otherwise give it extreme log-odds. A slot holds just one word of each strand.
    """
    if slots > 1:
        return np.float32(0.5**0.5)
    pairs = equal_word_pairs(sequences.codes, sequences.offsets, _NORM_LENGTH, mutants)
    return np.reciprocal(np.sqrt(pairs.clip(min=1)))


def _spectrum(length: int, bases: int) -> NDArray[np.float64]:
    """The kernel's eigenvalue for each Walsh function, without the constant, summing to one."""
    digit = np.array([0, 1, 1, 1], np.uint8)
    order = reduce(np.add.outer, [digit] * length).ravel()
    by_order = [comb(length - m, bases - m) if 0 < m <= bases else 0 for m in range(length + 1)]
    spectrum = np.array(by_order, float)[order]
    return spectrum / spectrum.sum()
