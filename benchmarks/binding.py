"""The default binding model beside LS-GKM and gkmsvm-lite, on the sets in CISTRIX_DATA/binding.

Every time is the CPU time of whole processes on one thread. LS-GKM takes half a minute on a small
set and 5 to 20 minutes on a large one, so the peers run only when asked.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import cistrix
from benchmarks.harness import (
    Timing,
    measure_command,
    measure_process,
    peer,
    print_table,
    real_data,
)
from cistrix.binding.ensemble.fit import cross_fit
from cistrix.binding.ensemble.recipe import EnsembleRecipe, MemberRecipe
from cistrix.core.runtime import Runtime
from cistrix.core.threads import available_cores
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.io.fasta import write_fasta
from cistrix.io.motifs.jaspar import load_jaspar
from cistrix.stats.metrics import auroc
from cistrix.workflows.load import load_labelled

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
ON_CPU = ("--threads", 1, "--device", "cpu")
Tool = Callable[[Path, Path], tuple[Timing, Timing, np.ndarray]]


def part(folder: Path, name: str) -> Path:
    return next(folder.glob(f"{name}.*"))


def as_fasta(sequences: Sequences, path: Path) -> Path:
    with path.open("w") as stream:
        write_fasta(Sequences.from_strings(sequences.strings()), stream)
    return path


def peer_inputs(folder: Path, work: Path) -> tuple[Path, Path, Path]:
    train, test = (load_labelled(part(folder, name)) for name in ("train", "test"))
    return (
        as_fasta(train.positives, work / "bound.fa"),
        as_fasta(train.negatives, work / "unbound.fa"),
        as_fasta(test.sequences, work / "test.fa"),
    )


def ensemble(folder: Path, work: Path) -> tuple[Timing, Timing, np.ndarray]:
    model, out = work / "model", work / "scores.tsv"
    train = measure_command("train", part(folder, "train"), "-o", model, *ON_CPU, env=ONE_THREAD)
    test = part(folder, "test")
    predict = measure_command("predict", model, test, "-o", out, *ON_CPU, env=ONE_THREAD)
    return train, predict, logit(pd.read_table(out)["probability"].to_numpy().clip(1e-6, 1 - 1e-6))


def lsgkm(folder: Path, work: Path) -> tuple[Timing, Timing, np.ndarray]:
    bound, unbound, test = peer_inputs(folder, work)
    train = measure_process("gkmtrain", "-m", 4000, bound, unbound, work / "gkm")
    predict = measure_process("gkmpredict", test, work / "gkm.model.txt", work / "scores.tsv")
    return train, predict, np.loadtxt(work / "scores.tsv", usecols=1)


def gkmsvm_lite(folder: Path, work: Path) -> tuple[Timing, Timing, np.ndarray]:
    bound, unbound, test = peer_inputs(folder, work)
    model, out = work / "gkm.npz", work / "scores.tsv"
    train = measure_process(
        "gkmsvm", "train", "-p", bound, "-n", unbound, "-o", model, env=ONE_THREAD
    )
    predict = measure_process(
        "gkmsvm", "predict", "-m", model, "-i", test, "-o", out, env=ONE_THREAD
    )
    return train, predict, pd.read_table(out).iloc[:, -1].to_numpy()


TOOLS: dict[str, tuple[Tool, str]] = {
    "cistrix": (ensemble, sys.executable),
    "lsgkm": (lsgkm, "gkmtrain"),
    "gkmsvm-lite": (gkmsvm_lite, "gkmsvm"),
}


def comparison(folders: list[Path], tools: list[str]) -> Iterator[list[object]]:
    for folder in folders:
        labels = load_labelled(part(folder, "test")).labels
        for name in tools:
            with tempfile.TemporaryDirectory() as work:
                train, predict, scores = TOOLS[name][0](folder, Path(work))
            score = f"{auroc(labels, scores):.4f}"
            # Scores that are calibrated log-odds have a slope of one.
            slope = LogisticRegression(C=1e6).fit(scores[:, None], labels).coef_.item()
            yield [folder.name, name, score, slope, train.cpu, predict.cpu, train.megabytes]


def ablation(folders: list[Path]) -> Iterator[list[object]]:
    """Out-of-fold AUROC inside the training files, as the parts are added one by one."""
    full = EnsembleRecipe(blend_rows=sys.maxsize)
    machine = replace(full, networks=MemberRecipe(widths=()))
    unplaced = replace(machine, central_variances={})
    with_motifs = replace(unplaced, composition_variance=0)
    words = replace(with_motifs, motif_variance=0)
    for folder in folders:
        data = load_labelled(part(folder, "train"))
        steps = [
            cross_fit(data, load_jaspar(), Runtime(), recipe=r)
            for r in (words, with_motifs, unplaced, full)
        ]
        *earlier, last = steps
        logits = [fit.machine_logits for fit in earlier]
        logits += [last.machine_logits, last.logits, last.network_logits]
        yield [folder.name, *(f"{auroc(data.labels, values):.4f}" for values in logits)]


def scale(rows: int) -> Iterator[list[object]]:
    """Train and predict on simulated sequences of 101 bp, half of them with a planted word."""
    rng = np.random.default_rng(0)
    matrix, labels = rng.integers(4, size=(rows, 101)), np.arange(rows) % 2
    bound, word = np.flatnonzero(labels)[:, None], rng.integers(4, size=9)
    sites = rng.integers(101 - len(word), size=bound.shape) + np.arange(len(word))
    matrix[bound, sites] = np.where(rng.random(sites.shape) < 0.85, word, matrix[bound, sites])
    with tempfile.TemporaryDirectory() as work:
        table, model = Path(work) / "train.csv", Path(work) / "model"
        frame = pd.DataFrame({"sequence": Sequences.from_matrix(matrix).strings(), "label": labels})
        frame.to_csv(table, index=False)
        for command in (("train", table, "-o", model), ("predict", model, table)):
            timing = measure_command(*command, *ON_CPU, env=ONE_THREAD)
            yield [command[0], rows, timing.cpu, rows / timing.cpu, timing.megabytes]


def speed(folders: list[Path], others: list[Path]) -> Iterator[list[object]]:
    """`train` on one core and on more, here and in other versions, after a run to fill caches."""
    cores = available_cores()
    counts = sorted({min(2**power, cores) for power in range(5)})
    for source in (Path(cistrix.__file__).parents[1], *(path.resolve() for path in others)):
        with tempfile.TemporaryDirectory() as work:

            def train(
                folder: Path, threads: int, source: Path = source, work: str = work
            ) -> Timing:
                options = (
                    "-o",
                    Path(work) / "model",
                    "--force",
                    "--device",
                    "cpu",
                    "--threads",
                    threads,
                )
                caches = {"PYTHONPATH": str(source), "CISTRIX_CACHE": work, "NUMBA_CACHE_DIR": ""}
                return measure_command("train", part(folder, "train"), *options, env=caches)

            yield [source, f"{folders[0].name}, empty caches", cores, *train(folders[0], cores)]
            for folder, threads in product(folders, counts):
                yield [source, folder.name, threads, *train(folder, threads)]


def rates(folders: list[Path], with_lsgkm: bool) -> Iterator[list[object]]:
    """Prediction speed. The ensemble's size is fixed, so 500 rows are enough to train it."""
    for folder in folders:
        train, test = (load_labelled(part(folder, name)) for name in ("train", "test"))
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            cistrix.train(train.take(np.arange(500))).save(work / "model")
            for rows, split in ((len(test), "test"), (len(train), "train")):
                command = ("predict", work / "model", part(folder, split), *ON_CPU)
                seconds = measure_command(*command, env=ONE_THREAD).cpu
                yield [folder.name, "cistrix, whole process", rows, rows / seconds]
            if with_lsgkm:
                yield [folder.name, "gkmpredict, after loading", 100, lsgkm_rate(train, test, work)]


def lsgkm_rate(train: Labelled, test: Labelled, work: Path) -> float:
    """Rows a second with a quarter of the training rows standing in for the support vectors.

    gkmpredict adds the vectors into one tree of words, so their number hardly changes its speed.
    """
    first, more = (as_fasta(test.sequences.take(slice(n)), work / f"{n}.fa") for n in (1, 101))
    measure_process("gkmtrain", first, more, work / "gkm")
    model, vectors = work / "gkm.model.txt", train.sequences.strings()[::4]
    header = model.read_text().partition("SV\n")[0]
    header = re.sub(r"total_sv.*", f"total_sv {len(vectors)}", header)
    header = re.sub(r"nr_sv.*", f"nr_sv {len(vectors)} 0", header)
    model.write_text(header + "SV\n" + "".join(f"1 {text}\n" for text in vectors))
    one, all_ = (measure_process("gkmpredict", f, model, work / "out").cpu for f in (first, more))
    return 100 / (all_ - one)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default="small/*", help="a glob, such as large/* or small/fox")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=["cistrix"])
    parser.add_argument("--ablation", action="store_true", help="show what each part adds")
    parser.add_argument("--rates", action="store_true", help="compare prediction speeds")
    parser.add_argument("--scale", type=int, metavar="ROWS", help="use simulated sequences")
    parser.add_argument("--speed", nargs="+", metavar="SET", help="time these on more cores")
    parser.add_argument("--against", type=Path, nargs="+", default=[], help="other src folders")
    arguments = parser.parse_args()
    if arguments.scale:
        print_table(["Command", "Rows", "CPU s", "Rows/s", "Peak MB"], scale(arguments.scale))
        return
    if arguments.speed:
        folders = [real_data() / "binding" / name for name in arguments.speed]
        columns = ["Version", "Set", "Threads", "Seconds", "CPU s", "Peak MB"]
        print_table(columns, speed(folders, arguments.against))
        return
    folders = sorted((real_data() / "binding").glob(arguments.sets))
    if arguments.ablation:
        steps = ["Words", "+ motifs", "+ composition", "+ position", "+ networks", "Networks alone"]
        print_table(["Set", *steps], ablation(folders))
        return
    if arguments.rates:
        with_lsgkm = peer("gkmpredict") is not None
        print_table(["Set", "Tool", "Rows", "Rows per CPU second"], rates(folders, with_lsgkm))
        return
    tools = [name for name in arguments.tools if peer(TOOLS[name][1])]
    columns = ["Set", "Tool", "AUROC", "Slope", "Train CPU s", "Predict CPU s", "Train peak MB"]
    print_table(columns, comparison(folders, tools))


if __name__ == "__main__":
    main()
