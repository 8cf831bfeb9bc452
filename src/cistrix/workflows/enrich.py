"""`enrich`: known motifs, ranked by their enrichment in peaks."""

from typing import TYPE_CHECKING

from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import independent_rows
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.known.enrich import rank_known_motifs
from cistrix.motifs.known.options import DEFAULT_DATABASE, EnrichOptions, NamingOptions
from cistrix.workflows.database import load_database
from cistrix.workflows.job import file_job
from cistrix.workflows.load import load_for_motifs

if TYPE_CHECKING:
    import pandas as pd


def enrich(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    database: MotifSource = DEFAULT_DATABASE,
    output: FilePath | None = None,
    options: EnrichOptions = EnrichOptions(),
    naming: NamingOptions = NamingOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Rank known motifs by their enrichment in peaks over the background, with their centrality.

    Args:
        peaks: Regions with a `genome`, or sequences.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        database: Known motifs, as for `load_motifs`; `auto` follows the species.
        output: A TSV file to write the table to as well; `-` is standard output.
        options: Which motifs are listed.
        naming: The factor that was pulled down, and the genes that are expressed.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        A row for the best motif of each enriched family, with its `family_name` and `factors`. The
        `independent` families come first. Their echoes follow, each with its cause in
        `explained_by`, and last those with a `flag`. No p-value is below 1e-300, and the `log10_`
        columns keep smaller ones.
    """
    with file_job(locals()):
        genome = None if genome is None else open_genome(genome)
        data = load_for_motifs(peaks, genome, windows, runtime)
        known = load_database(database, genome, data, runtime, naming)
        stage(
            f"Testing {len(known.motifs):,} motifs in {data.labels.sum():,} peaks against "
            f"{(~data.labels).sum():,} {data.background} background sequences"
        )
        table = rank_known_motifs(independent_rows(data), known, options).table
        if table.empty:
            stage("No motif is significantly enriched.")
        if output is not None:
            write_table(table, output)
    return table
