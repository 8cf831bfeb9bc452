import subprocess
import sys

import pytest

from cistrix.cli.app import PAIR_COMMANDS, QUESTIONS

EVERY = [[command.__name__] for commands in QUESTIONS.values() for command in commands]
EVERY += [["pairs", command.__name__] for command in PAIR_COMMANDS]


def imports_of(commands):
    script = (
        "import sys; from cistrix.cli.app import main\n"
        f"assert not any([main(command) for command in {commands!r}])\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_help_imports_nothing_heavy():
    modules = imports_of([[*command, "--help"] for command in [[], *EVERY]])
    assert "cistrix.cli.pairs" in modules
    assert not modules & {"torch", "numba", "ribs", "numpy", "pandas"}


def test_scan_match_extract_and_enrich_do_not_import_torch(example):
    known, peaks = str(example / "motifs.meme"), str(example / "peaks.narrowPeak")
    placed = [peaks, "--genome", str(example / "genome.fa")]
    commands = [
        ["scan", known, *placed],
        ["match", known],
        ["extract", *placed],
        ["enrich", *placed],
    ]
    assert "torch" not in imports_of(commands)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sacn"], "sacn"),
        (["run", "-o", "out"], "--example"),
        (["run", "--example"], "--output"),
        (["run", "--example", "-o", "out", "--seed", "x"], "--seed"),
        (["run", "--example", "-o", "out", "--threads", "0"], "threads must be"),
        (["run", "missing.bed", "-o", "out"], "missing.bed"),
        (["predict", "missing", "missing.fa"], "missing"),
    ],
)
def test_a_mistake_is_a_short_message(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments)
    message = outcome.stderr.partition("cistrix: ")[2]
    assert (outcome.status, outcome.stdout) == (2, "")
    assert cause in message
    assert len(message.splitlines()) <= 2
    assert not list(tmp_path.iterdir())


def test_the_search_loads_no_torch_on_the_command_line_but_leaves_it_usable(example, tmp_path):
    script = (
        "import sys; from cistrix.cli.app import main\n"
        "assert main() == 0 and 'ribs' in sys.modules and 'torch' not in sys.modules\n"
        "import torch"
    )
    arguments = ["discover", example / "test.tsv", "--no-report", "-o", tmp_path / "out"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)


def test_help_offers_target_only_where_it_is_taken(cli):
    offered = {name: cli(name, "--help").stdout for name in ("train", "occupancy")}
    assert "--target" in offered["train"] and "--target" not in offered["occupancy"]
    assert "Start from this encoder" in offered["occupancy"]
