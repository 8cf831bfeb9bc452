"""Occupancy of JASPAR's motif of each factor in CISTRIX_DATA/factors.

python -m benchmarks.occupancy                  the default model beside two that learn from less
python -m benchmarks.occupancy --sets FOLDER    write the matched sets that studies/ reads
python -m benchmarks.occupancy --lsgkm FOLDER   LS-GKM on those sets (six minutes)
python -m benchmarks.occupancy --scale 3000     time and memory on a simulated genome of so many Mb
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cistrix
from benchmarks.binding import ON_CPU, ONE_THREAD, lsgkm
from benchmarks.harness import measure_command, peer, print_table, real_data
from cistrix.binding.fitting import fit_model
from cistrix.binding.occupancy.sets import TEST_FOLD
from cistrix.binding.occupancy.task import OccupancyTask
from cistrix.binding.prior import Prior
from cistrix.core.ledger import silence
from cistrix.datasets.related import with_groups
from cistrix.dna.sequences import decode
from cistrix.io.motifs.reader import load_motif
from cistrix.stats.metrics import auprc, auroc
from cistrix.workflows.occupancy import pose_task, write_sets

FEWEST_BOUND = 200
RUNTIME = cistrix.Runtime(threads=1, device="cpu")
Row = list[object]


def tasks(factors: list[str]) -> Iterator[tuple[str, OccupancyTask, Prior]]:
    """Those of the factors, or of all, that have enough bound sites."""
    RUNTIME.apply()
    genome = cistrix.open_genome(real_data() / "genomes/GRCh37_chr20_chrX.fa.gz")
    for peaks in sorted((real_data() / "factors").iterdir()):
        name, factor = peaks.name.partition(".")[0], peaks.name.partition("_")[0]
        if factors and factor not in factors:
            continue
        try:
            with silence():
                given = f"jaspar:{factor}", cistrix.OccupancyOptions(), "auto"
                task, database = pose_task(peaks, genome, *given, RUNTIME)
        except cistrix.InputError:
            continue
        if task.sites.bound.sum() >= FEWEST_BOUND:
            yield name, task, Prior(database)


def sets(factors: list[str], folder: Path) -> Iterator[Row]:
    for name, task, _ in tasks(factors):
        (folder / name).mkdir(parents=True)
        write_sets(task, folder / name)
        sites, matched = task.sites, task.sets
        yield [
            name,
            task.motif.id,
            len(sites),
            sites.bound.sum(),
            *map(len, (matched.train, matched.test)),
        ]


def comparison(factors: list[str], fold: int) -> Iterator[Row]:
    """Each model learns outside one fold, and is scored within it."""
    table = []
    for name, task, prior in tasks(factors):
        sites, rng = task.sites, RUNTIME.rng("occupancy rows")
        matched = np.r_[task.sets.train, task.sets.test]
        rows = np.flatnonzero((task.folds.of(sites.places) == fold) & (sites.bound | sites.unbound))
        held, is_matched, scores = sites.data(rows), np.isin(rows, matched), [sites.score[rows]]
        for data in (with_groups(sites.data(matched)), with_groups(task.peaks), task.rows(rng)):
            with silence():
                training = task.apart_from(fold, data, rng)
                model = fit_model(training, prior, runtime=RUNTIME, motifs=[task.motif])
            scores.append(model.logits(held.sequences))
        areas = [auroc(held.labels[is_matched], each[is_matched]) for each in scores[1:]]
        table.append([*areas, *(auprc(held.labels, each) for each in scores)])
        yield [name, *(f"{value:.3f}" for value in table[-1])]
    yield ["Mean", *(f"{value:.3f}" for value in np.mean(table, axis=0))]


def lsgkm_rows(folder: Path) -> Iterator[Row]:
    for data in sorted(folder.iterdir()):
        with tempfile.TemporaryDirectory() as work:
            train, predict, scores = lsgkm(data, Path(work))
        labels = cistrix.load_labelled(data / "test.tsv").labels
        yield [data.name, f"{auroc(labels, scores):.4f}", train.cpu + predict.cpu]


def scale(megabases: int, peaks: int) -> Iterator[Row]:
    """Random DNA in 25 chromosomes, with twice as many planted CTCF sites as peaks on them."""
    rng, motif = np.random.default_rng(0), load_motif("jaspar:MA0139.2")
    length, planted = megabases * 40_000, 2 * peaks // 25
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        with (work / "genome.fa").open("w") as genome, (work / "peaks.bed").open("w") as bed:
            for number in range(25):
                codes = rng.integers(4, size=length, dtype=np.uint8)
                starts = 1000 * rng.choice(np.arange(1, length // 1000 - 1), planted, replace=False)
                draws = rng.random((planted, motif.width, 1))
                words = (draws > motif.probabilities.cumsum(axis=1)[:, :3]).sum(axis=2)
                codes[starts[:, None] + np.arange(motif.width)] = words
                genome.write(f">chr{number}\n{decode(codes)}\n")
                bed.writelines(f"chr{number}\t{at - 43}\t{at + 58}\n" for at in starts[::2])
        given = work / "peaks.bed", "--genome", work / "genome.fa", "--motif", "jaspar:MA0139.2"
        timing = measure_command("occupancy", *given, "-o", work / "out", *ON_CPU, env=ONE_THREAD)
        with (work / "out/sites.tsv").open() as sites:
            yield [megabases, peaks, sum(1 for _ in sites) - 1, timing.cpu, timing.megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--factors", nargs="+", default=[], help="such as CTCF; all if not given")
    parser.add_argument("--fold", type=int, default=TEST_FOLD, help="1 to 4 are for validation")
    parser.add_argument("--sets", type=Path, metavar="FOLDER")
    parser.add_argument("--lsgkm", type=Path, metavar="FOLDER")
    parser.add_argument("--scale", type=int, metavar="MEGABASES")
    parser.add_argument("--peaks", type=int, default=30_000, help="for --scale")
    arguments = parser.parse_args()
    if arguments.sets:
        columns = ["Set", "Motif", "Sites", "Bound", "Training rows", "Test rows"]
        print_table(columns, sets(arguments.factors, arguments.sets))
    elif arguments.lsgkm:
        if peer("gkmtrain") and peer("gkmpredict"):
            print_table(["Set", "AUROC", "CPU s"], lsgkm_rows(arguments.lsgkm))
    elif arguments.scale:
        columns = ["Mb", "Peaks", "Sites", "CPU s", "Peak MB"]
        print_table(columns, scale(arguments.scale, arguments.peaks))
    else:
        models = "matched", "peaks", "default"
        columns = [*(f"AUROC, {m}" for m in models), *(f"AP, {m}" for m in ("score", *models))]
        print_table(["Set", *columns], comparison(arguments.factors, arguments.fold))


if __name__ == "__main__":
    main()
