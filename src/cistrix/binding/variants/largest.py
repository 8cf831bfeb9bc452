"""The variants with the largest changes, kept from a stream to be drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.explain.mutagenesis import base_importance
from cistrix.binding.scale import OutputScale
from cistrix.binding.variants.alleles import Edit
from cistrix.binding.variants.motif_changes import SiteChange
from cistrix.binding.variants.scoring import EditScorer

SHOWN = 20
_SHOWN_REACH = 30


@dataclass(frozen=True)
class ScoredVariant:
    """A row of the table. `change` is ALT's logit minus REF's."""

    id: str
    place: str
    ref: str
    alt: str
    swapped: bool
    edit: Edit
    change: float
    percentile: float
    sites: list[SiteChange]


@dataclass(frozen=True, eq=False)
class DrawnVariant:
    """The first axis of each array is the genome's allele, and then the other."""

    variant: ScoredVariant
    codes: NDArray[np.uint8]
    importance: NDArray[np.float32]
    starts: NDArray[np.int64]
    """Of the alleles, among those bases."""
    stops: NDArray[np.int64]
    scale: OutputScale


def drawn_variants(scorer: EditScorer, variants: list[ScoredVariant]) -> list[DrawnVariant]:
    """With the importance of each base around both alleles."""
    if not variants:
        return []
    around = scorer.surroundings([variant.edit for variant in variants], _SHOWN_REACH)
    importance = base_importance(around.effects, around.codes)
    parts = variants, around.codes, importance, around.starts, around.stops
    return [DrawnVariant(*each, scorer.model.scale) for each in zip(*parts, strict=True)]
