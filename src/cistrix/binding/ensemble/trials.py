"""The kernel machine, fitted without one fold after another and then to all rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.losses import Reals
from cistrix.binding.ensemble.machine import (
    Doubles,
    DualFit,
    FeatureKernel,
    Floats,
    Kernel,
    fit_dual,
)
from cistrix.binding.ensemble.placement import Placement
from cistrix.binding.ensemble.recipe import EnsembleRecipe
from cistrix.binding.ensemble.rows import TrainingRows
from cistrix.binding.ensemble.words import PositionKernel, StrandKernel, WordKernel
from cistrix.core.threads import map_threads

_STANDARD_ERRORS = 2  # By which strand or position must lower the error to be used.


class _Trial(NamedTuple):
    unfocused: Floats
    """The dual weights of the first fit, which chose the motifs to focus on."""
    hits: FeatureKernel
    fit: DualFit


class Trials:
    """Fits on `kernels` and the motifs' `hits`, each without one of the first folds.

    The blend has three weights, which a few thousand rows settle, so a large set needs one trial.
    """

    def __init__(
        self,
        rows: TrainingRows,
        kernels: Sequence[Kernel],
        hits: FeatureKernel,
        recipe: EnsembleRecipe,
    ) -> None:
        self._rows, self._kernels, self._hits, self._recipe = rows, [*kernels], hits, recipe
        folds = min(recipe.folds, -(-recipe.blend_rows * recipe.folds // len(rows.fold)))
        self.tried = np.flatnonzero(rows.fold < folds)
        self._trials = map_threads(self._first_trial, range(folds), "Cross-validating")

    @property
    def logits(self) -> Doubles:
        """Each row's logit from the fit without it; NaN beyond the rows `tried`."""
        return self._held_out(self._trials)

    def choose_placement(self, groups: NDArray[np.int64]) -> tuple[Placement, list[WordKernel]]:
        """Add the kernels of strand, position or both, if they clearly lower the held-out error."""
        recipe, sequences = self._recipe, self._rows.sequences
        strand = StrandKernel(sequences, recipe.strand_length, recipe.strand_variances)
        placed = sequences, recipe.position_length, recipe.position_variances
        candidates: dict[Placement, list[WordKernel]] = {
            Placement(strand=True, position=False): [strand],
            Placement(strand=False, position=True): [PositionKernel(*placed, both=True)],
            Placement(strand=True, position=True): [strand, PositionKernel(*placed, both=False)],
        }
        chosen = Placement(strand=False, position=False)
        for placement, kernels in candidates.items():
            trials = self._refitted(kernels)
            gains = self._errors(self._trials) - self._errors(trials)
            spread = np.bincount(groups[self.tried], gains - gains.mean())
            if gains.sum() > _STANDARD_ERRORS * np.linalg.norm(spread):
                chosen, self._trials = placement, trials
        added = candidates.get(chosen, [])
        self._kernels += added
        return chosen, added

    def fit_all(self, more: Sequence[Kernel]) -> tuple[FeatureKernel, DualFit]:
        """The focused kernel of the motifs, and the fit to all rows with `more` kernels."""
        hits = self._hits.focused(np.mean([trial.unfocused for trial in self._trials], axis=0))
        start = np.mean([trial.fit.dual for trial in self._trials], axis=0)
        return hits, self._fit([hits, *more], -1, start)

    def _fit(self, more: Sequence[Kernel], fold: int, start: Floats | None = None) -> DualFit:
        """A fit from nothing only shows which motifs matter, so it may be rough."""
        rows = self._rows
        weights = rows.weights * (rows.fold != fold)
        return fit_dual(
            [*self._kernels, *more], rows.loss, rows.targets, weights, start, start is None
        )

    def _first_trial(self, fold: int) -> _Trial:
        first = self._fit([self._hits], fold).dual
        hits = self._hits.focused(first)
        return _Trial(first, hits, self._fit([hits], fold, first))

    def _refitted(self, more: Sequence[Kernel]) -> list[_Trial]:
        def refit(fold: int) -> _Trial:
            trial = self._trials[fold]
            return trial._replace(fit=self._fit([trial.hits, *more], fold, trial.fit.dual))

        return map_threads(refit, range(len(self._trials)), "Trying strand and position")

    def _held_out(self, trials: Sequence[_Trial]) -> Doubles:
        folds = [self._rows.fold == k for k in range(len(trials))]
        return np.select(folds, [trial.fit.logits for trial in trials], np.nan)

    def _errors(self, trials: Sequence[_Trial]) -> Reals:
        return self._rows.loss.value(self._held_out(trials), self._rows.targets)[self.tried]
