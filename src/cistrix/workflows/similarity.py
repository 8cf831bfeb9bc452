"""`similarity`: how alike pairs of sequences are."""

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.contrastive.options import SimilarityOptions
from cistrix.binding.contrastive.similarity import PairStatistics, tally_pairs
from cistrix.binding.lengths import refuse_long
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.build import requested_windows
from cistrix.datasets.options import WindowOptions
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.dna.similarity import pair_similarity
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.rows import SequenceSource
from cistrix.io.store import write_json
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.report.inputs import inputs_section
from cistrix.report.similarity import similarity_conclusions, similarity_section
from cistrix.workflows.job import folder_job
from cistrix.workflows.load import load_peaks, load_sequences, read_inputs

MAX_MATRIX_ROWS = 50_000


def similarity(
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    match_n: bool = False,
    runtime: Runtime = Runtime(),
) -> NDArray[np.float32]:
    """Compare every sequence with every other by global alignment.

    Args:
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        match_n: Let N match N; otherwise it matches nothing.
        runtime: The seed, threads and device.

    Returns:
        The `(n, n)` Needleman-Wunsch scores, each divided by the longer length. A match scores 1,
        and mismatches and gaps 0.
    """
    runtime.apply()
    loaded = load_sequences(sequences, genome=genome)
    refuse_long(loaded, source_path(sequences))
    if len(loaded) > MAX_MATRIX_ROWS:
        raise InputError(
            f"a matrix of {len(loaded):,} sequences passes the limit of {MAX_MATRIX_ROWS:,}",
            remedy="similarity_statistics describes any number of sequences.",
        )
    return pair_similarity(loaded, match_n=match_n)


def similarity_statistics(
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    options: SimilarityOptions = SimilarityOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> PairStatistics:
    """Tally the similarities of pairs in intervals of 0.1.

    Args:
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A folder for `similarity.tsv`, `similarity.json` and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        options: Which pairs are compared.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The tallies and, given labels, the share of pairs in each interval that have the same one.
    """
    with folder_job("similarity_statistics", locals()) as job:
        loaded, labels = _read(sequences, genome, windows, runtime)
        refuse_long(loaded, source_path(sequences))
        if len(loaded) < 2:
            raise InputError("a pair needs two sequences", path=source_path(sequences))
        statistics = tally_pairs(loaded, labels, options, runtime.rng("pairs"))
        if job.folder is not None:
            write_table(statistics.intervals, job.folder / "similarity.tsv")
            write_json(job.folder / "similarity.json", statistics.summary)
            sections = [similarity_section(statistics), inputs_section(job.ledger)]
            job.write_report(
                "How alike the sequences are", similarity_conclusions(statistics), sections
            )
    return statistics


def _read(
    source: SequenceSource, genome: GenomeSource | None, windows: WindowOptions, runtime: Runtime
) -> tuple[Sequences, NDArray[np.bool_] | None]:
    """The rows, and their labels if they have two classes or a background was given."""
    if isinstance(source, Labelled) or windows.background is not None:
        data = load_peaks(source, genome=genome, windows=windows, runtime=runtime)
        return data.sequences, data.labels
    inputs = read_inputs(source, genome, windows)
    sequences, rows = requested_windows(inputs, windows)
    labels = inputs.rows.labels(both_classes=False)
    return sequences, None if labels is None or len(set(labels[rows])) < 2 else labels[rows]
