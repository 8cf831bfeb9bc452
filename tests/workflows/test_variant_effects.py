import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cistrix.binding.model import load_model
from cistrix.binding.variants.options import VariantOptions
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.datasets.options import WindowOptions
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences, decode
from cistrix.io.motifs.reader import load_motifs
from cistrix.io.motifs.writer import write_motifs
from cistrix.motifs.sites import best_sites
from cistrix.workflows.load import load_sequences
from cistrix.workflows.train import train
from cistrix.workflows.variants import variants

NETWORK = Path(__file__).parents[1] / "stored" / "binding-network-v1"
SITE, BROKEN = "CAAAGTCCA", "CAAACTCCA"  # The stored model learned the first.
RANDOM = decode(np.random.default_rng(0).integers(0, 4, 30_000, dtype=np.uint8))
DNA = RANDOM[:1000] + SITE + RANDOM[1009:2000] + BROKEN + RANDOM[2009:]
OTHER = dict(zip("ACGT", "CGTA", strict=True))
HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    (folder / "genome.fa").write_text(f">1\n{DNA[:1003]}{DNA[1003:].lower()}\n>2\n{'N' * 9000}\n")
    words = {"site": SITE, "longer": DNA[2995:3012], "short": "CAAA"}
    matrices = {n: np.eye(4)[["ACGT".index(b) for b in w]] * 0.96 + 0.01 for n, w in words.items()}
    write_motifs([Motif(name, name, m) for name, m in matrices.items()], folder / "motifs.meme")
    return folder


@pytest.fixture
def score(files):
    def score(rows, model=NETWORK, report=None, **given):
        table = pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"])
        options = VariantOptions(database=str(files / "motifs.meme"), **given)
        genome = files / "genome.fa"
        return variants(model, table, genome=genome, report_output=report, options=options)

    return score


def substitution(at):
    return "1", at + 1, DNA[at], OTHER[DNA[at]]


def mean_logit(text, middle, shifts=(-20, -10, 0, 10, 20)):
    windows = [text[middle + shift - 50 : middle + shift + 51] for shift in shifts]
    return load_model(NETWORK).logits(Sequences.from_strings(windows)).mean()


@pytest.mark.parametrize(
    ("pos", "ref", "alt", "middles"),
    [
        (1005, "G", "C", (1004, 1004)),
        (1005, "g", "c", (1004, 1004)),
        (1003, "AAGTC", "AACTC", (1004, 1004)),
        (1005, "GTC", "CAG", (1005, 1005)),
        (1004, "AGT", "A", (1005, 1004)),
        (1005, "GT", "-", (1005, 1004)),
        (1005, "G", "GACAT", (1005, 1007)),
        (1005, "GT", "ACAC", (1005, 1006)),
    ],
)
def test_the_change_equals_predicting_both_alleles(pos, ref, alt, middles, score):
    [row] = score([("1", pos, ref, alt)]).itertuples()
    edited = DNA[: pos - 1] + alt.strip("-") + DNA[pos - 1 + len(ref) :]
    own, other = mean_logit(DNA, middles[0]), mean_logit(edited, middles[1])
    assert (row.status, row.pos, row.ref, row.alt) == ("ok", pos, ref, alt)
    assert row.log_odds_change == pytest.approx(other - own, abs=1e-4)
    probabilities = [row.genome_probability, row.other_probability]
    assert probabilities == pytest.approx(1 / (1 + np.exp([-own, -other])), abs=1e-5)
    assert row.motifs_lost == "site" and row.log_odds_change < 0


def test_one_offset_is_the_centred_window(score):
    found = score([("1", 1005, "G", "C")], offsets=1).log_odds_change[0]
    edited = DNA[:1000] + BROKEN + DNA[1009:]
    assert found == pytest.approx(
        mean_logit(edited, 1004, [0]) - mean_logit(DNA, 1004, [0]), abs=1e-4
    )


def test_a_dash_for_ref_inserts_after_the_position(score):
    table = score([("1", 1005, "-", "ACAT"), ("1", 1005, "G", "GACAT")])
    assert table.status.tolist() == ["ok", "ok"]
    assert table.log_odds_change[0] == table.log_odds_change[1] < -1


def test_the_change_leads_to_the_effect_allele_and_columns_are_carried(score, files):
    forward = score([("1", 1005, "G", "C"), ("1", 1004, "AGT", "A")]).log_odds_change
    rows = [("G", "C", "C", "G"), ("G", "C", "G", "C"), ("AGT", "A", "AGT", "A")]
    given = pd.DataFrame(rows, columns=["REF", "ALT", "A1", "A2"])
    given = given.assign(CHR="1", BP=[1005, 1005, 1004], BETA=[0.5, -1, 2], status="mine")
    options = VariantOptions(database=str(files / "motifs.meme"))
    for unused in (["REF", "ALT"], ["A2"]):
        source = given.drop(columns=unused)
        table = variants(NETWORK, source, genome=files / "genome.fa", options=options)
        assert table.log_odds_change.tolist() == pytest.approx([forward[0], *-forward])
        assert table.alt.tolist() == given.A1.tolist() and table.BETA.tolist() == [0.5, -1, 2]
        assert table.input_status.tolist() == ["mine"] * 3


def test_every_status(score):
    rows = [
        (("chr1", 1005, "G", "C"), "ok"),
        (("1", 1005, "C", "G"), "swapped"),
        (("1", 1, DNA[0], OTHER[DNA[0]]), "ok"),
        (("1", 1005, "A", "C"), "mismatch"),
        (("1", 1005, "GA", "G"), "mismatch"),
        (("1", 30_001, "A", "C"), "mismatch"),
        (("1", 1005, "G", "<DEL>"), "unsupported"),
        (("1", 1005, "G", "G"), "unsupported"),
        (("1", 1005, "G", "N"), "unsupported"),
        (("1", 1005, "G", "C<ctg1>"), "unsupported"),
        (("1", 1005, "G", "G" + "A" * 51), "unsupported"),
        (("7", 1005, "G", "C"), "unsupported"),
    ]
    with recording() as ledger:
        table = score([row for row, _ in rows])
    assert table.status.tolist() == [status for _, status in rows]
    assert table.chrom[0] == "chr1"
    scores = table.loc[:, "genome_probability":]
    assert scores.loc[:2, :"alt_probability"].notna().all(axis=None) and scores[3:].isna().all(
        axis=None
    )
    assert sorted(ledger.counts.values()) == [1, 1, 1, 1, 3, 4]


def assert_mirrored(given, swapped):
    assert (given.status, swapped.status) == ("ok", "swapped")
    assert swapped.log_odds_change == -given.log_odds_change != 0
    assert (swapped.motifs_gained, swapped.motifs_lost) == (given.motifs_lost, given.motifs_gained)
    for row in (given, swapped):
        odds = [p / (1 - p) for p in (row.ref_probability, row.alt_probability)]
        assert row.log_odds_change == pytest.approx(np.log(odds[1] / odds[0]), abs=1e-6)
        assert row.genome_probability == given.ref_probability
        assert row.other_probability == given.alt_probability
        assert row.percentile == given.percentile


def test_the_change_leads_from_ref_to_alt_whichever_the_genome_has(score):
    breaking, making = score([("1", 1005, "G", "C"), ("1", 1005, "C", "G")]).itertuples()
    assert_mirrored(breaking, making)
    assert making.log_odds_change > 0 and (making.motifs_gained, making.motifs_lost) == ("site", "")


@pytest.mark.parametrize(("unit", "copies"), [("A", 3), ("CA", 5), ("AGA", 4), ("A", 150)])
@pytest.mark.parametrize("change", [-1, 1])
def test_an_indel_scores_the_same_however_it_is_written(unit, copies, change, files, tmp_path):
    own, other = (f"{DNA[:300]}TC{unit * n}GTCCA{DNA[300:600]}" for n in (copies, copies + change))
    (tmp_path / "genome.fa").write_text(f">1\n{own}\n")
    size, end = len(unit), 302 + len(unit) * copies

    def written(low, high):
        return "1", low + 1, own[low:high], other[low : high + change * size]

    gone = size * (change < 0)
    rows = [written(at - 1, at + gone) for at in range(302, end - gone + 1)]
    rows += [written(302, 303 + gone), written(295, end + 7)]
    rows.append((*rows[-1][:2], rows[-1][3], rows[-1][2]))
    table = variants(
        NETWORK,
        pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"]),
        genome=tmp_path / "genome.fa",
        options=VariantOptions(database=str(files / "motifs.meme")),
    )
    assert len(table.loc[: len(rows) - 2, "status":].drop_duplicates()) == 1
    first, *_, swapped = table.itertuples()
    middles = [302 + size * n // 2 for n in (copies, copies + change)]
    expected = mean_logit(other, middles[1]) - mean_logit(own, middles[0])
    assert first.log_odds_change == pytest.approx(expected, abs=1e-4)
    assert swapped.log_odds_change == -first.log_odds_change
    if copies == 3:
        assert first.motifs_lost == "site"
        assert_mirrored(first, swapped)


def test_a_site_that_only_moves_along_a_repeat_is_not_lost(tmp_path):
    (tmp_path / "genome.fa").write_text(f">1\n{DNA[:300]}GG{'CA' * 10}GG{DNA[300:600]}\n")
    write_motifs([Motif("ca", "ca", np.eye(4)[[1, 0] * 5])], tmp_path / "motifs.meme")
    rows = pd.DataFrame({"chrom": "1", "pos": 302, "ref": "GCA", "alt": ["G"]})
    options = VariantOptions(database=str(tmp_path / "motifs.meme"))
    [row] = variants(None, rows, genome=tmp_path / "genome.fa", options=options).itertuples()
    assert (row.status, row.motifs_gained, row.motifs_lost) == ("ok", "", "")


def test_motifs_change_only_under_the_variant(score):
    table = score(
        [("1", 2005, "C", "G"), *map(substitution, (999, 1000, 1008, 1009, 2994, 3011))], None
    )
    assert table.motifs_gained.tolist() == ["site", "", "", "", "", "", ""]
    assert table.motifs_lost.tolist() == ["", "", "site", "site", "", "", "longer"]
    assert list(table.columns[5:9]) == ["status", "motifs_gained", "motifs_lost", "family_name_1"]


@pytest.mark.parametrize("model", [NETWORK, None])
def test_a_site_has_its_place_strand_and_both_scores(model, score, files):
    rows = [("1", 1005, "G", "C"), ("1", 1005, "C", "G"), ("1", 2005, "C", "G")]
    table = score([*rows, ("1", 1004, "AGT", "A")], model)
    motif = load_motifs(files / "motifs.meme")[0]
    whole, broken = best_sites([motif], Sequences.from_strings([SITE, BROKEN])).score[:, 0]
    assert table.motif_id_1.tolist() == ["site"] * 4 and table.family_name_2.isna().all()
    assert table.site_pos_1.tolist() == [1001, 1001, 2001, 1001]
    assert set(table.site_strand_1) == {"+"}
    assert table.ref_score_1.tolist() == pytest.approx([whole, broken, broken, whole])
    assert table.alt_score_1[:3].tolist() == pytest.approx([broken, whole, whole])


def word_motif(name, word):
    return Motif(name, name, np.eye(4)[["ACGT".index(base) for base in word]] * 0.96 + 0.01)


def test_of_two_broken_sites_only_the_one_that_the_model_reads_is_named(files, tmp_path):
    turned = word_motif("read", SITE).reverse_complement()
    write_motifs([word_motif("bystander", DNA[1004:1020]), turned], tmp_path / "two.meme")
    given = {"genome": files / "genome.fa"}
    given["options"] = VariantOptions(database=str(tmp_path / "two.meme"))
    rows = pd.DataFrame([("1", 1005, "G", "C")], columns=["chrom", "pos", "ref", "alt"])
    assert variants(None, rows, **given).motifs_lost[0] == "bystander,read"
    [row] = variants(NETWORK, rows, **given).itertuples()
    assert (row.motifs_lost, row.site_pos_1, row.site_strand_1) == ("read", 1001, "-")


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lost_site_and_a_gained_one_can_both_explain_a_change(sign, files, tmp_path):
    """The model adds two best hits: the first word raises it, and the second lowers it."""
    words = [DNA[4990:5001], OTHER[DNA[5000]] + DNA[5001:5011]]
    motifs = [word_motif(name, word) for name, word in zip("ab", words, strict=True)]
    write_motifs(motifs, tmp_path / "two.meme")
    stored, output = load_model(NETWORK), np.zeros(32, np.float32)
    output[:2] = sign * 1.1, -sign
    scorer = replace(
        stored.scorer,
        filter_weights=np.array([motif.probabilities for motif in motifs], np.float32),
        filter_bias=np.full(2, -7, np.float32),
        hidden=np.eye(2, 32, dtype=np.float32),
        hidden_bias=np.zeros(32, np.float32),
        output=output,
    )
    [row] = variants(
        replace(stored, scorer=scorer),
        pd.DataFrame([substitution(5000)], columns=["chrom", "pos", "ref", "alt"]),
        genome=files / "genome.fa",
        options=VariantOptions(database=str(tmp_path / "two.meme")),
    ).itertuples()
    assert sign * row.log_odds_change < -1 and (row.motifs_lost, row.motifs_gained) == ("a", "b")
    assert (row.site_pos_1, row.site_pos_2) == (4991, 5001)


def test_most_random_variants_list_no_motif_without_a_model(files):
    rows = map(substitution, range(100, 29_900, 97))
    rows = pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"])
    assert 0.1 < variants(None, rows, genome=files / "genome.fa").motif_id_1.notna().mean() < 0.5


def test_several_models_give_the_columns_that_each_gives_alone(score):
    rows = [("1", 1005, "G", "C"), ("1", 1005, "G", "N"), substitution(700)]
    second = NETWORK.with_name("binding-ensemble-v1")
    both = score(rows, [NETWORK, second])
    for folder in (NETWORK, second):
        alone = score(rows, folder).loc[:, "genome_probability":].add_prefix(f"{folder.name}_")
        pd.testing.assert_frame_equal(both[alone.columns], alone)
    assert both.shape[1] == 6 + 2 * alone.shape[1]
    assert "liver_percentile" in score(rows, {"liver": NETWORK})
    with pytest.raises(InputError, match="two models are called"):
        score(rows, [NETWORK, NETWORK])


def test_the_report_draws_the_largest_changes_of_the_whole_file(score, tmp_path, monkeypatch):
    monkeypatch.setattr("cistrix.binding.variants.effects._MOST_ROWS", 16)
    rows = [*map(substitution, range(100, 4100, 100)), ("1", 1004, "AGT", "A")]
    table = score(rows, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    largest = table.iloc[np.argsort(-table.log_odds_change.abs().to_numpy())[:20]]
    assert re.findall(r"<h3>1:(\d+) ", page) == largest.pos.astype(str).tolist()
    assert page.count(">REF<") == page.count(">ALT<") == 2 * 20  # For wide and narrow screens.
    assert "site (+) at 1,001" in page and "20 largest of 41 changes" in page
    assert DNA[975:1004] + DNA[1006:1030] in "".join(re.findall(">([ACGT])</text>", page))


def test_the_command_takes_any_number_of_models(cli, files, tmp_path):
    (tmp_path / "a.vcf").write_text(HEADER + "1\t1005\t<b>rs7\tG\tC\n")
    shutil.copytree(NETWORK, tmp_path / "liver" / "model")
    given = tmp_path / "a.vcf", "--genome", files / "genome.fa", "--database", files / "motifs.meme"
    report = "--report", tmp_path / "report.html"
    assert "\tstatus\tmotifs_gained\t" in cli("variants", *given).stdout
    both = cli("variants", NETWORK, tmp_path / "liver" / "model", *given, *report)
    assert "\tliver_log_odds_change\t" in both.stdout
    page = report[1].read_text()
    assert "under liver" in page and "&lt;b&gt;rs7" in page and "<b>rs7" not in page
    for idle in (report, ("--offsets", 3)):
        refused = cli("variants", *given, *idle)
        assert refused.status == 2 and f"{idle[0]} needs a model" in refused.stderr
    assert "overwrite" in cli("variants", NETWORK, *given, "--report", given[0]).stderr


def test_percentiles_of_random_substitutions_are_uniform_and_rows_independent(score):
    rows = [substitution(at) for at in range(100, 29_900, 13)]
    table = score(rows)
    assert len(table) == len(rows) > 2048
    assert np.percentile(table.percentile, [25, 50, 75]) == pytest.approx([25, 50, 75], abs=6)
    assert table.family_name_1[table.percentile < 95].isna().all()
    pd.testing.assert_frame_equal(score(rows[-3:]), table[-3:].reset_index(drop=True))


def test_another_assembly_is_refused_before_any_output(cli, files, tmp_path):
    records = [f"1\t{at + 8}\t.\t{DNA[at]}\t{OTHER[DNA[at]]}\n" for at in range(100, 4100, 100)]
    (tmp_path / "a.vcf").write_text(HEADER + "".join(records))
    outcome = cli("variants", NETWORK, tmp_path / "a.vcf", "--genome", files / "genome.fa")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "another assembly" in outcome.stderr


def test_no_chromosome_in_common_is_refused(score):
    with pytest.raises(InputError, match=r"the file has 'NC_1'; the genome has '1', '2'"):
        score([("NC_1", 5, "A", "C")])


def test_the_command_keeps_ids_and_writes_a_header_for_nothing(cli, files, tmp_path):
    def lines(records):
        (tmp_path / "a.vcf").write_text(HEADER + records)
        outcome = cli("variants", NETWORK, tmp_path / "a.vcf", "--genome", files / "genome.fa")
        assert outcome.status == 0, outcome.stderr
        return [line.split("\t") for line in outcome.stdout.splitlines()]

    header, first, second, third = lines("1\t1005\trs7\tG\tC,*\n1\t1005\t=1+1\tG\tA\n")
    assert [first[2], second[2], third[2]] == ["rs7", "rs7", "'=1+1"]
    assert "HNF4A" in first[header.index("motifs_lost")].split(",")
    assert second[4:] == ["*", "unsupported", *["NA"] * 20]
    assert lines("") == [header]


def test_breaking_real_ctcf_sites_matters_far_more_than_a_change_nearby(real_data):
    genome = real_data / "genomes" / "GRCh37_chr20_chrX.fa.gz"
    peaks = pd.read_csv(
        real_data / "peaks" / "CTCF_chr20_chrX.narrowPeak.gz", sep="\t", header=None
    )
    summits = pd.DataFrame({"chrom": peaks[0], "start": peaks[1] + peaks[9]}).eval(
        "end = start + 1"
    )
    model = train(summits[summits.chrom == "chrX"], genome=genome)
    assert model.held_out["auroc"] >= model.held_out["baselines"]["best_motif"]["auroc"]
    windows = load_sequences(
        summits[summits.chrom == "chr20"], genome=genome, windows=WindowOptions(width=201)
    )
    [ctcf] = [motif for motif in load_motifs("jaspar") if motif.id.startswith("MA0139")]
    sites, core = best_sites([ctcf], windows), int(ctcf.information().argmax())
    rows = []
    for i in np.flatnonzero((sites.score[:, 0] > 15) & (np.abs(sites.start[:, 0] - 93) < 30)):
        at = sites.start[i, 0] + (ctcf.width - 1 - core if sites.reverse[i, 0] else core)
        for place in (at, at + 40):
            base = "ACGT"[windows[i][place]]
            rows.append(
                ("chr20", windows.intervals.start[i] + place + 1, base, "CATG"[windows[i][place]])
            )
    table = variants(
        model, pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"]), genome=genome
    )
    broken, nearby = table[::2], table[1::2]
    assert len(broken) > 100 and set(table.status) == {"ok"}
    assert broken.log_odds_change.median() < -10 * nearby.log_odds_change.abs().median()
    assert broken.percentile.median() > 98
    assert broken.motifs_lost.str.contains("CTCF").mean() > 0.9
    assert nearby.family_name_1.notna().mean() < 0.1
