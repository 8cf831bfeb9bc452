"""Exact all-pairs similarity by the bit-parallel longest common subsequence.

One row of the Needleman-Wunsch table (match 1, mismatch 0, gap 0) rises by 0 or 1 from cell to
cell, so it fits in one bit per base, and the next row follows from an addition and a few logical
operations (Hyyro, "Bit-parallel LCS-length computation revisited"). Here many sequences share the
vector lanes, and each is cut into limbs of 63 bases. A limb's top bit is kept set, so after the
addition it is clear exactly when there was a carry.
"""

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from cistrix.core.threads import map_threads
from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import convert, load, popcount, splat, store, where
from cistrix.kernels.memory import from_cache_line

Codes = NDArray[np.uint8]
Words = NDArray[np.int64]

LIMB = 63
_FEATURES = numba.config.CPU_FEATURES or get_host_cpu_features()  # type: ignore[attr-defined]
_AVX512 = "+avx512f" in _FEATURES
_LANES = 32 if _AVX512 else 16  # As many as leave two limbs in registers.
_HALF = _LANES // 2


def lcs_similarity(
    codes: Codes,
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
    codes: Codes,
    starts: NDArray[np.int64],
    lengths: NDArray[np.int64],
    letters: int,
    first: int,
    similarity: NDArray[np.float32],
) -> None:
    """Compare a vector of sequences, from ``first``, with themselves and with all before them."""
    used = min(_LANES, len(starts) - first)
    limbs = 2
    for lane in range(used):
        limbs = max(limbs, (lengths[first + lane] + LIMB - 1) // LIMB)
    aligned = from_cache_line(np.zeros(6 * limbs * _LANES + 8, np.int64))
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
            if limbs == 2:
                _two_limbs(text, masks, row)
            else:
                _any_limbs(text, masks, row)
            common = splat(np.int64(0), _LANES)
            for at in range(0, len(row), _LANES):
                common += popcount(~load(row, at, _LANES))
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
def _two_limbs(text: Codes, masks: Words, row: Words) -> None:
    """Up to 126 bases, where the row stays in registers. Taking half at a time needs fewer."""
    low = high = other_low = other_high = splat(np.int64(-1), _HALF)
    # Were the 1 a constant, LLVM would not use AVX-512's masked addition for the carry.
    one = np.int64(len(masks) > 0 if _AVX512 else 1)
    for base in text:
        at = base * 2 * _LANES
        low, high = _next_row(low, high, masks, at, one)
        other_low, other_high = _next_row(other_low, other_high, masks, at + _HALF, one)
    store(row, 0, low)
    store(row, _HALF, other_low)
    store(row, 2 * _HALF, high)
    store(row, 3 * _HALF, other_high)


@inline
def _next_row(low: Words, high: Words, masks: Words, at: int, one: np.int64) -> tuple[Words, Words]:
    match = load(masks, at, _HALF)
    low_sum = low + (low & match)
    low = low_sum | (low & ~match)
    match = load(masks, at + _LANES, _HALF)
    high_sum = high + (high & match)
    return low, where(low_sum >= 0, high_sum + one, high_sum) | (high & ~match)


@inline
def _any_limbs(text: Codes, masks: Words, row: Words) -> None:
    for at in range(len(row)):
        row[at] = -1
    for base in text:
        carry = splat(np.int64(0), _LANES)
        for at in range(0, len(row), _LANES):
            limb, match = load(row, at, _LANES), load(masks, base * len(row) + at, _LANES)
            total = limb + (limb & match) - carry
            carry = ~total >> LIMB
            store(row, at, total | (limb & ~match))
