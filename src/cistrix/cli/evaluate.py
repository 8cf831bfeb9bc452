"""``cistrix evaluate``."""

import json

from cistrix.cli.parameters import Data, GenomeFile, Model, OutputTable, RuntimeOptions, Windows
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions


def evaluate(
    model: Model,
    data: Data,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputTable = None,
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Score a model beside its baselines, as JSON. Peaks are cut to the model's own width."""
    from cistrix.binding.prediction import evaluate
    from cistrix.io.output import open_output, refuse_overwriting

    inputs = [data, genome, windows.background, windows.exclude, *model.glob("model.*")]
    refuse_overwriting([output], inputs)
    metrics = evaluate(model, data, genome=genome, windows=windows, runtime=runtime)
    with open_output(output) as stream:
        stream.write(json.dumps(metrics, indent=2) + "\n")
