"""Training a binding model into a folder."""

from pathlib import Path

from cistrix.binding.contrastive.encoder import load_encoder
from cistrix.binding.fitting import fit_model
from cistrix.binding.held_out import fit_and_score
from cistrix.binding.lengths import refuse_long
from cistrix.binding.model import BindingModel
from cistrix.binding.options import TrainOptions
from cistrix.binding.performance import Performance
from cistrix.binding.prior import Prior
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import with_groups
from cistrix.datasets.splits import split_test
from cistrix.dna.labelled import Labelled
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.rows import SequenceSource
from cistrix.io.store import write_json
from cistrix.io.text import FilePath, source_path
from cistrix.motifs.known.database import MotifDatabase
from cistrix.workflows.database import load_database
from cistrix.workflows.job import folder_job
from cistrix.workflows.load import load_for_training


def train(
    data: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    options: TrainOptions = TrainOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> BindingModel:
    """Train a binding model on a labelled table, or on peaks and a background drawn for them.

    A table is used whole. From peaks, a test split is set aside first. With the option `target`,
    the model learns that column's measured values, from all rows.

    Args:
        data: A table of sequences or regions with labels or measured values, or peaks.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: The model folder to write. With one, an interrupted call resumes when it is
            repeated.
        force: Replace what cistrix wrote to `output` before.
        options: Which model is trained, and on how much of the data.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The model. If a test split was set aside, its scores are in `held_out`.
    """
    with folder_job("train", locals()) as job:
        labelled = load_for_training(data, genome, options, windows, runtime)
        refuse_long(labelled.sequences, source_path(data))
        bound = int(labelled.labels.sum())
        classes = f"{bound:,} bound and {len(labelled) - bound:,} unbound sequences"
        measured = f"{len(labelled):,} sequences and their {labelled.target}"
        stage(f"Read {classes if labelled.target is None else measured}")
        drawn = labelled.background != "labelled"
        model, performance = fit_or_hold_out(
            labelled, genome, options, runtime, job.checkpoint, hold_out=drawn
        )
        if performance is not None:
            stage(f"Held out against a {labelled.background} background: {performance.summary()}")
        if job.folder is not None:
            model.save(job.folder)
            if model.held_out is not None:
                write_json(job.folder / "metrics.json", model.held_out)
    return model


def load_prior(options: TrainOptions, database: MotifDatabase) -> Prior:
    """The known motifs, with the encoder that the options name."""
    return Prior(database, None if options.encoder is None else load_encoder(options.encoder))


def fit_or_hold_out(
    data: Labelled,
    genome: GenomeSource | None,
    options: TrainOptions,
    runtime: Runtime,
    checkpoint: Path | None = None,
    *,
    hold_out: bool,
) -> tuple[BindingModel, Performance | None]:
    """Train on all rows, or set a test split aside first and score the model on it."""
    data = with_groups(data)
    split = split_test(data, runtime.rng("test split")) if hold_out else None
    training = data if split is None else data.take(split.train)
    prior = load_prior(options, load_database(options.database, genome, training, runtime))
    if split is None:
        return fit_model(data, prior, options, runtime, checkpoint), None
    return fit_and_score(data, prior, options, runtime, checkpoint, split=split)
