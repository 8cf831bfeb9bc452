"""Every peak within reach of a gene's start, scored without training by activity and distance.

After Fulco et al., "Activity-by-contact model of enhancer-promoter regulation from thousands of
CRISPR perturbations", with contact taken to fall as one over the distance. A peak divides its
activity among the genes that it contacts.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.core.progress import track
from cistrix.dna.axis import axis_positions
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.chromosomes import match_names
from cistrix.dna.genes import Genes
from cistrix.pairs.context.peaks import RankedPeaks
from cistrix.pairs.context.tracks import PointTrack, expand_ranges
from cistrix.pairs.options import CandidateOptions
from cistrix.stats.logistic import Vector

PROMOTER = 500
"""A peak that comes this close to the gene's start is its promoter."""

_NEAREST, _UNIT = 1_000, 10_000
"""Contact grows no further within the first distance, and is 1 at the second."""
_LOG_SPREAD = 0.5
"""The standard deviation of the logarithm of every experiment's signal, once it is ranked."""
_FLANK = 500
"""Signal counts this far from a peak. Histone marks, above all, lie beside the open DNA."""
_ABSENT = 0.001
"""The quantile of a place where a further experiment has no peak."""
_ROWS_AT_ONCE = 1 << 17
_ELSEWHERE, _LEAST_EXPECTED, _LEAST_FOLD = (-50_000, -25_000, 25_000, 50_000), 10, 1.5


def candidate_tables(
    peaks: RankedPeaks, genes: Genes, further: Mapping[str, RankedPeaks], options: CandidateOptions
) -> Iterator[pd.DataFrame]:
    """At least one table: gene by gene, with each gene's peaks in order along the chromosome."""
    chromosomes = peaks.intervals.chromosome_codes()[0]
    peaks = _distinct(peaks, chromosomes)
    genes = replace(genes, intervals=match_names(genes.intervals, peaks.intervals))
    spans, tss = peaks.intervals, genes.tss
    middles = axis_positions(spans.chrom, (spans.start + spans.end) // 2, chromosomes)
    starts = axis_positions(genes.intervals.chrom, tss, chromosomes)
    low = np.searchsorted(middles, starts - options.reach)
    high = np.searchsorted(middles, starts + options.reach, "right")
    if not (high > low).any():
        raise InputError(
            f"no peak is within {options.reach:,} bases of a gene's start: the peaks are on "
            f"{chromosomes[0]!r} and so on, and the genes on {genes.intervals.chrom[0]!r}",
            path=peaks.path,
            remedy="Give peaks and genes of one assembly, or a greater --reach.",
        )
    count(int((high == low).sum()), "genes have no peak within reach")
    opened = np.bincount(low, minlength=len(peaks) + 1) - np.bincount(
        high, minlength=len(peaks) + 1
    )
    count(int((np.cumsum(opened)[:-1] == 0).sum()), "peaks are within reach of no gene")
    _check_promoters(peaks, starts, chromosomes)
    activity = _activity(peaks, further, chromosomes)

    def links(rows: Rows) -> Iterator[tuple[Rows, Rows, Rows, Vector]]:
        """For some whole genes at a time: each link's gene, peak, distance and contact."""
        for part in track(batch_slices((high - low)[rows], _ROWS_AT_ONCE), "Linking genes"):
            owner, peak = expand_ranges(low[rows[part]], high[rows[part]])
            distance = np.abs(middles[peak] - starts[gene := rows[part][owner]])
            yield gene, peak, distance, _UNIT / np.maximum(distance, _NEAREST)

    all_contacts = np.zeros(len(peaks))
    for _, peak, _, contact in links(np.unique(starts, return_index=True)[1]):
        all_contacts += np.bincount(peak, contact, len(peaks))
    for gene, peak, distance, contact in links(np.flatnonzero(high > low)):
        effect = activity[peak] * contact * (contact / all_contacts[peak])
        gap = np.maximum(spans.start[peak] - tss[gene], tss[gene] + 1 - spans.end[peak])
        yield pd.DataFrame(
            {
                "chrom1": spans.chrom[peak],
                "start1": spans.start[peak],
                "end1": spans.end[peak],
                "chrom2": spans.chrom[peak],
                "start2": tss[gene],
                "end2": tss[gene] + 1,
                "gene": genes.names[gene],
                "distance": distance,
                "score": effect / (1 + effect),
                "share": effect / np.bincount(gene, effect)[gene],
                "activity": activity[peak],
                "element": np.array(["distal", "promoter"], object)[1 * (gap <= PROMOTER)],
            }
        )


def _distinct(peaks: RankedPeaks, chromosomes: list[str]) -> RankedPeaks:
    """In order of their middles. A peak that is listed for each of its summits counts once."""
    spans = peaks.intervals
    middles = axis_positions(spans.chrom, (spans.start + spans.end) // 2, chromosomes)
    widths = spans.end - spans.start
    order = np.lexsort((-peaks.quantiles, widths, middles))
    new = np.r_[True, (np.diff(middles[order]) != 0) | (np.diff(widths[order]) != 0)]
    count(int((~new).sum()), "peaks dropped: they repeat a peak that is at least as strong")
    return peaks.take(order[new])


def _activity(
    peaks: RankedPeaks, further: Mapping[str, RankedPeaks], chromosomes: list[str]
) -> Vector:
    """The geometric mean over experiments, each ranked onto a log-normal scale with median 1."""
    summits = peaks.summits_on(chromosomes)
    # One element is often called as several peaks, which reads over its width would all count.
    signal = PointTrack.of(summits, np.exp(_LOG_SPREAD * ndtri(peaks.quantiles)))
    logs = [np.log(signal.near(summits, _FLANK))]
    for name, other in further.items():
        other = replace(other, intervals=match_names(other.intervals, peaks.intervals))
        strongest = _strongest_over(peaks, other, chromosomes)
        if not strongest.any():
            raise InputError(
                f"no {name} peak overlaps a candidate",
                path=other.path,
                remedy="Give peaks of the same cell type and assembly.",
            )
        logs.append(_LOG_SPREAD * ndtri(np.maximum(strongest, _ABSENT)))
    return np.exp(np.mean(logs, axis=0))


def _bounds(peaks: RankedPeaks, chromosomes: list[str], flank: int) -> tuple[Rows, Rows]:
    spans = peaks.intervals
    starts = axis_positions(spans.chrom, spans.start - flank, chromosomes)
    return starts, starts + spans.end - spans.start + 2 * flank


def _strongest_over(peaks: RankedPeaks, other: RankedPeaks, chromosomes: list[str]) -> Vector:
    """For each peak, the highest quantile of the other peaks that reach it; 0 if none does."""
    starts, ends = _bounds(peaks, chromosomes, _FLANK)
    others, other_ends = _bounds(other, chromosomes, 0)
    strongest = np.zeros(len(peaks))
    # Of two intervals that overlap, one starts within the other.
    order = np.argsort(others)
    own, at = expand_ranges(*np.searchsorted(others[order], [starts, ends]))
    np.maximum.at(strongest, own, other.quantiles[order[at]])
    order = np.argsort(starts)
    theirs, at = expand_ranges(*np.searchsorted(starts[order], [others, other_ends]))
    np.maximum.at(strongest, order[at], other.quantiles[theirs])
    return strongest


def _check_promoters(peaks: RankedPeaks, starts: Rows, chromosomes: list[str]) -> None:
    """Open or marked chromatin lies at the starts of genes, if both are of one assembly."""
    opens, closes = map(np.sort, _bounds(peaks, chromosomes, PROMOTER))
    places = starts + np.array([0, *_ELSEWHERE])[:, None]
    covered = np.searchsorted(opens, places, "right") > np.searchsorted(closes, places, "right")
    found, expected = covered[0].sum(), covered[1:].sum(axis=1).mean()
    if expected >= _LEAST_EXPECTED and found < _LEAST_FOLD * expected:
        notice(
            f"Only {found:,} genes have a peak at their start, and {expected:,.0f} would by "
            "chance. Unless promoters were removed from the peaks, these are from another "
            "assembly than the genes."
        )
