import json

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.dna.motif import Motif
from cistrix.io.motifs.reader import load_motifs
from cistrix.report.motifs import motif_conclusions

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def written(example, tmp_path_factory):
    """The example's first motif is known under a hostile name, and on its other strand."""
    factor, cofactor, _ = load_motifs(example / "motifs.meme")
    known = [Motif("first", HOSTILE, factor.reverse_complement().probabilities), cofactor]
    folder = tmp_path_factory.mktemp("discover") / "out"
    found = cistrix.discover(
        example / "peaks.narrowPeak",
        genome=example / "genome.fa",
        output=folder,
        database=known,
        compare=known,
    )
    return found, folder


def test_the_planted_motifs_are_named_and_written(written):
    found, folder = written
    table = pd.read_csv(folder / "motifs.tsv", sep="\t")
    assert table.match_name.tolist()[:2] == [HOSTILE, "CEBPA"]
    assert table.significant.all() and table.centrality_p_value[0] < 1e-20
    for read, motif in zip(load_motifs(folder / "motifs.meme"), found.motifs, strict=True):
        np.testing.assert_allclose(read.probabilities, motif.probabilities, atol=1e-5)
    comparison = pd.read_csv(folder / "comparison.tsv", sep="\t")
    assert comparison.fitness[0] == pytest.approx(comparison.best_fitness[0], rel=0.2)


def test_shares_are_of_the_unrelated_peaks(written):
    found, first = written[0], written[0].families[0]
    assert first.support * found.unrelated == pytest.approx(len(first.offsets))


def test_the_archive_loads_back(written):
    found, folder = written
    for read, run in zip(cistrix.load_archive(folder), found.archives, strict=True):
        for field, value in vars(run).items():
            np.testing.assert_equal(getattr(read, field), value)


def test_sites_away_from_the_summit_draw_a_warning(written):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("ACGT"), 80)) for _ in range(150)]
    found = cistrix.discover(
        [text[:3] + "TGACCTTTGAAC" + text[15:] for text in texts[:120]] + texts[120:], report=False
    )
    assert found.families[0].significant
    assert "No motif is central" in motif_conclusions(found).warnings[0]
    assert not motif_conclusions(written[0]).warnings


def test_the_paper_preset_from_the_command_line(cli, example, tmp_path):
    options = ["--preset", "paper", "--descriptors", "rb", "--subsets", 5, "--generations", 4]
    inputs = [example / "peaks.narrowPeak", "--genome", example / "genome.fa"]
    assert cli("discover", *inputs, *options, "--no-report", "-o", tmp_path).status == 0
    history, runs = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("history", "fitness")
    )
    assert list(history) == ["run", "generation", "coverage", "best_fitness", "qd_score"]
    assert history.best_fitness[3::4].tolist() == runs.best_fitness.tolist() and len(runs) == 5
    assert json.loads((tmp_path / "run.json").read_text())["options"]["options"]["subsets"] == 5
    assert not (tmp_path / "report.html").exists()


def test_a_mistake_leaves_no_folder(cli, example, tmp_path):
    outcome = cli("discover", example / "train.tsv", "--subsets", 5, "-o", tmp_path / "out")
    assert outcome.status == 2 and "--preset paper" in outcome.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("peaks", "genome", "database", "name"),
    [
        ("CTCF_chr20_chrX.narrowPeak.gz", "GRCh37_chr20_chrX.fa.gz", "jaspar", "CTCF"),
        ("CEBPA_liver_ragged.fa.gz", None, "jaspar", "CEBP"),
    ],
)
def test_the_known_factor_ranks_first_in_real_peaks(real_data, peaks, genome, database, name):
    found = cistrix.discover(
        real_data / "peaks" / peaks,
        genome=genome and real_data / "genomes" / genome,
        database=database,
        options=cistrix.DiscoveryOptions(motifs=1, generations=12),
    )
    assert found.motifs[0].name.upper().startswith(name) and found.families[0].central
