"""Training a binding model into a folder."""

import os

from cistrix.binding.fitting import fit_model
from cistrix.binding.held_out import fit_and_score
from cistrix.binding.lengths import refuse_long
from cistrix.binding.model import BindingModel
from cistrix.binding.options import TrainOptions
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.io.datasets import load_labelled
from cistrix.io.genome import GenomeSource
from cistrix.io.options import WindowOptions
from cistrix.io.sources import SequenceSource, source_path
from cistrix.io.store import write_json
from cistrix.workflows.job import job
from cistrix.workflows.resuming import resumable


def train(
    data: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: TrainOptions = TrainOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> BindingModel:
    """Train a binding model on a labelled table, or on peaks and a background drawn for them.

    A table is used whole. From peaks, a test split is set aside first, and its scores are the
    model's `held_out`. With an `output`, an interrupted call resumes when it is repeated.
    """
    arguments = {"data": data, "genome": genome, "options": options, "windows": windows}
    with (
        resumable(output) as checkpoint,
        job("train", output, force=force, runtime=runtime, **arguments) as started,
    ):
        labelled = load_labelled(data, genome=genome, windows=windows, runtime=runtime)
        refuse_long(labelled.sequences, source_path(data))
        bound = int(labelled.labels.sum())
        stage(f"Read {bound:,} bound and {len(labelled) - bound:,} unbound sequences")
        if labelled.background == "labelled":
            model = fit_model(labelled, options, runtime, checkpoint)
        else:
            model, performance = fit_and_score(labelled, options, runtime, checkpoint)
            stage(f"Held out against a {labelled.background} background: {performance.summary()}")
        if started.folder is not None:
            model.save(started.folder)
            if model.held_out is not None:
                write_json(started.folder / "metrics.json", model.held_out)
    return model
