"""Hashes of the words of sequences, the same on either strand."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import kernel
from cistrix.kernels.splitmix import mix

_MULTIPLIER = 0x9E3779B97F4A7C15
_INVERSE = pow(_MULTIPLIER, -1, 2**64)


@kernel
def word_hashes(
    codes: NDArray[np.uint8], offsets: NDArray[np.int64], length: int
) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """The hash of every word of ``length`` bases without an N, in order, and its sequence.

    Both strands' polynomial hashes roll along, so a word costs the same whatever its length.
    Stored models hold these values: they must never change.
    """
    size = 0
    for row in range(len(offsets) - 1):
        size += max(offsets[row + 1] - offsets[row] - length + 1, 0)
    hashes, rows = np.empty(size, np.uint64), np.empty(size, np.int32)
    top = np.uint64(1)
    for _ in range(length - 1):
        top *= np.uint64(_MULTIPLIER)
    found = 0
    for row in range(len(offsets) - 1):
        forward = reverse = np.uint64(0)
        run, power = 0, np.uint64(1)
        for p in range(offsets[row], offsets[row + 1]):
            if codes[p] > 3:
                forward = reverse = np.uint64(0)
                run, power = 0, np.uint64(1)
                continue
            if run == length:
                forward -= np.uint64(codes[p - length] + 1) * top
                reverse = (reverse - np.uint64(4 - codes[p - length])) * np.uint64(_INVERSE)
                run, power = run - 1, top
            forward = forward * np.uint64(_MULTIPLIER) + np.uint64(codes[p] + 1)
            reverse += np.uint64(4 - codes[p]) * power
            run, power = run + 1, power * np.uint64(_MULTIPLIER)
            if run == length:
                hashes[found], rows[found] = mix(min(forward, reverse)), row
                found += 1
    return hashes[:found], rows[:found]


@kernel
def sequence_hashes(codes: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.uint64]:
    """One hash for each whole sequence, N included. Stored models hold these values too."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        forward = reverse = np.uint64(0)
        for k in range(offsets[row + 1] - offsets[row]):
            base, other = codes[offsets[row] + k], codes[offsets[row + 1] - 1 - k]
            forward = forward * np.uint64(_MULTIPLIER) + np.uint64(base + 1)
            reverse = reverse * np.uint64(_MULTIPLIER) + np.uint64(5 if other > 3 else 4 - other)
        hashes[row] = mix(min(forward, reverse))
    return hashes


@kernel
def join_equal(
    parent: NDArray[np.int64], keys: NDArray[np.uint64], rows: NDArray[np.int32]
) -> None:
    """Merge the sets of rows that share a key, in a union-find forest that is left flat.

    A set's root is its lowest row. Keys are looked up in a hash table, so nothing is sorted.
    """
    size = 2
    while size < 2 * len(keys):
        size *= 2
    table = np.full(size, -1, np.int32)
    for i in range(len(keys)):
        slot = np.int64(mix(keys[i]) & np.uint64(size - 1))
        while table[slot] >= 0 and keys[table[slot]] != keys[i]:
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot] = i
            continue
        one, other = np.int64(rows[i]), np.int64(rows[table[slot]])
        while parent[one] != one:
            parent[one] = parent[parent[one]]
            one = parent[one]
        while parent[other] != other:
            parent[other] = parent[parent[other]]
            other = parent[other]
        parent[max(one, other)] = min(one, other)
    for row in range(len(parent)):
        parent[row] = parent[parent[row]]
