import numpy as np
import pytest

from cistrix.core.ledger import recording
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.repeats import REPEATS
from cistrix.dna.sequences import Sequences, encode
from cistrix.io.motifs.reader import load_motifs
from cistrix.motifs.known.enrich import rank_known_motifs
from cistrix.motifs.known.options import EnrichOptions
from cistrix.report.enrichment import enrichment_section
from cistrix.report.page import Conclusions, write_report
from cistrix.workflows.database import load_database
from cistrix.workflows.enrich import enrich
from cistrix.workflows.load import load_peaks

WORDS = {
    "<main>": "TGACCTAGTCGCATTA",
    "twin": "ACCTAGTCGCATTA",
    "half": "TGACCTAG",
    "partner": "GGTATACGAT",
    "absent": "CCATTGGTCA",
    "run": "AAAAAAAAAA",
    "alu": "TGGGATT",
}
MOTIFS = [Motif(name, name, 0.92 * np.eye(4)[encode(w)] + 0.02) for name, w in WORDS.items()]


def labelled(peaks, background):
    return Labelled.from_classes(*map(Sequences.from_matrix, (peaks, background)), "given")


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    peaks, background = rng.integers(4, size=(2, 600, 121))
    peaks[:300, 52:68] = encode(WORDS["<main>"])
    peaks[:200, 0:10] = encode(WORDS["run"])
    peaks[100:250, 90:110] = encode(REPEATS["Alu"][15:35])
    for row in range(480, 600):
        start = rng.integers(10, 111)
        peaks[row, start : start + 10] = encode(WORDS["partner"])
    return labelled(peaks, background)


def test_planted_motifs_are_ranked_folded_traced_and_flagged(planted):
    table = enrich(planted, database=MOTIFS).set_index("motif_name")
    assert table.index.tolist() == ["<main>", "partner", "half", "run", "alu"]
    assert table["similar"]["<main>"] == "twin"
    assert table["explained_by"].tolist() == ["", "", "<main>", "", ""]
    assert table["independent"].tolist() == [True, True, False, False, False]
    assert table["central"].tolist()[:3] == [True, False, False]  # The half site is set aside.
    assert table["flag"].tolist() == ["", "", "", "low complexity", "repeat"]
    assert table["peak_share"]["<main>"] == pytest.approx(0.5, abs=0.02)
    assert table["centrality_p_value"]["<main>"] < 1e-50
    assert table["centrality_p_value"]["partner"] > 1e-3


def test_every_motif_can_be_listed(planted):
    options = EnrichOptions(adjusted_p_value=1, fold_families=False)
    table = enrich(planted, database=MOTIFS, options=options).set_index("motif_name")
    assert len(table) == len(MOTIFS) and table["family"]["twin"] == table["family"]["<main>"]
    np.testing.assert_allclose(table["adjusted_p_value"], (7 * table["p_value"]).clip(0, 1))


def test_longer_peaks_alone_enrich_nothing():
    rng = np.random.default_rng(1)
    data = labelled(rng.integers(4, size=(400, 300)), rng.integers(4, size=(500, 80)))
    with recording() as ledger:
        result = rank_known_motifs(load_peaks(data), load_database(load_motifs("jaspar")[:200]))
    assert result.table.empty and "explained_by" in result.table
    assert list(ledger.counts.values()) == [400]
    assert "None of the 200" in enrichment_section(result).blocks[0].text


def test_the_report_shows_every_family_with_names_as_text(planted, tmp_path):
    section = enrichment_section(rank_known_motifs(planted, load_database(MOTIFS)))
    rows = section.blocks[1].rows
    names = [row[0].striptags()[:3] for row in rows]
    verdicts = dict(zip(names, (row[-1].split(";")[0] for row in rows), strict=True))
    assert names == ["<ma", "par", "hal", "run", "alu"]
    assert verdicts["par"] == "Independent" and verdicts["hal"] == "Echo of <main>/twin"
    assert verdicts["alu"].startswith("Flagged")
    write_report(page := tmp_path / "report.html", "Title", Conclusions(), [section])
    assert "&lt;main&gt;" in page.read_text() and "<main>/" not in page.read_text()


def test_a_partner_is_central_or_not_whatever_fills_the_middle():
    """Sites that lie anywhere else than on a stronger motif's are neither crowded nor depleted."""
    rng = np.random.default_rng(2)
    peaks, background = rng.integers(4, size=(2, 900, 121))
    peaks[:, 52:68] = encode(WORDS["<main>"])
    peaks[:450, 52:68] = rng.integers(4, size=(450, 16))
    for row, start in enumerate(rng.integers(112, size=900)):
        if row < 450 or not 42 < start < 68:
            peaks[row, start : start + 10] = encode(WORDS["partner"])
    peaks[:150, 52:68] = encode(WORDS["<main>"])
    peaks[::2, :52], peaks[::2, 68:] = background[::-2, 67:15:-1], background[::-2, 52::-1]
    table = enrich(labelled(peaks, background), database=MOTIFS).set_index("motif_name")
    assert table.index[0] == "<main>"
    partner = table.loc["partner"]
    assert partner.central_share == pytest.approx(partner.expected_central_share, abs=0.05)
    assert not partner.central


def test_real_peaks_rank_their_factor_first(real_data):
    best = enrich(real_data / "peaks/CTCF_500x200.fa.gz").iloc[0]
    assert best["motif_name"] == "CTCF" and best["centrality_p_value"] < 1e-10


def test_a_poor_match_is_not_a_site():
    """Half of any sequences have a best match of a few bits, or less than none."""
    rng = np.random.default_rng(0)
    peaks, background = rng.integers(4, size=(2, 800, 40))
    peaks[:400, 10:17] = encode(WORDS["<main>"][:7])
    options = EnrichOptions(adjusted_p_value=1)
    [row] = enrich(labelled(peaks, background), database=MOTIFS[0], options=options).itertuples()
    assert row.threshold >= 5 and row.peak_share < 0.25


def test_two_matrices_for_the_sites_of_one_factor_are_one_family():
    """The factor takes either of two middles, and each matrix knows one and a side of its own."""
    rng = np.random.default_rng(0)
    peaks, background = rng.integers(4, size=(2, 900, 60))
    peaks[:300, 20:35] = encode("GATCCGTAAGCTTGG")
    peaks[300:500, 20:35] = encode("GATCCGTACGCTTGG")
    peaks[500:700, 25:35] = encode(WORDS["partner"])
    words = {"left": "CCGTAAG", "right": "GTACGCT", "partner": WORDS["partner"]}
    own = [
        Motif(name, name, 0.996 * np.eye(4)[encode(w)] + 0.001, 1e3) for name, w in words.items()
    ]
    table = enrich(labelled(peaks, background), database=own).set_index("motif_name")
    assert table["independent"].to_dict() == {"left": True, "partner": True, "right": False}
    assert table["explained_by"]["right"] == "left"


def test_the_liver_cofactors_follow_forkhead(real_data):
    peaks, genome = "peaks/FOXA2_chr20_chrX.narrowPeak.gz", "genomes/GRCh37_chr20_chrX.fa.gz"
    table = enrich(real_data / peaks, genome=real_data / genome)
    first, *others = table.query("independent")["family_name"][:6]
    assert first == "FOX" and {"HNF4", "CEBP", "HNF1"} <= set(others)
    assert table.set_index("motif_name")["explained_by_family"]["Nr2f6"] == "HNF4"
