"""`evaluate`: a model's scores on labelled rows, beside the baselines'."""

import json
from typing import Any

from cistrix.binding.lengths import checked_lengths
from cistrix.binding.model import BindingModel, ModelSource, load_model
from cistrix.binding.performance import ENOUGH_ROWS, Performance, score_model
from cistrix.binding.quantity_scores import QuantityScores, score_quantity
from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.dna.labelled import Labelled
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.output import open_output
from cistrix.io.rows import SequenceSource
from cistrix.io.text import FilePath, source_path
from cistrix.workflows.job import file_job
from cistrix.workflows.load import load_labelled


def evaluate(
    model: ModelSource,
    data: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    target: str | None = None,
    output: FilePath | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> dict[str, Any]:
    """Score a model on a labelled table, or on peaks and a background drawn for them.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        data: A table of sequences or regions with labels or measured values, or peaks.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        target: For a model of a quantity, its column, if that is not called as in training.
        output: A JSON file to write the result to as well; `-` is standard output.
        windows: As for `train`, but without a `width` peaks are cut to the model's own.
        runtime: The seed, threads and device.

    Returns:
        `accuracy, precision, recall, f1, auroc, auprc` and `auroc_interval`; the `baselines`; how
        many rows were `seen_in_training`; and the scores `without_seen` rows. For a quantity the
        scores are `pearson, spearman, rmse` and `pearson_interval`.
    """
    with file_job(locals()):
        model = load_model(model)
        windows = model.windows(windows)
        target = model.scale.target if target is None else target
        labelled = load_labelled(
            data, genome=genome, target=target, windows=windows, runtime=runtime
        )
        if model.scale.target is None and labelled.target is not None:
            raise InputError(
                f"this model predicts binding, and cannot be scored on {labelled.target}",
                remedy="Train one with --target.",
            )
        [_] = checked_lengths(model, [labelled.sequences], source_path(data))
        performance = (
            score_model(model, labelled, runtime)
            if labelled.values is None
            else score_quantity(model, labelled)
        )
        _give_notices(model, labelled, performance)
        metrics = performance.metrics()
        if output is not None:
            with open_output(output) as stream:
                stream.write(json.dumps(metrics, indent=2) + "\n")
    return metrics


def _give_notices(
    model: BindingModel, data: Labelled, performance: Performance | QuantityScores
) -> None:
    whole, partly = (int(rows.sum()) for rows in performance.seen)
    if whole or partly:
        notice(
            f"Of {len(data):,} rows, {whole:,} were in the training data and "
            f"{partly:,} more share a stretch with it; without_seen gives the scores without them."
        )
    if performance.underpowered:
        few = f"{2 * ENOUGH_ROWS} rows" if data.target else f"{ENOUGH_ROWS} rows in a class"
        notice(f"With fewer than {few}, the scores are underpowered.")
    if {model.background, data.background} == {"genomic", "shuffled"}:
        notice(
            f"The model was trained against a {model.background} background, "
            f"but is scored against a {data.background} one."
        )
