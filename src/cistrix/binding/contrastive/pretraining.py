"""Train the convolution to tell positive pairs of edited views from negative ones."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cistrix.binding.contrastive.encoder import Encoder
from cistrix.binding.contrastive.loss import PairLabels, by_class, by_similarity, contrastive_loss
from cistrix.binding.contrastive.options import FILTER_WIDTH
from cistrix.binding.contrastive.recipe import NetworkRecipe
from cistrix.binding.contrastive.views import (
    SimilarityMemory,
    edited,
    on_either_strand,
    view_similarity,
)
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.seen import fingerprint
from cistrix.dna.sequences import Sequences
from cistrix.learn.device import resolve_device, torch_scope
from cistrix.learn.filter_bank import FilterBank, Spans
from cistrix.learn.loop import train_network
from cistrix.learn.schedule import Schedule

LONGEST_COMPARED = 2000
"""Comparing views takes time in the square of their length, so editCLR stops here."""


def fit_encoder(
    sequences: Sequences,
    labels: NDArray[np.bool_] | None,
    method: str,
    recipe: NetworkRecipe,
    runtime: Runtime,
    checkpoint: Path | None = None,
    memory: SimilarityMemory | None = None,
) -> Encoder:
    """Pre-train by simclr, editclr or supclr. Only supclr reads `labels`."""
    longest = int(sequences.lengths.max())
    if method == "editclr" and longest > LONGEST_COMPARED:
        raise InputError(
            f"editclr compares sequences of up to {LONGEST_COMPARED:,} bases, "
            f"and the longest here has {longest:,}",
            remedy="Cut them to windows, or use --method simclr.",
        )
    device, rng = resolve_device(runtime.device), runtime.rng("pre-training")
    spans = Spans.of(sequences, device)
    take = on_either_strand(spans) if recipe.both_strands else spans.take
    supervised = method == "supclr"
    classes = torch.tensor(labels if supervised else np.arange(len(sequences)), device=device)

    def label_pairs(rows: Tensor, views: Spans) -> PairLabels:
        if method != "editclr":
            return by_class(classes[rows])
        if memory is None:
            similarity = view_similarity(views, longest, recipe.match_n)
        else:
            similarity = memory.similarity(
                views, longest, recipe.match_n, recipe.negative_threshold
            )
        thresholds = recipe.negative_threshold, recipe.positive_threshold
        return by_similarity(similarity, *thresholds, recipe.soft_labels)

    def loss(batch: Tensor) -> Tensor:
        rows = batch.repeat(2)
        views = edited(take(rows), longest)
        return contrastive_loss(network(views), label_pairs(rows, views), recipe.temperature)

    schedule = pretraining_schedule(recipe)
    with torch_scope(rng, device):
        bank = FilterBank(recipe.filters, FILTER_WIDTH)
        network = nn.Sequential(bank, *_projection(recipe)).to(device)
        history = train_network(
            network,
            loss,
            len(sequences),
            schedule,
            rng,
            checkpoint=checkpoint,
            label="Pre-training",
        )
    weights, bias = (tensor.detach().cpu().numpy() for tensor in (bank.weight, bank.bias))
    training = {"method": method, "sequences": len(sequences), "losses": history.losses}
    return Encoder(weights, bias, training | {"recipe": asdict(recipe)}, fingerprint(sequences))


def _projection(recipe: NetworkRecipe) -> list[nn.Module]:
    size = recipe.filters
    return [nn.Linear(size, size), nn.ReLU(), nn.Linear(size, 32)] if recipe.projection else []


def pretraining_schedule(recipe: NetworkRecipe) -> Schedule:
    """Return the optimiser's settings for pre-training."""
    return Schedule(
        epochs=recipe.pretrain_epochs,
        batch=recipe.pretrain_batch,
        rate=recipe.alpha * recipe.pretrain_batch**0.5,
        weight_decay=recipe.pretrain_decay,
        anneal=recipe.anneal,
    )
