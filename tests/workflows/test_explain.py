from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cistrix.binding.explain.mutagenesis import mutagenesis
from cistrix.binding.model import load_model
from cistrix.core.errors import InputError
from cistrix.dna.sequences import Sequences, decode
from cistrix.io.motifs.reader import load_motifs
from cistrix.workflows.explain import explain

STORED = Path(__file__).parents[1] / "stored"
NETWORK, ENSEMBLE = STORED / "binding-network-v1", STORED / "binding-ensemble-v1"
SITE = "CAAAGTCCA"  # The stored models learned it, and its other strand.


def random_dna(length, seed=0):
    return decode(np.random.default_rng(seed).integers(0, 4, length, dtype=np.uint8))


@pytest.mark.parametrize("folder", [NETWORK, ENSEMBLE])
def test_effects_equal_predicting_each_mutant(folder, monkeypatch):
    monkeypatch.setattr("cistrix.binding.explain.mutagenesis._BASES_A_STEP", 150)
    monkeypatch.setattr("cistrix.binding.substitutions._BLOCK_ROWS", 50)
    model = load_model(folder)
    strings = [random_dna(101), random_dna(24), "NN" + random_dna(30) + "N" + SITE, random_dna(140)]
    result = mutagenesis(model, Sequences.from_strings(strings))
    for row, text in enumerate(strings):
        mutants = [text[:at] + base + text[at + 1 :] for at in range(len(text)) for base in "ACGT"]
        logits = model.logits(Sequences.from_strings([text, *mutants]))
        expected = (logits[1:] - logits[0]).reshape(-1, 4)
        np.testing.assert_allclose(result.effects[row, : len(text)], expected, atol=1e-4)
        assert np.isnan(result.effects[row, len(text) :]).all()
        loss = -expected.sum(axis=1) / 3 * (np.array(list(text)) != "N")
        np.testing.assert_allclose(result.importance[row, : len(text)], loss, atol=1e-4)


@pytest.mark.parametrize("folder", [NETWORK, ENSEMBLE])
def test_importance_falls_on_the_planted_bases(folder):
    starts = np.arange(36, 56)
    strings = [random_dna(at, at) + SITE + random_dna(92 - at, 99 + at) for at in starts]
    result = explain(folder, strings)
    around = np.mean([result.importance[i, at - 30 : at + 39] for i, at in enumerate(starts)], 0)
    assert sorted(np.argsort(-around)[:9]) == list(range(30, 39))
    assert around[30:39].sum() > np.abs(around).sum() * 0.7
    filters = result.filters
    assert filters.target_name[0].startswith("HNF4") and filters.effect[0] > 0
    assert filters.effect.abs().is_monotonic_decreasing


def test_the_folder_holds_arrays_motifs_and_a_report(cli, tmp_path):
    bound = random_dna(40) + SITE + random_dna(1100, 1)
    records = {"<script>x</script>": bound, "short": "ACGT", "blank": "N" * 50}
    (tmp_path / "in.fa").write_text("".join(f">{n}\n{s}\n" for n, s in records.items()))
    outcome = cli("explain", NETWORK, tmp_path / "in.fa", "-o", tmp_path / "out")
    assert outcome.status == 0, outcome.stderr
    with np.load(tmp_path / "out" / "mutagenesis.npz", allow_pickle=False) as arrays:
        assert arrays["names"].tolist() == list(records)
        assert arrays["effects"].shape == (3, len(bound), 4)
        assert decode(arrays["codes"][1, :24]) == "ACGT".center(24, "N")
        assert np.isnan(arrays["probability"]).tolist() == [False, False, True]
    table = pd.read_csv(tmp_path / "out" / "filters.tsv", sep="\t")
    assert [m.id for m in load_motifs(tmp_path / "out" / "filters.meme")] == list(table["filter"])
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<script>x" not in page and "&lt;script&gt;x" in page and "HNF4" in page
    assert page.count('data-name="Importance in') == 2 and "Only 2 of the 3 sequences" in page
    assert "1 sequences explained but not drawn" in outcome.stderr and "Nothing was" not in page


@pytest.mark.parametrize("strings", [["A" * 10_001], ["A" * 10_000] + ["A"] * 5000])
def test_too_much_is_refused(strings):
    with pytest.raises(InputError, match="limit"):
        explain(NETWORK, strings)
