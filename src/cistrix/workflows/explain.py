"""Explaining a binding model into a folder."""

import os
from pathlib import Path

import numpy as np

from cistrix.binding.explanation import Explanation, name_filters
from cistrix.binding.lengths import checked_lengths, refuse_long
from cistrix.binding.model import BindingModel, ModelSource, load_model
from cistrix.binding.mutagenesis import mutagenesis
from cistrix.binding.options import ExplainOptions
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.dna.sequences import Sequences
from cistrix.io.genome import GenomeSource
from cistrix.io.inputs import load_sequences
from cistrix.io.motif_writer import write_motifs
from cistrix.io.options import WindowOptions
from cistrix.io.sources import SequenceSource, source_path
from cistrix.io.table_writer import write_table
from cistrix.report.explanation import bases_section, filters_section
from cistrix.report.inputs import inputs_section
from cistrix.report.page import write_report
from cistrix.workflows.job import job

MAX_LENGTH = 10_000
MAX_POSITIONS = 50_000_000


def explain(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: ExplainOptions = ExplainOptions(),
    runtime: Runtime = Runtime(),
) -> Explanation:
    """Mutate every base of every sequence, and read the model's filters as named motifs.

    `output` gets `mutagenesis.npz`, `filters.tsv`, `filters.meme` and `report.html`.
    """
    arguments = {"model": model, "sequences": sequences, "genome": genome, "options": options}
    with job("explain", output, force=force, runtime=runtime, **arguments) as started:
        model = load_model(model)
        windows = _read(model, sequences, genome)
        stage("Naming the filters")
        filters = name_filters(model, options.database)
        stage(f"Mutating {len(windows):,} sequences")
        mutated = mutagenesis(model, windows, runtime)
        result = Explanation(mutated.sequences, mutated.probability, mutated.effects, filters)
        if started.folder is not None:
            _write_files(result, started.folder)
            facts = [("Model", model.method), ("Sequences", f"{len(windows):,}")]
            sections = [
                filters_section(filters),
                bases_section(result, options.logos),
                inputs_section(started.ledger, facts=facts),
            ]
            title = "What the model relies on"
            write_report(started.folder / "report.html", title, sections, started.command)
    return result


def _read(model: BindingModel, source: SequenceSource, genome: GenomeSource | None) -> Sequences:
    path = source_path(source)
    sequences = load_sequences(source, genome=genome, windows=WindowOptions(width=model.window))
    refuse_long(sequences, path, MAX_LENGTH)
    if len(sequences) * int(sequences.lengths.max(initial=0)) > MAX_POSITIONS:
        raise InputError(
            f"the sequences times the longest length pass the limit of {MAX_POSITIONS:,} positions",
            path=path,
            remedy="Explain them in parts, or only those that predict finds bound.",
        )
    [sequences] = checked_lengths(model, [sequences], path)
    return sequences


def _write_files(result: Explanation, folder: Path) -> None:
    np.savez(
        folder / "mutagenesis.npz",
        names=result.sequences.names.astype(str),
        codes=result.sequences.matrix(),
        probability=result.probability,
        effects=result.effects,
        importance=result.importance,
    )
    write_table(result.filters, folder / "filters.tsv")
    write_motifs(result.motifs, folder / "filters.meme")
