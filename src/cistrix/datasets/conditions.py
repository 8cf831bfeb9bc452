"""From measurements on regions to what is regressed on their motifs."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.memory import TO_COMPARE_CONDITIONS
from cistrix.core.threads import map_threads
from cistrix.datasets.common_regions import SUMMIT_WIDTH
from cistrix.datasets.nuisance import composition_terms
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import related_groups
from cistrix.datasets.selection import usable_rows
from cistrix.datasets.splits import split_test
from cistrix.datasets.windows import BROADEST, PeakWindows, RegionWindows, SequenceWindows
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.measurements import MeasurementKind, Measurements
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import Sequences
from cistrix.io.rows import InputRows
from cistrix.stats.logistic import Vector

FEWEST_REGIONS, SMALLEST_CLUSTER = 100, 30
_NARROWEST = 30  # A shorter region marks a point.
_OUTLIER = 4.0  # Standard deviations.
_KNOTS, _ROWS_PER_KNOT = 7, 100


@dataclass(frozen=True, eq=False)
class ConditionData:
    """Unrelated regions in random order, the held-out ones last.

    Attributes:
        conditions: Their names.
        responses: `(regions, conditions)`: how far each condition stands out in each region.
        replicates: The same for each sample of the conditions that have several.
        replicate_of: The condition of each of those samples.
        nuisance: `(regions, terms)`: bent lines in GC, CpG, repeats, length and mean signal.
        composition: For scores with a mean signal, the same terms without that signal.
        training: How many regions come before the held-out ones.
    """

    kind: MeasurementKind
    sequences: Sequences
    conditions: list[str]
    responses: NDArray[np.float32]
    replicates: NDArray[np.float32]
    replicate_of: Rows
    nuisance: NDArray[np.float64]
    composition: NDArray[np.float64] | None
    training: int
    split: str


def condition_data(
    rows: InputRows,
    measured: Measurements,
    genome: Genome | None,
    width: int | None,
    rng: np.random.Generator,
) -> ConditionData:
    """Cut the windows, leave out what cannot be used, set a test split aside, and normalise."""
    path = rows.path
    windows = _windows(rows, genome, width)
    TO_COMPARE_CONDITIONS.require(len(windows), int(windows.lengths.sum()), path)
    measured, chosen = _complete(_without_constant_columns(measured, path), windows)
    chosen = rng.permutation(usable_rows(windows, chosen, "regions"))
    _refuse_few(len(chosen), path)
    everything = Labelled.of(windows.cut(chosen), np.arange(len(chosen)) % 2)
    unrelated = np.sort(np.unique(related_groups(everything), return_index=True)[1])
    ledger.count(len(chosen) - len(unrelated), "regions left out: near copies count once")
    if measured.kind in ("clusters", "peaks"):
        measured = _without_small_clusters(measured, chosen[unrelated], path)
        unrelated = unrelated[measured.values[chosen[unrelated]].any(axis=1)]
    _refuse_few(len(unrelated), path)
    kept = replace(everything.take(unrelated), groups=np.arange(len(unrelated)))
    del everything
    split = split_test(kept, rng)
    order = np.r_[split.train, split.test]
    sequences, chosen = kept.sequences.take(order), chosen[unrelated[order]]

    conditions = list(dict.fromkeys(measured.conditions))
    if len(conditions) < 2 and measured.kind != "scores":
        raise InputError(
            f"there is one condition, {conditions[0]}, and nothing to compare it with",
            path=path,
            remedy="Give two or more.",
        )
    condition = np.array([conditions.index(name) for name in measured.conditions])
    sizes = np.bincount(condition)
    averaging = ((condition[:, None] == np.arange(len(sizes))) / sizes).astype(np.float32)
    samples, signal = _contrasts(measured, chosen, averaging)
    terms = _composition(sequences, _whole_regions(rows, windows, chosen))
    replicated = sizes[condition] > 1
    return ConditionData(
        measured.kind,
        sequences,
        conditions,
        samples @ averaging,
        samples[:, replicated],
        condition[replicated],
        _bent_lines(terms, signal),
        None if measured.signal is None else _bent_lines(terms, None),
        len(split.train),
        split.description,
    )


def _windows(rows: InputRows, genome: Genome | None, width: int | None) -> PeakWindows:
    """Regions as they are, but for a window around a summit or a point."""
    regions = rows.content
    if not isinstance(regions, Regions):
        if width is not None:
            cause = "--width would have no effect, since these are sequences"
            raise InputError(cause, path=rows.path)
        return SequenceWindows(rows, WindowOptions())
    if width is not None:
        return RegionWindows(regions, genome, width)
    spans = regions.intervals
    lengths = spans.end - spans.start
    widths = np.where((regions.summits >= 0) | (lengths < _NARROWEST), SUMMIT_WIDTH, lengths)
    ledger.count(int((widths > BROADEST).sum()), f"regions cut to their middle {BROADEST:,} bases")
    widths = widths.clip(max=BROADEST)
    middles = np.where(regions.summits >= 0, regions.summits, spans.start + lengths // 2)
    start = middles - widths // 2
    return RegionWindows(
        replace(regions, intervals=Intervals(spans.chrom, start, start + widths)), genome, None
    )


def _without_constant_columns(measured: Measurements, path: Path | None) -> Measurements:
    if measured.kind in ("clusters", "peaks"):
        return measured
    varied = np.fmin.reduce(measured.values) < np.fmax.reduce(measured.values)
    names = ", ".join(name for name, ok in zip(measured.names, varied, strict=True) if not ok)
    if varied.sum() < (1 if measured.kind == "scores" else min(2, len(varied))):
        cause = f"{names} is constant or empty, which leaves nothing to compare"
        raise InputError(cause, path=path, remedy="Name other columns with --by.")
    ledger.count(int((~varied).sum()), f"columns left out: constant or empty ({names})")
    return _with_columns(measured, varied)


def _with_columns(measured: Measurements, kept: NDArray[np.bool_]) -> Measurements:
    columns = np.flatnonzero(kept)
    return replace(
        measured,
        names=[measured.names[at] for at in columns],
        values=measured.values[:, columns],
        conditions=[measured.conditions[at] for at in columns],
    )


def _complete(measured: Measurements, windows: PeakWindows) -> tuple[Measurements, Rows]:
    """The rows that have all their values. A region listed under several clusters is in each."""
    values = measured.values
    missing = np.isnan(values).any(axis=1)
    if measured.signal is not None:
        missing |= ~np.isfinite(measured.signal)
    ledger.count(int(missing.sum()), "regions dropped: a value is missing")
    rows = np.flatnonzero(~missing)
    if measured.kind == "counts":
        empty = ~values[rows].any(axis=1)
        ledger.count(int(empty.sum()), "regions dropped: no count in any sample")
        rows = rows[~empty]
    if measured.kind == "clusters" and windows.intervals is not None:
        places = np.column_stack(windows.intervals.take(rows).on_one_axis())
        _, first, same = np.unique(places, axis=0, return_index=True, return_inverse=True)
        ledger.count(len(rows) - len(first), "rows joined to an earlier row of the same region")
        values = values.copy()
        np.maximum.at(values, rows[first][same], values[rows])
        rows = np.sort(rows[first])
    return replace(measured, values=values), rows


def _without_small_clusters(measured: Measurements, rows: Rows, path: Path | None) -> Measurements:
    sizes = measured.values[rows].sum(axis=0).astype(int)
    small = sizes < SMALLEST_CLUSTER
    names = ", ".join(f"{measured.names[at]} ({sizes[at]})" for at in np.flatnonzero(small))
    if small.any() and (~small).sum() < 2:
        raise InputError(
            f"too few usable regions to compare in {names}",
            path=path,
            remedy=f"Two conditions need at least {SMALLEST_CLUSTER} each.",
        )
    if small.any():
        lost = int((~measured.values[rows][:, ~small].any(axis=1)).sum())
        ledger.notice(f"Left out, with fewer than {SMALLEST_CLUSTER} usable regions: {names}.")
        ledger.count(lost, "regions dropped: only in a condition that is too small")
    return _with_columns(measured, ~small)


def _refuse_few(regions: int, path: Path | None) -> None:
    if regions < FEWEST_REGIONS:
        cause = f"{regions} usable regions are too few to compare; {FEWEST_REGIONS} are needed"
        raise InputError(cause, path=path)


def _contrasts(
    measured: Measurements, rows: Rows, averaging: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float64] | None]:
    """How far each column stands above the conditions' mean, and each region's mean signal."""
    values = measured.values[rows]
    if measured.kind == "scores":
        signal = None if measured.signal is None else measured.signal[rows]
        return _without_outliers(values), signal
    if measured.kind != "counts":
        mean = values @ averaging.mean(axis=1)
        if measured.kind == "logarithms":
            return _without_outliers(values - mean[:, None]), mean.astype(np.float64)
        if not (values.min(axis=1) < values.max(axis=1)).any():
            raise InputError("every region is in every condition, so nothing differs")
        return values - mean[:, None], mean.astype(np.float64)
    # Linear in the counts, so that given a region's total it is 0 on average at any depth. A
    # logarithm would be biased in shallow samples, and more so in weak regions.
    depths = values.sum(axis=0, dtype=np.float64).clip(1e-9)
    pooled = values.sum(axis=1, dtype=np.float64) / depths.sum()
    weights = averaging.mean(axis=1) * np.minimum(depths, np.median(depths))
    shares = values / depths
    shares -= (shares @ weights / weights.sum())[:, None]
    shares /= (pooled + np.quantile(pooled, 0.25))[:, None]
    return shares.astype(np.float32), np.log(pooled)


def _without_outliers(values: NDArray[np.float32]) -> NDArray[np.float32]:
    finite = np.where(np.isfinite(values), values, np.nan)
    mean, reach = np.nanmean(finite, axis=0), _OUTLIER * np.nanstd(finite, axis=0)
    clipped = values.clip(mean - reach, mean + reach)
    extreme = int((clipped != values).sum())
    ledger.count(extreme, f"values pulled in to {_OUTLIER:g} standard deviations from the mean")
    return clipped


def _whole_regions(rows: InputRows, windows: PeakWindows, chosen: Rows) -> Sequences | None:
    """Where windows are not the regions: what was measured follows the whole one's composition."""
    if not isinstance(rows.content, Regions) or windows.genome is None:
        return None
    spans = windows.genome.adopt(rows.content.intervals).take(chosen)
    lengths = spans.end - spans.start
    if np.array_equal(lengths, windows.lengths[chosen]):
        return None
    start = spans.start + (lengths - BROADEST).clip(0) // 2
    return windows.genome.extract(Intervals(spans.chrom, start, start + lengths.clip(1, BROADEST)))


def _composition(sequences: Sequences, whole: Sequences | None) -> list[Vector]:
    terms: list[Vector] = []
    for each in (sequences,) if whole is None else (sequences, whole):
        parts = map(each.view, batch_slices(each.lengths))
        terms += list(np.hstack(map_threads(lambda part: np.array(composition_terms(part)), parts)))
    gc, cpg = terms[:2]
    return [*terms, cpg / (gc + 0.05)]  # The root of CpG observed over expected.


def _bent_lines(terms: list[Vector], signal: Vector | None) -> NDArray[np.float64]:
    """Each term as a line that bends at its quantiles, and GC and CpG times the others."""
    gc, cpg, _ = others = terms[:3]
    if signal is not None:
        terms, others = [*terms, signal], [*others, signal, np.maximum(signal, np.median(signal))]
    knots = np.linspace(0.02, 0.98, int(np.clip(len(gc) // _ROWS_PER_KNOT, 2, _KNOTS)))
    bends = [np.maximum(t, knot) for t in terms for knot in np.unique(np.quantile(t, knots))]
    products = [(a - a.mean()) * (b - b.mean()) for a in (gc, cpg) for b in others]
    return np.column_stack([t for t in (*terms, *bends, *products) if t.std() > 1e-9] or [gc])
