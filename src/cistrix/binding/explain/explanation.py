"""What a model relies on: bases of given sequences, and its own filters."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cistrix.binding.explain.mutagenesis import Mutagenesis
from cistrix.binding.explain.named_sites import SiteNamer
from cistrix.binding.model import BindingModel
from cistrix.core.display import Displayed
from cistrix.dna.motif import Motif, MotifList
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.families import group_families
from cistrix.motifs.known.names import Match, name_motifs

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ["filter", "effect", "family", "consensus", "target_id", "target_name", "q_value"]
_COLUMNS += ["family_name", "factors"]
_LEAST_EFFECT = 0.1
"""A filter with this share of the largest effect shows that the model has learned its family."""
_LEARNED, _STANDING = 0.35, 0.02
"""The share of a site's fit that this is worth, and each sign of a well-studied factor."""


class NamedFilter(NamedTuple):
    """One of a model's filters, read as a motif.

    Attributes:
        motif: Its strongest sites in the training rows.
        effect: The log-odds, or the quantity, that one standard deviation of its output adds.
        family: The ID of the strongest filter that picks the same sites.
        match: Its best match among known motifs, if it has one.
        family_name: The family of that known motif.
        factors: The gene symbols of the factors that may bind it, the likeliest first.
    """

    motif: Motif
    effect: float
    family: str
    match: Match | None
    family_name: str | None
    factors: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Mutagenesis, Displayed):
    """Per-base effects, and the model's filters from the largest effect down."""

    named_filters: list[NamedFilter]
    namer: SiteNamer
    """Names the sites in the figures."""

    def __repr__(self) -> str:
        return f"<Explanation of {len(self.sequences):,} sequences>"

    @property
    def motifs(self) -> MotifList:
        """The content of ``filters.meme``."""
        return MotifList(named.motif for named in self.named_filters)

    @property
    def filters(self) -> "pd.DataFrame":
        """The content of ``filters.tsv``."""
        import pandas as pd

        rows = [
            (motif.id, effect, family, motif.consensus)
            + ((match.target.id, match.target.name, match.q_value) if match else (None,) * 3)
            + (family_name, ",".join(factors) or None)
            for motif, effect, family, match, family_name, factors in self.named_filters
        ]
        return pd.DataFrame(rows, columns=_COLUMNS).astype({"q_value": float})


def name_filters(model: BindingModel, database: MotifDatabase) -> list[NamedFilter]:
    """Match the model's filters against known motifs, and group them."""
    ranked = model.filters.ranked()
    motifs = [motif for motif, _ in ranked]
    founders: dict[int, str] = {}
    return [
        NamedFilter(
            replace(motif, name=name.motif_name if name else motif.consensus),
            effect,
            founders.setdefault(family, motif.id),
            name.match if name else None,
            name.family_name if name else None,
            name.factors if name else (),
        )
        for (motif, effect), family, name in zip(
            ranked, group_families(motifs).tolist(), name_motifs(motifs, database), strict=True
        )
    ]


def site_namer(filters: list[NamedFilter], database: MotifDatabase) -> SiteNamer:
    """With all the families of a database, of which those that the model has learned come first."""
    least = _LEAST_EFFECT * max((named.effect for named in filters), default=0)
    learned = {named.family_name for named in filters if named.effect > least}
    catalogue = database.catalogue
    names = [catalogue.names[family] for family in catalogue.family]
    is_learned = np.array([name in learned for name in names])
    return SiteNamer(
        database.motifs, names, 1 + _LEARNED * is_learned + _STANDING * catalogue.standing
    )
