"""Negatives for a list of loops: the loops' own anchors, joined anew at the loops' distances."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from cistrix.core.progress import track
from cistrix.dna.axis import chromosome_of
from cistrix.dna.batches import Rows
from cistrix.pairs.data.pairs import LOOP_RADIUS

_STRETCH = np.array([[0.9], [1.1]])
"""A negative's least and greatest distance, as shares of that of the loop it is drawn for."""
_TRIES = 200
"""For each loop and round. In a sparse list, most tries meet no second anchor."""
_LEAST_YIELD = 300
"""A round ends early when fewer than one try in so many succeeds, which spares long lists."""
_CLASSES, _LEAST_CLASS = 10, 20
"""The most classes of distance, and the fewest loops in one."""
_STRAY_SHARE = 0.1
"""A list counts as written in order along the chromosome if no more of it runs the other way."""
_APART = 2**61
"""Moves anchors along the axis, as if onto chromosomes of their own."""


def draw_negatives(
    loops: NDArray[np.int64], per_loop: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The ``(n, 2)`` loops that can be matched, and up to ``per_loop`` negatives for each.

    Loops lie within chromosomes. Short pairs of anchors are scarcer than long ones, so every class
    of distance gets only as many negatives per loop as the poorest. A class with less than one per
    loop gives up loops instead, first those whose anchors found no other partner.
    """
    if not len(loops):
        return loops, loops
    drawn, models = _rejoin(loops, per_loop, rng)
    spans, parts = np.ptp(loops, axis=1), np.clip(len(loops) // _LEAST_CLASS, 1, _CLASSES)
    edges = np.quantile(spans, np.arange(1, parts) / parts)
    classes = np.unique(np.searchsorted(edges, spans), return_inverse=True)[1]
    sizes = np.bincount(classes)
    found = np.bincount(classes[models], minlength=len(sizes))
    rate = max(1, (found / sizes).min())
    drawn = drawn[_first_of_each(classes[models], np.rint(rate * sizes))]
    order = np.lexsort((rng.random(len(loops)), -np.isin(loops, drawn).sum(axis=1)))
    return loops[np.sort(order[_first_of_each(classes[order], found)])], drawn


def _first_of_each(classes: Rows, most: NDArray[np.number]) -> Rows:
    return np.concatenate([np.flatnonzero(classes == c)[: int(n)] for c, n in enumerate(most)])


def _rejoin(
    loops: NDArray[np.int64], rounds: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], Rows]:
    """New pairs of anchors in the order drawn, and for each the loop whose distance it has.

    In each round every loop offers its two anchors and its distance once more, and a new pair uses
    up such offers. So no anchor is used over ``rounds`` times as often as in loops.

    Anchors may change sides. If none did, negatives would be as convergent as loops, and a sum of
    terms for each side would have the same mean in both classes. But where the columns are not in
    order along the chromosome they are roles, such as enhancer and promoter, and those are kept.
    """
    chromosome, spans = chromosome_of(loops[:, 0]), loops[:, 1] - loops[:, 0]
    shift = _APART if _STRAY_SHARE < (spans < 0).mean() < 1 - _STRAY_SHARE else 0
    anchors = np.sort(loops + np.array([0, shift]), axis=None)
    known, places = KDTree(np.sort(loops)), np.unique(loops)
    anchor_offers, span_offers = np.zeros(len(anchors), int), np.zeros(len(loops), int)
    seen, drawn, models = np.array([len(places) ** 2]), [], []
    for _ in track(range(rounds), "Drawing negatives"):
        anchor_offers += 1
        span_offers += 1
        for _ in range(_TRIES):
            model, free = rng.permutation(np.flatnonzero(span_offers)), anchor_offers.nonzero()[0]
            waiting, at = len(model), anchors[free]
            first = rng.integers(
                *np.searchsorted(chromosome_of(at), chromosome[model] + [[0], [1]])
            )
            reach = np.sort(spans[model] * _STRETCH, axis=0).round().astype(np.int64)
            low, high = np.searchsorted(at, at[first] + shift + reach + [[0], [1]])
            some = (low < high) & (spans[model] != 0)
            model = model[some]
            used = free[np.column_stack([first[some], rng.integers(low[some], high[some])])]
            pairs = anchors[used] % _APART
            keys = np.searchsorted(places, np.sort(pairs)) @ [len(places), 1]
            nearest = known.query(np.sort(pairs), p=np.inf, distance_upper_bound=2 * LOOP_RADIUS)[0]
            good = nearest > np.minimum(LOOP_RADIUS, np.abs(spans[model]) / 4)
            good &= seen[np.searchsorted(seen, keys)] != keys
            good[good] = _is_first(used[good]).all(axis=1) & _is_first(keys[good])
            new = np.sort(keys[good])
            seen = np.insert(seen, np.searchsorted(seen, new), new)
            anchor_offers[used[good]] -= 1
            span_offers[model[good]] -= 1
            drawn.append(pairs[good])
            models.append(model[good])
            if len(new) == waiting or len(new) < waiting // _LEAST_YIELD:
                break
    return np.concatenate(drawn), np.concatenate(models)


def _is_first(values: Rows) -> NDArray[np.bool_]:
    """Whether each value occurs here for the first time."""
    first = np.zeros(values.shape, bool)
    first.flat[np.unique(values, return_index=True)[1]] = True
    return first
