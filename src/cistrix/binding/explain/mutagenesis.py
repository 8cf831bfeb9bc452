"""In-silico mutagenesis: how every single substitution changes a sequence's logit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel, is_blank, pad
from cistrix.binding.scale import OutputScale
from cistrix.binding.substitutions import substitution_logits
from cistrix.core.ledger import count
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.dna.batches import batch_slices
from cistrix.dna.sequences import N, Sequences

_SUBSTITUTIONS = ~np.eye(5, 4, dtype=bool)
_BASES_A_STEP = 40_000
_SHOWN_BASES = 200  # What a line of the report holds.


@dataclass(frozen=True, eq=False)
class Mutagenesis:
    """Arrays over ``n`` sequences, with NaN after the end of the shorter ones."""

    sequences: Sequences
    prediction: NDArray[np.float64]
    """The probability of binding, or the predicted quantity."""
    effects: NDArray[np.float32]
    """``(n, longest, 4)``: the change on putting A, C, G or T at a position."""
    scale: OutputScale
    """That of the effects: log-odds, or the quantity's own."""

    @property
    def probability(self) -> NDArray[np.float64]:
        """`prediction`, by its name for a model of binding."""
        return self.prediction

    @property
    def importance(self) -> NDArray[np.float32]:
        """``(n, longest)``: the mean loss when a base is replaced; 0 at an N."""
        return base_importance(self.effects, self.sequences.matrix())


def base_importance(effects: NDArray[np.float32], codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The mean loss over each base's three substitutions; 0 at an N."""
    return effects.sum(axis=-1) / np.float32(-3) * (codes != N)


def mutagenesis(
    model: BindingModel, sequences: Sequences, runtime: Runtime = Runtime()
) -> Mutagenesis:
    """Score every mutant. Sequences too short for the model are padded, and returned so."""
    sequences = pad(sequences, model.scorer.min_length)
    logits, lengths = model.logits(sequences, runtime), sequences.lengths
    effects = np.full((len(sequences), lengths.max(initial=0), 4), np.nan, np.float32)
    for rows in track(batch_slices(lengths, _BASES_A_STEP), "Mutating"):
        part = sequences.take(rows)
        changes = _effects(model, part, np.ones(len(part.codes), bool))
        for row, start, stop in zip(effects[rows], part.starts, part.stops, strict=True):
            row[: stop - start] = changes[start:stop]
    prediction = np.where(is_blank(sequences), np.nan, model.scale.predictions(logits))
    return Mutagenesis(sequences, prediction, effects, model.scale)


def effects_at(
    model: BindingModel, windows: Sequences, chosen: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """``(n, width, 4)`` effects in windows of one width: at the ``chosen`` known bases, else 0."""
    return _effects(model, windows, chosen.ravel() & (windows.codes != N)).reshape(*chosen.shape, 4)


def mutate_surest(
    model: BindingModel, sequences: Sequences, runtime: Runtime = Runtime(), most: int = 4
) -> Mutagenesis:
    """Mutagenesis of the few likeliest sequences; of a long one, only its likeliest part."""
    surest = sequences.take(np.argsort(-model.logits(sequences, runtime), kind="stable")[:most])
    kept, skipped = np.minimum(surest.lengths, _SHOWN_BASES), np.zeros(len(surest), np.int64)
    for row in np.flatnonzero(surest.lengths > kept):
        room = surest.lengths[row] - _SHOWN_BASES
        steps = np.linspace(0, room, 2 + 3 * room // _SHOWN_BASES).astype(np.int64)
        parts = surest.take(np.full(len(steps), row)).cropped(
            np.full(len(steps), _SHOWN_BASES), steps
        )
        skipped[row] = steps[model.logits(parts, runtime).argmax()]
    cut = int((surest.lengths > kept).sum())
    count(cut, f"explained sequences cut to their likeliest {_SHOWN_BASES} bases")
    return mutagenesis(model, surest.cropped(kept, skipped) if cut else surest, runtime)


def _effects(
    model: BindingModel, sequences: Sequences, chosen: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """``(bases, 4)`` effects, for all sequences end to end: at the `chosen` bases, else 0."""
    mutated = np.take(_SUBSTITUTIONS, sequences.codes, axis=0) & chosen[:, None]
    places, base = np.divmod(np.flatnonzero(mutated), 4)
    rows = np.repeat(np.arange(len(sequences)), sequences.lengths)[places]
    own, other = substitution_logits(model, sequences, rows, places - sequences.starts[rows], base)
    effects = np.zeros(mutated.shape, np.float32)
    effects[mutated] = other - own
    return effects
