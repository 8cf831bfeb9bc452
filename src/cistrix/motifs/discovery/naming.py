"""Discovered motifs under the names that a database gives them, once the search is over."""

from collections.abc import Sequence
from dataclasses import replace

from cistrix.motifs.discovery.results import DiscoveredMotif
from cistrix.motifs.known.alignment import align_by_cosine
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.names import name_motifs

_VARIANT_COSINE = 0.65
"""A motif without a name is a variant of a stronger one that it resembles so much. Unrelated motifs
of one set of peaks stay below 0.6."""


def with_names(motifs: Sequence[DiscoveredMotif], database: MotifDatabase) -> list[DiscoveredMotif]:
    """With each one's match, family and factors.

    A variant that is like no known motif takes the family and factors of the motif that it varies.
    """
    plain = [found.motif for found in motifs]
    cosines, named = align_by_cosine(plain, plain).cosine, list[DiscoveredMotif]()
    for m, (found, name) in enumerate(zip(motifs, name_motifs(plain, database), strict=True)):
        if name:
            found = replace(
                found, motif=replace(found.motif, name=name.motif_name), match=name.match
            )
        elif cosines[m, :m].max(initial=0) >= _VARIANT_COSINE:
            found = replace(found, variant_of=plain[cosines[m, :m].argmax()].id)
        varied = (each for each in named if each.motif.id == found.variant_of)
        if kin := name or next(varied, None):
            found = replace(found, family_name=kin.family_name, factors=kin.factors)
        named.append(found)
    return named
