import json

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.binding.occupancy import fit, task
from cistrix.core.ledger import recording
from cistrix.datasets.sites import NEAR
from cistrix.io.motifs.reader import load_motif
from cistrix.motifs.known import genome_sites
from cistrix.stats.metrics import auprc, auroc
from cistrix.workflows.occupancy import pose_task

MOTIF = "jaspar:MA0114.5"
USUAL = cistrix.OccupancyOptions()


@pytest.fixture(scope="module")
def peaks(example):
    return pd.read_table(example / "peaks.narrowPeak", header=None)


@pytest.fixture(scope="module")
def finished(example, tmp_path_factory):
    """The result, its folder, and the rows that each fold's model learnt from."""
    folder, learnt = tmp_path_factory.mktemp("occupancy") / "out", []

    def spy(data, *arguments, fit_model=fit.fit_model, **named):
        learnt.append(data.sequences.intervals)
        return fit_model(data, *arguments, **named)

    training = cistrix.TrainOptions(
        method="cnn",
        database=str(example / "motifs.meme"),
        network=cistrix.NetworkOptions(epochs=8),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fit, "fit_model", spy)
        result = cistrix.occupancy(
            example / "peaks.narrowPeak",
            genome=example / "genome.fa",
            output=folder,
            training=training,
        )
    return result, folder, learnt


def posed(example, peaks=None, options=USUAL):
    files = peaks or example / "peaks.narrowPeak", example / "genome.fa"
    return pose_task(*files, MOTIF, options, example / "motifs.meme", cistrix.Runtime())[0]


def test_the_discovered_motif_has_the_sites_of_scan_labelled_by_the_peaks(finished, example, peaks):
    result, folder, _ = finished
    assert (
        cistrix.match([result.motif], database=example / "motifs.meme")
        .iloc[0]
        .isin(["HNF4A"])
        .any()
    )
    sites = pd.read_table(folder / "sites.tsv")
    assert list(sites) == ["chrom", "start", "end", "strand", "score", "bound", "probability"]
    hits = cistrix.scan([result.motif], example / "genome.fa").rename(columns={"sequence": "chrom"})
    for column in sites.columns[:5]:
        assert sites[column].tolist() == hits[column].tolist()
    start, end, same = sites[["start"]].values, sites[["end"]].values, sites[["chrom"]].values
    gaps = np.maximum(peaks[1].values - end, start - peaks[2].values)
    gap = np.where(same == peaks[0].to_numpy(), gaps, 10**6).min(axis=1)
    expected = np.select([gap < 0, gap < NEAR], [1, np.nan], 0)
    np.testing.assert_array_equal(sites["bound"], expected)
    assert np.isnan(expected).any()


def test_no_site_is_scored_by_a_model_that_saw_any_of_its_window(finished):
    result, folder, learnt = finished
    sites = result.task.sites
    fold, windows = result.task.folds.of(sites.places), sites.windows(np.arange(len(sites)))
    for held, rows in enumerate(learnt):
        seen = windows.overlaps(rows)
        assert not seen[fold == held].any()
        assert seen[(fold != held) & sites.bound].mean() > 0.9
    expected = cistrix.load_model(folder).predict(sites.genome.extract(windows.take(fold == 0)))
    assert result.probability[fold == 0] == pytest.approx(expected, abs=1e-5)


def test_the_metrics_are_those_of_the_files_and_the_probabilities_add_up(finished):
    result, folder, _ = finished
    metrics = json.loads((folder / "metrics.json").read_text())
    assert cistrix.evaluate(folder, folder / "test.tsv")["auroc"] == pytest.approx(metrics["auroc"])
    sites = pd.read_table(folder / "sites.tsv").dropna()
    found = auprc(sites["bound"], sites["probability"])
    assert found == pytest.approx(metrics["all_sites"]["auprc"], abs=1e-4)
    assert found > sites["bound"].mean() + 0.15
    assert sites["probability"].sum() == pytest.approx(sites["bound"].sum(), rel=0.1)
    for page in ((folder / "report.html").read_text(), result._repr_html_()):
        assert f"{sites['bound'].sum():,.0f} of them" in page


def test_the_sets_are_centred_on_the_motif_matched_and_apart(finished):
    result, folder, _ = finished
    train, test = (cistrix.load_labelled(folder / name) for name in ("train.tsv", "test.tsv"))
    assert not train.sequences.intervals.overlaps(test.sequences.intervals).any()
    first, odds = (101 - result.motif.width) // 2, result.motif.log_odds()
    for data, rows in ((train, result.task.sets.train), (test, result.task.sets.test)):
        score = odds[np.arange(len(odds)), data.sequences.matrix()[:, first : first + len(odds)]]
        assert score.sum(axis=1) == pytest.approx(result.task.sites.score[rows], abs=0.1)
        assert data.labels.mean() == 0.5
        for values in (score.sum(axis=1), data.sequences.gc()):
            assert auroc(data.labels, values) == pytest.approx(0.5, abs=0.04)
    assert result.metrics["all_sites"]["score_auroc"] > 0.65


def test_what_the_peaks_say_nothing_about_has_no_label(example, peaks, saved):
    some = saved(
        peaks[peaks[0] != "chr6"].to_csv(sep="\t", header=False, index=False), "p.narrowPeak"
    )
    options = cistrix.OccupancyOptions(exclude=saved("chr1\t0\t500000\n"), max_peaks=700)
    with recording() as ledger:
        sites = posed(example, some, options).sites
    chrom, labelled = sites.places.chrom, sites.bound | sites.unbound
    assert not labelled[
        (chrom == "chr6") | ((chrom == "chr1") & (sites.places.start < 500_000))
    ].any()
    assert not sites.places.overlaps(cistrix.Intervals.of(*peaks[[0, 1, 2]].T.values))[
        sites.unbound
    ].any()
    assert sum(n for what, n in ledger.counts.items() if "no label" in what) == (~labelled).sum()


def test_training_rows_are_limited(example, monkeypatch):
    monkeypatch.setattr(task, "MOST_ROWS", 500)
    given, rng = posed(example), np.random.default_rng(0)
    with recording() as ledger:
        assert len(given.apart_from(1, given.rows(rng), rng)) == 500
    assert any("500 at most" in what for what in ledger.counts)


def test_a_genome_in_pieces_has_the_same_sites_and_a_short_motif_has_some(
    genome, chromosomes, monkeypatch
):
    monkeypatch.setattr(genome_sites, "BATCH_BASES", 11)
    motif = load_motif("jaspar:MA0058.4")
    p_value = genome_sites.usual_p_value(motif)
    places, _ = genome_sites.genome_sites(motif, cistrix.open_genome(genome), p_value)
    assert len(places) == 2 * sum(text.count("CACGTG") for text in chromosomes.values()) > 0
    assert set(cistrix.open_genome(genome).extract(places).strings()) == {"CACGTG"}
    monkeypatch.setattr(genome_sites, "MOST_SITES", len(places) - 1)
    with pytest.raises(cistrix.InputError, match="Lower --p-value"):
        genome_sites.genome_sites(motif, cistrix.open_genome(genome), p_value)


@pytest.mark.parametrize(
    ("file", "more", "cause"),
    [
        ("train.tsv", [], "coordinates"),
        ("peaks.narrowPeak", ["--width", 5], "less than the motif"),
        ("peaks.narrowPeak", ["--p-value", 1e-9], "too few"),
        ("peaks.narrowPeak", ["--target", "signal"], "no effect"),
        ("ctcf.bed", [], "too few"),
    ],
)
def test_mistakes_are_named(example, cli, tmp_path, file, more, cause):
    given = example / file, "--genome", example / "genome.fa", "--motif", MOTIF, *more
    outcome = cli(
        "occupancy", *given, "--database", example / "motifs.meme", "-o", tmp_path / "out"
    )
    assert (outcome.status, cause in outcome.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
