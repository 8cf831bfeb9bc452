"""``cistrix run``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    OutputFolder,
    RuntimeOptions,
    Windows,
    flattened,
)
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions
from cistrix.workflows.run_options import RunOptions


def run(
    peaks: Path | None = None,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    example: Annotated[bool, Parameter(negative="")] = False,
    force: Force = False,
    options: Annotated[RunOptions, flattened()] = RunOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """From peaks to motifs, a binding model and a report.

    Parameters
    ----------
    peaks
        Peaks: BED or narrowPeak with --genome, FASTA, or a sequence table.
    example
        Run on simulated peaks and a simulated genome.
    """
    if example == (peaks is not None) or (example and genome):
        raise InputError("give a peak file, or --example alone")
    from cistrix.workflows.run import run, run_example

    if peaks is None:
        run_example(output=output, force=force, options=options, windows=windows, runtime=runtime)
    else:
        run(
            peaks,
            genome=genome,
            output=output,
            force=force,
            options=options,
            windows=windows,
            runtime=runtime,
        )
