"""The emitters of the default search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import N, Sequences
from cistrix.motifs.discovery.contrast import decode
from cistrix.motifs.discovery.engine import draw_seed
from cistrix.motifs.discovery.pyribs import EmitterBase, GridArchive, IsoLineEmitter
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.discovery.weights import (
    Weights,
    as_weights,
    best_of_strands,
    framed,
    padded,
    shifted,
)

_EMITTERS = RECIPE.emitters


class ClimbingEmitter(EmitterBase):
    """Follows the ``refined`` form of its own motifs for a few generations, then starts afresh.

    It goes on whether or not the archive takes them, so a weak start is not lost to a fitter
    motif that happens to share its cell. ``start`` is given the last motifs, if there are any. The
    first ``growing`` steps of a climb follow the ``grown`` form instead.
    """

    def __init__(
        self, archive: GridArchive, start: Callable[[Weights | None], Weights], growing: int
    ) -> None:
        super().__init__(
            archive,
            solution_dim=archive.solution_dim,
            bounds=None,
            lower_bounds=None,
            upper_bounds=None,
        )
        self._start, self._growing = start, growing
        self._motifs = start(None)
        self._steps = 0

    def ask(self) -> Weights:
        return self._motifs

    def tell(self, *_: Any, **told: Any) -> None:
        self._motifs = told["grown" if self._steps % _EMITTERS.climb < self._growing else "refined"]
        self._steps += 1
        if self._steps % _EMITTERS.climb == 0:
            self._motifs = self._start(self._motifs)


class WordStarts:
    """The most enriched words that no earlier climb has accounted for."""

    def __init__(self, words: NDArray[np.uint8], rng: np.random.Generator) -> None:
        self._words, self._rng = words, rng

    def __call__(self, climbed: Weights | None) -> Weights:
        if climbed is not None and len(self._words):
            words = padded(Sequences.from_matrix(self._words), RECIPE.seeds.span // 2)
            best = best_of_strands(as_weights(decode(climbed)), words, 0.0).score.max(axis=1)
            self._words = self._words[
                best < RECIPE.seeds.explained * (self._words != N).sum(axis=1)
            ]
        chosen = np.full((_EMITTERS.word_climbs, RECIPE.seeds.span), N, np.uint8)
        # Random words, for when the enriched ones run out.
        chosen[:, 6:12] = self._rng.integers(4, size=(_EMITTERS.word_climbs, 6))
        chosen[: len(self._words)] = self._words[: _EMITTERS.word_climbs]
        self._words = self._words[_EMITTERS.word_climbs :]
        letters = RECIPE.seeds.weight * np.eye(5, 4, dtype=np.float32)
        return np.stack([framed(letters[word], RECIPE.map.frame) for word in chosen])


def default_emitters(
    grid: GridArchive, words: NDArray[np.uint8], rng: np.random.Generator
) -> list[EmitterBase]:
    """Climbs from enriched words, climbs from altered elites, and the published Iso+LineDD."""
    from_words = WordStarts(words, rng)

    def from_elites(climbed: Weights | None) -> Weights:
        if climbed is None:
            return from_words(None)[: _EMITTERS.elite_climbs]
        elites = grid.sample_elites(_EMITTERS.elite_climbs)["solution"]
        sharpness = rng.uniform(*_EMITTERS.sharpness, (_EMITTERS.elite_climbs, 1, 1)).astype(
            np.float32
        )
        return shifted(
            elites * sharpness,
            rng.integers(-_EMITTERS.shift, _EMITTERS.shift + 1, _EMITTERS.elite_climbs),
        )

    word_climbs = ClimbingEmitter(grid, from_words, _EMITTERS.growing)
    crosses = IsoLineEmitter(
        grid,
        iso_sigma=_EMITTERS.iso_sigma,
        line_sigma=_EMITTERS.line_sigma,
        initial_solutions=word_climbs.ask()[: _EMITTERS.crosses] / 2,
        batch_size=_EMITTERS.crosses,
        seed=draw_seed(rng),
    )
    return [word_climbs, ClimbingEmitter(grid, from_elites, 0), crosses]
