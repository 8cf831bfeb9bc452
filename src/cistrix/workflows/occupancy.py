"""`occupancy`: which of a motif's sites in the genome are bound."""

from pathlib import Path

import pandas as pd

from cistrix.binding.occupancy.fit import fit_occupancy
from cistrix.binding.occupancy.options import OccupancyOptions
from cistrix.binding.occupancy.results import Occupancy
from cistrix.binding.occupancy.sets import FOLDS, TEST_FOLD, MatchedSets
from cistrix.binding.occupancy.task import OccupancyTask
from cistrix.binding.options import TrainOptions
from cistrix.core.errors import InputError
from cistrix.core.memory import TO_TRAIN
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.genome_folds import GenomeFolds
from cistrix.datasets.sites import MotifSites
from cistrix.datasets.windows import place_windows
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.motifs.reader import MotifSource, load_motif
from cistrix.io.motifs.writer import write_motifs
from cistrix.io.rows import SequenceSource
from cistrix.io.store import write_json
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.genome_sites import genome_sites, usual_p_value
from cistrix.report.charts import paper_files
from cistrix.report.inputs import inputs_section
from cistrix.report.occupancy import occupancy_conclusions, occupancy_sections
from cistrix.workflows.database import load_database
from cistrix.workflows.discover import name_discovery
from cistrix.workflows.job import folder_job
from cistrix.workflows.load import read_inputs, windows_for_motifs
from cistrix.workflows.train import load_prior


def occupancy(
    peaks: SequenceSource,
    *,
    genome: GenomeSource,
    motif: MotifSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    options: OccupancyOptions = OccupancyOptions(),
    training: TrainOptions = TrainOptions(),
    runtime: Runtime = Runtime(),
) -> Occupancy:
    """Label every site of a motif in the genome by the peaks, and learn which sites are bound.

    Args:
        peaks: Regions where the factor is bound.
        genome: The genome that they refer to: FASTA, 2bit, or the result of `open_genome`.
        motif: One motif, such as `"jaspar:CTCF"`. Without it, the first that is discovered in
            the peaks outside the test fold.
        output: A folder for the sites, the matched sets, the model and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        options: What counts as a site, and which peaks are used.
        training: The kind of model, as for `train`.
        runtime: The seed, threads and device.

    Returns:
        The sites with their labels and probabilities, the matched sets, the model and its scores.
    """
    with folder_job("occupancy", locals()) as job:
        if training.target is not None:
            raise InputError("--target would have no effect, since the peaks label the sites")
        task, database = pose_task(peaks, genome, motif, options, training.database, runtime)
        prior = load_prior(training, database)
        result = fit_occupancy(task, prior, training, runtime, job.checkpoint)
        stage(result.summary())
        if job.folder is not None:
            write_table(result.sites, job.folder / "sites.tsv")
            write_sets(task, job.folder)
            write_motifs([task.motif], job.folder / "motif.meme")
            result.model.save(job.folder / "model")
            write_json(job.folder / "metrics.json", result.metrics)
            source = source_path(peaks)
            sections = [
                *occupancy_sections(result, paper_files(job.folder, "ranking")),
                inputs_section(job.ledger, genome=task.sites.genome),
            ]
            title = f"Occupancy in {source.name}" if source else "Occupancy"
            job.write_report(title, occupancy_conclusions(result), sections)
    return result


def pose_task(
    peaks: SequenceSource,
    genome: GenomeSource,
    motif: MotifSource | None,
    options: OccupancyOptions,
    database: MotifSource,
    runtime: Runtime,
) -> tuple[OccupancyTask, MotifDatabase]:
    """The labelled sites, their folds and matched sets; and the known motifs."""
    stage("Reading the peaks and drawing their background")
    chosen, windows = None if motif is None else load_motif(motif), options.windows()
    inputs = read_inputs(peaks, genome, windows, TO_TRAIN)
    placed = place_windows(inputs.rows, inputs.genome, windows)
    if placed.genome is None or placed.extents is None:
        cause = "occupancy needs peaks that have coordinates in the genome, and no labels"
        raise InputError(cause, path=placed.path, remedy="Give regions, or use cistrix train.")
    data, wide = windows_for_motifs(inputs, windows, runtime)
    if data.background != "genomic":
        cause = "the table has unbound rows of its own, and occupancy takes peaks alone"
        raise InputError(cause, path=placed.path, remedy="Keep the bound rows, or use train.")
    assert data.positives.intervals is not None and wide.sequences.intervals is not None
    used = placed.extents.take(placed.extents.overlaps(data.positives.intervals))
    folds = GenomeFolds.around(used, placed.genome, FOLDS, runtime.rng("test split"))
    searched = wide.take(folds.apart_from(TEST_FOLD, wide.sequences.intervals, options.width))
    known = load_database(database, inputs.genome, searched, runtime)
    if chosen is None:
        chosen = _first_motif(searched, known, runtime)
    if chosen.width > options.width:
        raise InputError(f"--width {options.width} is less than the motif's {chosen.width} bases")
    stage(f"Scanning the genome for {chosen.name} ({chosen.consensus})")
    p_value, blacklist = options.p_value or usual_p_value(chosen), inputs.blacklist
    excluded = None
    if blacklist is not None:
        excluded = placed.with_own_names(blacklist.intervals, blacklist.path)
    sites = MotifSites.labelled(
        placed.genome,
        *genome_sites(chosen, placed.genome, p_value),
        options.width,
        peaks=used,
        all_peaks=placed.extents,
        excluded=excluded,
    )
    stage(f"{sites.bound.sum():,} of {len(sites):,} sites are in a peak")
    sets = MatchedSets.of(sites, folds, runtime.rng("matching"))
    return OccupancyTask(chosen, motif is None, p_value, sites, folds, sets, used, data), known


def _first_motif(data: Labelled, known: MotifDatabase, runtime: Runtime) -> Motif:
    from cistrix.motifs.discovery.find import find_motifs  # Slow, and not needed with --motif.

    discovery = find_motifs(data, runtime=runtime, repeats=known.repeats)
    if not (found := name_discovery(discovery, known).findings):
        raise InputError(
            "these peaks have no significant motif that is more than a repeat or a common word",
            remedy="Name the factor's motif, as in --motif jaspar:CTCF.",
        )
    return found[0].motif


def write_sets(task: OccupancyTask, folder: Path) -> None:
    """Write ``train.tsv`` and ``test.tsv``. A row is named by its window's coordinates."""
    for name, rows in (("train", task.sets.train), ("test", task.sets.test)):
        data = task.sites.data(rows)
        columns = {
            "name": data.sequences.names,
            "sequence": data.sequences.strings(),
            "label": data.labels.astype(int),
        }
        write_table(pd.DataFrame(columns), folder / f"{name}.tsv")
