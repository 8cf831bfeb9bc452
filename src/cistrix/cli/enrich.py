"""``cistrix enrich``."""

from typing import Annotated

from cistrix.cli.parameters import (
    GenomeFile,
    MotifSource,
    OutputTable,
    Peaks,
    RuntimeOptions,
    Windows,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.io.options import WindowOptions
from cistrix.motifs.known_options import DEFAULT_DATABASE, EnrichOptions


def enrich(
    peaks: Peaks,
    /,
    *,
    genome: GenomeFile = None,
    database: MotifSource = DEFAULT_DATABASE,
    output: OutputTable = None,
    options: Annotated[EnrichOptions, flattened()] = EnrichOptions(),
    windows: Windows = WindowOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Rank known motifs by their enrichment in peaks over the background, with centrality."""
    from cistrix.io.output import refuse_overwriting
    from cistrix.io.table_writer import write_table
    from cistrix.motifs.enrichment import enrich

    refuse_overwriting([output], [peaks, genome, database, windows.exclude, windows.background])
    table = enrich(
        peaks, genome=genome, database=database, options=options, windows=windows, runtime=runtime
    )
    write_table(table, output)
