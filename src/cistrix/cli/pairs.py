"""``cistrix pairs train``, ``predict`` and ``evaluate``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cistrix.cli.parameters import (
    Force,
    GenomeFile,
    Model,
    MotifSource,
    OutputFolder,
    OutputTable,
    RuntimeOptions,
    flattened,
)
from cistrix.core.runtime import Runtime
from cistrix.motifs.known_options import DEFAULT_DATABASE
from cistrix.pairs.options import FoldOptions, PairOptions

PairFiles = Annotated[
    list[Path],
    Parameter(
        help="BEDPE, a table of two intervals and a label, or TargetFinder's CSV, with --genome; "
        "or two files of sequences and one of labels."
    ),
]
Options = Annotated[PairOptions, flattened("Model")]
ReportFolder = Annotated[
    Path | None, Parameter(name=["--output", "-o"], help="A folder for all tables and a report.")
]


def train(
    pairs: PairFiles,
    /,
    *,
    output: OutputFolder,
    genome: GenomeFile = None,
    motifs: MotifSource = DEFAULT_DATABASE,
    force: Force = False,
    options: Options = PairOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Train a model of contacts on all the pairs."""
    from cistrix.workflows.pairs import train_pairs

    train_pairs(
        tuple(pairs),
        genome=genome,
        motifs=motifs,
        output=output,
        force=force,
        options=options,
        runtime=runtime,
    )


def predict(
    model: Model,
    pairs: PairFiles,
    /,
    *,
    genome: GenomeFile = None,
    output: OutputTable = None,
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Add each pair's probability of contact to its row."""
    from cistrix.io.output import refuse_overwriting
    from cistrix.io.table_writer import write_table
    from cistrix.pairs.prediction import predict_pairs

    refuse_overwriting([output], [*pairs, genome, *model.glob("model.*")])
    write_table(predict_pairs(model, tuple(pairs), genome=genome, runtime=runtime), output)


def evaluate(
    pairs: PairFiles,
    /,
    *,
    genome: GenomeFile = None,
    motifs: MotifSource = DEFAULT_DATABASE,
    output: ReportFolder = None,
    force: Force = False,
    folding: Annotated[FoldOptions, flattened()] = FoldOptions(),
    options: Options = PairOptions(),
    runtime: RuntimeOptions = Runtime(),
) -> None:
    """Cross-validate a model beside distance, element identity and 4-mers."""
    from cistrix.io.table_writer import write_table
    from cistrix.workflows.pairs import evaluate_pairs

    result = evaluate_pairs(
        tuple(pairs),
        genome=genome,
        motifs=motifs,
        output=output,
        force=force,
        options=options,
        folding=folding,
        runtime=runtime,
    )
    write_table(result.summary, None)
