"""The best hit of each filter in each sequence: motif fitness, and convolution with max pooling.

Filters are cut into steps of three columns. For each step, a table row per 3-mer holds the partial
scores of 16 filters, so a window of 24 costs eight vector additions, and the rows without N fit
in the first-level cache.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import spread
from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import load, splat, store, where
from cistrix.kernels.memory import aligned

LANES = 16
STEP = 3
ROWS = 5**STEP
_CELLS = 8  # Of a gradient, added at a time.
_PIECE = 2048  # Windows scored at a time; their table rows stay in the cache.
_BATCH = 32768  # Bases turned into table rows at a time, then shared by all blocks of filters.
_WORK_PER_THREAD = 400_000  # Vector additions that make a thread worth waking.


def best_hits(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    weights: NDArray[np.floating],
    widths: NDArray[np.integer] | None = None,
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Score ``F`` filters on the forward strand of the ``n`` sequences ``codes[start:stop]``.

    ``weights`` is ``(F, W, 5)`` over A, C, G, T and N. Filter ``f`` is its first ``widths[f]``
    columns (all by default); filters of like width are fastest side by side. Returns the best
    score and the start of the first window that reaches it, both ``(n, F)``. Where a filter has no
    window in a sequence they are ``-inf`` and -1.
    """
    tables, lane_widths = filter_tables(weights, widths)
    filters, blocks = len(weights), len(tables)
    codes = np.ascontiguousarray(codes, np.uint8)
    starts, stops = np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(stops, np.int64)
    n = len(starts)
    score = np.empty((n, blocks * LANES), np.float32)
    position = np.empty((n, blocks * LANES), np.int32)

    def work(low: int, high: int) -> None:
        part = slice(low, high)
        score[part], position[part] = -np.inf, -1
        _scan(codes, starts[part], stops[part], tables, lane_widths, score[part], position[part])

    if n and filters:
        additions = int(stops.sum() - starts.sum()) * blocks * tables.shape[1]
        spread(work, n, _WORK_PER_THREAD * n // max(additions, 1))
    return np.ascontiguousarray(score[:, :filters]), np.ascontiguousarray(position[:, :filters])


def filter_tables(
    weights: NDArray[np.floating], widths: NDArray[np.integer] | None
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """The ``(blocks, steps, 125, 16)`` partial scores of the filters, and each lane's width."""
    filters, width, _ = weights.shape
    lane_widths = np.empty(-(-filters // LANES) * LANES, np.int32)
    lane_widths[:filters] = width if widths is None else widths
    lane_widths[filters:] = lane_widths[filters - 1] if filters else 0
    tables = aligned((len(lane_widths) // LANES, -(-width // STEP), ROWS, LANES))
    _fill_tables(np.ascontiguousarray(weights, np.float32), lane_widths, tables)
    return tables, lane_widths


def best_hits_gradient(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    position: NDArray[np.int32],
    gradient: NDArray[np.floating],
    width: int,
) -> NDArray[np.float32]:
    """The ``(F, width, 5)`` gradient of the weights, from the ``(n, F)`` gradient of the scores.

    Only each filter's best window counts, so this is also the weighted count of the bases at its
    sites. Columns past a filter's own width count whatever follows the site in ``codes``.
    """
    codes, starts = np.ascontiguousarray(codes, np.uint8), np.ascontiguousarray(starts, np.int64)
    position = np.ascontiguousarray(position, np.int32)
    amounts, (n, filters) = np.ascontiguousarray(gradient, np.float32), position.shape
    out = aligned((filters, -(-5 * width // _CELLS) * _CELLS))
    out[:] = 0
    reach = int(position.max(initial=0)) + width + _CELLS

    def work(low: int, high: int) -> None:
        one_hot, active = np.zeros(5 * reach, np.float32), np.empty(filters + 1, np.uint32)
        _count(codes, starts, position, amounts, (low, high), width, one_hot, active, out)

    spread(work, filters, max(LANES, _WORK_PER_THREAD // max(n * width // 3, 1)))
    return out[:, : 5 * width].reshape(filters, width, 5)


@kernel
def _fill_tables(
    weights: NDArray[np.float32], widths: NDArray[np.int32], tables: NDArray[np.float32]
) -> None:
    filters, (blocks, steps, _, _) = len(weights), tables.shape
    columns = np.empty((STEP, 5, LANES), np.float32)
    row = 0
    for block in range(blocks):
        for step in range(steps):
            for lane in range(LANES):
                f = block * LANES + lane
                for k in range(STEP):
                    column = step * STEP + k
                    used = f < filters and column < widths[f]
                    for base in range(5):
                        columns[k, base, lane] = weights[f, column, base] if used else 0.0
            for a in range(5):
                for b in range(5, 10):
                    pair = load(columns, a * LANES, LANES) + load(columns, b * LANES, LANES)
                    for c in range(10, 15):
                        store(tables, row * LANES, pair + load(columns, c * LANES, LANES))
                        row += 1


@inline
def index_piece(
    codes: NDArray[np.uint8], start: int, stop: int, count: int, rows: NDArray[np.uint16]
) -> None:
    """The table offsets of ``count`` 3-mers from ``start``, reading A beyond ``stop``."""
    whole = max(0, min(count, stop - start - 2))
    bases = codes[start:stop]
    for p in range(whole):
        q = np.uint64(p)
        word = bases[q] * 25 + bases[q + np.uint64(1)] * 5 + bases[q + np.uint64(2)]
        rows[q] = word * LANES
    for p in range(whole, count):
        first = bases[p] if p < len(bases) else 0
        second = bases[p + 1] if p + 1 < len(bases) else 0
        rows[p] = (first * 25 + second * 5) * LANES


@inline
def _extremes(values: NDArray[np.int32], start: int | np.int64, stop: int) -> tuple[int, int]:
    low = high = values[start]
    for at in range(start, stop):
        low, high = min(low, values[at]), max(high, values[at])
    return low, high


@kernel
def _scan(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    tables: NDArray[np.float32],
    widths: NDArray[np.int32],
    score: NDArray[np.float32],
    position: NDArray[np.int32],
) -> None:
    blocks, steps = tables.shape[:2]
    margin = steps * STEP + 4
    rows = np.empty(_BATCH + _PIECE + margin, np.uint16)
    pieces = np.empty((_BATCH // margin + 2, 4), np.int64)  # Sequence, first window, windows, row.
    narrowest = max(_extremes(widths, np.int64(0), len(widths))[0], 1)
    sequence = first = 0
    while sequence < len(starts):
        queued = filled = 0
        while sequence < len(starts) and filled < _BATCH:
            left = stops[sequence] - starts[sequence] - first - narrowest + 1
            windows = max(0, min(left, _PIECE))
            start = starts[sequence] + first
            index_piece(codes, start, stops[sequence], windows + margin, rows[filled:])
            pieces[queued, 0], pieces[queued, 1] = sequence, first
            pieces[queued, 2], pieces[queued, 3] = windows, filled
            queued, filled = queued + 1, filled + windows + margin
            first += windows
            if windows >= left:
                sequence, first = sequence + 1, 0
        for block in range(blocks):
            low, high = _extremes(widths, block * LANES, (block + 1) * LANES)
            for piece in range(queued):
                i, begin, windows = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
                length = stops[i] - starts[i]
                _scan_piece(
                    tables,
                    block * steps * ROWS * LANES,
                    (high + STEP - 1) // STEP,
                    rows,
                    pieces[piece, 3] - begin,
                    begin,
                    min(begin + windows, length - low + 1),
                    length - high,
                    splat(np.int32(length), LANES) - load(widths, block * LANES, LANES),
                    score,
                    position,
                    (i * blocks + block) * LANES,
                )


@inline
def four_windows(
    tables: NDArray[np.float32], table: int, steps: int, rows: NDArray[np.uint16], first: int
) -> tuple:
    """The scores of 16 filters in the four windows whose 3-mers start from ``rows[first]``."""
    s0 = s1 = s2 = s3 = splat(np.float32(0), LANES)
    for step in range(steps):
        row, offset = first + step * STEP, table + step * ROWS * LANES
        s0 += load(tables, offset + rows[np.uint64(row)], LANES)
        s1 += load(tables, offset + rows[np.uint64(row + 1)], LANES)
        s2 += load(tables, offset + rows[np.uint64(row + 2)], LANES)
        s3 += load(tables, offset + rows[np.uint64(row + 3)], LANES)
    return s0, s1, s2, s3


@inline
def _scan_piece(
    tables: NDArray[np.float32],
    table: int,
    steps: int,
    rows: NDArray[np.uint16],
    shift: int,
    begin: int,
    end: int,
    last_for_all: int,
    last: NDArray[np.int32],
    score: NDArray[np.float32],
    position: NDArray[np.int32],
    slot: int,
) -> None:
    """Raise 16 filters' best hits by the windows ``begin`` to ``end``, four windows at a time."""
    best, best_at = load(score, slot, LANES), load(position, slot, LANES)
    for p in range(begin, end, 4):
        s0, s1, s2, s3 = four_windows(tables, table, steps, rows, shift + p)
        if p + 3 > last_for_all:
            s0, s1 = where(last >= p, s0, -np.inf), where(last >= p + 1, s1, -np.inf)
            s2, s3 = where(last >= p + 2, s2, -np.inf), where(last >= p + 3, s3, -np.inf)
        at = splat(np.int32(p), LANES)
        at0, s0 = where(s1 > s0, at + 1, at), where(s1 > s0, s1, s0)
        at2, s2 = where(s3 > s2, at + 3, at + 2), where(s3 > s2, s3, s2)
        at0, s0 = where(s2 > s0, at2, at0), where(s2 > s0, s2, s0)
        best_at, best = where(s0 > best, at0, best_at), where(s0 > best, s0, best)
    store(score, slot, best)
    store(position, slot, best_at)


@kernel
def _count(
    codes: NDArray[np.uint8],
    starts: NDArray[np.int64],
    position: NDArray[np.int32],
    amounts: NDArray[np.float32],
    filters: tuple[int, int],
    width: int,
    one_hot: NDArray[np.float32],
    active: NDArray[np.uint32],
    out: NDArray[np.float32],
) -> None:
    """A sequence is made one-hot once, and each site with a gradient adds a stretch of that."""
    cells = out.shape[1]
    for i in range(len(starts)):
        found, first, last = 0, len(one_hot), -1
        for f in range(np.uint64(filters[0]), np.uint64(filters[1])):
            active[np.uint64(found)] = f
            found += (amounts[i, f] != 0) & (position[i, f] >= 0)
        for k in range(found):
            first, last = min(first, position[i, active[k]]), max(last, position[i, active[k]])
        for p in range(first, last + width):
            store(one_hot, 5 * p, splat(np.float32(0), _CELLS))
            one_hot[5 * p + (codes[starts[i] + p] if starts[i] + p < len(codes) else 4)] = 1
        for k in range(found):
            amount, site, row = amounts[i, active[k]], 5 * position[i, active[k]], active[k] * cells
            for c in range(0, cells, _CELLS):
                added = load(one_hot, site + c, _CELLS) * amount
                store(out, row + c, load(out, row + c, _CELLS) + added)
