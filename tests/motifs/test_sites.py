import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cistrix.dna.sequences import Sequences
from cistrix.motifs.sites import best_matrix_sites


@given(
    st.lists(st.text("ACGTACGTN", max_size=40), min_size=1, max_size=5),
    st.lists(st.integers(1, 12), min_size=1, max_size=10),
    st.integers(0, 2**32),
)
def test_best_sites_equal_brute_force(strings, widths, seed):
    rng = np.random.default_rng(seed)
    matrices = [rng.integers(-9, 10, (width, 4)).astype(float) for width in widths]
    sites = best_matrix_sites(matrices, Sequences.from_strings(strings))
    for i, string in enumerate(strings):
        for m, matrix in enumerate(matrices):
            scores = {(-1, False): -np.inf}
            for reverse, strand in ((False, matrix), (True, matrix[::-1, ::-1])):
                for p in range(len(string) - len(matrix) + 1):
                    if "N" not in (word := string[p : p + len(matrix)]):
                        columns = ["ACGT".index(base) for base in word]
                        scores[p, reverse] = strand[range(len(word)), columns].sum()
            start, reverse = max(scores, key=scores.get)
            assert (sites.score[i, m], sites.start[i, m]) == (scores[start, reverse], start)
            assert start < 0 or sites.reverse[i, m] == reverse
