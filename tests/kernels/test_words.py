import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from cistrix.dna.sequences import Sequences
from cistrix.kernels.words import join_equal, sequence_hashes, word_hashes

dna = st.lists(st.text("ACGTACGTN", max_size=30), max_size=8)


def canonical(word):
    return min(word, word.translate(str.maketrans("ACGT", "TGCA"))[::-1])


def same_partition(one, other):
    return len(set(one)) == len(set(other)) == len(set(zip(one, other, strict=True)))


@given(dna, st.integers(1, 6))
def test_words_hash_alike_only_if_equal_on_some_strand(strings, length):
    sequences = Sequences.from_strings(strings)
    words = [(i, s[p : p + length]) for i, s in enumerate(strings) for p in range(len(s))]
    words = [(i, word) for i, word in words if len(word) == length and "N" not in word]
    hashes, rows = word_hashes(sequences.codes, sequences.offsets, length)
    assert rows.tolist() == [i for i, _ in words]
    assert same_partition(hashes.tolist(), [canonical(word) for _, word in words])


@given(dna)
def test_sequences_hash_alike_only_if_equal_on_some_strand(strings):
    strings += [canonical(s) for s in strings]
    sequences = Sequences.from_strings(strings)
    hashes = sequence_hashes(sequences.codes, sequences.offsets)
    assert same_partition(hashes.tolist(), [canonical(s) for s in strings])


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1, max_size=40))
def test_joining_gives_connected_components(links):
    rows, keys = np.array(links).T
    parent = np.arange(20)
    join_equal(parent, keys.astype(np.uint64), rows.astype(np.int32))
    graph = coo_matrix((np.ones(len(rows)), (rows, keys + 20)), shape=(40, 40))
    assert same_partition(parent.tolist(), connected_components(graph)[1][:20].tolist())
