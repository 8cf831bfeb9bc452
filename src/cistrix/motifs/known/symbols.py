"""Gene symbols in the names of motifs, and the stems that a family's symbols share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_Mentions = list[tuple[str, float]]

_DECORATION = re.compile(
    r"""^(?:MA|UN)\d{4}\.\d+[._](?=.)  # JASPAR's ID before the name
    | ^\d+-(?=[ACGTRYKMSWBDHVN]{5,}$)  # the rank of a motif from HOMER or STREME
    | \(var\.\d+\)$
    | (?:_(?:HUMAN|MOUSE))?\.H1\d[A-Z]+\..* | _(?:HUMAN|MOUSE)\b.*  # HOCOMOCO
    | (?:\([^()]*\))?/.*  # HOMER: NAME(domain)/source
    | _\(.*  # CIS-BP: (NAME)_(species)_(evidence)
    | _(?:DBD|full|primary|secondary|known|disc)[_\d]*$  # SELEX, UniPROBE and ENCODE
    | ^[VIPFN]\$ | _(?:Q\d|0\d)(?:_0\d)?$  # TRANSFAC""",
    re.VERBOSE,
)
_MOST_STEMS = 3
_LONGEST_SPELLED = 12
_FEWEST_FOR_TWO_LETTERS = 4  # Symbols, for a stem such as SP.
_MOSTLY_DIMERS = 0.75
_LEAST_SHARE = 0.3  # Of the first stem's score, for a further stem to be named.


def gene_symbols(names: Sequence[str]) -> list[tuple[str, ...]]:
    """The factors in each motif's name: `Pparg::Rxra` has two.

    A symbol has one spelling throughout, which is in capitals if most are.
    """
    parts = [re.split(r"[:+,]+", _DECORATION.sub("", name)) for name in names]
    split = [
        [re.sub(r"^\((.*)\)$", r"\1", part.strip()) for part in each if part.strip()] or [name]
        for each, name in zip(parts, names, strict=True)
    ]
    every = [symbol for each in split for symbol in each]
    capitals = 2 * sum(symbol.isupper() for symbol in every) > len(every)
    spelling = {s.upper(): s.upper() if capitals else s for s in reversed(every)}
    return [tuple(dict.fromkeys(spelling[s.upper()] for s in each)) for each in split]


def family_names(
    members: Sequence[Sequence[int]],
    symbols: Sequence[tuple[str, ...]],
    weights: NDArray[np.float64],
    consensuses: Sequence[str],
) -> list[str]:
    """A distinct name for each family, given its consensus and each motif's symbols and weight.

    A name is up to three stems, such as `KLF/SP`, that cover much of the family and little of any
    other. A family of dimers is named after its first motif. Where families share a name, all but
    the first add their consensus or, if that is long, its width: `NFI (CTTGGCA)`, `CTCF (31 bp)`.
    """

    def mentions(motifs: Iterable[int]) -> _Mentions:
        return [(symbol, weights[m] / len(symbols[m])) for m in motifs for symbol in symbols[m]]

    everywhere = _stem_weights(mentions(range(len(symbols))))
    names: dict[str, None] = {}
    for family, consensus in zip(members, consensuses, strict=True):
        if np.mean([len(symbols[m]) > 1 for m in family]) >= _MOSTLY_DIMERS:
            name = "::".join(symbols[family[0]])
        else:
            name = "/".join(_covering_stems(mentions(family), everywhere))
        forms = [f"{len(consensus)} bp"] * (len(consensus) > _LONGEST_SPELLED) + [consensus]
        forms += [f"{consensus}, motif {family[0] + 1}"]
        tried = [name, *(f"{name} ({form})" for form in forms)]
        names[next(each for each in tried if each not in names)] = None
    return list(names)


def _covering_stems(left: _Mentions, everywhere: dict[str, float]) -> list[str]:
    chosen: dict[str, float] = {}
    while left and len(chosen) < _MOST_STEMS:
        whole = {symbol for symbol, _ in left}
        scores = {
            stem: round(weight * (weight / everywhere[stem] * min(len(stem), 4)) ** 0.5, 6)
            for stem, weight in _stem_weights(left).items()
            if len(stem) > 2
            or stem in whole
            or sum(symbol.startswith(stem) for symbol in whole) >= _FEWEST_FOR_TWO_LETTERS
        }
        best = max(scores, key=lambda stem: (scores[stem], len(stem)))
        if scores[best] < _LEAST_SHARE * max(chosen.values(), default=0):
            break
        chosen[best] = scores[best]
        left = [(symbol, weight) for symbol, weight in left if best not in _stems(symbol)]
    return [stem for stem in chosen if not chosen.keys() & _stems(stem)[1:]]


def _stem_weights(mentions: _Mentions) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for symbol, weight in mentions:
        for stem in _stems(symbol):
            total[stem] += weight
    return total


def _stems(symbol: str) -> list[str]:
    """The symbol, and its beginnings that split no number: FOXA2 has FOX and FOXA, SP1 has SP."""
    return [symbol] + [
        symbol[:end]
        for end in range(2, len(symbol))
        if symbol[end - 1].isalnum()
        and not symbol[end - 1 : end + 1].isdigit()
        and (end > 2 or (symbol[:2].isalpha() and symbol[2].isdigit()))
    ]
