"""From a user's rows to a data set, one way: windows, then selection, then background."""

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

import numpy as np

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import track
from cistrix.datasets.background import shuffle_origins, with_background
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.nearest_genes import start_sites_among
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.selection import (
    is_mostly_known,
    outside_blacklist,
    readable_rows,
    requested_rows,
    rows_of_both_classes,
    strongest,
    usable_rows,
)
from cistrix.datasets.windows import PeakWindows, place_windows
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.io.rows import InputRows
from cistrix.io.text import excerpt

MOTIF_BUDGET, MODEL_BUDGET = 1_200_000, 5_000_000
"""Bases of background, spare windows included. They cost a motif search more than a model."""

_DIFFERENTIAL = "This is a table for cistrix differential."
_CONTRASTS = {
    "fold change": ("has changes in both directions", _DIFFERENTIAL),
    "cluster": ("puts the rows in several groups", _DIFFERENTIAL),
    "activity": (
        "holds a measured quantity",
        "cistrix train --target {name} learns it, and cistrix differential finds the motifs that "
        "go with it.",
    ),
}


def labelled_windows(
    inputs: PeakInputs,
    options: WindowOptions,
    rng: np.random.Generator,
    *,
    expect_labels: bool,
    budget: int = 0,
) -> Labelled:
    """Two classes of like length: those that were labelled, or else peaks and their background.

    `budget` is the bases up to which that background is given spare windows.
    """
    from cistrix.datasets.nuisance import with_equal_lengths, with_genome_terms  # Loads Numba.

    peaks = _windows(inputs, options, gets_background=True)
    rows = outside_blacklist(peaks, inputs.blacklist, "peaks")
    given = inputs.labelled
    if given is not None and given.target is not None:
        raise InputError(f"these rows hold {given.target}, and are neither bound nor unbound")
    labels = inputs.rows.labels(both_classes=expect_labels) if given is None else given.labels
    if labels is not None and not labels.all():
        if inputs.background is not None:
            cause = "the table has negatives of its own, so --background cannot be used"
            raise InputError(cause, path=peaks.path)
        rows = rows_of_both_classes(peaks, rows, labels, options.max_peaks)
        sequences = peaks.cut(rows)
        data = Labelled(sequences, labels[rows], shuffle_origins(sequences.names.tolist()))
        if given is not None:
            data = replace(given.take(rows), sequences=sequences, groups=None, input_rows=rows)
            return with_equal_lengths(data)
    else:
        if not options.pool:
            _refuse_pooling(inputs.rows)
        if labels is None and expect_labels and isinstance(inputs.rows.content, Sequences):
            ledger.notice("The sequences have no labels, so all of them are taken as bound.")
        rows = strongest(peaks, usable_rows(peaks, rows, "peaks"), options.max_peaks, "peaks")
        if not len(rows):
            raise InputError("no usable peak is left", path=peaks.path)
        data = with_background(inputs, peaks, peaks.cut(rows), options, rng, budget=budget)
    data = replace(data, input_rows=np.r_[rows, np.full(len(data) - len(rows), -1)])
    peaks.count_broad(rows)
    if peaks.genome is not None:
        data = with_genome_terms(data, peaks.genome)
    return with_equal_lengths(_as_placed(data, peaks, rows))


def measured_windows(inputs: PeakInputs, options: WindowOptions, target: str | None) -> Labelled:
    """The rows that have a value in the column `target`, or that were given with their values."""
    for idle in (name for name in ("background", "pool") if name in options.changed()):
        raise InputError(f"--{idle} would have no effect, since a quantity is learned")
    given, cells, path = inputs.labelled, inputs.rows.cells, inputs.rows.path
    if given is not None and given.target is not None and given.values is not None:
        target, values = given.target, given.values
    elif cells is None or target is None:
        raise InputError(f"this is not a table, so it has no column of {target}", path=path)
    else:
        target, values = cells.quantity(target)
    peaks = _windows(inputs, options)
    rows = outside_blacklist(peaks, inputs.blacklist, "rows")
    measured = np.isfinite(values[rows])
    ledger.count(int((~measured).sum()), f"rows dropped: {target} is missing or infinite")
    rows = strongest(peaks, readable_rows(peaks, rows[measured], "rows"), options.max_peaks, "rows")
    if len(np.unique(values[rows])) < 2:
        raise InputError(f"{target} does not differ between the usable rows", path=path)
    peaks.count_broad(rows)
    data = Labelled.measured(peaks.cut(rows), values[rows], target)
    return _as_placed(replace(data, input_rows=rows), peaks, rows)


def _as_placed(data: Labelled, peaks: PeakWindows, rows: Rows) -> Labelled:
    centred = peaks.broad is None or bool(peaks.broad[rows].mean() < 0.5)
    centred &= peaks.upstream is None
    return replace(data, centred=centred, upstream=peaks.upstream)


def _refuse_pooling(rows: InputRows) -> None:
    for column in (column for column in rows.contrasts if column.divides_rows):
        says, instead = _CONTRASTS[column.kind]
        raise InputError(
            f"the column {excerpt(column.name)} {says}, which would be lost by pooling the rows",
            path=rows.path,
            remedy=instead.format(name=quote(column.name))
            + " To take all rows as one set on purpose, add --pool.",
        )


def windows_with_background(
    inputs: PeakInputs, options: WindowOptions, rng: np.random.Generator
) -> tuple[Sequences, Sequences]:
    """One window for each requested row, and a background for those that are mostly known."""
    peaks = _windows(inputs, options, gets_background=True)
    chosen = peaks.cut(requested_rows(peaks, inputs.blacklist, options.max_peaks))
    known = chosen.take(is_mostly_known(chosen))
    if not len(known):
        raise InputError("no window is left to match a background to", path=peaks.path)
    data = with_background(inputs, peaks, known, options, rng)
    background = data.negatives
    if data.background not in ("genomic", "promoter"):
        background = replace(background, intervals=None)
    return peaks.for_output(chosen), background


def requested_windows(inputs: PeakInputs, options: WindowOptions) -> tuple[Sequences, Rows]:
    """One window for each requested row, and the numbers of those rows."""
    peaks = _windows(inputs, options)
    rows = requested_rows(peaks, inputs.blacklist, options.max_peaks)
    return peaks.for_output(peaks.cut(rows)), rows


def window_batches(
    inputs: PeakInputs, options: WindowOptions | None
) -> Iterator[tuple[Sequences, Rows]]:
    """One window for each requested row, and the rows' numbers, in one batch or more."""
    peaks = place_windows(inputs.rows, inputs.genome, options)
    rows = requested_rows(peaks, inputs.blacklist, options.max_peaks if options else None)
    for part in track(batch_slices(peaks.lengths[rows]) or [slice(0)], "Reading regions"):
        yield peaks.for_output(peaks.cut(rows[part])), rows[part]


def _windows(
    inputs: PeakInputs, options: WindowOptions, *, gets_background: bool = False
) -> PeakWindows:
    if options.pool and not any(column.divides_rows for column in inputs.rows.contrasts):
        cause = "--pool would have no effect, since no column divides the rows"
        raise InputError(cause, path=inputs.rows.path)
    ready = inputs.labelled is not None and not inputs.labelled.labels.all()
    peaks = place_windows(inputs.rows, None if ready else inputs.genome, options)
    rows = min(len(peaks), options.max_peaks or len(peaks))
    rows *= 1 + (gets_background and inputs.rows.label_cells is None and not ready)
    inputs.footprint.require(
        rows, rows * int(peaks.lengths.sum()) // max(len(peaks), 1), peaks.path
    )
    if inputs.genes is not None:
        start_sites_among(peaks, inputs.genes)  # Refuses now what would fail after the analysis.
    if options.has_width and (peaks.lengths > options.width).any():
        ledger.notice("Sequences are used whole; --crop would cut them to the window width.")
    return peaks
