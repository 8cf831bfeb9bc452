"""The interface of a genome, whatever file it is in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import Sequences, encode, offsets_of


class Genome(ABC):
    """Random access to chromosomes, safe in threads and after a fork.

    Every interval comes back at its full length: what lies outside the genome reads as N.

    Attributes:
        path: The file.
        lengths: The length of each chromosome, by name.
        synonyms: The chromosome, such as "1", that a sequence's description says it is.
    """

    path: Path
    lengths: Mapping[str, int]
    synonyms: Mapping[str, str] = {}

    @abstractmethod
    def read(self, chrom: str, starts: list[int], ends: list[int]) -> list[bytes]:
        """Return the letters, in the file's own case, of spans that lie within a chromosome."""

    def fetch(self, chrom: str, start: int, end: int) -> NDArray[np.uint8]:
        """Return the base codes of one interval."""
        interval = Intervals(np.array([chrom], object), np.array([start]), np.array([end]))
        return encode(self.letters(interval))

    def extract(self, intervals: Intervals) -> Sequences:
        """Return the intervals' sequences, each on its strand and named by its coordinates."""
        return Sequences(
            encode(self.letters(intervals)),
            offsets_of(intervals.end - intervals.start),
            np.array(intervals.names(), object),
            intervals,
        ).turned(intervals.turned)

    def letters(self, intervals: Intervals) -> bytes:
        """Return the plus strand of the intervals, end to end; soft-masking is kept."""
        inside = self.clip(intervals)
        pieces = np.full(len(intervals), b"", object)
        for chrom, rows in rows_by_chromosome(inside):
            filled = rows[inside.end[rows] > inside.start[rows]]
            filled = filled[np.argsort(inside.start[filled])]  # Neighbours share their pages.
            if len(filled):
                spans = self.read(chrom, inside.start[filled].tolist(), inside.end[filled].tolist())
                pieces[filled] = np.array(spans, object)
        for row in np.flatnonzero(
            (inside.start != intervals.start) | (inside.end != intervals.end)
        ):
            start, end = int(intervals.start[row]), int(intervals.end[row])
            before = b"N" * (min(end, 0) - start)
            pieces[row] = (before + pieces[row]).ljust(end - start, b"N")
        return b"".join(pieces.tolist())

    def soft_masked(self, windows: Sequences) -> NDArray[np.bool_]:
        """Return a mark for each base of windows cut from this genome, on the plus strand."""
        assert windows.intervals is not None
        return np.frombuffer(self.letters(windows.intervals), np.uint8) >= ord("a")

    def chromosome_lengths(self, intervals: Intervals) -> NDArray[np.int64]:
        """Return the length of each interval's chromosome, or 0 if the genome lacks it."""
        lengths = map(self.lengths.get, intervals.chrom.tolist(), repeat(0))
        return np.fromiter(lengths, np.int64, len(intervals))

    def contains(self, intervals: Intervals) -> NDArray[np.bool_]:
        """Say whether each interval lies wholly within a chromosome."""
        return (intervals.start >= 0) & (intervals.end <= self.chromosome_lengths(intervals))

    def clip(self, intervals: Intervals) -> Intervals:
        """Cut intervals down to their part within a chromosome, which may be empty."""
        limit = self.chromosome_lengths(intervals)
        return replace(
            intervals, start=intervals.start.clip(0, limit), end=intervals.end.clip(0, limit)
        )


def rows_by_chromosome(intervals: Intervals) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """Yield each chromosome, in order of first appearance, with its rows."""
    names, codes = intervals.chromosome_codes()
    order = np.argsort(codes, kind="stable")
    return zip(names, np.split(order, np.cumsum(np.bincount(codes))[:-1]), strict=False)
