"""Which species' motifs fit the data, where no assembly says."""

from collections.abc import Mapping, Sequence

import numpy as np

from cistrix.datasets.nuisance import nuisance_strata
from cistrix.datasets.related import one_per_group
from cistrix.datasets.splits import sample_classes
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.motifs.flags import COMMON_FOLD, flag_motif
from cistrix.motifs.known.families import motif_similarity

USUAL = "vertebrates"
COLLECTIONS = (USUAL, "plants", "insects", "fungi", "nematodes")
Collections = Mapping[str, Sequence[Motif]]

_ROWS, _BASES = 2000, 400_000  # Of each class, at most.
_LEAST_EVIDENCE = 25.0  # Minus the logarithm of a p-value that none of JASPAR reaches by chance.
_MARGIN = 1.5
"""Many families are shared between kingdoms, so another's motif must be this much more enriched."""
_CLOSE, _CLOSER = 0.8, 0.15


def collection_for_peaks(data: Labelled, collections: Collections, rng: np.random.Generator) -> str:
    """The collection that has a motif enriched far beyond all those of vertebrates, if one has."""
    from cistrix.motifs.known.enrich import motif_tests  # SciPy, which takes long to import.

    most = int(np.clip(_BASES // max(data.sequences.lengths.mean(), 1), 200, _ROWS))
    sample = one_per_group(sample_classes(data, most, rng))
    strata, evidence = nuisance_strata(sample), {}
    for name, motifs in collections.items():
        log_p = motif_tests(motifs, sample, strata, null_odds=COMMON_FOLD).log_p
        plain = (m for m in np.argsort(log_p, kind="stable") if not flag_motif(motifs[m], ()))
        evidence[name] = -log_p[next(plain)]
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] > max(_MARGIN * evidence[USUAL], _LEAST_EVIDENCE) else USUAL


def collection_for_motifs(motifs: Sequence[Motif], collections: Collections) -> str:
    """The collection that matches the first motif closely, and far better than vertebrates do."""
    if not motifs:
        return USUAL
    match = {name: motif_similarity(motifs[0], known).max() for name, known in collections.items()}
    best = max(match, key=match.__getitem__)
    return best if match[best] > max(match[USUAL] + _CLOSER, _CLOSE) else USUAL
