"""`scan`: every site of some motifs in some sequences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice, silence
from cistrix.core.options import check_option
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import RegionOptions
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.io.formats import HitFormat
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.output import open_output
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.hits import HitColumns, HitRows
from cistrix.io.text import FilePath, source_path
from cistrix.motifs.known.options import ScanOptions
from cistrix.motifs.known.scan import count_base_frequencies, scan_batches
from cistrix.workflows.job import file_job
from cistrix.workflows.load import stream_sequences

if TYPE_CHECKING:
    import pandas as pd


def scan(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    options: ScanOptions = ScanOptions(),
    regions: RegionOptions = RegionOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Find every site, on both strands, that reaches the given p-value or its motif's threshold.

    For more hits than memory holds, use `write_scan`.

    Args:
        motifs: Motifs, as for `load_motifs`.
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        options: What counts as a hit.
        regions: Which part of each region is searched.
        runtime: The seed, threads and device.

    Returns:
        The columns `motif_id, motif_name, sequence, start, end, strand, score, p_value, matched`,
        in order of input row and then of start. Coordinates are 0-based and half-open, on the
        chromosome if the input is regions. Scores are in bits, and `matched` reads along the motif.
    """
    with file_job(locals()):
        loaded = load_motifs(motifs)
        frequencies = _base_frequencies(sequences, genome, options, regions)
        columns = HitColumns(loaded)
        parts: list[list[NDArray[Any]]] = []
        batches = _searched(loaded, sequences, genome, regions)
        scan_batches(loaded, batches, options, frequencies, columns, parts.extend)
    return columns.table(parts)


def write_scan(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    format: HitFormat = "tsv",
    options: ScanOptions = ScanOptions(),
    regions: RegionOptions = RegionOptions(),
    runtime: Runtime = Runtime(),
) -> None:
    """Stream the rows of `scan` to a file.

    Args:
        motifs: Motifs, as for `load_motifs`.
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: The file to write; by default standard output.
        format: `tsv`, or `bed` for BED6 whose score is -10 log10(p).
        options: What counts as a hit.
        regions: Which part of each region is searched.
        runtime: The seed, threads and device.
    """
    with file_job(locals()), open_output(output) as stream:
        check_option("format", format, HitFormat)
        loaded = load_motifs(motifs)
        frequencies = _base_frequencies(sequences, genome, options, regions)
        rows = HitRows(loaded, format)
        stream.flush()
        header = [rows.header]  # Held back, so that input refused at once leaves no output.

        def write(texts: list[memoryview]) -> None:
            stream.buffer.writelines([*header, *texts])
            header.clear()

        batches = _searched(loaded, sequences, genome, regions)
        scan_batches(loaded, batches, options, frequencies, rows, write)


def _searched(
    motifs: list[Motif], source: SequenceSource, genome: GenomeSource | None, regions: RegionOptions
) -> Iterator[Sequences]:
    """The batches to scan; at the end, a count of the rows that no motif fits into."""
    narrowest, short, what = min((m.width for m in motifs), default=0), 0, ""
    for batch in stream_sequences(source, genome=genome, windows=regions.windows()):
        if batch.intervals is not None:
            what = "regions are shorter than every motif: --width 101 searches around them"
        elif regions.width:
            cause = "--width would have no effect, since these are sequences and not regions"
            raise InputError(cause, path=source_path(source))
        short += int(((batch.lengths > 0) & (batch.lengths < narrowest)).sum())
        yield batch
    count(short, what or "sequences are shorter than every motif")


def _base_frequencies(
    source: SequenceSource,
    genome: GenomeSource | None,
    options: ScanOptions,
    regions: RegionOptions,
) -> NDArray[np.float64]:
    """Those that the options give, or those of a first pass over the input."""
    if options.base_frequencies != "input":
        return np.array(options.given_frequencies())
    path = source_path(source)
    if isinstance(source, Iterator) or (path and path.exists() and not path.is_file()):
        raise InputError(
            "counting the base frequencies needs a second pass, which a stream does not allow",
            path=path,
            remedy="Save the sequences as a file, or give the four frequencies.",
        )
    with silence():  # The second pass reports the same dropped rows.
        batches = stream_sequences(source, genome=genome, windows=regions.windows())
        frequencies = count_base_frequencies(batches)
    notice(f"Base frequencies of the input: {','.join(f'{share:.4f}' for share in frequencies)}")
    return frequencies
