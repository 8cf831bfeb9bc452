"""Sites planted at known places, seen from peaks and from the start sites of genes."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.core.ledger import recording
from cistrix.datasets.promoters import _nearest_unused

SITE, PALINDROME = "TTGACCAATCG", "ATCACGTGAT"


def opposite(text):
    return text.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def motif(word):
    return np.array([[97 if base == letter else 1 for base in "ACGT"] for letter in word])


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """300 genes, 1 kb apart, on alternate strands. The first 80 have SITE centred at -80."""
    folder, rng = tmp_path_factory.mktemp("genes"), np.random.default_rng(0)
    pieces, lines = [], []
    for gene in range(300):
        gc = rng.uniform(0.5, 0.6) if gene < 80 else rng.uniform(0.3, 0.7)
        text = "".join(rng.choice(list("ACGT"), 1000, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2))
        text = text[:615] + SITE + text[626:] if gene < 80 else text  # The gene starts at 700.
        start, end, strand = (0, 300, "-") if gene % 2 else (700, 1000, "+")
        pieces.append(opposite(text) if gene % 2 else text)
        lines.append(f"chr1\t{1000 * gene + start}\t{1000 * gene + end}\tG{gene}\t0\t{strand}\n")
    letters = "".join(pieces)
    (folder / "genome.fa").write_text(f">1\n{letters}\n>2\n{letters[:600]}{PALINDROME}{'A' * 90}\n")
    (folder / "genes.bed").write_text("".join(lines))
    return SimpleNamespace(genome=folder / "genome.fa", genes=folder / "genes.bed", letters=letters)


def test_rows_keep_their_columns_and_gain_sites_and_genes(world, saved, cli):
    peaks = saved(
        "chr,start,end,summit,strand,note,gene\nchr1,500,800,100,.,=1+1,a\n"
        "chr1,1300,1500,90,-,0.123456789,b\nchr2,590,640,15,.,,c\nchr9,5,90,1,.,,d\n"
    )
    motifs = saved("", "motifs.meme")
    cistrix.write_motifs(cistrix.load_motifs({"one": motif(SITE), "E": motif(PALINDROME)}), motifs)
    outcome = cli(
        "annotate",
        motifs,
        peaks,
        "--genome",
        world.genome,
        "--genes",
        world.genes,
        "--p-value",
        1e-6,
    )
    header, *rows = (line.split("\t") for line in outcome.stdout.splitlines())
    table = pd.DataFrame(rows, columns=header)
    assert header[5:12] == [
        *("note", "input_gene", "gene", "tss_distance", "one_sites", "one_score", "one_offset")
    ]
    assert table.note.tolist() == ["'=1+1", "0.123456789", "", ""]
    assert table.gene.tolist() == ["G0", "G1", "NA", "NA"]
    assert table.tss_distance.tolist() == ["-100", "-91", "NA", "NA"]
    assert table.one_sites.tolist() == ["1", "1", "0", "0"]
    assert table.one_offset.tolist() == ["20", "11", "NA", "NA"]
    assert (table.E_sites[2], table.E_offset[2], table.E_score[3]) == ("1", "0", "NA")
    assert float(table.one_score[0]) > 20 > float(table.one_score[2])
    assert "2 peaks have no gene" in outcome.stderr


def test_sites_are_those_of_scan(world):
    options = cistrix.ScanOptions(p_value=1e-3, base_frequencies="input")
    given = {"genome": world.genome, "options": options}
    table = cistrix.annotate({"m": motif(SITE)}, world.genes, **given)
    hits = cistrix.scan({"m": motif(SITE)}, world.genes, **given)
    best = hits.groupby(hits.start // 1000).score.max()
    assert table.m_score[table.m_sites > 0].to_dict() == best.to_dict()
    assert 0.9 * len(hits) < table.m_sites.sum() <= len(hits)
    assert table.start.dtype == np.int64


def test_bare_summits_and_sequences(world, saved):
    table = cistrix.annotate({"m": motif(SITE)}, saved("1\t600\t601\n"), genome=world.genome)
    assert table.m_offset.tolist() == [20]
    table = cistrix.annotate({"m": motif(SITE)}, {"a": "AAAA" + opposite(SITE), "b": "NN"})
    assert table.name.tolist() == ["a", "b"] and table.m_sites.tolist() == [1, 0]


@pytest.mark.parametrize(
    "content",
    [
        "G0\nG1\n",
        "Gene\r\ng0\r\nGATA\r\nG1\r\n",
        "G0, G1",
        '"","baseMean","padj"\n"G0",5.5,0.1\n"G1",7.5,0.2\n',
        "gene\ta\tb\nG0\t3\t9\nG1\t4\t7\n",
        "rank,symbol\n1,G0\n2,G1\n",
    ],
)
def test_a_list_of_genes_gives_stranded_promoters(world, saved, content):
    windows = cistrix.WindowOptions(genes=world.genes, upstream=100, downstream=20)
    found = cistrix.load_sequences(saved(content), genome=world.genome, windows=windows)
    assert found.strings() == [world.letters[600:720], opposite(world.letters[1280:1400])]


@pytest.mark.parametrize(
    ("row", "window"),
    [
        ("1 700 900 a 0 +", "1:690-703"),
        ("1 700 900 a 0 -", "1:897-910(-)"),
        ("1 700 900 a 0 .", "1:790-803"),
        ("1 700 900 a 0 - 1 1 1 50", "1:748-761(-)"),
        ("a 1 701 900 +", None),
    ],
)
def test_flanks_count_from_the_summit_or_the_five_prime_end_or_the_middle(
    world, saved, row, window
):
    windows = cistrix.WindowOptions(upstream=10, downstream=3)
    path = saved(row if window else row.replace(" 1 ", " chr1 "))
    found = cistrix.load_sequences(path, genome=world.genome, windows=windows)
    assert found.intervals.names() == [window or "chr1:790-803"]  # HOMER's plus is no strand.


def test_the_background_is_other_promoters_of_like_gc(world):
    windows, chosen = cistrix.WindowOptions(genes=world.genes), [f"G{n}" for n in range(40)]
    with recording() as ledger:
        data = cistrix.load_peaks([*chosen, "nosuch"], genome=world.genome, windows=windows)
    assert data.background == "promoter" and set(data.sequences.lengths) == {400}
    others = set(data.negatives.names)
    assert len(others) == 40 and not others & set(chosen)
    assert abs(data.positives.gc().mean() - data.negatives.gc().mean()) < 0.005
    assert any("not in the annotation, such as 'nosuch'" in what for what in ledger.counts)


def test_matching_never_takes_a_row_twice():
    offered = np.arange(200.0)[:, None]
    assert sorted(_nearest_unused(np.zeros((150, 1)), offered)) == list(range(150))


def test_positions_count_from_the_start_site(world, tmp_path):
    chosen = [f"G{n}" for n in range(80)]
    given = {"genome": world.genome, "database": {"m": motif(SITE), "E": motif(PALINDROME)}}
    given["windows"] = cistrix.WindowOptions(genes=world.genes, upstream=200, downstream=30)
    assert cistrix.enrich(chosen, **given).position[0] == -80
    found = cistrix.discover(chosen, output=tmp_path / "out", **given)
    assert abs(found.table.position[0] + 80) <= 2
    assert abs(np.median(found.families[0].offsets) + 80) <= 2
    assert "upstream, at -" in (tmp_path / "out/report.html").read_text()
    regions = cistrix.RegionOptions(genes=world.genes)
    table = cistrix.annotate({"m": motif(SITE)}, chosen, genome=world.genome, regions=regions)
    assert set(table.m_offset) == {-80}


def test_a_model_remembers_the_two_sides_of_its_windows(world, tmp_path):
    chosen, sides = [f"G{n}" for n in range(120)], {"upstream": 90, "downstream": 7}
    options = cistrix.TrainOptions(database={"m": motif(SITE)})
    windows = cistrix.WindowOptions(genes=world.genes, **sides)
    cistrix.train(chosen, genome=world.genome, output=tmp_path, options=options, windows=windows)

    def predicted(source, **places):
        given = {"genome": world.genome, "places": cistrix.PlaceOptions(**places)}
        return cistrix.predict(tmp_path, source, **given).probability.tolist()

    expected = predicted(chosen, genes=world.genes, **sides)
    assert predicted(chosen, genes=world.genes) == expected
    assert predicted(chosen, genes=world.genes, upstream=90) == expected
    assert predicted(chosen, genes=world.genes, upstream=60) != expected
    assert predicted(world.genes) == predicted(world.genes, **sides)
    cut = cistrix.load_sequences(chosen, genome=world.genome, windows=windows)
    assert predicted(cut.strings()) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("G0\nG1\n", [], "needs --genes"),
        ("Abc1\nXyz2\n", ["--genes"], "the annotation has 'G0'"),
        ("chr1\t5\t90\tG0\n", ["--genes"], "--genes would have no effect"),
        ("chr1\t5\t90\n", ["--upstream", 9, "--width", 9], "either --width"),
        ("chr1\t5\t90\n", ["--upstream", 0, "--downstream", 0], "no window"),
        (">a\nACGT\n", ["--upstream", 9], "no effect"),
    ],
)
def test_refusals(world, saved, cli, content, options, message):
    options = [*options, world.genes] if options == ["--genes"] else options
    outcome = cli("extract", saved(content), "--genome", world.genome, *options)
    assert outcome.status == 2 and message in outcome.stderr


def test_the_file_of_a_search_that_found_nothing_gives_no_sites(saved, cli):
    given = saved("MEME version 4\n", "motifs.meme"), saved(f">a\n{SITE}\n")
    assert cli("annotate", *given).stdout == "name\na\n"
    assert cli("scan", *given).stdout.endswith("\tmatched\n")
