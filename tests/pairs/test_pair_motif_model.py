import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences, decode, encode
from cistrix.io.motifs.reader import load_motifs
from cistrix.pairs.data.pairs import RegionStore
from cistrix.pairs.linear.features import site_scores
from cistrix.pairs.linear.motif_model import MotifTrainer
from cistrix.pairs.model import load_pair_model
from cistrix.pairs.options import FoldOptions, PairOptions
from cistrix.stats.logistic import fit_logistic
from cistrix.workflows.pairs.evaluate import evaluate_pairs
from cistrix.workflows.pairs.load import load_training_pairs
from cistrix.workflows.pairs.predict import predict_pairs
from cistrix.workflows.pairs.train import train_pairs

STORED = Path(__file__).parents[1] / "stored" / "pair-model-v1"
NARROW = {"first_window": 2000, "second_window": 2000}


@pytest.fixture(scope="module")
def loops(example):
    return pd.read_csv(example / "loops.tsv", sep="\t")


@pytest.fixture(scope="module")
def bank():
    motifs = load_motifs("jaspar")
    return [*motifs[::12], *(m for m in motifs if m.id.startswith("MA0139"))]


@pytest.fixture(scope="module")
def model(example, loops, bank):
    options = PairOptions(keep="", **NARROW)
    training = loops[loops["chrom1"] != "chr6"]
    return train_pairs(training, genome=example / "genome.fa", motifs=bank, options=options)


def test_the_regression_equals_scikit_learns():
    rng = np.random.default_rng(0)
    terms, counts = rng.normal(size=(200, 4)), rng.random(200)
    labels = terms[:, 0] + rng.normal(size=200) > 0.5
    peer = LogisticRegression(C=1 / 3, tol=1e-9).fit(terms, labels, counts)
    found = fit_logistic(terms, labels, counts, np.full(4, 3.0)).weights
    np.testing.assert_allclose(found, np.r_[peer.intercept_, peer.coef_[0]], atol=1e-4)


def test_a_site_counts_on_its_strand_and_less_at_the_edge():
    motif = Motif("m", "m", np.eye(4)[encode("GGCATGCCGTAG")])
    bases = "A" * 1000 + "GGCATGCCGTAG" + "A" * 938 + "CTACGGCATGCC" + "A" * 38
    regions = RegionStore(encode(bases + "N" * 100), np.array([0, 2000]), np.array([2000, 2100]))
    best = motif.log_odds().max(axis=1).sum()
    expected = [[best - 3 * 0.05**2, best - 3 * 0.95**2], [0, 0]]
    np.testing.assert_allclose(site_scores([motif], regions)[:, 0], expected, atol=1e-4)


def test_the_screen_finds_convergent_sites_unprompted(example, loops, model):
    top = model.drivers.head(2).set_index("form")
    assert set(top["feature"]) == {"CTCF"} and set(top["entry"]) == {"screened"}
    assert top["weight"]["convergent"] > 0 > top["weight"]["divergent"]
    test = loops[loops["chrom1"] == "chr6"]
    found = predict_pairs(model, test, genome=example / "genome.fa")
    assert roc_auc_score(test["label"], found["probability"]) > 0.9
    assert found["probability"].mean() == pytest.approx(test["label"].mean(), abs=0.07)
    pd.testing.assert_frame_equal(found.drop(columns="probability"), test)


def test_the_screen_seldom_admits_a_motif_under_shuffled_labels(example, loops, bank):
    rng, options = np.random.default_rng(0), PairOptions(keep="", **NARROW)
    pairs = load_training_pairs(loops, example / "genome.fa", options, rng)
    shuffled = (replace(pairs, labels=rng.permutation(pairs.labels)) for _ in range(20))
    fits = [MotifTrainer(each, bank, options, rng).fit(np.arange(len(pairs))) for each in shuffled]
    assert sum(bool(fit.motifs) for fit in fits) <= 3  # One in twenty may, by chance.


def test_shuffled_labels_cannot_be_learned(example, loops, bank):
    shuffled = loops.assign(label=np.random.default_rng(0).permutation(loops["label"]))
    options = PairOptions(keep="", **NARROW)
    result = evaluate_pairs(shuffled, genome=example / "genome.fa", motifs=bank, options=options)
    assert result.summary["auroc"].between(0.42, 0.58).all()


def test_anchor_lengths_are_not_seen(example, loops, model):
    wider = loops.copy()
    wider.loc[loops["label"] == 1, ["start1", "end1", "start2", "end2"]] += [-400, 400, -300, 300]
    before, after = (predict_pairs(model, t, genome=example / "genome.fa") for t in (loops, wider))
    assert before["probability"].equals(after["probability"])


def test_reading_the_chromosome_backwards_changes_nothing(model):
    codes = np.random.default_rng(0).integers(0, 4, (6, 2000), dtype=np.uint8)
    forward, starts = Sequences.from_matrix(codes), [0, 9000, 30_000, 50_000, 20_000, 10_000]

    def probabilities(sequences, starts):
        named = [(f"c:{s}-{s + 2000}", b) for s, b in zip(starts, sequences.strings(), strict=True)]
        return predict_pairs(model, (dict(named[:3]), dict(named[3:])))["probability"]

    mirrored = probabilities(forward.reverse_complement(), [90_000 - start for start in starts])
    np.testing.assert_allclose(mirrored, probabilities(forward, starts), rtol=0.02)
    with pytest.raises(InputError, match="no coordinates"):
        predict_pairs(model, (forward.strings(), forward.strings()))


def test_a_list_of_loops_is_enough(example, loops):
    genome, options = example / "genome.fa", PairOptions(max_motifs=0, **NARROW)
    positives = loops[loops["label"] == 1].drop(columns="label")
    result = evaluate_pairs(positives, genome=genome, options=options)
    areas = result.summary.set_index("model")["auroc"]
    assert areas["motif"] > 0.85 and areas["distance"] == pytest.approx(0.5, abs=0.06)


def test_a_random_split_rewards_remembering_regions():
    rng = np.random.default_rng(0)
    regions = [decode(row) for row in rng.integers(0, 4, (660, 100), dtype=np.uint8)]
    first = np.repeat(np.arange(60), 10)
    source = [regions[i] for i in first], regions[60:], first % 2
    identity = {}
    for split in ("auto", "random"):
        result = evaluate_pairs(source, motifs=[], folding=FoldOptions(split=split))
        identity[result.split] = result.summary.set_index("model")["auroc"]["identity"]
        assert result.summary["model"].tolist() == ["motif", "identity", "4-mers"]
    assert identity == {"groups": 0.5, "random": pytest.approx(1, abs=0.01)}


def test_the_thread_count_changes_nothing(example, loops, bank):
    options, genome = PairOptions(**NARROW), example / "genome.fa"
    one, two = (
        train_pairs(loops, genome=genome, motifs=bank, options=options, runtime=Runtime(threads=n))
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one.drivers, two.drivers, check_exact=True)


def test_the_commands(example, loops, cli, tmp_path):
    genome = ("--genome", example / "genome.fa")
    given = (example / "loops.tsv", *genome, "--motifs", example / "motifs.meme")
    assert cli("pairs", "train", *given, "-o", tmp_path / "model").status == 0
    assert json.loads((tmp_path / "model" / "model.json").read_text())["windows"] == [20_000] * 2

    query = tmp_path / "query.bedpe"
    rows = ["chr1\t12000\t13000\tchr1\t37000\t38000\t=x", "chrUn\t5\t9\tchrUn\t70\t90\t007"]
    query.write_text("\n".join([*rows, rows[0]]))
    header, *lines = cli("pairs", "predict", tmp_path / "model", query, *genome).stdout.splitlines()
    assert header.split("\t") == [*loops.columns[:6], "column7", "probability"]
    assert lines[0] == lines[2] and lines[0].startswith(rows[0].replace("=", "'=") + "\t0.")
    assert lines[1] == rows[1] + "\tNA"
    assert cli("pairs", "predict", tmp_path / "model", query, *genome, "-o", query).status == 2

    outcome = cli("pairs", "evaluate", *given, "--folds", 3, "-o", tmp_path / "scores")
    summary = pd.read_csv(io.StringIO(outcome.stdout), sep="\t", index_col="model")
    assert summary.index.tolist() == ["motif", "distance", "identity", "4-mers"]
    folds = pd.read_csv(tmp_path / "scores" / "predictions.tsv", sep="\t").groupby("fold")
    for column, metric in (("auroc", roc_auc_score), ("auprc", average_precision_score)):
        each = pd.Series([metric(fold["label"], fold["motif"]) for _, fold in folds])
        found = summary.loc["motif", [column, f"{column}_sd"]].tolist()
        assert found == pytest.approx([each.mean(), each.std()], abs=1e-4)
    report = (tmp_path / "scores" / "report.html").read_text(encoding="utf-8")
    assert "Whole chromosomes" in report and "convergent" in report and "MA0139" in report


@pytest.mark.parametrize(
    "options", [{"model": "m4"}, {"first_window": 0}, {"fusion": "sum"}, {"enhancer_only": True}]
)
def test_options_out_of_range_are_refused(options):
    with pytest.raises(InputError):
        PairOptions(**options)


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"epochs": 3}, "--epochs"),
        ({"negatives": 2}, "--negatives"),
        ({"model": "m3", "keep": ""}, "--keep"),
        ({"model": "m3"}, "--motifs"),
    ],
)
def test_options_without_effect_are_refused(example, loops, bank, options, flag):
    with pytest.raises(InputError, match=flag):
        train_pairs(
            loops, genome=example / "genome.fa", motifs=bank, options=PairOptions(**options)
        )


def test_a_stored_model_still_loads():
    stored = load_pair_model(STORED)
    site, other = "GCCACCAGGGGGCGC", "GCGCCCCCTGGTGGC"
    flank = "ACGT" * 23
    left = {f"c:{s}-{s + 199}": flank + word + flank for s, word in ((0, site), (1, other))}
    right = {
        f"c:{s}-{s + 199}": flank + word + flank for s, word in ((50_000, other), (50_001, site))
    }
    found = predict_pairs(stored, (left, right))["probability"]
    assert stored.windows == (199, 199)
    assert found.tolist() == pytest.approx([0.9537, 2.4403e-10], rel=1e-3)


def test_hi_c_loops_are_convergent_ctcf(real_data, bank):
    result = evaluate_pairs(
        real_data / "pairs" / "hic_loops_GM12878.tsv.gz",
        genome=real_data / "genomes" / "GRCh37_chr20_chrX.fa.gz",
        motifs=bank,
        options=PairOptions(keep=""),
    )
    assert result.model.drivers.loc[0, ["feature", "form"]].tolist() == ["CTCF", "convergent"]
    assert result.summary["auroc"][0] > 0.87
