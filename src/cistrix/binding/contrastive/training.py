"""Train the published network, from scratch or from a pre-trained encoder."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cistrix.binding.contrastive.encoder import Encoder
from cistrix.binding.contrastive.network import NetworkScorer
from cistrix.binding.contrastive.options import FILTER_WIDTH, NetworkOptions
from cistrix.binding.contrastive.pretraining import fit_encoder
from cistrix.binding.contrastive.recipe import NetworkRecipe, recipe_for
from cistrix.binding.contrastive.tuning import search
from cistrix.binding.contrastive.views import SimilarityMemory, on_either_strand
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.splits import hold_out
from cistrix.dna.labelled import Labelled
from cistrix.kernels.head import HIDDEN
from cistrix.learn.device import resolve_device, torch_scope
from cistrix.learn.filter_bank import FilterBank, Spans
from cistrix.learn.loop import train_network
from cistrix.learn.schedule import Schedule
from cistrix.stats.metrics import auroc

VALIDATION_SHARE = 1 / 8


class OneLayerNetwork(nn.Module):
    """A filter bank, 32 hidden units, dropout, and the logits of unbound and bound."""

    def __init__(self, filters: int, dropout: float) -> None:
        super().__init__()
        self.bank = FilterBank(filters, FILTER_WIDTH)
        self.hidden = nn.Linear(filters, HIDDEN)
        self.output = nn.Linear(HIDDEN, 2)
        self.dropout = dropout

    def forward(self, spans: Spans) -> Tensor:
        units = self.hidden(self.bank(spans)).relu()
        return self.output(nn.functional.dropout(units, self.dropout, self.training))


def fit_network(
    data: Labelled,
    method: str,
    options: NetworkOptions,
    runtime: Runtime,
    *,
    encoder: Encoder | None = None,
    checkpoint: Path | None = None,
) -> NetworkScorer:
    """Train by cnn, simclr, editclr or supclr on sequences of at least 24 bases.

    An eighth of the rows, unrelated to the rest, chooses the epoch and the trial, and is kept from
    pre-training too. A given `encoder` takes the place of pre-training.
    """
    recipe = recipe_for(method, options, len(data))
    if encoder is not None:
        if options.filters not in (None, len(encoder.weights)):
            raise InputError(
                f"the encoder has {len(encoder.weights)} filters, not {options.filters}",
                remedy="Leave out --filters.",
            )
        recipe = replace(recipe, filters=len(encoder.weights))
    pretrains = encoder is None and method != "cnn"
    kept, held = hold_out(data, VALIDATION_SHARE, runtime.rng("validation"))
    training, validation = data.take(kept), data.take(held)
    memory = SimilarityMemory() if options.tune else None

    def fit(recipe: NetworkRecipe, trial: int) -> NetworkScorer:
        def folder(name: str) -> Path | None:
            return None if checkpoint is None else checkpoint / f"{name}-{trial}"

        start = encoder
        if pretrains:
            rows = training.sequences, training.labels
            start = fit_encoder(*rows, method, recipe, runtime, folder("pre-training"), memory)
        return fine_tune(training, validation, start, recipe, runtime, folder("fine-tuning"))

    return search(fit, recipe, options, pretrains, runtime) if options.tune else fit(recipe, 0)


def fine_tune(
    training: Labelled,
    validation: Labelled,
    encoder: Encoder | None,
    recipe: NetworkRecipe,
    runtime: Runtime,
    checkpoint: Path | None = None,
) -> NetworkScorer:
    """Train all the layers, and keep the epoch that scores best on `validation`."""
    device, rng = resolve_device(runtime.device), runtime.rng("fine-tuning")
    spans, held = Spans.of(training.sequences, device), Spans.of(validation.sequences, device)
    labels = torch.tensor(training.labels, dtype=torch.int64, device=device)
    take = on_either_strand(spans) if recipe.both_strands else spans.take

    def loss(rows: Tensor) -> Tensor:
        return nn.functional.cross_entropy(network(take(rows)), labels.index_select(0, rows))

    def validate() -> float:
        return validation_score(recipe, validation.labels, network(held).diff()[:, 0].cpu().numpy())

    schedule = fine_tuning_schedule(recipe)
    with torch_scope(rng, device):
        network = OneLayerNetwork(recipe.filters, recipe.dropout).to(device)
        if encoder is not None:
            weights = {"weight": torch.tensor(encoder.weights), "bias": torch.tensor(encoder.bias)}
            network.bank.load_state_dict(weights)
        history = train_network(
            network,
            loss,
            len(training),
            schedule,
            rng,
            validate=validate,
            checkpoint=checkpoint,
            label="Training" if encoder is None else "Fine-tuning",
        )
    arrays = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return NetworkScorer(
        filter_weights=arrays["bank.weight"],
        filter_bias=arrays["bank.bias"],
        hidden=np.ascontiguousarray(arrays["hidden.weight"].T),
        hidden_bias=arrays["hidden.bias"],
        output=arrays["output.weight"][1] - arrays["output.weight"][0],
        output_bias=np.diff(arrays["output.bias"]),
        training={
            "recipe": asdict(recipe),
            "encoder": None if encoder is None else dict(encoder.training),
            "validation_score": history.scores[history.best_epoch - 1],
            **asdict(history),
        },
    )


def fine_tuning_schedule(recipe: NetworkRecipe) -> Schedule:
    """Return the optimiser's settings for fine-tuning."""
    return Schedule(
        epochs=recipe.epochs,
        batch=recipe.batch,
        rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        anneal=recipe.anneal,
    )


def validation_score(
    recipe: NetworkRecipe, labels: NDArray[np.bool_], logits: NDArray[np.float32]
) -> float:
    """Return the AUROC or the accuracy, as the recipe asks."""
    if recipe.criterion == "auroc":
        return auroc(labels, logits)
    return float(np.mean((logits > 0) == labels))
