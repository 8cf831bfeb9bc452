from dataclasses import replace

import numpy as np

import cistrix
from cistrix.datasets import spares
from cistrix.datasets.related import with_groups
from cistrix.datasets.splits import split_test
from cistrix.workflows.load import read_inputs


def test_further_spares_are_trained_on_and_lie_far_from_the_test_rows(example, monkeypatch):
    peaks, genome = example / "peaks.narrowPeak", example / "genome.fa"
    windows, rng = cistrix.WindowOptions(max_peaks=200), np.random.default_rng(0)
    data = with_groups(cistrix.load_peaks(peaks, genome=genome, windows=windows))
    given = data, split_test(data, rng), read_inputs(peaks, genome, windows), windows, rng
    assert spares.with_further_spares(*given)[0] is data

    monkeypatch.setattr(spares, "MOTIF_BUDGET", 0)
    more, split = spares.with_further_spares(*given)
    assert more.matched.sequences.strings() == data.sequences.strings()
    assert split.test.tolist() == given[1].test.tolist()
    assert sorted([*split.train, *split.test]) == list(range(len(more)))
    assert 2.7 < more.spare.sum() / data.labels[given[1].train].sum() <= 3
    assert not set(more.groups[split.train]) & set(more.groups[split.test])
    places = more.sequences.intervals
    added, tested = places.take(more.spare), places.take(split.test)
    near = replace(tested, start=tested.start - 10_000, end=tested.end + 10_000)
    assert not added.overlaps(near).any()
    assert not added.overlaps(cistrix.load_sequences(peaks, genome=genome).intervals).any()
    assert not added.overlaps(data.sequences.intervals).any()
