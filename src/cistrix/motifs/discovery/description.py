"""What is reported of each motif besides its p-value, measured on all unrelated rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cistrix.datasets.nuisance import nuisance_strata
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.motifs.discovery.cuts import best_cuts
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.discovery.results import DiscoveredMotif
from cistrix.motifs.discovery.significance import Verdict
from cistrix.motifs.flags import flag_motif, lies_in_copies
from cistrix.motifs.sites import LEAST_BITS, best_sites, hold_the_surplus
from cistrix.stats.centrality import centrality_test, site_offsets
from cistrix.stats.enrichment import enrichment_test

_NATS = np.float32(np.log(2))


def describe(
    motifs: list[Motif], verdicts: list[Verdict], data: Labelled, repeats: tuple[str, ...]
) -> list[DiscoveredMotif | None]:
    """The threshold, support, place and flag of each motif; the strongest is given first.

    `None` stands for a vague motif whose surplus of sites lies mostly within those of earlier ones.
    It is what their erasure left behind, and would be named after some other factor. A sharp one
    is kept as a variant.
    """
    # Counted from this many sites, a matrix scores as its probabilities say.
    sites = best_sites([replace(motif, sites=1e3) for motif in motifs], data.sequences)
    bound = data.labels
    score, start = sites.score[bound], sites.start[bound]
    ordered = np.concatenate([score, sites.score[~data.labels]]) * _NATS
    cuts = best_cuts(ordered, len(score), RECIPE.fitness.tolerated_fold)
    lesser = best_cuts(ordered, len(score)).threshold
    threshold = np.maximum(np.where(cuts.evidence > 0, cuts.threshold, lesser) / _NATS, LEAST_BITS)
    enriched = enrichment_test(sites.score, data.labels, nuisance_strata(data), threshold)
    widths, lengths = np.array([motif.width for motif in motifs]), data.sequences.lengths
    offsets = site_offsets(sites.start, lengths, widths).astype(np.float32)
    hits = sites.score >= threshold
    holders = _holders(offsets, widths, hits)
    own, present, offsets = hits & (holders < 0), hits[bound], offsets[bound]
    centrality = centrality_test(start, own[bound], lengths[bound], widths, stranded=data.stranded)
    found: list[DiscoveredMotif | None] = []
    for m, (motif, verdict) in enumerate(zip(motifs, verdicts, strict=True)):
        rows, variant_of = np.flatnonzero(hits[:, m]), None
        if hold_the_surplus(held := holders[rows, m] >= 0, rows, data.labels):
            holder = found[np.bincount(holders[rows[held], m]).argmax()]
            if holder is None or motif.information().sum() < RECIPE.results.remnant_bits:
                found.append(None)
                continue
            variant_of = holder.motif.id
        copied = lies_in_copies(sites.of_motif(m), motif.width, threshold[m], data, repeats)
        described = DiscoveredMotif(
            replace(motif, id=f"candidate_{m}", sites=float(max(present[:, m].sum(), 1))),
            verdict.log10_p,
            flag_motif(motif, repeats) or ("repeat" if copied else verdict.flag),
            float(threshold[m]),
            float(enriched.positive_share[m]),
            float(enriched.negative_share[m]),
            float(enriched.fold[m]),
            float(centrality.log_p[m] / np.log(10)),
            float(centrality.position[m]),
            offsets[present[:, m], m],
            variant_of=variant_of,
        )
        cleared = described.central and verdict.may_be_central
        found.append(replace(described, flag="") if cleared else described)
    return found


def _holders(
    offsets: NDArray[np.float32], widths: NDArray[np.int64], present: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """For each site, the first motif within whose site it lies, or -1 if it has its own place."""
    holders = np.full(present.shape, -1)
    for m in range(1, len(widths)):
        within = np.abs(offsets[:, :m] - offsets[:, m, None]) <= widths[:m] / 2
        within &= present[:, :m]
        holders[:, m] = np.where(within.any(axis=1), within.argmax(axis=1), -1)
    return holders
