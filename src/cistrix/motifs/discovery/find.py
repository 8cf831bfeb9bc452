"""From peaks and their background to a short ranked list of motifs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.progress import stage, track
from cistrix.core.runtime import Runtime
from cistrix.datasets.related import independent_rows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.repeats import REPEATS
from cistrix.motifs.discovery.archive import Archive
from cistrix.motifs.discovery.contrast import Candidate, Contrast
from cistrix.motifs.discovery.description import describe
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.discovery.paper import run_protocol
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.discovery.refit import refit
from cistrix.motifs.discovery.results import DiscoveredMotif, Discovery
from cistrix.motifs.discovery.rounds import family_heads, run_rounds
from cistrix.motifs.discovery.significance import Verdict, judge, split_for_search
from cistrix.motifs.discovery.weights import as_motif, as_weights, trimmed
from cistrix.motifs.known.families import group_families


def find_motifs(
    data: Labelled,
    options: DiscoveryOptions = DiscoveryOptions(),
    runtime: Runtime = Runtime(),
    compare: Sequence[Motif] = (),
    repeats: tuple[str, ...] = tuple(REPEATS),
) -> Discovery:
    """Search all but a hold-out, test on the hold-out, refit on all rows, and describe.

    Related rows count once in all but the refit. Only significant motifs are reported; if there is
    none, the best candidate is. The motifs in ``compare`` are scored and placed in every archive,
    and have no other effect. ``repeats`` names those that the species may have.
    """
    everything, data = data, independent_rows(data)
    _check(data, options)
    window = int(np.median(data.sequences.lengths[data.labels]))
    peaks = int(data.labels.sum())
    stage(f"Searching {peaks:,} peaks for motifs, in windows of {window:,} bases")
    rng = runtime.rng("motif discovery")
    searched, held = (
        split_for_search(data, options.holdout, rng) if options.holdout else (data, None)
    )
    contrast = Contrast.of(searched, rng, repeats=repeats)
    if options.preset == "paper":
        archives = run_protocol(searched, options, compare, rng)
        candidates = _fittest_families(archives, contrast, options.motifs)
    else:
        archives, candidates = run_rounds(contrast, options, compare, rng)
    verdicts, held_peaks = [Verdict(math.nan, "", True)] * len(candidates), 0
    if held is not None:
        verdicts, held_peaks = judge(candidates, held, contrast)
    level = math.log10(RECIPE.results.significance)
    kept = [i for i, verdict in enumerate(verdicts) if not verdict.log10_p >= level]
    if not kept:
        notice("No motif is significant on the held-out peaks; the best candidate is reported.")
    candidates, verdicts = [candidates[i] for i in kept or [0]], [verdicts[i] for i in kept or [0]]
    if options.preset == "paper" or not kept:
        widths = options.min_width, options.max_width
        motifs = [as_motif(trimmed(candidate.weights, *widths)) for candidate in candidates]
        found = list(filter(None, describe(motifs, verdicts, data, repeats)))
    else:
        fits = _refitted(candidates, everything, options, repeats, rng)
        order = np.argsort([-fit.evidence for fit in fits], kind="stable")
        order = order[: max(1, sum(fit.evidence >= RECIPE.results.least_evidence for fit in fits))]
        fits, verdicts = [fits[i] for i in order], [verdicts[i] for i in order]
        motifs = [as_motif(fit.weights) for fit in fits]
        described = describe(motifs, verdicts, data, repeats)
        found = _ranked(list(filter(None, described)), list(compress(fits, described)))
    found = [found[i] for i in family_heads([each.motif for each in found], len(found))]
    found.sort(key=lambda each: bool(each.flag))
    ids = {each.motif.id: f"motif_{rank}" for rank, each in enumerate(found[: options.motifs], 1)}
    found = [_numbered(each, ids) for each in found[: options.motifs]]
    archives = [_with_families(archive, found) for archive in archives]
    discovery = Discovery(
        found, archives, held_peaks, window, options.preset, data.centred, unrelated=peaks
    )
    if data.centred and not discovery.centred and data.background == "genomic":
        notice("No motif is central. Are the peaks and the genome the same assembly?")
    return discovery.from_start_sites(data)


def _numbered(found: DiscoveredMotif, ids: dict[str, str]) -> DiscoveredMotif:
    """Under its final ID, which `ids` gives for that of each candidate that is reported."""
    motif = replace(
        found.motif,
        id=ids[found.motif.id],
        name=found.motif.consensus,
        e_value=None if math.isnan(found.log10_p) else 10**found.log10_p,
        threshold=found.threshold,
    )
    return replace(found, motif=motif, variant_of=ids.get(found.variant_of or ""))


def _check(data: Labelled, options: DiscoveryOptions) -> None:
    least = RECIPE.results.least_peaks * options.subsets
    known = data.sequences.base_counts()[:, :4].sum(axis=1)
    for what, rows in (("peaks", data.labels), ("background sequences", ~data.labels)):
        if (usable := np.count_nonzero(known[rows] >= options.min_width)) < least:
            raise InputError(
                f"motif discovery needs {least} unrelated {what} with {options.min_width} or "
                f"more known bases, and there are {usable}"
            )


def _fittest_families(archives: list[Archive], contrast: Contrast, most: int) -> list[Candidate]:
    elites = [archive.motif(i) for archive in archives for i in range(len(archive))]
    order = np.argsort(-np.concatenate([archive.fitness for archive in archives]), kind="stable")
    elites = [elites[i] for i in order]
    heads = family_heads(elites, most)
    return [contrast.candidate(as_weights(elites[i].probabilities)) for i in heads]


def _refitted(
    candidates: list[Candidate],
    data: Labelled,
    options: DiscoveryOptions,
    repeats: tuple[str, ...],
    rng: np.random.Generator,
) -> list[Candidate]:
    """The motifs, with how well each fits once the sites of earlier ones are erased."""
    contrast = Contrast.of(data, rng, repeats=repeats)
    contrast = replace(contrast, most_shuffles=RECIPE.refit.shuffles)
    fits = []
    for candidate in track(candidates, "Fitting the motifs"):
        weights = refit(candidate, contrast, options.min_width, options.max_width)
        fit = contrast.candidate(weights)
        contrast = contrast.without(fit)
        fits.append(fit._replace(weights=weights))
    return fits


def _ranked(found: list[DiscoveredMotif], fits: list[Candidate]) -> list[DiscoveredMotif]:
    """By evidence. Among near equals, the first place goes to the motif with the best AUROC."""
    order = sorted(range(len(fits)), key=lambda i: (bool(found[i].flag), -fits[i].evidence))
    least = RECIPE.results.near_equal * fits[order[0]].evidence
    rivals = [i for i in order if fits[i].evidence >= least]
    first = max(rivals, key=lambda i: (not found[i].flag, fits[i].auroc))
    return [found[i] for i in sorted(order, key=lambda i: i != first)]


def _with_families(archive: Archive, families: list[DiscoveredMotif]) -> Archive:
    motifs = [family.motif for family in families]
    member = group_families([*motifs, *map(archive.motif, range(len(archive)))])
    rank = np.zeros(member.max() + 1, np.int32)
    rank[member[: len(motifs)][::-1]] = np.arange(len(motifs), 0, -1)
    return replace(archive, family=rank[member[len(motifs) :]])
