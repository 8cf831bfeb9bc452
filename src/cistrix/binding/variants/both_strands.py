"""A model that minds the strand, for a variant, which has none."""

from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.model import Ensemble
from cistrix.binding.model import BindingModel
from cistrix.binding.scorer import Origins
from cistrix.dna.sequences import COMPLEMENT, Sequences
from cistrix.kernels.mutants import Mutants


def on_both_strands(model: BindingModel) -> BindingModel:
    """The mean of both strands. One alone would miss the elements of every second gene."""
    parts = {field.name: getattr(model.scorer, field.name) for field in fields(Ensemble)}
    return replace(model, scorer=_BothStrands(**parts))


class _BothStrands(Ensemble):
    def _logits(
        self, sequences: Sequences, origins: Origins = None, mutants: Mutants | None = None
    ) -> NDArray[np.float32]:
        n, lengths = len(sequences), sequences.lengths
        given = mutants or Mutants.of(n)
        rows = np.repeat(np.arange(n), np.diff(given.first))
        turn = (given.first[:-1] + given.first[1:] - 1)[rows] - np.arange(len(rows))
        mirrored = Mutants.of(
            n, rows, lengths[rows] - 1 - given.at[turn], COMPLEMENT[given.base[turn]]
        )
        ends = None if origins is None else -origins - lengths
        minus = super()._logits(sequences.reverse_complement(), ends, mirrored)
        return (super()._logits(sequences, origins, mutants) + minus[np.r_[:n, n + turn]]) / 2
