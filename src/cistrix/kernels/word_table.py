"""Read and fill tables that hold one value for every word of a fixed length.

A table is ``(slots, 4 ** length)``, a word's first base being its highest digit. With one slot a
word counts wherever it lies. With more, the middle slot is for the word at the centre of the
sequence, its neighbours for the words beside that, and words further out do not count. Both
strands are read, each from its own 5' end, unless `both` is false. Words with an N are skipped.

A mutant differs from its sequence only in the words over one base, so only those are read for it.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.mutants import Mutants

_Change = tuple[np.int64, np.int64]
_UNCHANGED = np.int64(-1), np.int64(0)  # Plain numbers would have Numba compile its readers twice.


@inline
def _reach(start: int, stop: int, length: int, slots: int) -> tuple[int, int, int, int]:
    """The bases to read, and where the last base of slot 0 lies on either strand."""
    if slots == 1:
        return start, stop, 0, 0
    skipped = (stop - start - length) // 2 - slots // 2
    forward, reverse = start + skipped + length - 1, stop - skipped - 1
    return max(start, forward - length + 1), min(stop, reverse + 1), forward, reverse


@inline
def _around(offsets: NDArray[np.int64], i: int, at: int, length: int) -> tuple[int, int]:
    """The bases of the words of sequence `i` that cover ``codes[at]``."""
    return max(offsets[i], at - length + 1), min(offsets[i + 1], at + length)


def read_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    table: NDArray[np.float32],
    mutants: Mutants | None = None,
    both: bool = True,
) -> NDArray[np.float32]:
    """Sum the table's values over the words of each sequence, and then of each mutant."""
    mutants = mutants or Mutants.of(len(offsets) - 1)
    sums = np.empty(len(offsets) - 1 + len(mutants.at), np.float32)
    _read_words(codes, offsets, length, table, both, mutants, sums)
    return sums


@kernel
def _read_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    table: NDArray[np.float32],
    both: bool,
    mutants: Mutants,
    sums: NDArray[np.float32],
) -> None:
    n = len(offsets) - 1
    for i in range(n):
        reach = _reach(offsets[i], offsets[i + 1], length, len(table))
        whole = sums[i] = _read(codes, reach, reach[:2], length, table, both, _UNCHANGED)
        for m in range(mutants.first[i], mutants.first[i + 1]):
            at = offsets[i] + mutants.at[m]
            near = _around(offsets, i, at, length)
            lost = _read(codes, reach, near, length, table, both, _UNCHANGED)
            gained = _read(codes, reach, near, length, table, both, (at, mutants.base[m]))
            sums[n + m] = whole - lost + gained


@inline
def _read(
    codes: NDArray[np.uint8],
    reach: tuple[int, int, int, int],
    span: tuple[int, int],
    length: int,
    table: NDArray[np.float32],
    both: bool,
    change: _Change,
) -> float:
    """The sum over the words within `span`, with the base ``change[1]`` at ``change[0]``."""
    (low, high, forward, reverse), (slots, size) = reach, table.shape
    step = 1 if slots > 1 else 0
    word = other = known = 0
    total = other_total = 0.0
    for p in range(max(low, span[0]), min(high, span[1])):
        base = int(change[1] if p == change[0] else codes[np.uint64(p)])
        known = known + 1 if base < 4 else 0
        word = (word << 2 | base & 3) & (size - 1)
        other = other >> 2 | (~base & 3) << (2 * length - 2)
        if known >= length:
            if step * (p - forward) < slots:
                total += table[np.uint64(step * (p - forward)), np.uint64(word)]
            if both and step * (reverse - p) < slots:
                other_total += table[np.uint64(step * (reverse - p)), np.uint64(other)]
    return total + other_total


@kernel
def add_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    amounts: NDArray[np.float32],
    table: NDArray[np.float32],
    both: bool,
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
                if both and step * (reverse - p) < slots:
                    table[np.uint64(step * (reverse - p)), np.uint64(other)] += amount


def count_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    mutants: Mutants | None = None,
) -> NDArray[np.float32]:
    """Count each sequence's and each mutant's words on both strands, in ``4 ** length`` columns."""
    return _tallies(codes, offsets, length, mutants, 4**length)[0]


def equal_word_pairs(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    mutants: Mutants | None = None,
) -> NDArray[np.float32]:
    """The sum of the squares of those counts, without a row of counts for each."""
    return _tallies(codes, offsets, length, mutants, 0)[1]


def _tallies(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    mutants: Mutants | None,
    columns: int,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    mutants = mutants or Mutants.of(len(offsets) - 1)
    pairs = np.empty(len(offsets) - 1 + len(mutants.at), np.float32)
    counts = np.empty((len(pairs), columns), np.float32)
    _tally_words(codes, offsets, length, mutants, np.zeros(4**length, np.int32), counts, pairs)
    return counts, pairs


@kernel
def _tally_words(
    codes: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    length: int,
    mutants: Mutants,
    tally: NDArray[np.int32],
    counts: NDArray[np.float32],
    pairs: NDArray[np.float32],
) -> None:
    """One `tally` serves all rows: whatever is added to it is taken out again."""
    n, columns = len(offsets) - 1, counts.shape[1]
    for i in range(n):
        span = offsets[i], offsets[i + 1]
        whole = pairs[i] = _tally(codes, span, length, tally, 1.0, _UNCHANGED)
        for word in range(columns):
            counts[i, word] = tally[word]
        for m in range(mutants.first[i], mutants.first[i + 1]):
            change = offsets[i] + mutants.at[m], mutants.base[m]
            near = _around(offsets, i, change[0], length)
            rest = whole + _tally(codes, near, length, tally, -1.0, _UNCHANGED)
            pairs[n + m] = rest + _tally(codes, near, length, tally, 1.0, change)
            for word in range(columns):
                counts[n + m, word] = tally[word]
            _tally(codes, near, length, tally, -1.0, change)
            _tally(codes, near, length, tally, 1.0, _UNCHANGED)
        for word in range(columns):
            tally[word] = 0
        if not columns:
            _tally(codes, span, length, tally, -1.0, _UNCHANGED)


@inline
def _tally(
    codes: NDArray[np.uint8],
    span: tuple[int, int],
    length: int,
    tally: NDArray[np.int32],
    sign: float,
    change: _Change,
) -> int:
    """Count the words within `span` in or out; return what that adds to the sum of squares.

    Numba would compile this once for each integer constant, so the sign is a float.
    """
    step, gain = int(sign), 0
    word = other = known = 0
    for p in range(span[0], span[1]):
        base = int(change[1] if p == change[0] else codes[np.uint64(p)])
        known = known + 1 if base < 4 else 0
        word = (word << 2 | base & 3) & (len(tally) - 1)
        other = other >> 2 | (~base & 3) << (2 * length - 2)
        if known >= length:
            gain += 2 * step * tally[np.uint64(word)] + 1
            tally[np.uint64(word)] += step
            gain += 2 * step * tally[np.uint64(other)] + 1
            tally[np.uint64(other)] += step
    return gain
