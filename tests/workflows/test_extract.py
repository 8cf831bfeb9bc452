import subprocess
import sys

import numpy as np
import pytest

from cistrix.workflows.extract import extract
from cistrix.workflows.load import load_peaks

TEXT = "".join(np.random.default_rng(0).choice(list("ACGT"), 5000))


@pytest.fixture
def files(tmp_path):
    (tmp_path / "genome.fa").write_text(f">1\n{TEXT}\n")
    (tmp_path / "peaks.bed").write_text(
        "chr1\t900\t910\tlate one\nchr1\t100\t110\nchr1\t101\t111\n"
    )
    return tmp_path / "peaks.bed", tmp_path / "genome.fa"


def test_windows_come_in_input_order_overlaps_included(cli, files):
    outcome = cli("extract", files[0], "--genome", files[1], "--width", 21)
    assert outcome.stdout.splitlines() == [
        *(">chr1:895-916 late one", TEXT[895:916]),
        *(">chr1:95-116", TEXT[95:116]),
        *(">chr1:96-117", TEXT[96:117]),
    ]
    assert outcome.status == 0 and "chr1 is read as 1" in outcome.stderr


def test_the_background_is_written_beside_them_and_both_read_back(cli, files, tmp_path):
    windows, background = tmp_path / "windows.fa.gz", tmp_path / "background.fa"
    cli("extract", files[0], "--genome", files[1], "-o", windows, "--background-output", background)
    lines = background.read_text().split()
    assert len(lines) == 6
    for header, letters in zip(lines[::2], lines[1::2], strict=True):
        start, end = map(int, header.removeprefix(">chr1:").split("-"))
        assert letters == TEXT[start:end] and end - start == 101
    assert load_peaks(windows).positives.intervals.names() == ["chr1:855-956", "chr1:55-156"]


def test_the_function_returns_both_without_writing():
    result = extract({"chr1:1-40": TEXT[:40]}, with_background=True)
    assert (result.windows.strings(), result.windows.intervals) == ([TEXT[:40]], None)
    assert list(result.background.names) == ["chr1:1-40_shuf"]
    assert extract([TEXT[:40]]).background is None


def test_mistakes_leave_every_file_as_it_was(cli, files, tmp_path):
    peaks, genome = files
    out = tmp_path / "out.fa"
    before = {path: path.read_bytes() for path in files}
    for arguments in (
        ["-o", out],
        ["--genome", genome, "-o", genome],
        ["--genome", genome, "-o", out, "--background-output", out],
        ["--genome", genome, "-o", out, "--background-output", tmp_path],
        ["--genome", genome, "-o", out, "--background", peaks],
    ):
        outcome = cli("extract", peaks, *arguments)
        assert outcome.status == 2 and "cistrix: " in outcome.stderr
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_standard_input_works_and_no_heavy_library_is_loaded(files):
    script = (
        "import sys; from cistrix.cli.app import main; main(sys.argv[1:]);"
        "print(sorted({'torch', 'numba', 'pandas'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, "extract", "/dev/stdin", "--genome", files[1]]
    done = subprocess.run(command, input="1\t50\t51\n", capture_output=True, text=True)
    assert done.stdout.splitlines() == [">1:0-101", TEXT[:101], "[]"]


def test_a_blacklist_in_other_names_is_matched_or_else_pointed_out(saved, cli):
    peaks = saved(f">chr20:0-40\n{TEXT[:40]}\n>chr20:90-130\n{TEXT[90:130]}\n")
    matched = cli("extract", peaks, "--exclude", saved("NC_000020.10\t5\t9\n", "blacklist"))
    assert matched.stdout.split() == [">chr20:90-130", TEXT[90:130]]
    unknown = cli("extract", peaks, "--exclude", saved("CM000682.1\t5\t9\n", "blacklist"))
    assert "names none of the chromosomes" in unknown.stderr
