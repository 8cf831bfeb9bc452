"""Cross-validation of a model of pairs beside its baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cistrix.core.display import Displayed
from cistrix.core.ledger import count, notice
from cistrix.core.progress import stage, track
from cistrix.core.runtime import Runtime
from cistrix.core.threads import map_threads, serial_blas
from cistrix.dna.axis import from_axis
from cistrix.dna.motif import Motif
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.data.splits import Fold, choose_split, make_folds
from cistrix.pairs.linear.baselines import baselines
from cistrix.pairs.model import PairModel, pair_trainer
from cistrix.pairs.options import FoldOptions, PairOptions, SplitBy
from cistrix.stats.logistic import Vector
from cistrix.stats.metrics import Curve, CurveKind, auprc, auroc, mean_curve

_ENOUGH_CONTACTS = 50


@dataclass(frozen=True, eq=False)
class PairEvaluation(Displayed):
    """The result of cross-validation.

    Attributes:
        summary: A row per model, the chosen one first: means and spreads over the folds.
        folds: A row per model and fold.
        predictions: A row per pair: its fold, its label and every model's held-out probability.
        split: What was held out.
        model: The motif model fitted to all pairs, for its ``drivers``; None for a network.
        caveats: Why the scores should be read with care, if they should.
    """

    summary: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    split: SplitBy
    model: PairModel | None
    caveats: tuple[str, ...] = ()

    def mean_curves(self, kind: CurveKind) -> dict[str, Curve]:
        """Each model's ROC or precision-recall curve, averaged over the folds."""
        folds = [rows for _, rows in self.predictions.groupby("fold")]
        return {
            model: mean_curve(kind, [(rows["label"], rows[model]) for rows in folds])
            for model in self.summary["model"]
        }


def cross_validate(
    pairs: Pairs,
    motifs: Sequence[Motif],
    options: PairOptions,
    folding: FoldOptions,
    runtime: Runtime,
    checkpoint: Path | None,
) -> PairEvaluation:
    """Train the model and each baseline once per fold, and score the pairs held out."""
    split = choose_split(pairs, folding.split)
    folds = make_folds(pairs, folding, runtime.rng("folds"))
    _describe(split, len(folds), folding.folds)
    caveats = _caveats(pairs, len(folds))
    for text in caveats:
        notice(text)
    idle = sum(len(pairs) - len(fold.train) - len(fold.test) for fold in folds)
    count(idle, "times a pair was left out of a fold's training: it lies near a tested region")
    train = pair_trainer(pairs, motifs, options, split, runtime, checkpoint)
    models = {
        options.model: lambda rows, test: train(rows).probabilities(
            pairs.take(test), runtime.device
        ),
        **baselines(pairs),
    }

    def scores_in(fold: Fold) -> dict[str, Vector]:
        stage(f"Fold {fold.name}: training on {len(fold.train):,} pairs")
        return {name: score(fold.train, fold.test) for name, score in models.items()}

    with serial_blas():
        if options.model == "motif":
            scored = map_threads(scores_in, folds, "Folds")
        else:  # A network takes all the threads, and torch's one generator.
            scored = [scores_in(fold) for fold in track(folds, "Folds")]
    held_out = {name: np.empty(len(pairs)) for name in models}
    fold_of, rows = np.empty(len(pairs), object), []
    for fold, by_model in zip(folds, scored, strict=True):
        fold_of[fold.test], labels = fold.name, pairs.labels[fold.test]
        for name, scores in by_model.items():
            held_out[name][fold.test] = scores
            areas = auroc(labels, scores), auprc(labels, scores)
            rows.append((name, fold.name, len(labels), int(labels.sum()), *areas, labels.mean()))
    columns = ["model", "fold", "pairs", "positives", "auroc", "auprc", "positive_share"]
    table = pd.DataFrame(rows, columns=columns)
    predictions = {**_places(pairs), "fold": fold_of, "label": pairs.labels.astype(int), **held_out}
    whole = train(np.arange(len(pairs))) if options.model == "motif" else None
    return PairEvaluation(
        _summarise(table, split), table, pd.DataFrame(predictions), split, whole, caveats
    )


def _describe(split: SplitBy, folds: int, wanted: int) -> None:
    if split == "random":
        notice(
            "A random split puts the same regions in training and test. Read the score beside "
            "the identity baseline, which only remembers them."
        )
    elif folds < wanted:
        notice(f"Splitting by {split} allows {folds} folds.")


def _caveats(pairs: Pairs, folds: int) -> tuple[str, ...]:
    contacts = pairs.contact_weights()[pairs.labels].sum()
    if contacts / folds >= _ENOUGH_CONTACTS:
        return ()
    return (
        f"The folds are underpowered: the {pairs.labels.sum():,} positives stand for about "
        f"{contacts:,.0f} separate contacts, fewer than {_ENOUGH_CONTACTS} per fold.",
    )


def _places(pairs: Pairs) -> dict[str, np.ndarray]:
    """The chromosome and centre of each side, or else the number of its distinct sequence."""
    if pairs.positions is None:
        return {"region1": pairs.sides[:, 0] + 1, "region2": pairs.sides[:, 1] + 1}
    numbers, centres = from_axis(pairs.positions.T)
    names = np.array(pairs.chromosomes, object)[numbers]
    return {"chrom1": names[0], "centre1": centres[0], "chrom2": names[1], "centre2": centres[1]}


def _summarise(folds: pd.DataFrame, split: SplitBy) -> pd.DataFrame:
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
