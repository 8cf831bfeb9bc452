"""Two classes of sequences: peaks and their background, or the rows of a labelled table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.dna.gc_matching import report_lengths, report_mismatch, thin_to_gc
from cistrix.dna.labelled import BackgroundKind, Labelled
from cistrix.dna.sequences import Sequences
from cistrix.io import table_values
from cistrix.io.bed_reader import Regions
from cistrix.io.chromosomes import RenamedGenome
from cistrix.io.genome import GenomeSource, open_genome
from cistrix.io.inputs import as_peaks
from cistrix.io.options import WindowOptions
from cistrix.io.peak_selection import (
    distinct,
    outside_blacklist,
    read_blacklist,
    readable,
    spelled_like,
    strongest,
)
from cistrix.io.peaks import Peaks, Rows, SequencePeaks
from cistrix.io.sources import Batch, SequenceSource, join_batches, read_batches, source_path

__all__ = ["SequenceSource", "choose_background", "load_labelled", "load_peaks", "open_peaks"]


def load_peaks(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Labelled:
    """Return the peaks' windows, in input order, followed by their background.

    Windows that overlap count once, and those outside the genome or mostly N are dropped. A table
    with two classes of labels brings its own background.
    """
    return _load(source, genome, windows, runtime, both_classes=False)


def load_labelled(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Labelled:
    """Return the rows of a table with two classes or, if there are no labels, as `load_peaks`."""
    return _load(source, genome, windows, runtime, both_classes=True)


def open_peaks(
    source: SequenceSource, genome: GenomeSource | None, windows: WindowOptions
) -> tuple[Peaks, Batch]:
    """Read a whole source, and place it on the genome if there is one."""
    path = source_path(source)
    batch = join_batches(read_batches(source), path)
    peaks = as_peaks(batch, path, genome, windows)
    if isinstance(peaks, SequencePeaks):
        if genome is not None and batch.label_cells is None:
            peaks.place(open_genome(genome))
        if windows.has_width and (peaks.lengths > windows.width).any():
            ledger.notice("Sequences are used whole; --crop would cut them to the window width.")
    return peaks, batch


def choose_background(
    peaks: Peaks,
    windows: Sequences,
    blacklist: Regions | None,
    genome: GenomeSource | None,
    options: WindowOptions,
    runtime: Runtime,
) -> tuple[Sequences, BackgroundKind]:
    """Return the user's background for some windows of `peaks`, or a genomic or shuffled one."""
    rng = runtime.rng("background")
    if options.background is not None:
        others = _given_background(peaks, blacklist, peaks.genome or genome, options)
        return _matched_on_gc(windows, others, options.match_gc, rng), "given"
    if genome is None:
        from cistrix.dna.shuffle import dinucleotide_shuffle

        return dinucleotide_shuffle(windows, rng), "shuffled"

    from cistrix.dna.background import genomic_background

    source = peaks.genome
    if source is None:
        ledger.notice(
            "The sequences have no coordinates in this genome, so the background is matched on "
            "length and GC alone and may by chance overlap them."
        )
        opened = open_genome(genome)
        source = RenamedGenome(opened, opened.lengths)
    avoid = [] if peaks.extents is None else [peaks.extents]
    if blacklist is not None:
        avoid.append(source.adopt(blacklist.intervals, path=blacklist.path))
    return genomic_background(windows, source, avoid, rng), "genomic"


def _load(
    source: SequenceSource,
    genome: GenomeSource | None,
    windows: WindowOptions,
    runtime: Runtime,
    *,
    both_classes: bool,
) -> Labelled:
    if isinstance(source, Labelled):
        return source
    peaks, batch = open_peaks(source, genome, windows)
    blacklist = read_blacklist(windows.exclude)
    rows = outside_blacklist(peaks, np.arange(len(peaks)), blacklist, "peaks")
    if batch.label_cells is not None:
        labels = table_values.labels(batch.label_cells, 0, both_classes=both_classes)
        if not labels.all():
            return _labelled_rows(peaks, peaks.within_genome(rows, "rows"), labels, windows)
    elif both_classes and isinstance(peaks, SequencePeaks):
        ledger.notice("The sequences have no labels, so all of them are taken as bound.")
    rows = distinct(peaks, readable(peaks, rows, "peaks"), "peaks")
    rows = strongest(peaks, rows, windows.max_peaks, "peaks")
    _require(len(rows) > 0, "no usable peak is left", peaks.path)
    positives = peaks.cut(rows)
    others, kind = choose_background(peaks, positives, blacklist, genome, windows, runtime)
    return Labelled.from_classes(positives, others, kind)


def _labelled_rows(
    peaks: Peaks, rows: Rows, labels: NDArray[np.bool_], options: WindowOptions
) -> Labelled:
    if options.background is not None:
        raise InputError(
            "the table has negatives of its own, so --background cannot be used", path=peaks.path
        )
    classes = {"positive rows": rows[labels[rows]], "negative rows": rows[~labels[rows]]}
    for noun, members in classes.items():
        _require(len(members) > 0, f"there is one class only: no {noun} are left", peaks.path)
    kept = [strongest(peaks, members, options.max_peaks, noun) for noun, members in classes.items()]
    rows = np.sort(np.concatenate(kept))
    sequences = peaks.cut(rows)
    data = Labelled(sequences, labels[rows], _origins(sequences.names.tolist()))
    report_lengths(sequences.lengths[data.labels], sequences.lengths[~data.labels])
    return data


def _origins(names: list[str]) -> NDArray[np.int64]:
    """Tie a row called NAME_shuf, as Zeng's sets and `extract` name shuffles, to the row NAME."""
    origin = np.arange(len(names))
    shuffles = [row for row, name in enumerate(names) if name.endswith("_shuf")]
    first = {name: row for row, name in reversed(list(enumerate(names)))} if shuffles else {}
    for row in shuffles:
        origin[row] = first.get(names[row].removesuffix("_shuf"), row)
    return origin


def _given_background(
    peaks: Peaks, blacklist: Regions | None, genome: GenomeSource | None, options: WindowOptions
) -> Sequences:
    """Read --background like peaks, and take out of it whatever is also a peak."""
    assert options.background is not None
    noun = "background rows"
    controls, _ = open_peaks(options.background, genome, options)
    rows = np.arange(len(controls))
    if controls.extents is not None:
        rows = outside_blacklist(controls, rows, blacklist, noun)
    elif blacklist is not None:
        ledger.notice("--exclude cannot apply to the background, which has no coordinates.")
    rows = distinct(controls, readable(controls, rows, noun), noun)
    others = controls.cut(rows)
    if peaks.extents is not None and others.intervals is not None:
        places = spelled_like(others.intervals, peaks.extents, None, controls.path)
        others, shared = replace(others, intervals=places), places.overlaps(peaks.extents)
    else:
        everything = peaks.cut(np.arange(len(peaks)))
        known = {*everything.strings(), *everything.reverse_complement().strings()}
        shared = np.array([letters in known for letters in others.strings()], bool)
    ledger.count(int(shared.sum()), f"{noun} dropped: also among the peaks")
    _require(not shared.all(), "no background is left that is not a peak", controls.path)
    return others.take(~shared)


def _matched_on_gc(
    windows: Sequences, others: Sequences, match: bool, rng: np.random.Generator
) -> Sequences:
    if match:
        rows = thin_to_gc(windows.gc(), others.gc(), rng)
        ledger.count(len(others) - len(rows), "background rows dropped to match the peaks' GC")
        others = others.take(rows)
    report_mismatch(windows, others, "" if match else " --match-gc would bring them closer.")
    return others


def _require(condition: bool, cause: str, path: Path | None) -> None:
    if not condition:
        raise InputError(cause, path=path)
