"""Cross-validation of a model of pairs beside its baselines."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cistrix.core.ledger import count, notice
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.io.motif_reader import MotifSource
from cistrix.pairs.baselines import baselines
from cistrix.pairs.model import PairModel, one_blas_thread, pair_trainer
from cistrix.pairs.options import FoldOptions, PairOptions, Split
from cistrix.pairs.pairs import CHROMOSOME_SHIFT, Pairs
from cistrix.pairs.splits import choose_split, make_folds
from cistrix.stats.metrics import auprc, auroc

_ENOUGH_CONTACTS = 50


@dataclass(frozen=True, eq=False)
class PairEvaluation:
    """The result of cross-validation.

    Attributes:
        summary: A row per model, the chosen one first: means and spreads over the folds.
        folds: A row per model and fold.
        predictions: A row per pair: its fold, its label and every model's held-out probability.
        split: What was held out.
        model: The motif model fitted to all pairs, for its ``drivers``; None for a network.
    """

    summary: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    split: Split
    model: PairModel | None


def cross_validate(
    pairs: Pairs,
    motifs: MotifSource,
    options: PairOptions,
    folding: FoldOptions,
    runtime: Runtime,
    checkpoint: Path | None,
) -> PairEvaluation:
    """Train the model and each baseline once per fold, and score the pairs held out."""
    split, folds = (
        choose_split(pairs, folding.split),
        make_folds(pairs, folding, runtime.rng("folds")),
    )
    _describe(pairs, split, len(folds), folding.folds)
    idle = sum(len(pairs) - len(fold.train) - len(fold.test) for fold in folds)
    count(idle, "times a pair was left out of a fold's training: it lies near a tested region")
    train = pair_trainer(pairs, motifs, options, split, runtime, checkpoint)
    models = {
        options.model: lambda rows, test: train(rows).probabilities(
            pairs.take(test), runtime.device
        ),
        **baselines(pairs),
    }
    held_out = {name: np.empty(len(pairs)) for name in models}
    fold_of, rows = np.empty(len(pairs), object), []
    for fold in folds:
        stage(f"Fold {fold.name}: training on {len(fold.train):,} pairs")
        fold_of[fold.test], labels = fold.name, pairs.labels[fold.test]
        for name, score in models.items():
            with one_blas_thread():
                scores = held_out[name][fold.test] = score(fold.train, fold.test)
            areas = auroc(labels, scores), auprc(labels, scores)
            rows.append((name, fold.name, len(labels), int(labels.sum()), *areas, labels.mean()))
    columns = ["model", "fold", "pairs", "positives", "auroc", "auprc", "positive_share"]
    table = pd.DataFrame(rows, columns=columns)
    predictions = {**_places(pairs), "fold": fold_of, "label": pairs.labels.astype(int), **held_out}
    whole = train(np.arange(len(pairs))) if options.model == "motif" else None
    return PairEvaluation(_summarise(table, split), table, pd.DataFrame(predictions), split, whole)


def _describe(pairs: Pairs, split: Split, folds: int, wanted: int) -> None:
    if split == "random":
        notice(
            "A random split puts the same regions in training and test. Read the score beside "
            "the identity baseline, which only remembers them."
        )
    elif folds < wanted:
        notice(f"Splitting by {split} allows {folds} folds.")
    contacts = pairs.contact_weights()[pairs.labels].sum()
    if contacts / folds < _ENOUGH_CONTACTS:
        notice(
            f"The folds are underpowered: the {pairs.labels.sum():,} positives stand for about "
            f"{contacts:,.0f} separate contacts, fewer than {_ENOUGH_CONTACTS} per fold."
        )


def _places(pairs: Pairs) -> dict[str, np.ndarray]:
    """The chromosome and centre of each side, or else the number of its distinct sequence."""
    if pairs.positions is None:
        return {"region1": pairs.sides[:, 0] + 1, "region2": pairs.sides[:, 1] + 1}
    numbers, centres = np.divmod(pairs.positions.T, 1 << CHROMOSOME_SHIFT)
    names = np.array(pairs.chromosomes, object)[numbers]
    return {"chrom1": names[0], "centre1": centres[0], "chrom2": names[1], "centre2": centres[1]}


def _summarise(folds: pd.DataFrame, split: Split) -> pd.DataFrame:
    summary = folds.groupby("model", sort=False, as_index=False).agg(
        folds=("fold", "size"),
        auroc=("auroc", "mean"),
        auroc_sd=("auroc", "std"),
        auprc=("auprc", "mean"),
        auprc_sd=("auprc", "std"),
        positive_share=("positive_share", "mean"),
    )
    summary.insert(1, "split", split)
    return summary
