"""`run` as a whole process: with empty caches, warm, and on 150,000 peaks.

python -m benchmarks.whole_run [--against SRC] [PART ...]
A part is small or large. SRC is the src folder of another version, which is timed too.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cistrix
from benchmarks.harness import Timing, measure_command, print_table, real_data
from cistrix.dna.sequences import decode

GENOME, PEAKS = "genomes/GRCh37_chr20_chrX.fa.gz", "peaks/CTCF_chr20_chrX.narrowPeak.gz"
PLANTED = {"FOXA2": 0.5, "HNF4A": 0.2, "CEBPA": 0.1, "CTCF": 0.03}


def run(folder: Path, source: Path, *arguments: object) -> Timing:
    """Each version has its own caches, which are empty the first time."""
    cache = folder / f"cache{abs(hash(source))}"
    environment = {"PYTHONPATH": str(source), "CISTRIX_CACHE": str(cache), "NUMBA_CACHE_DIR": ""}
    return measure_command("run", *arguments, "-o", tempfile.mkdtemp(dir=folder), env=environment)


def small(folder: Path, sources: list[Path]) -> Iterator[list[object]]:
    given = real_data() / PEAKS, "--genome", real_data() / GENOME
    for job in ("first", "warm", "warm"):
        for source in sources:
            yield [f"2,067 peaks, {job}", source, *run(folder, source, *given)]


def plant_peaks(folder: Path, count: int) -> tuple[object, ...]:
    """Real DNA, with sites of four factors around summits that lie 800 bases apart or more."""
    genome, rng = cistrix.open_genome(real_data() / GENOME), np.random.default_rng(0)
    records, rows = [], []
    for name, length in genome.lengths.items():
        codes, share = genome.fetch(name, 0, length), length / sum(genome.lengths.values())
        slots = np.arange(1000, length - 1000, 800)
        summits = np.sort(rng.permutation(slots[codes[slots] < 4])[: round(count * share)])
        for factor, rate in PLANTED.items():
            matrix = cistrix.load_motifs(f"jaspar:{factor}")[0].probabilities
            at = summits[rng.random(len(summits)) < rate]
            at = at + rng.normal(0, 25, len(at)).astype(int)
            sites = (rng.random((len(at), len(matrix), 1)) > matrix.cumsum(axis=1)[:, :3]).sum(2)
            codes[at[:, None] + np.arange(len(matrix))] = sites
        records.append(f">{name}\n{decode(codes)}\n")
        rows += [f"{name}\t{at - 100}\t{at + 100}\n" for at in summits]
    (folder / "genome.fa").write_text("".join(records))
    (folder / "peaks.bed").write_text("".join(rows))
    return folder / "peaks.bed", "--genome", folder / "genome.fa", "--width", 200


def large(folder: Path, sources: list[Path]) -> Iterator[list[object]]:
    given = plant_peaks(folder, 150_000)
    for source in sources:
        yield ["150,000 peaks of 200 bases", source, *run(folder, source, *given)]


def main() -> None:
    parts = {part.__name__: part for part in (small, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--against", type=Path, action="append", default=[])
    chosen = parser.parse_args()
    sources = [Path(cistrix.__file__).parents[1], *(path.resolve() for path in chosen.against)]
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for name in chosen.parts for row in parts[name](Path(folder), sources))
        print_table(["Job", "Version", "Seconds", "CPU seconds", "Memory (MB)"], rows)


if __name__ == "__main__":
    main()
