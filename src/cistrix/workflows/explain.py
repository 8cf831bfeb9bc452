"""Explaining a binding model into a folder."""

from pathlib import Path
from typing import Any

import numpy as np

from cistrix.binding.explain.explanation import Explanation, name_filters, site_namer
from cistrix.binding.explain.mutagenesis import mutagenesis
from cistrix.binding.explain.options import ExplainOptions
from cistrix.binding.lengths import checked_lengths, refuse_long
from cistrix.binding.model import BindingModel, ModelSource, load_model
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import PlaceOptions
from cistrix.dna.sequences import Sequences
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.writer import write_motifs
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.report.explanation import (
    bases_section,
    explanation_conclusions,
    filters_section,
    likeliest,
)
from cistrix.report.inputs import inputs_section
from cistrix.report.performance import trust_conclusions
from cistrix.report.wording import counted
from cistrix.workflows.database import check_assembly, model_database
from cistrix.workflows.job import folder_job
from cistrix.workflows.load import load_sequences

MAX_LENGTH = 10_000
MAX_POSITIONS = 50_000_000


def explain(
    model: ModelSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    options: ExplainOptions = ExplainOptions(),
    places: PlaceOptions = PlaceOptions(),
    runtime: Runtime = Runtime(),
) -> Explanation:
    """Mutate every base of every sequence, and read the model's filters as named motifs.

    Args:
        model: A model, or its folder, or the output folder of `run`.
        sequences: Sequences, or regions with a `genome`.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A folder for `mutagenesis.npz`, `filters.tsv`, `filters.meme` and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        options: What is shown.
        places: How the rows of a table are placed on the genome.
        runtime: The seed, threads and device.

    Returns:
        The effect of every substitution, each base's importance, and the filters.
    """
    with folder_job("explain", locals()) as job:
        model = load_model(model)
        if genome is not None:
            check_assembly(model, genome := open_genome(genome))
        windows = _read(model, sequences, genome, places)
        stage("Naming the filters")
        database = model_database(model, options.database)
        filters = name_filters(model, database)
        stage(f"Mutating {len(windows):,} sequences")
        mutated = mutagenesis(model, windows, runtime)
        result = Explanation(
            **vars(mutated), named_filters=filters, namer=site_namer(filters, database)
        )
        if job.folder is not None:
            _write_files(result, job.folder)
            facts = [("Model", model.method), ("Sequences", f"{len(windows):,}")]
            shown = likeliest(result, result.namer, options.logos)
            count(len(windows) - len(shown), "sequences explained but not drawn; see --logos")
            remedy = "--logos draws more, and mutagenesis.npz has the values of all."
            sections = [
                filters_section(filters, model.scale),
                inputs_section(job.ledger, facts=facts),
            ]
            if shown:
                sections.insert(0, bases_section(result, shown, counted(len(windows), "sequence")))
            conclusions = explanation_conclusions(result, shown, remedy)
            conclusions += trust_conclusions(model)
            job.write_report("What the model relies on", conclusions, sections)
    return result


def _read(
    model: BindingModel, source: SequenceSource, genome: GenomeSource | None, places: PlaceOptions
) -> Sequences:
    path = source_path(source)
    sequences = load_sequences(source, genome=genome, windows=model.windows(places.windows()))
    refuse_long(sequences, path, MAX_LENGTH)
    if len(sequences) * int(sequences.lengths.max(initial=0)) > MAX_POSITIONS:
        raise InputError(
            f"the sequences times the longest length pass the limit of {MAX_POSITIONS:,} positions",
            path=path,
            remedy="Explain them in parts, or only those that predict ranks highest.",
        )
    [sequences] = checked_lengths(model, [sequences], path)
    return sequences


def _write_files(result: Explanation, folder: Path) -> None:
    arrays: dict[str, Any] = {
        "names": result.sequences.names.astype(str),
        "codes": result.sequences.matrix(),
        result.scale.column: result.prediction,
        "effects": result.effects,
        "importance": result.importance,
    }
    np.savez(folder / "mutagenesis.npz", **arrays)
    write_table(result.filters, folder / "filters.tsv")
    write_motifs(result.motifs, folder / "filters.meme")
