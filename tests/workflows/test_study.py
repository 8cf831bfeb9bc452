import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster
from scipy import stats

import cistrix
from cistrix.binding.contrastive import recipe
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.core.version import VERSION
from cistrix.stats.paired import paired_differences
from cistrix.workflows.study import driver, identity, tasks
from cistrix.workflows.study.identity import task_key
from cistrix.workflows.study.plan import read_plan
from cistrix.workflows.study.tasks import carry_out, read_result

STUDY = """
data = ["sets/*"]
database = "motifs.meme"
methods = ["cnn", "moved"]
shares = [1, 0.5]
seeds = [0, 1, 2]

[method.cnn]
method = "cnn"
epochs = 10

[method.moved]
encoder = "first"
epochs = 10

[encoder.first]
data = "sets/a"
pretrain_epochs = 1

[reference.other]
a = 0.75
"""
TASKS = 2 * 2 * 2 * 3 + 3
UNSTEADY = ["seconds"]
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def project(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    header, *rows = (example / "train.tsv").read_text().splitlines(keepends=True)
    for name, part in (("a", rows[:600]), ("b", rows[600:1200])):
        (folder / "sets" / name).mkdir(parents=True)
        (folder / "sets" / name / "train.tsv").write_text(header + "".join(part))
        shutil.copy(example / "test.tsv", folder / "sets" / name)
    shutil.copy(example / "motifs.meme", folder)
    (folder / "study.toml").write_text(STUDY)
    return folder


@pytest.fixture(scope="module")
def local(project):
    return cistrix.study(project / "study.toml", output=project / "local")


def finished(output):
    return {path: path.stat().st_mtime_ns for path in output.glob("tasks/[!.]*/result.json")}


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(project, output, *options):
    command = ["cistrix", "study", project / "study.toml", "-o", output, *options]
    return subprocess.Popen([sys.executable, "-m", *command], stderr=subprocess.DEVNULL)


def assert_same_results(output, project):
    ours, theirs = (pd.read_table(o / "results.tsv") for o in (output, project / "local"))
    pd.testing.assert_frame_equal(ours.drop(columns=UNSTEADY), theirs.drop(columns=UNSTEADY))


def test_a_task_gives_what_train_and_evaluate_give(project, local):
    assert (local.ran, len(local.results), len(local.failures)) == (TASKS, 25, 0)
    network = cistrix.NetworkOptions(epochs=10)
    options = cistrix.TrainOptions(method="cnn", train_share=0.5, network=network)
    model = cistrix.train(project / "sets/b/train.tsv", options=options, runtime=Runtime(seed=2))
    row = local.results.query("data == 'b' and method == 'cnn' and share == 0.5 and seed == 2")
    assert row["auroc"].item() == cistrix.evaluate(model, project / "sets/b/test.tsv")["auroc"]
    assert set(local.differences["method"]) == {"moved", "other"}


@pytest.mark.usefixtures("study_here")
def test_only_what_changed_runs_and_a_bad_set_fails_alone(project, local, tmp_path, cli):
    moved = shutil.copytree(project, tmp_path / "moved")
    assert cistrix.study(moved / "study.toml", output=moved / "local").ran == 0
    (moved / "sets/<b>ad.tsv").write_text("sequence\tlabel\nACGT\t1\nMKVLE\t0\n")
    (moved / "sets/empty").mkdir()
    (moved / "study.toml").write_text(STUDY.replace("[0, 1, 2]", "[0]"))
    test = moved / "sets/b/test.tsv"
    test.write_text("".join(test.read_text().splitlines(keepends=True)[:-2]))
    before = finished(moved / "local")
    outcome = cli("study", moved / "study.toml", "-o", moved / "local")
    assert outcome.status == 1
    assert "4 failed for <b>ad.tsv" in outcome.stderr
    assert len(finished(moved / "local").items() - before.items()) == 4
    assert set(pd.read_table(moved / "local/failures.tsv")["data"]) == {"<b>ad.tsv", "empty"}
    assert len(pd.read_table(moved / "local/results.tsv")) == 9
    assert "<b>ad" not in (moved / "local/report.html").read_text()


def test_a_local_worker_may_die(project, local, tmp_path):
    client = start(project, tmp_path)
    wait_until(lambda: len(finished(tmp_path)) > 5)
    children = psutil.Process(client.pid).children()
    max(children, key=lambda child: child.memory_info().rss).kill()
    assert client.wait() == 0
    assert_same_results(tmp_path, project)


def test_on_a_cluster_a_worker_and_the_client_may_die(project, local, tmp_path):
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        client = start(project, tmp_path, "--scheduler", cluster.scheduler_address)
        wait_until(lambda: len(finished(tmp_path)) > 4)
        psutil.Process(cluster.workers[0].pid).kill()
        wait_until(lambda: len(finished(tmp_path)) > 7)
        client.kill()
        assert client.wait() == -signal.SIGKILL
        before = finished(tmp_path)
        assert not (tmp_path / "results.tsv").exists()
        result = cistrix.study(
            project / "study.toml", output=tmp_path, scheduler=cluster.scheduler_address
        )
    assert 0 < result.ran <= TASKS - len(before)
    assert before.items() <= finished(tmp_path).items()
    assert_same_results(tmp_path, project)


@pytest.mark.parametrize("job", ["discover", "run"])
def test_whole_jobs_over_peak_files(example, tmp_path, job, study_here):
    text = f"job = '{job}'\ndata = ['{example}/*.narrowPeak']\ngenome = '{example}/genome.fa'\n"
    text += f"database = '{example}/motifs.meme'\nwindows.max_peaks = 400"
    (tmp_path / "study.toml").write_text(text)
    (row,) = cistrix.study(tmp_path / "study.toml", output=tmp_path / "out").results.itertuples()
    assert "HNF4" in row.first_motif.upper()
    assert (tmp_path / "out" / row.folder / "output/report.html").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data = [", "not valid TOML"),
        ("seeds = [1]", "names no data"),
        ("data = ['nothing*']", "no file or folder matches"),
        ("data = ['*']\nseed = [1]", "unknown key 'seed'"),
        ("data = ['*']\nseeds = ['1']", "seeds in the study must be"),
        ("data = ['*']\njob = 'scan'", "binding or discover or run"),
        ("data = ['*']\nmethods = ['svm']", "method must be one of"),
        ("data = ['*']\nshares = [50]", "at most 1"),
        ("data = ['*']\nbaseline = 'cnn'", "not among the methods"),
        ("data = ['*']\nmethod.x = {method = 'cnn', filters = '64'}", "filters in the method"),
        ("data = ['*']\nmethod.x.encoder = 'y'", "unknown encoder 'y'"),
        ("data = ['*']\nreference.x.y = 0.5", "unknown data set 'y'"),
    ],
)
def test_mistakes_in_the_file_are_named_before_anything_runs(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        cistrix.study(tmp_path / "study.toml", output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_settings_that_a_search_chose_are_listed(project, tmp_path):
    table = '[method.tuned]\nmethod = "cnn"\ntune = true\ntrials = 2\nepochs = 1'
    (project / "tuned.toml").write_text(f'data = ["sets/a"]\ndatabase = "motifs.meme"\n{table}')
    task = read_plan(project / "tuned.toml", Runtime()).cells[0].task
    folder = tmp_path / identity.digest(identity.task_settings(task))
    assert carry_out(task, folder, 1) is None
    scores = read_result(folder)["scores"]
    assert [name for name in scores if name.startswith("tuned_")] == ["tuned_dropout"]
    assert scores["tuned_dropout"] in (0.1, 0.25, 0.5)


def test_a_folder_of_other_things_is_refused(project):
    with pytest.raises(InputError, match="not empty"):
        cistrix.study(project / "study.toml", output=project / "sets")


def test_differences_are_paired_by_data_set():
    auroc = np.random.default_rng(0).random((2, 6, 3))
    index = pd.MultiIndex.from_product([["a", "b"], range(6), range(3)])
    results = pd.DataFrame({"auroc": auroc.ravel(), "share": 1.0}, index)
    results = results.reset_index(names=["method", "data", "seed"])
    (row,) = paired_differences(results, {"a": "a", "b": "a"}).itertuples()
    expected = stats.ttest_rel(*auroc.mean(axis=2)[::-1]).confidence_interval()
    assert (row.low, row.high, row.pairs) == pytest.approx((*expected, 6))


@pytest.mark.parametrize(("version", "auroc"), [(1, 0.470675), (2, 0.7185)])
def test_a_stored_result_still_opens_under_its_key(tmp_path, version, auroc):
    (folder,) = (STORED / f"study-result-v{version}").iterdir()
    assert read_result(folder)["scores"]["auroc"] == pytest.approx(auroc)
    (tmp_path / "study.toml").write_text("data = ['*.toml']\nmethods = ['cnn']\nshares = [0.5]")
    (cell,) = read_plan(tmp_path / "study.toml", Runtime()).cells
    checksum = "076292323196e93338f1fc1d447925f45639549d297c55da11fb6b48fa59359a"
    assert task_key(cell.task, lambda path: checksum) == folder.name.partition("-")[0]


@pytest.fixture
def one_task(example, tmp_path, monkeypatch, study_here):
    """Runs a study of one task in this process, and gives its result and notices."""

    def run():
        monkeypatch.setattr(identity, "_recipes", cache(identity._recipes.__wrapped__))
        result = driver.study(tmp_path / "study.toml", output=tmp_path / "out")
        return result, json.loads((tmp_path / "out/run.json").read_text())["notices"]

    monkeypatch.setitem(tasks._JOBS, "binding", lambda *_: {"auroc": 0.5})
    text = f"data = ['{example}/test.tsv']\nmethods = ['cnn']\nshares = [0.5]"
    (tmp_path / "study.toml").write_text(text)
    return run


def test_a_result_of_an_earlier_release_is_kept_and_run_again(one_task, tmp_path, monkeypatch):
    (old,) = shutil.copytree(STORED / "study-result-v1", tmp_path / "out/tasks").iterdir()
    (old.parent / ".cistrix-study").touch()
    monkeypatch.setattr(driver, "task_key", lambda *_: old.name)
    result, (said,) = one_task()
    assert (result.ran, list(result.results["version"])) == (1, [VERSION])
    assert "1 stored will run again, because cistrix 0.1.0 made them" in said
    assert read_result(old)["scores"]["auroc"] == pytest.approx(0.470675)
    result, notices = one_task()
    assert (result.ran, notices) == (0, [])


@pytest.mark.parametrize(
    "name",
    ["windows.crop", "the ensemble's recipe", "the network's recipe", "the recipe of discovery"],
)
def test_a_changed_default_or_recipe_runs_a_task_again(one_task, monkeypatch, name):
    one_task()
    if name == "windows.crop":
        monkeypatch.setattr(cistrix.WindowOptions.__dataclass_fields__["crop"], "default", True)
        monkeypatch.setitem(cistrix.WindowOptions.__init__.__kwdefaults__, "crop", True)
    elif name == "the ensemble's recipe":
        monkeypatch.setattr(identity, "EnsembleRecipe", partial(identity.EnsembleRecipe, folds=99))
    elif name == "the network's recipe":
        usual = recipe._validated
        monkeypatch.setattr(recipe, "_validated", lambda *given: usual(*given) | {"epochs": 99})
    else:
        monkeypatch.setattr(identity, "RECIPE", replace(identity.RECIPE, widest=99))
    result, (said,) = one_task()
    assert (result.ran, len(result.failures)) == (1, 0)
    assert f"these settings have changed: {name}." in said


def test_a_worker_of_another_release_stores_nothing(tmp_path, monkeypatch):
    (tmp_path / "study.toml").write_text("data = ['*.toml']")
    (cell,) = read_plan(tmp_path / "study.toml", Runtime()).cells
    folder = driver._Store(tmp_path).place(cell.task)
    monkeypatch.setattr(identity, "VERSION", "9.9")
    assert "is not the one that started" in carry_out(cell.task, folder, 1)
    assert not folder.exists()


def test_a_study_follows_chosen_motifs_and_a_folder_of_chromosomes(tmp_path):
    (tmp_path / "chroms").mkdir()
    (tmp_path / "peaks.bed").write_text("a\t1\t2\n")

    def key(choice, motifs="first", chromosome="ACGT"):
        (tmp_path / "own.meme").write_text(motifs)
        (tmp_path / "chroms/a.fa").write_text(f">a\n{chromosome}\n")
        (tmp_path / "study.toml").write_text(
            f'job = "discover"\ndata = ["peaks.bed"]\ngenome = "chroms"\n'
            f'database = "own.meme:{choice}"\n'
        )
        (cell,) = read_plan(tmp_path / "study.toml", Runtime()).cells
        return task_key(cell.task, Path.read_text)

    assert len({key("A"), key("A"), key("B"), key("A", "second"), key("A", chromosome="T")}) == 4
