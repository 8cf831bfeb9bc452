import json

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.binding import fitting
from cistrix.binding.contrastive.encoder import Encoder
from cistrix.binding.contrastive.options import NetworkOptions
from cistrix.binding.held_out import fit_and_score
from cistrix.binding.model import load_model
from cistrix.binding.options import TrainOptions
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.core.runtime import Runtime
from cistrix.datasets.seen import fingerprint, seen_before
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.io.motifs.reader import load_motifs
from cistrix.learn import loop
from cistrix.report.page import write_report
from cistrix.report.performance import performance_conclusions, performance_section
from cistrix.workflows.database import load_database
from cistrix.workflows.load import load_labelled
from cistrix.workflows.train import load_prior, train


@pytest.fixture(scope="module")
def data(example):
    return load_labelled(example / "train.tsv").take(np.arange(700))


@pytest.fixture
def quick(example):
    def options(epochs=2, **given):
        network = NetworkOptions(epochs=epochs, filters=16)
        known = str(example / "motifs.meme")
        return TrainOptions(**{"method": "cnn", "database": known, "network": network, **given})

    return options


def test_peaks_are_split_first_and_scored(cli, example, tmp_path):
    peaks = example / "peaks.narrowPeak", "--genome", example / "genome.fa", "--max-peaks", 400
    outcome = cli("train", *peaks, "--width", 61, "-o", tmp_path / "m")
    assert outcome.status == 0, outcome.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    header, metrics = (
        json.loads((tmp_path / "m" / n).read_text()) for n in ("model.json", "metrics.json")
    )
    assert (header["method"], header["window"], header["background"]) == ("ensemble", 61, "genomic")
    assert header["rows"] + metrics["rows"] == 800
    assert metrics["seen_in_training"]["whole"] == 0
    assert metrics["auroc"] > 0.75 and not metrics["underpowered"]
    assert f"AUROC {metrics['auroc']:.3f}" in outcome.stderr
    assert load_model(tmp_path / "m").held_out == metrics


@pytest.mark.parametrize("method", ["cnn", "simclr", "editclr", "supclr"])
def test_network_options_reach_the_model(method, cli, example, tmp_path):
    flags = "--filters", 16, "--epochs", 1, "--pretrain-epochs", 1, "--train-share", 0.1
    outcome = cli("train", example / "train.tsv", "--method", method, *flags, "-o", tmp_path)
    assert outcome.status == 0, outcome.stderr
    model = load_model(tmp_path)
    assert (model.method, model.rows, model.held_out) == (method, 200, None)
    assert model.scorer.filters().shape == (16, 24, 4)
    dropped = json.loads((tmp_path / "run.json").read_text())["dropped"]
    assert dropped == {"rows left out by --train-share": 1800}


def test_a_share_takes_whole_groups(data, quick):
    shifted = Sequences.from_matrix(data.sequences.matrix()[:, 20:])
    both = Labelled.of(Sequences.concatenate([data.sequences, shifted]), np.tile(data.labels, 2))
    model = train(both, options=quick(train_share=0.2))
    used = seen_before(model.seen, both.sequences).whole
    assert used.sum() == model.rows == 280
    np.testing.assert_array_equal(used[:700], used[700:])


def test_few_peaks_are_cross_validated_without_the_given_motifs(data, quick, example, tmp_path):
    insulator = load_motifs(example / "motifs.meme")[2:]
    with recording() as ledger:
        model, performance = fit_and_score(
            data.take(np.arange(160)),
            load_prior(quick(), load_database(quick().database)),
            quick(),
            motifs=insulator,
        )
    assert any("underpowered" in text for text in ledger.notices)
    metrics = model.held_out
    assert (model.rows, metrics["rows"], metrics["underpowered"]) == (160, 160, True)
    assert metrics["seen_in_training"] == {"whole": 0, "partly": 0}
    assert metrics["baselines"]["best_motif"]["name"] == "HNF4A"
    assert metrics["baselines"]["best_motif"]["auroc"] > 0.75
    conclusions, section = performance_conclusions(performance), performance_section(performance)
    write_report(tmp_path / "report.html", "", conclusions, [section])
    page = (tmp_path / "report.html").read_text()
    assert "underpowered" in page and "cross-validation" in page and "labelled as unbound" in page
    assert f"{metrics['auroc']:.3f}" in page and "underpowered" in performance._repr_html_()
    model_curve = cistrix.plot_roc(performance, output=tmp_path / "roc.svg").lines[0]
    assert np.trapezoid(*model_curve.get_data()[::-1]) == pytest.approx(metrics["auroc"])


def test_given_motifs_are_the_baseline_of_a_split(data, quick, example):
    insulator = load_motifs(example / "motifs.meme")[2:]
    assert (
        fit_and_score(
            data, load_prior(quick(), load_database(quick().database)), quick(), motifs=insulator
        ).performance.motif
        == "CTCF"
    )


def test_an_encoder_brings_its_filters_and_the_rows_it_saw(data, quick):
    weights = np.random.default_rng(0).normal(size=(16, 24, 4)).astype(np.float32)
    seen = data.sequences.take(slice(600, None))
    encoder = Encoder(weights, np.zeros(16, np.float32), {"method": "editclr"}, fingerprint(seen))
    model = train(data.take(np.arange(200)), options=quick(method=None, encoder=encoder))
    assert np.corrcoef(model.scorer.filters().ravel(), weights.ravel())[0, 1] > 0.9
    assert seen_before(model.seen, data.sequences).whole.sum() == 300


@pytest.mark.parametrize("change", [None, "seed", "data"])
def test_an_interrupted_run_resumes_only_if_nothing_changed(
    change, data, quick, tmp_path, monkeypatch
):
    saved, save = [], loop.save_checkpoint

    def save_then_stop(folder, epoch, *rest):
        save(folder, epoch, *rest)
        saved.append(epoch)
        if len(saved) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "save_checkpoint", save_then_stop)
    with pytest.raises(KeyboardInterrupt):
        train(data, output=tmp_path / "m", options=quick(4))
    assert not (tmp_path / "m").exists()
    data = data.take(np.arange(690)) if change == "data" else data
    settings = {"options": quick(4), "runtime": Runtime(seed=int(change == "seed"))}
    resumed = train(data, output=tmp_path / "m", **settings)
    assert saved[2:] == ([1, 2, 3, 4] if change else [3, 4])
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    straight = train(data, **settings)
    np.testing.assert_array_equal(resumed.logits(data.sequences), straight.logits(data.sequences))


def test_a_refused_run_leaves_nothing(data, quick, tmp_path, monkeypatch):
    def refuse(*_):
        raise InputError("no")

    monkeypatch.setattr(fitting, "profile_filters", refuse)
    with pytest.raises(InputError):
        train(data, output=tmp_path / "m", options=quick())
    assert not list(tmp_path.iterdir())


def test_short_rows_are_padded_unless_most_are_short(data, quick):
    rows = pd.DataFrame({"sequence": data.sequences.strings(), "label": data.labels})[:100]
    with pytest.raises(InputError, match="shorter than the 24 bases"):
        train(rows.assign(sequence=rows.sequence.str[:20]), options=quick())
    rows.loc[:2, "sequence"] = rows.sequence.str[:20]
    with recording() as ledger:
        assert train(rows, options=quick()).length_range == (20, 101)
    assert list(ledger.counts.values()) == [3]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--train-share", "0"], "above 0"),
        (["--filters", "128"], "--filters does not apply to the ensemble"),
        (["--method", "ensemble", "--tune"], "--tune does not apply"),
        (["--method", "ensemble", "--encoder", "e"], "--encoder does not apply"),
        (["--encoder", "nowhere"], "no such folder"),
    ],
)
def test_mistaken_options_are_named(flags, message, cli, example, tmp_path):
    outcome = cli("train", example / "test.tsv", "-o", tmp_path / "m", *flags)
    assert (outcome.status, message in outcome.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_tuning_implies_a_network():
    assert TrainOptions(network=NetworkOptions(tune=True)).chosen_method == "editclr"
