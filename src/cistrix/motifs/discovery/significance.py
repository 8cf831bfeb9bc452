"""P-values from sequences that the search never saw."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.labelled import Labelled
from cistrix.motifs.discovery.contrast import Candidate, Contrast
from cistrix.stats.enrichment import bonferroni, fisher_log_p
from cistrix.stats.splits import hold_out, related_groups


def split_for_search(
    data: Labelled, share: float, rng: np.random.Generator
) -> tuple[Labelled, Labelled]:
    """The rows to search, and the hold-out.

    Related rows of one class count once in the hold-out, so that copies of a repeat are not
    taken for independent evidence.
    """
    groups = related_groups(data)
    kept, held = hold_out(data, share, rng, groups)
    first = np.unique(2 * groups[held] + data.labels[held], return_index=True)[1]
    return data.take(kept), data.take(held[np.sort(first)])


def held_out_log10_p(candidates: Sequence[Candidate], held: Contrast) -> NDArray[np.float64]:
    """Fisher's exact test at each motif's own threshold, times the number of motifs.

    The sites of earlier motifs are erased first, so a variant cannot borrow their evidence.
    """
    tables = []
    for motif in candidates:
        peaks, background = (s[:, 0] >= motif.threshold for s in held.scores(motif.weights[None]))
        tables.append([peaks.sum(), len(peaks), background.sum(), len(background)])
        held = held.without(motif)
    log_p = bonferroni(fisher_log_p(*np.transpose(tables)), len(candidates))
    return np.divide(log_p, np.log(10))
