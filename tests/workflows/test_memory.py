from types import SimpleNamespace

import psutil
import pytest


@pytest.mark.parametrize("command", ["run", "discover", "train", "occupancy", "differential"])
def test_a_job_beyond_the_memory_is_refused_at_the_start(
    command, example, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("cistrix.core.memory._SURELY_FITS", 0)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**6))
    rows = example / ("counts.tsv" if command == "differential" else "peaks.narrowPeak")
    done = cli(command, rows, "--genome", example / "genome.fa", "-o", tmp_path / "out")
    assert done.status == 2 and "of memory" in done.stderr
    assert f"{1200 * 201 if command == 'differential' else 2400 * 101:,} bases" in done.stderr
