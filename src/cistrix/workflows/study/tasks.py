"""How one task of a study is carried out, and how its result is stored."""

import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from cistrix.core.atomic import output_folder
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.core.version import VERSION
from cistrix.dna.labelled import Labelled
from cistrix.io.store import read_store, write_store
from cistrix.workflows.study.identity import Task, digest, task_settings

_STEM, _KIND, _VERSION = "result", "study result", 2
OUTPUT = "output"
"""The folder, within a task's, of whatever its job writes."""

Scores = dict[str, Any]
_SCORES = "accuracy", "precision", "recall", "f1", "auroc", "auprc", "pearson", "spearman", "rmse"


def read_result(folder: Path) -> dict[str, Any]:
    """A result's ``scores``, ``seconds``, ``version``, ``settings``, ``dropped``, ``notices``."""
    header = read_store(folder, _STEM, _KIND, _VERSION)[0]
    return {"settings": {"version": header["version"]}} | header  # Format 1 has no settings.


def carry_out(task: Task, folder: Path, threads: int) -> str | None:
    """Store the task's result in ``folder``, whole. Return why that failed, if it did."""
    from threadpoolctl import threadpool_limits

    settings = task_settings(task)
    if not folder.name.endswith(digest(settings)):
        return f"the worker's cistrix ({VERSION}) is not the one that started the study"
    task = replace(task, runtime=replace(task.runtime, threads=threads))
    task.runtime.apply()
    try:
        with output_folder(folder) as staging, recording() as ledger, threadpool_limits(threads):
            start = time.perf_counter()
            scores = _JOBS[task.job](task, staging / OUTPUT)
            header = {
                "job": task.job,
                "data": task.data.name,
                "options": task.options,
                "windows": task.windows,
                "seed": task.runtime.seed,
                "scores": scores,
                "seconds": time.perf_counter() - start,
                "version": VERSION,
                "settings": settings,
                "dropped": dict(ledger.counts),
                "notices": ledger.notices,
            }
            write_store(staging, _STEM, _KIND, _VERSION, header, {})
    except Exception as error:  # Whatever goes wrong, it must not stop the other tasks.
        if not folder.exists():  # Otherwise another process stored the same result first.
            return explain_failure(error)
    return None


def explain_failure(error: BaseException) -> str:
    """The cause on one line."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(re.sub(r"(?<![.:])\n", ". ", text.strip()).split())


def _arguments(task: Task) -> dict[str, Any]:
    return {"genome": task.genome, "windows": task.windows, "runtime": task.runtime}


def _binding(task: Task, output: Path) -> Scores:
    from cistrix.binding.performance import score_model
    from cistrix.workflows.load import load_for_training, load_labelled
    from cistrix.workflows.train import fit_or_hold_out

    target = task.options.target
    training, *others = task.files()
    data = load_for_training(training, options=task.options, **_arguments(task))
    test = [load_labelled(file, target=target, **_arguments(task)) for file in others]
    if target is not None:
        return _quantity(task, data, test)
    model, held = fit_or_hold_out(data, task.genome, task.options, task.runtime, hold_out=not test)
    performance = held or score_model(model, test[0], task.runtime)
    return _model_scores(performance.metrics(), model.rows) | _tuned_settings(model.scorer)


def _tuned_settings(scorer: Any) -> Scores:
    """The settings that a search chose, if there was one."""
    training = getattr(scorer, "training", {})
    searched = training["trials"][0] if "trials" in training else {}
    return {
        f"tuned_{name}": value
        for name, value in training.get("recipe", {}).items()
        if name in searched
    }


def _quantity(task: Task, data: Labelled, test: list[Labelled]) -> Scores:
    from cistrix.binding.quantity_scores import score_quantity
    from cistrix.datasets.splits import split_test
    from cistrix.workflows.train import fit_or_hold_out

    if not test:
        split = split_test(data, task.runtime.rng("test split"))
        data, test = data.take(split.train), [data.take(split.test)]
    model, _ = fit_or_hold_out(data, task.genome, task.options, task.runtime, hold_out=False)
    return _model_scores(score_quantity(model, test[0]).metrics(), model.rows)


def _pretrain(task: Task, output: Path) -> Scores:
    from cistrix.workflows.pretrain import pretrain

    pretrain(task.files()[0], output=output, options=task.options, **_arguments(task))
    return {}


def _discover(task: Task, output: Path) -> Scores:
    from cistrix.workflows.discover import discover

    settings = {"database": task.database, "options": task.options, **_arguments(task)}
    return _motif_scores(discover(task.files()[0], output=output, **settings))


def _run(task: Task, output: Path) -> Scores:
    from cistrix.workflows.run import run

    result = run(task.files()[0], output=output, options=task.options, **_arguments(task))
    return _model_scores(result.metrics, result.model.rows) | _motif_scores(result.discovery)


def _model_scores(metrics: dict[str, Any], rows: int) -> Scores:
    main, baselines = "pearson" if "pearson" in metrics else "auroc", metrics["baselines"].items()
    return {
        **{name: metrics[name] for name in _SCORES if name in metrics},
        **{
            f"{name}_{k}": v
            for name, each in baselines
            for k, v in each.items()
            if k in (main, "rmse")
        },
        "train_rows": rows,
        "test_rows": metrics["rows"],
        "test_rows_seen": sum(metrics["seen_in_training"].values()),
        "underpowered": metrics["underpowered"],
    }


def _motif_scores(discovery: Any) -> Scores:
    first = discovery.families[0]
    return {
        "significant_motifs": sum(family.significant for family in discovery.families),
        "first_motif": first.motif.name,
        "consensus": first.motif.consensus,
        "log10_p_value": first.log10_p,
        "support": first.support,
        "central": first.central,
    }


_JOBS = {"binding": _binding, "pretrain": _pretrain, "discover": _discover, "run": _run}
