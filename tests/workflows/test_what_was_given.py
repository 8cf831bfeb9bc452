"""Strands, breadth, species, columns and labels in the user's input all bear on the result."""

import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix import InputError, WindowOptions
from cistrix.binding.ensemble.features import MotifBank
from cistrix.datasets.splits import split_test
from cistrix.dna.sequences import encode

NFY, REB1 = "AGCCAATCAG", next(m for m in cistrix.load_motifs("jaspar:fungi") if m.name == "REB1")
QUICK = {"method": "cnn", "network": cistrix.NetworkOptions(epochs=1, filters=8)}
FIRST_MOTIF = cistrix.DiscoveryOptions(motifs=1, generations=5)


def random_dna(n, length, seed=0):
    return cistrix.Sequences.from_matrix(
        np.random.default_rng(seed).integers(4, size=(n, length))
    ).strings()


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def word_motif(word):
    return cistrix.Motif(word, word, 0.92 * np.eye(4)[encode(word)] + 0.02)


def genome_with(saved, sites, length=600_000, name="chrA"):
    [text] = map(list, random_dna(1, length))
    for at, word in sites:
        text[at : at + len(word)] = word
    return saved(f">{name}\n{''.join(text)}\n", "genome"), "".join(text)


def bed(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def promoters(saved):
    """Start sites on both strands, most of them with a site centred 80 bases upstream."""
    starts = [(1000 + 1500 * i, "+-"[i % 2]) for i in range(300)]
    sites = [
        (at - 85 + at % 7 - 3, NFY) if strand == "+" else (at + 76, other_strand(NFY))
        for at, strand in starts[:200]
    ]
    genome, text = genome_with(saved, sites)
    return (
        saved(bed(("chrA", at, at + 1, f"g{at}", 0, strand) for at, strand in starts)),
        genome,
        text,
    )


@pytest.mark.parametrize("width", [10, 11])
def test_a_window_on_the_minus_strand_is_turned_round(promoters, width):
    peaks, genome, text = promoters
    windows = cistrix.extract(peaks, genome=genome, windows=WindowOptions(width=width)).windows
    assert windows.strings()[:2] == [text[995:][:width], other_strand(text[:2506])[:width]]
    assert windows.intervals.names()[1] == f"chrA:{2506 - width}-2506(-)"


def test_a_site_upstream_is_placed_there(promoters, tmp_path):
    peaks, genome, _ = promoters
    given = {"genome": genome, "windows": WindowOptions(width=300)}
    [known] = cistrix.enrich(peaks, database=word_motif(NFY), **given).itertuples()
    assert known.central and -90 < known.position < -70
    discovery = cistrix.discover(peaks, output=tmp_path / "out", options=FIRST_MOTIF, **given)
    found = discovery.families[0]
    assert found.central and -90 < found.position < -70
    assert "upstream, at -" in (tmp_path / "out/report.html").read_text()


def test_hits_lie_on_the_chromosome_whatever_the_regions_strand(promoters, saved):
    _, genome, _ = promoters
    hits = [
        cistrix.scan(word_motif(NFY), saved(bed([("chrA", 2400, 2700, "g", 0, s)])), genome=genome)
        for s in "+-"
    ]
    pd.testing.assert_frame_equal(*hits)
    assert (2576, "-", NFY) in hits[1][["start", "strand", "matched"]].itertuples(index=False)


def test_broad_regions_keep_all_their_sites(saved, caplog):
    starts = range(1000, 451_000, 1500)
    genome, _ = genome_with(saved, [(at + at * 7 % 487, NFY) for at in starts], 900_000)
    regions = saved(bed(("chrA", at, at + 500) for at in starts))
    found = cistrix.discover(regions, genome=genome, report=False, options=FIRST_MOTIF)
    assert found.families[0].support > 0.97 and found.window == 500
    assert (
        "assembly" not in caplog.text and "300 regions without a summit used whole" in caplog.text
    )


def test_predict_cuts_regions_as_training_did_and_says_so(saved, caplog):
    genome, text = genome_with(saved, [], 400_000)
    rows = [("chrA", 1000 * i, 1000 * i + 200 + i, i % 2) for i in range(200)]
    table = saved(bed([("chrom", "start", "end", "label"), *rows]))
    options = cistrix.TrainOptions(**QUICK)
    whole = cistrix.train(table, genome=genome, options=options)
    expected = cistrix.predict(whole, [text[start:end] for _, start, end, _ in rows])
    found = cistrix.predict(whole, table, genome=genome)
    np.testing.assert_array_equal(found["probability"], expected["probability"])
    narrow = cistrix.train(table, genome=genome, options=options, windows=WindowOptions(width=50))
    caplog.clear()
    cistrix.predict(narrow, table, genome=genome)
    assert "200 longer regions without a summit cut: only their middle 50 bases" in caplog.text


@pytest.fixture
def yeast(saved):
    """A chromosome with the name and length of yeast's first, and peaks with sites of Reb1."""
    summits = range(500, 200_000, 600)
    genome, _ = genome_with(
        saved,
        [
            (at - 4 + at // 600 % 9, "".join("ACGT"[b] for b in REB1.probabilities.argmax(axis=1)))
            for at in summits[:250]
        ],
        230_218,
        "chrI",
    )
    return saved(bed(("chrI", at, at + 1) for at in summits)), genome


def test_known_motifs_follow_the_assembly_or_else_the_peaks(yeast, caplog):
    peaks, genome = yeast
    assert cistrix.enrich(peaks, genome=genome)["motif_name"][0] == "REB1"
    assert "the genome is R64" in caplog.text
    windows = cistrix.extract(peaks, genome=genome).windows.strings()
    assert cistrix.enrich(windows)["motif_name"][0] == "REB1"
    assert "REB1" not in set(cistrix.enrich(windows, database="jaspar")["motif_name"])
    assert cistrix.match(REB1)["target_name"][0] == "REB1"


def test_a_model_uses_and_remembers_its_species_and_the_motifs_found(
    yeast, tmp_path, saved, caplog
):
    peaks, genome = yeast
    result = cistrix.run(peaks, genome=genome, output=tmp_path / "run")
    model, found = cistrix.load_model(tmp_path / "run"), result.discovery.motifs
    assert found[0].name in ("REB1", "NSI1")  # Their sites are all but the same.
    assert (model.database, model.assembly) == ("jaspar:fungi", "R64 (sacCer3)")
    kept, fungi, own = (
        {matrix.tobytes() for matrix in bank.matrices}
        for bank in (
            model.scorer.motifs,
            *map(MotifBank.of, (cistrix.load_motifs("jaspar:fungi"), found)),
        )
    )
    assert own < kept <= fungi | own
    ref = "ACGT"[REB1.probabilities[4].argmax()]
    variant = pd.DataFrame({"chrom": ["I"], "pos": [501], "ref": [ref], "alt": ["T"]})
    assert "REB1" in cistrix.variants(model, variant, genome=genome)["motifs_lost"][0]
    cistrix.variants(replace(model, assembly="GRCh38 (hg38)"), variant, genome=genome)
    assert "trained on GRCh38 (hg38), and this genome is R64" in caplog.text


@pytest.mark.parametrize(
    ("column", "values", "command"),
    [
        ("log2FoldChange", [2.5, -1.5], "differential"),
        ("avg_log2FC", [0.5, -0.2], "differential"),
        ("Fold", [0.5, -3], "differential"),
        ("fold_change", [0.5, 3], "differential"),
        ("seurat_clusters", [3, 7], "differential"),
        ("cluster", ["K562", "HeLa"], "differential"),
        ("activity", [0.25, 1.5, 3], "train --target"),
    ],
)
def test_rows_of_several_kinds_are_pooled_only_on_purpose(column, values, command, saved):
    frame = pd.DataFrame({"sequence": random_dna(30, 50), column: np.resize(values, 30)})
    for source in (frame, saved(frame.to_csv(index=False))):
        with pytest.raises(InputError, match=f"(?s){column}.*cistrix {command}.*--pool"):
            cistrix.enrich(source)
        assert cistrix.load_peaks(source, windows=WindowOptions(pool=True)).labels.sum() == 30
        assert len(cistrix.load_sequences(source)) == 30


@pytest.mark.parametrize(
    ("column", "values"),
    [("log2FoldChange", [2.5, 0.3]), ("fold_change", [1.5, 3]), ("cluster", ["K562", "NA"])],
)
def test_rows_of_one_kind_need_no_pooling(column, values):
    frame = pd.DataFrame({"sequence": random_dna(30, 50), column: np.resize(values, 30)})
    assert cistrix.load_peaks(frame).labels.sum() == 30
    with pytest.raises(InputError, match="no effect"):
        cistrix.load_peaks(frame, windows=WindowOptions(pool=True))


def test_labels_of_one_and_minus_one():
    sequences = cistrix.Sequences.from_strings(["AC", "GT", "TT"])
    assert cistrix.Labelled.of(sequences, [1, -1, 1]).labels.tolist() == [True, False, True]
    for labels in ([1, 0, -1], [2, 1, 1], ["no", "yes", "no"], [1, 0], [1, 0, np.nan]):
        with pytest.raises(InputError, match="labels"):
            cistrix.Labelled.of(sequences, labels)


@pytest.fixture
def placed():
    """A table with both coordinates and sequences, on ten chromosomes."""
    rows = np.arange(800)
    places = {"chrom": [f"c{i // 80}" for i in rows], "start": 500 * rows, "end": 500 * rows + 60}
    return pd.DataFrame({**places, "sequence": random_dna(800, 60), "label": rows % 2})


def test_a_table_of_sequences_keeps_its_coordinates(placed):
    data = cistrix.load_labelled(placed)
    assert data.sequences.intervals.names()[81] == "c1:40500-40560"
    assert split_test(data, np.random.default_rng(0)).description.startswith("whole chromosomes")
    placed.loc[3, "start"] = None
    assert cistrix.load_labelled(placed).sequences.intervals is None


def test_a_labelled_set_heeds_the_options(placed, saved):
    data = cistrix.load_labelled(placed)
    windows = WindowOptions(max_peaks=30, exclude=saved("c0\t0\t40000\n"))
    kept = cistrix.load_labelled(data, windows=windows)
    assert kept.sequences.strings() == list(placed["sequence"][80:140])
    assert kept.labels.tolist() == [False, True] * 30


@pytest.mark.parametrize("name", ["peak{}", "chr1:{0}000-{0}060", "same"])
def test_shuffles_that_extract_wrote_stay_with_their_peaks(name, saved, tmp_path):
    texts = random_dna(40, 60)
    peaks = saved("".join(f">{name.format(i + 1)}\n{text}\n" for i, text in enumerate(texts)))
    cistrix.extract(peaks, output=tmp_path / "w.fa", background_output=tmp_path / "b.fa")
    data = cistrix.load_peaks(
        tmp_path / "w.fa", windows=WindowOptions(background=tmp_path / "b.fa")
    )
    assert data.negatives.strings() == cistrix.load_sequences(tmp_path / "b.fa").strings()
    assert data.origin.tolist() == [*range(40)] * 2 and data.against_shuffles


def test_adapters_stay_in_place_and_tell_a_model_nothing():
    rows = [f"AGGACCGGATCAACT{text}CATTGCGTGAACCGA" for text in random_dna(700, 60)]
    for peak, shuffle in zip(rows, cistrix.load_peaks(rows).negatives.strings(), strict=True):
        assert (shuffle[:15], shuffle[-15:]) == (peak[:15], peak[-15:]) and shuffle != peak
        assert Counter(pairwise(shuffle)) == Counter(pairwise(peak))
    result = cistrix.run(rows, options=cistrix.RunOptions(method="cnn"))
    assert result.metrics["auroc"] < 0.6 and result.enrichment.empty
    assert not result.discovery.families[0].significant


def test_a_motif_is_still_found_between_classes_of_unlike_gc_and_length():
    rng = np.random.default_rng(0)
    bound = rng.choice(4, (900, 150), p=[0.22, 0.28, 0.28, 0.22])
    bound[:300, 70:80] = encode(NFY)
    rows = [
        cistrix.Sequences.from_matrix(m).strings() for m in (bound, rng.integers(4, size=(900, 80)))
    ]
    table = pd.DataFrame({"sequence": rows[0] + rows[1], "label": np.arange(1800) < 900})
    assert set(cistrix.load_labelled(table).sequences.lengths) == {80}
    [found] = cistrix.discover(table, report=False, database="jaspar").families
    assert "CCAATC" in found.motif.consensus or "GATTGG" in found.motif.consensus
    assert found.enrichment > 10


@pytest.mark.parametrize("command", ["predict", "evaluate", "variants"])
def test_no_output_overwrites_the_model_of_a_run(command, example, tmp_path, cli):
    shutil.copytree(Path(__file__).parents[1] / "stored/binding-network-v1", tmp_path / "model")
    target = tmp_path / "model/model.safetensors"
    before, rows = target.read_bytes(), "variants.vcf" if command == "variants" else "test.tsv"
    outcome = cli(
        command, tmp_path, example / rows, "--genome", example / "genome.fa", "-o", target
    )
    assert (outcome.status, target.read_bytes()) == (2, before) and "overwrite" in outcome.stderr
