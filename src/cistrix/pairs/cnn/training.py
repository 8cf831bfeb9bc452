"""Training M1, M2 and M3, and scoring pairs with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from cistrix.core.ledger import notice
from cistrix.learn.device import resolve_device, torch_scope
from cistrix.learn.loop import train_network
from cistrix.learn.schedule import Schedule
from cistrix.pairs.cnn.networks import PairNetwork
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.data.splits import validation_fold
from cistrix.pairs.options import PairOptions, SplitBy
from cistrix.stats.logistic import Vector, calibrating_shift
from cistrix.stats.metrics import auroc

_CLIP = 1.0
_BASES_AT_ONCE = 400_000
_PAIRS_AT_ONCE = 16_384


class Batches:
    """Cuts a network's input from the stored regions, which it holds on the network's device."""

    def __init__(self, pairs: Pairs, options: PairOptions, device: torch.device) -> None:
        self._options, self._windows = options, pairs.windows
        self._codes = torch.from_numpy(pairs.regions.codes).to(device)
        self._starts = torch.from_numpy(pairs.regions.starts[pairs.sides]).to(device)

    def logits(self, network: PairNetwork, rows: Tensor) -> Tensor:
        """Encode the pairs' regions and decide on each pair.

        A region is encoded once however often it occurs, but for training on a GPU: replaying
        the step as a graph needs fixed shapes, and saves more.
        """
        starts = self._starts[rows]
        if self._options.model == "m1" and not self._options.enhancer_only:
            wanted, where = [starts], torch.arange(len(rows), device=rows.device)[:, None]
        else:
            wanted, where = self._regions(starts, distinct=rows.is_cpu or not network.training)
        if network.training:
            encodings = network.encode([self._cut(*group) for group in enumerate(wanted)])
        else:
            step = max(1, _BASES_AT_ONCE // sum(self._windows))
            encodings = torch.cat(
                [
                    network.encoders[side % len(network.encoders)]([self._cut(side, part)])
                    for side, group in enumerate(wanted)
                    for part in group.split(step)
                ]
            )
        return network.decide(encodings.index_select(0, where.flatten()).unflatten(0, where.shape))

    def _regions(self, starts: Tensor, distinct: bool) -> tuple[list[Tensor], Tensor]:
        """The starts to encode, in groups of one width, and each side's row among them."""
        alike = self._windows[0] == self._windows[1] and not self._options.separate_encoders
        sides = [starts[:, :1], starts[:, 1:]]
        groups = sides[:1] if self._options.enhancer_only else [starts] if alike else sides
        wanted, places, done = [], [], 0
        for group in groups:
            unique, place = group.flatten(), torch.arange(group.numel(), device=group.device)
            if distinct:
                unique, place = torch.unique(unique, return_inverse=True)
            wanted.append(unique[:, None])
            places.append(place.view(group.shape) + done)
            done += len(unique)
        return wanted, torch.cat(places, 1)

    def _cut(self, side: int, starts: Tensor) -> Tensor:
        """The windows at each column of ``starts``, joined end to end."""
        columns = zip(starts.unbind(1), self._windows[side:], strict=False)
        return torch.cat([self._codes.unfold(0, width, 1)[at] for at, width in columns], 1)

    @torch.no_grad()
    def scores(self, network: PairNetwork, rows: NDArray[np.int64]) -> Vector:
        parts = torch.from_numpy(rows).to(self._starts.device).split(_PAIRS_AT_ONCE)
        return torch.cat([self.logits(network, part) for part in parts]).double().cpu().numpy()


@dataclass(frozen=True, eq=False)
class CnnScorer:
    """A trained network. ``training`` tells how its epoch was chosen."""

    network: PairNetwork
    options: PairOptions
    training: dict[str, Any]

    def logits(self, pairs: Pairs, device: str = "cpu") -> Vector:
        place = resolve_device(device)
        with torch_scope(np.random.default_rng(0), place):
            network = self.network.to(place)
            return Batches(pairs, self.options, place).scores(network, np.arange(len(pairs)))

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        weights = self.network.state_dict()
        return {"training": self.training}, {k: v.cpu().numpy() for k, v in weights.items()}

    @classmethod
    def from_state(
        cls, header: dict[str, Any], arrays: dict[str, NDArray[Any]], options: PairOptions
    ) -> Self:
        with torch_scope(np.random.default_rng(0), torch.device("cpu")):
            network = PairNetwork(options)
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return cls(network.eval(), options, header["training"])


def fit_cnn(
    pairs: Pairs,
    options: PairOptions,
    split: SplitBy,
    rng: np.random.Generator,
    device: str,
    checkpoint: Path | None,
) -> CnnScorer:
    """Train with both classes weighted equally, and keep the epoch that validates best."""
    place = resolve_device(device)
    _, train, held = validation_fold(pairs, split, rng)
    schedule = Schedule(
        epochs=options.epochs,
        batch=options.batch,
        rate=options.learning_rate,
        clip=_CLIP,
        patience=options.patience,
    )
    with torch_scope(rng, place):
        network, batches = PairNetwork(options).to(place), Batches(pairs, options, place)
        labels = torch.from_numpy(pairs.labels).to(place, torch.float32)
        share = pairs.labels[train].mean()
        weights = labels / (2 * share) + (1 - labels) / (2 * (1 - share))

        def loss(rows: Tensor) -> Tensor:
            logits = batches.logits(network, rows)
            return binary_cross_entropy_with_logits(logits, labels[rows], weights[rows])

        history = train_network(
            network,
            loss,
            lambda epoch_rng: epoch_rng.permutation(train),
            schedule,
            rng,
            validate=lambda: auroc(pairs.labels[held], batches.scores(network, held)),
            checkpoint=checkpoint,
            label=f"Training {options.model.upper()}",
        )
        # The class weights moved the logits; this makes them probabilities of the data again.
        network.shift(calibrating_shift(batches.scores(network, held), pairs.labels[held]))
    best = history.scores[history.best_epoch - 1]
    notice(
        f"{options.model.upper()}: kept epoch {history.best_epoch} of {len(history.scores)}, "
        f"with an AUROC of {best:.3f} on the {len(held):,} pairs that chose it."
    )
    training = {"best_epoch": history.best_epoch, "validation_auroc": history.scores}
    return CnnScorer(network, options, training)
