"""``cistrix variants``."""

from pathlib import Path
from typing import Annotated

from cistrix.binding.options import VariantOptions
from cistrix.cli.parameters import Model, OutputTable, RuntimeOptions, flattened
from cistrix.core.runtime import Runtime


def variants(
    model: Model,
    variants: Path,
    /,
    *,
    genome: Path,
    output: OutputTable = None,
    options: Annotated[VariantOptions, flattened()] = VariantOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Predict how each ALT allele changes binding, and which motifs it gains or loses.

    Parameters
    ----------
    variants
        A VCF, or a table of chrom, pos (counted from 1), ref and alt.
    genome
        The genome that the variants were called on: FASTA (plain or gzip) or 2bit.
    """
    from cistrix.binding.variant_effects import stream_effects
    from cistrix.io.output import refuse_overwriting
    from cistrix.io.table_writer import write_table

    refuse_overwriting([output], [variants, genome, options.database, *model.glob("model.*")])
    effects = stream_effects(model, variants, genome=genome, options=options, runtime=runtime)
    write_table(effects, output)
