"""Train the ensemble's networks side by side, on the CPU and without torch."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.layers import Floats, Pass, Weights
from cistrix.binding.ensemble.network import Parts, PooledNetwork, both_strands
from cistrix.binding.ensemble.optimiser import Optimiser
from cistrix.binding.ensemble.placement import Placement
from cistrix.binding.ensemble.recipe import MemberRecipe
from cistrix.binding.ensemble.rows import TrainingRows
from cistrix.core.ledger import notice
from cistrix.core.progress import Bar
from cistrix.core.threads import map_threads
from cistrix.dna.batches import Rows
from cistrix.dna.sequences import N
from cistrix.kernels.best_hit import best_hits, best_hits_gradient
from cistrix.learn.checkpoint import restore_checkpoint, save_checkpoint

_THRESHOLD = 0.9  # A filter starts silent below this many times its norm: about 1 window in 30.
_NOISE = 0.01
_STEPS_TO_SAVE = 200  # Fewer are repeated in less time than a few checkpoints take.


def first_weights(
    seeds: Floats, extra: int, recipe: MemberRecipe, rng: np.random.Generator
) -> dict[str, Floats]:
    """A network that is the same on both strands, from filters of norm one and `extra` inputs."""
    filters, channels = len(seeds), recipe.channels if recipe.context_layers else 0
    inputs = 2 * filters + extra + channels

    def uniform(*shape: int) -> NDArray[np.float64]:
        return rng.uniform(-1, 1, shape) * shape[0] ** -0.5

    noise = rng.normal(size=seeds.shape)
    noise[filters - recipe.free_filters :] = 0
    weights = {
        "filters": seeds * recipe.seed_norm + _NOISE * noise,
        "bias": np.full(filters, -_THRESHOLD * recipe.seed_norm),
        "strands": np.ones((2, filters)),
        "places": np.ones((recipe.parts, filters)),
        "hidden": uniform(inputs, recipe.hidden),
        "hidden_bias": np.zeros(recipe.hidden),
        "output": uniform(recipe.hidden),
        "linear": np.zeros(inputs),
        "output_bias": np.zeros(1),
    }
    for layer in range(recipe.context_layers):
        taps = uniform(3 * (channels if layer else filters), channels).reshape(3, -1, channels)
        weights[f"context{layer}"] = taps
        weights[f"context_bias{layer}"] = np.zeros((recipe.parts, channels))
        weights["context_places"] = np.ones((recipe.parts, channels))
    return {name: values.astype(np.float32) for name, values in weights.items()}


def train_networks(
    data: TrainingRows,
    starts: Sequence[Weights],
    placement: Placement,
    recipe: MemberRecipe,
    rng: np.random.Generator,
    checkpoint: Path | None,
) -> list[PooledNetwork]:
    """Train network `k` from ``starts[k]``, on the rows outside fold `k`.

    The pool is given one epoch at a time, so that five networks keep two threads busy to the end.
    """
    widths = {start["filters"].shape[1] for start in starts}
    parts = {width: Parts.of(data.sequences, recipe.parts, width) for width in widths}
    trainees = [
        _Trainee(data, k, start, parts[start["filters"].shape[1]], placement, recipe, rng)
        for k, start in enumerate(starts)
    ]
    if checkpoint is not None:
        for trainee in trainees:
            trainee.resume(checkpoint)
    epochs = max(each.schedule.epochs for each in trainees)
    with Bar(f"Training {len(starts)} networks", epochs * len(trainees)) as bar:

        def work(turn: tuple[int, _Trainee]) -> None:
            turn[1].next_epoch()
            bar.advance()

        map_threads(work, product(range(epochs), trainees))
    return [PooledNetwork(trainee.weights()) for trainee in trainees]


def _free_filters(shape: tuple[int, ...], recipe: MemberRecipe) -> tuple[slice, slice]:
    """Where they lie among the filters: last, and in the middle columns."""
    margin = max(shape[1] - recipe.free_width, 0) // 2
    return slice(shape[0] - recipe.free_filters, None), slice(margin, shape[1] - margin)


class _Trainee:
    """One network in training. Its result depends on its seed alone."""

    def __init__(
        self,
        data: TrainingRows,
        fold: int,
        start: Weights,
        parts: Parts,
        placement: Placement,
        recipe: MemberRecipe,
        rng: np.random.Generator,
    ) -> None:
        self._data, self._fold, self._parts = data, fold, parts
        self._placement, self._recipe = placement, recipe
        self._seed = int(rng.integers(2**63))
        self.schedule = recipe.schedule(data.epoch_size(fold))
        self._free = _free_filters(start["filters"].shape, recipe)
        start = {**start, "free_filters": start["filters"][self._free]}
        muon = {name: size for name, size in recipe.muon.items() if name in start}
        decay = {name: recipe.weight_decay * (name not in recipe.undecayed) for name in start}
        tied = {name: placement.tied(name, values) for name, values in start.items()}
        self.optimiser = Optimiser(tied, decay, muon)
        self._epoch, self._lock = 0, Lock()
        self._folder: Path | None = None

    def resume(self, checkpoint: Path) -> None:
        """Go on from what the folder holds, and store the later epochs there."""
        self._folder = checkpoint / f"network{self._fold}"
        if stored := restore_checkpoint(self._folder):
            header, arrays = stored
            for name, array in self.optimiser.state.items():
                array[:] = arrays[name]
            self._epoch = header["epoch"]
            notice(f"Network {self._fold + 1}: resumed after epoch {self._epoch}")

    def next_epoch(self) -> None:
        with self._lock:
            if self._epoch == self.schedule.epochs:
                return
            rng = np.random.default_rng([self._seed, self._epoch])
            rows = self._data.epoch(self._fold, rng)
            steps = -(-len(rows) // self.schedule.batch)
            for step, batch in enumerate(np.array_split(rows, steps)):
                done = (self._epoch + (step + 0.5) / steps) / self.schedule.epochs
                self.optimiser.step(self._gradients(batch, rng), self.schedule.rate_at(done))
            self._epoch += 1
            if self._folder is not None and steps * self.schedule.epochs >= _STEPS_TO_SAVE:
                save_checkpoint(self._folder, self._epoch, {}, self.optimiser.state)

    def weights(self) -> Weights:
        """As they are now, with the free filters in their place among the others."""
        weights = dict(self.optimiser.weights)
        weights["filters"][self._free] = weights.pop("free_filters")
        return weights

    def _spans(self, batch: Rows, rng: np.random.Generator) -> tuple[Rows, Rows]:
        starts, stops = self._parts.starts[batch], self._parts.stops[batch]
        if self._recipe.jitter:
            most = (np.diff(starts[:, :2]) * self._recipe.jitter).astype(np.int64)
            shifts = rng.integers(-most, most + 1)
            starts[:, 1:] += shifts
            stops[:, :-1] += shifts
        return starts.ravel(), stops.ravel()

    def _gradients(self, batch: Rows, rng: np.random.Generator) -> Weights:
        weights, data, codes = self.weights(), self._data, self._parts.codes
        starts, stops = self._spans(batch, rng)
        n, (filters, width, _) = len(batch), weights["filters"].shape
        hits, at = best_hits(codes, starts, stops, both_strands(weights["filters"]))
        kept = rng.random((n, 2, filters), np.float32) >= self._recipe.dropout
        scaled = kept * np.float32(1 / (1 - self._recipe.dropout))
        forward = Pass(weights, hits.reshape(n, -1, 2, filters), data.composition[batch], scaled)
        errors = (data.loss.mean(forward.logits) - data.targets[batch]) / n
        found, of_hits = forward.gradients(errors.astype(np.float32))
        of_bank = best_hits_gradient(codes, starts, at, of_hits.reshape(at.shape), width)[:, :, :N]
        found["filters"] = of_bank[:filters] + of_bank[filters:, ::-1, ::-1]
        found["free_filters"] = found["filters"][self._free].copy()
        found["filters"][self._free[0]] = 0
        return {name: self._placement.tied(name, values) for name, values in found.items()}
