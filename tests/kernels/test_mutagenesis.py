import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from cistrix.kernels.mutagenesis import MutantScanner


def plain_best(bases, weights):
    width = weights.shape[1]
    windows = [bases[p : p + width] for p in range(len(bases) - width + 1)]
    scores = [weights[:, np.arange(width), window].sum(axis=1) for window in windows]
    return np.max([np.full(len(weights), -np.inf), *scores], axis=0)


@given(st.lists(st.integers(0, 30), max_size=3), st.integers(1, 35), st.integers(1, 26))
@example([0, 24, 23], 16, 24)
@example([131], 3, 120)
def test_equals_scoring_each_mutant(lengths, filters, width):
    rng = np.random.default_rng([filters, width, *lengths])
    weights = rng.normal(size=(filters, width, 5)).astype(np.float32)
    offsets = 2 + np.cumsum([0, *lengths])
    codes = rng.integers(0, 5, offsets[-1] + 3, dtype=np.uint8)
    expected = []
    for start, length in zip(offsets, lengths, strict=False):
        bases = codes[start : start + length]
        for at in range(length):
            for base in sorted({0, 1, 2, 3} - {bases[at]}):
                expected.append(plain_best(np.r_[bases[:at], base, bases[at + 1 :]], weights))
    found = MutantScanner(weights).best_hits(codes, offsets)
    np.testing.assert_allclose(found, np.reshape(expected, (-1, filters)), atol=1e-4)
