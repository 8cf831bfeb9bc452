"""The default search: rounds of MAP-Elites, each with the sites of earlier motifs erased.

In one archive the variants of a strong motif outscore a co-factor in most cells. Erasing the
strong motif's sites hands the next archive to what is left.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.motifs.discovery.archive import Archive
from cistrix.motifs.discovery.contrast import (
    DESCRIPTORS,
    FRAME,
    RANGES,
    TOLERATED_FOLD,
    Candidate,
    Contrast,
    decode,
)
from cistrix.motifs.discovery.emitters import default_emitters
from cistrix.motifs.discovery.engine import Problem, illuminate
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.discovery.weights import log_odds
from cistrix.motifs.discovery.words import enriched_words
from cistrix.motifs.families import group_families

_SEARCHED_BASES = 500_000
_PER_ROUND = 4
_OF_THE_BEST = 0.25
_FAMILIES_TRIED = 16
_RETRY_STEPS = 3
_LEAST_FITNESS = 14.0  # The fittest motif in shuffled peaks stays below 10.
_KEPT_FITNESS = 0.5
_STRONG, _STRONG_PER_PEAK = 40.0, 0.025
_SPARE = 4  # Candidates beyond those asked for, since some will not be significant.


def run_rounds(
    data: Labelled, options: DiscoveryOptions, compare: Sequence[Motif], rng: np.random.Generator
) -> tuple[list[Archive], list[Candidate]]:
    """The archives, and the motifs taken from them in the order in which they were erased."""
    contrast = Contrast.of(data, rng, _SEARCHED_BASES)
    archives: list[Archive] = []
    found: list[Candidate] = []
    while _worth_another_round(archives, found, options.motifs, len(contrast.peaks)):
        problem = Problem(
            width=FRAME,
            descriptors=DESCRIPTORS,
            ranges=RANGES,
            qd_score_offset=-RANGES[1, 1],
            evaluate=contrast.evaluate,
            encode=log_odds,
            decode=decode,
            extra_fields=("refined", "grown"),
        )
        words = enriched_words(contrast.peaks, contrast.background, TOLERATED_FOLD)
        emitters = partial(default_emitters, words=words, rng=rng)
        name = f"round {len(archives) + 1}"
        archive = illuminate(name, problem, emitters, options.run_length, compare, rng)
        before = len(found)
        contrast = _harvest(archive, contrast, found, before + _PER_ROUND)
        if len(found) == before:
            break
        archives.append(archive)
    return archives, found


def _worth_another_round(
    archives: list[Archive], found: list[Candidate], wanted: int, peaks: int
) -> bool:
    """Rounds that find only weak motifs are few, and more where strong ones were many."""
    strong = max(_STRONG, _STRONG_PER_PEAK * peaks)
    unflagged = [motif for motif in found if not motif.flag]
    patience = 2 + sum(motif.evidence >= 1.5 * strong for motif in unflagged) // 2
    weak = sum(archive.fitness[0] < strong for archive in archives)
    return len(unflagged) < wanted + _SPARE and weak < patience and len(archives) < wanted + 2


def family_heads(motifs: Sequence[Motif], most: int) -> list[int]:
    """The first member of each of the first ``most`` families."""
    return list(np.unique(group_families(motifs), return_index=True)[1][:most])


def _harvest(archive: Archive, contrast: Contrast, found: list[Candidate], most: int) -> Contrast:
    """Add the best elite of one family after another to ``found``, erasing its sites.

    A family that loses half its fitness when another's sites are erased was a part or a variant
    of that one. If it is a motif of its own after all, the next round finds it. So too with those
    far below the archive's best, which had few cells to develop in.
    """
    heads = family_heads([archive.motif(i) for i in range(len(archive))], _FAMILIES_TRIED)
    pool = log_odds(archive.probabilities[heads])
    least = max(_LEAST_FITNESS, _OF_THE_BEST * archive.fitness[0])
    needed = np.maximum(_KEPT_FITNESS * archive.fitness[heads], least)
    while len(pool) and len(found) < most:
        pool, fitness = contrast.climb(pool, _RETRY_STEPS)
        if found:
            kept = fitness >= needed
            pool, fitness, needed = pool[kept], fitness[kept], needed[kept]
        if len(pool):
            best = fitness.argmax()
            found.append(contrast.candidate(log_odds(decode(pool))[best]))
            contrast = contrast.without(found[-1])
            pool, needed = np.delete(pool, best, axis=0), np.delete(needed, best)
    return contrast
