import numpy as np
import pytest
from scipy import stats

from cistrix.stats.enrichment import benjamini_hochberg, enrichment_test

LABELS = np.arange(500) < 200


def test_a_given_threshold_is_fishers_test():
    scores = np.zeros((500, 1), np.float32)
    scores[:60] = scores[-30:] = 5
    found = enrichment_test(scores, LABELS, [5.0])
    expected = stats.fisher_exact([[60, 140], [30, 270]], alternative="greater").pvalue
    assert np.exp(found.log_p[0]) == pytest.approx(expected)
    assert (found.positive_share[0], found.negative_share[0]) == (0.3, 0.1)


def test_the_threshold_is_found_between_sites_and_noise():
    scores = np.random.default_rng(0).normal(size=(500, 1)).astype(np.float32)
    scores[:60] += 20
    found = enrichment_test(scores, LABELS)
    assert (found.positive_share[0], found.negative_share[0]) == (0.3, 0)
    assert found.log_p[0] < -50


def test_choosing_the_threshold_does_not_inflate_significance():
    scores = np.random.default_rng(1).normal(size=(500, 2000)).astype(np.float32)
    assert 0.002 < (enrichment_test(scores, LABELS).log_p < np.log(0.05)).mean() < 0.05


def test_sequences_without_a_window_have_no_site():
    found = enrichment_test(np.full((500, 1), -np.inf, np.float32), LABELS)
    assert (found.log_p[0], found.positive_share[0]) == (0, 0)


def test_q_values_equal_scipys():
    p = np.random.default_rng(2).uniform(size=(3, 40)).round(1) ** 3 + 1e-9
    p = p.clip(max=1)
    q = np.exp(benjamini_hochberg(np.log(p)))
    np.testing.assert_allclose(q, stats.false_discovery_control(p, axis=1))
