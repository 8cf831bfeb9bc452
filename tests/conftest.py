import gc
import os
import pickle
import socket
from contextvars import Context
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from cistrix.core.threads import set_threads

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
gc.set_threshold(50_000)  # As on the command line: the libraries hold masses of lasting objects.


def pytest_make_parametrize_id(val, argname):
    """Name file contents after their parameter: gzip bytes hold the time of day."""
    if isinstance(val, bytes) or (
        isinstance(val, str) and not (val.isprintable() and len(val) < 60)
    ):
        return argname
    return None


@pytest.fixture(autouse=True)
def all_threads():
    """The thread count is global, and no test may inherit another's."""
    yield
    set_threads(None)


@pytest.fixture(scope="session", autouse=True)
def no_genome_server():
    """No test, nor a process that it starts, may fetch a genome from outside this machine.

    The port is held for the session and never listened on, so it refuses every connection.
    """
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("CISTRIX_GENOME_SERVER", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1")
        yield


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data named by CISTRIX_DATA."""
    if not os.environ.get("CISTRIX_DATA"):
        pytest.skip("CISTRIX_DATA is not set")
    return Path(os.environ["CISTRIX_DATA"]).resolve()


def written_once(tmp_path_factory, worker_id, name, *command):
    """The output of a command, which the first of the parallel test processes to ask for runs."""
    from cistrix.cli.app import main

    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / name
    with FileLock(folder.with_suffix(".lock")):
        assert folder.exists() or main([*command, "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def example(tmp_path_factory, worker_id):
    return written_once(tmp_path_factory, worker_id, "example", "example")


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    return written_once(tmp_path_factory, worker_id, "demo", "run", "--example")


@pytest.fixture
def study_here(monkeypatch):
    """A study's tasks run in this process, which has loaded the libraries."""
    from cistrix.workflows.study import workers

    def run(_, tasks):
        for folder, task in pickle.loads(pickle.dumps(tasks)).items():
            yield folder, Context().run(workers.carry_out, task, folder, 1)

    monkeypatch.setattr(workers, "_run_locally", run)


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(capfd):
    """Run a command in this process: `cli("scan", motifs, fasta).stdout`."""
    from cistrix.cli.app import main

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given, under a name that says nothing of the format."""

    def save(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def chromosomes():
    rng = np.random.default_rng(0)
    lengths = {"chr1": 30_000, "chr2": 20_000, "chrM": 2_000}
    return {name: "".join(rng.choice(list("ACGT"), size)) for name, size in lengths.items()}


@pytest.fixture
def genome(saved, chromosomes):
    return saved("".join(f">{name}\n{text}\n" for name, text in chromosomes.items()), "genome")
