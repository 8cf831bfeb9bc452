import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.binding.ensemble.placement import Placement
from cistrix.binding.explain.mutagenesis import mutagenesis
from cistrix.binding.variants.both_strands import on_both_strands
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.dna.sequences import Sequences, encode

WORD, OTHER = "CGATTACG", "CGTAATCG"
OPTIONS = cistrix.TrainOptions(target="activity", database="jaspar:nematodes")
CPU = cistrix.Runtime(device="cpu")


def measured(rows, seed, effect=lambda plus, at: 1.0 * plus):
    """Two thirds have WORD on some strand, which adds 40 times `effect` to a level of 100."""
    rng = np.random.default_rng(seed)
    codes, truth = rng.integers(4, size=(rows, 48)), np.full(rows, 100.0)
    for row in np.flatnonzero(rng.random(rows) < 2 / 3):
        plus, at = rng.random() < 0.5, rng.integers(41)
        codes[row, at : at + 8] = encode(WORD if plus else OTHER)
        truth[row] += 40 * effect(plus, at)
    strings = Sequences.from_matrix(codes).strings()
    return pd.DataFrame({"sequence": strings, "activity": truth + rng.normal(0, 5, rows)})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quantity")
    measured(1200, 0).to_csv(folder / "train.csv", index=False)
    cistrix.train(folder / "train.csv", output=folder / "model", options=OPTIONS, runtime=CPU)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return cistrix.load_model(folder / "model")


def test_predictions_are_in_the_units_of_the_column(model):
    fresh = measured(300, 1)
    table = cistrix.predict(model, fresh)
    assert list(table) == ["name", "prediction", "activity"]
    errors = table.prediction - fresh.activity
    assert abs(errors.mean()) < 2 and errors.std() < 8
    metrics = cistrix.evaluate(model, fresh.rename(columns={"activity": "rna"}), target="rna")
    assert metrics["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)
    assert metrics["pearson"] == pytest.approx(table.prediction.corr(fresh.activity), rel=1e-4)
    assert metrics["baselines"]["mean"]["rmse"] == pytest.approx(fresh.activity.std(ddof=0))
    assert abs(metrics["baselines"]["gc"]["pearson"]) < 0.2
    with pytest.raises(InputError, match="no probability"):
        model.probabilities(Sequences.from_strings([WORD]))


def test_the_strand_is_used_and_said_where_it_matters(model, folder):
    assert model.minds_strand
    assert "the strand" in (folder / "model/run.json").read_text()


@pytest.mark.parametrize(
    ("effect", "placement"),
    [
        (lambda plus, at: 1, Placement(strand=False, position=False)),
        (lambda plus, at: abs(at - 20) < 10, Placement(strand=False, position=True)),
        (lambda plus, at: at < 20, Placement(strand=True, position=True)),
    ],
)
def test_strand_and_position_are_used_only_if_they_matter(effect, placement):
    table = measured(900, 2, effect)
    with recording() as ledger:
        fitted = cistrix.train(table, options=OPTIONS, runtime=CPU)
    assert fitted.scorer.placement == placement and placement.verdict() in ledger.notices
    plus = Sequences.from_strings(table.sequence[:50])
    alike = np.allclose(fitted.predict(plus), fitted.predict(plus.reverse_complement()), atol=0.01)
    assert alike != placement.strand


def test_explain_variants_and_track_follow(model, tmp_path):
    text = measured(1, 3).sequence[0][:20] + WORD + "TTCAGGCATCCATGAACTGA"
    (genome := tmp_path / "genome.fa").write_text(f">c\n{text}\n")
    own, broken = model.predict([text, text[:23] + "C" + text[24:]])
    assert own - broken > 10

    cistrix.explain(model, [text], output=tmp_path / "explained")
    arrays = np.load(tmp_path / "explained/mutagenesis.npz")
    assert arrays["prediction"][0] == pytest.approx(own)
    assert arrays["effects"][0, 23, 1] == pytest.approx(broken - own, abs=0.01)

    given = pd.DataFrame({"chrom": "c", "pos": [24, 30], "ref": [text[23], text[29]], "alt": "C"})
    centred = cistrix.VariantOptions(offsets=1)
    report = tmp_path / "variants.html"
    table = cistrix.variants(model, given, genome=genome, options=centred, report_output=report)
    for row in table.itertuples():
        window = ("N" * 24 + text + "N" * 24)[row.pos - 1 : row.pos + 47]
        alleles = Sequences.from_strings([window, window[:24] + "C" + window[25:]])
        ref, alt = (model.predict(alleles) + model.predict(alleles.reverse_complement())) / 2
        found = row.ref_prediction, row.alt_prediction, row.prediction_change
        assert found == pytest.approx((ref, alt, alt - ref), abs=0.01)
    for page in ("explained/report.html", "variants.html"):
        assert "log-odds" not in (tmp_path / page).read_text().lower()

    track = cistrix.track(model, genome=genome, options=cistrix.TrackOptions(step=48))
    assert track.prediction.tolist() == pytest.approx([own])


def test_mutants_on_both_strands_equal_those_that_are_written_out(model):
    both, texts = on_both_strands(model), measured(2, 4).sequence
    effects = mutagenesis(both, Sequences.from_strings(texts)).effects
    written = [text[:at] + "G" + text[at + 1 :] for text in texts for at in range(48)]
    expected = both.predict(written).reshape(2, 48) - both.predict(texts)[:, None]
    np.testing.assert_allclose(effects[:, :, 2], expected, atol=0.01)


def test_a_study_compares_by_correlation(folder, tmp_path, study_here):
    text = f"""data = ["{folder / "train.csv"}"]
target = "activity"
database = "jaspar:nematodes"
shares = [0.6]
"""
    (tmp_path / "study.toml").write_text(text)
    runtime = cistrix.Runtime(threads=1, device="cpu")
    result = cistrix.study(tmp_path / "study.toml", output=tmp_path / "out", runtime=runtime)
    [row] = result.results.itertuples()
    assert row.pearson > 0.8 > row.best_motif_pearson and row.rmse < row.mean_rmse
    page = (tmp_path / "out/report.html").read_text()
    assert "mean Pearson r" in page and "AUROC" not in page


def test_missing_values_are_counted_and_a_number_names_a_column(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "seq;Activity\r\nACGTAC;1,5\r\nACGTTT;NA\r\nCCGTAC;-2\r\nNNNNNA;3\r\nACGGGG;-Inf\r\n"
    )
    for target in ("activity", "2"):
        with recording() as ledger:
            data = cistrix.load_labelled(path, target=target)
        assert (data.target, data.values.tolist()) == ("Activity", [1.5, -2])
        assert sorted(ledger.counts.values()) == [1, 2]


def test_the_signal_of_peaks_is_a_target(tmp_path):
    (genome := tmp_path / "genome.fa").write_text(">c\n" + "ACGGT" * 200 + "\n")
    rows = [f"c\t{at}\t{at + 50}\tp\t0\t.\t{at / 8}\t-1\t-1\t20\n" for at in (100, 500)]
    (peaks := tmp_path / "a.narrowPeak").write_text("".join(rows))
    data = cistrix.load_labelled(peaks, genome=genome, target="signalValue")
    assert data.values.tolist() == [12.5, 62.5] and data.sequences.lengths.tolist() == [101, 101]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("sequence,rna\nACGT,1\n", {}, r"'activity', which is not one.*\s.*'rna'"),
        ("sequence,activity\nACGT,1\nACGG,high\n", {}, "3.*'high' is not a number"),
        ("sequence,activity\nACGT,1\nACGG,1\n", {}, "does not differ"),
        ("sequence,activity\nACGT,1\nACGG,2\n", {}, "too few unrelated sequences"),
        (">a\nACGT\n", {}, "not a table"),
        ("sequence,activity\nACGT,1\nACGG,2\n", {"method": "cnn"}, "needs the ensemble"),
    ],
)
def test_mistakes_are_named(text, options, message, tmp_path):
    (tmp_path / "rows").write_text(text)
    with pytest.raises(InputError, match=message):
        cistrix.train(tmp_path / "rows", options=cistrix.TrainOptions(target="activity", **options))


def test_a_table_of_activities_without_target_is_refused_with_the_option_to_add():
    with pytest.raises(InputError, match="train --target activity learns it"):
        cistrix.train(measured(20, 0))
