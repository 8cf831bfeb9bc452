"""Training and cross-validating models of enhancer-promoter contacts."""

import os
from pathlib import Path

import numpy as np

from cistrix.core.ledger import notice
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.io.genome import GenomeSource
from cistrix.io.motif_reader import MotifSource
from cistrix.io.table_writer import write_table
from cistrix.learn.checkpoint_key import keyed_folder
from cistrix.motifs.known_options import DEFAULT_DATABASE
from cistrix.pairs.evaluation import PairEvaluation, cross_validate
from cistrix.pairs.loading import PairSource, load_training_pairs
from cistrix.pairs.model import PairModel, pair_trainer
from cistrix.pairs.options import FoldOptions, PairOptions
from cistrix.pairs.pairs import Pairs
from cistrix.workflows.job import job
from cistrix.workflows.resuming import resumable


def _load(
    source: PairSource, genome: GenomeSource | None, options: PairOptions, runtime: Runtime
) -> Pairs:
    pairs = load_training_pairs(source, genome, options, runtime.rng("negatives"))
    first, second = pairs.windows
    stage(
        f"{len(pairs):,} pairs, {pairs.labels.mean():.1%} positive, "
        f"in windows of {first:,} and {second:,} bp"
    )
    return pairs


def _keyed(
    checkpoint: Path | None, pairs: Pairs, options: PairOptions, *more: object
) -> Path | None:
    """Where a network's training on these pairs resumes from. The motif model needs none."""
    if checkpoint is None or options.model == "motif":
        return None
    arrays: list[np.ndarray] = [
        pairs.regions.codes,
        pairs.regions.starts,
        pairs.sides,
        pairs.labels,
    ]
    arrays += [] if pairs.positions is None else [pairs.positions]
    return keyed_folder(checkpoint, [options, *more], arrays)


def train_pairs(
    pairs: PairSource,
    *,
    genome: GenomeSource | None = None,
    motifs: MotifSource = DEFAULT_DATABASE,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: PairOptions = PairOptions(),
    runtime: Runtime = Runtime(),
) -> PairModel:
    """Train a model of contacts on all the pairs; :func:`evaluate_pairs` says how good it is.

    Args:
        pairs: A table of two intervals and a label, or of loops alone; or a tuple of the first
            sequences, the second sequences and the labels.
        motifs: The filter bank of the motif model.
        output: The model folder to write, if any.
    """
    given = {"pairs": pairs, "genome": genome, "motifs": motifs, "options": options}
    with (
        resumable(output) as checkpoint,
        job("train_pairs", output, force=force, runtime=runtime, **given) as started,
    ):
        data = _load(pairs, genome, options, runtime)
        checkpoint = _keyed(checkpoint, data, options, runtime.seed)
        model = pair_trainer(data, motifs, options, "auto", runtime, checkpoint)(
            np.arange(len(data))
        )
        if (drivers := model.drivers) is not None:
            best = drivers.head(3).itertuples()
            terms = "; ".join(f"{t.feature}, {t.form} ({t.weight:+.2f})" for t in best)
            notice(f"Best supported terms: {terms}.")
        if started.folder is not None:
            model.save(started.folder)
            if drivers is not None:
                write_table(drivers, started.folder / "drivers.tsv")
    return model


def evaluate_pairs(
    pairs: PairSource,
    *,
    genome: GenomeSource | None = None,
    motifs: MotifSource = DEFAULT_DATABASE,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: PairOptions = PairOptions(),
    folding: FoldOptions = FoldOptions(),
    runtime: Runtime = Runtime(),
) -> PairEvaluation:
    """Cross-validate a model beside distance alone, element identity alone and 4-mers.

    The arguments are those of :func:`train_pairs`. ``output`` gets the tables and a report.
    """
    given = {"pairs": pairs, "genome": genome, "motifs": motifs, "options": options}
    with (
        resumable(output) as checkpoint,
        job("evaluate_pairs", output, force=force, runtime=runtime, **given, folding=folding) as j,
    ):
        data = _load(pairs, genome, options, runtime)
        checkpoint = _keyed(checkpoint, data, options, runtime.seed, folding)
        result = cross_validate(data, motifs, options, folding, runtime, checkpoint)
        if j.folder is not None:
            from cistrix.report.page import write_report
            from cistrix.report.pairs import pair_sections

            write_table(result.summary, j.folder / "summary.tsv")
            write_table(result.folds, j.folder / "folds.tsv")
            write_table(result.predictions, j.folder / "predictions.tsv")
            if result.model is not None and (drivers := result.model.drivers) is not None:
                write_table(drivers, j.folder / "drivers.tsv")
            sections = pair_sections(result, data, j.ledger)
            write_report(j.folder / "report.html", "Contacts between regions", sections, j.command)
    return result
