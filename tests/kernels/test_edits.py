import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from cistrix.dna.sequences import Sequences
from cistrix.kernels.edits import DRAW_LIMIT, apply_edits, edit_budget


def views_of(strings, seed):
    sequences = Sequences.from_strings(strings)
    shape = len(strings), edit_budget(max(map(len, strings))), 3
    draws = np.random.default_rng(seed).integers(DRAW_LIMIT, size=shape, dtype=np.int32)
    codes, starts = np.empty_like(sequences.codes), sequences.starts
    apply_edits(sequences.codes, starts, sequences.stops, draws, codes, starts)
    return Sequences(codes, sequences.offsets, sequences.names).strings(), draws


def plain_view(string, draws):
    view = list(string)
    for choice, at, to in draws[: edit_budget(len(view))]:
        letter, kind, at, to = choice // 3, choice % 3, at % len(view), to % len(view)
        if kind == 0 and view[at] != "N":
            view[at] = "ACGT"[("ACGT".index(view[at]) + 1 + letter % 3) % 4]
        elif kind == 1:
            view[at] = "N"
        elif kind == 2:
            del view[at]
            view.insert(to, "ACGT"[letter % 4])
    return "".join(view)


def dna(letters):
    return st.integers(1, 300).flatmap(lambda n: st.text(letters, min_size=n, max_size=n))


@given(st.lists(dna("ACGTN"), min_size=1, max_size=4), st.integers(0, 999))
def test_views_equal_edits_made_on_a_list(strings, seed):
    views, draws = views_of(strings, seed)
    assert views == [plain_view(*pair) for pair in zip(strings, draws, strict=True)]


@given(dna("ACGT"), st.integers(0, 999))
def test_two_views_are_over_90_percent_similar(string, seed):
    views, _ = views_of([string] * 60, seed)
    for one, other in zip(views[::2], views[1::2], strict=True):
        assert len(one) == len(other) == len(string)
        assert 10 * LCSseq.similarity(one, other.replace("N", "x")) > 9 * len(string)


def test_the_budget_is_the_most_that_keeps_the_guarantee():
    assert edit_budget(101) == 5
    for length in range(1, 2000):
        edits = edit_budget(length)
        assert 10 * (length - 2 * edits) > 9 * length >= 10 * (length - 2 * edits - 2)
