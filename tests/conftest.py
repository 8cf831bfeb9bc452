import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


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


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The folder that `cistrix example` writes."""
    from cistrix.workflows.example import write_example

    return write_example(tmp_path_factory.mktemp("simulated") / "example")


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
