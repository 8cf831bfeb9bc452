import json

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import cistrix
from cistrix import DifferentialOptions, InputError, Motif
from cistrix.dna.sequences import decode, encode

WORDS = {
    "UPA1": "TGACCTAGTC",
    "DOWN1": "GGTATACGAT",
    "<b>$x$": "CCATTGGTCA",
    "HALF1": "TGACCT",
    "RICH1": "GCGGCC",
    "IDLE1": "ATCGTTAGAC",
}
MOTIFS = [Motif(name, name, 0.92 * np.eye(4)[encode(w)] + 0.02) for name, w in WORDS.items()]
ROWS, WIDTH, STEP = 900, 120, 400
UP, DOWN, THIRD = np.random.default_rng(0).random((3, ROWS)) < 0.25
PLACES = pd.DataFrame({"chrom": "chr1", "start": STEP * np.arange(ROWS) + 140})
PLACES["end"] = PLACES["start"] + WIDTH
GC = np.random.default_rng(1).uniform(0.3, 0.7, ROWS)
NOISE = np.random.default_rng(2).normal(size=ROWS)
CLUSTER = np.where(UP, "a", np.where(DOWN, "b", "c"))


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    rng = np.random.default_rng(3)
    codes = np.array([rng.choice(4, STEP, p=np.array([1 - g, g, g, 1 - g]) / 2) for g in GC])
    for rows, at, word in zip((UP, DOWN, THIRD), (160, 195, 230), WORDS.values(), strict=False):
        codes[rows, at : at + 10] = encode(word)
    path = tmp_path_factory.mktemp("differential") / "genome.fa"
    path.write_text(f">chr1\n{decode(codes.ravel().astype(np.uint8))}\n")
    return cistrix.open_genome(path)


@pytest.fixture
def compare(genome):
    def run(source, samples=None, output=None, **options):
        options = DifferentialOptions(**{"de_novo": False, **options})
        return cistrix.differential(
            source, genome=genome, samples=samples, database=MOTIFS, output=output, options=options
        )

    return run


def signs(result, condition):
    rows = result.activities.query("independent and condition == @condition")
    return dict(zip(rows["family_name"], np.sign(rows["effect"]), strict=True))


def counts(depths=(1, 1, 1, 1)):
    rate = 30 * np.exp(0.5 * NOISE + np.array([UP, UP, DOWN, DOWN]) * 0.8).T * depths
    values = np.random.default_rng(4).poisson(rate)
    return PLACES.join(pd.DataFrame(values, columns=["a1", "a2", "b1", "b2"]))


def test_clusters_give_a_row_for_each_family_and_condition(compare):
    result = compare(PLACES.assign(cluster=CLUSTER))
    assert list(result.activities)[:9] == [
        *("condition", "motif_id", "motif_name", "family_name", "factors"),
        *("effect", "z", "q_value", "independent"),
    ]
    assert len(result.activities) == 3 * len(MOTIFS)
    assert signs(result, "a") == {"UPA1": 1} and signs(result, "c") == {"UPA1": -1, "DOWN1": -1}
    rows = result.activities.set_index(["condition", "family_name"])
    assert rows["explained_by_family"]["a", "HALF1"] == "UPA1"
    assert rows["effect"]["a", "UPA1"] == pytest.approx(1, abs=0.05)
    assert result.conditions["explained"][0] > 0.8


@pytest.mark.parametrize(
    "columns",
    [
        ("baseMean", "log2FoldChange", "lfcSE", "padj"),
        ("logCPM", "logFC", "F", "FDR"),
        ("Conc", "Fold", "Conc_liver", "p-value"),
        ("pct.1", "avg_log2FC", "pct.2", "p_val_adj"),
    ],
)
def test_a_fold_change_is_a_quantity_with_two_directions(compare, columns, caplog):
    caplog.set_level("INFO")
    others = np.random.default_rng(5).random((3, ROWS))
    values = others[0], 1.5 * UP - 1.0 * DOWN + 0.5 * NOISE, *others[1:]
    result = compare(PLACES.assign(**dict(zip(columns, values, strict=True))))
    assert signs(result, columns[1]) == {"UPA1": 1, "DOWN1": -1}
    assert list(result.activities["effect"][:2]) == pytest.approx([1.5, -1], abs=0.15)
    assert f"quantity in {columns[1]}; the mean signal is from {columns[0]}" in caplog.text


def test_markers_count_in_the_clusters_where_they_are_higher(compare, caplog):
    names = pd.Series([f"chr1-{start + 1}-{start + WIDTH}" for start in PLACES["start"]])
    up = pd.DataFrame({"avg_log2FC": 1.0, "pct.1": 0.3, "cluster": CLUSTER, "gene": names})
    down = up[UP].assign(avg_log2FC=-1.0, cluster="b")
    table = pd.concat([up.set_axis(names), down.set_axis(names[UP] + "1")])
    assert signs(compare(table), "b") == {"DOWN1": 1, "UPA1": -1}
    assert f"{UP.sum()} markers are lower" in caplog.text


def test_a_mean_signal_that_follows_the_change_hides_no_family_and_adds_none(compare):
    change = 1.5 * UP - 0.5 * DOWN + 0.5 * NOISE
    signal = change + np.random.default_rng(6).normal(0, 0.2, ROWS)
    assert signs(compare(PLACES.assign(logFC=change, logCPM=signal)), "logFC")["UPA1"] == 1
    signal = 2.0 * THIRD + np.random.default_rng(7).normal(size=ROWS)
    result = compare(PLACES.assign(logFC=change + signal, logCPM=signal))
    assert signs(result, "logFC") == {"UPA1": 1, "DOWN1": -1}


@pytest.mark.parametrize("scale", [lambda x: x, lambda x: x / x.sum(), lambda x: np.log2(x + 1)])
def test_raw_normalised_and_logged_counts_with_replicates(compare, scale):
    table = counts((1, 0.3, 3, 1))
    table = PLACES.join(scale(table.iloc[:, 3:])).assign(Length=WIDTH)
    sheet = pd.DataFrame({"sample": ["a1", "a2", "b1", "b2"], "replicate": [1, 2, 1, 2]})
    result = compare(table, sheet.assign(organ=["liver", "liver", "gut", "gut"]))
    assert signs(result, "liver") == {"UPA1": 1, "DOWN1": -1}
    assert signs(result, "gut") == {"UPA1": -1, "DOWN1": 1}
    assert 0 < result.activities["replicate_error"][0] < 0.2 * abs(result.activities["effect"][0])
    assert list(compare(table).conditions["condition"]) == ["a1", "a2", "b1", "b2"]


def test_gc_and_depth_alone_give_nothing(compare):
    rng = np.random.default_rng(8)
    rate = 10 * np.exp(2 * UP + NOISE)[:, None] * [0.05, 1, 8]
    by_depth = PLACES.join(pd.DataFrame(rng.poisson(rate), columns=["x1", "x2", "x3"]))
    for table in (by_depth, PLACES.assign(cluster=GC > 0.5)):
        assert compare(table).activities["q_value"].min() > 0.05


def test_peak_files_are_merged_and_named_up_to_the_first_dot(compare, tmp_path):
    x, y = ~DOWN | (NOISE > 0.5), ~UP | (NOISE < -0.5)
    x, y = x & (GC < 0.65), y & (GC > 0.35)
    files = {"x.rep1.bed": x, "x.rep2.bed": x & (NOISE < 1), "y.bed.gz": y}
    for shift, (name, rows) in enumerate(files.items()):
        moved = PLACES[rows].assign(start=PLACES["start"] + 7 * shift)
        moved.to_csv(tmp_path / name, sep="\t", header=False, index=False)
    result = compare([tmp_path / name for name in files])
    assert result.regions == pytest.approx((x | y).sum(), abs=10)
    assert signs(result, "x") == {"UPA1": 1, "DOWN1": -1}
    assert signs(compare({"x": PLACES[x], "y": PLACES[y]}), "y") == {"UPA1": -1, "DOWN1": 1}
    with pytest.raises(InputError, match="one condition"):
        compare([tmp_path / "x.rep1.bed", tmp_path / "x.rep2.bed"])


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_cells_are_summed_as_a_table_of_their_sums(compare, tmp_path, layout):
    kind = np.arange(1100) % 2
    rate = 0.05 * np.exp(np.array([UP, DOWN], float))[kind]
    matrix = np.random.default_rng(9).poisson(rate).astype(np.int8)
    names = [f"chr1:{start}-{start + WIDTH}" for start in PLACES["start"]]
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells = anndata.AnnData(layout(matrix))
        cells.obs["kind"] = pd.Categorical(np.array(["p", "q"])[kind])
        cells.obs["reads"], cells.var_names = 1000 + np.arange(1100) % 300, names
        cells.write_h5ad(tmp_path / "cells.h5ad")
    sums = PLACES.assign(p=matrix[kind == 0].sum(axis=0), q=matrix[kind == 1].sum(axis=0))
    for source in (cells, tmp_path / "cells.h5ad"):
        pd.testing.assert_frame_equal(compare(source).activities, compare(sums).activities)
    cells.obs["kmeans"] = np.arange(1100) // 600
    with pytest.raises(InputError, match="--by one of: kind, kmeans"):
        compare(cells)


def test_a_multiome_of_cell_ranger_is_grouped_by_a_table_of_barcodes(compare, tmp_path, caplog):
    kind = np.arange(60) % 2
    matrix = np.random.default_rng(9).poisson(np.exp(np.array([UP, DOWN], float))[kind])
    stored, path = sparse.csc_matrix(np.c_[kind, matrix].T), tmp_path / "matrix.h5"
    names = ["IGHV3-30-2", *(f"chr1:{start}-{start + WIDTH}" for start in PLACES["start"])]
    barcodes = [f"AC{n}-1" for n in range(60)]
    with h5py.File(path, "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(stored, name)
        file["matrix/barcodes"] = np.array(barcodes, "S")
        file["matrix/features/name"] = np.array(names, "S")
    cells = pd.DataFrame({"Sample": "s", "Cluster": np.array([10, 9])[kind]}, barcodes)
    cells.rename({"AC0-1": "other"})[::-1].to_csv(table := tmp_path / "cells.csv")
    result = compare(path, table, output=tmp_path / "out")
    sums = PLACES.assign(**{"9": matrix[1::2].sum(axis=0), "10": matrix[2::2].sum(axis=0)})
    pd.testing.assert_frame_equal(result.activities, compare(sums).activities)
    for told in ("9 (30), 10 (29)", "1 features left", "1 cells left", "1 cells of the table"):
        assert told in caplog.text
    assert "signal of <b>condition 9</b> is" in (tmp_path / "out/report.html").read_text()
    (tmp_path / "matrix.mtx").touch()
    for source, sheet, message in [
        (path, None, "--samples a table of barcodes"),
        (path, cells.rename("s#{}".format), "(?s)such as 's#AC0-1'.*like 'AC0-1'"),
        (path, cells.rename({"AC0-1": "AC1-1"}), "row 2: 'AC1-1' is listed twice"),
        (tmp_path, table, "(?s)Matrix Market.*bc_matrix.h5"),
        (anndata.AnnData(matrix), None, "features cannot be read as peaks"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(source, sheet)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PLACES, {}, "one condition"),
        (PLACES.assign(liver=np.arange(ROWS) % 300), {}, "one condition"),
        (PLACES.assign(log2FC=np.where(UP, "1.5", "(2.5)")), {}, "is not a number"),
        (
            counts().assign(a1=np.where(UP, 1 + DOWN, np.nan), a2=np.where(UP, np.nan, DOWN)),
            {},
            "0 usable",
        ),
        (PLACES.assign(cluster="a"), {}, "constant, so there is one condition"),
        (PLACES.assign(log2FC=1.5), {}, "log2FC is constant"),
        (PLACES.assign(cluster=CLUSTER, log2FC=NOISE), {}, "(?s)cluster, log2FC.*--by"),
        (PLACES.assign(cluster=CLUSTER), {"by": "clutser"}, "(?s)no column is called.*cluster"),
        (PLACES.assign(cluster=np.arange(ROWS) < 10), {}, r"too few.*True \(10\)"),
        (PLACES.assign(cluster=CLUSTER)[:60], {}, "100 are needed"),
        (counts().assign(a2=np.r_[5, -3, 2:ROWS]), {}, "row 2: the count of a2, -3, is negative"),
        (counts().assign(a2=["4", "five", *range(2, ROWS)]), {}, "row 2: 'five'.*not a number"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(compare, table, options, message):
    with pytest.raises(InputError, match=message):
        compare(table, **options)


def test_what_is_left_out_is_counted(compare, caplog):
    table = counts().assign(empty=0)
    table["a1"] = table["a1"].mask(table.index < 7)
    assert list(compare(table).conditions["condition"]) == ["a1", "a2", "b1", "b2"]
    assert "7 regions dropped: a value is missing" in caplog.text
    assert "1 columns left out: constant or empty (empty)" in caplog.text
    result = compare(PLACES.assign(cluster=np.where(np.arange(ROWS) < 10, "tiny", CLUSTER)))
    assert list(result.conditions["condition"]) == ["a", "b", "c"] and "tiny (10)" in caplog.text


def test_the_command_writes_its_files_and_finds_motifs_de_novo(cli, genome, tmp_path):
    table, out = tmp_path / "changes.csv", tmp_path / "out"
    PLACES.assign(**{"<i>": 2.0 * THIRD - 2.0 * DOWN + 0.3 * NOISE}).to_csv(table, index=False)
    cistrix.write_motifs(MOTIFS, database := tmp_path / "known.meme")
    done = cli("differential", table, "--genome", genome.path, "--database", database, "-o", out)
    assert done.status == 0, done.stderr
    found = pd.read_csv(out / "motifs.tsv", sep="\t")
    assert {("high", "<b>$x$"), ("low", "DOWN1")} <= {
        *found[["direction", "motif_name"]].itertuples(False)
    }
    assert [motif.id for motif in cistrix.load_motifs(out / "motifs.meme")] == list(
        found["motif_id"]
    )
    assert pd.read_csv(out / "conditions.tsv", sep="\t")["explained_by_de_novo"][0] > 0.6
    page = (out / "report.html").read_text()
    assert "&lt;i&gt;</b> is higher at sites of" in page and "<i>" not in page
    assert ">DOWN1</text>" in (out / "heatmap.svg").read_text()
    assert b"/FontFile2" in (out / "heatmap.pdf").read_bytes()
    assert json.loads((out / "run.json").read_text())["inputs"][0]["sha256"]


def test_the_heat_map_is_drawn_on_the_callers_axes_or_to_a_file(compare, tmp_path):
    result, axes = compare(PLACES.assign(cluster=CLUSTER)), Figure().add_subplot()
    assert cistrix.plot_activities(result, axes) is axes
    rows, columns = (
        [t.get_text() for t in axis.get_ticklabels()] for axis in (axes.yaxis, axes.xaxis)
    )
    z = result.activities.pivot(index="family_name", columns="condition", values="z")
    np.testing.assert_allclose(axes.collections[0].get_array(), z.loc[rows, columns])
    assert sorted(rows) == ["DOWN1", "UPA1"]
    cistrix.plot_activities(result, output=tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.pdf, \.svg or \.png"):
        cistrix.plot_activities(result, output=tmp_path / "map.gif")
