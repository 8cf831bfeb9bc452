from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from cistrix.core.errors import InputError
from cistrix.stats.metrics import (
    auroc,
    auroc_interval,
    binned_shares,
    classification_metrics,
    roc_curve,
    top_precision,
)

rows = st.lists(st.tuples(st.booleans(), st.integers(0, 10)), max_size=40)


@given(rows)
def test_metrics_equal_scikit_learn(rows):
    labels, tenths = np.array([(0, 3), (1, 4), *rows]).T
    scores = tenths / 10
    assert classification_metrics(labels, scores) == pytest.approx(
        {
            "accuracy": peer.accuracy_score(labels, scores > 0.5),
            "precision": peer.precision_score(labels, scores > 0.5, zero_division=0),
            "recall": peer.recall_score(labels, scores > 0.5),
            "f1": peer.f1_score(labels, scores > 0.5),
            "auroc": peer.roc_auc_score(labels, scores),
            "auprc": peer.average_precision_score(labels, scores),
        }
    )
    expected = peer.roc_curve(labels, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(labels, scores), expected)


def test_the_interval_covers_the_true_area_95_times_in_100():
    rng, labels = np.random.default_rng(0), np.arange(300) < 100
    true_area = 0.760250  # Two unit normals, one apart.
    intervals = [auroc_interval(labels, rng.normal(size=300) + labels) for _ in range(1000)]
    assert 0.93 < np.mean([low < true_area < high for low, high in intervals]) < 0.97


@pytest.mark.parametrize(
    ("area", "positives", "negatives"),
    [(0.5, 3, 3), (0.9, 10, 10), (0.99, 30, 30), (0.99, 100, 100), (0.97, 15, 300)],
)
def test_the_interval_holds_for_few_rows_and_high_areas(area, positives, negatives):
    rng, labels = np.random.default_rng(0), np.arange(positives + negatives) < positives
    shift = labels * NormalDist().inv_cdf(area) * 2**0.5
    intervals = [auroc_interval(labels, rng.normal(shift)) for _ in range(600)]
    assert np.mean([low <= area <= high for low, high in intervals]) >= 0.93


@pytest.mark.parametrize("area", [0.5, 0.9, 0.99])
def test_with_many_rows_the_interval_is_as_wide_as_the_spread_of_the_area(area):
    rng, labels = np.random.default_rng(0), np.arange(2000) < 1000
    samples = rng.normal(labels * NormalDist().inv_cdf(area) * 2**0.5, size=(400, 2000))
    width = np.diff([auroc_interval(labels, scores) for scores in samples[:50]]).mean()
    assert width == pytest.approx(3.92 * np.std([auroc(labels, s) for s in samples]), rel=0.2)


def test_three_rows_above_three_do_not_rule_out_chance():
    low, high = auroc_interval([1, 1, 1, 0, 0, 0], [6, 5, 4, 3, 2, 1])
    assert 0.25 < low < 0.5  # One order in twenty is perfect.
    assert high == 1


@given(rows)
def test_copies_in_one_group_count_once(rows):
    labels, scores = np.array([(0, 3), (1, 4), *rows]).T
    low, high = auroc_interval(labels, scores)
    assert low <= auroc(labels, scores) <= high
    copies = (np.tile(column, 5) for column in (labels, scores, 7 * np.arange(len(labels)) - 9))
    assert auroc_interval(*copies) == pytest.approx((low, high))


def test_one_class_cannot_be_scored():
    with pytest.raises(InputError, match="both classes"):
        auroc([1, 1], [0.2, 0.3])


def test_top_precision_shares_out_ties_and_bins_keep_them_together():
    labels, scores = np.array([1, 0, 1, 0, 0, 1, 0], bool), np.array([9, 7, 5, 5, 5, 1, 1.0])
    assert top_precision(labels, scores) == pytest.approx((1 + 1 / 3) / 3)
    means, shares = binned_shares(labels, scores, bins=2)
    assert (means.tolist(), shares.tolist()) == ([1, 6.2], [0.5, 0.4])
