"""`track`: a model's predictions along regions or a whole genome."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cistrix.binding.model import ModelSource, load_model
from cistrix.binding.tracks.bins import Bins
from cistrix.binding.tracks.options import TrackOptions
from cistrix.binding.tracks.values import track_values
from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.runtime import Runtime
from cistrix.dna.chromosomes import RenamedGenome
from cistrix.dna.genome import Genome
from cistrix.dna.regions import Regions
from cistrix.dna.tracks import TrackPart
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.rows import SequenceSource, read_rows
from cistrix.io.text import FilePath
from cistrix.io.tracks import save_track
from cistrix.workflows.database import check_assembly
from cistrix.workflows.job import file_job

if TYPE_CHECKING:
    import pandas as pd


def track(
    model: ModelSource,
    regions: SequenceSource | None = None,
    *,
    genome: GenomeSource,
    columns: str | None = None,
    options: TrackOptions = TrackOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Predict binding in bins along regions, or along the whole genome.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        regions: A file or table of regions, each used whole; None for the whole genome.
        genome: The genome to predict along: FASTA, 2bit, or the result of `open_genome`.
        columns: For a table of unknown layout, such as `chrom=2,start=3,end=4`.
        options: What the track shows, and how finely.
        runtime: The seed, threads and device.

    Returns:
        The columns `chrom, start, end, probability` with a row for each bin, or `importance` with
        a row for each base. Bins with no known base are left out. A model of a quantity gives
        `prediction` in place of `probability`.
    """
    with file_job(locals()):
        import pandas as pd

        model = load_model(model)
        name = "importance" if options.importance else model.scale.column
        _, parts = _parts(model, regions, genome, columns, options, runtime)
        tables = (
            pd.DataFrame({"chrom": bins.chrom, "start": bins.start, "end": bins.end, name: values})
            for bins, values in parts
        )
        return pd.concat(tables, ignore_index=True)


def write_track(
    model: ModelSource,
    regions: SequenceSource | None = None,
    *,
    genome: GenomeSource,
    output: FilePath,
    columns: str | None = None,
    options: TrackOptions = TrackOptions(),
    runtime: Runtime = Runtime(),
) -> None:
    """Stream the rows of `track` to a file for a genome browser.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        regions: A file or table of regions, each used whole; None for the whole genome.
        genome: The genome to predict along: FASTA, 2bit, or the result of `open_genome`.
        output: bigWig if it ends in `.bw` or `.bigWig`; bedGraph for `.bedGraph`, `.bdg`, `.bg`.
        columns: For a table of unknown layout, such as `chrom=2,start=3,end=4`.
        options: What the track shows, and how finely.
        runtime: The seed, threads and device.
    """
    with file_job(locals()):
        genome, parts = _parts(model, regions, genome, columns, options, runtime)
        save_track(parts, genome.lengths, output)


def _parts(
    model: ModelSource,
    source: SequenceSource | None,
    genome: GenomeSource,
    columns: str | None,
    options: TrackOptions,
    runtime: Runtime,
) -> tuple[Genome, Iterator[TrackPart]]:
    """The genome under the chromosome names of the regions, and the values yet to be made."""
    if source is None and columns is not None:
        raise InputError("--columns would have no effect, since no regions are given")
    model, genome, regions = load_model(model), open_genome(genome), None
    if options.step > model.window:
        raise InputError(
            f"--step {options.step} would skip bases: the model sees {model.window} at a time",
            remedy=f"Give at most {model.window}.",
        )
    check_assembly(model, genome)
    if model.minds_strand:
        notice("The model tells the strands apart, and is given the genome's plus strand.")
    if source is not None:
        rows = read_rows(source, columns)
        regions = rows.content.intervals if isinstance(rows.content, Regions) else rows.places
        if regions is None:
            raise InputError(
                "a track needs regions, but these are sequences",
                path=rows.path,
                remedy="Give a FASTA file as --genome, to predict along its records.",
            )
        genome = RenamedGenome(genome, regions.chrom, path=rows.path)
        regions = genome.adopt(regions, path=rows.path)
    bins = Bins.over(regions, genome, options.step)
    return genome, track_values(model, bins, options.importance, runtime)
