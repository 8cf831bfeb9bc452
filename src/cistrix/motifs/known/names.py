"""Which family a motif belongs to, and which factors are likeliest to bind it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.motif import Motif
from cistrix.motifs.known.alignment import AlignmentNull, align_by_cosine
from cistrix.motifs.known.catalogue import STANDING
from cistrix.motifs.known.database import MotifDatabase
from cistrix.stats.enrichment import benjamini_hochberg, p_value_of

LEAST_COSINE = 0.72
"""A motif that is less like every known motif gets no name."""
_CLOSE, _LEVEL = 0.8, 0.1
"""Below this cosine, which vague motifs reach by chance, a match needs this q-value too."""
_TIE, _NEAR, _PULLED_DOWN = 0.05, 0.1, 0.15
"""How far behind the best cosine a matrix may name the motif, be listed, or be --factor's own."""


class Match(NamedTuple):
    """A known motif, aligned to a query."""

    target: Motif
    """On the query's strand: reverse-complemented if `strand` is `-`."""
    p_value: float
    q_value: float
    offset: int
    """The query's first position lies over this position of `target`; negative if before it."""
    overlap: int
    strand: str


class MotifName(NamedTuple):
    """What a database says of a motif."""

    motif_name: str
    """That of the match or, if its factor is not expressed, the first factor or the consensus."""
    match: Match
    family_name: str
    factors: tuple[str, ...]
    """Gene symbols, the likeliest first."""


def name_motifs(motifs: Sequence[Motif], database: MotifDatabase) -> list[MotifName | None]:
    """Each motif's match, family and factors; `None` for a motif like nothing known."""
    targets, catalogue = database.motifs, database.catalogue
    null = AlignmentNull(targets)
    standing, names = STANDING * catalogue.standing, list[MotifName | None]()
    for motif, cosine, offset, reverse in zip(
        motifs, *align_by_cosine(motifs, targets), strict=True
    ):
        if cosine.max() < LEAST_COSINE:
            names.append(None)
            continue
        log_p = np.log(null.p_values(motif, offset, reverse).clip(1e-300))
        q_values = p_value_of(benjamini_hochberg(log_p))
        alike = (cosine >= _CLOSE) | ((cosine >= LEAST_COSINE) & (q_values <= _LEVEL))
        behind = np.where(alike, cosine.max() - cosine, np.inf)
        choices = (
            database.of_factor & (behind <= _PULLED_DOWN),
            database.is_expressed & (behind <= _TIE),
            database.is_expressed & (behind <= _NEAR),
            behind <= _TIE,
        )
        if (chosen := next((each for each in choices if each.any()), None)) is None:
            names.append(None)
            continue
        merit = cosine + standing
        head = int(np.where(chosen, merit, -np.inf).argmax())
        merit[head], family = np.inf, catalogue.family[head]
        listed = np.flatnonzero((catalogue.family == family) | (behind <= _NEAR))
        target, start = targets[head], int(offset[head])
        match = Match(
            target.reverse_complement() if reverse[head] else target,
            float(p_value_of(log_p[head])),
            float(q_values[head]),
            start,
            min(start + motif.width, target.width) - max(start, 0),
            "-" if reverse[head] else "+",
        )
        factors = _factors(listed, merit[listed], database)
        name = target.name if database.is_expressed[head] else (*factors, motif.consensus)[0]
        names.append(MotifName(name, match, catalogue.names[family], factors))
    return names


def name_columns(known: Sequence[int], database: MotifDatabase) -> dict[str, NDArray[np.object_]]:
    """The columns that name some of the database's own motifs, given by their places in it."""
    catalogue = database.catalogue
    motifs, factors = [database.motifs[m] for m in known], []
    for motif, family in zip(motifs, catalogue.family[list(known)], strict=True):
        members = catalogue.members[family]
        cosine = align_by_cosine([motif], [database.motifs[m] for m in members]).cosine[0]
        merit = cosine + STANDING * catalogue.standing[members]
        factors.append(",".join(_factors(members, merit, database)))
    columns = {
        "motif_id": [motif.id for motif in motifs],
        "motif_name": [motif.name for motif in motifs],
        "family_name": [catalogue.names[catalogue.family[m]] for m in known],
        "factors": factors,
    }
    return {name: np.array(cells, object) for name, cells in columns.items()}


def _factors(
    listed: NDArray[np.int64], merit: NDArray[np.floating], database: MotifDatabase
) -> tuple[str, ...]:
    ranked = listed[np.argsort(-merit, stable=True)]
    symbols = dict.fromkeys(symbol for m in ranked for symbol in database.symbols[m])
    kept = (s for s in symbols if database.expressed is None or s.upper() in database.expressed)
    return tuple(sorted(kept, key=lambda symbol: symbol.upper() != database.factor))
