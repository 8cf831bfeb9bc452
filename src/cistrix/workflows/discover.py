"""``discover``: peaks in, a folder of ranked motifs out."""

from dataclasses import replace
from pathlib import Path

from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.memory import TO_FIND_MOTIFS
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.motifs.writer import write_motifs
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.discovery.archive import save_archive
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.options import DEFAULT_DATABASE, NamingOptions
from cistrix.workflows.database import load_database
from cistrix.workflows.job import folder_job
from cistrix.workflows.load import read_inputs, windows_for_motifs


def discover(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    database: MotifSource = DEFAULT_DATABASE,
    compare: MotifSource | None = None,
    report: bool = True,
    options: DiscoveryOptions = DiscoveryOptions(),
    naming: NamingOptions = NamingOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Discovery:
    """Find the motifs that tell peaks from their background, with MAP-Elites.

    Args:
        peaks: Regions with a `genome`, or sequences.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A folder for the motifs, their tables, the archives and the report.
        force: Replace what cistrix wrote to `output` before.
        database: Known motifs to take names from; `auto` follows the species.
        compare: Another tool's motifs, to score with the search's fitness and place on its map.
        report: Name the motifs, and write `report.html` and their figure.
        options: How motifs are searched for.
        naming: The factor that was pulled down, and the genes that are expressed.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The motifs, best first, and the archives that they came from.
    """
    with folder_job("discover", locals()) as job:
        compared = [] if compare is None else load_motifs(compare)
        if naming.changed() and not report:
            raise InputError("--no-report names no motif, so --factor and --expressed do nothing")
        genome = None if genome is None else open_genome(genome)
        inputs = read_inputs(peaks, genome, windows, TO_FIND_MOTIFS)
        _, data = windows_for_motifs(inputs, windows, runtime, plain=options.preset == "paper")
        known = load_database(database, genome, data, runtime, naming)
        from cistrix.motifs.discovery.find import find_motifs  # Slow, so after the input checks.

        discovery = find_motifs(data, options, runtime, compared, known.repeats)
        if report:
            discovery = name_discovery(discovery, known)
        if job.folder is not None:
            write_discovery(discovery, job.folder)
        if job.folder is not None and report:
            from cistrix.report.archive import archive_section
            from cistrix.report.charts import paper_files
            from cistrix.report.figures import save_motifs
            from cistrix.report.inputs import inputs_section
            from cistrix.report.motifs import motif_conclusions, motif_section
            from cistrix.report.peak_counts import counts_section

            stage("Writing the report")
            save_motifs(discovery, paper_files(job.folder, "motifs"))
            sections = [
                motif_section(discovery),
                counts_section(data, discovery),
                inputs_section(job.ledger, data, genome=genome),
                archive_section(discovery),
            ]
            conclusions = motif_conclusions(discovery, known.factor)
            job.write_report("Motif discovery", conclusions, sections)
    return discovery


def name_discovery(discovery: Discovery, database: MotifDatabase) -> Discovery:
    """With each motif's match, family and factors, and under its match's name."""
    from cistrix.motifs.discovery.naming import with_names

    stage("Naming the motifs")
    named = replace(discovery, families=with_names(discovery.families, database))
    factors = {factor.upper() for found in named.supported for factor in found.factors}
    if database.factor and database.factor not in factors:
        notice(
            f"No motif that was found is like {database.factor}'s. The factor may bind through "
            "other proteins here."
        )
    return named


def write_discovery(discovery: Discovery, folder: Path) -> None:
    """Write ``motifs.meme``, ``motifs.tsv``, the archive and the tables that describe it."""
    write_motifs(discovery.motifs, folder / "motifs.meme")
    write_table(discovery.table, folder / "motifs.tsv")
    save_archive(discovery.archives, folder)
    write_table(discovery.history, folder / "history.tsv")
    write_table(discovery.runs, folder / "fitness.tsv")
    if discovery.archives[0].compared:
        write_table(discovery.comparison, folder / "comparison.tsv")
