from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cistrix.core import threads
from cistrix.dna.sequences import Sequences
from cistrix.dna.shuffle import dinucleotide_shuffle


def shuffled(strings, seed=0):
    sequences = Sequences.from_strings(strings)
    return dinucleotide_shuffle(sequences, np.random.default_rng(seed)).strings()


def invariants(text):
    return text[:1], text[-1:], Counter(pairwise(text))


@given(st.lists(st.text("ACGTN", max_size=200)), st.integers(0, 99))
def test_ends_and_dinucleotide_counts_are_kept(strings, seed):
    assert list(map(invariants, shuffled(strings, seed))) == list(map(invariants, strings))


@pytest.mark.parametrize("text", ["AACAGCCA", "ACGACTAG", "ANAACNCG"])
def test_every_valid_shuffle_is_equally_likely(text):
    valid = {s for s in map("".join, set(permutations(text))) if invariants(s) == invariants(text)}
    counts = Counter(shuffled([text] * 20_000))
    assert set(counts) == valid and len(valid) > 3
    expected = 20_000 / len(valid)
    assert max(abs(count - expected) for count in counts.values()) < 4 * expected**0.5


def test_the_seed_fixes_the_result_whatever_the_threads(monkeypatch):
    strings = ["ACGTTGCAAGCTAGGATCCA" * 3] * 3000
    results = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "_limit", count)
        results.append(shuffled(strings))
    assert results[0] == results[1] != shuffled(strings, seed=1)
