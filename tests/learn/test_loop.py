import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.learn.device import resolve_device, torch_scope
from cistrix.learn.loop import train_network
from cistrix.learn.schedule import Schedule

SCHEDULE = Schedule(epochs=6, batch=16, rate=0.02, weight_decay=0.01)
X = torch.tensor(np.random.default_rng(0).normal(size=(70, 3)), dtype=torch.float32)
Y = X @ torch.tensor([1.0, -2.0, 0.5])
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def fit(schedule=SCHEDULE, device="cpu", dropout=0.2, validate=None, spoil=None, **keywords):
    """Regress Y on X. `validate` and `spoil` are given the network; `spoil` scales the loss."""
    rng, device = np.random.default_rng(1), resolve_device(device)
    x, y = X.to(device), Y.to(device)
    with torch_scope(rng, device):
        layers = nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(dropout), nn.Linear(8, 1)
        network = nn.Sequential(*layers).to(device)

        def loss(rows):
            return (network(x[rows])[:, 0] - y[rows]).square().mean() * (spoil() if spoil else 1)

        check = (lambda: validate(network)) if validate else None
        history = train_network(network, loss, 70, schedule, rng, validate=check, **keywords)
    return network, history


def assert_same(one, other, **tolerance):
    torch.testing.assert_close(
        one.state_dict(), other.state_dict(), check_device=False, **tolerance
    )


def interrupting(epoch):
    calls = []

    def validate(network):
        calls.append(None)
        if len(calls) == epoch:
            raise KeyboardInterrupt
        return score(network)

    return validate


def score(network):
    return -(network(X.to(network[0].weight.device))[:, 0].cpu() - Y).square().mean()


@pytest.mark.parametrize("decoupled", [False, True])
def test_steps_are_those_of_torchs_own_optimiser(decoupled):
    schedule = replace(SCHEDULE, decoupled=decoupled, clip=0.5, weight_decay=0.1)
    ours, batches = nn.Linear(3, 1), []
    plain = copy.deepcopy(ours)

    def loss(network, rows):
        return (network(X[rows])[:, 0] - Y[rows]).square().mean()

    def recorded(rows):
        batches.append(rows)
        return loss(ours, rows)

    train_network(ours, recorded, 70, schedule, np.random.default_rng(0))
    kind = torch.optim.AdamW if decoupled else torch.optim.Adam
    optimiser = kind(plain.parameters(), lr=0.02, weight_decay=0.1)
    for rows in batches:
        optimiser.zero_grad()
        loss(plain, rows).backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 0.5)
        optimiser.step()
    assert_same(ours, plain)
    assert [len(rows) for rows in batches] == [14] * 30
    assert sorted(torch.cat(batches[:5]).tolist()) == list(range(70))
    assert not torch.equal(batches[0], batches[5])


def test_the_best_epoch_is_kept_and_patience_ends_training():
    scores, seen = iter([1, 3, 2, 3, 9, 9]), []

    def validate(network):
        assert not network.training
        seen.append(copy.deepcopy(network))
        return next(scores)

    network, history = fit(replace(SCHEDULE, patience=2), validate=validate)
    assert (history.scores, history.best_epoch) == ([1, 3, 2, 3], 2)
    assert_same(network, seen[1], rtol=0, atol=0)


def test_annealing_rises_then_falls_to_nothing():
    schedule = replace(SCHEDULE, rate=2.0, anneal=True)
    rates = [schedule.rate_at(done) for done in (0, 0.05, 0.1, 0.55, 1)]
    assert rates == pytest.approx([0, 1, 2, 1, 0])


@pytest.mark.parametrize("device", DEVICES)
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, device):
    schedule = replace(SCHEDULE, anneal=True)
    whole, history = fit(schedule, device, validate=score)
    with pytest.raises(KeyboardInterrupt):
        fit(schedule, device, validate=interrupting(4), checkpoint=tmp_path)
    with recording() as ledger:
        resumed, again = fit(schedule, device, validate=score, checkpoint=tmp_path)
    assert (ledger.notices, ledger.inputs) == (["Training: resumed after epoch 3"], [])
    assert again == history
    assert_same(whole, resumed, rtol=0, atol=0)


def test_a_half_written_checkpoint_costs_one_epoch(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(validate=interrupting(4), checkpoint=tmp_path)
    (tmp_path / "odd.safetensors").write_bytes((tmp_path / "even.safetensors").read_bytes())
    with recording() as ledger:
        resumed, _ = fit(validate=score, checkpoint=tmp_path)
    assert ledger.notices == ["Training: resumed after epoch 2"]
    assert_same(fit(validate=score)[0], resumed, rtol=0, atol=0)


def test_weights_that_are_not_finite_are_neither_kept_nor_saved(tmp_path):
    from safetensors.numpy import load_file

    factors = iter([1.0] * 12 + [float("inf")] * 99)
    with recording() as ledger:
        network, _ = fit(spoil=lambda: next(factors), checkpoint=tmp_path)
    assert "epoch 3; epoch 2 is kept" in ledger.notices[0]
    assert_same(network, fit(replace(SCHEDULE, epochs=2))[0], rtol=0, atol=0)
    saved = [a for path in tmp_path.glob("*.safetensors") for a in load_file(path).values()]
    assert saved and all(np.isfinite(array).all() for array in saved)
    with pytest.raises(InputError, match="Lower the learning rate"):
        fit(spoil=lambda: float("nan"))


def test_the_callers_generator_and_threads_are_left_alone():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch_scope(np.random.default_rng(0), torch.device("cpu"), threads + 1):
        torch.rand(3)
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_gpu_is_refused_only_when_asked_for():
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no CUDA device"):
        resolve_device("cuda")


@pytest.mark.gpu
def test_graphs_replay_what_eager_steps_do():
    schedule = replace(SCHEDULE, batch=20, anneal=True, clip=1.0)
    graphed, _ = fit(schedule, "cuda", dropout=0)
    assert_same(graphed, fit(schedule, "cuda", dropout=0, graphs=False)[0])
    assert score(graphed).item() == pytest.approx(score(fit(schedule, dropout=0)[0]).item(), 1e-3)
