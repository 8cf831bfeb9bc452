"""The Triton kernels against the Numba ones: on the GPU, or else in Triton's interpreter."""

import os

import numpy as np
import pytest
import torch

from cistrix.binding.contrastive.loss import by_similarity, contrastive_loss
from cistrix.binding.contrastive.views import edited, view_similarity
from cistrix.dna.sequences import Sequences
from cistrix.kernels.best_hit import best_hits, best_hits_gradient
from cistrix.kernels.edits import DRAW_LIMIT, apply_edits, edit_budget
from cistrix.kernels.lcs import lcs_similarity
from cistrix.learn.filter_bank import Spans, best_hit

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"
pytest.importorskip("triton")


def ragged(n, shortest, longest):
    rng = np.random.default_rng(longest)
    lengths = [shortest, *rng.integers(shortest, longest, n - 3)]
    strings = ["".join(rng.choice(list("ACGTACGTN"), length)) for length in lengths]
    runs = [("A" * 70 + "C" * longest)[:longest], ("C" * 5 + "A" * longest)[:longest]]
    sequences = Sequences.from_strings(strings + runs)
    return sequences.codes, sequences.starts, sequences.stops


def moved(*arrays):
    return [torch.tensor(array, device=DEVICE) for array in arrays]


@pytest.mark.parametrize(
    ("n", "longest", "match_n"),
    [
        (66, 30, True),
        (9, 101, False),
        (5, 130, False),
        pytest.param(2047, 101, False, marks=pytest.mark.gpu),
        pytest.param(200, 500, True, marks=pytest.mark.gpu),
        pytest.param(40, 2000, False, marks=pytest.mark.gpu),
    ],
)
def test_similarity(n, longest, match_n):
    from cistrix.kernels.gpu_lcs import gpu_lcs_similarity

    spans = ragged(n, 0, longest)
    found = gpu_lcs_similarity(*moved(*spans), longest, match_n)
    np.testing.assert_array_equal(found.cpu(), lcs_similarity(*spans, match_n))


def test_edits():
    from cistrix.kernels.gpu_edits import gpu_apply_edits

    codes, starts, stops = ragged(8, 1, 260)
    draws = np.random.default_rng(0).integers(DRAW_LIMIT, size=(8, edit_budget(260), 3), dtype="i4")
    expected = np.empty_like(codes)
    apply_edits(codes, starts, stops, draws, expected, starts)
    arguments = moved(codes, starts, stops, draws, np.full_like(codes, 9), starts)
    gpu_apply_edits(*arguments, 260)
    np.testing.assert_array_equal(arguments[4].cpu(), expected)


def test_best_hits_and_their_gradient():
    from cistrix.kernels.gpu_best_hit import gpu_best_hits, gpu_best_hits_gradient

    codes, starts, stops = ragged(6, 9, 90)
    rng = np.random.default_rng(0)
    weights = rng.integers(-9, 9, (35, 9, 5)).astype(np.float32)  # Whole numbers give real ties.
    weights[:, :, 4] = 0
    score, position = best_hits(codes, starts, stops, weights)
    found = gpu_best_hits(*moved(codes, starts, stops, weights[:, :, :4]))
    np.testing.assert_array_equal(found[0].cpu(), score)
    np.testing.assert_array_equal(found[1].cpu(), position)

    starts, position = starts.repeat(25), position[:, :3].repeat(25, axis=0)
    slope = rng.integers(-9, 9, position.shape).astype(np.float32)
    summed = gpu_best_hits_gradient(*moved(codes, starts, position, slope), 9)
    expected = best_hits_gradient(codes, starts, position, slope, 9)
    np.testing.assert_array_equal(summed.cpu(), expected[:, :, :4])


@pytest.mark.skipif(DEVICE == "cuda", reason="the tests marked gpu run these branches for real")
def test_the_gpu_branches_of_an_editclr_step_give_the_cpus_loss_and_gradient(monkeypatch):
    spans = Spans(*moved(*ragged(4, 22, 30))).take(torch.arange(4).repeat(2))

    def step():
        torch.manual_seed(0)
        weights, views = torch.randn(3, 5, 4, requires_grad=True), edited(spans, 30)
        labels = by_similarity(view_similarity(views, 30, False), 0.4, 0.5, soft=False)
        loss = contrastive_loss(best_hit(views, weights), labels, 0.1)
        return loss, torch.autograd.grad(loss, weights)

    expected = step()
    monkeypatch.setattr(torch.Tensor, "is_cuda", True, raising=False)
    torch.testing.assert_close(step(), expected)
