"""Train the ensemble: a kernel machine, one network for each fold, and their calibrated blend."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.blend import fit_blend
from cistrix.binding.ensemble.features import Composition, MotifBank, by_blocks, known_bases
from cistrix.binding.ensemble.layers import Floats, Weights
from cistrix.binding.ensemble.losses import LogLoss, Loss, SquaredLoss
from cistrix.binding.ensemble.machine import FeatureKernel
from cistrix.binding.ensemble.model import Ensemble
from cistrix.binding.ensemble.network import PooledNetwork
from cistrix.binding.ensemble.placement import SYMMETRIC, Placement
from cistrix.binding.ensemble.recipe import QUANTITY_RECIPE, EnsembleRecipe, MemberRecipe
from cistrix.binding.ensemble.rows import TrainingRows
from cistrix.binding.ensemble.seeds import as_filter, motif_seeds, random_seeds, word_seeds
from cistrix.binding.ensemble.training import first_weights, train_networks
from cistrix.binding.ensemble.trials import Trials
from cistrix.binding.ensemble.words import WordKernel, bell
from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.core.threads import map_threads, serial_blas
from cistrix.datasets.related import with_groups
from cistrix.datasets.splits import folds
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.learn.gpu import takes_gpu

Doubles = NDArray[np.float64]

_SEED_ROWS = 8192
_IDLE_SHARE = 0.005  # Of the logits' deviation. Motifs that add no more in all are not scanned.
_SHORTEST_SHARE = 0.01  # Of the training rows, which may fall short of the model's full length.


class CrossFit(NamedTuple):
    """The model, and the logits of some training `rows` from members that did not train on them."""

    model: Ensemble
    rows: NDArray[np.int64]
    machine_logits: Doubles
    network_logits: Doubles
    logits: Doubles


def cross_fit(
    data: Labelled,
    known: Sequence[Motif],
    runtime: Runtime,
    *,
    discovered: Sequence[Motif] = (),
    checkpoint: Path | None = None,
    recipe: EnsembleRecipe | None = None,
) -> CrossFit:
    """Train the default model, of the labels or of the values. Networks resume from `checkpoint`.

    `discovered` motifs were fitted to the rows of every fold, and would make the out-of-fold logits
    look better than they are. So they enter only the machine that is fitted to all rows.
    """
    recipe = recipe or (EnsembleRecipe() if data.values is None else QUANTITY_RECIPE)
    if data.values is not None and runtime.device == "cuda":
        raise InputError("--device cuda would have no effect: a quantity is learned on the CPU")
    on_gpu = data.values is None and takes_gpu(runtime.device)  # Refuses a missing GPU early.
    data, rng = with_groups(data), runtime.rng("ensemble")
    fold, sequences = folds(data, recipe.folds, rng), data.sequences
    targets, loss, mean, deviation = _targets(data)
    with serial_blas():
        stage("Fitting gapped k-mers, known motifs and composition")
        composition = Composition.of(sequences, recipe.fourier_features, rng)
        standard = by_blocks(composition.standard, sequences, len(composition.mean))
        rows = TrainingRows(sequences, standard, targets, loss, fold, data.weights)
        cosines = by_blocks(
            lambda _, part: composition.fourier_features(part),
            sequences,
            recipe.fourier_features,
            standard,
        )
        fourier = FeatureKernel(cosines, recipe.composition_variance)
        banks = [MotifBank.of(motifs) for motifs in (known, discovered) if motifs]
        variances = recipe.motif_variance, recipe.discovered_variance
        hits, *own = (
            FeatureKernel(
                by_blocks(bank.hits, sequences, len(bank.widths), label="Scanning"), variance
            )
            for bank, variance in zip(banks, variances, strict=False)
        )
        words = [WordKernel(sequences, recipe.word_length, recipe.word_variances)]
        if recipe.central_variances:
            central = recipe.central_length, recipe.central_variances, bell(recipe.central_spread)
            words.append(WordKernel(sequences, *central))

        trials, placement = Trials(rows, [*words, fourier], hits, recipe), SYMMETRIC
        if data.values is not None:
            assert data.groups is not None
            placement, placed = trials.choose_placement(data.groups)
            words += placed
            notice(placement.verdict())
        hits, (dual, intercept, _) = trials.fit_all(own)

        starts = _starts(data, rows, banks[0], hits.features, recipe, placement, runtime)
        networks = _trained(rows, starts, placement, recipe.networks, runtime, checkpoint, on_gpu)
        tried = trials.tried
        members = [trials.logits[tried], _out_of_fold(networks, rows, tried)]
        held_out = np.column_stack([*members, np.ones(len(tried))])
        blend = fit_blend(held_out, targets[tried], rows.weights[tried], loss) * deviation
        blend[-1] += mean
        machine_weight, network_weight, offset = blend.tolist()
        dual *= machine_weight
        logits, dense = held_out @ blend, (hits, *own)
        weights = [kernel.weights(dual) for kernel in (*dense, fourier)]
        weights[0][hits.idle(weights[0], _IDLE_SHARE * float(logits.std()))] = 0
        centring = sum(k.mean @ w for k, w in zip((*dense, fourier), weights, strict=True))
        motifs, motif_weights = MotifBank.of_weighted(banks, np.concatenate(weights[:-1]))
        model = Ensemble(
            intercept=float(offset + machine_weight * intercept - centring),
            tables=tuple(kernel.table(dual) for kernel in words if kernel.both),
            strand_tables=tuple(kernel.table(dual) for kernel in words if not kernel.both),
            motifs=motifs,
            motif_weights=motif_weights,
            composition=composition,
            fourier_weights=weights[-1],
            networks=tuple(networks),
            network_weight=network_weight / recipe.folds,
            placement=placement,
            full_length=int(np.quantile(known_bases(sequences), _SHORTEST_SHARE)),
        )
        return CrossFit(model, tried, members[0], members[1], logits)


def _targets(data: Labelled) -> tuple[Doubles, Loss, float, float]:
    """What is fitted and how, and the mean and deviation that bring a fit back to its units."""
    if data.values is None:
        return data.labels.astype(float), LogLoss(), 0, 1
    mean, deviation = float(data.values.mean()), float(data.values.std()) or 1
    return (data.values - mean) / deviation, SquaredLoss(), mean, deviation


def _starts(
    data: Labelled,
    rows: TrainingRows,
    motifs: MotifBank,
    hits: Floats,
    recipe: EnsembleRecipe,
    placement: Placement,
    runtime: Runtime,
) -> list[Weights]:
    """Each fold's network before training, with filters that were chosen without that fold."""
    shape = recipe.networks

    def start(k: int) -> Weights:
        rng, used = runtime.rng(f"ensemble network {k}"), rows.fold != k
        width = shape.widths[k % len(shape.widths)]
        sample = rows.epoch(k, rng)[:_SEED_ROWS]
        known = motif_seeds(hits[sample], rows.targets[sample], shape.motif_filters)
        words = shape.word_filters + shape.motif_filters - len(known)
        matrices = [motifs.matrices[m] for m in known]
        matrices += word_seeds(data.sequences, data.labels, used, words)
        matrices += random_seeds(shape.free_filters, shape.free_width, rng)
        seeds = np.stack([as_filter(matrix, width) for matrix in matrices])
        weights = first_weights(seeds, rows.composition.shape[1], shape, rng)
        if placement.strand:  # Factors bind either strand, but other signals need not.
            weights["strands"][1, len(seeds) - shape.free_filters :] = 0
        return weights

    return map_threads(start, range(recipe.folds if shape.widths else 0))


def _trained(
    rows: TrainingRows,
    starts: Sequence[Weights],
    placement: Placement,
    recipe: MemberRecipe,
    runtime: Runtime,
    checkpoint: Path | None,
    on_gpu: bool,
) -> list[PooledNetwork]:
    if not starts:
        return []
    stage(f"Training {len(starts)} networks")
    rng = runtime.rng("ensemble networks")
    if on_gpu:
        from cistrix.binding.ensemble.gpu_training import train_with_torch

        return train_with_torch(rows, starts, recipe, rng, checkpoint, runtime.device)
    return train_networks(rows, starts, placement, recipe, rng, checkpoint)


def _out_of_fold(
    networks: Sequence[PooledNetwork], rows: TrainingRows, tried: NDArray[np.int64]
) -> Doubles:
    """The logit of each of the rows `tried`, from the network that did not train on it."""
    logits = np.zeros(len(tried))
    for k, network in enumerate(networks):
        held = tried[in_fold := rows.fold[tried] == k]
        logits[in_fold] = by_blocks(
            lambda part, composition, network=network: network.logits(part, composition)[:, None],
            rows.sequences.take(held),
            1,
            rows.composition[held],
        )[:, 0]
    return logits
