"""`pairs candidates`: the peaks within reach of each gene, scored without training."""

from collections.abc import Iterator, Sequence

import pandas as pd

from cistrix.dna.chromosomes import RenamedGenome
from cistrix.io.formats import LinkFormat
from cistrix.io.genes import read_genes
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.tables.links import LINK_COLUMNS, ScoredPairs
from cistrix.io.text import FilePath
from cistrix.pairs.candidates import candidate_tables
from cistrix.pairs.options import CandidateOptions
from cistrix.workflows.job import file_job
from cistrix.workflows.pairs.load import PeakSource, PeakSources, read_named_peaks, read_peaks
from cistrix.workflows.pairs.output import LinkOutput


def candidate_pairs(
    elements: PeakSource,
    *,
    genes: FilePath,
    peaks: PeakSources = None,
    genome: GenomeSource | None = None,
    columns: str | None = None,
    options: CandidateOptions = CandidateOptions(),
) -> pd.DataFrame:
    """List every peak within reach of a gene's start, scored by its activity and its distance.

    Args:
        elements: The peaks that may be enhancers, best of open chromatin.
        genes: GTF, GFF3, or BED with strands.
        peaks: Further peaks by name, such as `{"H3K27ac": file}`, that count towards activity.
        genome: The genome, only to check that the peaks are of its assembly.
        columns: For elements of unknown layout, such as `chrom=2,start=3,end=4`.
        options: Which peaks are candidates for a gene.

    Returns:
        A row for each peak and gene, which `predict_pairs` reads. `score` runs from 0 to 1 and
        compares any two links; `share` is a link's part of all that its gene receives.
    """
    with file_job(locals()):
        tables = _tables(elements, genes, peaks, genome, columns, options, None)
        return pd.concat(tables, ignore_index=True)


def write_candidate_pairs(
    elements: PeakSource,
    *,
    genes: FilePath,
    peaks: PeakSources = None,
    genome: GenomeSource | None = None,
    columns: str | None = None,
    output: FilePath = "-",
    format: LinkFormat = "tsv",
    gene: str | Sequence[str] = (),
    report_output: FilePath | None = None,
    options: CandidateOptions = CandidateOptions(),
) -> None:
    """Stream the rows of `candidate_pairs` to a file.

    Args:
        elements: The peaks that may be enhancers, best of open chromatin.
        genes: GTF, GFF3, or BED with strands.
        peaks: Further peaks by name, such as `{"H3K27ac": file}`, that count towards activity.
        genome: The genome, only to check that the peaks are of its assembly.
        columns: For elements of unknown layout, such as `chrom=2,start=3,end=4`.
        output: The file to write; `-` is standard output.
        format: `tsv`, `bedpe`, or `interact` for the UCSC browser.
        gene: The genes whose links the report draws.
        report_output: An HTML file for that report.
        options: Which peaks are candidates for a gene.
    """
    with file_job(locals()):
        out = LinkOutput(output, format, gene, report_output)
        tables = _tables(elements, genes, peaks, genome, columns, options, out)
        out.write((ScoredPairs(rows, rows[list(LINK_COLUMNS)]) for rows in tables), "Score")


def _tables(
    elements: PeakSource,
    genes: FilePath,
    peaks: PeakSources,
    genome: GenomeSource | None,
    columns: str | None,
    options: CandidateOptions,
    out: LinkOutput | None,
) -> Iterator[pd.DataFrame]:
    own, further = read_peaks(elements, columns), read_named_peaks(peaks)
    annotation = read_genes(genes)
    if out is not None:
        out.check_genes(annotation.names)
    if genome is not None:
        named = RenamedGenome(open_genome(genome), own.intervals.chrom, path=own.path)
        own, further = own.on(named), {name: each.on(named) for name, each in further.items()}
    return candidate_tables(own, annotation, further, options)
