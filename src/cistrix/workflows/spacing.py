"""`spacing`: the partners that sit at a preferred distance from a motif's sites."""

from typing import TYPE_CHECKING

from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import independent_rows, one_per_group
from cistrix.dna.labelled import Labelled
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource, load_motif
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.options import DEFAULT_DATABASE
from cistrix.motifs.spacing.options import SpacingOptions
from cistrix.motifs.spacing.results import Spacings
from cistrix.motifs.spacing.search import find_spacings
from cistrix.workflows.database import load_database
from cistrix.workflows.discover import name_discovery
from cistrix.workflows.job import file_job
from cistrix.workflows.load import load_for_motifs, load_peaks

if TYPE_CHECKING:
    import pandas as pd


def spacing(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    primary: MotifSource | None = None,
    database: MotifSource = DEFAULT_DATABASE,
    output: FilePath | None = None,
    options: SpacingOptions = SpacingOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Find the motifs and short words that prefer one gap, side and orientation beside a motif.

    Args:
        peaks: Regions with a `genome`, or sequences.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        primary: One motif, such as `"jaspar:GATA1"`. Without it motifs are discovered: the first
            is the primary, and all are tried as partners.
        database: Known motifs to try as partners, one for each family; `auto` follows the species.
        output: A TSV file to write the table to as well; `-` is standard output.
        options: Which spacings are tested and listed.
        windows: Which peaks are used, and how they are cut.
        runtime: The seed, threads and device.

    Returns:
        A row for each composite, best first. `gap` counts the bases between the two motifs without
        their vague ends, and `side`, `orientation` and `composite` are read along the primary.
    """
    with file_job(locals()):
        given = None if primary is None else load_motif(primary)
        if given is not None and windows.background is not None:
            raise InputError("--background serves only to discover motifs, which --primary skips")
        genome = None if genome is None else open_genome(genome)
        if given is None:
            data = load_for_motifs(peaks, genome, windows, runtime)
        else:
            data = load_peaks(peaks, genome=genome, windows=windows, runtime=runtime)
        known = load_database(database, genome, data, runtime)
        if given is None:
            from cistrix.motifs.discovery.find import find_motifs  # Slow, so after the checks.

            discovery = find_motifs(data, runtime=runtime, repeats=known.repeats)
            found = discovered_spacings(data, name_discovery(discovery, known), known, options)
        else:
            bound = independent_rows(data.take(data.labels)).sequences
            found = find_spacings(bound, given, known, options=options)
        stage(found.summary())
        table = found.table
        if output is not None:
            write_table(table, output)
    return table


def discovered_spacings(
    data: Labelled,
    discovery: Discovery,
    database: MotifDatabase,
    options: SpacingOptions = SpacingOptions(),
) -> Spacings:
    """The spacings around the first motif that is significant and not flagged, if there is one."""
    if not (found := discovery.findings):
        return Spacings(None, 0, options.max_gap, [])
    stage("Looking for preferred spacings")
    bound = one_per_group(data.take(data.labels)).sequences
    return find_spacings(bound, found[0].motif, database, found, options)
