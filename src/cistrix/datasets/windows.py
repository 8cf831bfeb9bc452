"""The first step from rows to a data set: where each row's window lies."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.datasets.options import UsualWidth, WholeRegions, WindowOptions
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.chromosomes import RenamedGenome, match_names
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import N, Sequences, encode, offsets_of
from cistrix.io.limits import check_size
from cistrix.io.rows import InputRows

BROADEST = 5000
"""Bases of a region that are used whole. Beyond that it is a domain, not an element."""
_MOST_BEYOND_ENDS = 0.05
_COORDINATES = re.compile(r"([^\s:]+):(\d{1,10})-(\d{1,10})(?:\(([-+.]?)\))?(?:_shuf)?")


class PeakWindows(ABC):
    """The window of every row of a source. Those in use are picked by arrays of row numbers.

    Attributes:
        lengths: The length of each row's window.
        intervals: Where the windows lie, if that is known.
        extents: The same, widened to take in the whole peak.
        strength: Higher for stronger peaks, if the source says.
        genome: The genome that `intervals` is known to refer to.
        placed_by_name: Any coordinates come from the names, and serve only to compare rows.
        broad: Whether each row is a region without a summit that is wider than the usual window.
        upstream: In windows that were given by their two sides, the bases before the anchor.
    """

    path: Path | None
    lengths: NDArray[np.int64]
    intervals: Intervals | None
    extents: Intervals | None
    strength: NDArray[np.float64] | None = None
    genome: RenamedGenome | None = None
    placed_by_name = False
    broad: NDArray[np.bool_] | None = None
    upstream: int | None = None

    def __len__(self) -> int:
        return len(self.lengths)

    @abstractmethod
    def cut(self, rows: Rows) -> Sequences:
        """Return the windows of these rows."""

    @abstractmethod
    def within_genome(self, rows: Rows, noun: str) -> Rows:
        """Drop, and count, the rows whose windows would need padding."""

    @abstractmethod
    def count_padding(self, rows: Rows) -> None:
        """Count the rows whose windows are kept although the genome cannot fill them."""

    def anchors(self) -> NDArray[np.int64]:
        """Where in each window its summit, middle or start site lies."""
        return self.lengths // 2

    def count_broad(self, rows: Rows) -> None:  # noqa: B027
        """Count the regions without a summit that are wider than the usual window."""

    def with_own_names(self, intervals: Intervals, path: Path | None) -> Intervals:
        """Another file's intervals, with their chromosomes named as they are in this source."""
        assert self.extents is not None
        if self.genome is not None:
            return self.genome.adopt(intervals, path=path)
        intervals = match_names(intervals, self.extents)
        if set(intervals.chrom).isdisjoint(self.extents.chrom):
            ledger.notice(f"{path} names none of the chromosomes that the sequences lie on.")
        return intervals

    def for_output(self, windows: Sequences) -> Sequences:
        """Leave out coordinates that were only guessed from names."""
        return replace(windows, intervals=None) if self.placed_by_name else windows


class RegionWindows(PeakWindows):
    """Windows of `width` around each summit or midpoint, or whole regions if `width` is None.

    A window on the minus strand is turned round. With a `UsualWidth`, a broader region without a
    summit is taken whole, since its sites may lie anywhere in it. A pair of numbers gives
    the bases upstream and downstream of each summit, or else of the 5' end or the midpoint.
    """

    intervals: Intervals
    genome: RenamedGenome

    @classmethod
    def of(cls, regions: Regions, genome: Genome | None, options: WindowOptions | None) -> Self:
        """As the options say. Without options, regions stay whole."""
        if options and (options.by_flanks or (regions.are_genes and not options.has_width)):
            return cls(regions, genome, options.flanks)
        if options is None or isinstance(options.width, WholeRegions):
            return cls(regions, genome, None)
        if regions.are_genes:
            return cls(regions, genome, (options.width // 2, (options.width + 1) // 2))
        return cls(regions, genome, options.width)

    def __init__(
        self, regions: Regions, genome: Genome | None, width: int | tuple[int, int] | None
    ) -> None:
        if genome is None:
            raise InputError(
                "these are regions, so their sequences need a genome",
                path=regions.path,
                remedy="Add --genome, with a FASTA or 2bit file.",
            )
        self.path = regions.path
        if not isinstance(genome, RenamedGenome):
            genome = RenamedGenome(genome, regions.intervals.chrom, path=self.path)
        self.genome = genome
        self._names, self._whole = regions.names, width is None
        self._spans = spans = genome.adopt(regions.intervals, path=self.path)
        self._limits = genome.chromosome_lengths(spans)
        self._refuse_other_assembly()
        self._anchors = _anchors(regions, from_ends=isinstance(width, tuple))
        if width is None:
            self.intervals = genome.clip(spans)
        elif isinstance(width, tuple):
            self.upstream, downstream = width
            start = self._anchors - np.where(spans.turned, downstream - 1, self.upstream)
            self.intervals = spans = replace(spans, start=start, end=start + sum(width))
        else:
            self.intervals, self.broad = _around_centres(
                spans, regions.summits, self._anchors, width
            )
        self.lengths = self.intervals.end - self.intervals.start
        self.extents = Intervals(
            spans.chrom,
            np.minimum(spans.start, self.intervals.start),
            np.maximum(spans.end, self.intervals.end),
        )
        self.strength = regions.strength()

    def anchors(self) -> NDArray[np.int64]:
        windows = self.intervals
        return np.where(
            windows.turned, windows.end - 1 - self._anchors, self._anchors - windows.start
        )

    def cut(self, rows: Rows) -> Sequences:
        check_size(len(rows), int(self.lengths[rows].sum()), self.path)
        windows, names = self.intervals.take(rows), self._names[rows]
        unnamed = names == ""
        names[unnamed] = np.array(windows.take(unnamed).names(), object)
        offsets = offsets_of(self.lengths[rows])
        codes = np.empty(offsets[-1], np.uint8)
        for part in batch_slices(self.lengths[rows]):
            letters = self.genome.letters(windows.take(part))
            codes[offsets[part.start] : offsets[part.stop]] = encode(letters)
        return Sequences(codes, offsets, names, windows).turned(windows.turned)

    def within_genome(self, rows: Rows, noun: str) -> Rows:
        absent, overhanging = self._outside(rows)
        ledger.count(int(absent.sum()), f"{noun} dropped: on a chromosome that the genome lacks")
        ledger.count(int(overhanging.sum()), f"{noun} dropped: past a chromosome end")
        return rows[~(absent | overhanging)]

    def count_padding(self, rows: Rows) -> None:
        absent, overhanging = (int(mask.sum()) for mask in self._outside(rows))
        if self._whole:
            ledger.count(absent, "regions left empty: on a chromosome that the genome lacks")
            ledger.count(overhanging, "regions cut short at a chromosome end")
        else:
            ledger.count(absent, "windows filled with N: on a chromosome that the genome lacks")
            ledger.count(overhanging, "windows padded with N: past a chromosome end")

    def count_broad(self, rows: Rows) -> None:
        if self.broad is not None:
            rows = rows[self.broad[rows]]
            cut = self.lengths[rows] < (self._spans.end - self._spans.start)[rows]
            ledger.count(int((~cut).sum()), "regions without a summit used whole")
            if cut.any():
                middle = f"only their middle {self.lengths[rows[cut]].max():,} bases are used"
                ledger.count(int(cut.sum()), f"longer regions without a summit cut: {middle}")

    def _outside(self, rows: Rows) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        wanted = (self._spans if self._whole else self.intervals).take(rows)
        absent = self._limits[rows] == 0
        return absent, ~absent & ((wanted.start < 0) | (wanted.end > self._limits[rows]))

    def _refuse_other_assembly(self) -> None:
        spans, known = self._spans, self._limits > 0
        beyond = known & (spans.start >= self._limits) & (spans.end > self._limits)
        count, total = int(beyond.sum()), int(known.sum())
        if count == total or (count > 2 and count > _MOST_BEYOND_ENDS * total):
            row = int(beyond.argmax())
            raise InputError(
                f"{count:,} of {total:,} regions lie beyond the chromosome ends, such as "
                f"{spans.take([row]).names()[0]} on a chromosome of {self._limits[row]:,} bases",
                path=self.path,
                remedy="They probably belong to another assembly; use that genome.",
            )


class SequenceWindows(PeakWindows):
    """Sequences as they were given, placed by their table or by names like chr1:100-201."""

    def __init__(self, rows: InputRows, options: WindowOptions) -> None:
        assert isinstance(rows.content, Sequences)
        self.path, sequences = rows.path, rows.content
        self.placed_by_name = sequences.intervals is None
        self.extents = sequences.intervals or coordinates_in_names(sequences)
        if self.placed_by_name and rows.places is not None:
            # They may count from 1, or leave out adapters: the sequence is centred on them.
            start = (rows.places.start + rows.places.end - sequences.lengths) // 2
            self.extents = replace(rows.places, start=start, end=start + sequences.lengths)
        self._sequences = fit_width(replace(sequences, intervals=self.extents), options)
        self.intervals, self.lengths = self._sequences.intervals, self._sequences.lengths

    def cut(self, rows: Rows) -> Sequences:
        everything = replace(self._sequences, intervals=self.intervals)
        return everything if np.array_equal(rows, np.arange(len(self))) else everything.take(rows)

    def within_genome(self, rows: Rows, noun: str) -> Rows:
        return rows

    def count_padding(self, rows: Rows) -> None:
        """Nothing is padded."""

    def place(self, genome: Genome) -> None:
        """Refer the coordinates to a genome if it has these sequences there; else forget them."""
        windows, extents = self.intervals, self.extents
        self.intervals = self.extents = None
        if windows is None or extents is None:
            return
        try:
            if not isinstance(genome, RenamedGenome):
                genome = RenamedGenome(genome, windows.chrom)
            windows, extents = genome.adopt(windows), genome.adopt(extents)
        except InputError:
            return
        inside = genome.contains(windows)
        sample = np.flatnonzero(inside)[:1000]
        given, found = self._sequences.take(sample), genome.extract(windows.take(sample))
        agreement = (given.codes == found.codes) | (given.codes == found.reverse_complement().codes)
        if inside.mean() > 0.9 and np.mean(agreement | (given.codes == N)) > 0.9:
            self.intervals, self.extents, self.genome = windows, extents, genome


def _anchors(regions: Regions, *, from_ends: bool) -> NDArray[np.int64]:
    """Each summit; or else the midpoint or, with `from_ends`, the first base along a strand."""
    spans = regions.intervals
    last = np.maximum(spans.end - spans.start - spans.turned, 0)
    offsets = np.where(regions.stranded & from_ends, last * spans.turned, last // 2)
    return np.where(regions.summits < 0, spans.start + offsets, regions.summits)


def _around_centres(
    spans: Intervals, summits: NDArray[np.int64], centres: NDArray[np.int64], width: int
) -> tuple[Intervals, NDArray[np.bool_]]:
    """The windows, mirrored on the minus strand, and which of the regions are broad."""
    lengths, turned = spans.end - spans.start, spans.turned
    broad = (summits < 0) & (lengths > width)
    widths = np.full(len(spans), width)
    if isinstance(width, UsualWidth):
        widths[broad] = lengths[broad].clip(max=max(BROADEST, width))
    start = centres - (widths - turned) // 2
    return replace(spans, start=start, end=start + widths), broad


def place_windows(
    rows: InputRows, genome: Genome | None, options: WindowOptions | None
) -> PeakWindows:
    """Windows around regions, or sequences as they are. Without options, regions stay whole."""
    if isinstance(rows.content, Regions):
        return RegionWindows.of(rows.content, genome, options)
    windows = SequenceWindows(rows, options or WindowOptions())
    if genome is not None and rows.label_cells is None:
        windows.place(genome)
    return windows


def coordinates_in_names(sequences: Sequences) -> Intervals | None:
    """Read coordinates from names, if every name has them and they fit the sequence's length."""
    fields = []
    for name in sequences.names.tolist():
        found = _COORDINATES.fullmatch(name.rpartition("::")[2])
        if found is None:
            return None
        fields.append((found[1], int(found[2]), int(found[3]), found[4] == "-"))
    if not fields:
        return None
    chrom, start, end, reverse = zip(*fields, strict=True)
    ends, lengths = np.array(end), sequences.lengths
    if np.abs(ends - np.array(start) - lengths).max() > 1:  # Some count from 1.
        return None
    return Intervals(np.array(chrom, object), ends - lengths, ends, np.array(reverse))


def fit_width(sequences: Sequences, options: WindowOptions) -> Sequences:
    """Crop longer sequences around their centre if that was asked for."""
    excess = np.maximum(sequences.lengths - options.width, 0)
    if not (options.crop and excess.any()):
        return sequences
    ledger.count(
        int((excess > 0).sum()), f"sequences cropped to their central {options.width} bases"
    )
    return sequences.cropped(sequences.lengths - excess)
