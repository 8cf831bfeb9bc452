"""Training a model and scoring it on rows that it never saw."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cistrix.binding.fitting import fit_model
from cistrix.binding.model import BindingModel
from cistrix.binding.options import TrainOptions
from cistrix.binding.performance import ENOUGH_ROWS, Performance, score_model, smaller_class
from cistrix.binding.prior import Prior
from cistrix.core.ledger import notice
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.related import related_groups, with_groups
from cistrix.datasets.seen import Seen
from cistrix.datasets.splits import Split, folds, split_test
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.stats.correlation import mid_ranks

_FOLDS = 5


class Scored(NamedTuple):
    """``model.held_out`` is ``performance.metrics()``."""

    model: BindingModel
    performance: Performance


def fit_and_score(
    data: Labelled,
    prior: Prior,
    options: TrainOptions = TrainOptions(),
    runtime: Runtime = Runtime(),
    checkpoint: Path | None = None,
    *,
    split: Split | None = None,
    motifs: Sequence[Motif] = (),
) -> Scored:
    """Train on one side of a split and score on the other.

    If the test side has fewer than 50 rows of a class, all rows are cross-validated instead, and
    the model returned is trained on all of them.

    Args:
        split: The test split, if it was made earlier.
        motifs: Those discovered on the training side. They have seen most rows of any fold, so
            cross-validation does without them.
    """
    data = with_groups(data)
    split = split or split_test(data, runtime.rng("test split"))
    test = data.take(split.test).matched
    fewest = smaller_class(test.labels)
    if fewest >= ENOUGH_ROWS:
        model = fit_model(
            data.take(split.train), prior, options, runtime, checkpoint, motifs=motifs
        )
        performance = score_model(model, test, runtime, split.description)
    else:
        notice(
            f"A test split would hold only {fewest} rows of one class, so the model is "
            "cross-validated instead, and its score is underpowered."
        )
        data = data.matched
        performance = _cross_validate(data, prior, options, runtime, checkpoint)
        stage("Training on all rows")
        model = fit_model(data, prior, options, runtime, checkpoint, motifs=motifs)
    return with_held_out(model, performance)


def with_held_out(model: BindingModel, performance: Performance) -> Scored:
    """The model with a record of its held-out scores."""
    if known := int(performance.seen.whole.sum()):
        notice(f"The encoder was pre-trained on {known:,} held-out rows; see without_seen.")
    return Scored(replace(model, held_out=performance.metrics()), performance)


def _cross_validate(
    data: Labelled, prior: Prior, options: TrainOptions, runtime: Runtime, checkpoint: Path | None
) -> Performance:
    fold = folds(data, _FOLDS, runtime.rng("cross-validation"))
    parts = []
    for held in range(_FOLDS):
        stage(f"Cross-validating: fold {held + 1} of {_FOLDS}")
        model = fit_model(data.take(fold != held), prior, options, runtime, checkpoint)
        parts.append(score_model(model, data.take(fold == held), runtime))
    names = list(dict.fromkeys(part.motif for part in parts))
    return Performance(
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.logits for part in parts]),
        {  # Each fold chooses its own motif, with its own scale.
            name: np.concatenate([mid_ranks(part.baselines[name]) for part in parts])
            for name in parts[0].baselines
        },
        Seen(*np.concatenate([part.seen for part in parts], axis=1)),
        " or ".join(names),
        data.background,
        related_groups(data)[np.argsort(fold, kind="stable")],
        f"{_FOLDS}-fold cross-validation that keeps related sequences together",
        cross_validated=True,
    )
