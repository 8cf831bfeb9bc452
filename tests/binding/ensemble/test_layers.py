import numpy as np
import pytest
import torch

from cistrix.binding.ensemble.gpu_training import _logits
from cistrix.binding.ensemble.layers import Pass
from cistrix.binding.ensemble.network import Parts, PooledNetwork
from cistrix.binding.ensemble.optimiser import Optimiser
from cistrix.binding.ensemble.placement import SYMMETRIC, Placement
from cistrix.binding.ensemble.recipe import MemberRecipe
from cistrix.binding.ensemble.training import first_weights
from cistrix.dna.sequences import Sequences, encode
from cistrix.learn.adam import Adam
from cistrix.learn.filter_bank import Spans

SHAPES = pytest.mark.parametrize(("parts", "layers"), [(3, 0), (7, 3)])
STRINGS = ["ACG", "ACGNNTTGCAGT", "GATTACAGGC", "TTGACCGATAGGCTAACGTCAGGATCCATTAGCGGACTTAA"]
SEQUENCES = Sequences.from_strings(STRINGS)
EXTRA = np.random.default_rng(0).normal(size=(4, 2)).astype(np.float32)


def random_weights(parts, layers, placement=Placement(strand=True, position=True)):
    rng = np.random.default_rng(1)
    recipe = MemberRecipe(parts=parts, context_layers=layers, channels=4, hidden=5)
    shapes = first_weights(np.ones((3, 7, 4)), 2, recipe, rng)
    drawn = {name: rng.normal(0.2, 0.7, w.shape).astype(np.float32) for name, w in shapes.items()}
    return {name: placement.tied(name, w).copy() for name, w in drawn.items()}


def plain_hits(filters, parts):
    hits = np.full((len(STRINGS), parts, 2, len(filters)), -np.inf, np.float32)
    for row, text in zip(hits, STRINGS, strict=True):
        one_hot = np.pad(np.eye(5, 4)[encode(text)], ((3, 3), (0, 0)))
        left = [len(text) * part // parts for part in range(parts // 2 + 1)]
        edges = [*left, *(len(text) - edge for edge in reversed(left))]
        for at in range(len(text)):
            window, part = one_hot[at : at + 7], np.searchsorted(edges, at, "right") - 1
            scores = [
                (filters * strand).sum(axis=(1, 2)) for strand in (window, window[::-1, ::-1])
            ]
            row[part] = np.maximum(row[part], scores)
    return hits


def plain_logits(w, hits, kept):
    parts = hits.shape[1]
    outputs = (hits + w["bias"]).relu() * w["strands"]
    below = outputs.sum(2) * kept[:, 1:]
    inputs = [outputs.amax((1, 2)).relu() * kept[:, 0], (below * w["places"]).sum(1) * 0.9 / parts]
    inputs.append(0.3 * torch.tensor(EXTRA))
    for layer in (layer for layer in range(3) if f"context{layer}" in w):
        taps, step = w[f"context{layer}"].permute(2, 1, 0), 2**layer
        above = torch.conv1d(below.mT, taps, padding=step, dilation=step).mT
        below = (above + w[f"context_bias{layer}"]).relu() + (below if layer else 0)
    if "context0" in w:
        inputs.append((below * w["context_places"]).sum(1) * 4 / parts)
    joined = torch.cat(inputs, dim=1)
    hidden = (joined @ w["hidden"] + w["hidden_bias"]).relu()
    return hidden @ w["output"] + joined @ w["linear"] + w["output_bias"]


@SHAPES
def test_logits_and_gradients_equal_those_of_autograd(parts, layers):
    weights = random_weights(parts, layers)
    hits = plain_hits(weights["filters"], parts)
    kept = np.random.default_rng(2).choice(np.float32([0, 1.5, 1.5]), (4, 2, 3))
    tensors = {k: torch.tensor(w, requires_grad=True) for k, w in {**weights, "hits": hits}.items()}
    errors = np.float32([1, -2, 0.5, 1])
    expected = plain_logits(tensors, tensors["hits"], torch.tensor(kept))
    expected.backward(torch.tensor(errors))
    forward = Pass(weights, hits, EXTRA, kept)
    np.testing.assert_allclose(forward.logits, expected.detach(), rtol=1e-4, atol=1e-4)
    found, of_hits = forward.gradients(errors)
    assert found.keys() == weights.keys() - {"filters"}
    for name, gradient in {**found, "hits": of_hits}.items():
        np.testing.assert_allclose(gradient, tensors[name].grad, rtol=1e-3, atol=1e-3, err_msg=name)
    scored = PooledNetwork(weights).logits(SEQUENCES, EXTRA)
    np.testing.assert_allclose(scored, Pass(weights, hits, EXTRA).logits, rtol=1e-4, atol=1e-4)


@SHAPES
@pytest.mark.parametrize("strand", [False, True])
@pytest.mark.parametrize("position", [False, True])
def test_the_strands_score_alike_unless_they_are_minded(parts, layers, strand, position):
    network = PooledNetwork(random_weights(parts, layers, Placement(strand, position)))
    plus, minus = (network.logits(s, EXTRA) for s in (SEQUENCES, SEQUENCES.reverse_complement()))
    assert np.allclose(plus, minus, rtol=1e-4, atol=1e-4) != strand


def test_the_layers_for_the_gpu_equal_those_for_the_cpu():
    weights, parts = random_weights(3, 0, SYMMETRIC), Parts.of(SEQUENCES, 3, 7)
    spans = Spans(*(torch.tensor(a.ravel()) for a in (parts.codes, parts.starts, parts.stops)))
    found = _logits({k: torch.tensor(w) for k, w in weights.items()}, spans, torch.tensor(EXTRA), 0)
    np.testing.assert_allclose(found, PooledNetwork(weights).logits(SEQUENCES, EXTRA), atol=1e-4)


def test_steps_are_those_of_adamw_or_else_nearly_orthogonal():
    rng = np.random.default_rng(3)
    start = {"plain": rng.normal(size=5), "matrix": np.zeros((3, 6, 5))}
    optimiser = Optimiser(start, {"plain": 0.3, "matrix": 0}, {"matrix": 2})
    plain = torch.nn.Parameter(torch.tensor(start["plain"]).float())
    adamw = Adam(torch.nn.ParameterList([plain]), 0.3, decoupled=True)
    adamw.rate.fill_(0.1)
    for _ in range(4):
        before = optimiser.weights["matrix"].copy()
        gradients = {
            "plain": rng.normal(size=5),
            "matrix": rng.normal(size=(3, 6, 5)) * [9, 1, 1, 1, 1],
        }
        optimiser.step(gradients, 0.1)
        plain.grad = torch.tensor(gradients["plain"]).float()
        adamw.step()
    np.testing.assert_allclose(optimiser.weights["plain"], plain.detach(), atol=1e-5)
    sizes = np.linalg.svdvals((optimiser.weights["matrix"] - before).reshape(18, 5)) / 0.2
    assert 0.6 < sizes.min() < sizes.max() < 1.3
