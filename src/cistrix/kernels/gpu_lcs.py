"""The all-pairs similarity of `cistrix.kernels.lcs` in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from cistrix.kernels.lcs import LIMB

_LIMB = tl.constexpr(LIMB)
_TEXTS, _PATTERNS, _WARPS, _UNROLL = 8, 32, 4, 4
_PADDING = tl.constexpr(5)  # The code past a sequence's end, which matches nothing.


@triton.jit(do_not_specialize=["n"])
def _prepare(
    codes: tl.tensor,
    starts: tl.tensor,
    stops: tl.tensor,
    masks: tl.tensor,
    texts: tl.tensor,
    lengths: tl.tensor,
    n: tl.tensor,
    LETTERS: tl.constexpr,
    LIMBS: tl.constexpr,
    SIZE: tl.constexpr,
) -> None:
    """Write one limb of one sequence: as match masks, and as offsets of others' masks."""
    row, limb = tl.program_id(0), tl.program_id(1)
    start = tl.load(starts + row, row < n, 0)
    length = (tl.load(stops + row, row < n, 0) - start).to(tl.int32)
    bit = tl.arange(0, 64)
    place = limb * _LIMB + bit
    base = tl.load(codes + start + place, (bit < _LIMB) & (place < length), _PADDING).to(tl.int32)
    tl.store(texts + place * SIZE + row, base * (LIMBS * SIZE), bit < _LIMB)
    letter = tl.arange(0, 8)
    matches = (base[None, :] == letter[:, None]) & (letter < LETTERS)[:, None]
    mask = tl.sum(matches.to(tl.int64) << bit[None, :].to(tl.int64), 1)
    tl.store(masks + (letter * LIMBS + limb) * SIZE + row, mask, letter <= _PADDING)
    tl.store(lengths + row, length)


@triton.jit
def _popcount(word: tl.tensor) -> tl.tensor:
    """The classic sums of neighbouring bits, which the compiler knows as one instruction."""
    word = word - ((word >> 1) & 0x5555555555555555)
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    return ((word * 0x0101010101010101) >> 56).to(tl.int32)


@triton.jit(do_not_specialize=["n"])
def _compare(
    masks: tl.tensor,
    texts: tl.tensor,
    lengths: tl.tensor,
    similarity: tl.tensor,
    n: tl.tensor,
    LONGEST: tl.constexpr,
    LIMBS: tl.constexpr,
    SIZE: tl.constexpr,
    TEXTS: tl.constexpr,
    PATTERNS: tl.constexpr,
    UNROLL: tl.constexpr,
) -> None:
    if tl.program_id(0) * TEXTS < (tl.program_id(1) + 1) * PATTERNS:
        i = tl.program_id(0) * TEXTS + tl.arange(0, TEXTS)
        j = tl.program_id(1) * PATTERNS + tl.arange(0, PATTERNS)
        row = (tl.full((TEXTS, PATTERNS), -1, tl.int64),) * LIMBS
        for place in tl.range(0, LONGEST, loop_unroll_factor=UNROLL):
            offset = tl.multiple_of(tl.load(texts + place * SIZE + i)[:, None], (16, 16))
            first_mask = masks + offset + j[None, :]
            carry = tl.zeros((TEXTS, PATTERNS), tl.int64)
            following = ()
            for limb in tl.static_range(LIMBS):
                match = tl.load(first_mask + limb * SIZE)
                total = row[limb] + (row[limb] & match) + carry
                carry = (total >> _LIMB) + 1
                following += (total | (row[limb] & ~match),)  # type: ignore[assignment]
            row = following
        common = tl.zeros((TEXTS, PATTERNS), tl.int32)
        for limb in tl.static_range(LIMBS):
            common += _popcount((~row[limb]).to(tl.uint64))
        longer = tl.maximum(tl.load(lengths + i)[:, None], tl.load(lengths + j)[None, :])
        share = tl.div_rn(common.to(tl.float32), tl.maximum(longer, 1).to(tl.float32))
        real = (i < n)[:, None] & (j < n)[None, :]
        tl.store(similarity + i[:, None] * n + j[None, :], share, real)
        tl.store(similarity + j[None, :] * n + i[:, None], share, real)


def gpu_lcs_similarity(
    codes: Tensor, starts: Tensor, stops: Tensor, longest: int, match_n: bool = False
) -> Tensor:
    """Return what `lcs_similarity` does, for up to 46,000 sequences of at most `longest` bases.

    Each thread holds the whole table rows of a few pairs in registers. Only the tiles that touch
    the upper triangle are computed, and each is stored twice.
    """
    n = len(starts)
    size = triton.cdiv(n, _PATTERNS) * _PATTERNS
    limbs = triton.cdiv(longest, LIMB)
    masks = codes.new_empty((_PADDING.value + 1, limbs, size), dtype=torch.int64)
    texts = codes.new_empty((limbs * LIMB, size), dtype=torch.int32)
    lengths = codes.new_empty(size, dtype=torch.int32)
    similarity = codes.new_empty((n, n), dtype=torch.float32)
    _prepare[size, limbs](
        codes, starts, stops, masks, texts, lengths, n, 5 if match_n else 4, limbs, size,
        num_warps=1,
    )  # fmt: skip
    # Longer rows need more registers, so a thread takes fewer pairs.
    height, unroll = (_TEXTS, _UNROLL) if limbs <= 4 else (4, 1)
    _compare[size // height, size // _PATTERNS](
        masks, texts, lengths, similarity, n, longest, limbs, size, height, _PATTERNS, unroll,
        num_warps=_WARPS,
    )  # fmt: skip
    return similarity
