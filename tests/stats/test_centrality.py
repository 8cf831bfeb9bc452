import numpy as np
import pytest

from cistrix.stats.centrality import CENTRAL_SHARES, centrality_test, site_offsets


def test_sites_in_the_middle_give_the_binomial_worked_by_hand():
    # 100 starts; the narrowest region holds 6 of them. The absent sites lie at the edge.
    starts = np.array([[50]] * 10 + [[0]] * 30)
    found = centrality_test(starts, starts > 0, np.full(40, 109), [10])
    assert np.exp(found.log_p[0]) == pytest.approx(0.06**10 * len(CENTRAL_SHARES), rel=1e-9, abs=0)
    assert (found.observed_share[0], found.expected_share[0]) == pytest.approx((1, 0.06))


def test_scattered_sites_in_ragged_sequences_are_not_central():
    rng = np.random.default_rng(0)
    lengths = rng.integers(12, 300, 300)
    starts = rng.integers(0, lengths[:, None] - 11, (300, 1000))
    found = centrality_test(starts, np.ones(starts.shape, bool), lengths, np.full(1000, 12))
    assert 0.002 < (found.log_p < np.log(0.05)).mean() < 0.05


def test_a_motif_without_sites_is_not_central():
    assert centrality_test(np.full((3, 1), -1), np.zeros((3, 1), bool), [5] * 3, [9]).log_p == [0]


def test_offsets_are_between_middles():
    assert site_offsets([[45, 0]], [101], [11, 10]).tolist() == [[0, -45.5]]


@pytest.mark.parametrize("mode", range(100, 160, 12))
def test_the_position_is_the_mode_wherever_the_regions_fall(mode):
    rng = np.random.default_rng(mode)
    starts = np.r_[rng.normal(mode, 25, 2000), rng.uniform(0, 390, 1000)].round().astype(int)
    found = centrality_test(
        starts[:, None], np.ones((3000, 1), bool), [400] * 3000, [10], stranded=True
    )
    assert found.position[0] == pytest.approx(mode - 195, abs=4)
