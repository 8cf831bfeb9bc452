"""Figures as files and on the caller's axes, and results in a notebook."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import cistrix
from cistrix import InputError, Motif
from cistrix.binding.explain.named_sites import NamedSite, SiteNamer
from cistrix.dna.sequences import Sequences

NETWORK = Path(__file__).parents[1] / "stored" / "binding-network-v1"
HALF_G = np.array([[1, 0, 0, 0], [0, 0, 0.5, 0.5], [0.25] * 4])


def texts(svg):
    return [text.text for text in ElementTree.parse(svg).findall(".//{*}text")]


def word(letters):
    return Motif(letters, letters, 0.96 * np.eye(4)[Sequences.from_strings([letters])[0]] + 0.01)


def test_a_logo_has_its_letters_at_their_bits_on_the_callers_axes():
    axes = Figure().add_subplot()
    assert cistrix.plot_logo(Motif("m", "$x^$", HALF_G), axes) is axes
    a, g, t = (path.get_extents().extents for path in axes.collections[0].get_paths())
    expected = [[0.5, 0, 1.5, 2], [1.5, 0, 2.5, 0.5], [1.5, 0.5, 2.5, 1]]
    np.testing.assert_allclose([a, g, t], expected, atol=0.04)
    assert (axes.get_xlim(), axes.get_ylim(), axes.get_ylabel()) == ((0.5, 3.5), (0, 2), "bits")
    axes.figure.draw_without_rendering()  # As a formula, the name would raise.


def test_logo_writes_each_format_with_axes_and_text(cli, tmp_path):
    for ending in ("pdf", "svg", "PNG"):
        assert cli("logo", "jaspar:GATA2,CTCF", "-o", tmp_path / f"logo.{ending}").status == 0
    written = texts(tmp_path / "logo.svg")
    assert {"bits", "position", "2", "15", "CTCF MA0139.2"} <= set(written)
    assert b"/FontFile2" in (
        pdf := (tmp_path / "logo.pdf").read_bytes()
    ) and b"/Image" not in pdf.replace(b"/ImageB /ImageC /ImageI", b"")
    assert Image.open(tmp_path / "logo.PNG").format == "PNG"
    for motifs, name, message in [
        ("jaspar:CTCF", "a.gif", ".pdf, .svg"),
        ("jaspar", "a.pdf", "1 to 100"),
    ]:
        refused = cli("logo", motifs, "-o", tmp_path / name)
        assert refused.status == 2 and message in refused.stderr and not (tmp_path / name).exists()


def test_the_other_strand_and_odd_names(tmp_path):
    motif = Motif("<b>\x01&", "$x^$", HALF_G)
    cistrix.logo(motif, output=tmp_path / "a.svg", reverse_complement=True)
    cistrix.logo(motif.reverse_complement(), output=tmp_path / "b.svg")
    cistrix.logo(motif, output=tmp_path / "c.svg")
    a, b, c = ((tmp_path / f"{name}.svg").read_text() for name in "abc")
    assert a == b != c and "$x^$ <b> &" in texts(tmp_path / "a.svg")


def test_run_leaves_its_figures_and_a_small_report(demo):
    assert any(
        text.startswith("HNF4") and "of peaks" in text for text in texts(demo / "motifs.svg")
    )
    assert {"bits", "bp from the summit"} <= set(texts(demo / "motifs.svg"))
    assert {"CEBP", "Background"} <= set(texts(demo / "enrichment.svg"))
    assert "False positive rate" in texts(demo / "roc.svg")
    assert (demo / "report.html").stat().st_size < 3e6


def test_only_sites_that_matter_are_named():
    namer = SiteNamer([word("TGACCTTG"), word("GGATTAGC"), word("TGACCATT")], "abc", [1, 1, 1])
    codes = Sequences.from_strings(["AAAACAAGGTCAAAAAGGATTAGCAAAATGACCTTG"])[0]
    importance = np.zeros(len(codes))
    importance[4:12] = importance[28:] = 1
    assert namer.sites(codes, importance) == [NamedSite(4, 12, "a"), NamedSite(28, 36, "a")]
    assert namer.sites(codes, -importance) == namer.sites(codes, importance / 100) == []
    assert SiteNamer([], [], []).sites(codes, importance) == []


@pytest.mark.parametrize(("strand", "first"), [("+", 1001), ("-", 1101)])
def test_importance_has_the_genome_for_a_ruler(example, saved, strand, first):
    region = saved(f"chr1\t1000\t1101\tx\t0\t{strand}\n")
    result, axes = (
        cistrix.explain(NETWORK, region, genome=example / "genome.fa"),
        Figure().add_subplot(),
    )
    cistrix.plot_importance(result, axes, bases=slice(5, 80))
    named = [int(label.get_text().replace(",", "")) for label in axes.get_xticklabels()]
    assert len(named) > 2 and (first + int(strand + "1") * axes.get_xticks()).tolist() == named
    for wrong in ({"sequence": 1}, {"sequence": "y"}, {"bases": slice(200, 300)}):
        with pytest.raises(InputError):
            cistrix.plot_importance(result, axes, **wrong)


def test_predictions_are_drawn_against_the_measured_text_of_a_table(saved, tmp_path, caplog):
    table = saved("name\tprediction\tlog2\na\t1\t10\nb\t2\t30\nc\t3\t20\nd\t4\tNA\n")
    axes = cistrix.plot_predictions(table, measured="log2", output=tmp_path / "a.svg")
    assert axes.collections[0].get_offsets().tolist() == [[10, 1], [30, 2], [20, 3]]
    assert {"r = 0.50", "n = 3", "Measured log2"} <= set(texts(tmp_path / "a.svg"))
    assert "1 rows not drawn" in caplog.text
    for measured, message in [("log", "from: name, prediction, log2"), ("name", "fewer than two")]:
        with pytest.raises(InputError, match=message):
            cistrix.plot_predictions(table, axes, measured=measured)


def test_a_notebook_shows_progress_results_and_plots(example):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    cells = [
        "import cistrix, numpy\ncistrix.Motif('m', '<i>', numpy.eye(4))",
        f"cistrix.load_motifs({str(example / 'motifs.meme')!r})",
        "cistrix.plot_logo(numpy.eye(4));",
        "cistrix.similarity_statistics(['ACGTAC', 'ACGTAA', 'GGGGGG'])",
    ]
    shown = []

    class Client(NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *rest)

    notebook = Client(new_notebook(cells=list(map(new_code_cell, cells)))).execute()
    motif, motifs, plot, result = (cell.outputs[-1].data for cell in notebook.cells)
    assert ">bits<" in motif["text/html"] and "&lt;i&gt;" in motif["text/html"]
    assert len(re.findall("Logo of", motifs["text/html"])) == 3 and "image/png" in plot
    assert "What was found" in result["text/html"] and "<script" not in result["text/html"]
    assert any("<progress" in html and "Comparing pairs" in html for html in shown)
    assert notebook.cells[-1].outputs[0].data == {"text/plain": ""}
