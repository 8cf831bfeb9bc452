"""Exact all-pairs similarity by the bit-parallel longest common subsequence.

One row of the Needleman-Wunsch table (match 1, mismatch 0, gap 0) rises by 0 or 1 from cell to
cell, so it fits in one bit per base, and the next row follows from an addition and a few logical
operations (Hyyro, "Bit-parallel LCS-length computation revisited"). Here 32 sequences share the
vector lanes, and each is cut into limbs of 63 bases. A limb's top bit is kept set, so after the
addition it is clear exactly when there was a carry.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import map_threads
from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import convert, load, popcount, splat, store, where

LIMB = 63
_LANES = 32


def lcs_similarity(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    match_n: bool = False,
) -> NDArray[np.float32]:
    """Return the ``(n, n)`` LCS lengths of ``codes[start:stop]``, each over the longer length.

    N matches nothing, not even itself, unless ``match_n``. Two empty sequences score 0.
    """
    codes = np.ascontiguousarray(codes, np.uint8)
    starts = np.ascontiguousarray(starts, np.int64)
    lengths = np.ascontiguousarray(stops - starts, np.int64)
    similarity = np.empty((len(starts), len(starts)), np.float32)
    longest_first = range(0, len(starts), _LANES)[::-1]
    letters = 5 if match_n else 4
    map_threads(lambda at: _strip(codes, starts, lengths, letters, at, similarity), longest_first)
    return similarity


@kernel
def _strip(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    lengths: NDArray[np.int64],
    letters: int,
    first: int,
    similarity: NDArray[np.float32],
) -> None:
    """Compare the 32 sequences from ``first`` with themselves and with all before them."""
    used = min(_LANES, len(starts) - first)
    limbs = 2
    for lane in range(used):
        limbs = max(limbs, (lengths[first + lane] + LIMB - 1) // LIMB)
    memory = np.zeros(6 * limbs * _LANES + 8, np.int64)
    aligned = memory[(-np.int64(memory.ctypes.data) % 64) // 8 :]
    row, masks = aligned[: limbs * _LANES], aligned[limbs * _LANES :]
    for lane in range(used):
        for p in range(lengths[first + lane]):
            base = codes[starts[first + lane] + p]
            if base < letters:
                masks[(base * limbs + p // LIMB) * _LANES + lane] |= 1 << (p % LIMB)
    tile = np.empty((_LANES, _LANES), np.float32)
    own_lengths = lengths[first : first + used]
    for top in range(0, first + used, _LANES):
        height = min(_LANES, first + used - top)
        for i in range(height):
            text = codes[starts[top + i] : starts[top + i] + lengths[top + i]]
            common = _two_limbs(text, masks) if limbs == 2 else _any_limbs(text, masks, row)
            store(tile, i * _LANES, convert(convert(common, np.int32), np.float32))
            across = similarity[top + i, first : first + used]
            for lane in range(used):
                tile[i, lane] /= np.float32(np.int32(max(own_lengths[lane], len(text), 1)))
                across[lane] = tile[i, lane]
        for lane in range(used):
            down = similarity[first + lane, top : top + height]
            for i in range(height):
                down[i] = tile[i, lane]


@inline
def _two_limbs(text: NDArray[np.uint8], masks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Up to 126 bases, where the whole row stays in registers."""
    low = high = splat(np.int64(-1), _LANES)
    # Were the 1 a constant, LLVM would spend two instructions on the masked addition below.
    one = splat(np.int64(len(masks) > 0), _LANES)
    for base in text:
        low_match = load(masks, base * 2 * _LANES, _LANES)
        high_match = load(masks, (base * 2 + 1) * _LANES, _LANES)
        low_sum, high_sum = low + (low & low_match), high + (high & high_match)
        high_sum = where(low_sum >= 0, high_sum + one, high_sum)
        low, high = low_sum | (low & ~low_match), high_sum | (high & ~high_match)
    return popcount(~low) + popcount(~high)


@inline
def _any_limbs(
    text: NDArray[np.uint8], masks: NDArray[np.int64], row: NDArray[np.int64]
) -> NDArray[np.int64]:
    for at in range(len(row)):
        row[at] = -1
    for base in text:
        carry = splat(np.int64(0), _LANES)
        for at in range(0, len(row), _LANES):
            limb, match = load(row, at, _LANES), load(masks, base * len(row) + at, _LANES)
            total = limb + (limb & match) - carry
            carry = ~total >> LIMB
            store(row, at, total | (limb & ~match))
    common = splat(np.int64(0), _LANES)
    for at in range(0, len(row), _LANES):
        common += popcount(~load(row, at, _LANES))
    return common
