"""``cistrix explain``."""

from typing import Annotated

from cistrix.binding.options import ExplainOptions
from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    Model,
    OutputFolder,
    RuntimeOptions,
    SequencesFile,
    flattened,
)
from cistrix.core.runtime import Runtime


def explain(
    model: Model,
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[ExplainOptions, flattened()] = ExplainOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Give each base its importance, and read the model's filters as named motifs."""
    from cistrix.workflows.explain import explain

    explain(
        model,
        sequences,
        genome=genome,
        output=output,
        force=force,
        options=options,
        runtime=runtime,
    )
