"""Which sequences a model has seen in training, told from hashes alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.kernels.words import sequence_hashes, word_hashes

_WORD = 32
_STRIDE = 19
"""Any 50 shared bases hold 19 words of 32 in a row, and so one that was kept."""
_ROWS_AT_ONCE = 20_000


class Fingerprint(NamedTuple):
    """Sorted hashes of whole sequences, and of a sample of their words."""

    whole: NDArray[np.uint64]
    words: NDArray[np.uint64]


class Seen(NamedTuple):
    """``partly`` is never set where ``whole`` is."""

    whole: NDArray[np.bool_]
    partly: NDArray[np.bool_]

    @property
    def never(self) -> NDArray[np.bool_]:
        return ~(self.whole | self.partly)

    def counts(self) -> dict[str, int]:
        return {name: int(rows.sum()) for name, rows in self._asdict().items()}


def fingerprint(sequences: Sequences) -> Fingerprint:
    """About five hashes for each 100 bases."""
    words = [np.empty(0, np.uint64)]
    for low in range(0, len(sequences), _ROWS_AT_ONCE):
        offsets = sequences.offsets[low : low + _ROWS_AT_ONCE + 1]
        words.append(word_hashes(sequences.codes, offsets, _WORD)[0][::_STRIDE].copy())
    whole = sequence_hashes(sequences.codes, sequences.offsets)
    return Fingerprint(np.unique(whole), np.unique(np.concatenate(words)))


def seen_before(known: Fingerprint, sequences: Sequences) -> Seen:
    """Which sequences equal a known one, on either strand, and which others share a stretch.

    A shared stretch of 50 bases is always noticed, one of 32 to 49 may be, a shorter one never.
    """
    whole = _among(sequence_hashes(sequences.codes, sequences.offsets), known.whole)
    partly = np.zeros(len(sequences), bool)
    for low in range(0, len(sequences), _ROWS_AT_ONCE):
        offsets = sequences.offsets[low : low + _ROWS_AT_ONCE + 1]
        hashes, rows = word_hashes(sequences.codes, offsets, _WORD)
        partly[low + rows[_among(hashes, known.words)]] = True
    return Seen(whole, partly & ~whole)


def _among(hashes: NDArray[np.uint64], ordered: NDArray[np.uint64]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(hashes), bool)
    return ordered[np.minimum(np.searchsorted(ordered, hashes), len(ordered) - 1)] == hashes
