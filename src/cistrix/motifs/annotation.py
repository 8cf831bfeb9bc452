"""The sites of some motifs in each row of an input, and their summary for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.dna.hits import Hits
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.motifs.known.null_scores import STEPS_PER_BIT
from cistrix.motifs.sites import best_sites

SUFFIXES = ("sites", "score", "offset")


def distinct_sites(hits: Hits, motifs: Sequence[Motif]) -> Hits:
    """Of a motif's hits that share more than half their bases keep the best, as a palindrome's two.

    They come by row, motif and start.
    """
    order = np.lexsort((hits.start, hits.motif, hits.row))
    hits = hits.take(order)
    widths = np.array([motif.width for motif in motifs])[hits.motif]
    beaten = np.zeros(len(widths), bool)
    for step in range(1, len(widths)):
        left, right = slice(-step), slice(step, None)
        near = (hits.row[left] == hits.row[right]) & (hits.motif[left] == hits.motif[right])
        near &= 2 * (hits.start[right] - hits.start[left]) < widths[left]
        if not near.any():
            break
        beaten[left] |= near & (hits.score[right] > hits.score[left])
        beaten[right] |= near & (hits.score[right] <= hits.score[left])
    return hits.take(~beaten)


@dataclass(frozen=True, eq=False)
class RowSites:
    """The sites in one batch of windows.

    Attributes:
        anchors: The base of each window from which offsets count: its summit, middle or start site.
        hits: Placed within the windows, which read along their own strands.
    """

    motifs: Sequence[Motif]
    windows: Sequences
    anchors: NDArray[np.int64]
    hits: Hits

    def best(self) -> Hits:
        """Each motif's best site in each row that has one."""
        return self.hits.take(self._best())

    def _best(self) -> NDArray[np.int64]:
        order = np.argsort(-self.hits.score, kind="stable")
        cells = (self.hits.row * len(self.motifs) + self.hits.motif)[order]
        return order[np.unique(cells, return_index=True)[1]]

    def columns(self, names: Sequence[str], frequencies: NDArray[np.float64]) -> dict[str, Any]:
        """For each motif: its number of sites, its best score, and the offset of its best site."""
        hits, shape = self.hits, (len(self.windows), len(self.motifs))
        cells = np.ravel_multi_index((hits.row, hits.motif), shape)
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        scores = best_sites(self.motifs, self.windows, frequencies).score.astype(float).round(2)
        scores[np.isinf(scores)] = np.nan
        best = self._best()
        offsets = np.zeros(shape, np.int64)
        offsets.flat[cells[best]] = (hits.start + self._widths // 2 - self.anchors[hits.row])[best]
        scores.flat[cells[best]] = hits.score[best] / STEPS_PER_BIT
        columns: dict[str, Any] = {}
        for at, name in enumerate(names):
            offset = pd.arrays.IntegerArray(offsets[:, at].copy(), counts[:, at] == 0)
            own = (counts[:, at], scores[:, at], offset)
            columns |= {f"{name}_{end}": each for end, each in zip(SUFFIXES, own, strict=True)}
        return columns

    def bed(self, names: Sequence[str]) -> pd.DataFrame:
        """BED6 with the score in bits: on the chromosome, if the windows' places are known."""
        hits, places = self.hits, self.windows.intervals
        chrom, start, reverse = self.windows.names[hits.row], hits.start, hits.reverse
        if places is not None:
            places = places.take(hits.row)
            chrom, reverse = places.chrom, reverse ^ places.turned
            start = np.where(places.turned, places.end - start - self._widths, places.start + start)
        return pd.DataFrame(
            {
                "chrom": chrom,
                "start": start,
                "end": start + self._widths,
                "name": np.array(names, object)[hits.motif],
                "score": hits.score / STEPS_PER_BIT,
                "strand": np.where(reverse, "-", "+"),
            }
        )

    @property
    def _widths(self) -> NDArray[np.int64]:
        return np.array([motif.width for motif in self.motifs], np.int64)[self.hits.motif]
