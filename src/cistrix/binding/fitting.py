"""Training a binding model of any kind."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.baselines import choose_baselines
from cistrix.binding.contrastive.options import FILTER_WIDTH
from cistrix.binding.filter_motifs import profile_filters
from cistrix.binding.lengths import refuse_long
from cistrix.binding.model import BindingModel, pad
from cistrix.binding.options import TrainOptions
from cistrix.binding.prior import Prior
from cistrix.binding.scale import OutputScale
from cistrix.binding.scorer import Scorer
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.runtime import Runtime
from cistrix.datasets.related import with_groups
from cistrix.datasets.seen import Fingerprint, fingerprint
from cistrix.datasets.splits import hold_out, sample_classes
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.learn.checkpoint_key import keyed_folder

_PROFILE_ROWS = 1000  # Of each class.


def fit_model(
    data: Labelled,
    prior: Prior,
    options: TrainOptions = TrainOptions(),
    runtime: Runtime = Runtime(),
    checkpoint: Path | None = None,
    *,
    motifs: Sequence[Motif] = (),
) -> BindingModel:
    """Train on all of ``data``, or on its ``train_share``.

    Args:
        checkpoint: A folder for the state of training, which the caller removes. A later call
            with the same data, options and seed carries on from it.
        motifs: Those discovered in ``data``. They join the ensemble's features, and replace the
            database as candidates for the single-motif baseline.
    """
    runtime.apply()
    refuse_long(data.sequences, None)
    if data.values is not None and options.chosen_method != "ensemble":
        raise InputError(f"--target needs the ensemble, and this is {options.chosen_method}")
    data = with_groups(data if options.chosen_method == "ensemble" else data.matched)
    if options.train_share < 1:
        left_out, kept = hold_out(data, options.train_share, runtime.rng("train share"))
        count(len(left_out), "rows left out by --train-share")
        data = data.take(kept)
    candidates, matched = motifs or prior.database.motifs, data.matched
    baselines = choose_baselines(matched, candidates, runtime.rng("baselines"))
    record = _record(options, runtime)
    encoder = prior.encoder
    if checkpoint is not None:
        settings = [options.chosen_method, record, runtime.device]
        checkpoint = keyed_folder(checkpoint, settings, _identity(data, prior))
    scorer = _fit_scorer(data, prior, motifs, options, runtime, checkpoint)
    seen = fingerprint(data.sequences)
    if encoder is not None:
        seen = Fingerprint(*map(np.union1d, seen, encoder.seen))
    sample = sample_classes(data, _PROFILE_ROWS, runtime.rng("filter profile")).sequences
    lengths = data.sequences.lengths
    return BindingModel(
        scorer,
        options.chosen_method,
        record,
        window=int(np.median(lengths)),
        length_range=(int(lengths.min()), int(lengths.max())),
        background=data.background,
        rows=len(matched),
        positive_share=float(matched.labels.mean()),
        seen=seen,
        baselines=baselines,
        filters=profile_filters(scorer, pad(sample, scorer.min_length)),
        database=prior.database.name or prior.database.motifs,
        assembly=prior.database.assembly,
        whole_regions=not data.centred and bool(np.ptp(lengths)),
        flanks=data.flanks,
        scale=OutputScale() if data.values is None else OutputScale(data.target, data.values.std()),
    )


def _fit_scorer(
    data: Labelled,
    prior: Prior,
    discovered: Sequence[Motif],
    options: TrainOptions,
    runtime: Runtime,
    checkpoint: Path | None,
) -> Scorer:
    method = options.chosen_method
    if method == "ensemble":
        from cistrix.binding.ensemble.fit import cross_fit

        known = prior.database.motifs
        return cross_fit(data, known, runtime, discovered=discovered, checkpoint=checkpoint).model
    from cistrix.binding.contrastive.training import fit_network

    short = int((data.sequences.lengths < FILTER_WIDTH).sum())
    if 2 * short > len(data):
        raise InputError(
            f"most sequences are shorter than the {FILTER_WIDTH} bases that {method} needs",
            remedy="Give longer ones, or use --method ensemble.",
        )
    count(short, f"training rows padded with N to the filters' width, {FILTER_WIDTH}")
    data = replace(data, sequences=pad(data.sequences, FILTER_WIDTH))
    return fit_network(
        data, method, options.network, runtime, encoder=prior.encoder, checkpoint=checkpoint
    )


def _record(options: TrainOptions, runtime: Runtime) -> dict[str, Any]:
    """The options that bear on the model, as plain values."""
    record: dict[str, Any] = {"seed": runtime.seed, "train_share": options.train_share}
    if options.chosen_method != "ensemble":
        record["network"] = asdict(options.network)
    if options.encoder is not None:
        from_file = isinstance(options.encoder, str | os.PathLike)
        record["encoder"] = Path(options.encoder).name if from_file else "given in memory"
    return record


def _identity(data: Labelled, prior: Prior) -> list[NDArray[Any]]:
    """Every array that bears on the trained weights."""
    arrays: list[NDArray[Any]] = [data.sequences.codes, data.sequences.offsets]
    arrays += [data.labels if data.values is None else data.values, data.origin]
    if data.sequences.intervals is not None:
        arrays += data.sequences.intervals.on_one_axis()
    arrays += [motif.probabilities for motif in prior.database.motifs]
    return arrays if prior.encoder is None else [*arrays, prior.encoder.weights, prior.encoder.bias]
