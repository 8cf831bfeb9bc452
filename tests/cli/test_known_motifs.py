import subprocess
import sys

import numpy as np
import pytest

SCAN_HEADER = "motif_id\tmotif_name\tsequence\tstart\tend\tstrand\tscore\tp_value\tmatched\n"
SITE = "GCCACCAGGGGGCGC"


@pytest.fixture
def motifs(tmp_path):
    rows = ("\t".join("17" if base == letter else "1" for base in "ACGT") for letter in SITE)
    (path := tmp_path / "site.pcm").write_text(">site\n" + "\n".join(rows))
    return path


@pytest.fixture
def peaks(tmp_path):
    flanks = np.random.default_rng(0).choice(list("ACGT"), (60, 2, 40))
    records = (f">p{i}\n{SITE.join(map(''.join, pair))}\n" for i, pair in enumerate(flanks))
    (path := tmp_path / "peaks.fa").write_text("".join(records))
    return path


def test_scan_streams_a_table(cli, motifs, peaks):
    done = cli("scan", motifs, peaks, "--p-value", "1e-9")
    rows = [f"site\tsite\tp{i}\t40\t55\t+\t26.40\t9.31e-10\t{SITE}\n" for i in range(60)]
    assert (done.status, done.stdout) == (0, SCAN_HEADER + "".join(rows))


def test_an_empty_scan_is_a_header_and_names_the_motif(cli, motifs, peaks):
    done = cli("scan", motifs, peaks, "--p-value", "1e-12")
    assert (done.status, done.stdout) == (0, SCAN_HEADER)
    assert "Too short" in done.stderr and "site" in done.stderr


def test_match_and_enrich_name_the_factor(cli, motifs, peaks):
    header, best = cli("match", motifs, "--top", "1").stdout.splitlines()
    assert header == "query\ttarget_id\ttarget_name\tp_value\tq_value\toffset\toverlap\tstrand"
    assert best.split("\t")[2] == "CTCF"
    assert SITE in cli("enrich", peaks).stderr  # In every row at one place, it is like an adapter.
    rows = enumerate(peaks.read_text().split()[1::2])
    peaks.write_text("".join(f">p{i}\n{row[i % 7 : i % 7 + 85]}\n" for i, row in rows))
    assert cli("enrich", peaks).stdout.splitlines()[1].split("\t")[1] == "CTCF"


def test_convert_writes_the_format_asked_for(cli, motifs):
    lines = cli("convert", motifs, "--format", "jaspar").stdout.splitlines()
    assert lines[0] == ">site" and lines[3].split()[:4] == ["G", "[", "17", "1"]


def test_mistakes_exit_2_and_write_nothing(cli, motifs, peaks):
    before = motifs.read_text(), peaks.read_text()
    for arguments, cause in [
        (("scan", peaks, motifs), "no matrix of numbers"),
        (("scan", motifs, "absent.fa"), "cannot open"),
        (("scan", motifs, peaks, "--p-value", "0"), "above 0"),
        (("scan", motifs, peaks, "-o", peaks), "overwrite"),
        (("match", motifs, "-o", motifs), "overwrite"),
        (("convert", motifs, "-o", motifs), "overwrite"),
        (("enrich", peaks, "-o", peaks), "overwrite"),
        (("enrich", peaks, "--database", "jaspar:mice"), "The collections are"),
    ]:
        done = cli(*arguments)
        assert (done.status, done.stdout) == (2, "") and cause in done.stderr
    assert (motifs.read_text(), peaks.read_text()) == before


def test_torch_is_not_imported_and_nothing_is_cached_in_the_install(motifs, peaks):
    script = (
        "import sys; from cistrix.cli.app import main\n"
        "assert main(['scan', *sys.argv[1:]]) == main(['match', sys.argv[1]]) == 0\n"
        "assert 'torch' not in sys.modules\n"
        "import numba; compiled = sys.modules['cistrix.kernels.scan'].find_hits\n"
        "assert numba.config.CACHE_DIR\n"
        "assert compiled.stats.cache_path.startswith(numba.config.CACHE_DIR)"
    )
    done = subprocess.run([sys.executable, "-c", script, motifs, peaks], capture_output=True)
    assert done.returncode == 0, done.stderr
