"""Which of the sites that a variant changes explain the change in a model's prediction.

Many motifs have a site at any place by chance. A model that reads one of them also answers to
substitutions in the rest of that site as the motif's matrix does, and that is what is tested.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.explain.mutagenesis import effects_at
from cistrix.binding.model import BindingModel
from cistrix.binding.variants.alleles import Haplotypes
from cistrix.binding.variants.motif_changes import MOST_FAMILIES, SiteChange
from cistrix.dna.sequences import N

LEAST_PERCENTILE = 95
"""A smaller change than this needs no explanation."""
LEAST_BITS = 1.0
"""By which a site must change to be the explanation."""
REACH = 15
"""The bases that are mutated on either side of a variant."""
_LEAST_COSINE = 0.5
_STANDING = 0.02  # The cosine that each sign of a well-studied factor is worth.
_PSEUDO_SHARE = 0.02  # Or a matrix's rarest bases would outweigh all its others.


@dataclass(frozen=True, eq=False)
class AlleleEffects:
    """Mutagenesis around the middle of both alleles of `n` variants."""

    codes: NDArray[np.uint8]
    """``(n, 2, width)``"""
    effects: NDArray[np.float32]
    """``(n, 2, width, 4)``"""
    starts: NDArray[np.int64]
    """``(n, 2)``: where the allele starts among those bases; before them, if it is long."""
    stops: NDArray[np.int64]

    @classmethod
    def of(cls, haplotypes: Haplotypes, model: BindingModel, reach: int) -> Self:
        """In the window that is centred on each allele."""
        width, shape = model.window, (len(haplotypes), 2)
        reach = min(reach, (width - 1) // 2)
        near = slice(width // 2 - reach, width // 2 + reach + 1)
        windows = haplotypes.windows(width, np.zeros(1, np.int64))
        chosen = np.zeros((len(windows), width), bool)
        chosen[:, near] = True
        effects = effects_at(model, windows, chosen)[:, near]
        lengths = haplotypes.sequences.lengths.reshape(shape) - 2 * haplotypes.flank
        return cls(
            windows.codes.reshape(*shape, width)[:, :, near],
            effects.reshape(*shape, 2 * reach + 1, 4),
            reach - lengths // 2,
            reach - lengths // 2 + lengths,
        )

    def explaining(self, row: int, changes: list[SiteChange], change: float) -> list[SiteChange]:
        """Those of a variant's `changes` that account for `change` in the log-odds, best first.

        The allele's own bases are left out: every candidate changes there. A second family must
        fit what the first leaves over.
        """
        places = np.arange(self.codes.shape[2])
        outside = (places < self.starts[row, :, None]) | (places >= self.stops[row, :, None])
        counted = (outside & (self.codes[row] != N))[:, :, None]
        left = self.effects[row] * counted
        size = max(float(np.linalg.norm(left, axis=(1, 2)).max()), 1e-9)
        expected = np.array([self._expected(row, c, change) * counted for c in changes])
        expected = expected.reshape(len(changes), left.size)
        expected /= np.linalg.norm(expected, axis=1, keepdims=True).clip(1e-9)
        left, chosen = left.ravel() / size, list[SiteChange]()
        while len(chosen) < MOST_FAMILIES:
            cosines, taken = (expected * left).sum(axis=1), {c.family_name for c in chosen}
            fitting = np.flatnonzero(cosines >= _LEAST_COSINE).tolist()
            if not (fitting := [i for i in fitting if changes[i].family_name not in taken]):
                break
            best = max(fitting, key=lambda i: cosines[i] + _STANDING * changes[i].standing)
            chosen.append(changes[best])
            left = left - cosines[best] * expected[best]
        return chosen

    def _expected(self, row: int, site: SiteChange, change: float) -> NDArray[np.float64]:
        """The effects, but for their scale, if the model's `change` came from this site."""
        expected = np.zeros(self.effects.shape[1:])
        weights = np.log(site.along_genome.probabilities + _PSEUDO_SHARE)
        places = self.starts[row, site.allele] + site.offset + np.arange(len(weights))
        inside = (places >= 0) & (places < self.codes.shape[2])
        weights, places = weights[inside], places[inside]
        present = np.take_along_axis(weights, self.codes[row, site.allele, places, None], axis=1)
        expected[site.allele, places] = weights - present
        # A site may also lower the prediction, as a repressor's does.
        return expected * np.sign(change * (site.scores[1] - site.scores[0]))
