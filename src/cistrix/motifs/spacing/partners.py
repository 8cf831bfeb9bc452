"""What may lie beside the primary site, motifs and short words, and where each does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.batches import Rows
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import decode, word_numbers
from cistrix.kernels.best_hit import best_hits
from cistrix.motifs.sites import strand_bank
from cistrix.motifs.spacing.anchors import Anchors, is_palindrome, site_thresholds

WORD_LENGTHS = (3, 4, 5, 6)
"""From a half site, such as the CTG of an E-box, to where matrices take over."""
_ROWS_AT_ONCE = 4096


class Partner(NamedTuple):
    """A motif's core, or a word, with what is known of it."""

    motif: Motif
    kind: Literal["primary", "discovered", "known", "word"]
    family_name: str = ""
    factors: str = ""

    @property
    def name(self) -> str:
        """A known motif stands for its family, since no site tells its members apart."""
        return self.family_name if self.kind == "known" else self.motif.name


@dataclass(frozen=True, eq=False)
class Tally:
    """Partners of one width, each on one strand, counted at every place."""

    matrices: NDArray[np.float64]
    """`(partners, width, 4)`, read along the primary motif."""
    counts: NDArray[np.int64]
    """`(partners, sides, gaps)`: the anchors that have the partner there."""
    rows: Callable[[int, int, int], Rows]
    """Which anchors those are, for a partner, a side and a gap."""
    partner: Callable[[int], tuple[Partner, bool]]
    """What a partner is, and whether it lies on the other strand."""
    rivals: int
    """How many partners share its part of the error rate."""


def word_tallies(anchors: Anchors, gaps: int) -> Iterator[Tally]:
    """Every word of each length, at every occurrence."""
    for length in WORD_LENGTHS:
        yield _word_tally(anchors, length, gaps)


def _word_tally(anchors: Anchors, length: int, gaps: int) -> Tally:
    starts = anchors.starts(length, gaps)
    found = np.empty((*starts.shape, len(anchors.around)), np.int16)
    for low in range(0, len(anchors.around), _ROWS_AT_ONCE):
        rows = slice(low, low + _ROWS_AT_ONCE)
        found[..., rows] = word_numbers(anchors.around[rows], length).clip(-1).T[starts]
    counts = np.apply_along_axis(np.bincount, 2, found + 1, minlength=4**length + 1)[..., 1:]
    spelled = (np.arange(4**length)[:, None] // 4 ** np.arange(length)[::-1] % 4).astype(np.uint8)
    matrices = np.eye(4)[spelled]

    def partner(word: int) -> tuple[Partner, bool]:
        letters = decode(spelled[word])
        return Partner(Motif(letters, letters, matrices[word]), "word"), False

    def rows_of(word: int, side: int, gap: int) -> Rows:
        return np.flatnonzero(found[side, gap] == word)

    return Tally(matrices, counts.transpose(2, 0, 1), rows_of, partner, 4**length)


def motif_tallies(
    anchors: Anchors, partners: Sequence[Partner], gaps: int, frequencies: NDArray[np.float64]
) -> Iterator[Tally]:
    """Each motif's best site on each strand and side, if that is good enough."""
    partners = sorted(partners, key=lambda partner: partner.motif.width)
    motifs = [partner.motif for partner in partners]
    weights, widths = strand_bank([motif.log_odds(frequencies) for motif in motifs])
    thresholds = np.repeat(site_thresholds(motifs, frequencies), 2)
    thresholds[1::2][[is_palindrome(motif) for motif in motifs]] = np.inf  # One strand will do.
    n, length = anchors.around.shape
    found = np.empty((len(widths), len(anchors.sides), n), np.int16)
    for side, downstream in enumerate(anchors.sides):
        for low in range(0, n, _ROWS_AT_ONCE):
            rows = np.arange(low, min(low + _ROWS_AT_ONCE, n))
            first = rows * length + downstream * anchors.columns.stop
            codes = anchors.around.ravel()
            score, start = best_hits(codes, first, first + anchors.reach, weights, widths)
            gap = start if downstream else anchors.reach - widths - start
            found[:, side, rows] = np.where((score >= thresholds) & (gap < gaps), gap, -1).T
    for width in np.unique(widths):
        chosen = np.flatnonzero(widths == width)
        strands = [(partners[at // 2], bool(at % 2)) for at in chosen]
        yield _motif_tally(strands, found[chosen], gaps, len(widths))


def _motif_tally(
    strands: list[tuple[Partner, bool]], found: NDArray[np.int16], gaps: int, rivals: int
) -> Tally:
    counts = np.apply_along_axis(np.bincount, 2, found + 1, minlength=gaps + 1)[..., 1:]
    turned = [p.motif.reverse_complement() if other else p.motif for p, other in strands]

    def rows_of(partner: int, side: int, gap: int) -> Rows:
        return np.flatnonzero(found[partner, side] == gap)

    matrices = np.array([motif.probabilities for motif in turned])
    return Tally(matrices, counts, rows_of, strands.__getitem__, rivals)
