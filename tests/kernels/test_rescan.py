import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cistrix.kernels.best_hit import best_hits
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.rescan import Rescanner, SiteRescanner


def related_sequences(rng, longest):
    """Stretches of one chromosome, some with substitutions and some placed wrongly."""
    chromosome = rng.integers(0, 5, 2 * longest + 10, dtype=np.uint8)
    origins, pieces = rng.integers(0, longest + 10, 12), []
    for origin in origins:
        piece = chromosome[origin : origin + rng.integers(longest + 1)].copy()
        changed = rng.random(len(piece)) < rng.choice([0, 0.02])
        piece[changed] = rng.integers(0, 5, changed.sum())
        pieces.append(piece)
    origins += rng.integers(-99, 99, 12) * (rng.random(12) < 0.1) - longest
    return np.concatenate(pieces), np.cumsum([0, *map(len, pieces)]), origins


@settings(max_examples=150)
@given(st.integers(0, 150), st.integers(1, 35), st.integers(1, 26), st.integers(0, 99))
def test_equals_scanning_each_sequence_afresh(longest, filters, width, seed):
    rng = np.random.default_rng([longest, filters, width, seed])
    weights, widths = rng.normal(size=(filters, width, 5)), rng.integers(1, width + 1, filters)
    codes, offsets, origins = related_sequences(rng, longest)
    expected, _ = best_hits(codes, offsets[:-1], offsets[1:], weights, widths)
    for given_origins in (origins, None):
        found = Rescanner(weights, widths).best_scores(codes, offsets, given_origins)
        np.testing.assert_array_equal(found[:, 0], expected)


@given(st.integers(1, 40), st.integers(0, 99))
def test_a_motif_scores_the_square_of_its_better_strand(motifs, seed):
    rng = np.random.default_rng([motifs, seed])
    weights, widths = rng.normal(size=(2 * motifs, 9, 5)), rng.integers(1, 10, motifs).repeat(2)
    codes, offsets, origins = related_sequences(rng, 30)
    best, _ = best_hits(codes, offsets[:-1], offsets[1:], weights, widths)
    found = SiteRescanner(weights, widths).best_scores(codes, offsets, origins)[:, 0]
    np.testing.assert_array_equal(found, best.reshape(12, motifs, 2).max(axis=2).clip(min=0) ** 2)


@given(st.integers(0, 90), st.integers(1, 20), st.integers(0, 99))
def test_each_part_has_the_best_of_its_own_windows(longest, width, seed):
    rng = np.random.default_rng([longest, width, seed])
    weights = rng.normal(size=(3, width, 5))
    codes, offsets, origins = related_sequences(rng, longest)
    edges = np.sort(rng.integers(0, np.diff(offsets)[:, None] + 1, (12, 4)))
    found = Rescanner(weights).best_scores(codes, offsets, origins, edges)
    for row, part in np.ndindex(12, 3):
        bases = codes[offsets[row] : offsets[row + 1]]
        starts = range(edges[row, part], min(edges[row, part + 1], len(bases) - width + 1))
        scores = [weights[:, range(width), bases[p : p + width]].sum(axis=1) for p in starts]
        np.testing.assert_allclose(
            found[row, part], np.max([[-np.inf] * 3, *scores], axis=0), atol=1e-4
        )


@settings(max_examples=100)
@given(st.integers(1, 90), st.integers(1, 26), st.integers(1, 5), st.integers(0, 99))
def test_mutants_equal_those_that_are_written_out(longest, width, parts, seed):
    rng = np.random.default_rng([longest, width, parts, seed])
    scanner = Rescanner(rng.normal(size=(20, width, 5)), rng.integers(1, width + 1, 20))
    codes, offsets, origins = related_sequences(rng, longest)
    edges = np.sort(rng.integers(0, np.diff(offsets)[:, None] + 1, (12, parts + 1)))
    places = np.sort(rng.integers(len(codes) or 1, size=rng.integers(2 * len(codes) + 1)))
    rows, bases = np.searchsorted(offsets, places, "right") - 1, rng.integers(0, 5, len(places))
    mutants = Mutants.of(12, rows, places - offsets[rows], bases)
    pieces = np.split(codes, offsets[1:-1])
    for row, at, base in zip(rows, mutants.at, bases, strict=True):
        pieces.append(np.r_[pieces[row][:at], base, pieces[row][at + 1 :]])
    written = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)])
    expected = scanner.best_scores(*written, edges=np.vstack([edges, edges[rows]]))
    found = scanner.best_scores(codes, offsets, origins, edges, mutants)
    np.testing.assert_allclose(found, expected, atol=1e-4)
