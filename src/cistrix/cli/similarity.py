"""``cistrix similarity``."""

from typing import Annotated

from cistrix.binding.options import SimilarityOptions
from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    OutputFolder,
    RuntimeOptions,
    SequencesFile,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions


def similarity(
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[SimilarityOptions, flattened()] = SimilarityOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Describe how similar pairs of sequences are, and how often similar ones share a label."""
    from cistrix.workflows.similarity import similarity_statistics

    similarity_statistics(
        sequences,
        genome=genome,
        output=output,
        force=force,
        options=options,
        windows=windows,
        runtime=runtime,
    )
