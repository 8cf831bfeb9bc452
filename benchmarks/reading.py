"""Reading sequences, cutting windows and making backgrounds, beside other libraries.

python -m benchmarks.reading [--rows N] [PART ...]
A part is files, regions, genome, background or null.
"""

import argparse
import gzip
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyfaidx
from Bio.SeqIO.FastaIO import SimpleFastaParser

from benchmarks.harness import (
    measure,
    measure_command,
    measure_process,
    peer,
    print_table,
    real_data,
)
from cistrix.core.errors import InputError
from cistrix.core.threads import set_threads
from cistrix.datasets.options import WindowOptions
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import Sequences
from cistrix.dna.shuffle import dinucleotide_shuffle
from cistrix.io.genomes.reader import open_genome
from cistrix.io.rows import read_rows
from cistrix.io.tables.writer import write_table
from cistrix.workflows.load import load_labelled, load_peaks, load_sequences

WIDTH = 101
STREAM = (
    "import sys; from cistrix.workflows.load import stream_sequences;"
    "sum(map(len, stream_sequences(sys.argv[1])))"
)


def random_sequences(rows: int) -> Sequences:
    return Sequences.from_matrix(np.random.default_rng(0).integers(0, 4, (rows, WIDTH), np.uint8))


def seconds(function: Callable[[], object]) -> float:
    return measure(function, repeats=2, warm=False).wall


def files(folder: Path, rows: int) -> Iterator[tuple[object, ...]]:
    """The other readers stop at strings; cistrix also checks and encodes them."""
    strings = random_sequences(rows).strings()
    fasta, table = folder / "sequences.fa", folder / "sequences.tsv"
    fasta.write_text("".join(f">s{row}\n{text}\n" for row, text in enumerate(strings)))
    lines = (f"s{row}\t{text}\t{row % 2}\n" for row, text in enumerate(strings))
    table.write_text("name\tsequence\tlabel\n" + "".join(lines))
    del strings

    def biopython() -> object:
        with fasta.open() as file:
            return list(SimpleFastaParser(file))

    yield (
        f"{rows:,} FASTA records",
        seconds(lambda: load_sequences(fasta)),
        "Biopython",
        seconds(biopython),
    )
    pandas = seconds(lambda: pd.read_csv(table, sep="\t"))
    yield f"{rows:,} labelled rows", seconds(lambda: load_labelled(table)), "pandas", pandas
    frame = pd.DataFrame(
        {"name": load_sequences(fasta).names, "probability": np.linspace(0, 1, rows)}
    )
    pandas = seconds(lambda: frame.to_csv(table, sep="\t", index=False, float_format="%.6g"))
    yield f"Writing {rows:,} rows", seconds(lambda: write_table(frame, table)), "pandas", pandas
    streamed = measure_process(sys.executable, "-c", STREAM, fasta)
    yield f"Streaming the FASTA, whole process ({streamed.megabytes:.0f} MB)", streamed.wall, "", ""


def random_peaks(path: Path, rows: int) -> Intervals:
    rng = np.random.default_rng(0)
    starts = rng.integers(100_000, 60_000_000, rows)
    peaks = Intervals.of(rng.choice(["20", "X"], rows), starts, starts + WIDTH)
    pd.DataFrame(vars(peaks)).to_csv(path, sep="\t", header=False, index=False)
    return peaks


def regions(folder: Path, rows: int) -> Iterator[tuple[object, ...]]:
    """In CPU seconds. To compare two versions, run it with each on PYTHONPATH."""
    start = np.random.default_rng(0).integers(100_000, 60_000_000, rows).tolist()
    forms = {
        "BED3": "chr20\t{0}\t{1}\n",
        "narrowPeak": "chr20\t{0}\t{1}\tp{0}\t500\t.\t{2}.25\t-1\t3.5\t{2}\n",
        "region strings": "chr20:{0}-{1}\n",
    }
    path = folder / "regions.txt"
    for name, form in forms.items():
        path.write_text("".join(form.format(at, at + 300, at % 300) for at in start))
        with suppress(InputError):  # An older version may lack the layout.
            ours = measure(lambda: read_rows(path), repeats=3, warm=False).cpu
            pandas = measure(lambda: pd.read_csv(path, sep="\t", header=None), warm=False).cpu
            yield f"{rows:,} rows of {name} (CPU)", ours, "pandas", pandas


def genome(folder: Path, rows: int) -> Iterator[tuple[object, ...]]:
    compressed, plain = real_data() / "genomes/GRCh37_chr20_chrX.fa.gz", folder / "genome.fa"
    with gzip.open(compressed) as source, plain.open("wb") as target:
        shutil.copyfileobj(source, target)

    def once(function: Callable[[], object]) -> float:
        return measure(function, repeats=1, warm=False).wall

    indexing = once(lambda: pyfaidx.Fasta(plain))
    yield "Indexing 133 Mb", once(lambda: open_genome(plain)), "pyfaidx", indexing
    yield "Converting it from gzip", once(lambda: open_genome(compressed)), "", ""

    bed = folder / "peaks.bed"
    peaks = random_peaks(bed, rows)

    def faidx() -> object:
        with pyfaidx.Fasta(plain, as_raw=True) as opened:
            spans = zip(peaks.chrom, peaks.start.tolist(), peaks.end.tolist(), strict=True)
            return [opened[chrom][start:end] for chrom, start, end in spans]

    cutting = seconds(lambda: load_sequences(bed, genome=plain, windows=WindowOptions()))
    yield f"{rows:,} windows from BED", cutting, "pyfaidx", once(faidx)
    whole = measure_command("extract", bed, "--genome", plain, "-o", folder / "windows.fa")
    files = "-fi", plain, "-bed", bed, "-fo", folder / "other.fa"
    other = peer("bedtools") and measure_process("bedtools", "getfasta", *files).wall
    yield f"cistrix extract on them ({whole.megabytes:.0f} MB)", whole.wall, "bedtools", other or ""


def background(folder: Path, rows: int) -> Iterator[tuple[object, ...]]:
    from dinuc_shuf import shuffle

    reference = real_data() / "genomes/GRCh37_chr20_chrX.fa.gz"
    ctcf, bed = real_data() / "peaks/CTCF_chr20_chrX.narrowPeak.gz", folder / "peaks.bed"
    random_peaks(bed, rows // 10)
    for name, path in (("2,067 CTCF peaks", ctcf), (f"{rows // 10:,} random peaks", bed)):
        drawing = measure(partial(load_peaks, path, genome=reference), repeats=2).wall
        yield f"Windows and genomic background, {name}", drawing, "", ""
    sequences = random_sequences(rows // 10)
    one_hot = np.eye(4, dtype=np.uint8)[sequences.matrix()]
    ours = measure(lambda: dinucleotide_shuffle(sequences, np.random.default_rng(0))).wall
    yield (
        f"{rows // 10:,} dinucleotide shuffles",
        ours,
        "dinuc_shuf",
        measure(lambda: shuffle(one_hot)).wall,
    )


def null(folder: Path) -> Iterator[tuple[object, ...]]:
    """How well 5-mers tell random windows from their background; 0.5 is ideal."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    random_peaks(folder / "peaks.bed", 10_000)
    reference = real_data() / "genomes/GRCh37_chr20_chrX.fa.gz"
    genomic = load_peaks(folder / "peaks.bed", genome=reference)
    for data in (genomic, load_peaks(genomic.positives)):
        words = CountVectorizer(analyzer="char", ngram_range=(5, 5))
        counts = words.fit_transform(data.sequences.strings())
        assert data.sequences.intervals is not None
        train = data.sequences.intervals.chrom == "20"
        model = LogisticRegression(C=0.01).fit(counts[train], data.labels[train])
        scores = model.decision_function(counts[~train])
        yield data.background, roc_auc_score(data.labels[~train], scores)


def main() -> None:
    parts = {part.__name__: part for part in (files, regions, genome, background)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts, "null"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    logging.disable()
    set_threads(1)
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CISTRIX_CACHE"] = folder  # So that the genome has not been seen before.
        chosen = [parts[name] for name in arguments.parts if name != "null"]
        if chosen:
            rows = (row for part in chosen for row in part(Path(folder), arguments.rows))
            print_table(["Job, on one thread", "Seconds", "Peer", "Its seconds"], rows)
        if "null" in arguments.parts:
            print_table(["Background", "AUROC of 5-mers"], null(Path(folder)))


if __name__ == "__main__":
    main()
