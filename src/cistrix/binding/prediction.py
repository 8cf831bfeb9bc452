"""Applying a binding model to sequences, with or without labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cistrix.binding.lengths import checked_lengths
from cistrix.binding.model import ModelSource, load_model
from cistrix.binding.performance import ENOUGH_ROWS, score_model
from cistrix.core.ledger import notice
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.io.datasets import load_labelled
from cistrix.io.genome import GenomeSource
from cistrix.io.inputs import stream_sequences
from cistrix.io.options import WindowOptions
from cistrix.io.sources import SequenceSource, source_path

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Return `name, probability`: one row for each input row, in input order.

    Regions are cut to the model's window around their summit or midpoint; sequences are used
    whole. The probabilities presuppose the share of bound rows that the model was trained on,
    and are NaN for a row with no known base.
    """
    import pandas as pd

    batches = stream_predictions(model, sequences, genome=genome, runtime=runtime)
    return pd.concat(batches, ignore_index=True)


def stream_predictions(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    runtime: Runtime = Runtime(),
) -> Iterator["pd.DataFrame"]:
    """Yield what `predict` returns a few million bases at a time."""
    import pandas as pd

    runtime.apply()
    model = load_model(model)
    batches = stream_sequences(sequences, genome=genome, windows=WindowOptions(width=model.window))
    for batch in track(checked_lengths(model, batches, source_path(sequences)), "Predicting"):
        probabilities = model.probabilities(batch, runtime)
        yield pd.DataFrame({"name": batch.names, "probability": probabilities})


def evaluate(
    model: ModelSource,
    data: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> dict[str, Any]:
    """Score a model on a labelled table, or on peaks and a background drawn for them.

    Returns `accuracy, precision, recall, f1, auroc, auprc` and `auroc_interval`; the `baselines`;
    how many rows were `seen_in_training`; and the scores `without_seen` rows. Peaks are cut to the
    model's window unless `windows` is given a width.
    """
    runtime.apply()
    model = load_model(model)
    if not windows.has_width:
        windows = replace(windows, width=model.window)
    labelled = load_labelled(data, genome=genome, windows=windows, runtime=runtime)
    [_] = checked_lengths(model, [labelled.sequences], source_path(data))
    performance = score_model(model, labelled, runtime)
    whole, partly = (int(rows.sum()) for rows in performance.seen)
    if whole or partly:
        notice(
            f"Of {len(labelled):,} rows, {whole:,} were in the training data and {partly:,} more "
            "share a stretch with it; without_seen gives the scores without them."
        )
    if performance.underpowered:
        notice(f"With fewer than {ENOUGH_ROWS} rows in a class, the scores are underpowered.")
    if {model.background, labelled.background} == {"genomic", "shuffled"}:
        notice(
            f"The model was trained against a {model.background} background, "
            f"but is scored against a {labelled.background} one."
        )
    return performance.metrics()
