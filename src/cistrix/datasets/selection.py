"""The second step: which windows are used. Whatever is left out is counted."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.datasets.windows import PeakWindows
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.intervals import Intervals
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import N, Sequences


def requested_rows(peaks: PeakWindows, blacklist: Regions | None, limit: int | None) -> Rows:
    """For commands that answer row by row: all rows but those that the user asked to leave out."""
    rows = strongest(peaks, outside_blacklist(peaks, blacklist, "peaks"), limit, "peaks")
    peaks.count_padding(rows)
    peaks.count_broad(rows)
    return rows


def usable_rows(peaks: PeakWindows, rows: Rows, noun: str) -> Rows:
    """For commands that count or learn: the rows that can be read, with each place once."""
    return _distinct(peaks, readable_rows(peaks, rows, noun), noun)


def rows_of_both_classes(
    peaks: PeakWindows, rows: Rows, labels: NDArray[np.bool_], limit: int | None
) -> Rows:
    """The rows of a labelled table that lie in the genome, at most `limit` of each class."""
    rows = peaks.within_genome(rows, "rows")
    classes = {"positive rows": rows[labels[rows]], "negative rows": rows[~labels[rows]]}
    for noun, members in classes.items():
        if not len(members):
            raise InputError(f"there is one class only: no {noun} are left", path=peaks.path)
    kept = [strongest(peaks, members, limit, noun) for noun, members in classes.items()]
    return np.sort(np.concatenate(kept))


def outside_blacklist(peaks: PeakWindows, blacklist: Regions | None, noun: str) -> Rows:
    """The rows whose peak and window do not touch the blacklist."""
    rows = np.arange(len(peaks))
    if blacklist is None:
        return rows
    if peaks.extents is None:
        raise InputError(
            "--exclude needs coordinates, and these sequences have none that can be used",
            path=peaks.path,
            remedy="Give BED and a genome, or name the sequences like chr1:100-201.",
        )
    excluded = peaks.with_own_names(blacklist.intervals, blacklist.path)
    touching = peaks.extents.overlaps(excluded)
    ledger.count(int(touching.sum()), f"{noun} dropped: in an excluded region")
    return rows[~touching]


def readable_rows(peaks: PeakWindows, rows: Rows, noun: str) -> Rows:
    """Drop the rows that lie outside the genome or are mostly N."""
    rows = peaks.within_genome(rows, noun)
    known = np.empty(len(rows), bool)
    for part in batch_slices(peaks.lengths[rows]):
        known[part] = is_mostly_known(peaks.cut(rows[part]))
    ledger.count(int((~known).sum()), f"{noun} dropped: empty or mostly N")
    return rows[known]


def is_mostly_known(sequences: Sequences) -> NDArray[np.bool_]:
    """Say whether at least half of each sequence is A, C, G or T."""
    return (sequences.share_of(sequences.codes == N) <= 0.5) & (sequences.lengths > 0)


def _distinct(peaks: PeakWindows, rows: Rows, noun: str) -> Rows:
    """Keep the strongest of windows that overlap or, without coordinates, the first of copies."""
    if peaks.intervals is None:
        first: dict[str, int] = {}
        for row, letters in zip(rows.tolist(), peaks.cut(rows).strings(), strict=True):
            first.setdefault(letters, row)
        ledger.count(len(rows) - len(first), f"{noun} dropped: copies of an earlier sequence")
        return np.array(list(first.values()), np.int64)
    ranked = _strongest_first(peaks, rows)
    kept = np.sort(ranked[first_of_overlapping(peaks.intervals.take(ranked))])
    ledger.count(len(rows) - len(kept), f"{noun} dropped: overlapping a window that is kept")
    return kept


def strongest(peaks: PeakWindows, rows: Rows, limit: int | None, noun: str) -> Rows:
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


def _strongest_first(peaks: PeakWindows, rows: Rows) -> Rows:
    if peaks.strength is None:
        return rows
    return rows[np.argsort(-peaks.strength[rows], kind="stable")]


def first_of_overlapping(windows: Intervals) -> NDArray[np.bool_]:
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
