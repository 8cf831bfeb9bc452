"""What the benchmarks share: clocks, real data, peers and tables."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    """Seconds on the clock, and of CPU time over all threads."""

    wall: float
    cpu: float
    megabytes: float = float("nan")
    """Peak resident memory, known for whole processes."""


def measure(function: Callable[[], object], repeats: int = 3, *, warm: bool = True) -> Timing:
    """The fastest of ``repeats`` calls, after one that is not timed if ``warm``."""
    if warm:
        function()
    timings = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
    return min(timings)


# A child's peak memory starts from its parent's, so a small process starts the one measured.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


def measure_process(*command: object, env: dict[str, str] | None = None) -> Timing:
    """Run a program once, discarding its output. ``env`` adds to the environment."""
    with tempfile.TemporaryFile("w+") as messages:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            stdout=subprocess.PIPE,
            stderr=messages,
            env={**os.environ, **(env or {})},
        )
        if done.returncode:
            messages.seek(0)
            raise RuntimeError(f"{command} failed:\n{messages.read()[-2000:]}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Timing(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure_command(*arguments: object, env: dict[str, str] | None = None) -> Timing:
    """Run ``cistrix`` with these arguments, as a whole process."""
    return measure_process(sys.executable, "-m", "cistrix", *arguments, env=env)


def real_data() -> Path:
    """The folder named by ``CISTRIX_DATA``."""
    if not os.environ.get("CISTRIX_DATA"):
        sys.exit("This benchmark needs real data: set CISTRIX_DATA.")
    return Path(os.environ["CISTRIX_DATA"]).resolve()


def peer(program: str) -> str | None:
    """The path of another tool, or ``None``, said aloud, if it is not on PATH."""
    path = shutil.which(program)
    if path is None:
        print(f"{program} is not on PATH, so it is left out.")
    return path


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the rows come."""
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
