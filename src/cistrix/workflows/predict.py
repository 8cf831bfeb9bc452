"""`predict`: the probability that each sequence is bound, or its predicted quantity."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cistrix.binding.lengths import checked_lengths
from cistrix.binding.model import ModelSource, load_model
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import PlaceOptions
from cistrix.dna.sequences import Sequences
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.workflows.job import file_job
from cistrix.workflows.load import stream_with_cells

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    places: PlaceOptions = PlaceOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Give each sequence its probability of being bound, or its predicted quantity.

    Regions are cut as they were in training, with a count of those of which only the middle is
    scored. Sequences are used whole.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        places: How the rows of a table are placed on the genome.
        runtime: The seed, threads and device.

    Returns:
        The columns `name, probability`, with one row for each input row, in input order. The
        probabilities presuppose the model's `positive_share` of bound rows, and are NaN
        for a row with no known base. A table's further columns follow, as text. A model of a
        quantity gives `prediction` in place of `probability`.
    """
    with file_job(locals()):
        import pandas as pd

        return pd.concat(_batches(model, sequences, genome, places, runtime), ignore_index=True)


def write_predictions(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    places: PlaceOptions = PlaceOptions(),
    runtime: Runtime = Runtime(),
) -> None:
    """Stream the rows of `predict` to a TSV file, a few million bases at a time.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: The file to write; by default standard output.
        places: How the rows of a table are placed on the genome.
        runtime: The seed, threads and device.
    """
    with file_job(locals()):
        write_table(_batches(model, sequences, genome, places, runtime), output)


def _batches(
    model: ModelSource,
    sequences: SequenceSource,
    genome: GenomeSource | None,
    places: PlaceOptions,
    runtime: Runtime,
) -> Iterator["pd.DataFrame"]:
    """Yield what `predict` returns a few million bases at a time."""
    import pandas as pd

    model = load_model(model)
    windows = model.windows(places.windows())
    others: dict[str, list[str]] = {}  # The further columns of the batch that is being scored.

    def batches() -> Iterator[Sequences]:
        stream = stream_with_cells(sequences, genome, windows, keep_cells=True)
        for index, (batch, cells) in enumerate(stream):
            found = cells.others(("name", model.scale.column)) if cells else {}
            blank = [""] * len(batch)
            others.update({key: found.get(key, blank) for key in (others if index else found)})
            yield batch

    for batch in track(checked_lengths(model, batches(), source_path(sequences)), "Predicting"):
        predictions = model.predict(batch, runtime)
        yield pd.DataFrame({"name": batch.names, model.scale.column: predictions, **others})
