import numpy as np
import pytest
import torch

from cistrix.binding.contrastive import loss as module
from cistrix.binding.contrastive.loss import by_class, by_similarity, contrastive_loss

N = 10
VIEWS = range(2 * N)
LABELS = [0, 1, 1, 0, 1, 0, 0, 0, 1, 0] * 2


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    monkeypatch.setattr(module, "_PAIRS_IN_CACHE", 1)  # So that there is more than one block.
    return request.param


def similarities():
    """Hundredths, so that some lie exactly on a threshold."""
    upper = np.triu(np.random.default_rng(0).integers(66, 85, (2 * N, 2 * N)), 1)
    return (upper + upper.T + 100 * np.eye(2 * N)) / 100


def log_share(z, i, p, others, tau):
    def power(q):
        return torch.exp(z[i] @ z[q] / (z[i].norm() * z[q].norm()) / tau)

    return torch.log(power(p) / sum(power(q) for q in others))


def equation_6(z, tau, low, high):
    similarity, total = similarities(), 0
    for i in VIEWS:
        a = [q for q in VIEWS if q != i]
        positive = [q for q in a if similarity[i, q] > high or q % N == i % N]
        negative = [q for q in a if q not in positive and (similarity[i, q] < low or low == high)]
        logs = sum(log_share(z, i, p, positive + negative, tau) for p in positive)
        total -= (len(positive) + len(negative)) / (len(a) * len(positive)) * logs
    return total


def equation_10(z, tau, weight):
    """With `weight(i, p)` 0 or 1, as printed; weights in between give the soft labels."""
    total = 0
    for i in VIEWS:
        a = [q for q in VIEWS if q != i]
        logs = sum(weight(i, p) * log_share(z, i, p, a, tau) for p in a if weight(i, p))
        total -= logs / sum(weight(i, p) for p in a)
    return total


def assert_equals(equation, labels, tau, device):
    z = torch.tensor(np.random.default_rng(1).normal(size=(2 * N, 6)), requires_grad=True)
    expected = equation(z)
    features = z.detach().float().to(device).requires_grad_()
    found = contrastive_loss(features, labels, tau)
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)
    (3 * found).backward()
    (3 * expected).backward()
    np.testing.assert_allclose(features.grad.cpu(), z.grad, atol=1e-4 * z.grad.abs().max().item())


def edit_labels(device, low, high, soft=False):
    similarity = torch.tensor(similarities(), dtype=torch.float32, device=device)
    return by_similarity(similarity, low, high, soft)


@pytest.mark.parametrize(
    ("tau", "low", "high"), [(1, 0.7, 0.8), (0.01, 0.7, 0.8), (0.1, 0.8, 0.8), (0.1, 0.4, 0.7)]
)
def test_editclr_is_equation_6(device, tau, low, high):
    labels = edit_labels(device, low, high)
    assert_equals(lambda z: equation_6(z, tau, low, high), labels, tau, device)


@pytest.mark.parametrize(("tau", "classes"), [(0.01, LABELS), (0.1, [*range(N)] * 2)])
def test_supclr_and_simclr_are_equation_10(device, tau, classes):
    labels = by_class(torch.tensor(classes, device=device))

    def weight(i, p):
        return float(classes[i] == classes[p])

    assert_equals(lambda z: equation_10(z, tau, weight), labels, tau, device)


def test_soft_labels_rise_along_a_smooth_step(device):
    similarity = similarities()

    def weight(i, p):
        x = 1 if i % N == p % N else min(max((similarity[i, p] - 0.7) / 0.1, 0), 1)
        return float(3 * x**2 - 2 * x**3)

    labels = edit_labels(device, 0.7, 0.8, soft=True)
    assert_equals(lambda z: equation_10(z, 0.1, weight), labels, 0.1, device)


def test_views_that_no_filter_answers_leave_the_loss_finite():
    features = torch.eye(2 * N, 6).requires_grad_()
    loss = contrastive_loss(features, by_class(torch.tensor(LABELS)), 0.01)
    loss.backward()
    assert loss.isfinite() and features.grad.isfinite().all()
