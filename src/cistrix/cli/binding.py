"""The commands that ask which sites are bound, and why."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import cistrix
from cistrix.binding.contrastive.options import NetworkOptions, PretrainOptions, SimilarityOptions
from cistrix.binding.explain.options import ExplainOptions
from cistrix.binding.occupancy.options import OccupancyOptions
from cistrix.binding.options import TrainOptions
from cistrix.binding.tracks.options import TrackOptions
from cistrix.binding.variants.options import VariantOptions
from cistrix.cli.parameters import (
    STANDARD,
    Data,
    Force,
    GenomeFile,
    Model,
    OutputFile,
    OutputFolder,
    Places,
    RuntimeOptions,
    SequencesFile,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import PlaceOptions, WindowOptions


@dataclass(frozen=True, kw_only=True)
class FlatOptions(TrainOptions):
    """So that it is --tune, not --network.tune."""

    network: Annotated[NetworkOptions, flattened("One-layer networks")] = NetworkOptions()


@dataclass(frozen=True, kw_only=True)
class SiteModelOptions(FlatOptions):
    """The peaks label the sites, so --target is not offered."""

    target: Annotated[str | None, Parameter(show=False)] = None


def occupancy(
    peaks: Path,
    /,
    *,
    genome: Path,
    output: OutputFolder,
    motif: str | None = None,
    force: Force = False,
    options: Annotated[OccupancyOptions, flattened("Sites and peaks")] = OccupancyOptions(),
    training: Annotated[SiteModelOptions, flattened("Model")] = SiteModelOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Learn which of a motif's sites in the genome are bound.

    Parameters
    ----------
    peaks
        Regions where the factor is bound.
    genome
        The genome to search, which the peaks refer to: FASTA, 2bit, or an assembly such as hg38.
    motif
        One motif: a file, FILE:NAME, jaspar:CTCF and so on. If not given, the first discovered.
    """
    cistrix.occupancy(**locals())


def train(
    data: Data,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[FlatOptions, flattened()] = FlatOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train a model of binding, or of a measured activity."""
    cistrix.train(**locals())


def predict(
    model: Model,
    sequences: SequencesFile,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputFile = STANDARD,
    places: Places = PlaceOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Give each sequence its probability of binding, or its activity."""
    cistrix.write_predictions(**locals())


def evaluate(
    model: Model,
    data: Data,
    /,
    *,
    genome: GenomeFile = None,
    target: str | None = None,
    output: OutputFile = STANDARD,
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Score a model beside its baselines, as JSON.

    Parameters
    ----------
    target
        For a model of a quantity, its column, if that is not called as in training.
    """
    cistrix.evaluate(**locals())


def explain(
    model: Model,
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[ExplainOptions, flattened()] = ExplainOptions(),
    places: Places = PlaceOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Show which bases and motifs a model relies on."""
    cistrix.explain(**locals())


def variants(
    *files: Annotated[Path, Parameter(name="[MODEL...] VARIANTS", required=True)],
    genome: Path,
    columns: str | None = None,
    output: OutputFile = STANDARD,
    report_output: Annotated[Path | None, Parameter(name="--report")] = None,
    options: Annotated[VariantOptions, flattened()] = VariantOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Predict how variants change binding.

    Parameters
    ----------
    files
        Model folders, or none for the motif changes alone; then a VCF or a table of variants.
    report_output
        An HTML file that draws each model's 20 largest changes.
    columns
        For a table of unknown layout, such as chrom=1,pos=2,ref=3,alt=4,base=1.
    genome
        The genome that the variants were called on: FASTA, 2bit, or an assembly such as hg38.
    """
    arguments = dict(locals())
    del arguments["files"]
    cistrix.write_variants(files[:-1], files[-1], **arguments)


def track(
    model: Model,
    regions: Path | None = None,
    /,
    *,
    genome: Path,
    output: Annotated[Path, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)],
    columns: str | None = None,
    options: Annotated[TrackOptions, flattened()] = TrackOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Predict along a genome, as bigWig or bedGraph.

    Parameters
    ----------
    regions
        Peaks or other regions, each used whole. If not given, the whole genome.
    genome
        The genome to predict along: FASTA, 2bit, or an assembly such as hg38.
    output
        The file to write: .bw or .bigWig, or .bedGraph, .bdg or .bg.
    columns
        For a table of unknown layout, such as chrom=2,start=3,end=4.
    """
    cistrix.write_track(**locals())


def pretrain(
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[PretrainOptions, flattened()] = PretrainOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train an encoder contrastively, for train --encoder."""
    cistrix.pretrain(**locals())


def similarity(
    sequences: SequencesFile,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    force: Force = False,
    options: Annotated[SimilarityOptions, flattened()] = SimilarityOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Describe the similarities of sequence pairs."""
    cistrix.similarity_statistics(**locals())
