"""`differential`: which motifs tell conditions apart."""

from typing import TYPE_CHECKING

import numpy as np

from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.conditions import ConditionData, condition_data
from cistrix.dna.labelled import Labelled
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource
from cistrix.io.motifs.writer import write_motifs
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.differential.activities import compare_conditions
from cistrix.motifs.differential.options import DifferentialOptions
from cistrix.motifs.differential.results import Differential
from cistrix.motifs.known.options import DEFAULT_DATABASE, NamingOptions
from cistrix.report.charts import paper_files
from cistrix.report.differential import differential_conclusions, differential_sections
from cistrix.report.figures import save_de_novo
from cistrix.report.inputs import inputs_section, length_range
from cistrix.workflows.database import load_database
from cistrix.workflows.job import folder_job
from cistrix.workflows.load_conditions import ConditionSource, load_conditions

if TYPE_CHECKING:
    import pandas as pd


def differential(
    regions: ConditionSource,
    *,
    genome: GenomeSource | None = None,
    samples: "FilePath | pd.DataFrame | None" = None,
    database: MotifSource = DEFAULT_DATABASE,
    output: FilePath | None = None,
    force: bool = False,
    options: DifferentialOptions = DifferentialOptions(),
    runtime: Runtime = Runtime(),
) -> Differential:
    """Find the families of motifs whose sites go with each condition.

    Args:
        regions: A peak file for each condition, as a list or a dictionary by name; a table with a
            column of clusters, a score, or a column for each sample; or cells by peaks, as AnnData
            or in the .h5 file of Cell Ranger.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        samples: A table of samples and their conditions, by which replicates are joined. For
            cells, a table of barcodes and their clusters.
        database: Known motifs, as for `load_motifs`; `auto` follows the species.
        output: A folder for the tables, the motifs, the heat map and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        options: Which column is compared, and whether motifs are searched for de novo.
        runtime: The seed, threads and device.

    Returns:
        Each family's effect in each condition, the motifs found, and how much they explain.
    """
    with folder_job("differential", locals()) as job:
        genome = None if genome is None else open_genome(genome)
        data = condition_data(
            *load_conditions(regions, samples, genome, options, runtime),
            genome,
            options.width,
            runtime.rng("test split"),
        )
        naming = NamingOptions(expressed=options.expressed)
        known = load_database(database, genome, _first_condition(data), runtime, naming)
        result = compare_conditions(data, known, runtime, de_novo=options.de_novo)
        if not result.activities["independent"].any():
            stage("No known family differs significantly.")
        if job.folder is None:
            return result
        stage("Writing the report")
        write_table(result.activities, job.folder / "activities.tsv")
        write_table(result.conditions, job.folder / "conditions.tsv")
        write_table(result.de_novo, job.folder / "motifs.tsv")
        write_motifs(result.motifs, job.folder / "motifs.meme")
        files = paper_files(job.folder, "heatmap")
        save_de_novo(result, paper_files(job.folder, "motifs"))
        size = length_range(data.sequences.lengths)
        facts = [
            ("Regions", f"{result.regions:,} of {size}, with {result.kind}"),
            ("Held out", f"{result.regions - data.training:,} regions: {data.split}"),
        ]
        sections = differential_sections(result, files, de_novo=options.de_novo)
        sections.append(inputs_section(job.ledger, facts=facts, genome=genome))
        job.write_report(
            "What differs between conditions", differential_conclusions(result), sections
        )
    return result


def _first_condition(data: ConditionData) -> Labelled | tuple[()]:
    """Its high and low training regions, from which the species can be told."""
    own, rows = data.responses[: data.training, 0], np.arange(data.training)
    labels = own > own.mean()
    if labels.all() or not labels.any():
        return ()
    return Labelled(data.sequences.view(slice(0, data.training)), labels, rows, groups=rows)
