"""How a model's prediction differs between the two alleles of a variant."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel
from cistrix.binding.substitutions import substitution_logits
from cistrix.binding.variants.alleles import Edit, Haplotypes
from cistrix.binding.variants.attribution import LEAST_BITS, LEAST_PERCENTILE, REACH, AlleleEffects
from cistrix.binding.variants.motif_changes import MotifChanges, SiteChange
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.dna.batches import BATCH_BASES
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import BASES, N, encode

RANDOM_SUBSTITUTIONS = 2000
_DRAWS = 20


@dataclass(frozen=True, eq=False)
class EditScores:
    """The log-odds of the genome's allele and of the other, and the sites that explain the gap."""

    own: NDArray[np.float64]
    other: NDArray[np.float64]
    percentile: NDArray[np.float64]
    sites: list[list[SiteChange]]


class EditScorer:
    """One model, with the known motifs that may explain it."""

    def __init__(
        self,
        model: BindingModel,
        motifs: MotifChanges,
        genome: Genome,
        offsets: int,
        runtime: Runtime,
    ) -> None:
        self.model, self.motifs, self._genome, self._runtime = model, motifs, genome, runtime
        farthest = model.window // 5 if offsets > 1 else 0
        self._shifts = np.rint(np.linspace(-farthest, farthest, offsets)).astype(np.int64)
        self.reach = model.window // 2 + farthest
        self.rows_at_once = 1 + BATCH_BASES // (model.window * offsets)

    def score(self, edits: list[Edit]) -> EditScores:
        """Only a change that stands out is given sites."""
        if not edits:
            return EditScores(np.empty(0), np.empty(0), np.empty(0), [])
        own, other = self._logits(edits)
        smaller = np.searchsorted(self._random_changes, np.abs(other - own))
        percentile = 100 * smaller / len(self._random_changes)
        large = np.flatnonzero(percentile >= LEAST_PERCENTILE).tolist()
        sites: list[list[SiteChange]] = [[] for _ in edits]
        if large:
            changes = self.motifs.changes(self._haplotypes([edits[r] for r in large]), LEAST_BITS)
            around = self.surroundings([edits[row] for row in large], REACH)
            for i, row in enumerate(large):
                sites[row] = around.explaining(i, changes[i], other[row] - own[row])
        return EditScores(own, other, percentile, sites)

    def surroundings(self, edits: list[Edit], reach: int) -> AlleleEffects:
        """Mutagenesis of so many bases on either side of each allele's middle."""
        return AlleleEffects.of(self._haplotypes(edits), self.model, reach)

    def _haplotypes(self, edits: list[Edit]) -> Haplotypes:
        return Haplotypes.of(edits, self._genome, max(self.reach + 1, self.motifs.widest))

    def _logits(self, edits: list[Edit]) -> NDArray[np.float64]:
        """``(2, n)``: the genome's allele and the other, each averaged over the shifts."""
        single = np.array([len(edit.own) == len(edit.other) == 1 for edit in edits])
        width, shifts = self.model.window, self._shifts
        logits = np.empty((2, len(edits), len(shifts)), np.float32)
        if chosen := list(compress(edits, single)):  # The other allele is a mutant of the genome's.
            windows = self._haplotypes(chosen).windows(width, shifts, other=False)
            origins = np.tile(shifts, len(chosen))
            bases = encode("".join(edit.other for edit in chosen)).repeat(len(shifts))
            mutants = np.arange(len(windows)), width // 2 - origins, bases
            found = substitution_logits(self.model, windows, *mutants, origins)
            logits[:, single] = found.reshape(2, -1, len(shifts))
        if chosen := list(compress(edits, ~single)):
            windows = self._haplotypes(chosen).windows(width, shifts)
            found = self.model.logits(windows, self._runtime, np.tile(shifts, 2 * len(chosen)))
            logits[:, ~single] = found.reshape(-1, 2, len(shifts)).swapaxes(0, 1)
        return logits.mean(axis=2, dtype=np.float64)

    @cached_property
    def _random_changes(self) -> NDArray[np.float64]:
        """The sorted sizes of the changes that random substitutions in the genome make."""
        edits = _random_substitutions(self._genome, self._runtime.rng("random substitutions"))
        sizes = []
        for low in range(0, len(edits), self.rows_at_once):
            own, other = self._logits(edits[low : low + self.rows_at_once])
            sizes.append(np.abs(other - own))
        return np.sort(np.concatenate(sizes))


def _random_substitutions(genome: Genome, rng: np.random.Generator) -> list[Edit]:
    """At known bases drawn evenly from the whole genome."""
    names, lengths = np.array(list(genome.lengths), object), np.array([*genome.lengths.values()])
    edits: list[Edit] = []
    for _ in range(_DRAWS):
        chosen = rng.choice(len(names), RANDOM_SUBSTITUTIONS, p=lengths / lengths.sum())
        starts = rng.integers(lengths[chosen])
        codes = genome.extract(Intervals(names[chosen], starts, starts + 1)).codes
        others = (codes + rng.integers(1, 4, len(codes))) % 4
        edits += [
            Edit(names[chosen[i]], int(starts[i]), BASES[codes[i]], BASES[others[i]])
            for i in np.flatnonzero(codes != N)
        ]
        if len(edits) >= RANDOM_SUBSTITUTIONS:
            break
    if not edits:
        raise InputError("the genome is almost all N", path=genome.path)
    return edits[:RANDOM_SUBSTITUTIONS]
