import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from cistrix.core.threads import set_threads
from cistrix.dna.sequences import Sequences
from cistrix.dna.similarity import pair_similarity


def needleman_wunsch(a, b, match_n):
    """Equations 1 to 3 of the paper, cell by cell."""
    above = [0] * (len(b) + 1)
    for x in a:
        row = [0]
        for q, y in enumerate(b):
            match = x == y and (match_n or x != "N")
            row.append(max(above[q] + match, above[q + 1], row[q]))
        above = row
    return above[-1] / max(len(a), len(b), 1)


@st.composite
def dna(draw):
    """Lengths around the ends of limbs, and long runs, whose carries cross whole limbs."""
    length = draw(st.sampled_from([0, 1, 62, 63, 64, 101, 126, 127, 129, 190]) | st.integers(0, 40))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    letters = rng.choice(list(draw(st.sampled_from(["ACGT", "ACGTN", "AN", "A"]))), length)
    return "".join(letters.repeat(draw(st.sampled_from([1, 1, 70])))[:length])


@given(st.lists(dna(), max_size=4), st.booleans())
def test_similarity_equals_the_recurrence(strings, match_n):
    expected = [[needleman_wunsch(a, b, match_n) for b in strings] for a in strings]
    found = pair_similarity(Sequences.from_strings(strings), match_n=match_n)
    assert found.tolist() == np.array(expected, np.float32).tolist()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("n", "longest"), [(32, 101), (99, 126), (70, 700)])
def test_many_sequences_agree_with_rapidfuzz(n, longest, threads):
    rng = np.random.default_rng(n)
    lengths = rng.integers(1, longest + 1, n)
    strings = ["".join(rng.choice(list("ACGTN"), length)) for length in lengths]
    unmatched = [string.replace("N", "x") for string in strings]
    expected = cdist(strings, unmatched, scorer=LCSseq.similarity) / np.maximum.outer(
        *[lengths] * 2
    )
    set_threads(threads)
    found = pair_similarity(Sequences.from_strings(strings))
    set_threads(None)
    np.testing.assert_array_equal(found, expected.astype(np.float32))
