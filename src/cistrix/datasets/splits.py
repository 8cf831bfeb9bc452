"""Splits that keep related sequences on one side."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.datasets.related import related_groups
from cistrix.dna.batches import Rows
from cistrix.dna.labelled import Labelled

TEST_SHARES = (0.15, 0.20)
_BLOCKS = 100
BLOCK_GAP = 10_000
_DRAWS = 200


class Split(NamedTuple):
    """Sorted rows of each side, and in words what the test side is."""

    train: Rows
    test: Rows
    description: str


def hold_out(data: Labelled, share: float, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """The rows kept, and those held out: whole groups, up to ``share`` of each class."""
    groups = related_groups(data)
    sizes = _class_sizes(groups, data.labels)
    totals = sizes.sum(axis=0)
    room = np.clip(np.round(share * totals), totals > 1, np.maximum(totals - 1, 0)).tolist()
    held = np.zeros(len(sizes), bool)
    order = rng.permutation(len(sizes))
    for group, (unbound, bound) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if unbound <= room[0] and bound <= room[1]:
            held[group], room = True, [room[0] - unbound, room[1] - bound]
    for label in np.flatnonzero(totals):  # Groups may all be larger than the share.
        holders = np.flatnonzero(sizes[:, label])
        if len(holders) < 2:
            raise _too_few(data, bool(label))
        if not held[holders].any():
            held[holders[sizes[holders].sum(axis=1).argmin()]] = True
    return np.flatnonzero(~held[groups]), np.flatnonzero(held[groups])


def folds(data: Labelled, k: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """The fold of each row, from 0 to ``k - 1``: whole groups, with the classes spread evenly."""
    groups = related_groups(data)
    sizes = _class_sizes(groups, data.labels)
    for label in np.flatnonzero(sizes.sum(axis=0)):
        if np.count_nonzero(sizes[:, label]) < k:
            raise _too_few(data, bool(label))
    return deal_groups(groups, data.labels, k, rng)


def deal_groups(groups: Rows, labels: NDArray[np.bool_], k: int, rng: np.random.Generator) -> Rows:
    """The fold of each row. Largest first, each group goes where its classes are scarcest."""
    sizes = _class_sizes(groups, labels)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order].sum(axis=1), kind="stable")]
    load = [[0, 0] for _ in range(k)]
    fold = np.empty(len(sizes), np.int64)
    for group, (unbound, bound) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        costs = [unbound * has[0] + bound * has[1] for has in load]
        fold[group] = lightest = costs.index(min(costs))
        load[lightest][0] += unbound
        load[lightest][1] += bound
    return fold[groups]


def split_test(data: Labelled, rng: np.random.Generator) -> Split:
    """Set 15 to 20% aside: whole chromosomes, else distant blocks, else related groups."""
    groups = related_groups(data)
    intervals = data.sequences.intervals
    if intervals is not None:
        names, chromosomes = intervals.chromosome_codes()
        test = _whole_units(chromosomes, groups, data.labels, rng)
        if test is not None:
            held = np.flatnonzero(2 * np.bincount(chromosomes, test) > np.bincount(chromosomes))
            return _split(test, "whole chromosomes: " + ", ".join(names[c] for c in held))
        runs = intervals.clusters(gap=BLOCK_GAP)
        sizes = np.bincount(runs)
        blocks = (np.cumsum(sizes) - sizes) * _BLOCKS // len(data)
        test = _whole_units(blocks[runs], groups, data.labels, rng)
        if test is not None:
            return _split(test, f"blocks of the genome, at least {BLOCK_GAP // 1000} kb apart")
    train, held = hold_out(replace(data, groups=groups), sum(TEST_SHARES) / 2, rng)
    return Split(train, held, "a random draw that keeps related sequences together")


def _split(test: NDArray[np.bool_], description: str) -> Split:
    return Split(np.flatnonzero(~test), np.flatnonzero(test), description)


def _whole_units(
    units: Rows, groups: Rows, labels: NDArray[np.bool_], rng: np.random.Generator
) -> NDArray[np.bool_] | None:
    """A test mask made of whole units, if some hold the right share of both classes.

    A group that spans units, as copies of a repeat do, goes with the unit of its first row.
    """
    units = units[np.unique(groups, return_index=True)[1]][groups]
    shares = _class_sizes(units, labels) / np.maximum(np.bincount(labels, minlength=2), 1)
    low, high = TEST_SHARES
    for _ in range(_DRAWS):
        order = rng.permutation(len(shares))
        taken = np.cumsum(shares[order], axis=0)
        fits = (low <= taken[:, 1]) & (taken[:, 1] <= high) & (np.ptp(taken, axis=1) <= 0.05)
        if fits.any():
            return np.isin(units, order[: fits.argmax() + 1])
    return None


def _class_sizes(groups: Rows, labels: NDArray[np.bool_]) -> NDArray[np.int64]:
    """``(groups, 2)`` counts of unbound and bound rows."""
    return np.bincount(2 * groups + labels, minlength=2 * (groups.max() + 1)).reshape(-1, 2)


def _too_few(data: Labelled, bound: bool) -> InputError:
    kind = "" if data.target else "bound " if bound else "unbound "
    return InputError(
        f"too few unrelated {kind}sequences to set some aside",
        remedy="Give more; 20 is about the least. Copies and near copies count as one.",
    )


def sample_classes(data: Labelled, most: int, rng: np.random.Generator) -> Labelled:
    """At most ``most`` random rows of each class."""
    drawn = [rng.permutation(np.flatnonzero(data.labels == bound))[:most] for bound in (0, 1)]
    return data.take(np.sort(np.concatenate(drawn)))


def without_spares(data: Labelled, split: Split) -> tuple[Labelled, Split]:
    """The data and its split, with one background row for each peak."""
    if data.spare is None:
        return data, split
    test = np.isin(np.flatnonzero(~data.spare), split.test)
    return data.matched, _split(test, split.description)
