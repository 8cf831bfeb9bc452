"""The commands that ask which regions touch."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import cistrix
from cistrix.cli.parameters import (
    STANDARD,
    Database,
    Force,
    GenomeFile,
    Model,
    OutputFile,
    OutputFolder,
    RuntimeOptions,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.formats import LinkFormat
from cistrix.motifs.known.options import DEFAULT_DATABASE
from cistrix.pairs.options import CandidateOptions, FoldOptions, PairOptions

PairFiles = Annotated[
    tuple[Path, ...],
    Parameter(
        help="BEDPE, a loop caller's table, or two intervals and a label, with --genome; "
        "or two files of sequences and one of labels."
    ),
]
PairColumns = Annotated[
    str | None,
    Parameter(help="For a table of unknown layout, such as chrom1=1,start1=2,...,label=9."),
]
CellPeaks = Annotated[
    tuple[str, ...],
    Parameter(
        negative="",
        show_default=False,
        help="NAME=FILE: the cell type's own peaks, such as CTCF=ctcf.narrowPeak. May be repeated.",
    ),
]
ModelOptions = Annotated[PairOptions, flattened("Model")]
ReportFolder = Annotated[
    Path | None, Parameter(name=["--output", "-o"], help="A folder for all tables and a report.")
]
Format = Annotated[
    LinkFormat, Parameter(help="A table with all columns, BEDPE, or a track for the UCSC browser.")
]
Gene = Annotated[
    tuple[str, ...],
    Parameter(negative="", show_default=False, help="A gene for the report. May be repeated."),
]
GeneReport = Annotated[
    Path | None, Parameter(name="--report", help="An HTML file with arcs around each --gene.")
]


def candidates(
    elements: Annotated[Path, Parameter(name="PEAKS")],
    /,
    *,
    genes: Path,
    peaks: CellPeaks = (),
    genome: GenomeFile = None,
    columns: str | None = None,
    output: OutputFile = STANDARD,
    format: Format = "tsv",
    gene: Gene = (),
    report_output: GeneReport = None,
    options: Annotated[CandidateOptions, flattened()] = CandidateOptions(),
) -> None:
    """List the peaks within reach of each gene, scored by activity and distance.

    Parameters
    ----------
    elements
        The peaks that may be enhancers, best of open chromatin.
    genes
        GTF, GFF3, or BED with strands.
    columns
        For peaks of unknown layout, such as chrom=2,start=3,end=4.
    """
    cistrix.write_candidate_pairs(**locals())


def train(
    pairs: PairFiles,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    peaks: CellPeaks = (),
    columns: PairColumns = None,
    motifs: Database = DEFAULT_DATABASE,
    force: Force = False,
    options: ModelOptions = PairOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train a model of contacts."""
    cistrix.train_pairs(**locals())


def predict(
    model: Model,
    pairs: PairFiles,
    /,
    *,
    genome: GenomeFile = None,
    peaks: CellPeaks = (),
    columns: PairColumns = None,
    output: OutputFile = STANDARD,
    format: Format = "tsv",
    gene: Gene = (),
    report_output: GeneReport = None,
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Add each pair's probability of contact."""
    cistrix.predict_pairs(**locals())


def evaluate(
    pairs: PairFiles,
    /,
    *,
    genome: GenomeFile = None,
    peaks: CellPeaks = (),
    columns: PairColumns = None,
    motifs: Database = DEFAULT_DATABASE,
    output: ReportFolder = None,
    force: Force = False,
    folding: Annotated[FoldOptions, flattened()] = FoldOptions(),
    options: ModelOptions = PairOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Cross-validate a model beside its baselines."""
    summary = cistrix.evaluate_pairs(**locals()).summary
    from cistrix.io.tables.writer import write_table

    write_table(summary, None)
