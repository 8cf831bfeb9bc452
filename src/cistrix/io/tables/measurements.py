"""Finds the columns of a table that tell conditions apart: clusters, scores or samples."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.dna.measurements import MeasurementKind, Measurements
from cistrix.io.tables.carried import InputCells
from cistrix.io.tables.cells import MISSING, numbers
from cistrix.io.tables.contrasts import contrast_kind, is_ratio
from cistrix.io.tables.dialect import column_key
from cistrix.io.tables.layouts import says_nothing
from cistrix.io.tables.samples import before_first_dot, conditions_of, natural_order
from cistrix.io.text import excerpt

MOST_CONDITIONS, NUMBERED_CLUSTERS = 500, 100
_PLACES = ("chrom", "start", "end", "region", "strand", "summit", "sequence")
_CHANGE = re.compile(r"log2?(fc|fold)|lfc(?!se)|foldchange")
_STATISTIC = re.compile(r"(adj|log10|neglog10)?[pq]val(ue)?(adj)?|padj|fdr|lfcse|stat")
_SIGNAL = re.compile(r"basemean|logcpm|aveexpr|avelogcpm|conc|pct[12]")
_DESCRIPTION = re.compile(
    r"|x|unnamed\d*|(peak|region|gene|entrez|row)?(id|name|index|number)|length|width|size"
    r"|(percent)?(gc|cpg)(content|percent|bias)?|(peak)?score|signalvalue|pileup|idx"
    r"|dist(ance)?(to)?(tss|genestart)?|gene(chr|start|end|length|strand)|focusratioregionsize"
)
_LARGEST_LOGARITHM = 30.0
_STRAY_NEGATIVES = 0.05  # Fewer negative whole numbers than this share are faults among counts.
_ROWS_PER_CLUSTER = 10


class _Columns:
    """The columns of a table that do not place its rows."""

    def __init__(self, cells: InputCells) -> None:
        self.table, roles = cells.table, cells.reading.roles
        placing = {roles[role] for role in _PLACES if role in roles}
        self.headings = cells.reading.headings(self.table)
        if self.table.header and (
            "start" not in roles or not says_nothing(self.table, roles["start"])
        ):
            self.headings = self.table.header  # Samples may well be called 1, 2 or X1, X2.
        self.keys = [column_key(heading) for heading in self.headings]
        self.free = [at for at in range(len(self.headings)) if at not in placing]
        self.are_markers = {"pct1", "cluster"} <= set(self.keys)  # From FindAllMarkers.
        self.numbers = cache(lambda at: numbers(self.table, at))
        self.distinct = cache(
            lambda at: {cell for cell in set(self.table.column(at)) if cell.lower() not in MISSING}
        )

    def is_numeric(self, at: int) -> bool:
        """Whether most cells that hold anything are numbers."""
        known = int(np.count_nonzero(~np.isnan(self.numbers(at))))
        if known == len(self.table):
            return True
        return 2 * known > sum(cell.lower() not in MISSING for cell in self.table.column(at))

    def could_be_clusters(self, at: int) -> bool:
        most = min(MOST_CONDITIONS, len(self.table) / _ROWS_PER_CLUSTER)
        if self.is_numeric(at):
            values = np.nan_to_num(self.numbers(at))
            if (values != values.round()).any() or values.min() < -1:
                return False
            most = min(most, NUMBERED_CLUSTERS)
        return 2 <= len(self.distinct(at)) <= most

    def are_counts(self, at: int) -> bool:
        values = np.nan_to_num(self.numbers(at))
        whole = (values == values.round()).all() and values.min() >= 0
        return bool(whole) and not self.could_be_clusters(at)

    def listed(self, columns: Sequence[int]) -> str:
        return ", ".join(self.headings[at] for at in columns[:12]) + ", ..." * (len(columns) > 12)

    def checked_numbers(self, at: int) -> NDArray[np.float64]:
        values, cells = self.numbers(at), self.table.column(at)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            if cells[row].lower() not in MISSING:
                cause = f"{excerpt(cells[row])} in the column {self.headings[at]} is not a number"
                raise self.table.error(row, cause, "Write NA for a missing value.")
        return values


def read_measurements(
    cells: InputCells, by: str | None, sheet: Mapping[str, str] | None
) -> Measurements:
    """The columns that `by` or the sample sheet names, or else the only ones that can be meant."""
    columns = _Columns(cells)
    if sheet is not None:
        conditions = conditions_of([columns.headings[at] for at in columns.free], sheet)
        named = [at for at, each in zip(columns.free, conditions, strict=True) if each]
        left = [at for at in _sample_columns(columns) if at not in named]
        ledger.count(
            len(left), f"columns left out: not in the sample sheet ({columns.listed(left)})"
        )
        return _samples(columns, named, [each for each in conditions if each])
    chosen = _guess(columns) if by is None else _named(columns, by)
    first, key = chosen[0], columns.keys[chosen[0]]
    changes = all(_is_change(columns.keys[at]) for at in chosen)
    if len(chosen) > 1 and not changes:
        names = [columns.headings[at] for at in chosen]
        short = [before_first_dot(name) if name.endswith(".bam") else name for name in names]
        return _samples(columns, chosen, short if len(set(short)) == len(names) else names)
    quantity = changes or contrast_kind(key) == "activity" or "score" in key
    if (
        contrast_kind(key) == "cluster"
        or not (changes or columns.is_numeric(first))
        or (not quantity and columns.could_be_clusters(first))
    ):
        return _clusters(columns, first)
    return _scores(columns, chosen)


def _is_change(key: str) -> bool:
    return contrast_kind(key) == "fold change" or bool(_CHANGE.search(key))


def _named(columns: _Columns, by: str) -> list[int]:
    chosen = []
    for name in [by] if by in columns.headings else map(str.strip, by.split(",")):
        found = [at for at in columns.free if columns.headings[at] == name]
        found = found or [at for at in columns.free if columns.keys[at] == column_key(name)]
        found = found or [at for at in columns.free if name == str(at + 1)]
        if len(found) != 1:
            raise InputError(
                f"{'more than one' if found else 'no'} column is called {excerpt(name)}",
                path=columns.table.path,
                remedy=f"Give --by a column's number, or one of: {columns.listed(columns.free)}.",
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def _sample_columns(columns: _Columns) -> list[int]:
    plain = (at for at in columns.free if not _DESCRIPTION.fullmatch(columns.keys[at]))
    return [at for at in plain if columns.is_numeric(at)]


def _guess(columns: _Columns) -> list[int]:
    keys, headed = columns.keys, columns.table.header is not None
    if columns.are_markers:
        return [keys.index("cluster")]
    if not headed and len(columns.free) == 1 and not columns.table.counts_rows(columns.free[0]):
        alone = columns.free[0]  # As in bedGraph.
        if columns.is_numeric(alone):
            return [alone]
    likely = [at for at in columns.free if contrast_kind(keys[at]) or _is_change(keys[at])]
    if not likely:
        samples = _sample_columns(columns)
        tested = any(_STATISTIC.fullmatch(keys[at]) for at in columns.free)
        if headed and len(samples) > 1 and not tested:
            return samples
        numeric = [at for at in columns.free if columns.is_numeric(at)]
        likely = [at for at in columns.free if at not in numeric and columns.could_be_clusters(at)]
        likely += [at for at in numeric if at in samples or keys[at] == "score"]
        # One column of counts compares nothing, and nor do the scores of one file of peaks.
        if len(samples) == 1 and columns.are_counts(samples[0]):
            likely.remove(samples[0])
        if not headed and likely and likely[0] in numeric:
            likely = []
    if len(likely) == 1:
        return likely
    if likely:
        cause = f"more than one column could tell the conditions apart: {columns.listed(likely)}"
        remedy = "Choose with --by."
    else:
        cause = "these regions are one condition, and there is nothing to compare them with"
        remedy = (
            "Give a peak file for each condition, or name columns of clusters, scores or counts "
            "with --by. For one set of peaks, use cistrix enrich."
        )
    raise InputError(cause, path=columns.table.path, remedy=remedy)


def _clusters(columns: _Columns, at: int) -> Measurements:
    names, heading = natural_order(columns.distinct(at)), columns.headings[at]
    if not 2 <= len(names) <= MOST_CONDITIONS:
        raise InputError(
            f"the column {heading} has {len(names):,} different values"
            if len(names) != 1
            else f"the column {heading} is constant, so there is one condition: {names[0]}",
            path=columns.table.path,
            remedy=f"From 2 to {MOST_CONDITIONS} can be compared. Name another column with --by.",
        )
    stage(f"The conditions are the {len(names)} clusters of the column {heading}")
    place = {name: number for number, name in enumerate(names)}
    cluster = np.array([place.get(cell, -1) for cell in columns.table.column(at)])
    if columns.are_markers and (
        changes := [c for c in columns.free if _is_change(columns.keys[c])]
    ):
        if (closed := columns.numbers(changes[0]) < 0).any():
            ledger.notice(
                f"{closed.sum():,} markers are lower in their cluster. Only higher ones are used, "
                "so these are dropped as missing."
            )
        cluster[closed] = -1
    values = (cluster[:, None] == np.arange(len(names))).astype(np.float32)
    values[cluster < 0] = np.nan
    return Measurements("clusters", names, values, names)


def _scores(columns: _Columns, chosen: list[int]) -> Measurements:
    values = np.column_stack([columns.checked_numbers(at) for at in chosen])
    for column, at in zip(values.T, chosen, strict=True):
        if is_ratio(columns.keys[at], column):
            ledger.notice(f"{columns.headings[at]} is a plain ratio, so its log2 is used.")
            with np.errstate(divide="ignore"):
                np.log2(column, out=column)
    means = [at for at in columns.free if _SIGNAL.fullmatch(columns.keys[at]) and at not in chosen]
    means = [at for at in means if columns.is_numeric(at)]
    signal = np.mean([columns.numbers(at) for at in means], axis=0) if means else None
    if signal is not None and columns.keys[means[0]] == "basemean":
        signal = np.log1p(signal.clip(0))
    allowing = f"; the mean signal is from {columns.listed(means)}" if means else ""
    stage(f"The regions are compared by the quantity in {columns.listed(chosen)}{allowing}")
    names = [columns.headings[at] for at in chosen]
    return Measurements("scores", names, values.astype(np.float32), names, signal)


def _samples(columns: _Columns, chosen: list[int], conditions: list[str]) -> Measurements:
    values = np.column_stack([columns.checked_numbers(at).astype(np.float32) for at in chosen])
    values[np.isinf(values)] = np.nan
    known, names = values[~np.isnan(values)], [columns.headings[at] for at in chosen]
    whole, largest = bool((known == known.round()).all()), known.max(initial=0)
    negative = np.count_nonzero(known < 0) / max(len(known), 1)
    if 0 < negative < _STRAY_NEGATIVES and (whole or largest > _LARGEST_LOGARITHM):
        row, column = np.argwhere(values < 0)[0]
        cause = f"the count of {names[column]}, {values[row, column]:g}, is negative"
        raise columns.table.error(row, cause, "Write NA for a missing value.")
    # Counts in any unit have a long upper tail, which their logarithms lack.
    skewed = np.mean((known - known.mean()) ** 3) > 1.5 * known.std() ** 3
    logged = negative or not (whole or skewed or largest > _LARGEST_LOGARITHM)
    kind: MeasurementKind = "logarithms" if logged else "counts"
    what = "values on a log scale" if logged else "counts" if whole else "normalised counts"
    if whole and not negative and largest == 1:
        kind, what = "peaks", "1 for a peak"
    stage(f"The {len(names)} columns {columns.listed(chosen)} are read as samples, with {what}")
    if negative:
        ledger.notice("Some values are negative, so all are taken as logarithms, not as counts.")
    return Measurements(kind, names, values, conditions)
