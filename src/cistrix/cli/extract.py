"""The extract command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cistrix.cli.parameters import GenomeFile, OutputTable, Peaks, RuntimeOptions, Windows
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions


def extract(
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputTable = None,
    background_output: Annotated[
        Path | None, Parameter(help="Also write the matched background, to this FASTA file.")
    ] = None,
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Write the window around each peak as FASTA, in input order."""
    from cistrix.workflows.extract import extract

    extract(
        peaks,
        genome=genome,
        output=output or "-",
        background_output=background_output,
        windows=windows,
        runtime=runtime,
    )
