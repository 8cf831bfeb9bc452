"""Known motifs, ranked by how much more often peaks hold them than the background does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.core.threads import map_threads
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import N, Sequences, offsets_of
from cistrix.io.datasets import SequenceSource, load_peaks
from cistrix.io.genome import GenomeSource
from cistrix.io.motif_reader import MotifSource, load_motifs
from cistrix.io.options import WindowOptions
from cistrix.motifs.complexity import flag_motif
from cistrix.motifs.families import group_families
from cistrix.motifs.known_options import DEFAULT_DATABASE, EnrichOptions
from cistrix.motifs.sites import best_sites
from cistrix.stats.centrality import centrality_test
from cistrix.stats.enrichment import benjamini_hochberg, bonferroni, enrichment_test

if TYPE_CHECKING:
    import pandas as pd

_SITES_AT_ONCE = 2**21
_EXPLAINING_MOTIFS = 6
_ECHO = 0.2
"""A motif is explained by another if blanking that one leaves less than this of its log p."""
_LIKE_LENGTHS = 0.005
"""The classes' mean lengths may differ by this share before sequences are cropped."""


@dataclass(frozen=True)
class KnownMotifs:
    """The result of `rank_known_motifs`: `motifs[i]` is the motif of row `i` of `table`."""

    table: "pd.DataFrame"
    motifs: list[Motif]
    tested: int


def enrich(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    database: MotifSource = DEFAULT_DATABASE,
    options: EnrichOptions = EnrichOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Rank known motifs by their enrichment in peaks over the background, with their centrality.

    Each row is the best of a family of near-identical motifs; `similar` names the others. Motifs
    with a `flag` (low complexity, repeat) come last, and `explained_by` names a better motif if
    the enrichment lies within that one's sites. P-values too small for a float are 0, and
    the `log10_` columns keep them.
    """
    runtime.apply()
    motifs = load_motifs(database)
    data = load_peaks(peaks, genome=genome, windows=windows, runtime=runtime)
    stage(
        f"Testing {len(motifs):,} motifs in {data.labels.sum():,} peaks against "
        f"{(~data.labels).sum():,} {data.background} background sequences"
    )
    return rank_known_motifs(data, motifs, options).table


def rank_known_motifs(
    data: Labelled,
    database: MotifSource = DEFAULT_DATABASE,
    options: EnrichOptions = EnrichOptions(),
) -> KnownMotifs:
    """As `enrich`, for peaks that already have their background."""
    motifs = load_motifs(database)
    if not motifs:
        raise InputError("the database holds no motif")
    data = replace(data, sequences=_with_like_lengths(data))
    frequencies = data.sequences.base_frequencies()
    table = _test_motifs(motifs, data, frequencies)
    table = table[table["adjusted_p_value"] <= options.adjusted_p_value]
    table = table.assign(flag=np.array([flag_motif(motifs[m]) for m in table.index], object))
    ranks = np.lexsort((-table["fold"], table["log10_p_value"], table["flag"] != ""))
    table = table.iloc[ranks]

    family = group_families([motifs[m] for m in table.index])
    names = table["motif_name"].to_numpy()
    members = [dict.fromkeys(names[family == f]) for f in range(family.max(initial=-1) + 1)]
    similar = [
        ", ".join(other for other in members[f] if other != name)
        for f, name in zip(family, names, strict=True)
    ]
    founders = table.iloc[np.unique(family, return_index=True)[1]]
    explained_by = _find_echoes(
        [motifs[m] for m in founders.index],
        founders["threshold"].to_numpy(),
        np.minimum(
            _ECHO * np.log(10) * founders["log10_p_value"].to_numpy(),
            np.log(options.adjusted_p_value / len(motifs)),
        ),
        data,
        frequencies,
    )
    table = table.assign(
        explained_by=explained_by[family], family=family + 1, similar=np.array(similar, object)
    )
    if options.fold_families:
        table = table.drop_duplicates("family")
    listed = [motifs[m] for m in table.index]
    table.insert(2, "consensus", np.array([motif.consensus for motif in listed], object))
    return KnownMotifs(table.reset_index(drop=True), listed, len(motifs))


def _find_echoes(
    motifs: Sequence[Motif],
    thresholds: NDArray[np.float64],
    needed_log_p: NDArray[np.float64],
    data: Labelled,
    frequencies: NDArray[np.float64],
) -> NDArray[np.object_]:
    """For motifs in rank order, name the better one in whose sites their enrichment lies.

    Half of a CTCF site passes for an E-box, for example. So the best motif's site is blanked out,
    and the rest are tested again; then that of the best one left, and so on. A site goes from
    every sequence, however weak, so that both classes lose as many places.
    """
    explained_by = np.full(len(motifs), "", object)
    sequences = replace(data.sequences, codes=data.sequences.codes.copy())

    def log_p(chosen: NDArray[np.int64]) -> NDArray[np.float64]:
        scores = best_sites([motifs[m] for m in chosen], sequences, frequencies).score
        return enrichment_test(scores, data.labels, thresholds[chosen]).log_p

    left = np.arange(len(motifs))
    for _ in range(_EXPLAINING_MOTIFS):
        if len(left) < 2:
            break
        best, left = motifs[left[0]], left[1:]
        start = best_sites([best], sequences, frequencies).start[:, 0]
        sequences.codes[(sequences.starts + start)[start >= 0, None] + np.arange(best.width)] = N
        stands = np.concatenate(map_threads(log_p, _chunks(left, data))) <= needed_log_p[left]
        explained_by[left[~stands]] = best.name
        left = left[stands]
    return explained_by


def _chunks(motifs: NDArray[np.int64], data: Labelled) -> list[NDArray[np.int64]]:
    """As many motifs at a time as fill the kernel's lanes without taking much memory."""
    step = 8 * int(np.clip(_SITES_AT_ONCE // (8 * len(data)), 1, 8))
    return np.split(motifs, range(step, len(motifs), step))


def _test_motifs(
    motifs: Sequence[Motif], data: Labelled, frequencies: NDArray[np.float64]
) -> "pd.DataFrame":
    """One row per motif, in their order."""
    import pandas as pd

    sequences, labels = data.sequences, data.labels
    widths = np.array([motif.width for motif in motifs])

    def test(chosen: NDArray[np.int64]) -> NDArray[np.float64]:
        sites = best_sites([motifs[m] for m in chosen], sequences, frequencies)
        enriched = enrichment_test(sites.score, labels)
        present = sites.score[labels] >= enriched.threshold
        lengths = sequences.lengths[labels]
        central = centrality_test(sites.start[labels], present, lengths, widths[chosen])
        return np.stack([*enriched, *central])

    by_width = np.argsort(widths, kind="stable")
    parts = map_threads(test, _chunks(by_width, data))
    results = np.concatenate(parts, axis=1)[:, np.argsort(by_width)]
    log_p, threshold, peak_share, background_share, fold, central_log_p, central, chance = results
    return pd.DataFrame(
        {
            "motif_id": [motif.id for motif in motifs],
            "motif_name": [motif.name for motif in motifs],
            "p_value": np.exp(log_p),
            "adjusted_p_value": np.exp(bonferroni(log_p, len(motifs))),
            "q_value": np.exp(benjamini_hochberg(log_p)),
            "log10_p_value": log_p / np.log(10),
            "fold": fold,
            "peak_share": peak_share,
            "background_share": background_share,
            "threshold": np.where(peak_share + background_share > 0, threshold, np.nan),
            "centrality_p_value": np.exp(central_log_p),
            "log10_centrality_p_value": central_log_p / np.log(10),
            "central_share": central,
            "expected_central_share": chance,
        }
    )


def _with_like_lengths(data: Labelled) -> Sequences:
    """Crop sequences about their centres until both classes have the same lengths.

    Longer sequences have better best sites, so every motif would look enriched in the longer
    class. A sequence keeps at most the length that has the same rank in the other class.
    """
    sequences, lengths = data.sequences, data.sequences.lengths
    if abs(lengths[data.labels].mean() / lengths[~data.labels].mean() - 1) <= _LIKE_LENGTHS:
        return sequences
    kept = lengths.copy()
    for members in (data.labels, ~data.labels):
        rows = np.flatnonzero(members)[np.argsort(lengths[members], kind="stable")]
        others = np.sort(lengths[~members])
        same_rank = (2 * np.arange(len(rows)) + 1) * len(others) // (2 * len(rows))
        kept[rows] = np.minimum(lengths[rows], others[same_rank])
    ledger.count(
        int((kept < lengths).sum()),
        "sequences cropped for the enrichment test: the other class has shorter ones",
    )
    starts = sequences.starts + (lengths - kept) // 2
    pieces = [sequences.codes[a : a + n] for a, n in zip(starts, kept, strict=True)]
    return Sequences(np.concatenate(pieces), offsets_of(kept), sequences.names)
