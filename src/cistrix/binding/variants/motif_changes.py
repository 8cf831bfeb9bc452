"""The known motifs whose sites a variant makes or breaks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.variants.alleles import Edit, Haplotypes
from cistrix.dna.motif import Motif
from cistrix.kernels.best_hit import best_hits
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.null_scores import STEPS_PER_BIT, score_thresholds
from cistrix.motifs.known.options import ScanOptions
from cistrix.motifs.sites import N_WEIGHT, strand_bank

MOST_FAMILIES = 2
CHANGE_BITS = 3.0
"""The least change of a site that is listed on the word of its motif alone."""
_P_VALUE_ALONE = 1e-5


class SiteChange(NamedTuple):
    """A motif whose best site over a variant is stronger in one allele."""

    motif: Motif
    family_name: str
    standing: float
    """How well studied the motif is, which decides between near equals."""
    allele: int
    """The one with the stronger site: 0 for the genome's, 1 for the other."""
    offset: int
    """From the first base of that allele to the leftmost of the site."""
    reverse: bool
    scores: tuple[float, float]
    """In bits, of the best site in the genome's allele and in the other."""

    @property
    def strand(self) -> str:
        return "-" if self.reverse else "+"

    def position(self, edit: Edit) -> int:
        """Of the site's leftmost base, from 1; for an inserted base, that of the next one."""
        return edit.start + min(self.offset, len(edit.own)) + 1

    @property
    def along_genome(self) -> Motif:
        """The motif as it reads on the plus strand."""
        return self.motif.reverse_complement() if self.reverse else self.motif


class MotifChanges:
    """Compares the best site of each motif that overlaps a variant, between its two alleles.

    Motifs that are `alone`, with no model to confirm them, need stronger sites by default. A short
    motif that has none so strong needs its best word.
    """

    def __init__(self, database: MotifDatabase, p_value: float | None, alone: bool = False) -> None:
        motifs, self.database = database.motifs, database
        thresholds = score_thresholds(motifs, p_value or ScanOptions.p_value)
        if alone and p_value is None:
            best = [motif.log_odds().max(axis=1).sum() - 1 / STEPS_PER_BIT for motif in motifs]
            thresholds = thresholds.clip(np.minimum(score_thresholds(motifs, _P_VALUE_ALONE), best))
        self._usable = np.flatnonzero(np.isfinite(thresholds)).tolist()
        self._usable.sort(key=lambda m: motifs[m].width)
        self._thresholds = thresholds[self._usable].astype(np.float32)
        by_width: dict[int, list[NDArray[np.float64]]] = {}
        for m in self._usable:
            by_width.setdefault(motifs[m].width, []).append(motifs[m].log_odds())
        self._banks = [strand_bank(matrices)[0] for matrices in by_width.values()]
        self.widest = max(by_width, default=1)

    def changes(self, haplotypes: Haplotypes, least_bits: float) -> list[list[SiteChange]]:
        """For each variant, the motifs with a site in one allele that the other weakens so much."""
        found: list[list[SiteChange]] = [[] for _ in range(len(haplotypes))]
        if not (self._banks and found):
            return found
        score, offset = self._best_overlapping(haplotypes)
        best = np.maximum(score[:, ::2], score[:, 1::2]).reshape(len(found), 2, -1)
        high, low = np.maximum(best[:, 0], best[:, 1]), np.minimum(best[:, 0], best[:, 1])
        rows, columns = np.nonzero((high >= self._thresholds) & (low > N_WEIGHT / 2))
        changed = high[rows, columns] - low[rows, columns] >= least_bits
        motifs, catalogue = self.database.motifs, self.database.catalogue
        for row, column in zip(rows[changed].tolist(), columns[changed].tolist(), strict=True):
            (own, other), m = best[row, :, column].tolist(), self._usable[column]
            at = 2 * row + (other > own)
            reverse = bool(score[at, 2 * column + 1] > score[at, 2 * column])
            names = motifs[m], catalogue.names[catalogue.family[m]], float(catalogue.standing[m])
            place = at % 2, int(offset[at, 2 * column + reverse]), reverse
            found[row].append(SiteChange(*names, *place, (own, other)))
        return found

    def strongest(self, haplotypes: Haplotypes) -> list[list[SiteChange]]:
        """For each variant, the families with the strongest sites among those that it changes."""
        listed = []
        for changes in self.changes(haplotypes, CHANGE_BITS):
            families: dict[str, SiteChange] = {}
            for change in sorted(changes, key=lambda c: -max(c.scores) - c.standing):
                families.setdefault(change.family_name, change)
            listed.append(list(families.values())[:MOST_FAMILIES])
        return listed

    def _best_overlapping(
        self, haplotypes: Haplotypes
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Scores and offsets, with a row for each allele and a column for each motif and strand."""
        sequences, scores, offsets = haplotypes.sequences, [], []
        for bank in self._banks:
            reach = bank.shape[1] - 1
            beyond = haplotypes.flank - reach
            spans = sequences.starts + beyond, sequences.stops - beyond
            score, start = best_hits(sequences.codes, *spans, bank)
            scores.append(score)
            offsets.append(start - reach)
        return np.hstack(scores), np.hstack(offsets)
