"""The order of the independent families in FOXA2's peaks, and `enrich` on null inputs."""

import argparse
import logging
from collections.abc import Iterator

import numpy as np

import cistrix
from benchmarks.controls import Inputs, strings, table
from benchmarks.harness import print_table, real_data


def liver(seeds: range) -> Iterator[list[object]]:
    data = real_data()
    genome = cistrix.open_genome(data / "genomes/GRCh37_chr20_chrX.fa.gz")
    peaks = data / "peaks/FOXA2_chr20_chrX.narrowPeak.gz"
    for seed in seeds:
        runtime = cistrix.Runtime(seed=seed)
        found = cistrix.enrich(peaks, genome=genome, runtime=runtime)
        names = list(found.query("independent")["family_name"][:6])
        yield [seed, names[0] == "FOX" and {"HNF4", "CEBP", "HNF1"} <= set(names), " ".join(names)]


def nulls(seeds: range) -> Iterator[list[object]]:
    wrong: dict[str, int] = {}
    for seed in seeds:
        inputs = Inputs(seed, data=real_data())
        sources = {
            "CpG islands": (inputs.islands(), inputs.genome),
            "copies": (table(*(np.tile(inputs.random(300), (5, 1)) for _ in range(2))), None),
            "unlike GC": (table(inputs.random(2000, gc=0.5), inputs.random(2000)), None),
            "random windows": (strings(inputs.windows(3000, 101)), None),
        }
        for name, (source, genome) in sources.items():
            found = cistrix.enrich(source, genome=genome, database="jaspar", runtime=inputs.runtime)
            wrong[name] = wrong.get(name, 0) + bool((found["flag"] == "").any())
    return ([name, runs, len(seeds)] for name, runs in wrong.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    print_table(["Seed", "As in the literature", "First six"], liver(seeds))
    print_table(["Control", "With an unflagged family", "Runs"], nulls(seeds))


if __name__ == "__main__":
    main()
