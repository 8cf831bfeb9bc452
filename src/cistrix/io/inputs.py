"""Sequences from any source, one for each input row and in input order."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from cistrix.dna.sequences import Sequences
from cistrix.io.bed_reader import Regions
from cistrix.io.genome import GenomeSource
from cistrix.io.options import WindowOptions
from cistrix.io.peak_selection import outside_blacklist, read_blacklist, strongest
from cistrix.io.peaks import Peaks, RegionPeaks, Rows, SequencePeaks, fit_width
from cistrix.io.sources import (
    Batch,
    SequenceSource,
    batch_slices,
    join_batches,
    read_batches,
    source_path,
)

__all__ = ["SequenceSource", "as_peaks", "chosen_rows", "load_sequences", "stream_sequences"]


def load_sequences(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions | None = None,
) -> Sequences:
    """Read FASTA, a table of sequences, or regions with a genome, into memory.

    Args:
        windows: How to cut windows from regions; None takes them whole. Only its `exclude` and
            `max_peaks` drop rows. A window outside the genome is filled up with N, and counted.
    """
    if isinstance(source, Sequences) and windows is None:
        return source
    batches = map(Batch, stream_sequences(source, genome=genome, windows=windows))
    sequences = join_batches(batches, source_path(source)).rows
    assert isinstance(sequences, Sequences)
    return sequences


def stream_sequences(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions | None = None,
) -> Iterator[Sequences]:
    """Yield what `load_sequences` returns in batches of a few million bases.

    A sequence is never split, so a batch may be as long as a chromosome.
    """
    batches = read_batches(source)
    first = next(batches)
    batches = chain([first], batches)
    if isinstance(first.rows, Regions) or (windows and (windows.exclude or windows.max_peaks)):
        path = source_path(source)
        peaks = as_peaks(join_batches(batches, path), path, genome, windows)
        rows = chosen_rows(peaks, windows, read_blacklist(windows.exclude if windows else None))
        for part in batch_slices(peaks.lengths[rows]):
            yield peaks.for_output(peaks.cut(rows[part]))
        return
    for batch in batches:
        assert isinstance(batch.rows, Sequences)
        sequences = fit_width(batch.rows, windows) if windows else batch.rows
        parts = list(batch_slices(sequences.lengths))
        yield from map(sequences.take, parts) if len(parts) > 1 else [sequences]


def as_peaks(
    batch: Batch, path: Path | None, genome: GenomeSource | None, windows: WindowOptions | None
) -> Peaks:
    """Make a whole source ready to have its windows cut."""
    if isinstance(batch.rows, Regions):
        return RegionPeaks(batch.rows, genome, windows.width if windows else None)
    return SequencePeaks(batch.rows, path, windows or WindowOptions())


def chosen_rows(peaks: Peaks, windows: WindowOptions | None, blacklist: Regions | None) -> Rows:
    """Return all rows but those that the user asked to leave out."""
    rows = outside_blacklist(peaks, np.arange(len(peaks)), blacklist, "peaks")
    rows = strongest(peaks, rows, windows.max_peaks if windows else None, "peaks")
    peaks.count_padding(rows)
    return rows
