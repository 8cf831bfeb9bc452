import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cistrix
from cistrix import InputError, Motif, NamingOptions, load_motifs
from cistrix.dna.sequences import encode
from cistrix.motifs.discovery.naming import with_names
from cistrix.motifs.discovery.results import DiscoveredMotif
from cistrix.motifs.known import catalogue
from cistrix.motifs.known.alignment import AlignmentNull, align_by_cosine
from cistrix.motifs.known.names import name_columns, name_motifs
from cistrix.motifs.known.symbols import family_names, gene_symbols
from cistrix.workflows.database import load_database


def word(name, letters):
    return Motif(name, name, 0.92 * np.eye(4)[encode(letters)] + 0.02)


OWN = [
    word("ABCA1", "GATTACAGGC"),
    word("Abcb2", "ATTACAGGC"),
    word("XYZ1", "GATTACAGGCT"),
    word("QRS4", "CCGTTAACTCGA"),
]


def jaspar(motif_id):
    return next(motif for motif in load_motifs("jaspar") if motif.id == motif_id)


@given(st.integers(0, 10**6), st.lists(st.integers(1, 12), min_size=1, max_size=4))
def test_cosine_equals_a_loop_over_shifts_and_strands(seed, widths):
    rng = np.random.default_rng(seed)
    motifs = load_motifs([rng.dirichlet(np.full(4, 0.3), width) for width in widths])
    found = align_by_cosine(motifs, motifs)
    for q, t in np.ndindex(found.cosine.shape):
        a, b = (motifs[m].probabilities - 0.25 for m in (q, t))
        cosines = {
            (shift, reverse): sum(
                a[i] @ s[i + shift] for i in range(len(a)) if 0 <= i + shift < len(b)
            )
            / (np.linalg.norm(a) * np.linalg.norm(b))
            for reverse, s in enumerate((b, b[::-1, ::-1]))
            for shift in range(1 - len(a), len(b))
        }
        best = pytest.approx(max(cosines.values()), abs=1e-5)
        assert found.cosine[q, t] == best
        assert cosines[found.offset[q, t], found.reverse[q, t]] == best


def test_p_values_hold_for_targets_of_shuffled_columns():
    rng = np.random.default_rng(0)
    pool = np.concatenate([motif.probabilities for motif in load_motifs("jaspar")])
    targets, query = load_motifs(rng.choice(pool, (2000, 10))), jaspar("MA0114.5")
    _, offset, reverse = align_by_cosine([query], targets)
    p_values = AlignmentNull(targets).p_values(query, offset[0], reverse[0])
    assert 0.01 < np.mean(p_values < 0.05) < 0.06


def test_symbols_are_read_from_the_names_of_each_database():
    names = {
        "Pparg::Rxra": ("PPARG", "RXRA"),
        "MA0139.1.CTCF": ("CTCF",),
        "TFAP2A(var.2)": ("TFAP2A",),
        "GABPA_HUMAN.H11MO.0.A": ("GABPA",),
        "SOX2.H12CORE.0.P.B": ("SOX2",),
        "Gata4(Zf)/Heart-Gata4-ChIP-Seq(GSE35151)/Homer": ("GATA4",),
        "(Klf1)_(Mus_musculus)_(DBD_0.99)": ("KLF1",),
        "V$MYOD_Q6_01": ("MYOD",),
        "NKX2-5": ("NKX2-5",),
        "::": ("::",),
    }
    assert gene_symbols(list(names)) == list(names.values())
    assert gene_symbols(["dl", "Su(H)", "twi"]) == [("dl",), ("Su(H)",), ("twi",)]


def test_a_users_own_database_gives_families_and_factors():
    database = load_database(OWN)
    assert database.catalogue.names == ["ABC/XYZ1", "QRS4"]
    found, unknown = name_motifs([word("", "GCCTGTAAT"), word("", "TTTTTTCTTT")], database)
    assert (found.motif_name, found.family_name) == ("Abcb2", "ABC/XYZ1")
    assert found.factors == ("ABCB2", "ABCA1", "XYZ1") and unknown is None
    assert name_columns([1], database)["factors"][0] == ",".join(found.factors)


def test_families_are_grouped_once(monkeypatch):
    first = load_database(OWN).catalogue
    monkeypatch.setattr(catalogue, "_cluster", None)
    assert load_database(OWN).catalogue.names == first.names


def test_jaspar_families_have_distinct_and_familiar_names():
    database = load_database("jaspar")
    names = database.catalogue.names
    assert len(set(names)) == len(names)
    of = {m.name: names[f] for m, f in zip(database.motifs, database.catalogue.family, strict=True)}
    expected = {"FOXA2": "FOX", "HNF4G": "HNF4", "CEBPA": "CEBP", "HNF1B": "HNF1", "SP1": "KLF/SP"}
    assert {factor: of[factor] for factor in expected} == expected
    assert {"NFI", "NFI (CTTGGCA)", "CTCF", "CTCF (31 bp)"} <= set(names)


def test_families_of_one_name_and_one_consensus_stay_apart():
    names = family_names([[0], [1], [2]], [("ABC1",)] * 3, np.ones(3), ["GATA"] * 3)
    assert names == ["ABC1", "ABC1 (GATA)", "ABC1 (GATA, motif 3)"]


def test_the_match_lies_under_the_query():
    part = Motif("part", "", jaspar("MA0139.2").probabilities[1:14])
    queries = [part, part.reverse_complement()]
    for query, name in zip(queries, name_motifs(queries, load_database("jaspar")), strict=True):
        target, _, q_value, offset, overlap, _ = name.match
        np.testing.assert_array_equal(target.probabilities[offset:][:13], query.probabilities)
        assert overlap == 13 and 0 < q_value < 1e-10 and name.factors[0] == "CTCF"


def test_most_random_motifs_get_no_name():
    rng = np.random.default_rng(0)
    motifs = load_motifs([rng.dirichlet(np.full(4, 0.3), 12) for _ in range(40)])
    assert sum(found is None for found in name_motifs(motifs, load_database("jaspar"))) >= 30


def test_the_factor_is_named_only_where_the_motif_may_be_its_own():
    database = load_database(OWN, naming=NamingOptions(factor="xyz1"))
    own, other = name_motifs([OWN[1], OWN[3]], database)
    assert (own.motif_name, own.factors[0], other.factors) == ("XYZ1", "XYZ1", ("QRS4",))
    with pytest.raises(InputError, match="closest are XYZ1"):
        load_database(OWN, naming=NamingOptions(factor="XYZ"))


@pytest.mark.parametrize("text", ["abca1\nACTB\n", '\ufeff"gene","tpm"\r\n"ABCA1",3.5\r\n'])
def test_names_are_drawn_from_the_expressed_genes(tmp_path, text):
    (path := tmp_path / "genes").write_bytes(text.encode())
    database = load_database(OWN, naming=NamingOptions(expressed=path))
    near, silent = name_motifs([OWN[1], OWN[3]], database)
    assert (near.motif_name, near.family_name, near.factors) == ("ABCA1", "ABC/XYZ1", ("ABCA1",))
    assert (silent.motif_name, silent.family_name, silent.factors) == ("CCGTTAACTCGA", "QRS4", ())
    path.write_text("ENSG00000141510\n")
    with pytest.raises(InputError, match="none of these genes"):
        load_database(OWN, naming=NamingOptions(expressed=path))


def test_tables_agree_on_names_and_print_no_zero(tmp_path):
    peaks = np.random.default_rng(0).integers(4, size=(5000, 40))
    peaks[:, 14:26] = encode("CCGTTAACTCGA")
    peaks[::7] = np.roll(peaks[::7], 5, axis=1)
    peaks[::3] = np.roll(peaks[::3], 1, axis=1)
    peaks[::2] = np.roll(peaks[::2], -2, axis=1)
    peaks = cistrix.Sequences.from_matrix(peaks)
    options = cistrix.DiscoveryOptions(motifs=1, generations=3)
    cistrix.discover(peaks, database=OWN, output=tmp_path / "out", options=options)
    cistrix.enrich(peaks, database=OWN, output=tmp_path / "known.tsv")
    for path in (tmp_path / "out/motifs.tsv", tmp_path / "known.tsv"):
        row = dict(
            zip(*(line.split("\t") for line in path.read_text().splitlines()[:2]), strict=True)
        )
        assert (row["family_name"], row["factors"], row["p_value"]) == ("QRS4", "QRS4", "1e-300")
        assert all(float(row[name]) != 0 for name in row if name.endswith(("p_value", "q_value")))


def test_an_unknown_form_of_a_stronger_motif_takes_its_family():
    def found(letters):
        return DiscoveredMotif(word(letters, letters), -9, "", 9, 0.5, 0.1, 5, 0, 0, np.zeros(1))

    motifs = [found(letters) for letters in ("CCGTTAACTCGAGGT", "ACTCGAGGT", "TTTGCCAAT")]
    named = with_names(motifs, load_database(OWN))
    assert [each.family_name for each in named] == ["QRS4", "QRS4", None]
    assert [each.variant_of for each in named] == [None, "CCGTTAACTCGAGGT", None]
    assert named[1].match is None and named[1].factors == named[0].factors
