"""``cistrix study``."""

import sys
from pathlib import Path

from cistrix.cli.parameters import Force, OutputFolder, RuntimeOptions
from cistrix.core.runtime import Runtime


def study(
    file: Path,
    /,
    *,
    output: OutputFolder,
    scheduler: str | None = None,
    force: Force = False,
    runtime: RuntimeOptions = Runtime(),
) -> int:
    """Run data sets x methods x training shares x seeds. A second call does only what is missing.

    Parameters
    ----------
    file
        The study, in TOML.
    scheduler
        The address of a Dask scheduler whose workers share this file system.
    """
    from cistrix.workflows.study.driver import study

    failures = study(
        file, output=output, scheduler=scheduler, force=force, runtime=runtime
    ).failures
    for (data, cause), tasks in failures.groupby(["data", "cause"], sort=False):
        sys.stderr.write(f"cistrix: {len(tasks)} failed for {data}: {cause}\n")
    return int(len(failures) > 0)
