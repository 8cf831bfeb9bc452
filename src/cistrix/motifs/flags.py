"""Flag motifs that probably describe the genome's repeats, not a factor's sites.

Any real DNA has more of these words than its shuffles do, so they look enriched in every set. A
motif whose sites crowd at one place in the peaks is never flagged; its callers see to that.
"""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from cistrix.dna.batches import Rows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif, log_odds
from cistrix.dna.repeats import in_repeats, repeat_codes
from cistrix.dna.sequences import word_numbers
from cistrix.motifs.sites import Sites, hold_the_surplus, surroundings
from cistrix.stats.enrichment import enrichment_test

Flag = Literal["", "low complexity", "repeat", "common word"]

COMMON_FOLD = 1.5
"""Outside its repeats, real DNA has vague words about this much more often than its shuffles do."""

_TAIL = "A" * 20
"""Repeats such as Alu end in a run of A, which by itself is no sign of them."""
_LONGEST_UNIT = 6
_SHORTEST_RUN = 6
_INFORMATIVE = 0.25
_MOSTLY_PERIODIC = 0.92
"""One position in 13 may break the period: a GC box, GGGGCGGGG, is no run of G."""
_BESIDE = 8
_REPEAT_BITS = 15.0
_NEAR_BEST = 0.85
_GAP, _FLANK = 10, 32
"""Copies are told by their flanks. Those start beyond the rest of a longer site, or its partner."""
_CHANCE_COPIES = 3000
"""Possible words for each site, so that a few sites in 100 share one by chance."""
_SIMPLE_MARGIN, _SIMPLE_SHARE = 4, 0.7


def flag_motif(motif: Motif, repeats: tuple[str, ...]) -> Flag:
    """`"low complexity"` for a tandem repeat, `"repeat"` for a piece of these repeats, or `""`."""
    if _is_tandem(motif):
        return "low complexity"
    return "repeat" if repeats and _lies_in_repeat(motif, repeats) else ""


def flag_sites(
    sites: Sites,
    width: int,
    thresholds: ArrayLike,
    data: Labelled,
    strata: Rows,
    repeats: tuple[str, ...],
    log_level: float,
) -> Flag:
    """What one motif's best sites, an `(n,)` array of each kind, show about its enrichment.

    It is a `"repeat"` if most of the peaks' surplus of sites lies in copies of something longer.
    Against shuffles it is a `"common word"` unless its sites outside all repeats are enriched
    beyond `COMMON_FOLD`, with a log p-value below `log_level`.
    """
    rows, around, copied = _copies(sites, width, float(np.min(thresholds)), data, repeats)
    if hold_the_surplus(copied, rows, data.labels):
        return "repeat"
    if not data.against_shuffles:
        return ""
    score = sites.score.copy()
    score[rows[copied | _in_tandem_repeat(around)]] = -np.inf
    levels = np.reshape(thresholds, (-1, 1))
    beyond = enrichment_test(score[:, None], data.labels, strata, levels, COMMON_FOLD)
    return "" if beyond.log_p[0] < log_level else "common word"


def lies_in_copies(
    sites: Sites, width: int, threshold: float, data: Labelled, repeats: tuple[str, ...]
) -> bool:
    """Whether most of the peaks' surplus of these sites lies in copies of something longer."""
    rows, _, copied = _copies(sites, width, threshold, data, repeats)
    return hold_the_surplus(copied, rows, data.labels)


def _copies(
    sites: Sites, width: int, threshold: float, data: Labelled, repeats: tuple[str, ...]
) -> tuple[Rows, NDArray[np.uint8], NDArray[np.bool_]]:
    """The rows with a site, its surroundings, and whether those are a copy."""
    rows = np.flatnonzero(sites.score >= threshold)
    around = surroundings(data.sequences, sites, rows, width, _GAP + _FLANK)
    return rows, around, _share_flanks(around) | _in_known_repeat(around, repeats)


def _share_flanks(around: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether each site has a word in its flanks that another site has at the same place."""
    length = int(np.ceil(np.log2(_CHANCE_COPIES * max(len(around), 10)) / 2))
    words = np.hstack(
        [word_numbers(side, length) for side in (around[:, :_FLANK], around[:, -_FLANK:])]
    )
    order = np.argsort(words, axis=0)
    ordered = np.take_along_axis(words, order, 0)
    equal = (ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0)
    shared = np.zeros(len(around), bool)
    shared[order[1:][equal]] = shared[order[:-1][equal]] = True
    return shared


def _in_known_repeat(around: NDArray[np.uint8], repeats: tuple[str, ...]) -> NDArray[np.bool_]:
    """Whether each site's middle is in or beside a word of one of the repeats."""
    covered = in_repeats(around.ravel(), repeats).reshape(around.shape)
    middle = around.shape[1] // 2
    return covered[:, middle - _BESIDE : middle + _BESIDE].sum(axis=1) > 0


def _in_tandem_repeat(around: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether most bases in and beside each site equal those a short unit before them."""
    cut = _GAP + _FLANK - _SIMPLE_MARGIN
    near = around[:, cut:-cut]
    shares = [(near[:, u:] == near[:, :-u]).mean(axis=1) for u in range(1, _LONGEST_UNIT + 1)]
    return np.max(shares, axis=0) >= _SIMPLE_SHARE


def _is_tandem(motif: Motif) -> bool:
    """Whether the informative positions spell three or more copies of a short unit."""
    positions = np.flatnonzero(motif.information() >= _INFORMATIVE)
    if len(positions) < _SHORTEST_RUN:
        return False
    columns = motif.probabilities[positions]
    allowed = columns >= 0.6 * columns.max(axis=1, keepdims=True)
    return any(
        sum(allowed[positions % unit == phase].sum(axis=0).max() for phase in range(unit))
        >= _MOSTLY_PERIODIC * len(positions)
        for unit in range(1, min(_LONGEST_UNIT, len(positions) // 3) + 1)
    )


def _lies_in_repeat(motif: Motif, repeats: tuple[str, ...]) -> bool:
    """Whether a repeat holds a site too good for chance, and close to the best site possible."""
    scores = log_odds((motif.probabilities + 0.005) / 1.02, unit="bits")
    windows = sliding_window_view(repeat_codes(repeats, _TAIL), motif.width)
    best = scores[np.arange(motif.width), windows].sum(axis=1).max()
    return bool(best >= max(_REPEAT_BITS, _NEAR_BEST * scores.max(axis=1).sum()))
