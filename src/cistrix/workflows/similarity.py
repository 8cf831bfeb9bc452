"""Describing the similarities of pairs of sequences, into a folder."""

import os

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.lengths import refuse_long
from cistrix.binding.options import SimilarityOptions
from cistrix.binding.pair_statistics import PairStatistics, tally_pairs
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.io import table_values
from cistrix.io.datasets import load_peaks, open_peaks
from cistrix.io.genome import GenomeSource
from cistrix.io.inputs import chosen_rows
from cistrix.io.options import WindowOptions
from cistrix.io.peak_selection import read_blacklist
from cistrix.io.sources import SequenceSource, source_path
from cistrix.io.store import write_json
from cistrix.io.table_writer import write_table
from cistrix.report.inputs import inputs_section
from cistrix.report.page import write_report
from cistrix.report.similarity import similarity_section
from cistrix.workflows.job import job


def similarity_statistics(
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: SimilarityOptions = SimilarityOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> PairStatistics:
    """Tally pair similarities in intervals of 0.1 and, given labels, the share with one label.

    `output` gets `similarity.tsv`, `similarity.json` and `report.html`.
    """
    arguments = {"sequences": sequences, "genome": genome, "options": options, "windows": windows}
    with job("similarity_statistics", output, force=force, runtime=runtime, **arguments) as started:
        loaded, labels = _read(sequences, genome, windows, runtime)
        refuse_long(loaded, source_path(sequences))
        if len(loaded) < 2:
            raise InputError("a pair needs two sequences", path=source_path(sequences))
        statistics = tally_pairs(loaded, labels, options, runtime.rng("pairs"))
        if started.folder is not None:
            write_table(statistics.intervals, started.folder / "similarity.tsv")
            write_json(started.folder / "similarity.json", statistics.summary)
            sections = [similarity_section(statistics), inputs_section(started.ledger)]
            title = "How alike the sequences are"
            write_report(started.folder / "report.html", title, sections, started.command)
    return statistics


def _read(
    source: SequenceSource, genome: GenomeSource | None, windows: WindowOptions, runtime: Runtime
) -> tuple[Sequences, NDArray[np.bool_] | None]:
    """The rows, and their labels if they have two classes or a background was given."""
    if isinstance(source, Labelled) or windows.background is not None:
        data = load_peaks(source, genome=genome, windows=windows, runtime=runtime)
        return data.sequences, data.labels
    peaks, batch = open_peaks(source, genome, windows)
    rows = chosen_rows(peaks, windows, read_blacklist(windows.exclude))
    if batch.label_cells is None:
        return peaks.cut(rows), None
    labels = table_values.labels(batch.label_cells, 0, both_classes=False)[rows]
    return peaks.cut(rows), labels if labels.any() and not labels.all() else None
