import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cistrix.dna.sequences import Sequences
from cistrix.kernels.mutants import Mutants
from cistrix.kernels.word_table import add_words, count_words, equal_word_pairs, read_words

STRINGS = st.lists(st.text("ACGTACGTACGTN", max_size=30), min_size=1, max_size=5)
LENGTHS = st.integers(1, 5)
SLOTS = st.sampled_from([1, 3, 9, 41])


def plain_counts(text, length, slots, both=True):
    counts = np.zeros((slots, 4**length))
    for strand in (text, text[::-1].translate(str.maketrans("ACGT", "TGCA")))[: 1 + both]:
        for start in range(len(strand) - length + 1):
            word = strand[start : start + length]
            slot = 0 if slots == 1 else start - (len(strand) - length) // 2 + slots // 2
            if "N" not in word and 0 <= slot < slots:
                counts[slot, int(word.translate(str.maketrans("ACGT", "0123")), 4)] += 1
    return counts


@given(STRINGS, LENGTHS, SLOTS, st.booleans())
def test_reading_sums_the_values_of_words(strings, length, slots, both):
    sequences = Sequences.from_strings(strings)
    table = np.random.default_rng(0).normal(size=(slots, 4**length)).astype(np.float32)
    expected = [(plain_counts(text, length, slots, both) * table).sum() for text in strings]
    found = read_words(sequences.codes, sequences.offsets, length, table, both=both)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(STRINGS, LENGTHS, SLOTS, st.booleans())
def test_adding_gives_weighted_counts(strings, length, slots, both):
    sequences = Sequences.from_strings(strings)
    amounts = np.array([2, 0, -3, 1, 5][: len(strings)], np.float32)
    table = np.ones((slots, 4**length), np.float32)
    add_words(sequences.codes, sequences.offsets, length, amounts, table, both)
    counts = [plain_counts(text, length, slots, both) for text in strings]
    np.testing.assert_array_equal(table, 1 + np.tensordot(amounts, counts, 1))


@given(STRINGS, LENGTHS)
def test_counts_cover_both_strands(strings, length):
    sequences = Sequences.from_strings(strings)
    expected = [plain_counts(text, length, 1)[0] for text in strings]
    np.testing.assert_array_equal(count_words(sequences.codes, sequences.offsets, length), expected)


@given(STRINGS, LENGTHS)
def test_equal_pairs_are_squared_counts(strings, length):
    sequences = Sequences.from_strings(strings)
    expected = [(plain_counts(text, length, 1) ** 2).sum() for text in strings]
    assert equal_word_pairs(sequences.codes, sequences.offsets, length).tolist() == expected


@given(STRINGS, LENGTHS, SLOTS)
def test_mutants_equal_those_that_are_written_out(strings, length, slots):
    changes = [(i, at, b) for i, s in enumerate(strings) for at in range(len(s)) for b in range(5)]
    mutants = Mutants.of(len(strings), *zip(*changes, strict=True))
    texts = [strings[i][:at] + "ACGTN"[b] + strings[i][at + 1 :] for i, at, b in changes]
    own, written = Sequences.from_strings(strings), Sequences.from_strings(strings + texts)
    table = np.random.default_rng(0).normal(size=(slots, 4**length)).astype(np.float32)
    for function, more in ((read_words, [table]), (count_words, []), (equal_word_pairs, [])):
        found = function(own.codes, own.offsets, length, *more, mutants)
        expected = function(written.codes, written.offsets, length, *more)
        np.testing.assert_allclose(found, expected, atol=1e-5)
