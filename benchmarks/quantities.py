"""Models of measured activity beside LS-GKM's regression, on the sets in CISTRIX_DATA/activity.

Every time is the CPU time of whole processes on one thread. gkmtrain-svr takes ten minutes for each
of its two settings on 7,000 rows of HepG2, so it runs only when asked.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import cistrix
from benchmarks.binding import ON_CPU, ONE_THREAD, as_fasta
from benchmarks.harness import measure_command, measure_process, peer, print_table, real_data
from cistrix.stats.correlation import pearson


def sample(path: Path, rows: int | None, work: Path) -> Path:
    table = pd.read_table(path)
    table = table.sample(rows, random_state=0) if rows else table
    table.to_csv(work / path.stem, sep="\t", index=False)
    return work / path.stem


def ensemble(train: Path, test: Path, model: Path) -> list[object]:
    options = "--target", "activity", "-o", model, "--force", *ON_CPU
    training = measure_command("train", train, *options, env=ONE_THREAD)
    scores = train.with_name("metrics.json")
    testing = measure_command("evaluate", model, test, "-o", scores, *ON_CPU, env=ONE_THREAD)
    metrics = json.loads(scores.read_text())
    simple = max(each.get("pearson", 0) for each in metrics["baselines"].values())
    return ["cistrix", f"{metrics['pearson']:.4f}", simple, training.cpu, testing.cpu]


def lsgkm(train: Path, test: Path, cost: float) -> list[object]:
    work, tested = train.parent, pd.read_table(test)
    pairs = pd.read_table(train)[["sequence", "activity"]]
    pairs.to_csv(work / "pairs.tsv", sep="\t", index=False, header=False)
    settings = "-m", 4000, "-c", cost
    training = measure_process("gkmtrain-svr", *settings, work / "pairs.tsv", work / "svr")
    fasta = as_fasta(cistrix.Sequences.from_strings(tested.sequence), work / "test.fa")
    testing = measure_process("gkmpredict", fasta, work / "svr.model.txt", work / "scores.tsv")
    r = pearson(np.loadtxt(work / "scores.tsv", usecols=1), tested.activity)
    return [f"gkmtrain-svr -c {cost:g}", f"{r:.4f}", "", training.cpu, testing.cpu]


def comparison(given: argparse.Namespace) -> Iterator[list[object]]:
    costs = given.lsgkm if given.lsgkm and peer("gkmtrain-svr") else []
    for folder in sorted((real_data() / "activity").glob(given.sets)):
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            train = sample(folder / "train.tsv.gz", given.rows, work)
            test = sample(folder / "test.tsv.gz", given.test_rows, work)
            yield [folder.name, *ensemble(train, test, (given.models or work) / folder.name)]
            yield from ([folder.name, *lsgkm(train, test, cost)] for cost in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default="*", help="a glob, such as HepG2")
    parser.add_argument("--rows", type=int, help="train on so many random rows")
    parser.add_argument("--test-rows", type=int, help="test on so many random rows")
    parser.add_argument("--lsgkm", type=float, nargs="+", metavar="C", help="its default is 0.1")
    parser.add_argument("--models", type=Path, help="a folder that keeps the models")
    columns = ["Set", "Tool", "Pearson r", "Best baseline", "Train CPU s", "Test CPU s"]
    print_table(columns, comparison(parser.parse_args()))


if __name__ == "__main__":
    main()
