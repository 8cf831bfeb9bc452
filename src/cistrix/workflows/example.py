"""Simulated files to try every command on."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cistrix.core.ledger import notice
from cistrix.core.runtime import Runtime
from cistrix.dna.sequences import decode
from cistrix.dna.simulation import Chromosome, simulate_genome
from cistrix.io.motifs.reader import load_motifs
from cistrix.io.motifs.writer import write_motifs
from cistrix.io.text import FilePath
from cistrix.workflows.job import folder_job

FACTOR, COFACTOR, INSULATOR = "MA0114", "MA0102", "MA0139"  # HNF4A, CEBPA and CTCF in JASPAR.
SIMULATED = (
    "The data are simulated: a small genome with soft-masked repeats, and peaks with planted "
    "sites of HNF4A and, beside some, of its co-factor CEBPA (matrices from JASPAR)."
)
_LINE, _FLANK, _REACH = 100, 50, 5


def write_example(output: FilePath, *, force: bool = False, runtime: Runtime = Runtime()) -> Path:
    """Write a simulated genome with peaks, read counts, labelled sequences, variants and loops.

    Args:
        output: The folder to write.
        force: Replace what cistrix wrote to `output` before.
        runtime: Its seed fixes the simulation.

    Returns:
        The folder.
    """
    with folder_job("write_example", locals()) as job:
        assert job.folder is not None
        simulate_files(job.folder, runtime)
    return Path(output)


def simulate_files(folder: Path, runtime: Runtime) -> None:
    """Fill ``folder`` with the example's files."""
    notice(SIMULATED)
    rng = runtime.rng("example")
    known = {motif.id.partition(".")[0]: motif for motif in load_motifs("jaspar")}
    motifs = [known[name] for name in (FACTOR, COFACTOR, INSULATOR)]
    genome = simulate_genome(motifs[0], motifs[1], motifs[2], rng)
    folder.mkdir(exist_ok=True)
    write_motifs(motifs, folder / "motifs.meme")
    (folder / "genome.fa").write_bytes(b"".join(map(_fasta_record, genome)))
    _write(folder / "peaks.narrowPeak", (row for c in genome for row in _peaks(c, rng)))
    for name, part in (("train.tsv", genome[:-1]), ("test.tsv", genome[-1:])):
        rows = [row for chromosome in part for row in _labelled(chromosome)]
        _write(folder / name, [("name", "sequence", "label"), *rows])
    columns = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")
    _write(folder / "variants.vcf", [("##fileformat=VCFv4.2",), columns, *_variants(genome[-1])])
    _write(folder / "ctcf.bed", (row for c in genome for row in _insulator_peaks(c)))
    _write(folder / "genes.bed", (row for c in genome for row in _genes(c)))
    anchors = ("chrom1", "start1", "end1", "chrom2", "start2", "end2", "label")
    _write(folder / "loops.tsv", [anchors, *(row for c in genome for row in _loops(c))])
    samples = [f"{condition}_{n}" for condition in ("control", "treated") for n in (1, 2)]
    counts = [row for c in genome for row in _counts(c, rng)]
    _write(folder / "counts.tsv", [("chrom", "start", "end", *samples), *counts])
    _write(folder / "samples.tsv", [("sample", "condition"), *((s, s[:-2]) for s in samples)])
    for name, part in (("reporter_train.tsv", genome[:2]), ("reporter_test.tsv", genome[-1:])):
        rows = [row for chromosome in part for row in _reporter(chromosome, rng)]
        _write(folder / name, [("name", "sequence", "activity"), *rows])


Row = tuple[object, ...]


def _write(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def _fasta_record(chromosome: Chromosome) -> bytes:
    letters = np.frombuffer(decode(chromosome.codes).encode(), np.uint8) + 32 * chromosome.masked
    lines = np.pad(letters.reshape(-1, _LINE), ((0, 0), (0, 1)), constant_values=ord("\n"))
    return f">{chromosome.name} simulated\n".encode() + lines.astype(np.uint8).tobytes()


def _peaks(chromosome: Chromosome, rng: np.random.Generator) -> Iterable[Row]:
    for number, summit in enumerate(chromosome.summits, 1):
        left, right = rng.integers(80, 160, 2)
        name, signal = f"{chromosome.name}_peak_{number}", round(5 + rng.gamma(2, 10), 2)
        yield chromosome.name, summit - left, summit + right, name, 0, ".", signal, -1, -1, left


def _counts(chromosome: Chromosome, rng: np.random.Generator) -> Iterable[Row]:
    """Reads in two controls and two treated samples. The treatment opens the co-factor's peaks."""
    for summit, opens in zip(chromosome.summits, chromosome.with_cofactor, strict=True):
        means = rng.gamma(4, 20) * np.repeat([1, 1 + 2 * opens], 2) * rng.lognormal(0, 0.2, 4)
        yield chromosome.name, summit - 100, summit + 101, *rng.poisson(means)


def _insulator_peaks(chromosome: Chromosome) -> Iterable[Row]:
    for number, anchor in enumerate(chromosome.anchors, 1):
        yield chromosome.name, anchor - 100, anchor + 100, f"ctcf_{number}", 100 + number % 7


def _genes(chromosome: Chromosome) -> Iterable[Row]:
    """A gene starts at every twentieth summit."""
    for number, summit in enumerate(chromosome.summits[10::20], 1):
        start, strand = (summit, "+") if number % 2 else (summit - 2999, "-")
        yield chromosome.name, start, start + 3000, f"{chromosome.name}_gene{number}", 0, strand


def _labelled(chromosome: Chromosome) -> Iterable[Row]:
    """Each summit's window, and an unbound one a little before it."""
    for summit in chromosome.summits:
        for middle, label in ((summit, 1), (summit - 280, 0)):
            start, end = middle - _FLANK, middle + _FLANK + 1
            yield f"{chromosome.name}:{start}-{end}", decode(chromosome.codes[start:end]), label


def _reporter(chromosome: Chromosome, rng: np.random.Generator) -> Iterable[Row]:
    """The same windows in a reporter assay, where each of the two factors adds to the activity."""
    levels = np.outer((chromosome.sites >= 0) + 1.5 * chromosome.with_cofactor, [1, 0]).ravel()
    for (name, sequence, _), level in zip(_labelled(chromosome), levels, strict=True):
        yield name, sequence, round(rng.normal(level, 0.3), 2)


def _variants(chromosome: Chromosome) -> Iterable[Row]:
    """For a few sites: a substitution far off, one in the site, and a deletion in it."""
    for number, site in enumerate(chromosome.sites[chromosome.sites >= 0][:6], 1):
        for kind, at, length in (("far", site - 45, 1), ("core", site - 3, 1), ("del", site, 4)):
            reference = decode(chromosome.codes[at : at + length])
            other = reference[0] if length > 1 else "CATG"[chromosome.codes[at]]
            yield chromosome.name, at + 1, f"{kind}_{number}", reference, other, ".", ".", "."


def _loops(chromosome: Chromosome) -> Iterable[Row]:
    """Nearby anchors touch if their sites point towards each other."""
    name, anchors, reverse = chromosome.name, chromosome.anchors, chromosome.anchor_reverse
    for left in range(len(anchors)):
        for right in range(left + 1, min(left + 1 + _REACH, len(anchors))):
            one, other, label = anchors[left], anchors[right], reverse[right] > reverse[left]
            yield name, one - 500, one + 500, name, other - 500, other + 500, int(label)
