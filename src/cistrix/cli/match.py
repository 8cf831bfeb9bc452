"""``cistrix match``."""

from typing import Annotated

from cistrix.cli.parameters import MotifSource, OutputTable, RuntimeOptions, flattened
from cistrix.core.runtime import Runtime
from cistrix.motifs.known_options import DEFAULT_DATABASE, MatchOptions


def match(
    motifs: MotifSource,
    /,
    *,
    database: MotifSource = DEFAULT_DATABASE,
    output: OutputTable = None,
    options: Annotated[MatchOptions, flattened()] = MatchOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Compare motifs with JASPAR or another database, by Tomtom."""
    from cistrix.io.output import refuse_overwriting
    from cistrix.io.table_writer import write_table
    from cistrix.motifs.matching import match

    refuse_overwriting([output], [motifs, database])
    write_table(match(motifs, database=database, options=options, runtime=runtime), output)
