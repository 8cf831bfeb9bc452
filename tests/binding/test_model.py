import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cistrix.binding.baselines import choose_baselines
from cistrix.binding.model import is_blank, load_model, pad
from cistrix.core.errors import InputError
from cistrix.datasets.seen import seen_before
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences

STORED = Path(__file__).parents[1] / "stored"
NETWORK = STORED / "binding-network-v1"


@pytest.mark.parametrize("kind", ["network", "ensemble"])
def test_a_stored_model_gives_the_values_it_was_saved_with(kind, tmp_path):
    folder = STORED / f"binding-{kind}-v1"
    expected = json.loads((folder / "expected.json").read_text())
    sequences = Sequences.from_strings(expected["probabilities"])
    load_model(folder).save(tmp_path)
    for model in (load_model(folder), load_model(tmp_path)):
        found = model.probabilities(sequences)
        np.testing.assert_allclose(found, list(expected["probabilities"].values()), atol=1e-4)
        assert (model.window, model.positive_share, model.background) == (101, 0.5, "labelled")
        assert model.baselines.motif.name.startswith("HNF4")
        assert not seen_before(model.seen, sequences).whole.any()
        assert seen_before(model.seen, Sequences.from_strings([expected["trained_on"]])).whole.all()


def test_a_model_of_format_1_has_the_database_that_it_was_trained_with():
    model = load_model(NETWORK)
    assert (model.database, model.assembly, model.whole_regions) == (
        "jaspar:vertebrates",
        None,
        False,
    )


def test_a_stored_model_of_format_2_keeps_its_own_database_and_assembly():
    model = load_model(STORED / "binding-network-v2")
    expected = json.loads((STORED / "binding-network-v2/expected.json").read_text())
    found = model.probabilities(Sequences.from_strings(expected))
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-4)
    assert [(motif.name, motif.consensus) for motif in model.database] == [("word", "GATTACAG")]
    assert (model.assembly, model.whole_regions) == ("R64 (sacCer3)", True)


def test_a_stored_model_of_format_3_keeps_its_quantity_and_strand():
    model = load_model(STORED / "binding-ensemble-v3")
    expected = json.loads((STORED / "binding-ensemble-v3/expected.json").read_text())
    np.testing.assert_allclose(model.predict(list(expected)), list(expected.values()), atol=1e-3)
    assert (model.scale.target, model.minds_strand, model.flanks) == ("activity", True, (30, 18))


def test_the_output_of_run_stands_for_its_model(tmp_path):
    shutil.copytree(NETWORK, tmp_path / "model")
    assert load_model(tmp_path).rows == load_model(NETWORK).rows


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.safetensors", lambda raw: raw[:-9], "damaged"),
        ("model.json", lambda raw: raw[:200], "damaged"),
        ("model.json", lambda raw: raw.replace(b'"window": 101', b'"window": 11'), "damaged"),
        ("model.json", lambda raw: raw.replace(b'_version": 1,', b'_version": 99,'), "newer"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(name, change, message, tmp_path):
    shutil.copytree(NETWORK, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path)


def test_weights_that_are_not_finite_are_never_saved(tmp_path):
    model = load_model(NETWORK)
    broken = replace(model.scorer, filter_bias=model.scorer.filter_bias * np.float32("nan"))
    with pytest.raises(InputError, match="not finite"):
        replace(model, scorer=broken).save(tmp_path)
    assert not list(tmp_path.iterdir())


def test_padding_and_blank_rows():
    sequences = Sequences.from_strings(["", "AC", "NNN", "ACGTAC", "NNA", ""])
    assert pad(sequences, 5).strings() == ["NNNNN", "NACNN", "NNNNN", "ACGTAC", "NNNAN", "NNNNN"]
    assert is_blank(sequences).tolist() == [True, False, True, False, False, True]


def test_baselines_take_the_planted_motif_and_the_direction_of_gc():
    rng = np.random.default_rng(0)
    words = rng.integers(0, 4, (60, 14))
    words[41] = [0, 3, 3, 0, 0, 0, 3, 0, 3, 3, 3, 3, 0, 0]
    motifs = [Motif(str(m), "", np.eye(4)[word] * 0.88 + 0.03) for m, word in enumerate(words)]
    matrix, labels = rng.integers(0, 4, (400, 50)), np.arange(400) < 200
    matrix[:100, 5:19], matrix[100:200, 30:44] = words[41], 3 - words[41, ::-1]
    data = Labelled.of(Sequences.from_matrix(matrix), labels)
    baselines = choose_baselines(data, motifs, rng)
    assert (baselines.motif.id, baselines.gc_sign) == ("41", -1)
    assert baselines.cpg_sign == -1
    for scores in baselines.scores(data.sequences).values():
        assert scores[labels].mean() > scores[~labels].mean()


@pytest.mark.parametrize("kind", ["network-v1", "ensemble-v1", "ensemble-v3"])
def test_a_calibrated_scorer_follows_the_line(kind):
    scorer = load_model(STORED / f"binding-{kind}").scorer
    sequences = Sequences.from_matrix(np.random.default_rng(0).integers(4, size=(20, 101)))
    expected = -3 + 0.7 * scorer.logits(sequences)
    np.testing.assert_allclose(scorer.calibrated(-3, 0.7).logits(sequences), expected, atol=1e-4)
