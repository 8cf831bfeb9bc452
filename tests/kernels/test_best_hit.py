import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cistrix.core.threads import set_threads
from cistrix.dna.sequences import offsets_of
from cistrix.kernels.best_hit import best_hits, best_hits_gradient
from cistrix.kernels.rough_best_hit import RoughFilters


def plain_best_hits(sequences, weights, widths):
    score = np.full((len(sequences), len(weights)), -np.inf)
    position = np.full(score.shape, -1)
    for i, bases in enumerate(sequences):
        for f, width in enumerate(widths):
            if len(bases) >= width:
                windows = np.lib.stride_tricks.sliding_window_view(bases, width)
                scores = weights[f, np.arange(width), windows].sum(axis=1)
                score[i, f], position[i, f] = scores.max(), scores.argmax()
    return score, position


def draw_case(seed, lengths, filters, width):
    """Whole-number weights add exactly, so that ties are real and the first must win."""
    rng = np.random.default_rng(seed)
    offsets = offsets_of(lengths)
    codes = rng.choice(5, offsets[-1], p=[0.24, 0.24, 0.24, 0.24, 0.04]).astype(np.uint8)
    weights = rng.integers(-9, 10, (filters, width, 5)).astype(np.float32)
    return rng, codes, offsets, weights


cases = {
    "seed": st.integers(0, 2**32),
    "lengths": st.lists(st.integers(0, 200) | st.integers(2040, 4200), min_size=1, max_size=6),
    "filters": st.integers(1, 35),
    "width": st.integers(1, 40),
}


@given(ragged=st.booleans(), **cases)
def test_best_hits_equal_brute_force(ragged, seed, lengths, filters, width):
    rng, codes, offsets, weights = draw_case(seed, lengths, filters, width)
    widths = rng.integers(1, width + 1, filters) if ragged else np.full(filters, width)
    found = best_hits(codes, offsets[:-1], offsets[1:], weights, widths if ragged else None)
    expected = plain_best_hits(np.split(codes, offsets[1:-1]), weights, widths)
    np.testing.assert_array_equal(found, expected)


@given(**cases | {"filters": st.integers(1, 70), "width": st.integers(1, 20)})
def test_rough_scores_are_within_their_rounding(seed, lengths, filters, width):
    rng, codes, offsets, weights = draw_case(seed, lengths, filters, width)
    weights[..., 4], widths = -1e6, rng.integers(1, width + 1, filters)
    found = RoughFilters(weights, widths).best_scores(codes, offsets[:-1], offsets[1:])
    expected = plain_best_hits(np.split(codes, offsets[1:-1]), weights, widths)[0].clip(0)
    highest = (weights.max(axis=2) * (np.arange(width) < widths[:, None])).sum(axis=1).clip(0)
    assert (np.abs(found - expected) <= -(-widths // 3) * highest / 510 + 1e-4).all()


@given(**cases)
def test_gradient_counts_the_bases_of_best_windows(seed, lengths, filters, width):
    rng, codes, offsets, weights = draw_case(seed, lengths, filters, width)
    _, position = best_hits(codes, offsets[:-1], offsets[1:], weights)
    gradient = rng.integers(-5, 6, position.shape).astype(np.float32)
    expected = np.zeros_like(weights)
    for i, f in np.argwhere(position >= 0):
        start = offsets[i] + position[i, f]
        expected[f, np.arange(width), codes[start : start + width]] += gradient[i, f]
    found = best_hits_gradient(codes, offsets[:-1], position, gradient, width)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("threads", [1, 2])
def test_many_sequences_cross_batches_and_threads(threads):
    lengths = [*np.random.default_rng(0).integers(0, 300, 1500), 70_000]
    _, codes, offsets, weights = draw_case(1, lengths, 17, 24)
    set_threads(threads)
    found = best_hits(codes, offsets[:-1], offsets[1:], weights)
    expected = plain_best_hits(np.split(codes, offsets[1:-1]), weights[-2:], [24, 24])
    np.testing.assert_array_equal(np.array(found)[:, :, -2:], expected)
