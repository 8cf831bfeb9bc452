"""The best hits of a filter bank in sequences that each resemble the one before, and in mutants.

Sliding windows and the alleles of a variant do. Each sequence is laid on a common axis, the score
of every window stays in a ring at its place on that axis, and only the windows over bases that
differ from the last sequence are scored again. Where the sequences are laid bears on the time
alone: the scores are those of `best_hits`, to the last bit.

A substitution changes only the windows that cover it, each by the difference of two weights. The
best of all other windows comes from running maxima from the left and from the right, so a mutant
costs the same whatever the length.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.best_hit import LANES, ROWS, STEP, filter_tables, four_windows, index_piece
from cistrix.kernels.jit import inline, kernel, subroutine
from cistrix.kernels.lanes import load, maximum, splat, store, where
from cistrix.kernels.memory import aligned
from cistrix.kernels.mutants import Mutants

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_GROUP = 4  # Windows that are scored together. The best of them is kept too.
_GAP = 16  # Changes that are no further apart count as one run.


class Rescanner:
    """``(F, W, 5)`` weights and their widths, as `best_hits` takes them."""

    _strands = 1

    def __init__(
        self, weights: NDArray[np.floating], widths: NDArray[np.integer] | None = None
    ) -> None:
        self._filters, width, _ = weights.shape
        self._tables, self._widths = filter_tables(weights, widths)
        by_block = self._widths.reshape(-1, LANES)
        self._extremes = np.column_stack([by_block.min(1), by_block.max(1)]).astype(np.int64)
        lanes = np.pad(weights, ((0, len(self._widths) - self._filters), (0, 0), (0, 0)))
        lanes[np.arange(width) >= self._widths[:, None]] = 0
        self._columns = aligned((len(by_block), 5, width, LANES))
        self._columns[:] = lanes.reshape(-1, LANES, width, 5).transpose(0, 3, 2, 1)

    def best_scores(
        self,
        codes: NDArray[np.uint8],
        offsets: Integers,
        origins: Integers | None = None,
        edges: Integers | None = None,
        mutants: Mutants | None = None,
    ) -> Floats:
        """``(n, parts, F)`` best scores in ``codes[offsets[i]:offsets[i + 1]]``, or ``-inf``.

        ``origins`` places each sequence's first base on the axis; by default all are at 0.
        Part ``k`` is the windows that start from ``edges[i, k]`` to before ``edges[i, k + 1]`` in
        the sequence. By default there is one, of all windows. The rows of ``mutants`` follow.
        """
        lengths = np.diff(offsets)
        n, mutants = len(lengths), mutants or Mutants.of(len(lengths))
        origins = np.zeros_like(lengths) if origins is None else origins
        edges = np.outer(lengths, [0, 1]) if edges is None else edges
        ring = 1 << int(lengths.max(initial=0) + 2 * _GROUP).bit_length()
        shape = n + len(mutants.at), edges.shape[1] - 1
        best = aligned((*shape, len(self._widths) // self._strands))
        _rescan(
            np.ascontiguousarray(codes, np.uint8),
            np.ascontiguousarray(offsets, np.int64),
            np.ascontiguousarray(origins, np.int64),
            np.ascontiguousarray(edges, np.int64),
            mutants,
            (self._tables, self._columns, self._widths, self._extremes),
            np.zeros(len(codes) + self._tables.shape[1] * STEP + 2 * _GROUP, np.uint16),
            (np.empty((len(codes) // _GAP + n, 2), np.int64), np.zeros(n + 1, np.int64)),
            (aligned((ring, LANES)), aligned((ring // _GROUP, LANES))),
            aligned((self._strands, *shape, LANES)),
            best,
        )
        return best[:, :, : self._filters]


class SiteRescanner(Rescanner):
    """For a bank with each motif's two strands side by side: one score for each motif.

    It is the square of the better strand's score, or 0 if that is negative. The kernel works it
    out, since most of a mutant's time would else go to moving scores to memory and back.
    """

    _strands = 2

    def __init__(self, weights: NDArray[np.floating], widths: NDArray[np.integer]) -> None:
        motifs = len(weights) // 2
        lanes = np.arange(motifs + -motifs % LANES).clip(max=motifs - 1).reshape(-1, 1, LANES)
        order = (2 * lanes + [[0], [1]]).ravel()
        super().__init__(weights[order], widths[order])
        self._filters = motifs


@subroutine
def _find_changes(
    codes: NDArray[np.uint8], offsets: Integers, origins: Integers, runs: Integers, first: Integers
) -> None:
    """Fill in the spans of bases that the sequence before lacks, and each sequence's first span."""
    count = 0
    for i in range(len(origins)):
        start, length = offsets[i], offsets[i + 1] - offsets[i]
        shift = origins[i] - origins[max(i - 1, 0)]
        before = offsets[max(i - 1, 0)] + shift
        shared_from, shared_to, end = -shift, start - before, -_GAP - 1
        for p in range(length):
            if (
                shared_from <= p < shared_to
                and codes[np.uint64(start + p)] == codes[np.uint64(before + p)]
            ):
                continue
            if p - end > _GAP:
                runs[count, 0], count = p, count + 1
            end = runs[count - 1, 1] = p + 1
        first[i + 1] = count


@kernel
def _rescan(
    codes: NDArray[np.uint8],
    offsets: Integers,
    origins: Integers,
    edges: Integers,
    mutants: Mutants,
    bank: tuple[Floats, Floats, NDArray[np.int32], Integers],
    rows: NDArray[np.uint16],
    changes: tuple[Integers, Integers],
    rings: tuple[Floats, Floats],
    found: Floats,
    best: Floats,
) -> None:
    """The rings hold windows and groups of windows; `p` is a place on the axis.

    A group may reach past its sequence. Such a window is never read, and comes into a sequence
    only with a new base, which has it scored again. `found` takes one block of each strand.
    """
    (tables, columns, widths, extremes), (runs, first), (scores, tops) = bank, changes, rings
    index_piece(codes, offsets[0], len(codes), len(codes), rows[_GROUP:])
    _find_changes(codes, offsets, origins, runs, first)
    n, mask, width = len(origins), len(scores) - 1, columns.shape[2]
    strands, cells, parts = len(found), len(best) * best.shape[1], best.shape[1]
    lowest = splat(np.float32(-np.inf), LANES)
    for block in range(len(tables)):
        narrowest, widest = extremes[block, 0], extremes[block, 1]
        steps, table = (widest + STEP - 1) // STEP, block * tables.shape[1] * ROWS * LANES
        plane = block % strands * cells
        for i in range(n):
            origin, length = origins[i], offsets[i + 1] - offsets[i]
            shift, windows = offsets[i] - offsets[0] + _GROUP - origin, length - narrowest + 1
            for run in range(first[i], first[i + 1]):
                low = origin + max(runs[run, 0] - widest + 1, 0)
                for p in range(low & -_GROUP, origin + min(runs[run, 1], windows), _GROUP):
                    s0, s1, s2, s3 = four_windows(tables, table, steps, rows, shift + p)
                    slot = (p & mask) * LANES
                    store(scores, slot, s0)
                    store(scores, slot + LANES, s1)
                    store(scores, slot + 2 * LANES, s2)
                    store(scores, slot + 3 * LANES, s3)
                    store(tops, slot >> 2, maximum(maximum(s0, s1), maximum(s2, s3)))
            last = splat(np.int32(length), LANES) - load(widths, block * LANES, LANES)
            ends = length - widest + 1, last
            for part in range(parts):
                low, high = edges[i, part], max(min(edges[i, part + 1], windows), edges[i, part])
                top, done = lowest, high
                for m in range(mutants.first[i + 1] - 1, mutants.first[i] - 1, -1):
                    after = max(mutants.at[np.uint64(m)] + 1, low)
                    if after < done:
                        top, done = _raised(top, scores, tops, origin, after, done, ends), after
                    store(found, (plane + (n + m) * parts + part) * LANES, top)
                top = _raised(top, scores, tops, origin, low, done, ends)
                store(found, (plane + i * parts + part) * LANES, top)
                top, done = lowest, low
                for m in range(mutants.first[i], mutants.first[i + 1]):
                    at, row = mutants.at[np.uint64(m)], (plane + (n + m) * parts + part) * LANES
                    touched = min(at - widest + 1, high)
                    if touched > done:
                        top, done = _raised(top, scores, tops, origin, done, touched, ends), touched
                    own = maximum(top, load(found, row, LANES))
                    old = (block * 5 + codes[np.uint64(offsets[i] + at)]) * width + at
                    new = (block * 5 + mutants.base[np.uint64(m)]) * width + at
                    for q in range(done, min(at + 1, high)):
                        score = load(scores, (origin + q & mask) * LANES, LANES)
                        score -= load(columns, (old - q) * LANES, LANES)
                        score += load(columns, (new - q) * LANES, LANES)
                        own = maximum(
                            own, where(last >= q, score, -np.inf) if q >= ends[0] else score
                        )
                    store(found, row, own)
        if (block + 1) % strands:
            continue
        for cell in range(cells):
            top = load(found, cell * LANES, LANES)
            if strands > 1:
                top = maximum(maximum(top, load(found, (plane + cell) * LANES, LANES)), 0)
                top = top * top
            store(best, cell * best.shape[2] + block // strands * LANES, top)


@inline
def _raised(
    top: Floats, scores: Floats, tops: Floats, origin: int, low: int, high: int, ends: tuple
) -> Floats:
    """`top`, raised by a sequence's windows from ``low`` to before ``high``.

    `ends` has the first window that is too late for some filter, and each filter's last one.
    Before that, whole groups are taken, and three windows at each end, which may repeat some.
    """
    mask, first = len(scores) - 1, origin + low
    for_all = origin + max(min(high, ends[0]), low)
    if first < for_all:
        for k in range(_GROUP - 1):
            top = maximum(top, load(scores, (min(first + k, for_all - 1) & mask) * LANES, LANES))
            top = maximum(top, load(scores, (max(for_all - 1 - k, first) & mask) * LANES, LANES))
        for group in range(first + _GROUP - 1 >> 2, for_all >> 2):
            top = maximum(top, load(tops, (group & mask >> 2) * LANES, LANES))
    for p in range(for_all, origin + high):
        score = load(scores, (p & mask) * LANES, LANES)
        top = maximum(top, where(ends[1] >= p - origin, score, -np.inf))
    return top
