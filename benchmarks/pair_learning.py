"""How many simulated pairs each model needs to learn that regions with CTCF sites touch."""

import argparse
from collections.abc import Iterator

import numpy as np

import cistrix
from benchmarks.harness import print_table
from cistrix.dna.sequences import COMPLEMENT, decode
from cistrix.stats.metrics import auroc

TEST_PAIRS = 1000


def simulate(
    size: int, window: int, copies: int, seed: int
) -> tuple[list[str], list[str], np.ndarray]:
    """Random DNA. Half the pairs touch, and have convergent sites; the rest lack one or both."""
    rng = np.random.default_rng(seed)
    [motif] = cistrix.load_motifs("jaspar:MA0139.2")
    cumulative = motif.probabilities.cumsum(axis=1)[:, :3]
    labels = np.arange(size) % 2 == 0
    others = np.array([(False, False), (False, True), (True, False)])[rng.integers(3, size=size)]
    sides = []
    for reverse, present in enumerate((labels[:, None] | others).T):
        codes = rng.integers(0, 4, (size, window), dtype=np.uint8)
        rows, slot = np.flatnonzero(present), window // copies
        for low in range(0, copies * slot, slot):
            sites = (rng.random((len(rows), motif.width, 1)) > cumulative).sum(axis=2)
            sites = COMPLEMENT[sites[:, ::-1]] if reverse else sites
            starts = low + rng.integers(slot - motif.width, size=(len(rows), 1))
            codes[rows[:, None], starts + np.arange(motif.width)] = sites
        sides.append([decode(row) for row in codes])
    return sides[0], sides[1], labels


def curves(arguments: argparse.Namespace) -> Iterator[list[object]]:
    test = simulate(TEST_PAIRS, arguments.window, arguments.sites, 1)
    runtime = cistrix.Runtime(threads=arguments.threads, device=arguments.device)
    for model in arguments.models:
        # The motif model is not told of CTCF, and must find it in JASPAR.
        schedule = {"epochs": arguments.epochs, "learning_rate": arguments.learning_rate}
        options = cistrix.PairOptions(
            model=model, **({"keep": ""} if model == "motif" else schedule)
        )
        areas = []
        for size in arguments.sizes:
            pairs = simulate(size, arguments.window, arguments.sites, 0)
            trained = cistrix.train_pairs(pairs, options=options, runtime=runtime)
            found = cistrix.predict_pairs(trained, test, runtime=runtime)
            areas.append(f"{auroc(test[2], found['probability']):.3f}")
        yield [model, *areas]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["motif", "m1", "m2", "m3"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[250, 1000, 4000])
    parser.add_argument("--window", type=int, default=300, help="bases of each region")
    parser.add_argument("--sites", type=int, default=6, help="in each region that has any")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    print_table(["Model", *(f"{size:,} pairs" for size in arguments.sizes)], curves(arguments))


if __name__ == "__main__":
    main()
