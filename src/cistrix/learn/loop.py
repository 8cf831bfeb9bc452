"""The training loop of every network that is trained with torch."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.progress import track
from cistrix.learn.adam import Adam
from cistrix.learn.checkpoint import restore_checkpoint, save_checkpoint
from cistrix.learn.device import seed_torch
from cistrix.learn.graphs import GraphedStep
from cistrix.learn.schedule import Schedule


@dataclass
class History:
    """Each epoch's mean loss per batch and validation score, and which epoch was kept."""

    losses: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    best_epoch: int = 0
    """Counted from 1."""

    def record(self, loss: float, score: float | None) -> bool:
        """Add an epoch, and say whether it is the best so far. Without scores the last one is."""
        self.losses.append(loss)
        if score is not None:
            self.scores.append(score)
            if self.best_epoch and not score > self.scores[self.best_epoch - 1]:
                return False
        self.best_epoch = len(self.losses)
        return True


def train_network(
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: int | Callable[[np.random.Generator], NDArray[np.int64]],
    schedule: Schedule,
    rng: np.random.Generator,
    *,
    validate: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    graphs: bool = True,
    label: str = "Training",
) -> History:
    """Train `network` in place, and leave it in evaluation mode with its best epoch's weights.

    Call it inside `torch_scope`, with the network already on its device.

    Args:
        network: Holds every parameter that `loss` trains.
        loss: Maps row numbers (int64, on the network's device) to a scalar. Any randomness must
            come from torch's generator, so that a resumed run equals an uninterrupted one.
        rows: The number of rows, shuffled each epoch; or a function that draws an epoch's rows.
        schedule: The optimiser's settings.
        rng: One seed is drawn from it, whether or not the run resumes.
        validate: Scores the network after each epoch, higher being better. It is called in
            evaluation mode and without gradients.
        checkpoint: A folder for this call alone, which the caller keys by data and options and
            removes. Each epoch is stored there, and training goes on from what it holds.
        graphs: On a GPU, replay the steps as CUDA graphs. The shapes in `loss` must then depend
            on the batch size alone, and it must not move values to or from the host.
        label: Shown beside the progress bar.
    """
    seed = int(rng.integers(2**63))
    optimiser = Adam(network, schedule.weight_decay, schedule.decoupled)
    device = optimiser.rate.device
    total = torch.zeros((), device=device)

    def plain_step(batch: Tensor) -> None:
        value = loss(batch)
        value.backward()
        if schedule.clip is not None:
            nn.utils.clip_grad_norm_(optimiser.parameters, schedule.clip, foreach=True)
        optimiser.step()
        total.add_(value.detach())

    step = GraphedStep(plain_step) if graphs and device.type == "cuda" else plain_step

    def run_epoch(epoch: int) -> float:
        epoch_rng = np.random.default_rng([seed, epoch])
        seed_torch(int(epoch_rng.integers(2**63)), device)
        order = rows(epoch_rng) if callable(rows) else epoch_rng.permutation(rows)
        batches = torch.from_numpy(order).to(device).tensor_split(-(-len(order) // schedule.batch))
        total.zero_()
        network.train()
        for i, batch in enumerate(batches):
            if schedule.anneal or i == 0:
                done = (epoch + (i + 0.5) / len(batches)) / schedule.epochs
                optimiser.rate.fill_(schedule.rate_at(done))
            step(batch)
        network.eval()
        return total.item() / len(batches)

    weights = network.state_dict()
    best = {name: tensor.clone() for name, tensor in weights.items()}
    state = _named(weights=weights, best=best, adam=optimiser.state())
    history = _resume(checkpoint, state, label)
    for epoch in track(range(len(history.losses), schedule.epochs), label):
        if schedule.patience is not None and epoch - history.best_epoch >= schedule.patience:
            break
        mean_loss = run_epoch(epoch)
        if not (math.isfinite(mean_loss) and _all_finite(state)):
            _report_divergence(label, epoch + 1, history)
            break
        with torch.no_grad():
            score = None if validate is None else float(validate())
        if history.record(mean_loss, score):
            for name, tensor in weights.items():
                best[name].copy_(tensor)
        if checkpoint is not None:
            arrays = {name: tensor.contiguous().cpu().numpy() for name, tensor in state.items()}
            save_checkpoint(checkpoint, epoch + 1, {"history": asdict(history)}, arrays)
    network.load_state_dict(best)
    network.eval()
    return history


def _named(**parts: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{part}.{name}": t for part, tensors in parts.items() for name, t in tensors.items()}


def _resume(checkpoint: Path | None, state: Mapping[str, Tensor], label: str) -> History:
    stored = None if checkpoint is None else restore_checkpoint(checkpoint)
    if stored is None:
        return History()
    header, arrays = stored
    for name, tensor in state.items():
        tensor.copy_(torch.tensor(arrays[name]).reshape(tensor.shape))
    notice(f"{label}: resumed after epoch {header['epoch']}")
    return History(**header["history"])


def _all_finite(state: Mapping[str, Tensor]) -> bool:
    return bool(torch.cat([tensor.reshape(-1) for tensor in state.values()]).isfinite().all())


def _report_divergence(label: str, epoch: int, history: History) -> None:
    cause = f"{label}: the loss or the weights stopped being finite in epoch {epoch}"
    if not history.best_epoch:
        raise InputError(cause, remedy="Lower the learning rate.")
    notice(f"{cause}; epoch {history.best_epoch} is kept")
