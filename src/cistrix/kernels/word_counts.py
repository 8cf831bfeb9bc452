"""How often each short word occurs in each stretch of an array of bases."""

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import spread
from cistrix.kernels.jit import kernel

_BASES_PER_THREAD = 500_000


def word_counts(
    codes: NDArray[np.uint8], starts: NDArray[np.int64], stops: NDArray[np.int64], k: int
) -> NDArray[np.int32]:
    """``(n, 4**k)`` counts of the words without N in each ``codes[start:stop]``, AA...A first."""
    counts = np.zeros((len(starts), 4**k), np.int32)

    def work(low: int, high: int) -> None:
        _count(codes, starts[low:high], stops[low:high], k, counts[low:high])

    spread(work, len(starts), _BASES_PER_THREAD * len(starts) // max((stops - starts).sum(), 1))
    return counts


@kernel
def _count(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    k: int,
    counts: NDArray[np.int32],
) -> None:
    mask = counts.shape[1] - 1
    for i in range(len(starts)):
        row, word, known = counts[i], 0, 0
        for base in codes[starts[i] : stops[i]]:
            word = (word * 4 + (base & 3)) & mask
            known = known + 1 if base < 4 else 0
            row[np.uint64(word)] += known >= k


@kernel
def cover_words(codes: NDArray[np.uint8], bits: NDArray[np.uint8], k: int) -> NDArray[np.bool_]:
    """Whether each base lies in a word whose bit is set; `bits` has one for each word."""
    covered, mask, word, known = np.zeros(len(codes), np.bool_), 4**k - 1, 0, 0
    for p in range(len(codes)):
        word = (word * 4 + (codes[p] & 3)) & mask
        known = known + 1 if codes[p] < 4 else 0
        if bits[np.uint64(word >> 3)] >> (word & 7) & 1 and known >= k:
            for q in range(p - k + 1, p + 1):
                covered[q] = True
    return covered
