"""editCLR as one would write it in plain PyTorch: the baseline of the training benchmarks.

It takes the same steps as cistrix, and is given the same edit kernel.
"""

import copy
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from cistrix.binding.contrastive.options import NetworkOptions
from cistrix.binding.contrastive.pretraining import pretraining_schedule
from cistrix.binding.contrastive.recipe import NetworkRecipe, recipe_for
from cistrix.binding.contrastive.training import (
    VALIDATION_SHARE,
    fine_tuning_schedule,
    validation_score,
)
from cistrix.binding.contrastive.views import edited, on_either_strand
from cistrix.core.runtime import Runtime
from cistrix.datasets.splits import hold_out
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.learn.filter_bank import Spans
from cistrix.learn.schedule import Schedule


def random_sequences(n: int, length: int) -> Sequences:
    return Sequences.from_matrix(np.random.default_rng(0).integers(0, 4, (n, length), np.uint8))


def one_hot(codes: Tensor) -> Tensor:
    """(n, length) codes as (n, 4, length) floats."""
    return (codes[:, None, :] == torch.arange(4, device=codes.device)[:, None]).float()


class PlainNetwork(nn.Module):
    def __init__(self, filters: int = 64, dropout: float = 0.25) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(4, filters, 24)
        self.head = nn.Sequential(
            nn.Linear(filters, 32), nn.ReLU(), nn.Dropout(dropout), nn.Linear(32, 2)
        )

    def encode(self, x: Tensor) -> Tensor:
        scores = self.convolution(x)
        # Each is the faster of the two ways to pool in its case.
        return (scores.max(2).values if scores.requires_grad else scores.amax(2)).relu()

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encode(x))


def _loss(features: Tensor, similarity: Tensor, recipe: NetworkRecipe) -> Tensor:
    views = len(features)
    own = torch.eye(views, dtype=torch.bool, device=features.device)
    positive = (similarity > recipe.positive_threshold) & ~own | own.roll(views // 2, 0)
    counted = positive | (similarity < recipe.negative_threshold)
    unit = nn.functional.normalize(features)
    logits = (unit @ unit.T / recipe.temperature).masked_fill(~counted, -1e30)
    scale = counted.sum(1) / (views - 1) / positive.sum(1)
    return -(scale * (logits.log_softmax(1) * positive).sum(1)).sum()


def _epochs(
    module: nn.Module, loss: Callable[[Tensor], Tensor], n: int, schedule: Schedule
) -> Iterator[None]:
    device, batches = next(module.parameters()).device, -(-n // schedule.batch)
    adam = torch.optim.Adam(module.parameters(), weight_decay=schedule.weight_decay, fused=True)
    for epoch in range(schedule.epochs):
        module.train()
        for i, rows in enumerate(torch.randperm(n, device=device).tensor_split(batches)):
            done = (epoch + (i + 0.5) / batches) / schedule.epochs
            adam.param_groups[0]["lr"] = schedule.rate_at(done)
            adam.zero_grad()
            loss(rows).backward()
            adam.step()
        module.eval()
        yield


def train_plainly(
    data: Labelled, options: NetworkOptions, runtime: Runtime, similarity: Callable[[Spans], Tensor]
) -> float:
    """Pre-train and fine-tune on sequences of one length; return the best validation score."""
    recipe, device = recipe_for("editclr", options, len(data)), torch.device(runtime.device)
    training, validation = map(
        data.take, hold_out(data, VALIDATION_SHARE, runtime.rng("validation"))
    )
    n, length = training.sequences.matrix().shape
    spans = Spans.of(training.sequences, device)
    take = on_either_strand(spans) if recipe.both_strands else spans.take
    torch.manual_seed(runtime.seed)
    network = PlainNetwork(recipe.filters, recipe.dropout).to(device)

    def contrast(rows: Tensor) -> Tensor:
        views = edited(take(rows.repeat(2)), length)
        features = network.encode(one_hot(views.codes.view(-1, length)))
        return _loss(features, similarity(views), recipe)

    list(_epochs(network.convolution, contrast, n, pretraining_schedule(recipe)))

    x = one_hot(spans.codes.view(n, length))
    x = torch.cat([x, x.flip(1, 2)]) if recipe.both_strands else x
    y = torch.tensor(training.labels, device=device).long()
    held = one_hot(torch.tensor(validation.sequences.matrix(), device=device))

    def classify(rows: Tensor) -> Tensor:
        strands = rows.add(torch.randint_like(rows, 2), alpha=n) if recipe.both_strands else rows
        return nn.functional.cross_entropy(network(x[strands]), y[rows])

    best_score, best_weights = -np.inf, {}
    for _ in _epochs(network, classify, n, fine_tuning_schedule(recipe)):
        with torch.no_grad():
            logits = network(held).diff()[:, 0].cpu().numpy()
        score = validation_score(recipe, validation.labels, logits)
        if score > best_score:
            best_score, best_weights = score, copy.deepcopy(network.state_dict())
    network.load_state_dict(best_weights)
    return best_score
