from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cistrix.datasets.genome_folds import GenomeFolds
from cistrix.datasets.sites import matched_pairs
from cistrix.dna.intervals import Intervals


def spans(rng, n, longest):
    start = rng.integers(0, 3000 - longest, n)
    return Intervals.of(rng.choice(["a", "b"], n), start, start + rng.integers(1, longest, n))


@given(st.integers(0, 1000), st.integers(1, 300), st.integers(0, 30))
def test_a_place_is_apart_from_a_fold_if_no_base_nearby_is_in_it(seed, peaks, margin):
    rng, genome = np.random.default_rng(seed), SimpleNamespace(lengths={"a": 3000, "b": 3000})
    folds, places = GenomeFolds.around(spans(rng, peaks, 10), genome, 5, rng), spans(rng, 30, 50)
    for row, apart in enumerate(folds.apart_from(2, places, margin)):
        bases = np.arange(places.start[row] - margin, places.end[row] + margin)
        found = folds.of(Intervals.of([places.chrom[row]] * len(bases), bases, bases + 1))
        assert apart == (2 not in found)


@given(st.integers(0, 1000))
def test_every_pair_that_can_be_made_is_made_once(seed):
    rng = np.random.default_rng(seed)
    terms, labels, sides = rng.integers(4, size=(200, 2)), rng.random(200) < 0.4, np.arange(200) % 2
    bound, unbound = matched_pairs(terms.astype(float), labels, sides, rng).T
    cell = 16 * sides + terms @ [4, 1]
    assert labels[bound].all() and not labels[unbound].any()
    assert (cell[bound] == cell[unbound]).all()
    possible = np.minimum(*(np.bincount(cell[side], minlength=32) for side in (labels, ~labels)))
    assert len({*bound}) == len({*unbound}) == len(bound) == possible.sum()
