"""A database's motifs, grouped once into named families."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.core.cache import cached_json
from cistrix.core.version import VERSION
from cistrix.dna.batches import Rows
from cistrix.dna.motif import Motif
from cistrix.motifs.known.alignment import align_by_cosine
from cistrix.motifs.known.symbols import family_names

FAMILY_COSINE = 0.81
"""Two groups of motifs are one family if their mean cosine reaches this. A half site has 0.71."""
_KIN = 0.08
"""Added to the cosine of two motifs whose symbols start with the same three letters."""
_MOST_KIN = 60  # A start that more motifs share, such as ZNF, tells nothing.
STANDING = 0.05
"""The cosine that each sign of a well-studied factor is worth."""
_JASPAR_ID = re.compile(r"MA(\d{4})\.([1-9]\d*)")
_ACCESSIONS = 2500


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The families of a database, the largest first."""

    members: list[Rows]
    """Each family's places in the database, the most typical of the well studied first."""
    names: list[str]
    family: Rows
    """The family of each motif of the database."""
    standing: NDArray[np.float64]
    """How well studied each motif is, from 0 to about 4."""


def build_catalogue(motifs: Sequence[Motif], symbols: Sequence[tuple[str, ...]]) -> Catalogue:
    """Group the motifs by their matrices and gene symbols, and name each group after those."""
    standing = np.array([_standing(motif) for motif in motifs])
    settings = VERSION, FAMILY_COSINE, _KIN, [motif.width for motif in motifs], symbols
    digest = hashlib.sha256(repr(settings).encode() + standing.tobytes())
    digest.update(np.concatenate([motif.probabilities for motif in motifs]).tobytes())

    def named_groups() -> tuple[list[list[int]], list[str]]:
        groups = _cluster(motifs, symbols, standing)
        consensuses = [motifs[group[0]].consensus for group in groups]
        return groups, family_names(groups, symbols, 1 + standing**2, consensuses)

    groups, names = cached_json("families", digest.hexdigest()[:32], named_groups)
    members, family = [np.array(group) for group in groups], np.empty(len(motifs), np.int64)
    for number, group in enumerate(members):
        family[group] = number
    return Catalogue(members, names, family, standing)


def _standing(motif: Motif) -> float:
    """Related factors have the same motif, but few of them act in most cells.

    Those few were measured in living cells, entered JASPAR early, and have been revised often.
    """
    if not (found := _JASPAR_ID.match(motif.id)):
        return float(motif.in_vivo)
    return motif.in_vivo + max(1 - int(found[1]) / _ACCESSIONS, 0) + float(np.log(int(found[2])))


def _cluster(
    motifs: Sequence[Motif], symbols: Sequence[tuple[str, ...]], standing: NDArray[np.float64]
) -> list[list[int]]:
    """Average linkage, under which a chain of likeness does not join unlike motifs."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(motifs) == 1:
        return [[0]]
    distance = (1 - align_by_cosine(motifs, motifs).cosine).clip(0)
    starts = ["::".join(symbol[:3] for symbol in each) for each in symbols]
    _, start, sizes = np.unique(starts, return_inverse=True, return_counts=True)
    kin = (start[:, None] == start) & (sizes[start] <= _MOST_KIN)
    tree = linkage(squareform((distance - np.float32(_KIN) * kin).clip(0), checks=False), "average")
    labels = fcluster(tree, 1 - FAMILY_COSINE, "distance")
    groups = [np.flatnonzero(labels == label) for label in dict.fromkeys(labels)]
    ranked = []
    for group in sorted(groups, key=len, reverse=True):
        oddity = distance[np.ix_(group, group)].mean(axis=1) - STANDING * standing[group]
        ranked.append(group[np.argsort(oddity.round(4), stable=True)].tolist())
    return ranked
