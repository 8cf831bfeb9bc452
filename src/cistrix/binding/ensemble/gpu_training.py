"""Train the networks of a binding model with torch, one after another, which suits a GPU."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from cistrix.binding.ensemble.layers import INPUT_SCALE, THIRDS, Weights
from cistrix.binding.ensemble.network import Parts, PooledNetwork
from cistrix.binding.ensemble.recipe import MemberRecipe
from cistrix.binding.ensemble.rows import TrainingRows
from cistrix.learn.device import resolve_device, torch_scope
from cistrix.learn.filter_bank import Spans, best_hit
from cistrix.learn.loop import train_network


def train_with_torch(
    data: TrainingRows,
    starts: Sequence[Weights],
    recipe: MemberRecipe,
    rng: np.random.Generator,
    checkpoint: Path | None,
    device: str,
) -> list[PooledNetwork]:
    """As `train_networks`, for symmetric networks without context and with the log loss."""
    on = resolve_device(device)

    def train(fold: int, start: Weights) -> PooledNetwork:
        parts = Parts.of(data.sequences, recipe.parts, start["filters"].shape[1])
        arrays = parts.codes, parts.starts, parts.stops, data.composition, data.targets
        codes, first, last, composition, labels = (torch.from_numpy(a).to(on) for a in arrays)
        module = nn.ParameterDict({name: torch.tensor(w) for name, w in start.items()}).to(on)
        weights = dict(module.items())

        def loss(batch: Tensor) -> Tensor:
            spans = Spans(codes, first[batch].ravel(), last[batch].ravel())
            logits = _logits(weights, spans, composition[batch], recipe.dropout)
            return nn.functional.binary_cross_entropy_with_logits(logits, labels[batch].float())

        with torch_scope(rng, on):
            train_network(
                module,
                loss,
                lambda epoch_rng: data.epoch(fold, epoch_rng),
                recipe.schedule(data.epoch_size(fold)),
                rng,
                checkpoint=checkpoint and checkpoint / f"torch{fold}",
                label=f"Network {fold + 1} of {len(starts)}",
            )
        return PooledNetwork({k: w.detach().cpu().numpy() for k, w in _tied(weights).items()})

    return [train(fold, start) for fold, start in enumerate(starts)]


def _tied(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {**weights, **{k: (weights[k] + weights[k].flip(0)) / 2 for k in ("strands", "places")}}


def _logits(
    weights: Mapping[str, Tensor], spans: Spans, composition: Tensor, dropout: float
) -> Tensor:
    """What `layers.Pass` computes."""
    weights, filters = _tied(weights), weights["filters"]
    hits = best_hit(spans, torch.cat([filters, filters.flip(1, 2)]))
    hits = hits.view(len(composition), -1, 2, len(filters))
    outputs = (hits + weights["bias"]).relu() * weights["strands"]
    summed = (outputs.sum(2) * weights["places"]).mean(1) * (THIRDS * INPUT_SCALE)
    pooled = torch.cat([outputs.amax((1, 2)).relu(), summed], dim=1)
    kept = (torch.rand_like(pooled) >= dropout) / (1 - dropout)
    inputs = torch.cat([pooled * kept, composition * INPUT_SCALE], dim=1)
    hidden = (inputs @ weights["hidden"] + weights["hidden_bias"]).relu()
    return hidden @ weights["output"] + inputs @ weights["linear"] + weights["output_bias"]
