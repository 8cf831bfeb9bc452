"""The features of a region: its best site for each motif and strand, and its GC and CpG."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cistrix.core.threads import map_threads
from cistrix.dna.batches import Rows
from cistrix.dna.motif import Motif
from cistrix.kernels.best_hit import best_hits
from cistrix.kernels.rough_best_hit import RoughFilters
from cistrix.kernels.word_counts import word_counts
from cistrix.motifs.sites import strand_bank
from cistrix.pairs.data.pairs import Pairs, RegionStore

ORIENTATIONS = ("convergent", "divergent", "first region rather than second")
COMPOSITION = ("GC", "CpG ratio", "central CpG ratio")

_BINS = 20
_OFFSETS = np.abs(2 * np.arange(_BINS) + 1 - _BINS) / _BINS  # 0 at the centre, 1 at the edge.
_EDGE_COST = 3.0  # Bits; the cost of a site grows with the square of its offset.
_CENTRE = np.exp(-((_OFFSETS / 0.2) ** 2) / 2)
_OVERLAP = 20
_VALUES_AT_ONCE = 2**18
_CPG, _FROM_C_OR_G = 6, slice(4, 12)


def _bins(regions: RegionStore, overlap: int, columns: int) -> Iterator[tuple[slice, Rows, Rows]]:
    """Some regions at a time, with the starts and stops of their bins."""
    step = max(1, _VALUES_AT_ONCE // (_BINS * columns))
    for low in range(0, len(regions), step):
        rows = slice(low, low + step)
        starts, stops = regions.starts[rows, None], regions.stops[rows, None]
        edges = starts + (stops - starts) * np.arange(_BINS + 1) // _BINS
        first = np.maximum(edges[:, :-1] - overlap, starts)
        yield rows, first.ravel(), np.minimum(edges[:, 1:] + overlap, stops).ravel()


def site_scores(
    motifs: Sequence[Motif], regions: RegionStore, *, rough: bool = False
) -> NDArray[np.float32]:
    """``(regions, motifs, 2)``: the best hit on each strand in bits, less its cost, at least 0.

    ``rough`` scores are good to about a tenth of a bit, and far quicker for a whole bank.
    """
    scores = np.empty((len(regions), len(motifs), 2), np.float32)
    if not motifs:
        return scores
    order = np.argsort([motif.width for motif in motifs], kind="stable")
    weights, widths = strand_bank([motifs[m].log_odds() for m in order])
    costs = (_EDGE_COST * _OFFSETS**2).astype(np.float32)[:, None, None]
    rounded = RoughFilters(weights, widths) if rough else None

    def score(part: tuple[slice, Rows, Rows]) -> None:
        rows, bins = part[0], (regions.codes, *part[1:])
        hits = rounded.best_scores(*bins) if rounded else best_hits(*bins, weights, widths)[0]
        hits = hits.reshape(-1, _BINS, len(motifs), 2)
        hits -= costs
        scores[rows, order] = hits.max(axis=1, initial=0)

    parts = _bins(regions, max(_OVERLAP, int(widths.max()) // 2), max(len(widths), 16))
    map_threads(score, parts, "Scoring motifs")
    return scores


def motif_terms(
    motifs: Sequence[Motif], pairs: Pairs, *, rough: bool = False
) -> NDArray[np.float32]:
    """``(pairs, 3 * motifs)``: each motif's terms, in the order of ``ORIENTATIONS``.

    Convergent is the forward strand in the left region plus the reverse strand in the right one.
    The sum is unchanged if the chromosome is read from its other end.
    """
    regions, sides = pairs.distinct_regions()
    scores = site_scores(motifs, regions, rough=rough)
    left, right = np.where(pairs.reversed()[:, None], sides[:, ::-1], sides).T
    either = np.maximum(scores[..., 0], scores[..., 1])
    terms = np.empty((len(pairs), len(motifs), len(ORIENTATIONS)), np.float32)
    terms[..., 0] = scores[left, :, 0] + scores[right, :, 1]
    terms[..., 1] = scores[left, :, 1] + scores[right, :, 0]
    terms[..., 2] = either[sides[:, 0]] - either[sides[:, 1]]
    return terms.reshape(len(pairs), -1)


def composition(pairs: Pairs) -> NDArray[np.float64]:
    """``(pairs, 2, 3)``: each region's GC, and its log observed over expected CpG, twice."""
    regions, sides = pairs.distinct_regions()
    values = np.empty((len(regions), len(COMPOSITION)))
    for rows, starts, stops in _bins(regions, 0, 16):
        counts = word_counts(regions.codes, starts, stops, 2).reshape(-1, _BINS, 16)
        sums = np.einsum("wb,nbk->wnk", [np.ones(_BINS), _CENTRE], counts)
        shares = sums / (sums.sum(axis=2, keepdims=True) + 1)
        gc = shares[..., _FROM_C_OR_G].sum(axis=2)
        ratio = np.log((shares[..., _CPG] + 0.001) / (gc**2 / 4 + 0.001))
        values[rows] = np.column_stack([gc[0], *ratio])
    return values[sides]
