"""Random edits that keep a sequence's length and most of its bases."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel

SUBSTITUTE, MASK, INDEL = range(3)
DRAW_LIMIT = 2**30
"""Draws are uniform below this."""


def edit_budget(length: int) -> int:
    """The most edits for which two views of a sequence are sure to be over 90% similar.

    An edit removes at most one of the original bases, so two views share ``length - 2 * edits``.
    """
    return (length - 9 * length // 10 - 1) // 2


_budget = inline(edit_budget)


@kernel
def apply_edits(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    draws: NDArray[np.int32],
    views: NDArray[np.uint8],
    view_starts: NDArray[np.int64],
) -> None:
    """Write an edited copy of each ``codes[start:stop]`` to ``views``, from its ``view_start``.

    ``draws`` is ``(n, edit_budget(longest), 3)``, and each sequence uses as many as its own length
    allows. Of each three, the first picks the kind of edit and the new base, the second the base
    that is substituted, masked or deleted, and the third where an insertion lands.
    """
    for i in range(len(starts)):
        source = codes[starts[i] : stops[i]]
        length = len(source)
        view = views[view_starts[i] : view_starts[i] + length]
        for p in range(length):
            view[p] = source[p]
        for edit in range(_budget(length)):
            letter, kind = divmod(draws[i, edit, 0], 3)
            at, to = draws[i, edit, 1] % length, draws[i, edit, 2] % length
            if kind == MASK:
                view[at] = 4
            elif kind == INDEL:
                for p in range(at, to):
                    view[p] = view[p + 1]
                for p in range(at, to, -1):
                    view[p] = view[p - 1]
                view[to] = letter % 4
            elif view[at] < 4:
                view[at] = (view[at] + 1 + letter % 3) % 4
