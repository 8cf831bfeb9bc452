"""Pair models: an epoch of M2 beside plain PyTorch, accuracy on real pairs, and memory at scale."""

import argparse
import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks.harness import measure, measure_command, print_table, real_data
from cistrix.core.runtime import Runtime
from cistrix.dna.sequences import decode
from cistrix.learn.device import resolve_device
from cistrix.pairs.data.pairs import Pairs, RegionStore
from cistrix.pairs.data.splits import validation_fold
from cistrix.pairs.model import pair_trainer
from cistrix.pairs.options import FoldOptions, PairOptions
from cistrix.workflows.pairs.evaluate import evaluate_pairs

SETS = ("hic_loops_GM12878", "chinn_MCF7", "targetfinder_K562", "bengi_GM12878_RNAPII")
GENOME = "genomes/GRCh37_chr20_chrX.fa.gz"


class PlainM2(nn.Module):
    """M2 from torch's own layers."""

    def __init__(self) -> None:
        super().__init__()
        stages = [
            layer
            for before, after in ((5, 64), (64, 128))
            for layer in (
                nn.Conv1d(before, after, 24, 4),
                nn.BatchNorm1d(after),
                nn.ReLU(),
                nn.MaxPool1d(2),
            )
        ]
        dense = [nn.Linear(128, 512), nn.ReLU(), nn.Dropout(), nn.Linear(512, 512)]
        self.encode = nn.Sequential(*stages, nn.AdaptiveAvgPool1d(1), nn.Flatten(), *dense)
        self.head = nn.Sequential(nn.Linear(2048, 256), nn.ReLU(), nn.Dropout(), nn.Linear(256, 1))

    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        e, p = self.encode(first), self.encode(second)
        return self.head(torch.cat([e, p, e - p, e * p], 1))[:, 0]


def random_pairs(n: int, windows: tuple[int, int]) -> Pairs:
    """No region occurs twice, so nothing is gained by encoding each once."""
    rng = np.random.default_rng(0)
    widths = np.tile(windows, n)
    stops = np.cumsum(widths)
    store = RegionStore(rng.integers(0, 4, stops[-1], dtype=np.uint8), stops - widths, stops)
    return Pairs(store, np.arange(2 * n).reshape(n, 2), windows, rng.random(n) < 0.2)


def epoch_row(n: int, windows: tuple[int, int], epochs: int, runtime: Runtime) -> list[object]:
    """Both train on the same pairs and score the same validation pairs after each epoch.

    The one-hot tensors are made before the clock starts; cistrix's time includes its set-up.
    """
    pairs, device = random_pairs(n, windows), resolve_device(runtime.device)
    options = PairOptions(model="m2", epochs=epochs)
    ours = pair_trainer(pairs, [], options, "random", runtime)
    _, train, held = validation_fold(pairs, "random", runtime.rng("pair network"))
    codes = torch.from_numpy(pairs.regions.codes).view(n, 1, -1).to(device)
    one_hot = (codes == torch.arange(5, device=device)[:, None]).float()
    first, second = (side.contiguous() for side in one_hot.split(windows, 2))
    labels = torch.from_numpy(pairs.labels).float().to(device)
    network = PlainM2().to(device)
    optimiser = torch.optim.Adam(network.parameters(), options.learning_rate)

    def plain() -> None:
        torch.set_num_threads(runtime.threads or 1)
        for _ in range(epochs):
            network.train()
            for rows in torch.from_numpy(train).to(device).split(options.batch):
                logits = network(first[rows], second[rows])
                optimiser.zero_grad()
                nn.functional.binary_cross_entropy_with_logits(logits, labels[rows]).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimiser.step()
            network.eval()
            with torch.no_grad():
                parts = torch.from_numpy(held).to(device).split(options.batch)
                torch.cat([network(first[rows], second[rows]) for rows in parts]).cpu()

    runtime.apply()
    runs = plain, lambda: ours(np.arange(n))
    theirs, own = (measure(run, 1, warm=device.type != "cpu").wall / epochs for run in runs)
    where = f"CPU, {runtime.threads} threads" if device.type == "cpu" else "GPU"
    return [n, "{} and {}".format(*windows), where, own, theirs, theirs / own]


def epochs(runtime: Runtime) -> Iterator[list[object]]:
    epoch_row(40, (3_000, 2_000), 1, runtime)  # Loads the kernels.
    for n, windows in ((768, (3_000, 2_000)), (231, (10_000, 10_000))):
        yield epoch_row(n if runtime.device == "cpu" else 6 * n, windows, 8, runtime)


def accuracy(task: tuple[str, str, str, str, int]) -> list[object]:
    name, model, split, device, most_epochs = task
    result = evaluate_pairs(
        real_data() / "pairs" / f"{name}.tsv.gz",
        genome=real_data() / GENOME,
        options=PairOptions() if model == "motif" else PairOptions(model=model, epochs=most_epochs),
        folding=FoldOptions(split=split),
        runtime=Runtime(device=device),
    )
    scores = result.summary.set_index("model")
    folds = result.folds[result.folds["model"] == model]
    each = ", ".join(f"{fold.fold} {fold.auroc:.3f}" for fold in folds.itertuples())
    own = scores.loc[model, ["auroc", "auprc", "positive_share"]]
    return [name, model, result.split, each, *own, *scores["auroc"].iloc[1:]]


def simulate_large(folder: Path, pairs: int, chromosomes: int = 20) -> None:
    """Point anchors 10,000 bases apart: no two windows overlap, which is the worst case."""
    rng, each = np.random.default_rng(0), pairs // chromosomes
    with (folder / "genome.fa").open("w") as genome, (folder / "pairs.tsv").open("w") as table:
        for number in range(chromosomes):
            genome.write(f">c{number}\n")
            for _ in range(each):
                genome.write(decode(rng.integers(0, 4, 20_000, dtype=np.uint8)) + "\n")
            for left in range(5_000, 20_000 * each, 20_000):
                ends = (f"c{number}\t{at}\t{at}" for at in (left, left + 10_000))
                table.write("\t".join([*ends, str(int(rng.random() < 0.2))]) + "\n")


def memory(pairs: int, models: list[str], device: str) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate_large(folder, pairs)
        for model in models:
            timing = measure_command(
                *("pairs", "train", folder / "pairs.tsv", "--genome", folder / "genome.fa"),
                *("--model", model, "--epochs", 1, "--device", device, "-o", folder / model),
                *("--first-window", 10_000, "--second-window", 10_000),
            )
            yield [model, pairs, timing.wall, timing.cpu, timing.megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["epoch", "accuracy", "memory"], default="epoch")
    parser.add_argument("--models", nargs="+", default=["motif"], help="for accuracy and memory")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=2, help="for epoch")
    parser.add_argument("--workers", type=int, default=1, help="data sets evaluated at a time")
    parser.add_argument("--epochs", type=int, default=PairOptions().epochs, help="for accuracy")
    parser.add_argument("--pairs", type=int, default=100_000, help="for memory")
    arguments = parser.parse_args()
    if arguments.part == "epoch":
        columns = ["Pairs", "Windows", "On", "cistrix, s", "Plain PyTorch, s", "Times faster"]
        print_table(columns, epochs(Runtime(threads=arguments.threads, device=arguments.device)))
    elif arguments.part == "memory":
        rows = memory(arguments.pairs, arguments.models, arguments.device)
        print_table(["Model", "Pairs", "Seconds", "CPU seconds", "Peak MB"], rows)
    else:
        runs = [(name, model, "auto") for model in arguments.models for name in SETS]
        runs += [
            (SETS[2], model, "random") for model in ("motif", "m2") if model in arguments.models
        ]
        tasks = [(*run, arguments.device, arguments.epochs) for run in runs]
        columns = ["Set", "Model", "Split", "Folds", "AUROC", "AUPRC", "Positives"]
        with ProcessPoolExecutor(arguments.workers, multiprocessing.get_context("spawn")) as pool:
            print_table([*columns, "Distance", "Identity", "4-mers"], pool.map(accuracy, tasks))


if __name__ == "__main__":
    main()
