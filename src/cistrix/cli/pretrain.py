"""``cistrix pretrain``."""

from typing import Annotated

from cistrix.binding.network_options import PretrainOptions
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


def pretrain(
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[PretrainOptions, flattened()] = PretrainOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train an encoder contrastively, for train --encoder. Only supclr needs labels."""
    from cistrix.workflows.pretrain import pretrain

    pretrain(
        sequences,
        genome=genome,
        output=output,
        force=force,
        options=options,
        windows=windows,
        runtime=runtime,
    )
