"""Chooses among peaks: outside the blacklist, each place once, the strongest."""

from bisect import bisect_left
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import N, Sequences
from cistrix.io.bed_reader import Regions
from cistrix.io.chromosomes import ChromosomeNames, RenamedGenome, renamed
from cistrix.io.peaks import Peaks, Rows
from cistrix.io.sources import batch_slices, join_batches, read_batches


def read_blacklist(path: Path | None) -> Regions | None:
    """Read the regions of --exclude."""
    if path is None:
        return None
    regions = join_batches(read_batches(path), path).rows
    if not isinstance(regions, Regions):
        raise InputError("--exclude takes regions, but these are sequences", path=path)
    return regions


def spelled_like(
    intervals: Intervals, like: Intervals, genome: RenamedGenome | None, path: Path | None
) -> Intervals:
    """Spell the chromosomes of another file as they are in `like`."""
    if genome is not None:
        return genome.adopt(intervals, path=path)
    names = ChromosomeNames(set(like.chrom))
    return renamed(
        intervals, {name: names.find(name) or name for name in dict.fromkeys(intervals.chrom)}
    )


def outside_blacklist(peaks: Peaks, rows: Rows, blacklist: Regions | None, noun: str) -> Rows:
    """Drop the rows whose peak or window touches the blacklist."""
    if blacklist is None:
        return rows
    if peaks.extents is None:
        raise InputError(
            "--exclude needs coordinates, and these sequences have none that can be used",
            path=peaks.path,
            remedy="Give BED and a genome, or name the sequences like chr1:100-201.",
        )
    excluded = spelled_like(blacklist.intervals, peaks.extents, peaks.genome, blacklist.path)
    touching = peaks.extents.take(rows).overlaps(excluded)
    ledger.count(int(touching.sum()), f"{noun} dropped: in an excluded region")
    return rows[~touching]


def readable(peaks: Peaks, rows: Rows, noun: str) -> Rows:
    """Drop the rows that lie outside the genome or are mostly N."""
    rows = peaks.within_genome(rows, noun)
    parts = batch_slices(peaks.lengths[rows])
    known = np.concatenate([is_mostly_known(peaks.cut(rows[part])) for part in parts])
    ledger.count(int((~known).sum()), f"{noun} dropped: empty or mostly N")
    return rows[known]


def is_mostly_known(sequences: Sequences) -> NDArray[np.bool_]:
    """Say whether at least half of each sequence is A, C, G or T."""
    unknown = np.diff(np.searchsorted(np.flatnonzero(sequences.codes == N), sequences.offsets))
    return (2 * unknown <= sequences.lengths) & (sequences.lengths > 0)


def distinct(peaks: Peaks, rows: Rows, noun: str) -> Rows:
    """Keep the strongest of windows that overlap or, without coordinates, the first of copies."""
    if peaks.windows is None:
        first: dict[str, int] = {}
        for row, letters in zip(rows.tolist(), peaks.cut(rows).strings(), strict=True):
            first.setdefault(letters, row)
        ledger.count(len(rows) - len(first), f"{noun} dropped: copies of an earlier sequence")
        return np.array(list(first.values()), np.int64)
    ranked = _strongest_first(peaks, rows)
    kept = np.sort(ranked[_first_of_overlapping(peaks.windows.take(ranked))])
    ledger.count(len(rows) - len(kept), f"{noun} dropped: overlapping a window that is kept")
    return kept


def strongest(peaks: Peaks, rows: Rows, limit: int | None, noun: str) -> Rows:
    """Keep at most `limit` rows, in their input order."""
    if limit is None or len(rows) <= limit:
        return rows
    if peaks.strength is None:
        ledger.notice("The input has no scores to rank by, so --max-peaks keeps its first rows.")
    else:
        unscored = int(np.isneginf(peaks.strength[rows]).sum())
        ledger.count(unscored, f"{noun} rank last: their score is missing or not a number")
    ledger.count(len(rows) - limit, f"{noun} dropped: beyond --max-peaks")
    return np.sort(_strongest_first(peaks, rows)[:limit])


def _strongest_first(peaks: Peaks, rows: Rows) -> Rows:
    if peaks.strength is None:
        return rows
    return rows[np.argsort(-peaks.strength[rows], kind="stable")]


def _first_of_overlapping(windows: Intervals) -> NDArray[np.bool_]:
    """Go through the windows in order, and keep each that overlaps none kept before it."""
    cluster = windows.clusters()
    keep = np.bincount(cluster)[cluster] == 1
    crowded = np.flatnonzero(~keep)
    taken: dict[int, tuple[list[int], list[int]]] = {}
    columns = (crowded, cluster[crowded], windows.start[crowded], windows.end[crowded])
    for row, group, start, end in zip(*(column.tolist() for column in columns), strict=True):
        starts, ends = taken.setdefault(group, ([], []))
        at = bisect_left(starts, end)
        if at == 0 or ends[at - 1] <= start:
            starts.insert(at, start)
            ends.insert(at, end)
            keep[row] = True
    return keep
