"""A genomic background: for each peak, a window like it from elsewhere on its chromosome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.threads import map_threads
from cistrix.datasets.gc_matching import report_mismatch
from cistrix.datasets.nuisance import base_composition, context_composition
from cistrix.dna.genome import Genome, rows_by_chromosome
from cistrix.dna.intervals import Intervals
from cistrix.dna.repeats import in_repeats
from cistrix.dna.sequences import ENCODE, Sequences
from cistrix.kernels.window_draw import BLOCKED, CPG, GC, REPEAT, draw_windows

_FLAGS = bytes(
    GC * (letter in "CGcg") + REPEAT * letter.islower() if letter in "ACGTacgt" else BLOCKED
    for letter in map(chr, range(256))
)
_REPEAT_WEIGHT = 0.2
"""Five points of repeat share count as much as one point of GC."""

_POOL_PER_BASE = 400
"""Bases searched per base wanted: enough to hold CpG islands for a file of promoters."""
_POOL_LIMITS = (1 << 21, 1 << 26)
_BLOCK = 1 << 13
_LENGTH_STEP = 1.25
"""Windows within this ratio of length share their candidates."""
_CANDIDATES_PER_WINDOW, _FEWEST_CANDIDATES, _CLOSEST = 400, 20_000, 4
"""Candidates are evenly spaced, and a quarter of their length apart at the least."""
_ROUNDS_ELSEWHERE = 3


@dataclass(frozen=True)
class _Wanted:
    """The windows to be drawn: one for each peak, and then perhaps further copies."""

    lengths: NDArray[np.int64]
    shares: NDArray[np.float64]
    """As `draw_windows` takes them."""
    copy: NDArray[np.int64]
    soft_masking: bool
    """Whether repeats include the soft-masked ones, which needs the peaks' coordinates."""

    @classmethod
    def of(cls, peaks: Sequences, genome: Genome, copies: int) -> Self:
        places, context = peaks.intervals, np.full((len(peaks), 2), np.nan)
        if places is None:
            repeated = in_repeats(peaks.codes)
        else:
            repeated = in_repeats(peaks.turned(places.turned).codes) | genome.soft_masked(peaks)
            context = context_composition(places, genome)
        shares = np.column_stack([*base_composition(peaks)[:2], peaks.share_of(repeated), context])
        copy, rows = np.divmod(np.arange(copies * len(peaks)), len(peaks))
        return cls(peaks.lengths[rows], shares[rows], copy, places is not None)


def genomic_background(
    peaks: Sequences,
    genome: Genome,
    avoid: Sequence[Intervals],
    rng: np.random.Generator,
    copies: int = 1,
) -> tuple[Sequences, NDArray[np.bool_]]:
    """Draw a window for each peak, matched on length, GC, CpG, repeat share and its context.

    The windows hold no N, and overlap neither `avoid`, the peaks nor one another. Each lies on its
    peak's chromosome or, if that has no room, on another chromosome with peaks. For peaks without
    coordinates, chromosomes are drawn by their length, and context and soft-masking are unknown.
    Further `copies` are drawn as far as there is room; the second result marks them.
    """
    places, n, wanted = peaks.intervals, len(peaks), _Wanted.of(peaks, genome, copies)
    if places is None:
        chrom, hosts, taken = np.full(n * copies, None, object), list(genome.lengths), [*avoid]
    else:
        hosts = [name for name in places.chromosome_codes()[0] if name in genome.lengths]
        chrom, taken = np.tile(places.chrom, copies), [*avoid, places]
    sizes = np.array([genome.lengths[name] for name in hosts])
    starts = np.full(n * copies, -1, np.int64)
    rows = np.flatnonzero([name in genome.lengths for name in chrom])
    for _ in range(1 + _ROUNDS_ELSEWHERE):
        homes = Intervals(chrom[rows], starts[rows], starts[rows])
        groups = [(name, rows[at]) for name, at in rows_by_chromosome(homes)]
        found = starts >= 0
        blocked = Intervals.concatenate([*taken, _windows(chrom, starts, wanted).take(found)])
        _draw_groups(genome, groups, wanted, blocked, starts, rng)
        rows = np.flatnonzero(starts < 0)
        full = {name for name, tried in groups if (starts[tried] < 0).any()}
        sizes = sizes * [name not in full for name in hosts]
        if not (len(rows) and sizes.any()):
            break
        chrom[rows] = rng.choice(np.array(hosts, object), len(rows), p=sizes / sizes.sum())
    found = starts >= 0
    if 2 * (first := int(found[:n].sum())) < n:
        raise InputError(
            f"the genome has room for only {first:,} background windows beside {n:,} peaks",
            path=genome.path,
            remedy="Use --max-peaks, a smaller --width, or --background.",
        )
    ledger.count(n - first, "peaks have no background window: the genome has no room")
    if places is not None:
        moved = int((found[:n] & (chrom[:n] != places.chrom)).sum())
        ledger.count(moved, "background windows lie on another chromosome than their peak")
    background = genome.extract(_windows(chrom, starts, wanted).take(found))
    advice = " The genome has too few windows like them."
    report_mismatch(peaks, background.view(slice(0, first)), advice)
    return background, wanted.copy[found] > 0


def _windows(chrom: NDArray[np.object_], starts: NDArray[np.int64], wanted: _Wanted) -> Intervals:
    return Intervals(chrom, starts, starts + wanted.lengths)


def _draw_groups(
    genome: Genome,
    groups: list[tuple[str, NDArray[np.int64]]],
    wanted: _Wanted,
    blocked: Intervals,
    starts: NDArray[np.int64],
    rng: np.random.Generator,
) -> None:
    """Fill in `starts` for the rows of each chromosome, one chromosome to a thread."""
    blocked_rows = dict(rows_by_chromosome(blocked))

    def draw(job: tuple[tuple[str, NDArray[np.int64]], np.random.Generator]) -> None:
        (chrom, rows), own_rng = job
        rows = own_rng.permutation(rows)
        rows = rows[np.argsort(wanted.copy[rows], kind="stable")]
        lengths = wanted.lengths[rows]
        pool = _Pool(genome, chrom, lengths, wanted.soft_masking, own_rng)
        if chrom in blocked_rows:
            pool.block(blocked.take(blocked_rows[chrom]))
        state = own_rng.integers(0, 2**64, 1, np.uint64)
        sizes = np.floor(np.log(lengths) / np.log(_LENGTH_STEP))
        for size in np.unique(sizes)[::-1]:  # Long windows find no room once short ones are placed.
            some, own = rows[sizes == size], lengths[sizes == size]
            middles, shares = pool.candidates(own, own_rng), wanted.shares[some]
            drawn = draw_windows(pool.flags, middles, own, shares, _REPEAT_WEIGHT, state)
            starts[some] = np.where(drawn < 0, -1, pool.to_chromosome(drawn))

    map_threads(draw, zip(groups, rng.spawn(len(groups)), strict=True), "Drawing the background")


class _Pool:
    """A whole chromosome or, if that is far more than needed, random blocks of it.

    `flags` holds the blocks end to end, each followed by one blocked base.
    """

    def __init__(
        self,
        genome: Genome,
        chrom: str,
        lengths: NDArray[np.int64],
        soft_masking: bool,
        rng: np.random.Generator,
    ) -> None:
        size, needed = genome.lengths[chrom], int(lengths.sum())
        budget = max(int(np.clip(_POOL_PER_BASE * needed, *_POOL_LIMITS)), 20 * needed)
        self._block = block = max(_BLOCK, 10 * int(lengths.max()))
        blocks = size // block
        if budget // block >= blocks:
            self._block, self._starts = size, np.zeros(1, np.int64)
        else:
            self._starts = np.sort(rng.choice(blocks, budget // block, replace=False)) * block
        letters = genome.read(chrom, self._starts.tolist(), (self._starts + self._block).tolist())
        text = bytearray(b"N").join(letters)
        self.flags = np.frombuffer(
            (text if soft_masking else text.upper()).translate(_FLAGS), np.uint8
        )
        codes = np.frombuffer(text.translate(ENCODE), np.uint8)
        self.flags[np.flatnonzero((codes[:-1] == 1) & (codes[1:] == 2))] |= CPG
        self.flags[in_repeats(codes)] |= REPEAT

    def candidates(self, lengths: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
        """The middles of the windows that are considered for these lengths."""
        wanted = max(_CANDIDATES_PER_WINDOW * len(lengths), _FEWEST_CANDIDATES)
        step = max(len(self.flags) // wanted, int(lengths.mean()) // _CLOSEST, 1)
        return np.arange(rng.integers(step), len(self.flags), step)

    def block(self, intervals: Intervals) -> None:
        """Mark the parts of these intervals that are in the pool."""
        low, high = self._to_pool(intervals.start), self._to_pool(intervals.end)
        for start, stop in zip(low[high > low].tolist(), high[high > low].tolist(), strict=True):
            self.flags[start:stop] = BLOCKED

    def to_chromosome(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        index, within = np.divmod(positions, self._block + 1)
        return self._starts[index] + within

    def _to_pool(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        index = np.maximum(np.searchsorted(self._starts, positions, "right") - 1, 0)
        return index * (self._block + 1) + (positions - self._starts[index]).clip(0, self._block)
