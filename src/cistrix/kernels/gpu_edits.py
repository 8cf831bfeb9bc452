"""The edits of `cistrix.kernels.edits` in Triton: the same draws give the same views."""

import triton
import triton.language as tl
from torch import Tensor

from cistrix.kernels import edits

_BASES = 128
_SUBSTITUTE = tl.constexpr(edits.SUBSTITUTE)
_MASK = tl.constexpr(edits.MASK)
_INDEL = tl.constexpr(edits.INDEL)


@triton.jit
def _edit(
    codes: tl.tensor,
    starts: tl.tensor,
    stops: tl.tensor,
    draws: tl.tensor,
    views: tl.tensor,
    view_starts: tl.tensor,
    most: tl.tensor,
    BASES: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    place = tl.program_id(1) * BASES + tl.arange(0, BASES)
    start = tl.load(starts + row)
    length = (tl.load(stops + row) - start).to(tl.int32)
    source = place
    written = tl.full((BASES,), -1, tl.int32)
    rotation = tl.zeros((BASES,), tl.int32)
    edit = (length - 9 * length // 10 - 1) // 2
    while edit > 0:
        edit -= 1
        draw = draws + (row * most + edit) * 3
        letter, kind = tl.load(draw) // 3, tl.load(draw) % 3
        at, to = tl.load(draw + 1) % length, tl.load(draw + 2) % length
        hit = (written < 0) & (source == tl.where(kind == _INDEL, to, at))
        rotation += tl.where(hit & (kind == _SUBSTITUTE), 1 + letter % 3, 0)
        written = tl.where(hit & (kind == _MASK), 4, written)
        written = tl.where(hit & (kind == _INDEL), letter % 4, written)
        before_insertion = source - (source > to).to(tl.int32)
        before_deletion = before_insertion + (before_insertion >= at).to(tl.int32)
        source = tl.where(kind == _INDEL, before_deletion, source)
    inside = place < length
    kept = tl.load(codes + start + source, inside & (written < 0), 4).to(tl.int32)
    base = tl.where(written < 0, kept, written)
    base = tl.where(base < 4, (base + rotation) % 4, base)
    tl.store(views + tl.load(view_starts + row) + place, base.to(tl.uint8), inside)


def gpu_apply_edits(
    codes: Tensor,
    starts: Tensor,
    stops: Tensor,
    draws: Tensor,
    views: Tensor,
    view_starts: Tensor,
    longest: int,
) -> None:
    """Do what `apply_edits` does, for sequences of at most `longest` bases.

    Each base of a view undoes the edits, last first, to find where it came from, so the bases
    are independent of one another.
    """
    grid = len(starts), triton.cdiv(longest, _BASES)
    _edit[grid](codes, starts, stops, draws, views, view_starts, draws.shape[1], _BASES)
