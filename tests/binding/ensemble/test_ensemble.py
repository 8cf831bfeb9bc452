import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cistrix.binding.ensemble import training
from cistrix.binding.ensemble.fit import cross_fit
from cistrix.binding.ensemble.model import Ensemble
from cistrix.binding.ensemble.recipe import EnsembleRecipe, MemberRecipe
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.core.runtime import Runtime
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences, decode, encode
from cistrix.io.motifs.jaspar import load_jaspar
from cistrix.io.motifs.reader import load_motifs
from cistrix.workflows.load import load_labelled

CPU = Runtime(device="cpu")
QUICK = EnsembleRecipe(word_length=7, word_variances={5: 1.0}, folds=2)
FEW_MOTIFS = load_motifs("jaspar:nematodes")
WORD = "CGATTACGAC"


def fit_ensemble(*arguments, **options):
    return cross_fit(*arguments, **options).model


def planted(rows, seed, bound_with=0.8, bound_without=0.1):
    """Ragged sequences; a third have WORD, and the chance of being bound depends on that alone."""
    rng = np.random.default_rng(seed)
    has_word = rng.random(rows) < 1 / 3
    strings = []
    for has in has_word:
        text = "".join(rng.choice(list("ACGTN"), rng.integers(50, 80), p=[0.249] * 4 + [0.004]))
        at = rng.integers(len(text))
        text = text[:at] + WORD * int(has) + text[at:]
        flipped = text[::-1].translate(str.maketrans("ACGT", "TGCA"))
        strings.append(flipped if rng.random() < 0.5 else text)
    labels = rng.random(rows) < np.where(has_word, bound_with, bound_without)
    return Labelled.of(Sequences.from_strings(strings), labels), has_word


@pytest.fixture(scope="module")
def model():
    return fit_ensemble(planted(1500, 0)[0], load_jaspar(), CPU)


def test_probabilities_match_the_planted_ones(model):
    data, has_word = planted(2000, 1)
    probability = 1 / (1 + np.exp(-model.logits(data.sequences)))
    assert roc_auc_score(has_word, probability) > 0.99
    assert probability[has_word].mean() == pytest.approx(0.8, abs=0.06)
    assert probability[~has_word].mean() == pytest.approx(0.1, abs=0.04)


def test_a_score_depends_on_neither_the_strand_nor_the_other_rows(model):
    odd = ["ACG", "NNNNNN", "ACGTAC" * 3000 + "G", "A" * 100]
    sequences = Sequences.from_strings([*planted(30, 2)[0].sequences.strings(), *odd])
    logits = model.logits(sequences)
    assert np.isfinite(logits).all() and logits.dtype == np.float32
    np.testing.assert_allclose(model.logits(sequences.reverse_complement()), logits, atol=1e-4)
    alone = [model.logits(sequences.take([row]))[0] for row in range(len(sequences))]
    np.testing.assert_allclose(alone, logits, atol=1e-4)


def test_bases_that_a_sequence_lacks_count_as_average_dna(model):
    """A substitution in a fragment should then do about what it does in the whole sequence."""
    rng = np.random.default_rng(0)
    own = rng.integers(0, 4, (500, model.full_length))
    middle = model.full_length // 2
    other = own.copy()
    other[:, middle] = (own[:, middle] + 1) % 4

    def spread(scorer, kept):
        before, after = (scorer.logits(Sequences.from_matrix(m[:, kept])) for m in (own, other))
        return np.median(np.abs(after - before))

    whole, fragment = slice(None), slice(middle - 9, middle + 10)
    assert 50 <= model.full_length < 55
    assert spread(model, fragment) == pytest.approx(spread(model, whole), rel=0.25)
    assert spread(replace(model, full_length=0), fragment) > 1.4 * spread(model, whole)


def test_spare_rows_leave_the_probabilities_as_they_are():
    data, _ = planted(3000, 8, 0.5, 0.05)
    spare = ~data.labels & (np.arange(3000) % 4 > 0)
    fit = cross_fit(replace(data, spare=spare), FEW_MOTIFS, CPU, recipe=QUICK)
    test, has_word = planted(1000, 9)
    probability = 1 / (1 + np.exp(-fit.model.logits(test.sequences)))
    assert probability[has_word].mean() == pytest.approx(0.5 / (0.5 + 0.5 / 4), abs=0.07)
    assert probability[~has_word].mean() == pytest.approx(0.05 / (0.05 + 0.95 / 4), abs=0.07)


def test_motifs_that_add_nothing_are_left_out(monkeypatch):
    data, _ = planted(400, 10)
    known = [*FEW_MOTIFS, Motif("word", "word", np.eye(4)[encode(WORD)])]
    recipe = replace(QUICK, networks=replace(QUICK.networks, widths=()))
    pruned = fit_ensemble(data, known, CPU, recipe=recipe)
    monkeypatch.setattr("cistrix.binding.ensemble.fit._IDLE_SHARE", 0)
    whole = fit_ensemble(data, known, CPU, recipe=recipe)
    assert len(pruned.motifs.widths) < len(whole.motifs.widths)
    logits = whole.logits(data.sequences)
    assert np.sqrt(np.mean((pruned.logits(data.sequences) - logits) ** 2)) < 0.01 * logits.std()


def test_tandem_repeats_get_moderate_log_odds(model):
    units = ["A", "C", "CA", "GA", "AT", "CG", "CGG", "AAT", "GGAA", "TTAGGG"]
    repeats = Sequences.from_strings([unit * (100 // len(unit)) for unit in units])
    assert np.abs(model.logits(repeats)).max() < 6


def test_the_filter_with_most_effect_reads_the_planted_word(model):
    data, has_word = planted(200, 3)
    effects = model.filter_effects(data.sequences.take(has_word)).mean(axis=0)
    assert len(effects) == len(model.filters())
    letters = decode(model.filters()[effects.argmax()].argmax(axis=1).astype(np.uint8))
    assert any(strand[i : i + 7] in letters for strand in (WORD, "GTCGTAATCG") for i in range(4))


def test_a_stored_model_scores_the_same_without_torch(model, tmp_path):
    header, arrays = model.state()
    np.savez(tmp_path / "arrays.npz", **arrays)
    strings = planted(5, 4)[0].sequences.strings()
    script = f"""
import json, sys, numpy
from cistrix.binding.ensemble.model import Ensemble, Sequences
model = Ensemble.from_state(json.loads(sys.argv[1]), dict(numpy.load(sys.argv[2])))
print(model.logits(Sequences.from_strings({strings})).tolist())
assert "torch" not in sys.modules
"""
    command = [sys.executable, "-c", script, json.dumps(header), tmp_path / "arrays.npz"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == model.logits(Sequences.from_strings(strings)).tolist()


def test_labels_that_only_copies_share_are_not_learnable_out_of_fold():
    data, _ = planted(500, 5, 0.3, 0.3)
    copied = data.take(np.tile(np.arange(500), 2))
    fit = cross_fit(Labelled.of(copied.sequences, copied.labels), FEW_MOTIFS, CPU, recipe=QUICK)
    assert roc_auc_score(copied.labels, fit.logits) < 0.58  # Copies in other folds would give 1.
    probability = 1 / (1 + np.exp(-fit.model.logits(planted(300, 6)[0].sequences)))
    assert np.abs(probability - 0.3).mean() < 0.05


def test_the_seed_fixes_the_model_whatever_the_threads():
    data, _ = planted(1800, 7)
    logits = []
    for runtime in (replace(CPU, threads=1), CPU, replace(CPU, seed=1)):
        runtime.apply()
        fitted = fit_ensemble(
            data, FEW_MOTIFS, runtime, recipe=replace(QUICK, networks=MemberRecipe(epochs=2))
        )
        logits.append(fitted.logits(data.sequences))
    np.testing.assert_array_equal(logits[0], logits[1])
    assert not np.array_equal(logits[0], logits[2])


def test_interrupted_networks_resume_to_the_same_model(tmp_path, monkeypatch):
    data, save = planted(200, 8)[0], training.save_checkpoint

    def save_then_stop(folder, epoch, *rest):
        save(folder, epoch, *rest)
        if epoch == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_STEPS_TO_SAVE", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "save_checkpoint", save_then_stop)
        fit_ensemble(data, FEW_MOTIFS, CPU, checkpoint=tmp_path, recipe=QUICK)
    with recording() as ledger:
        resumed = fit_ensemble(data, FEW_MOTIFS, CPU, checkpoint=tmp_path, recipe=QUICK)
    assert sum("resumed" in notice for notice in ledger.notices) == QUICK.folds
    straight = fit_ensemble(data, FEW_MOTIFS, CPU, recipe=QUICK)
    np.testing.assert_array_equal(resumed.logits(data.sequences), straight.logits(data.sequences))


def test_a_large_set_is_calibrated_on_one_fold():
    data, _ = planted(1500, 0)
    fit = cross_fit(data, FEW_MOTIFS, CPU, recipe=replace(QUICK, folds=3, blend_rows=500))
    assert len(fit.rows) == pytest.approx(500, abs=5)
    fresh, has_word = planted(500, 1)
    probability = 1 / (1 + np.exp(-fit.model.logits(fresh.sequences)))
    assert probability[has_word].mean() == pytest.approx(0.8, abs=0.08)


def test_the_trainer_for_the_gpu_learns_as_that_for_the_cpu(monkeypatch):
    data, has_word = planted(800, 10)
    on_cpu = cross_fit(data, FEW_MOTIFS, CPU, recipe=QUICK)
    monkeypatch.setattr("cistrix.binding.ensemble.fit.takes_gpu", lambda device: True)
    with_torch = cross_fit(data, FEW_MOTIFS, CPU, recipe=QUICK)
    assert roc_auc_score(has_word, with_torch.network_logits) > 0.95
    assert 0.9 < np.corrcoef(on_cpu.network_logits, with_torch.network_logits)[0, 1] < 1


def test_five_sequences_of_each_class_are_the_least():
    data, has_word = planted(40, 9)
    rows = np.concatenate([np.flatnonzero(has_word)[:5], np.flatnonzero(~has_word)[:5]])
    few = Labelled.of(data.sequences.take(rows), has_word[rows])
    logits = fit_ensemble(few, load_jaspar(), CPU).logits(few.sequences)
    assert logits[:5].min() > logits[5:].max() and np.abs(logits).max() < 8
    with pytest.raises(InputError, match="too few unrelated bound"):
        fit_ensemble(few.take(np.arange(1, 10)), load_jaspar(), CPU)


def test_real_occupancy_is_predicted_out_of_fold(real_data):
    data = load_labelled(real_data / "binding/small/nfkb/train.data.gz")
    assert roc_auc_score(data.labels, cross_fit(data, load_jaspar(), CPU).logits) > 0.83


@pytest.mark.gpu
def test_networks_train_on_a_gpu_as_well_as_on_the_cpu():
    data, has_word = planted(3000, 10)
    on_cpu, on_gpu = (
        cross_fit(data, load_jaspar(), Runtime(device=device)) for device in ("cpu", "cuda")
    )
    assert roc_auc_score(has_word, on_gpu.network_logits) > 0.98
    assert np.corrcoef(on_cpu.logits, on_gpu.logits)[0, 1] > 0.97
    stored = Ensemble.from_state(*on_gpu.model.state())
    np.testing.assert_array_equal(
        stored.logits(data.sequences), on_gpu.model.logits(data.sequences, "cuda")
    )


def test_motifs_fitted_to_the_rows_are_used_but_leave_the_calibration_alone():
    data, _ = planted(400, 0)
    found = [Motif("found", "found", 0.92 * np.eye(4)[encode(WORD)] + 0.02)]
    plain, given = (
        cross_fit(data, FEW_MOTIFS, CPU, discovered=d, recipe=QUICK) for d in ([], found)
    )
    np.testing.assert_array_equal(given.logits, plain.logits)
    fresh, has_word = planted(300, 1)
    gain = given.model.logits(fresh.sequences) - plain.model.logits(fresh.sequences)
    assert gain[has_word].mean() > 0.1 > 0 > gain[~has_word].mean()
