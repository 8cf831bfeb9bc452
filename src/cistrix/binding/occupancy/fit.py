"""Gives every site a probability from a model that was trained on the rest of the genome."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.fitting import fit_model
from cistrix.binding.held_out import with_held_out
from cistrix.binding.occupancy.results import Occupancy
from cistrix.binding.occupancy.sets import FOLDS, TEST_FOLD
from cistrix.binding.occupancy.task import OccupancyTask
from cistrix.binding.options import TrainOptions
from cistrix.binding.performance import score_model
from cistrix.binding.prior import Prior
from cistrix.core.progress import stage, track
from cistrix.core.runtime import Runtime
from cistrix.core.threads import serial_blas
from cistrix.stats.logistic import fit_logistic, probability

_SPLIT = "blocks of the genome with a fifth of the peaks"


def fit_occupancy(
    task: OccupancyTask,
    prior: Prior,
    options: TrainOptions,
    runtime: Runtime,
    checkpoint: Path | None = None,
) -> Occupancy:
    """Train one model for each fold. That of the test fold is kept, with a site's log-odds."""
    sites, rng = task.sites, runtime.rng("occupancy rows")
    rows, fold = task.rows(rng), task.folds.of(sites.places)
    logits = np.empty(len(sites))
    for held in range(FOLDS):
        training, scored = task.apart_from(held, rows, rng), np.flatnonzero(fold == held)
        stage(
            f"Fold {held + 1} of {FOLDS}: learning from {len(training):,} windows, "
            f"to score {len(scored):,} sites"
        )
        model = fit_model(training, prior, options, runtime, checkpoint, motifs=[task.motif])
        for part, windows in track(sites.batches(scored), "Scoring sites"):
            logits[part] = model.logits(windows, runtime)
        if held == TEST_FOLD:
            kept = model
    labelled, chance = sites.bound | sites.unbound, np.empty(len(sites))
    for held in range(FOLDS):
        others = labelled & (fold != held)
        intercept, slope = _calibration(logits[others], sites.bound[others])
        chance[fold == held] = probability(intercept + slope * logits[fold == held])
        if held == TEST_FOLD:
            kept = replace(
                kept,
                scorer=kept.scorer.calibrated(intercept, slope),
                filters=replace(kept.filters, effects=slope * kept.filters.effects),
                positive_share=float(sites.bound[others].mean()),
            )
    performance = score_model(kept, sites.data(task.sets.test), runtime, _SPLIT)
    return Occupancy(task, chance, *with_held_out(kept, performance))


def _calibration(logits: NDArray[np.float64], labels: NDArray[np.bool_]) -> list[float]:
    """The intercept and slope. Bound sites are far rarer in the genome than among training rows."""
    with serial_blas():
        fit = fit_logistic(logits[:, None], labels, np.ones(len(labels)), np.ones(1), means=1.0)
    return [float(weight) for weight in fit.weights]
