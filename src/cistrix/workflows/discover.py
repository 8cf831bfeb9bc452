"""``discover``: peaks in, a folder of ranked motifs out."""

import os
from dataclasses import replace
from pathlib import Path

from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.io.datasets import load_peaks
from cistrix.io.genome import GenomeSource, open_genome
from cistrix.io.inputs import SequenceSource
from cistrix.io.motif_reader import MotifSource, load_motifs
from cistrix.io.motif_writer import write_motifs
from cistrix.io.options import WindowOptions
from cistrix.io.table_writer import write_table
from cistrix.motifs.discovery.archive import save_archive
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known_options import DEFAULT_DATABASE
from cistrix.workflows.job import job


def discover(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    database: MotifSource = DEFAULT_DATABASE,
    compare: MotifSource | None = None,
    report: bool = True,
    options: DiscoveryOptions = DiscoveryOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Discovery:
    """Find the motifs that tell peaks from their background, with MAP-Elites.

    Motifs are named against ``database``, and ``output`` gets a ``report.html``, unless ``report``
    is false. The motifs in ``compare`` are scored with the search's fitness and placed on its map.
    """
    with job(
        "discover",
        output,
        force=force,
        runtime=runtime,
        peaks=peaks,
        genome=genome,
        database=database,
        compare=compare,
        report=report,
        options=options,
        windows=windows,
    ) as work:
        known = load_motifs(database) if report else []
        compared = [] if compare is None else load_motifs(compare)
        genome = None if genome is None else open_genome(genome)
        data = load_peaks(peaks, genome=genome, windows=windows, runtime=runtime)
        from cistrix.motifs.discovery.find import find_motifs  # Slow, so after the input checks.

        discovery = find_motifs(data, options, runtime, compared)
        if report:
            discovery = name_discovery(discovery, known)
        if work.folder is not None:
            write_discovery(discovery, work.folder)
        if work.folder is not None and report:
            from cistrix.report.archive import archive_section
            from cistrix.report.inputs import inputs_section
            from cistrix.report.motifs import motif_section
            from cistrix.report.page import write_report

            stage("Writing the report")
            sections = [
                motif_section(discovery),
                archive_section(discovery),
                inputs_section(work.ledger, data, genome=genome),
            ]
            write_report(work.folder / "report.html", "Motif discovery", sections, work.command)
    return discovery


def name_discovery(discovery: Discovery, database: MotifSource = DEFAULT_DATABASE) -> Discovery:
    """With each motif's best match in the database, and under that match's name."""
    from cistrix.motifs.matching import name_motifs

    stage("Naming the motifs")
    matches = name_motifs(discovery.motifs, database)
    families = [
        replace(family, motif=replace(family.motif, name=match.target.name), match=match)
        if match
        else family
        for family, match in zip(discovery.families, matches, strict=True)
    ]
    return replace(discovery, families=families)


def write_discovery(discovery: Discovery, folder: Path) -> None:
    """Write ``motifs.meme``, ``motifs.tsv``, the archive and the tables that describe it."""
    write_motifs(discovery.motifs, folder / "motifs.meme")
    write_table(discovery.table, folder / "motifs.tsv")
    save_archive(discovery.archives, folder)
    write_table(discovery.history, folder / "history.tsv")
    write_table(discovery.runs, folder / "fitness.tsv")
    if discovery.archives[0].compared:
        write_table(discovery.comparison, folder / "comparison.tsv")
