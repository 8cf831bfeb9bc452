"""Cuts the windows around peaks, and their background, for use in other programs."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.dna.sequences import Sequences
from cistrix.io.datasets import choose_background, open_peaks
from cistrix.io.fasta_writer import write_fasta
from cistrix.io.genome import GenomeSource
from cistrix.io.inputs import SequenceSource, chosen_rows
from cistrix.io.options import WindowOptions
from cistrix.io.output import open_output, refuse_overwriting
from cistrix.io.peak_selection import is_mostly_known, read_blacklist
from cistrix.io.text import FilePath


@dataclass(frozen=True)
class Extraction:
    """One window for each peak, in input order, and their background if it was asked for."""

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
        peaks: BED or narrowPeak with `genome`, or sequences.
        output: A FASTA file for the windows.
        background_output: A FASTA file for the background.
        with_background: Make the background even though it is not written.
    """
    runtime.apply()
    with_background = with_background or background_output is not None
    if windows.background is not None and not with_background:
        raise InputError("--background has no effect here without --background-output")
    refuse_overwriting(
        [output, background_output], [peaks, genome, windows.exclude, windows.background]
    )
    opened, _ = open_peaks(peaks, genome, windows)
    blacklist = read_blacklist(windows.exclude)
    cut, background = opened.cut(chosen_rows(opened, windows, blacklist)), None
    if with_background:
        usable = cut.take(is_mostly_known(cut))
        if not len(usable):
            raise InputError("no window is left to match a background to", path=opened.path)
        background, kind = choose_background(opened, usable, blacklist, genome, windows, runtime)
        if kind != "genomic":
            background = replace(background, intervals=None)
    result = Extraction(opened.for_output(cut), background)
    with ExitStack() as files:  # Neither file appears unless both were written.
        for sequences, path in ((result.windows, output), (result.background, background_output)):
            if sequences is not None and path is not None:
                stream = files.enter_context(open_output(path))
                write_fasta(sequences, stream)
                stream.flush()
    return result
