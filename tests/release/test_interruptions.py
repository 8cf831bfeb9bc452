"""Every writing command, with a full disk and then killed, over an earlier result."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

GENOME = "--genome {example}/genome.fa"
PLACED = "{example}/peaks.narrowPeak " + GENOME
FEW = "{few} --force"
KNOWN = "--database {example}/motifs.meme"
BRIEFLY = f"{KNOWN} --motifs 2 --generations 3"
COMMANDS = [
    "example --force",
    f"run {PLACED} --max-peaks 350 {BRIEFLY} --force",
    f"extract {PLACED}",
    f"discover {FEW} {BRIEFLY} --no-report",
    "match {example}/motifs.meme",
    f"scan {{example}}/motifs.meme {PLACED}",
    f"enrich {PLACED} {KNOWN}",
    f"annotate {{example}}/motifs.meme {PLACED}",
    f"spacing {PLACED} --primary jaspar:HNF4A {KNOWN}",
    f"differential {{example}}/counts.tsv {GENOME} {KNOWN} --no-de-novo --force",
    "convert {example}/motifs.meme",
    f"similarity {FEW}",
    f"pretrain {FEW}",
    f"train {FEW} {KNOWN} --method cnn --epochs 2",
    "predict {model} {few}",
    "evaluate {model} {few}",
    f"explain {{model}} {FEW}",
    "variants {model} {example}/variants.vcf --genome {example}/genome.fa",
    "track {model} {example}/ctcf.bed --genome {example}/genome.fa .bedGraph",
    "pairs candidates {example}/peaks.narrowPeak --genes {example}/genes.bed",
    "pairs train {loops} --force",
    "pairs predict {pair_model} {example}/loops.tsv --genome {example}/genome.fa",
    "pairs evaluate {loops} --folds 2 --force",
    "study {study}",
]

# A limit on file size fails writes as a full disk does. The kill comes at the worst moment:
# everything is written, and the first file is about to take its place.
SABOTAGE = """
import contextlib, io, os, resource, signal, sys
from cistrix.cli.app import main

target, limits = arguments[-1], resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
with contextlib.redirect_stderr(io.StringIO()) as said, contextlib.redirect_stdout(io.StringIO()):
    status = main(arguments)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
answer.send((status, said.getvalue()))

def kill(event, details):
    if event == "os.rename" and details[1].startswith(target) and "-partial-" not in details[1]:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main(arguments)
"""

# Each victim is forked from a process that has imported the libraries, which takes seconds.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "cistrix.cli.app",
        "cistrix.workflows.run",
        "cistrix.motifs.discovery.find",
        "matplotlib.figure",
    ]
)


@pytest.fixture(scope="module")
def files(example, tmp_path_factory):
    from cistrix.cli.app import main

    folder = tmp_path_factory.mktemp("inputs")
    few, known = example / "test.tsv", example / "motifs.meme"
    loops = f"{example}/loops.tsv --genome {example}/genome.fa --max-motifs 0"
    assert main(f"train {few} --method cnn -o {folder}/model".split()) == 0
    assert main(f"pairs train {loops} -o {folder}/pairs".split()) == 0
    (folder / "s.toml").write_text(f"data = ['{few}']\nmethods = ['cnn']\ndatabase = '{known}'")
    places = {"model": "model", "pair_model": "pairs", "study": "s.toml"}
    return {"example": example, "few": few, "loops": loops} | {
        name: folder / place for name, place in places.items()
    }


def visible(folder):
    """Each file that a user would see, by the inode and time that a rewrite would change."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    shown = (path for path in paths if "/." not in str(path.relative_to(folder.parent)))
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in shown}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split("{")[0].strip())
def test_an_earlier_result_survives(command, files, tmp_path, cli):
    arguments = command.format(**files).split()
    ending = arguments.pop() if arguments[-1].startswith(".") else ""
    arguments += ["-o", str(tmp_path / f"result{ending}")]
    assert cli(*arguments).status == 0
    before, (answers, answer) = visible(tmp_path), PROCESSES.Pipe(duplex=False)
    victim = PROCESSES.Process(
        target=exec, args=(SABOTAGE, {"arguments": arguments, "answer": answer})
    )
    victim.start()
    answer.close()
    status, said = answers.recv()
    victim.join()
    assert (status, victim.exitcode) == (1, -signal.SIGKILL), said
    assert os.strerror(errno.EFBIG) in said
    assert before
    assert visible(tmp_path) == before


def test_termination_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "cistrix", "run", "--example", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("Reading") for line in process.stderr)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_two_runs_fill_one_cache_at_once(example, tmp_path):
    import gzip

    genome = tmp_path / "genome.fa.gz"
    genome.write_bytes(gzip.compress((example / "genome.fa").read_bytes(), 1))
    environment = {**os.environ, "CISTRIX_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-m", "cistrix", "scan", "jaspar:HNF4A"]

    def start():
        return subprocess.Popen(
            [*command, example / "peaks.narrowPeak", "--genome", genome],
            env=environment,
            stdout=subprocess.PIPE,
        )

    outputs = [process.communicate()[0] for process in [start(), start()]]
    assert b"HNF4" in outputs[0]
    assert outputs[0] == outputs[1] == start().communicate()[0]
    assert list((tmp_path / "cache").rglob("*.nbi"))
