"""Probabilities of contact for the rows of a user's file."""

import os

import numpy as np
import pandas as pd

from cistrix.core.ledger import count, notice
from cistrix.core.runtime import Runtime
from cistrix.io.genome import GenomeSource
from cistrix.pairs.loading import PairSource, load_query
from cistrix.pairs.model import PairModel, load_pair_model


def predict_pairs(
    model: PairModel | str | os.PathLike[str],
    pairs: PairSource,
    *,
    genome: GenomeSource | None = None,
    runtime: Runtime = Runtime(),
) -> pd.DataFrame:
    """The input's rows, in order, with a ``probability`` column added.

    It is NaN where a window is mostly N, and between chromosomes if the model knows only distances
    within them. Cells read from a file stay text, as they were written.
    """
    runtime.apply()
    model = model if isinstance(model, PairModel) else load_pair_model(model)
    rows, windows, usable = load_query(pairs, genome, model.options, model.windows)
    probability = np.full(len(rows), np.nan)
    probability[usable] = model.probabilities(windows.take(usable), runtime.device)
    if model.within_chromosomes:
        unlike = np.isinf(windows.log_distances())
        count(int(unlike.sum()), "pairs not scored: between chromosomes, unlike any in training")
        probability[unlike] = np.nan
    earlier = "probability"
    while earlier in rows.columns:
        earlier = f"earlier_{earlier}"
    if earlier != "probability":
        notice(f"The input's probability column is kept as {earlier}.")
    return rows.rename(columns={"probability": earlier}).assign(probability=probability)
