"""Runs what is missing of a study, and sums up all of it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from cistrix.core.atomic import check_output_folder
from cistrix.core.errors import InputError
from cistrix.core.ledger import notice, recording, used
from cistrix.core.progress import notebook_progress, stage, track
from cistrix.core.runtime import Runtime
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.report.page import fragment
from cistrix.report.study import study_conclusions, study_sections
from cistrix.stats.paired import paired_differences
from cistrix.workflows.job import folder_job
from cistrix.workflows.record import file_checksum
from cistrix.workflows.study.identity import Task, changes, digest, task_key, task_settings
from cistrix.workflows.study.plan import Plan, read_plan
from cistrix.workflows.study.tasks import OUTPUT, explain_failure, read_result
from cistrix.workflows.study.workers import Runner, workers

_TASKS, _MARKER = "tasks", ".cistrix-study"
_CELL = ["data", "method", "share", "seed"]


@dataclass(frozen=True, eq=False)
class StudyResult:
    """The tables of a study.

    Attributes:
        results: The content of `results.tsv`.
        differences: The content of `differences.tsv`.
        failures: The content of `failures.tsv`.
        ran: How many tasks this call had to run.
    """

    results: pd.DataFrame
    differences: pd.DataFrame
    failures: pd.DataFrame
    ran: int

    def _repr_html_(self) -> str:
        tables = self.results, self.differences, self.failures
        return fragment(study_conclusions(*tables), study_sections(*tables))


def study(
    path: FilePath,
    *,
    output: FilePath,
    scheduler: str | None = None,
    force: bool = False,
    runtime: Runtime = Runtime(),
) -> StudyResult:
    """Run the study that a TOML file describes.

    A task that fails raises nothing: it is listed in `failures`, and tried again by the next call.

    Args:
        path: The study file.
        output: The folder of the study. Results in it are reused if this release made them with
            the same settings. Others stay there, and their tasks run again.
        scheduler: The address of a Dask scheduler; without one, tasks run in local processes.
        force: Replace what cistrix wrote to `output` before.
        runtime: The seed, threads and device.

    Returns:
        The tables of results, paired differences and failures.
    """
    arguments = locals() | {"force": True}  # The folder is checked below, and then holds tasks.
    plan = read_plan(path, runtime)
    store = _Store(Path(output).resolve() / _TASKS)
    check_output_folder(output, force=force or (store.folder / _MARKER).exists())
    runtime.apply()
    with notebook_progress(), workers(scheduler) as runner, recording() as ledger:
        store.folder.mkdir(parents=True, exist_ok=True)
        (store.folder / _MARKER).touch()
        tasks = [cell.task for cell in plan.cells]
        ran = store.complete([task.after for task in tasks if task.after], runner, "Encoders")
        ran += store.complete(tasks, runner, "Tasks")
    results, failures = _tables(plan, store)
    result = StudyResult(
        results, paired_differences(results, plan.baselines, plan.metric), failures, ran
    )
    with folder_job("study", arguments) as job:
        assert job.folder is not None
        for file in (path, *store.checksums):
            used(file)
        job.ledger.notices += ledger.notices
        for name in ("results", "differences", "failures"):
            write_table(getattr(result, name), job.folder / f"{name}.tsv")
        tables = results, result.differences, failures
        job.write_report(Path(path).name, study_conclusions(*tables), study_sections(*tables))
    return result


class _Store:
    """The folder of finished tasks, and why the others failed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.causes: dict[Task, str] = {}
        self.checksums: dict[Path, str | None] = {}

    def _checksum(self, path: Path) -> str | None:
        if path not in self.checksums:
            self.checksums[path] = file_checksum(path)
        return self.checksums[path]

    def place(self, task: Task) -> Path:
        return self.folder / f"{task_key(task, self._checksum)}-{digest(task_settings(task))}"

    def complete(self, tasks: list[Task], runner: Runner, noun: str) -> int:
        """Run the tasks that have no result; return how many were run."""
        wanted: dict[Path, list[Task]] = {}
        for task in tasks:
            try:
                if task.after in self.causes:
                    raise InputError(f"its encoder failed: {self.causes[task.after]}")
                wanted.setdefault(self.place(task), []).append(task)
            except (InputError, OSError) as error:
                self.causes[task] = explain_failure(error)
        missing = {at: self._ready(same[0]) for at, same in wanted.items() if not at.exists()}
        if wanted:
            stage(f"{noun}: {len(missing):,} to run, {len(wanted) - len(missing):,} stored")
        self._explain_reruns(missing, noun)
        for done, (at, cause) in enumerate(track(runner(missing), noun, len(missing)), 1):
            stage(f"{done}/{len(missing)} {missing[at].data.name}: {cause or 'done'}")
            if cause:
                self.causes |= dict.fromkeys(wanted[at], cause)
        return len(missing)

    def _explain_reruns(self, missing: dict[Path, Task], noun: str) -> None:
        """Say why tasks run although a result is stored under their key."""
        by_age = sorted(self.folder.glob("[!.]*"), key=lambda folder: folder.stat().st_mtime_ns)
        latest = {folder.name.partition("-")[0]: folder for folder in by_age}
        reasons: Counter[str] = Counter()
        for at, task in missing.items():
            if earlier := latest.get(at.name.partition("-")[0]):
                with suppress(InputError):
                    reasons[changes(read_result(earlier)["settings"], task_settings(task))] += 1
        for reason, number in reasons.items():
            notice(
                f"{noun}: {number:,} stored will run again, because {reason}. "
                f"The earlier results stay in {self.folder}."
            )

    def _ready(self, task: Task) -> Task:
        if task.after is None:
            return task
        return replace(task, options=replace(task.options, encoder=self.place(task.after) / OUTPUT))


def _tables(plan: Plan, store: _Store) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each finished task and reference figure; one for each failure."""
    rows: list[dict[str, Any]] = []
    failures = []
    for cell in plan.cells:
        which = (cell.data, cell.method, cell.share, cell.task.runtime.seed)
        if cell.task in store.causes:
            failures.append((*which, store.causes[cell.task]))
            continue
        folder = store.place(cell.task)
        try:
            stored = read_result(folder)
        except InputError as error:
            failures.append((*which, f"{error.path}: {error.cause}. Remove it to run it again."))
            continue
        dropped = [f"{number} {what}" for what, number in stored["dropped"].items()]
        rows.append(
            {
                **dict(zip(_CELL, which, strict=True)),
                **stored["scores"],
                "seconds": stored["seconds"],
                "version": stored["version"],
                "folder": f"{_TASKS}/{folder.name}",
                "notes": "; ".join([*dropped, *stored["notices"]]),
            }
        )
    for tool, scores in plan.reference.items():
        rows += [
            {"data": k, "method": tool, "share": 1.0, plan.metric: v} for k, v in scores.items()
        ]
    results = pd.DataFrame(
        rows, columns=list(dict.fromkeys([*_CELL, *(k for r in rows for k in r)]))
    )
    counts = {name: "Int64" for name in results if name == "seed" or "_rows" in name}
    return results.astype(counts), pd.DataFrame(failures, columns=[*_CELL, "cause"])
