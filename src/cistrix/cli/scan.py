"""``cistrix scan``."""

from typing import Annotated

from cistrix.cli.parameters import (
    GenomeFile,
    MotifSource,
    OutputTable,
    RuntimeOptions,
    SequencesFile,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.motif_options import HitFormat
from cistrix.motifs.known_options import ScanOptions


def scan(
    motifs: MotifSource,
    sequences: SequencesFile,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputTable = None,
    format: HitFormat = "tsv",
    options: Annotated[ScanOptions, flattened()] = ScanOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find every site of some motifs, on both strands, under a p-value.

    Parameters
    ----------
    format
        A table with a header, or BED6 whose score is -10 log10(p).
    """
    from cistrix.motifs.scanning import write_scan

    write_scan(
        motifs,
        sequences,
        genome=genome,
        output=output,
        format=format,
        options=options,
        runtime=runtime,
    )
