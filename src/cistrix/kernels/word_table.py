"""Read and fill tables that hold one value for every word of a fixed length.

A table is ``(slots, 4 ** length)``, a word's first base being its highest digit. With one slot a
word counts wherever it lies. With more, the middle slot is for the word at the centre of the
sequence, its neighbours for the words beside that, and words further out do not count. Both
strands are read, each from its own 5' end, and words with an N are skipped.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel


@inline
def _reach(start: int, stop: int, length: int, slots: int) -> tuple[int, int, int, int]:
    """The bases to read, and where the last base of slot 0 lies on either strand."""
    if slots == 1:
        return start, stop, 0, 0
    skipped = (stop - start - length) // 2 - slots // 2
    forward, reverse = start + skipped + length - 1, stop - skipped - 1
    return max(start, forward - length + 1), min(stop, reverse + 1), forward, reverse


@kernel
def read_words(
    codes: NDArray[np.uint8], offsets: NDArray[np.int64], length: int, table: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Sum the table's values over the words of each sequence, shape ``(n,)``."""
    slots, size = table.shape
    step = 1 if slots > 1 else 0
    sums = np.empty(len(offsets) - 1, np.float32)
    for i in range(len(sums)):
        low, high, forward, reverse = _reach(offsets[i], offsets[i + 1], length, slots)
        word = other = known = 0
        total = other_total = 0.0
        for p in range(low, high):
            base = int(codes[np.uint64(p)])
            known = known + 1 if base < 4 else 0
            word = (word << 2 | base & 3) & (size - 1)
            other = other >> 2 | (~base & 3) << (2 * length - 2)
            if known >= length:
                if step * (p - forward) < slots:
                    total += table[np.uint64(step * (p - forward)), np.uint64(word)]
                if step * (reverse - p) < slots:
                    other_total += table[np.uint64(step * (reverse - p)), np.uint64(other)]
        sums[i] = total + other_total
    return sums


@kernel
def add_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    amounts: NDArray[np.float32],
    table: NDArray[np.float32],
) -> None:
    """Add each sequence's amount to the table at its words: the transpose of `read_words`."""
    slots, size = table.shape
    step = 1 if slots > 1 else 0
    for i in range(len(amounts)):
        amount = amounts[i]
        if amount == 0:
            continue
        low, high, forward, reverse = _reach(offsets[i], offsets[i + 1], length, slots)
        word = other = known = 0
        for p in range(low, high):
            base = int(codes[np.uint64(p)])
            known = known + 1 if base < 4 else 0
            word = (word << 2 | base & 3) & (size - 1)
            other = other >> 2 | (~base & 3) << (2 * length - 2)
            if known >= length:
                if step * (p - forward) < slots:
                    table[np.uint64(step * (p - forward)), np.uint64(word)] += amount
                if step * (reverse - p) < slots:
                    table[np.uint64(step * (reverse - p)), np.uint64(other)] += amount


@kernel
def count_words(
    codes: NDArray[np.uint8], offsets: NDArray[np.int64], length: int
) -> NDArray[np.float32]:
    """Count each sequence's words on both strands, shape ``(n, 4 ** length)``."""
    counts = np.zeros((len(offsets) - 1, 1 << 2 * length), np.float32)
    one = np.ones(1, np.float32)
    for i in range(len(counts)):
        add_words(codes, offsets[i : i + 2], length, one, counts[i : i + 1])
    return counts


@kernel
def equal_word_pairs(
    codes: NDArray[np.uint8], offsets: NDArray[np.int64], length: int
) -> NDArray[np.float32]:
    """The sum of each sequence's squared word counts, without a row of counts for each."""
    pairs = np.empty(len(offsets) - 1, np.float32)
    counts = np.zeros((1, 1 << 2 * length), np.float32)
    plus, minus = np.ones(1, np.float32), np.full(1, -1, np.float32)
    for i in range(len(pairs)):
        add_words(codes, offsets[i : i + 2], length, plus, counts)
        pairs[i] = read_words(codes, offsets[i : i + 2], length, counts)[0]
        add_words(codes, offsets[i : i + 2], length, minus, counts)
    return pairs
