from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize

from cistrix.binding.ensemble.blend import fit_blend
from cistrix.binding.ensemble.features import Composition, MotifBank, by_blocks
from cistrix.binding.ensemble.losses import LogLoss, SquaredLoss
from cistrix.binding.ensemble.machine import FeatureKernel, _line_minimum, fit_dual
from cistrix.binding.ensemble.seeds import as_filter, motif_seeds, word_seeds
from cistrix.binding.ensemble.words import (
    PositionKernel,
    StrandKernel,
    WordKernel,
    bell,
    word_scores,
)
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences, decode, encode


def random_strings(rng, lengths):
    return ["".join(rng.choice(list("ACGT"), length)) for length in lengths]


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def gapped_kmers(text, length, bases):
    """Counts of each gapped k-mer on both strands, and the number of words they come from."""
    patterns = list(combinations(range(length), bases))
    counts, words = np.zeros((len(patterns), *[4] * bases)), 0
    for strand in map(encode, (text, other_strand(text))):
        for start in range(len(strand) - length + 1):
            word = strand[start : start + length]
            if 4 not in word:
                words += 1
                for index, pattern in enumerate(patterns):
                    counts[(index, *word[list(pattern)])] += 1
    return counts.ravel(), words


@pytest.mark.parametrize(("length", "bases"), [(2, 2), (3, 2), (6, 3), (7, 5), (4, 4)])
def test_word_kernel_is_the_product_of_gapped_kmer_counts(length, bases):
    rng = np.random.default_rng(1)
    strings = [*random_strings(rng, [20, 31, 12, 40]), "ACGTTGCANNACGGTCATTG", "CA" * 12]
    counts, words = map(
        np.array, zip(*(gapped_kmers(s, length, bases) for s in strings), strict=True)
    )
    scale = np.array([1 / np.linalg.norm(gapped_kmers(text, 8, 8)[0]) for text in strings])
    counts, words = counts * scale[:, None], words * scale
    centred = counts - np.outer(words, counts.sum(axis=0) / words.sum())
    own_product = len(list(combinations(range(length), bases))) * (1 - 0.25**bases)
    expected = 1.5 * centred @ centred.T / own_product

    sequences = Sequences.from_strings(strings)
    kernel = WordKernel(sequences, length, {bases: 1.5})
    units = np.eye(len(strings), dtype=np.float32)
    np.testing.assert_allclose([kernel.times(unit) for unit in units], expected, atol=1e-4)
    from_tables = [word_scores(kernel.table(unit), sequences) for unit in units]
    np.testing.assert_allclose(from_tables, expected, atol=1e-4)


def test_central_kernel_tells_positions_apart_where_the_plain_one_does_not():
    placed = ["N" * left + "GATTACAG" + "N" * (22 - left) for left in (11, 11, 9)]
    sequences = Sequences.from_strings([*placed, "N" * 11 + "CCGCGCAT" + "N" * 11])
    dual = np.array([1, 0, 0, -1], np.float32)
    plain = WordKernel(sequences, 5, {4: 1.0}).times(dual)
    central = WordKernel(sequences, 5, {4: 1.0}, bell(6)).times(dual)
    assert plain[2] == pytest.approx(plain[1], rel=1e-4)
    assert central[1] > 0 and central[2] < central[1] / 5


def test_dual_fit_finds_the_penalised_optimum():
    rng = np.random.default_rng(2)
    features = rng.normal(size=(300, 12)).astype(np.float32)
    labels = features[:, 0] - features[:, 1] + rng.logistic(size=300) > 1
    used = np.arange(300) % 4 / 2
    centred = features - features.mean(axis=0)
    scaled = centred * (2 / (centred**2).sum(axis=1).mean()) ** 0.5
    design = np.column_stack([scaled, np.full(300, 0.1**0.5)])
    prior = np.log(used[labels].sum() / used[~labels].sum())

    def loss(weights):
        logits = prior + design @ weights
        return (np.logaddexp(0, logits) - labels * logits) @ used + weights @ weights / 2

    kernel = FeatureKernel(features, 2.0)
    dual, intercept, logits = fit_dual([kernel], LogLoss(), labels * 1.0, used)
    np.testing.assert_allclose(logits, prior + design @ minimize(loss, np.zeros(13)).x, atol=0.05)
    np.testing.assert_allclose(intercept + centred @ kernel.weights(dual), logits, atol=1e-3)
    assert not dual[used == 0].any()


@pytest.mark.parametrize("warm", [False, True])
def test_the_squared_loss_gives_ridge_regression_from_any_start(warm):
    rng = np.random.default_rng(8)
    features = rng.normal(size=(5000, 12)).astype(np.float32)
    values, used = features[:, 0] + rng.normal(size=5000) + 3, np.arange(5000) < 200
    centred = features - features.mean(axis=0)
    scaled = centred * (0.1 / (centred**2).sum(axis=1).mean()) ** 0.5
    design, mean = np.column_stack([scaled, np.full(5000, 0.1**0.5)]), values[used].mean()
    seen = design[used]
    weights = np.linalg.solve(seen.T @ seen + np.eye(13), seen.T @ (values[used] - mean))
    start = (rng.normal(size=5000) * used).astype(np.float32) if warm else None
    fit = fit_dual([FeatureKernel(features, 0.1)], SquaredLoss(), values, used, start)
    np.testing.assert_allclose(fit.logits, mean + design @ weights, atol=0.02)


def test_strand_and_position_kernels_see_nothing_else():
    word, other = "GATTACAG", "CTGTAATC"
    placed = [(word, 2), (other, 30), (word, 30), (other, 2)]
    sequences = Sequences.from_strings(["N" * at + w + "N" * (32 - at) for w, at in placed])
    strand, position = np.array([[1, -1, 1, -1], [1, 1, -1, -1]], np.float32)
    middle = np.array([1, -1, -1, 1], np.float32)
    by_strand = StrandKernel(sequences, 5, {4: 1.0})
    assert (by_strand.times(strand) * strand > 0.1).all()
    np.testing.assert_allclose(by_strand.times(position), 0, atol=1e-5)
    np.testing.assert_allclose(by_strand.times(middle), 0, atol=1e-5)
    by_position = PositionKernel(sequences, 5, {4: 1.0}, both=True)
    assert (by_position.times(position) * position > 0.1).all()
    np.testing.assert_allclose(by_position.times(strand), 0, atol=1e-5)


@pytest.mark.parametrize("loss", [LogLoss(), SquaredLoss()])
@pytest.mark.parametrize("scales", [(1, 1), (30, 0.2), (1, -1), (-1, -1), (1, 0)])
def test_the_blend_is_the_bounded_optimum(loss, scales):
    rng = np.random.default_rng(9)
    truth, weights = rng.normal(size=500), rng.uniform(0.5, 1, 500)
    columns = np.c_[(truth[:, None] + rng.normal(0, 0.5, (500, 2))) * scales, np.ones(500)]
    targets = 1.0 * (2 * truth + rng.logistic(size=500) > 1)

    def penalised(w):
        return loss.value(columns @ w, targets) @ weights + np.square(w - [0.5, 0.5, 0]).sum() / 2

    best = minimize(penalised, [0.1, 0.1, 0], bounds=[(0.05, None), (0.05, None), (None, None)])
    np.testing.assert_allclose(fit_blend(columns, targets, weights, loss), best.x, atol=2e-3)


def test_line_search_finds_the_minimum_where_plain_newton_steps_swing():
    logits, change, labels = np.full(2, -5.0), np.ones(2), np.array([True, False])
    steps = np.linspace(0, 10, 10_001)
    loss = 2 * np.logaddexp(0, steps - 5) - (steps - 5) + 0.001 * steps**2 / 2
    found = _line_minimum(LogLoss(), logits, change, labels * 1.0, np.ones(2), 0.0, 0.001)
    assert found == pytest.approx(steps[loss.argmin()], abs=0.005)


def test_known_motifs_score_either_strand_and_never_across_n():
    motifs = [Motif(word, word, np.eye(4)[encode(word)]) for word in ("GATTACAGG", "CCCGA")]
    sequences = Sequences.from_strings(["TTGATTACAGGT", "TTCGGGTT", "TTGATTNCAGGT", "CC"])
    per_base = np.log2(4 * 1.005 / 1.02)
    expected = np.zeros((4, 2))
    expected[0, 1], expected[1, 0] = (9 * per_base - 3) ** 2, (5 * per_base - 3) ** 2
    np.testing.assert_allclose(MotifBank.of(motifs).hits(sequences), expected, rtol=1e-5)


def test_waves_approximate_a_gaussian_kernel_on_composition():
    rng = np.random.default_rng(3)
    sequences = Sequences.from_strings(random_strings(rng, [60] * 8))
    composition = Composition.of(sequences, 20_000, rng)
    standard = composition.standard(sequences)
    weighted = standard * np.repeat([1 / 2, 1 / 4, 1 / 8], [2, 10, 32]) * 0.7
    expected = np.exp(-((weighted[:, None] - weighted) ** 2).sum(axis=2) / 2)
    fourier_features = composition.fourier_features(standard)
    np.testing.assert_allclose(
        2 * fourier_features @ fourier_features.T / 20_000, expected, atol=0.03
    )


def test_blocks_keep_rows_in_order():
    lengths = np.random.default_rng(4).integers(0, 200, 5000)
    sequences = Sequences.from_strings(["A" * length for length in lengths])
    np.testing.assert_array_equal(
        by_blocks(lambda s: s.lengths[:, None], sequences, 1)[:, 0], lengths
    )


def test_motif_seeds_pass_over_a_copy_of_the_first_choice():
    rng = np.random.default_rng(6)
    hits = rng.normal(size=(2000, 10)).astype(np.float32)
    labels = 2 * hits[:, 3] - hits[:, 7] + rng.normal(size=2000) > 0
    hits[:, 5] = hits[:, 3] + 0.3 * rng.normal(size=2000)
    assert motif_seeds(hits, labels, 2) == [3, 7]


def test_word_seeds_come_from_the_used_rows_alone():
    strings = random_strings(np.random.default_rng(7), [30] * 400)
    labels, used = np.arange(400) % 2 == 1, np.arange(400) < 100
    for row in np.flatnonzero(labels):
        strings[row] = (
            strings[row][:10] + ("GATTACA" if used[row] else "CCGCTAG") + strings[row][17:]
        )
    seeds = word_seeds(Sequences.from_strings(strings), labels, used, 3)
    words = [decode(seed.argmax(axis=1).astype(np.uint8)) for seed in seeds]
    assert len(words) == 3 and words[0] in ("GATTACA", "TGTAATC")
    assert not {"CCGCTAG", "CTAGCGG"} & set(words)


def test_a_wide_matrix_is_cut_to_its_strongest_columns():
    matrix = np.zeros((12, 4), np.float32)
    matrix[6:9] = np.eye(4)[[2, 0, 3]]
    cut = as_filter(matrix, 3)
    assert cut.argmax(axis=1).tolist() == [2, 0, 3]
    assert np.linalg.norm(cut) == pytest.approx(1)
