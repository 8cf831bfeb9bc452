"""The command that runs many jobs."""

import sys
from pathlib import Path

import cistrix
from cistrix.cli.parameters import Force, OutputFolder, RuntimeOptions
from cistrix.core.runtime import Runtime


def study(
    path: Path,
    /,
    *,
    output: OutputFolder,
    scheduler: str | None = None,
    force: Force = False,
    runtime: RuntimeOptions = Runtime(),
) -> int:
    """Run many data sets, methods and seeds, here or on a cluster.

    Parameters
    ----------
    path
        The study, in TOML.
    scheduler
        The address of a Dask scheduler whose workers share this file system.
    """
    failures = cistrix.study(**locals()).failures
    for (data, cause), tasks in failures.groupby(["data", "cause"], sort=False):
        sys.stderr.write(f"cistrix: {len(tasks)} failed for {data}: {cause}\n")
    return int(len(failures) > 0)
