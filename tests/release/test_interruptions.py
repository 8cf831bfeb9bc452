"""Every writing command, with a full disk and then killed, over an earlier result."""

import errno
import os
import signal
import subprocess
import sys

import pytest

PLACED = "{example}/peaks.narrowPeak --genome {example}/genome.fa"
FEW = "{few} --force"
COMMANDS = [
    "example --force",
    f"run {PLACED} --max-peaks 350 --force",
    f"extract {PLACED}",
    f"discover {FEW} --no-report",
    "match {example}/motifs.meme",
    f"scan {{example}}/motifs.meme {PLACED}",
    f"enrich {PLACED}",
    "convert {example}/motifs.meme",
    f"similarity {FEW}",
    f"pretrain {FEW}",
    f"train {FEW} --method cnn",
    "predict {model} {few}",
    "evaluate {model} {few}",
    f"explain {{model}} {FEW}",
    "variants {model} {example}/variants.vcf --genome {example}/genome.fa",
    "pairs train {loops} --force",
    "pairs predict {pair_model} {loops}",
    "pairs evaluate {loops} --force",
    "study {study}",
]

# A limit on file size fails writes as a full disk does. The kill comes at the worst moment:
# everything is written, and the first file is about to take its place.
SABOTAGE = """
import os, resource, signal, sys
from cistrix.cli.app import main

target, limits = sys.argv[-1], resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
print(main(sys.argv[1:]), flush=True)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)

def kill(event, details):
    if event == "os.rename" and details[1].startswith(target) and "-partial-" not in details[1]:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def files(example, tmp_path_factory):
    from cistrix.cli.app import main

    folder = tmp_path_factory.mktemp("inputs")
    few, known = example / "test.tsv", example / "motifs.meme"
    loops = f"{example}/loops.tsv --genome {example}/genome.fa"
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
    arguments = [*command.format(**files).split(), "-o", str(tmp_path / "result")]
    assert cli(*arguments).status == 0
    before = visible(tmp_path)
    done = subprocess.run(
        [sys.executable, "-c", SABOTAGE, *arguments], capture_output=True, text=True
    )
    assert (done.stdout.split()[-1], done.returncode) == ("1", -signal.SIGKILL), done.stderr
    assert os.strerror(errno.EFBIG) in done.stderr
    assert "Traceback" not in done.stderr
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
    command = [sys.executable, "-m", "cistrix", "enrich", example / "peaks.narrowPeak"]

    def start():
        return subprocess.Popen(
            [*command, "--genome", genome], env=environment, stdout=subprocess.PIPE
        )

    outputs = [process.communicate()[0] for process in [start(), start()]]
    assert b"HNF4" in outputs[0]
    assert outputs[0] == outputs[1] == start().communicate()[0]
    assert list((tmp_path / "cache").rglob("*.nbi"))
