"""The commands that ask which motifs there are, and where."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import cistrix
from cistrix.cli.parameters import (
    STANDARD,
    Database,
    Force,
    GenomeFile,
    MotifFile,
    Naming,
    OutputFile,
    OutputFolder,
    Peaks,
    RegionParts,
    RuntimeOptions,
    SequencesFile,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import RegionOptions, WindowOptions
from cistrix.io.formats import HitFormat, MotifFormat
from cistrix.motifs.differential.options import DifferentialOptions
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.known.options import (
    DEFAULT_DATABASE,
    EnrichOptions,
    MatchOptions,
    NamingOptions,
    ScanOptions,
)
from cistrix.motifs.spacing.options import SpacingOptions


def extract(
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputFile = STANDARD,
    background_output: Annotated[
        Path | None, Parameter(help="Also write the matched background, to this FASTA file.")
    ] = None,
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Cut windows around peaks, and draw their background."""
    cistrix.extract(**locals())


def discover(
    peaks: Peaks,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    database: Database = DEFAULT_DATABASE,
    compare: str | None = None,
    report: bool = True,
    force: Force = False,
    options: Annotated[DiscoveryOptions, flattened()] = DiscoveryOptions(),
    naming: Naming = NamingOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find motifs in peaks.

    Parameters
    ----------
    compare
        Another tool's motif file, to score with the same fitness and place on the map.
    report
        Name the motifs against the database and write report.html.
    """
    cistrix.discover(**locals())


def match(
    motifs: MotifFile,
    /,
    *,
    database: Database = DEFAULT_DATABASE,
    output: OutputFile = STANDARD,
    options: Annotated[MatchOptions, flattened()] = MatchOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Compare motifs with JASPAR or another database."""
    cistrix.match(**locals())


def scan(
    motifs: MotifFile,
    sequences: SequencesFile,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputFile = STANDARD,
    format: HitFormat = "tsv",
    options: Annotated[ScanOptions, flattened()] = ScanOptions(),
    regions: RegionParts = RegionOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find every site of some motifs.

    Parameters
    ----------
    format
        A table with a header, or BED6 whose score is -10 log10(p).
    """
    cistrix.write_scan(**locals())


def annotate(
    motifs: MotifFile,
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputFile = STANDARD,
    options: Annotated[ScanOptions, flattened()] = ScanOptions(),
    regions: RegionParts = RegionOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Add the sites of some motifs, and the nearest gene, to a table of peaks."""
    cistrix.annotate(**locals())


def enrich(
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    database: Database = DEFAULT_DATABASE,
    output: OutputFile = STANDARD,
    options: Annotated[EnrichOptions, flattened()] = EnrichOptions(),
    naming: Naming = NamingOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Rank known motifs by their enrichment in peaks."""
    cistrix.enrich(**locals())


def spacing(
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    primary: str | None = None,
    database: Database = DEFAULT_DATABASE,
    output: OutputFile = STANDARD,
    options: Annotated[SpacingOptions, flattened()] = SpacingOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find what sits at a preferred distance from a motif.

    Parameters
    ----------
    primary
        The motif to measure from, as jaspar:GATA1 or FILE:NAME. If not given, the first discovered.
    """
    cistrix.spacing(**locals())


def differential(
    regions: list[Path],
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    samples: Path | None = None,
    database: Database = DEFAULT_DATABASE,
    force: Force = False,
    options: Annotated[DifferentialOptions, flattened()] = DifferentialOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Find the motifs that tell conditions apart.

    Parameters
    ----------
    regions
        A peak file for each condition; a table with clusters, a fold change or counts; .h5ad; .h5.
    samples
        A table of samples and their conditions, which joins replicates; or of cells and clusters.
    """
    cistrix.differential(**locals())


def convert(
    motifs: MotifFile, /, *, format: MotifFormat = "meme", output: OutputFile = STANDARD
) -> None:
    """Write motifs in another format.

    Parameters
    ----------
    format
        The format to write. That of the input is told by its content.
    """
    cistrix.convert(**locals())


def logo(
    motifs: MotifFile,
    /,
    *,
    output: Annotated[
        Path, Parameter(name=["--output", "-o"], help="A PDF, SVG or PNG file, by its ending.")
    ],
    reverse_complement: Annotated[
        bool, Parameter(negative="", help="Draw the other strand.")
    ] = False,
) -> None:
    """Draw motifs as logos, with axes and text that can be edited."""
    cistrix.logo(**locals())
