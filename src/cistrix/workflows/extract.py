"""Cuts the windows around peaks, and their background, for use in other programs."""

from contextlib import ExitStack
from dataclasses import dataclass

from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.build import requested_windows, windows_with_background
from cistrix.datasets.options import WindowOptions
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import Sequences
from cistrix.io.fasta import write_fasta
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.output import open_output
from cistrix.io.rows import SequenceSource
from cistrix.io.text import FilePath
from cistrix.workflows.job import file_job
from cistrix.workflows.load import read_inputs


@dataclass(frozen=True)
class Extraction:
    """What `extract` cut.

    Attributes:
        windows: One for each peak, in input order.
        background: Their background, if it was asked for.
    """

    windows: Sequences
    background: Sequences | None


def extract(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    background_output: FilePath | None = None,
    with_background: bool = False,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Extraction:
    """Cut a window around the summit of each peak.

    Overlapping windows are all kept, and one that passes a chromosome end is padded with N.

    Args:
        peaks: Regions with a `genome`, or sequences.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A FASTA file for the windows; `-` is standard output.
        background_output: A FASTA file for the background.
        with_background: Make the background even though it is not written.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The windows in input order, and their background if it was asked for.
    """
    with file_job(locals()):
        with_background = with_background or background_output is not None
        if windows.background is not None and not with_background:
            raise InputError("--background has no effect here without --background-output")
        inputs = read_inputs(peaks, genome, windows)
        if with_background:
            result = Extraction(
                *windows_with_background(inputs, windows, runtime.rng("background"))
            )
        else:
            result = Extraction(requested_windows(inputs, windows)[0], None)
        rows = inputs.rows.content
        unnamed = isinstance(rows, Regions) and not rows.names.any()
        with ExitStack() as files:  # Neither file appears unless both were written.
            for sequences, path in (
                (result.windows, output),
                (result.background, background_output),
            ):
                if sequences is not None and path is not None:
                    stream = files.enter_context(open_output(path))
                    write_fasta(
                        sequences, stream, named_by_place=unnamed and sequences is result.windows
                    )
                    stream.flush()
    return result
