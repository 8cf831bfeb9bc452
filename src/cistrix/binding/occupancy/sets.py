"""The training and test sets of Zeng et al.: each bound site with an unbound one like it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.datasets.genome_folds import GenomeFolds
from cistrix.datasets.related import related_groups
from cistrix.datasets.sites import MotifSites, matched_pairs
from cistrix.dna.batches import Rows

FOLDS = 5
TEST_FOLD = 0
_FEWEST_PAIRS = 20


@dataclass(frozen=True, eq=False)
class MatchedSets:
    """Row numbers of sites, each in the genome's order.

    Attributes:
        distinct: The sites that may be learnt from.
        train: As many bound as unbound ones, matched on score and GC, outside the test fold.
        test: The same within it.
    """

    distinct: Rows
    train: Rows
    test: Rows

    @classmethod
    def of(cls, sites: MotifSites, folds: GenomeFolds, rng: np.random.Generator) -> Self:
        """No training row overlaps a window of the test fold, or is related to a test row."""
        rows, gc = sites.distinct()
        labels, tested = sites.bound[rows], folds.of(sites.places.take(rows)) == TEST_FOLD
        if min(labels.sum(), (~labels).sum()) < _FEWEST_PAIRS:
            raise _too_few(f"{labels.sum():,} distinct sites are bound and {(~labels).sum():,} not")
        terms = np.column_stack([sites.score[rows], gc])
        chosen = matched_pairs(terms, labels, tested.astype(np.int64), rng)
        pairs, in_test = rows[chosen], tested[chosen[:, 0]]
        if len(pairs) < _FEWEST_PAIRS or len(set(in_test)) < 2:
            raise _too_few(f"{len(pairs):,} bound sites have an unbound one of like score and GC")
        count(
            int(labels.sum()) - len(pairs),
            "bound sites are not in the matched sets: no unbound site has their score and GC",
        )
        groups = related_groups(sites.data(pairs.ravel())).reshape(-1, 2)
        apart = folds.apart_from(TEST_FOLD, sites.windows(pairs.ravel()), sites.width)
        trained = (apart.reshape(-1, 2) & ~np.isin(groups, groups[in_test])).all(axis=1)
        count(
            int((~in_test & ~trained).sum()),
            "matched pairs are not in the training set: beside or related to a test site",
        )
        return cls(rows, np.sort(pairs[trained].ravel()), np.sort(pairs[in_test].ravel()))


def _too_few(what: str) -> InputError:
    return InputError(
        f"{what}, which is too few to train and test on",
        remedy="Check that --motif is the factor's, or admit weaker sites with --p-value 0.001.",
    )
