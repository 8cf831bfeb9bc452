"""A simulated genome with repeats, binding sites and loop anchors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.motif import Motif
from cistrix.dna.sequences import COMPLEMENT

CHROMOSOMES = 6
LENGTH = 1_000_000
_SLOT = 1_000  # Each holds at most one repeat, peak or anchor, and has its own GC content.
_ANCHOR_EVERY = 25
_PEAKS, _REPEATS = 200, 300  # On each chromosome.
_REPEAT_LENGTH, _REPEAT_DIVERGENCE = 280, 0.15
_WITH_FACTOR, _WITH_COFACTOR = 0.85, 0.35


@dataclass(frozen=True)
class Chromosome:
    """``sites`` holds the middle of each peak's planted site, or -1 where it has none."""

    name: str
    codes: NDArray[np.uint8]
    masked: NDArray[np.bool_]
    summits: NDArray[np.int64]
    sites: NDArray[np.int64]
    with_cofactor: NDArray[np.bool_]
    anchors: NDArray[np.int64]
    anchor_reverse: NDArray[np.bool_]


def simulate_genome(
    factor: Motif, cofactor: Motif, insulator: Motif, rng: np.random.Generator
) -> list[Chromosome]:
    """Most peaks have ``factor`` at the summit, and some have ``cofactor`` beside it.

    Anchors are sites of ``insulator``. Repeats are diverged copies of one random element.
    """
    element = rng.integers(0, 4, _REPEAT_LENGTH, dtype=np.uint8)
    slots = np.arange(LENGTH // _SLOT)
    anchor_slots = slots[_ANCHOR_EVERY // 2 :: _ANCHOR_EVERY]
    chromosomes = []
    for number in range(1, CHROMOSOMES + 1):
        strong = rng.random(LENGTH) < np.repeat(rng.beta(21, 29, len(slots)), _SLOT)
        second = rng.integers(0, 2, LENGTH, dtype=np.uint8)
        codes = np.where(strong, 1 + second, 3 * second).astype(np.uint8)
        masked = np.zeros(LENGTH, bool)
        middles = rng.permutation(np.setdiff1d(slots, anchor_slots)) * _SLOT + _SLOT // 2
        middles += rng.integers(-150, 150, len(middles))
        for middle in middles[_PEAKS : _PEAKS + _REPEATS]:
            changed = rng.random(_REPEAT_LENGTH) < _REPEAT_DIVERGENCE
            span = slice(middle - _REPEAT_LENGTH // 2, middle + _REPEAT_LENGTH // 2)
            codes[span], masked[span] = np.where(changed, codes[span], element), True
        summits = np.sort(middles[:_PEAKS])
        sites = summits + rng.normal(0, 5, _PEAKS).astype(np.int64)
        sites[rng.random(_PEAKS) > _WITH_FACTOR] = -1
        beside = summits + rng.choice([-1, 1], _PEAKS) * rng.integers(22, 42, _PEAKS)
        with_cofactor = rng.random(_PEAKS) < _WITH_COFACTOR
        _plant(codes, cofactor, beside[with_cofactor], rng)
        _plant(codes, factor, sites[sites >= 0], rng)
        anchors = anchor_slots * _SLOT + _SLOT // 2
        reverse = _plant(codes, insulator, anchors, rng)
        chromosomes.append(
            Chromosome(
                f"chr{number}", codes, masked, summits, sites, with_cofactor, anchors, reverse
            )
        )
    return chromosomes


def _plant(
    codes: NDArray[np.uint8], motif: Motif, middles: NDArray[np.int64], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Write a site drawn from the motif at each place; return which are on the reverse strand."""
    draws = rng.random((len(middles), motif.width, 1))
    sites = (draws > motif.probabilities.cumsum(axis=1)[:, :3]).sum(axis=2)
    reverse = rng.random(len(middles)) < 0.5
    sites[reverse] = COMPLEMENT[sites[reverse, ::-1]]
    codes[middles[:, None] - motif.width // 2 + np.arange(motif.width)] = sites
    return reverse
