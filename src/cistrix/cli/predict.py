"""``cistrix predict``."""

from cistrix.cli.parameters import GenomeFile, Model, OutputTable, RuntimeOptions, SequencesFile
from cistrix.core.runtime import Runtime


def predict(
    model: Model,
    sequences: SequencesFile,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputTable = None,
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Give each sequence its probability of being bound, in input order."""
    from cistrix.binding.prediction import stream_predictions
    from cistrix.io.output import refuse_overwriting
    from cistrix.io.table_writer import write_table

    refuse_overwriting([output], [sequences, genome, *model.glob("model.*")])
    write_table(stream_predictions(model, sequences, genome=genome, runtime=runtime), output)
