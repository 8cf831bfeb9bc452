import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import cistrix
from cistrix.core.ledger import recording
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import COMPLEMENT, N, Sequences, encode
from cistrix.io.motifs.reader import load_motif
from cistrix.motifs.spacing.anchors import core
from cistrix.motifs.spacing.candidates import log_tail
from cistrix.motifs.spacing.options import SpacingOptions
from cistrix.motifs.spacing.repeats import in_tandem_repeats
from cistrix.motifs.spacing.search import find_spacings
from cistrix.report.page import write_report
from cistrix.report.spacing import spacing_conclusions, spacing_section
from cistrix.workflows.database import load_database

SITE, PARTNER, PALINDROME = "CAGATAAG", "TTGCGGTCAT", "TCACGTGA"


def motif(word, name=None):
    return Motif(name or word, name or word, 0.01 + 0.96 * np.eye(4)[encode(word)])


def rows(pattern, n, seed=0):
    """Random rows of 120 bases that hold the pattern, on either strand. A dot is any base."""
    rng = np.random.default_rng([seed, n, *encode(pattern)])
    codes, wanted = rng.integers(0, 4, (n, 120), np.uint8), encode(pattern.replace(".", "N"))
    starts = (120 - len(wanted)) // 2 + rng.integers(-10, 10, (n, 1))
    codes[np.arange(n)[:, None], starts + np.flatnonzero(wanted != N)] = wanted[wanted != N]
    codes[::2] = COMPLEMENT[codes[::2, ::-1]]
    return codes


def search(*parts, primary=SITE, known=PARTNER, **options):
    database = load_database([motif(known, "Other"), motif("GGGGCGGGG", "Unused")])
    peaks = Sequences.from_matrix(np.vstack(parts))
    return find_spacings(peaks, motif(primary), database, options=SpacingOptions(**options))


def places(spacings):
    return [(s.partner.name, s.gap, s.side, s.orientation) for s in spacings.found]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (f"{SITE}.......{PARTNER}", ("Other", 7, "downstream", "same")),
        (f"{PARTNER}{SITE}", ("Other", 0, "upstream", "same")),
        (f"ATGACCGCAA{'.' * 30}{SITE}", ("Other", 30, "upstream", "opposite")),
        (f"CTG........{SITE}", ("CTG", 8, "upstream", "same")),
        (f"{SITE}....ACCTA", ("ACCTA", 4, "downstream", "same")),
    ],
)
def test_a_planted_composite_is_one_row(pattern, expected):
    found = search(rows(SITE, 700), rows(pattern, 100))
    assert places(found) == [expected]
    (row,) = found.table.itertuples()
    assert row.composite == pattern.replace(".", "N")
    assert 90 <= row.sites <= 125 and row.fold == row.sites / row.expected > 5


@pytest.mark.parametrize("pattern", [f"{SITE}....ACCTAGTTC", f"ACCTAGTTC....{SITE}"])
def test_a_partner_longer_than_any_word_is_one_row_and_spelled_to_its_end(pattern):
    (found,) = search(rows(SITE, 700), rows(pattern, 100), p_value=1e-4).found
    assert (found.partner.kind, found.gap) == ("word", 4)
    assert found.composite == pattern.replace(".", "N")


def test_the_core_keeps_a_spacer_and_drops_a_faint_island():
    def cored(pattern):
        letters = {"n": [0.25] * 4, "g": [0.1, 0.1, 0.7, 0.1]}
        matrix = [letters.get(x) or motif(x).probabilities[0] for x in pattern]
        return core(Motif("", "", np.array(matrix))).letters

    assert cored("nnAGAACAnnnTGTTCTn") == "AGAACANNNTGTTCT"
    assert cored("gnnnnGATAAg") == "GATAAG"
    assert cored("nnn") == "NNN"


def test_the_expected_count_is_that_of_the_other_gaps():
    (found,) = search(rows(SITE, 3000), rows(f"CTG........{SITE}", 200)).found
    assert found.expected == pytest.approx(3200 / 64, rel=0.15)
    assert found.by_gap.argmax() == 8


def test_a_composite_in_every_peak_is_found():
    assert places(search(rows(f"{SITE}..{PARTNER}", 300))) == [("Other", 2, "downstream", "same")]


def test_two_gaps_of_one_partner_are_two_rows():
    parts = rows(f"{SITE}.....{PARTNER}", 90), rows(f"{SITE}......{PARTNER}", 50)
    assert [s.gap for s in search(rows(SITE, 500), *parts).found] == [5, 6]


@pytest.mark.parametrize("alone", [0, 150])
def test_a_third_site_does_not_make_a_composite_a_repeat(alone):
    two, three = f"{SITE}.....{PARTNER}", f"CCTTAGCA....{SITE}.....{PARTNER}"
    found = search(rows(SITE, 500), rows(three, 120), rows(two, alone))
    assert {s.side for s in found.found} == {"upstream", "downstream"} and len(found.found) == 2


def test_a_pair_of_the_primary_is_one_row_though_seen_from_both_sites():
    (found,) = search(rows(SITE, 500), rows(f"{SITE}.....{SITE}", 100)).found
    assert (found.partner.kind, found.gap, found.orientation) == ("primary", 5, "same")


def test_a_palindrome_has_no_sides_and_no_orientation():
    parts = rows(PALINDROME, 500), rows(f"{PALINDROME}...{PARTNER}", 60)
    found = search(*parts, primary=PALINDROME)
    assert places(found) == [("Other", 3, "either", "same")] and found.found[0].sites >= 55
    found = search(rows(SITE, 500), rows(f"{SITE}...{PALINDROME}", 60), known=PALINDROME)
    assert places(found) == [("Other", 3, "downstream", "either")]


def test_gaps_beyond_the_limit_are_not_looked_at():
    parts = rows(SITE, 300), rows(f"{SITE}{'.' * 40}{PARTNER}", 60)
    assert search(*parts).found == []
    assert [s.gap for s in search(*parts, max_gap=45).found] == [40]


def mutated(codes, rate, rng):
    return (codes + (rng.random(codes.shape) < rate) * rng.integers(1, 4, codes.shape)) % 4


def without_spacing(kind, rng):
    if kind == "a partner at any gap":
        return np.vstack([rows(f"{SITE}{'.' * gap}{PARTNER}", 12) for gap in range(35)])
    if kind == "the motif's own flanks":
        flanks = rng.choice(list("ACGT"), (200, 6), p=[0.1, 0.1, 0.7, 0.1]).tolist()
        return np.vstack(
            [rows("".join([*f[:3], SITE, *f[3:]]), 10, at) for at, f in enumerate(flanks)]
        )
    if kind == "one favoured base":
        return rows(f"{SITE}........G", 3000)
    if kind == "tandem repeats":
        units = np.hstack([np.tile(encode(SITE), (200, 1)), rng.integers(0, 4, (200, 9))])
        return mutated(np.tile(units, 8)[:, :120], 0.03, rng)
    return mutated(np.repeat(rows(SITE, 1), 200, axis=0), 0.2, rng)


@pytest.mark.parametrize(
    "kind",
    [
        "a partner at any gap",
        "the motif's own flanks",
        "one favoured base",
        "tandem repeats",
        "copies",
    ],
)
def test_peaks_without_a_preferred_spacing_give_none(kind):
    assert search(rows(SITE, 500), without_spacing(kind, np.random.default_rng(0))).found == []


def test_a_composite_is_found_among_repeats_which_are_counted():
    others = [
        without_spacing(kind, np.random.default_rng(0)) for kind in ("tandem repeats", "copies")
    ]
    with recording() as ledger:
        found = search(rows(SITE, 500), rows(f"{SITE}.....{PARTNER}", 40), *others)
    assert places(found) == [("Other", 5, "downstream", "same")]
    assert ledger.counts["sites left out of the spacings: in tandem repeats"] >= 190


def test_an_adapter_is_no_partner():
    peaks = np.random.default_rng(0).integers(0, 4, (300, 60), np.uint8)
    peaks[:, :10], peaks[:150, 15:23] = encode(PARTNER), encode(SITE)
    assert search(peaks).found == []


@pytest.mark.parametrize("peaks", [["ACG"], [SITE], ["N" * 50, f"AA{SITE}"], ["A" * 90] * 20])
def test_too_little_sequence_gives_an_empty_table(peaks):
    table = cistrix.spacing([*peaks, "ACGTTGCA"], primary=motif(SITE), database=motif(PARTNER))
    assert table.empty and "composite" in table


@given(st.integers(0, 300), st.integers(0, 3000), st.floats(0.01, 2))
def test_the_tail_bounds_the_binomial_closely(here, nearby, odds):
    exact = stats.binom.logsf(here - 1, here + nearby, odds / (1 + odds))
    bound = float(log_tail(here, nearby, odds))
    assert exact - 1e-6 <= bound <= 0
    if -600 < exact < math.log(1e-4):
        assert bound < exact + 0.1


@given(st.integers(0, 99), st.integers(1, 45), st.integers(5, 90))
def test_tandem_repeats_against_plain_loops(seed, period, length):
    rng = np.random.default_rng(seed)
    row = mutated(np.resize(rng.integers(0, 4, period), length), 0.08, rng).astype(np.uint8)
    row[rng.random(length) < 0.03] = N
    expected = np.zeros(length, bool)
    for unit in range(1, 41):
        window, least = (10, 9) if unit <= 6 else (24, 20)
        for start in range(length - unit - window + 1):
            if sum(row[at] == row[at + unit] != N for at in range(start, start + window)) >= least:
                expected[start : start + window + unit] = True
    assert in_tandem_repeats(row[None])[0].tolist() == expected.tolist()


def test_the_command_counts_related_rows_once(cli, saved):
    def spacing(copies, *options):
        composites = rows(f"{SITE}.....{PARTNER}", 40)
        near_copies = [np.roll(composites, shift, axis=1) for shift in range(copies)]
        codes = np.vstack([rows(SITE, 300), *near_copies])
        peaks = saved("\n".join(Sequences.from_matrix(codes).strings()))
        cistrix.write_motifs([motif(PARTNER, "Other"), motif(SITE, "Own")], known := saved("", "k"))
        return cli("spacing", peaks, "--primary", f"{known}:own", "--database", known, *options)

    once, thrice = spacing(1), spacing(3)
    header, row = (line.split("\t") for line in once.stdout.splitlines())
    assert " ".join(header[:10]) == (
        "primary secondary gap side orientation sites expected fold adjusted_p_value composite"
    )
    assert row[:5] == ["Own", "Other", "5", "downstream", "same"] and 38 <= int(row[5]) <= 43
    assert thrice.stdout == once.stdout and "80 rows left out" in thrice.stderr
    assert spacing(1, "--background", saved("ACGT", "b")).status == 2


def test_the_first_discovered_motif_is_the_default_primary():
    gata = load_motif("jaspar:GATA2").consensus
    parts = rows(gata, 500), rows(f"{gata}{'.' * 22}{PARTNER}", 60)
    table = cistrix.spacing(Sequences.from_matrix(np.vstack(parts)))
    assert table["primary"][0].upper().startswith(("GATA", "TRPS"))
    assert abs(table["gap"][0] - 23) <= 3 and len(table) == 1


def test_the_report_shows_names_as_text(tmp_path):
    peaks = Sequences.from_matrix(np.vstack([rows(SITE, 300), rows(f"{SITE}...{SITE}", 60)]))
    found = find_spacings(peaks, motif(SITE, "<b>$x$"), load_database(motif(PARTNER)))
    write_report(
        tmp_path / "report.html", "Peaks", spacing_conclusions(found), [spacing_section(found)]
    )
    page = (tmp_path / "report.html").read_text()
    assert "<b>$x$" not in page and "&lt;b&gt;$x$" in page and "3 bp " in page
