"""`pairs candidates`, and the formats and the report of scored links."""

import io
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from cistrix import CandidateOptions, InputError, candidate_pairs, write_candidate_pairs
from cistrix.core.ledger import recording
from cistrix.io.tables.pairs import read_pair_table
from cistrix.pairs import candidates
from cistrix.stats.metrics import auprc

PEAKS = (
    "chr1 9900 10100 a 10\nchr1 29900 30100 b 30\nchr1 29900 30100 b 5\nchr1 899900 900100 c 20\n"
)
GENES = "1 10000 15000 UP 0 +\n1 50000 70001 <b>DOWN 0 -\n1 500000 500100 FAR 0 +\n2 5 9 Y 0 +\n"
NEAR = CandidateOptions(reach=60_000)


@pytest.fixture
def files(saved):
    return saved(PEAKS, "peaks.bed"), saved(GENES, "genes.bed")


def test_a_worked_example(files):
    with recording() as ledger:
        found = candidate_pairs(files[0], genes=files[1], options=NEAR)
    assert found[["start1", "start2", "gene", "distance", "element"]].to_numpy().tolist() == [
        [9900, 10_000, "UP", 0, "promoter"],
        [29_900, 10_000, "UP", 20_000, "distal"],
        [9900, 70_000, "<b>DOWN", 60_000, "distal"],
        [29_900, 70_000, "<b>DOWN", 40_000, "distal"],
    ]
    activity = np.exp([NormalDist(0, 0.5).inv_cdf(quantile) for quantile in (3 / 8, 7 / 8)])
    contact = np.array([[10, 1 / 2], [1 / 6, 1 / 4]])
    effect = activity * contact**2 / contact.sum(axis=0)
    np.testing.assert_allclose(found["score"], (effect / (1 + effect)).ravel())
    np.testing.assert_allclose(found["share"], (effect.T / effect.sum(axis=1)).T.ravel())
    assert sorted(ledger.counts.values()) == [1, 1, 2]


def test_every_peak_within_reach_is_listed_once_whatever_the_batches(saved, monkeypatch):
    rng = np.random.default_rng(0)
    at, starts = rng.choice(400_000, 200, replace=False), rng.integers(0, 400_000, 30)
    peaks = pd.DataFrame({"chrom": rng.choice(["a", "b"], 200), "start": at, "end": at + 2})
    genes = saved("".join(f"a\t{s}\t{s + 9}\tg{i}\t0\t+\n" for i, s in enumerate(starts)))
    found = candidate_pairs(peaks, genes=genes, options=NEAR)
    expected = [
        (f"g{i}", start)
        for i, tss in enumerate(starts)
        for start in sorted(at[peaks["chrom"] == "a"])
        if abs(start + 1 - tss) <= NEAR.reach
    ]
    assert list(zip(found["gene"], found["start1"], strict=True)) == expected
    monkeypatch.setattr(candidates, "_ROWS_AT_ONCE", 50)
    pd.testing.assert_frame_equal(candidate_pairs(peaks, genes=genes, options=NEAR), found)


def test_further_peaks_count_towards_activity(files, saved):
    for start, end in ((30_400, 31_000), (20_000, 90_000)):
        marks = {"H3K27ac": saved(f"1 {start} {end}\n", "marks.bed")}
        plain, marked = (
            candidate_pairs(files[0], genes=files[1], peaks=more, options=NEAR)["activity"]
            for more in (None, marks)
        )
        assert marked[1] == pytest.approx(plain[1] ** 0.5) and marked[0] < plain[0] ** 0.5 / 2


@pytest.mark.parametrize(("format", "score"), [("tsv", 8), ("bedpe", 7), ("interact", 5)])
def test_each_format_is_read_back(files, tmp_path, format, score):
    expected, out = candidate_pairs(files[0], genes=files[1], options=NEAR), tmp_path / "out"
    write_candidate_pairs(files[0], genes=files[1], options=NEAR, format=format, output=out)
    table = read_pair_table(out)
    assert table.first.start.tolist() == expected["start1"].tolist()
    assert table.second.start.tolist() == expected["start2"].tolist()
    scores = list(map(float, table.table.columns[score]))
    np.testing.assert_allclose(scores, expected["score"], rtol=1e-5)
    if format == "interact":
        track, _, row, *_ = out.read_text().splitlines()
        assert track.startswith("track type=interact") and len(row.split("\t")) == 18
        assert row.split("\t")[:5] == ["chr1", "10000", "30100", "UP", str(round(1000 * scores[1]))]


def test_mistakes_are_named(files, saved, tmp_path):
    peaks, genes = files
    report = tmp_path / "report.html"
    for given, message in [
        ({"genes": saved("chr1 10000 15000 UP\n", "bare.bed")}, "no strand"),
        ({"genes": saved("chr7 10000 15000 UP 0 +\n", "other.bed")}, "no peak is within"),
        ({"gene": "UPP", "report_output": report}, "no gene is called 'UPP'\nThe closest are UP"),
        ({"gene": "Y", "report_output": report}, "'Y' has no scored link"),
        ({"gene": "UP"}, "--report draws"),
        ({"peaks": {"ac": saved("chr9 1 5\n", "ac.bed")}}, "no ac peak overlaps"),
        ({"genome": saved(">chr1\n" + "ACGT" * 100, "small.fa")}, "another assembly"),
    ]:
        with pytest.raises(InputError, match=message):
            write_candidate_pairs(peaks, **{"genes": genes, **given}, output=tmp_path / "out")
        assert not (tmp_path / "out").exists() and not report.exists()


def test_the_report_shows_names_as_text(files, cli, tmp_path):
    chosen = "--gene", "<b>down", "--gene", "UP", "--report", tmp_path / "report.html"
    assert cli("pairs", "candidates", files[0], "--genes", files[1], *chosen).status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (
        page.count('data-name="Links of') == 2 and "&lt;b&gt;DOWN" in page and "<b>DOWN" not in page
    )


def test_a_model_scores_candidates(example, cli, saved, tmp_path):
    genome = "--genome", example / "genome.fa"
    narrow = "--first-window", 400, "--second-window", 400, "--max-motifs", 0
    cli("pairs", "train", example / "loops.tsv", *genome, *narrow, "-o", tmp_path / "model")
    genes, links = saved("chr1 50000 60000 G 0 +\n"), tmp_path / "links.tsv"
    cli("pairs", "candidates", example / "peaks.narrowPeak", "--genes", genes, "-o", links)
    command = "pairs", "predict", tmp_path / "model", links, *genome
    table = pd.read_csv(io.StringIO(cli(*command).stdout), sep="\t")
    pd.testing.assert_frame_equal(table.drop(columns="probability"), pd.read_csv(links, sep="\t"))
    drawn = cli(*command, "--format", "bedpe", "--gene", "G", "--report", tmp_path / "G.html")
    bedpe = pd.read_csv(io.StringIO(drawn.stdout), sep="\t", header=None)
    assert bedpe[7].tolist() == table["probability"].tolist() and set(bedpe[6]) == {"G"}
    assert "Probability of contact" in (tmp_path / "G.html").read_text(encoding="utf-8")


def test_real_peaks_beat_distance_and_show_a_wrong_assembly(real_data):
    genes, file = real_data / "genes/GRCh37_genes.bed", "cell_lines/K562_DNase.narrowPeak.gz"
    tested = pd.read_csv(real_data / "pairs/crispri_K562.tsv.gz", sep="\t")
    with recording() as ledger:
        links = candidate_pairs(real_data / file, genes=genes)
    both = tested.reset_index().merge(links, on=["chrom1", "gene"], suffixes=("", "_peak"))
    both = both.query("start1_peak < end1 and start1 < end1_peak")
    scores = both.groupby("index")["score"].max().reindex(tested.index, fill_value=0)
    labels, distance = tested["label"] == 1, (tested["start1"] - tested["start2"]).abs()
    assert auprc(labels, scores) > auprc(labels, -distance) and not ledger.notices
    moved = links.drop_duplicates("start1").iloc[:, :3].set_axis(["chrom", "start", "end"], axis=1)
    with recording() as ledger:
        candidate_pairs(
            moved.assign(start=moved.start + 19_359, end=moved.end + 19_359), genes=genes
        )
    assert "another assembly" in ledger.notices[-1]
