from types import SimpleNamespace

import psutil
import pytest

from cistrix.core import memory
from cistrix.core.errors import InputError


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


@pytest.mark.parametrize(
    ("listed", "limits"),
    [
        ("0::/job/step\n", {"job/memory.max": "2000000000\n", "job/step/memory.max": "max\n"}),
        ("0::/\n", {"memory.max": "2000000000\n"}),
        ("5:cpu:/\n4:memory:/job/step\n", {"memory/job/memory.limit_in_bytes": "2000000000\n"}),
    ],
)
def test_the_limit_of_a_container_or_batch_job_counts(listed, limits, saved, tmp_path, monkeypatch):
    for name, limit in limits.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        saved(limit, name)
    monkeypatch.setattr(memory, "_OWN_GROUPS", saved(listed))
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**12))
    memory.TO_HOLD.require(0, 1_900_000_000, None)
    with pytest.raises(InputError, match=r"about 2\.1 GB .* batch job allows 2\.0 GB"):
        memory.TO_HOLD.require(0, 2_100_000_000, None)
