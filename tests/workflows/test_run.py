import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix import Runtime
from cistrix.datasets.splits import split_test
from cistrix.dna.sequences import Sequences
from cistrix.workflows import run as main_job

FILES = {"report.html", "motifs.meme", "motifs.tsv", "model", "metrics.json", "run.json"}
FILES |= {"spacing.tsv"}
FILES |= {f"{name}.{kind}" for name in ("motifs", "enrichment", "roc") for kind in ("pdf", "svg")}
GENOME = "genomes/GRCh37_chr20_chrX.fa.gz"


def test_the_example_yields_what_was_planted(demo):
    assert {path.name for path in demo.iterdir()} >= FILES
    first, second = pd.read_table(demo / "motifs.tsv")["match_name"].str.upper()[:2]
    assert first.startswith("HNF4")
    assert second.startswith("CEBP")
    metrics = json.loads((demo / "metrics.json").read_text())
    assert metrics["auroc"] > 0.85
    assert metrics["split"].startswith("whole chromosomes")
    assert metrics["seen_in_training"]["whole"] == 0
    inputs = json.loads((demo / "run.json").read_text())["inputs"]
    assert {entry["path"] for entry in inputs} == {"example/genome.fa", "example/peaks.narrowPeak"}


def test_every_peak_is_listed_with_its_sites_and_probability(demo):
    peaks, genome = demo / "example/peaks.narrowPeak", demo / "example/genome.fa"
    table, motifs = pd.read_table(demo / "peaks.tsv"), pd.read_table(demo / "motifs.tsv")
    given = pd.read_table(peaks, header=None)
    assert table.iloc[:, :10].to_numpy().tolist() == given.to_numpy().tolist()
    predicted = cistrix.predict(demo / "model", peaks, genome=genome)
    assert table.probability.tolist() == pytest.approx(predicted.probability.tolist(), rel=1e-5)
    tested = table.chrom[table.split == "test"]
    assert len(tested) and not table.chrom[table.split == "train"].isin(tested).any()

    bed = pd.read_table(
        demo / "sites.bed", names=["chrom", "start", "end", "name", "bits", "strand"]
    )
    for row in motifs.head(2).itertuples():
        with_site = table[f"{row.family_name}_sites"] > 0
        assert (bed.name == row.family_name).sum() == row.sites == with_site.sum()
        assert with_site[table.split == "train"].mean() == pytest.approx(row.support, abs=0.02)
    own = cistrix.ScanOptions(own_thresholds=True)
    hits = cistrix.scan(demo / "motifs.meme", demo / "sites.bed", genome=genome, options=own)
    found = set(zip(hits.sequence, hits.start, hits.end, hits.strand, strict=True))
    assert np.mean([(s.chrom, s.start, s.end, s.strand) in found for s in bed.itertuples()]) > 0.99


def test_dropped_and_turned_rows_keep_their_place(example, saved, tmp_path):
    rows = [line.split("\t") for line in (example / "peaks.narrowPeak").read_text().splitlines()]
    rows = [[*row[:5], "+-"[at % 2], *row[6:]] for at, row in enumerate(rows[::10])]
    rows = [["chrNone", *rows[0][1:]], *rows, rows[3]]
    peaks, genome = saved("".join("\t".join(row) + "\n" for row in rows)), example / "genome.fa"
    options = cistrix.RunOptions(database=str(example / "motifs.meme"), motifs=2, generations=5)
    windows = cistrix.WindowOptions(genes=peaks)
    out = tmp_path / "out"
    result = cistrix.run(peaks, genome=genome, output=out, options=options, windows=windows)
    table = pd.read_table(out / "peaks.tsv")
    assert np.flatnonzero(table.split == "dropped").tolist() == [0, len(rows) - 1]
    assert np.isnan(table.probability[0]) and table.probability[4] == table.probability.iloc[-1]
    assert table.gene[1:].tolist() == table.name[1:].tolist()
    first = result.discovery.motifs[0]
    sites = cistrix.load_sequences(out / "sites.bed", genome=genome)
    sites = sites.take(sites.names == result.discovery.families[0].family_name)
    scores = first.floored().log_odds()[np.arange(first.width), sites.matrix()].sum(axis=1)
    assert len(sites) > 50 and scores.min() > first.threshold - 0.1


def test_the_same_seed_gives_the_same_result_on_one_thread(demo, example, tmp_path):
    peaks, genome = example / "peaks.narrowPeak", example / "genome.fa"
    result = cistrix.run(peaks, genome=genome, output=tmp_path, runtime=Runtime(threads=1))
    assert (tmp_path / "motifs.meme").read_text() == (demo / "motifs.meme").read_text()
    ours, theirs = (
        cistrix.predict(m, example / "test.tsv") for m in (result.model, demo / "model")
    )
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    assert "<b>CEBP</b>" in result._repr_html_() and "as a co-factor" in result._repr_html_()


def test_the_test_split_touches_nothing_but_the_score(example, monkeypatch):
    windows = cistrix.WindowOptions(max_peaks=400)
    data = cistrix.load_peaks(
        example / "peaks.narrowPeak", genome=example / "genome.fa", windows=windows
    )
    split = split_test(data, np.random.default_rng(0))
    monkeypatch.setattr(main_job, "split_test", lambda *_: split)
    matrix = data.sequences.matrix().copy()
    matrix[split.test] = np.random.default_rng(0).integers(0, 4, (len(split.test), 101))
    scrambled = replace(data.sequences, codes=Sequences.from_matrix(matrix).codes)
    options = cistrix.RunOptions(database=str(example / "motifs.meme"), motifs=2, generations=5)
    one, other = (
        cistrix.run(d, options=options) for d in (data, replace(data, sequences=scrambled))
    )
    pd.testing.assert_frame_equal(one.discovery.table, other.discovery.table)
    pd.testing.assert_frame_equal(one.enrichment, other.enrichment)
    np.testing.assert_array_equal(*(r.model.logits(data.sequences) for r in (one, other)))
    assert other.metrics["auroc"] < 0.65 < one.metrics["auroc"]


@pytest.mark.parametrize(
    ("peaks", "genome", "database", "factor"),
    [
        ("FOXA2_chr20_chrX.narrowPeak.gz", GENOME, "jaspar", "FOX"),
        ("yeast_Reb1.bed", "genomes/yeast_R64.fa.gz", "jaspar:fungi", "REB1"),
        ("CTCF_500x200.fa.gz", None, "jaspar", "CTCF"),
    ],
)
def test_real_peaks(real_data, peaks, genome, database, factor):
    result = cistrix.run(
        real_data / "peaks" / peaks,
        genome=genome and real_data / genome,
        options=cistrix.RunOptions(database=database),
    )
    assert result.discovery.motifs[0].name.upper().startswith(factor)
    assert result.discovery.families[0].central
    if genome == GENOME:
        assert result.metrics["auroc"] >= result.metrics["baselines"]["best_motif"]["auroc"]


def test_bad_input_names_its_line_and_leaves_nothing(example, tmp_path, cli):
    (tmp_path / "bad.bed").write_text("chr1\t100\t200\nchr1\t900\t300\n")
    outcome = cli(
        "run", tmp_path / "bad.bed", "--genome", example / "genome.fa", "-o", tmp_path / "o"
    )
    assert outcome.status == 2
    assert "bad.bed, line 2" in outcome.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.bed"]
