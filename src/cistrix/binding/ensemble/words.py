"""The gapped k-mer kernel, applied to all training sequences at once.

The kernel of two words depends only on how many bases they differ in, so the Walsh-Hadamard
transform diagonalises it. Multiplying a vector by the kernel matrix is then: count words into a
table, transform, scale, transform back, and read the table. That is linear in the number of
sequences, and the last table is the trained model.
"""

from collections.abc import Mapping
from functools import cache, reduce
from math import comb

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.word_table import add_words, equal_word_pairs, read_words

Floats = NDArray[np.float32]

_BELL_REACH = 2  # Standard deviations on either side of the centre that get slots.
_NORM_LENGTH = 8
_RADIX_BITS = 5  # Hadamard factors of 32 x 32 are the fastest matrix products.


def word_scores(table: Floats, sequences: Sequences, mutants: Mutants | None = None) -> Floats:
    """Each sequence's, and then each mutant's, share of the log-odds under a trained table."""
    length = table.shape[1].bit_length() // 2
    sums = read_words(sequences.codes, sequences.offsets, length, table, mutants)
    return sums * _scale(sequences, len(table), mutants)


class WordKernel:
    """A sum of gapped k-mer kernels over words of `length` bases.

    `variances` maps each k to that kernel's value for a random sequence with itself.

    With a `spread`, two words count only at the same distance from the centres of their
    sequences, weighted by a bell of that standard deviation.
    """

    def __init__(
        self, sequences: Sequences, length: int, variances: Mapping[int, float], spread: float = 0
    ) -> None:
        self._sequences, self._length = sequences, length
        reach = round(_BELL_REACH * spread)
        bell = np.exp(-((np.arange(-reach, reach + 1) / (spread or 1)) ** 2))
        spectrum = sum(share * _spectrum(length, bases) for bases, share in variances.items())
        self._gain = np.outer(bell / bell.sum(), spectrum).astype(np.float32)
        self._scale = _scale(sequences, len(bell))
        self._words = self._read(np.ones_like(self._gain))

    def times(self, dual: Floats) -> Floats:
        """The kernel matrix times `dual`."""
        scores = self._read(self._uncentred_table(dual))
        return scores - self._words * self._per_word(scores)

    def table(self, dual: Floats) -> Floats:
        """The table whose `word_scores` are `times(dual)`."""
        table = self._uncentred_table(dual)
        return table - self._per_word(self._read(table))

    def _read(self, table: Floats) -> Floats:
        sums = read_words(self._sequences.codes, self._sequences.offsets, self._length, table)
        return sums * self._scale

    def _per_word(self, scores: Floats) -> np.float32:
        """The mean value of a training word. Taking it off makes length alone worth nothing."""
        return np.float32(scores.sum() / max(self._words.sum(), 1))

    def _uncentred_table(self, dual: Floats) -> Floats:
        amounts = (dual - self._per_word(dual * self._words)) * self._scale
        table = np.zeros_like(self._gain)
        add_words(self._sequences.codes, self._sequences.offsets, self._length, amounts, table)
        table = _walsh_hadamard(table)
        table *= self._gain
        return _walsh_hadamard(table)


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


def _walsh_hadamard(table: Floats) -> Floats:
    """Transform each row. Each product mixes the lowest bits of the index and rotates them up."""
    rows, size = table.shape
    bits = size.bit_length() - 1
    passes = -(-bits // _RADIX_BITS)
    for turn in range(passes):
        factor = _hadamard((bits + turn) // passes)
        table = factor @ table.reshape(rows, -1, len(factor)).transpose(0, 2, 1)
    return table.reshape(rows, size)


@cache
def _hadamard(bits: int) -> Floats:
    return reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * bits)
