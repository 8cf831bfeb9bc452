"""Every site of one motif in a genome, which is read a few million bases at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.progress import track
from cistrix.dna.batches import BATCH_BASES, batch_slices
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.motif import UNIFORM, Motif
from cistrix.dna.sequences import Sequences
from cistrix.motifs.known.null_scores import STEPS_PER_BIT, null_scores
from cistrix.motifs.known.options import ScanOptions
from cistrix.motifs.known.scan import hits_by_batch

MOST_SITES = 20_000_000


def usual_p_value(motif: Motif) -> float:
    """That of `scan`, or that of the motif's best word if no word is so rare."""
    best = float(null_scores([motif], 1.0).p_values[0][0])
    if best <= ScanOptions.p_value:
        return ScanOptions.p_value
    notice(
        f"{motif.name} is too short to reach p = {ScanOptions.p_value:g}, so its sites are those "
        f"of its best word, at p = {best:.2g}; see --p-value."
    )
    return best


def genome_sites(
    motif: Motif, genome: Genome, p_value: float
) -> tuple[Intervals, NDArray[np.float64]]:
    """The hits that `scan` gives, on their strands and in the genome's order, and their bits."""
    places, scores = [], []
    pieces = _pieces(genome, overlap=motif.width - 1)
    for batch, hits in hits_by_batch([motif], pieces, ScanOptions(p_value=p_value), UNIFORM):
        assert batch.intervals is not None
        start = batch.intervals.start[hits.row] + hits.start
        chrom = batch.intervals.chrom[hits.row]
        places.append(Intervals(chrom, start, start + motif.width, hits.reverse))
        scores.append(hits.score / STEPS_PER_BIT)
        if sum(map(len, scores)) > MOST_SITES:
            raise InputError(
                f"{motif.name} has over {MOST_SITES:,} sites at p = {p_value:.2g}",
                remedy="Lower --p-value, or take a longer motif.",
            )
    return Intervals.concatenate(places), np.concatenate(scores)


def _pieces(genome: Genome, overlap: int) -> Iterator[Sequences]:
    spans = [
        (chrom, start, min(start + BATCH_BASES + overlap, length))
        for chrom, length in genome.lengths.items()
        for start in range(0, length, BATCH_BASES)
    ]
    pieces = Intervals.of(*zip(*spans, strict=True))
    for part in track(batch_slices(pieces.end - pieces.start), "Scanning"):
        yield genome.extract(pieces.take(part))
