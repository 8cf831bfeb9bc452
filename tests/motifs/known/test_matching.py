from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from cistrix.dna.motif import Motif
from cistrix.io.motifs.reader import load_motifs
from cistrix.motifs.known import tomtom
from cistrix.motifs.known.options import MatchOptions
from cistrix.workflows.match import match


@pytest.fixture(scope="module")
def ctcf():
    return next(motif for motif in load_motifs("jaspar") if motif.id == "MA0139.2")


def test_offset_and_strand_place_the_query_on_the_target(ctcf):
    part = Motif("part", "", ctcf.probabilities[3:13])
    overhang = Motif("overhang", "", np.vstack([np.full((4, 4), 0.25), ctcf.probabilities]))
    queries = [part, part.reverse_complement(), overhang]
    best = match(queries, options=MatchOptions(top=1))
    assert best[["query", "target_id", "offset", "overlap", "strand"]].to_numpy().tolist() == [
        ["part", ctcf.id, 3, 10, "+"],
        ["part", ctcf.id, 2, 10, "-"],
        ["overhang", ctcf.id, -4, 15, "+"],
    ]


def test_q_values_are_benjamini_hochberg_for_each_query(ctcf):
    table = match(
        [ctcf, load_motifs("jaspar")[0]], options=MatchOptions(q_value=1, min_similarity=0)
    )
    for _, rows in table.groupby("query"):
        assert len(rows) == 1019 and rows["p_value"].is_monotonic_increasing
        np.testing.assert_allclose(rows["q_value"], false_discovery_control(rows["p_value"]))


def test_a_small_database_borrows_its_null_but_lists_only_itself(ctcf):
    query = replace(ctcf, probabilities=0.7 * ctcf.probabilities[2:12] + 0.075)
    alone = match(query, database=[replace(ctcf, id="mine")])
    assert alone["target_id"].tolist() == ["mine"]
    in_jaspar = match(query).set_index("target_id")["p_value"][ctcf.id]
    assert np.log10(alone["p_value"][0]) == pytest.approx(np.log10(in_jaspar), abs=0.3)


def test_flat_columns_are_no_evidence():
    flat = np.full((20, 4), 0.25)
    assert match(flat, options=MatchOptions(min_similarity=0))["q_value"][0] < 1e-5
    assert match(flat).empty


def test_no_queries_give_an_empty_table():
    assert match([]).shape == (0, 8)


def plain_tomtom(query, targets):
    """The p-value of each target, from every shift and every draw of random columns."""
    strands = [(t, t[::-1, ::-1]) for t in targets]
    pool = np.concatenate([matrix for both in strands for matrix in both])

    def likeness(columns):
        return -np.linalg.norm(query[:, None] - columns, axis=2)

    medians = np.quantile(likeness(pool), 0.5, axis=1, method="lower", keepdims=True)
    lowest = np.floor((likeness(pool) - medians).min())
    scale = 100 // ((likeness(pool) - medians).max() - lowest)
    null = np.rint((likeness(pool) - medians) * scale)
    for both in strands:
        shifts = range(1 - len(query), len(both[0]))
        tables = [np.rint((likeness(matrix) - medians) * scale) for matrix in both]
        best = max(np.trace(table, shift) for table in tables for shift in shifts)
        below = 1.0
        for shift in shifts:
            draws = reduce(np.add.outer, null[max(-shift, 0) : len(both[0]) - shift])
            below *= (draws < best).mean()
        yield 1 - below**2


@settings(max_examples=25)
@given(
    st.integers(0, 2**32), st.integers(1, 4), st.lists(st.integers(1, 5), min_size=3, max_size=4)
)
def test_p_values_are_those_of_all_draws(seed, width, widths):
    rng = np.random.default_rng(seed)
    query, *targets = (rng.dirichlet([1] * 4, size) for size in (width, *widths))
    with pytest.MonkeyPatch.context() as patch:  # So fine that no two values share a bin.
        patch.setattr(tomtom, "_LEVELS", 5000)
        patch.setattr(tomtom, "_MEDIAN_BINS", 10**6)
        found = tomtom.Tomtom([Motif("", "", t) for t in targets]).align(Motif("", "", query))
    np.testing.assert_allclose(found.p_value, list(plain_tomtom(query, targets)), rtol=1e-9)
