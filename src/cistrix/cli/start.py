"""The commands to start with."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import cistrix
from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    Naming,
    OutputFolder,
    RuntimeOptions,
    Windows,
    flattened,
)
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.motifs.known.options import NamingOptions
from cistrix.workflows.options import RunOptions


def run(
    peaks: Path | None = None,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    example: Annotated[bool, Parameter(negative="")] = False,
    compare: str | None = None,
    force: Force = False,
    options: Annotated[RunOptions, flattened()] = RunOptions(),
    naming: Naming = NamingOptions(),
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
    compare
        Another tool's motif file, to score with the same fitness and place on the map.
    """
    arguments = dict(locals())
    del arguments["example"]
    if example == (peaks is not None) or (example and genome):
        raise InputError("give a peak file, or --example alone")
    if example:
        del arguments["peaks"], arguments["genome"]
        cistrix.run_example(**arguments)
    else:
        cistrix.run(**arguments)


def example(*, output: OutputFolder, force: Force = False, seed: int = Runtime.seed) -> None:
    """Write simulated data to try the commands on.

    Parameters
    ----------
    seed
        Seed of the simulation.
    """
    cistrix.write_example(output, force=force, runtime=Runtime(seed=seed))
