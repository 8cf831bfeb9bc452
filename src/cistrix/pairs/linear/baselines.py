"""Simple models that a score must be read against. Each fits some rows and scores others."""

from collections.abc import Callable

import numpy as np

from cistrix.dna.batches import Rows
from cistrix.kernels.word_counts import word_counts
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.linear.terms import (
    DISTANCE_TERMS,
    distance_design,
    fit_terms,
    scaling_of,
    standardise,
)
from cistrix.stats.logistic import Vector, fit_by_evidence, probability

Baseline = Callable[[Rows, Rows], Vector]
"""From training rows and test rows to the test rows' probabilities."""

_WORD = 4
_WORD_PENALTY = 400.0
_WORD_ROWS = 20_000


def baselines(pairs: Pairs) -> dict[str, Baseline]:
    """Distance alone (where it is known), element identity alone, and 4-mers."""
    known = {} if pairs.positions is None else {"distance": _distance(pairs)}
    return known | {"identity": _identity(pairs), "4-mers": _words(pairs)}


def _distance(pairs: Pairs) -> Baseline:
    distances = pairs.log_distances()[:, None]

    def score(train: Rows, test: Rows) -> Vector:
        design = distance_design(standardise(distances, scaling_of(distances[train]))[:, 0])
        counts = pairs.take(train).contact_weights()
        fit = fit_terms(design[train], DISTANCE_TERMS, pairs.labels[train], counts)
        return probability(fit.logits(design[test]))

    return score


def _identity(pairs: Pairs) -> Baseline:
    """The share of contacts among the training pairs with the same regions: pure memorisation."""

    def score(train: Rows, test: Rows) -> Vector:
        sides, labels, size = pairs.sides[train].ravel(), pairs.labels[train], len(pairs.regions)
        positives = np.bincount(sides, np.repeat(labels, 2), size)
        shares = (positives + labels.mean()) / (np.bincount(sides, minlength=size) + 1)
        return shares[pairs.sides[test]].mean(axis=1)

    return score


def _words(pairs: Pairs) -> Baseline:
    """A logistic regression on each region's shares of 4-mers, both strands counted together."""
    regions, sides = pairs.distinct_regions()
    counts = word_counts(regions.codes, regions.starts, regions.stops, _WORD)
    words = np.arange(4**_WORD)
    partners = np.flip(words.reshape([4] * _WORD)).T.ravel()
    once = words <= partners
    shares = (counts[:, once] + counts[:, partners[once]]).astype(np.float32)
    shares = np.sqrt(shares / (shares.sum(axis=1, keepdims=True) + 1))

    def score(train: Rows, test: Rows) -> Vector:
        labels = pairs.labels[train]
        classes = [train[labels == label] for label in (False, True)]
        rows = np.concatenate([part[:: -(-len(train) // _WORD_ROWS)] for part in classes])
        values = shares[sides[rows]].reshape(len(rows), -1)
        scaling, columns = scaling_of(values), values.shape[1]
        fit = fit_by_evidence(
            standardise(values, scaling).astype(np.float32),
            pairs.labels[rows],
            pairs.take(rows).contact_weights(),
            np.full(columns, _WORD_PENALTY),
            np.zeros(columns, np.int64),
        )
        return probability(
            fit.logits(standardise(shares[sides[test]].reshape(len(test), -1), scaling))
        )

    return score
