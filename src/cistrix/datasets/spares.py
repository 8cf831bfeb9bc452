"""Tops up the background of a motif search to what a model would have been given."""

from dataclasses import replace

import numpy as np

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.datasets.background import copies_within, places_to_avoid
from cistrix.datasets.build import MODEL_BUDGET, MOTIF_BUDGET
from cistrix.datasets.genomic_background import genomic_background
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import related_groups
from cistrix.datasets.splits import BLOCK_GAP, Split
from cistrix.datasets.windows import place_windows
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences


def with_further_spares(
    data: Labelled,
    split: Split,
    inputs: PeakInputs,
    options: WindowOptions,
    rng: np.random.Generator,
) -> tuple[Labelled, Split]:
    """With more genomic windows for the training peaks, none of them near or like a test row."""
    bases, places = int(data.sequences.lengths[data.labels].sum()), data.sequences.intervals
    copies = copies_within(MODEL_BUDGET, bases) - copies_within(MOTIF_BUDGET, bases)
    if not copies or data.background != "genomic" or places is None or inputs.labelled:
        return data, split
    with ledger.silence():  # The same peaks were placed and matched for the search.
        peaks, tested = place_windows(inputs.rows, inputs.genome, options), places.take(split.test)
        assert peaks.genome is not None
        near = replace(tested, start=tested.start - BLOCK_GAP, end=tested.end + BLOCK_GAP)
        avoid = [*places_to_avoid(peaks, inputs.blacklist, peaks.genome), places, near]
        training = data.take(split.train).positives
        try:
            drawn, _ = genomic_background(training, peaks.genome, avoid, rng, copies)
        except InputError:  # The genome has no room for more.
            return data, split
    sequences, added = Sequences.concatenate([data.sequences, drawn]), np.ones(len(drawn), bool)
    joined = replace(
        data,
        sequences=sequences,
        labels=np.r_[data.labels, ~added],
        origin=np.r_[related_groups(data), len(data) : len(sequences)],
        spare=np.r_[np.zeros(len(data), bool) if data.spare is None else data.spare, added],
        genome_terms=None,
        groups=None,
        input_rows=None,
    )
    groups = related_groups(joined)
    kept = ~np.isin(groups, groups[split.test])
    kept[: len(data)] = True
    train = np.r_[split.train, len(data) : kept.sum()]
    return replace(joined, groups=groups).take(kept), split._replace(train=train)
