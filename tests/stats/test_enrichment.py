import numpy as np
import pytest
from scipy import stats

from cistrix.stats.enrichment import benjamini_hochberg, enrichment_test, quantile_thresholds

LABELS, ALIKE = np.arange(500) < 200, np.zeros(500, np.int64)


def at_best_threshold(scores):
    return enrichment_test(scores, LABELS, ALIKE, quantile_thresholds(scores, -9))


def test_a_given_threshold_is_fishers_test():
    scores = np.zeros((500, 1), np.float32)
    scores[:60] = scores[-30:] = 5
    found = enrichment_test(scores, LABELS, ALIKE, [5.0])
    expected = stats.fisher_exact([[60, 140], [30, 270]], alternative="greater").pvalue
    assert np.exp(found.log_p[0]) == pytest.approx(expected, rel=0.01)
    assert (found.positive_share[0], found.negative_share[0]) == (0.3, 0.1)


def test_the_threshold_is_found_between_sites_and_noise():
    scores = np.random.default_rng(0).normal(size=(500, 1)).astype(np.float32)
    scores[:60] += 20
    found = at_best_threshold(scores)
    assert (found.positive_share[0], found.negative_share[0]) == (0.3, 0)
    assert found.log_p[0] < -50


def test_choosing_the_threshold_does_not_inflate_significance():
    scores = np.random.default_rng(1).normal(size=(500, 2000)).astype(np.float32)
    assert 0.002 < (at_best_threshold(scores).log_p < np.log(0.05)).mean() < 0.05


def test_sequences_without_a_window_have_no_site():
    found = at_best_threshold(np.full((500, 1), -np.inf, np.float32))
    assert (found.log_p[0], found.positive_share[0]) == (0, 0)


def test_a_difference_between_strata_is_no_enrichment():
    strata = np.repeat([1, 0, 1, 0], [160, 40, 60, 240])
    scores = (np.arange(500) % np.where(strata, 2, 10) == 0).astype(np.float32)[:, None]
    crude, adjusted = (enrichment_test(scores, LABELS, s, [1.0]) for s in (ALIKE, strata))
    assert crude.log_p[0] < -15 and crude.fold[0] > 2
    assert adjusted.log_p[0] > -1 and adjusted.fold[0] == pytest.approx(1, abs=0.02)


def test_q_values_equal_scipys():
    p = np.random.default_rng(2).uniform(size=(3, 40)).round(1) ** 3 + 1e-9
    p = p.clip(max=1)
    q = np.exp(benjamini_hochberg(np.log(p)))
    np.testing.assert_allclose(q, stats.false_discovery_control(p, axis=1))
