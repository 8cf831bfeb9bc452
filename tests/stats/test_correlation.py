import numpy as np
import pytest
from scipy import stats

from cistrix.stats.correlation import pearson, pearson_interval, spearman


def test_correlations_equal_those_of_scipy_with_ties():
    first = np.random.default_rng(0).integers(5, size=50)
    second = first + np.random.default_rng(1).integers(9, size=50)
    assert pearson(first, second) == pytest.approx(stats.pearsonr(first, second).statistic)
    assert spearman(first, second) == pytest.approx(stats.spearmanr(first, second).statistic)
    assert pearson(first, np.full(50, 0.1)) == 0


def test_the_interval_covers_the_truth_when_rows_come_in_copies():
    rng, groups, covered = np.random.default_rng(2), np.arange(600) // 3, []
    for _ in range(400):
        first, noise = rng.normal(size=(2, 200))[:, groups]
        low, high = pearson_interval(first, 0.6 * first + 0.8 * noise, groups)
        covered.append(low < 0.6 < high)
    assert 0.92 < np.mean(covered) < 0.98
