"""Joins sequences that are near copies of one another, or that overlap, on either strand.

Each sampled word is looked up in a hash table that holds its last occurrence, so the work is
linear in the bases. A word seen before is extended to both sides by furthest-reaching diagonals
(Ukkonen, "Algorithms for approximate string matching"), which is quick for few edits.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel, subroutine
from cistrix.kernels.splitmix import mix

Ray = tuple[int, np.int64, int]
"""Where a walk along the bases starts, its step, and how many bases it may take."""
Span = tuple[int, int, int]

_UNALIGNED, _UNRELATED, _SIMILAR, _OVERLAPPING = range(4)
_BAND = 8  # The net length of insertions and deletions on one side of a word.
_MOST_EDITS = 256
_PROBE, _PROBE_SHARE = 16, 0.55  # Bases beside a word, and how many must match to go on.
_PLACE_BITS = 39

SHORTEST_OVERLAP = 50
EDITS_AT_FULL_LENGTH = 0.2
"""Of an alignment that covers the shorter row; one that covers half of it may have half as many."""
_EDITS_OF_AN_OVERLAP = 0.02


@inline
def _root(parent: NDArray[np.int64], row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@inline
def _row_at(offsets: NDArray[np.int64], place: np.int64) -> int:
    low, high = 0, len(offsets)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if offsets[middle] <= place else (low, middle)
    return low


@inline
def _equal(one: int, other: int, flipped: bool) -> bool:
    return one < 4 and (one + other == 3 if flipped else one == other)


@subroutine
def _extend(
    codes: NDArray[np.uint8],
    one: Ray,
    other: Ray,
    reach: NDArray[np.int64],
    waves: NDArray[np.int64],
) -> tuple[int, bool]:
    """Fill in the bases aligned with 0, 1, 2... edits; return the last, and if an end was met."""
    (a, a_step, a_room), (b, b_step, b_room) = one, other
    for at in range(waves.shape[1]):
        waves[0, at] = waves[1, at] = -2
    waves[1, _BAND + 1] = -1
    for edits in range(len(reach)):
        now, before = edits & 1, 1 - (edits & 1)
        reach[edits] = 0
        for diagonal in range(-min(edits, _BAND), min(edits, _BAND) + 1):
            at = diagonal + _BAND + 1
            i = max(waves[before, at] + 1, waves[before, at + 1] + 1, waves[before, at - 1])
            while i < a_room and i + diagonal < b_room:
                if not _equal(
                    codes[a + i * a_step], codes[b + (i + diagonal) * b_step], a_step != b_step
                ):
                    break
                i += 1
            waves[now, at] = i
            reach[edits] = max(reach[edits], min(i, i + diagonal))
            if i >= a_room or i + diagonal >= b_room:
                return edits, True
        if edits > 5 + 0.3 * reach[edits]:  # Unrelated DNA needs an edit for every two bases.
            break
    return edits, False


@subroutine
def _relation(
    codes: NDArray[np.uint8],
    one: Span,
    other: Span,
    word: int,
    flipped: bool,
    reach: NDArray[np.int64],
    waves: NDArray[np.int64],
) -> int:
    """How two rows are related, given as start, stop and the place of a word that both hold."""
    (a_start, a_stop, a), (b_start, b_stop, b) = one, other
    back, on = np.int64(-1), np.int64(1)  # Each literal would be compiled for by itself.
    a_left, a_right = (a - 1, back, a - a_start), (a + word, on, a_stop - a - word)
    b_left, b_right = (b - 1, back, b - b_start), (b + word, on, b_stop - b - word)
    if flipped:
        b_left, b_right = b_right, b_left
    probed = matches = 0
    for (p, p_step, p_room), (q, q_step, q_room) in ((a_left, b_left), (a_right, b_right)):
        for i in range(min(_PROBE, p_room, q_room)):
            probed += 1
            matches += _equal(codes[p + i * p_step], codes[q + i * q_step], flipped)
    if matches < _PROBE_SHARE * probed:
        return _UNALIGNED
    left, left_ends = _extend(codes, a_left, b_left, reach[0], waves)
    right, right_ends = _extend(codes, a_right, b_right, reach[1], waves)
    shorter = min(a_stop - a_start, b_stop - b_start)
    longest = reach[0, left] + word + reach[1, right]
    least = max(shorter / 2, min(SHORTEST_OVERLAP, 0.9 * shorter))
    if left_ends and right_ends and left + right <= _EDITS_OF_AN_OVERLAP * longest:
        if longest >= least:
            return _OVERLAPPING
        if longest >= SHORTEST_OVERLAP:
            return _SIMILAR
    if longest >= least:
        for i in range(left, -1, -1):
            for j in range(right, -1, -1):
                length = reach[0, i] + word + reach[1, j]
                if length >= least and (i + j) * shorter <= EDITS_AT_FULL_LENGTH * length**2:
                    return _SIMILAR
    return _UNRELATED


def join_similar(
    parent: NDArray[np.int64],
    loose: NDArray[np.bool_],
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    word: int,
    sample: tuple[int, int],
    slots: int,
    largest: int,
) -> None:
    """Merge related rows `codes[starts[i]:stops[i]]` in a union-find forest that stays flat.

    Words are dealt by their hash into `sample[1]` classes, and class `sample[0]` is used.
    `slots`, a power of two up to 2**24, should be about their number or more.

    Repeats would chain most rows into one set. So a set grows past `largest` rows only by sets
    whose first row is related to its own, or by an exact overlap unless both sets are `loose`.
    That marks, at its root, a set that was joined by anything less than exact overlaps.
    """
    size, offsets = np.bincount(parent, minlength=len(parent)), np.r_[0, np.cumsum(stops - starts)]
    reach, waves = np.empty((2, _MOST_EDITS), np.int64), np.empty((2, 2 * _BAND + 3), np.int64)
    rows, scratch = (codes, starts, stops, offsets), (np.zeros(slots, np.uint64), reach, waves)
    _join_similar((parent, loose, size), rows, scratch, word, sample, largest)


@kernel
def _join_similar(
    forest: tuple, rows: tuple, scratch: tuple, word: int, sample: tuple[int, int], largest: int
) -> None:
    (parent, loose, size), (codes, starts, stops, offsets) = forest, rows
    table, reach, waves = scratch
    no_word = word * 0  # A literal would have `_relation` compiled a second time.
    place_bits, mask = np.uint64(_PLACE_BITS), (1 << 2 * word) - 1
    for row in range(len(starts)):
        forward = reverse = known = 0
        last_partner = -1
        for p in range(starts[row], stops[row]):
            base = int(codes[p])
            known = known + 1 if base < 4 else 0
            forward = (forward << 2 | base & 3) & mask
            reverse = reverse >> 2 | (~base & 3) << (2 * word - 2)
            key = mix(np.uint64(min(forward, reverse) + 1))
            if (
                known < word
                or (np.int64(key >> np.uint64(24)) & 0xFFFF) * sample[1] >> 16 != sample[0]
            ):
                continue
            # A slot holds the key's top bits, the strand, and the word's place. The newest wins.
            slot, here = key & np.uint64(len(table) - 1), p - word + 1
            tag = key >> np.uint64(_PLACE_BITS + 1) << np.uint64(1) | np.uint64(forward < reverse)
            earlier = table[slot]
            table[slot] = tag << place_bits | np.uint64(offsets[row] + here - starts[row])
            difference = earlier >> place_bits ^ tag
            if difference > 1 or not earlier:
                continue
            place = np.int64(earlier & np.uint64((1 << _PLACE_BITS) - 1))
            partner = _row_at(offsets, place)
            one, other = _root(parent, row), _root(parent, partner)
            if one == other or partner == last_partner:
                continue
            there = starts[partner] + place - offsets[partner]
            spans = (starts[row], stops[row], here), (starts[partner], stops[partner], there)
            relation = _relation(codes, spans[0], spans[1], word, difference == 1, reach, waves)
            if relation != _UNALIGNED:
                last_partner = partner
            chained = relation == _SIMILAR or (
                relation == _OVERLAPPING and loose[one] and loose[other]
            )
            if chained and size[one] + size[other] > largest:
                first, relation = (starts[one], stops[one], starts[one]), _UNRELATED
                for flipped in (False, True):
                    second = starts[other], stops[other], stops[other] if flipped else starts[other]
                    relation = max(
                        relation, _relation(codes, first, second, no_word, flipped, reach, waves)
                    )
            if relation > _UNRELATED:
                parent[max(one, other)] = min(one, other)
                size[min(one, other)] = size[one] + size[other]
                loose[min(one, other)] = loose[one] or loose[other] or relation != _OVERLAPPING
    for row in range(len(parent)):
        parent[row] = parent[parent[row]]
