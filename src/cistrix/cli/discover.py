"""``cistrix discover``."""

from typing import Annotated

from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    MotifSource,
    OutputFolder,
    Peaks,
    RuntimeOptions,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.known_options import DEFAULT_DATABASE


def discover(
    peaks: Peaks,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    database: MotifSource = DEFAULT_DATABASE,
    compare: str | None = None,
    report: bool = True,
    force: Force = False,
    options: Annotated[DiscoveryOptions, flattened()] = DiscoveryOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find the motifs in peaks, with MAP-Elites.

    Parameters
    ----------
    compare
        Another tool's motif file, to score with the same fitness and place on the map.
    report
        Name the motifs against the database and write report.html.
    """
    from cistrix.workflows.discover import discover

    discover(
        peaks,
        genome=genome,
        output=output,
        force=force,
        database=database,
        compare=compare,
        report=report,
        options=options,
        windows=windows,
        runtime=runtime,
    )
