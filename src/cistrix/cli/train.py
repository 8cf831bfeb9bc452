"""``cistrix train``."""

from dataclasses import dataclass
from typing import Annotated

from cistrix.binding.network_options import NetworkOptions
from cistrix.binding.options import TrainOptions
from cistrix.cli.parameters import (
    Data,
    Force,
    GenomeFile,
    OutputFolder,
    RuntimeOptions,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions


@dataclass(frozen=True, kw_only=True)
class FlatOptions(TrainOptions):
    """So that it is --tune, not --network.tune."""

    network: Annotated[NetworkOptions, flattened("One-layer networks")] = NetworkOptions()


def train(
    data: Data,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[FlatOptions, flattened()] = FlatOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train a binding model. From peaks, a test split is set aside and scored."""
    from cistrix.workflows.train import train

    train(
        data,
        genome=genome,
        output=output,
        force=force,
        options=options,
        windows=windows,
        runtime=runtime,
    )
