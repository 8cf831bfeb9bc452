"""Mutagenesis, variant scoring and streamed prediction, with models of real CTCF peaks.

``--long`` takes ten times the input: a million sequences, and 100,000 variants.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import measure, measure_command, print_table, real_data
from cistrix.binding.explain.mutagenesis import mutagenesis
from cistrix.binding.model import BindingModel
from cistrix.binding.options import TrainOptions
from cistrix.core.runtime import Runtime
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import Sequences
from cistrix.io.fasta import write_fasta
from cistrix.io.genomes.reader import open_genome
from cistrix.workflows.train import train


def windows(genome: Genome, n: int, width: int) -> Sequences:
    """Random windows of chromosome 20's long arm."""
    starts = np.sort(np.random.default_rng(0).integers(35_000_000, 61_000_000, n))
    return genome.extract(Intervals.of(["20"] * n, starts, starts + width))


def mutagenesis_row(model: BindingModel, sequences: Sequences) -> list[object]:
    """The baseline only predicts: its mutants are written out before the clock starts."""
    matrix = sequences.matrix()
    row, at, base = np.nonzero(matrix[:, :, None] != np.arange(4))
    written = matrix[row]
    written[np.arange(len(row)), at] = base
    mutants = Sequences.from_matrix(written)
    expected = model.logits(mutants) - model.logits(sequences)[row]
    error = np.abs(mutagenesis(model, sequences).effects[row, at, base] - expected).max()
    ours = measure(lambda: mutagenesis(model, sequences), warm=False).cpu
    plain = measure(lambda: model.logits(mutants), 1, warm=False).cpu
    each = 1000 / len(sequences)
    return [f"{matrix.shape[1]:,} bp", each * ours, each * plain, plain / ours, float(error)]


def write_inputs(genome: Genome, folder: Path, scale: int) -> dict[str, tuple[int, list[object]]]:
    """For each command, its number of rows and its arguments after the model."""
    rows = {"predict": 100_000 * scale, "variants": 10_000 * scale, "explain": 100 * scale}
    for command in ("predict", "explain"):
        with (folder / f"{command}.fa").open("w") as file:
            write_fasta(windows(genome, rows[command], 101), file)
    bases = windows(genome, rows["variants"], 1)
    assert bases.intervals is not None
    with (folder / "variants.vcf").open("w") as file:
        file.write("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\n")
        for end, code in zip(bases.intervals.end, bases.codes, strict=True):
            file.write(f"20\t{end}\t.\t{'ACGTN'[code]}\t{'GTACA'[code]}\n")
    arguments: dict[str, list[object]] = {
        "predict": [folder / "predict.fa"],
        "variants": [folder / "variants.vcf", "--genome", genome.path],
        "explain": [folder / "explain.fa", "-o", folder / "explained", "--force"],
    }
    return {command: (rows[command], arguments[command]) for command in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--methods", nargs="+", default=["cnn", "ensemble"])
    given = parser.parse_args()
    runtime = Runtime(threads=given.threads)
    genome = open_genome(real_data() / "genomes" / "GRCh37_chr20_chrX.fa.gz")
    peaks = real_data() / "peaks" / "CTCF_chr20_chrX.narrowPeak.gz"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = write_inputs(genome, folder, 10 if given.long else 1)
        for method in given.methods:
            options, saved = TrainOptions(method=method), folder / method
            model = train(peaks, genome=genome, output=saved, options=options, runtime=runtime)
            print_table(
                ["Mutagenesis of", "CPU ms", "Predicting every mutant", "Times", "Largest error"],
                (mutagenesis_row(model, windows(genome, 4000 // n, n)) for n in (101, 1000, 2000)),
            )
            print_table(
                [f"Whole command, {method}", "Rows", "s", "CPU s", "MB"],
                (
                    [name, rows, *measure_command(name, saved, *rest, "--threads", given.threads)]
                    for name, (rows, rest) in commands.items()
                ),
            )


if __name__ == "__main__":
    main()
