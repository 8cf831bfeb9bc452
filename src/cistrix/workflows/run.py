"""The main job: from peaks to motifs, a binding model and a report."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from cistrix.binding.explain.mutagenesis import mutate_surest
from cistrix.binding.held_out import fit_and_score
from cistrix.binding.lengths import refuse_long
from cistrix.binding.model import BindingModel
from cistrix.binding.performance import Performance
from cistrix.core.memory import TO_TRAIN
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.related import one_per_group, with_groups
from cistrix.datasets.spares import with_further_spares
from cistrix.datasets.splits import split_test, without_spares
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.rows import SequenceSource
from cistrix.io.store import write_json
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.enrich import rank_known_motifs
from cistrix.motifs.known.options import NamingOptions
from cistrix.report.archive import archive_section
from cistrix.report.charts import paper_files
from cistrix.report.enrichment import enrichment_section
from cistrix.report.explanation import bases_section, likeliest
from cistrix.report.figures import save_known_motifs, save_motifs
from cistrix.report.inputs import inputs_section
from cistrix.report.motifs import motif_section
from cistrix.report.page import Conclusions, fragment
from cistrix.report.peak_counts import counts_section
from cistrix.report.performance import performance_section
from cistrix.report.run import reported_families, run_conclusions
from cistrix.report.spacing import spacing_section
from cistrix.workflows.database import load_database
from cistrix.workflows.discover import name_discovery, write_discovery
from cistrix.workflows.example import SIMULATED, simulate_files
from cistrix.workflows.job import Job, folder_job
from cistrix.workflows.load import read_inputs, windows_for_motifs
from cistrix.workflows.options import RunOptions
from cistrix.workflows.peak_files import write_peak_files
from cistrix.workflows.spacing import discovered_spacings
from cistrix.workflows.train import load_prior


@dataclass(frozen=True, eq=False)
class RunResult:
    """What `run` found.

    Attributes:
        discovery: The motifs found in the training peaks.
        enrichment: The known motifs that are enriched, as from `enrich`.
        model: The binding model.
        performance: Its scores on the held-out rows.
        spacing: The partners at a preferred distance from the first motif, as from `spacing`.
    """

    discovery: Discovery
    enrichment: pd.DataFrame
    model: BindingModel
    performance: Performance
    spacing: pd.DataFrame
    _conclusions: Conclusions = Conclusions()

    def __repr__(self) -> str:
        return f"<RunResult: {self.discovery.motifs[0].name}; AUROC {self.metrics['auroc']:.3f}>"

    def _repr_html_(self) -> str:
        return fragment(self._conclusions, [motif_section(self.discovery)])

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of ``metrics.json``."""
        return self.performance.metrics()


def run(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    force: bool = False,
    compare: MotifSource | None = None,
    options: RunOptions = RunOptions(),
    naming: NamingOptions = NamingOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> RunResult:
    """Find and name the motifs of some peaks, and train and score a model of their binding.

    The test split is made first, and only the model's score and explanations use it.

    Args:
        peaks: Regions with a `genome`, or sequences.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A folder for the motifs, the tables, the model and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        compare: Another tool's motifs, to score with the search's fitness and place on its map.
        options: The search for motifs, the known motifs, and the kind of model.
        naming: The factor that was pulled down, and the genes that are expressed.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The motifs, the enriched known motifs, the model and its held-out scores.
    """
    with folder_job("run", locals()) as job:
        return _analyse(job, peaks, genome, compare, options, naming, windows, runtime)


def run_example(
    *,
    output: FilePath,
    force: bool = False,
    compare: MotifSource | None = None,
    options: RunOptions = RunOptions(),
    naming: NamingOptions = NamingOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> RunResult:
    """As `run`, on simulated data, which is left in the output's `example` folder.

    Args:
        output: A folder for the motifs, the tables, the model and `report.html`.
        force: Replace what cistrix wrote to `output` before.
        compare: Another tool's motifs, to score with the search's fitness and place on its map.
        options: The search for motifs, the known motifs, and the kind of model.
        naming: The factor that was pulled down, and the genes that are expressed.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: The seed, threads and device.

    Returns:
        The motifs, the enriched known motifs, the model and its held-out scores.
    """
    with folder_job("run_example", locals()) as job:
        assert job.folder is not None
        files = job.folder / "example"
        simulate_files(files, runtime)
        peaks, genome = files / "peaks.narrowPeak", files / "genome.fa"
        return _analyse(
            job, peaks, genome, compare, options, naming, windows, runtime, simulated=True
        )


def _analyse(
    job: Job,
    peaks: SequenceSource,
    genome: GenomeSource | None,
    compare: MotifSource | None,
    options: RunOptions,
    naming: NamingOptions,
    windows: WindowOptions,
    runtime: Runtime,
    *,
    simulated: bool = False,
) -> RunResult:
    stage("Reading the peaks and drawing their background")
    source, compared = source_path(peaks), [] if compare is None else load_motifs(compare)
    genome = None if genome is None else open_genome(genome)
    inputs = read_inputs(peaks, genome, windows, TO_TRAIN, row_by_row=job.folder is not None)
    data, wide = windows_for_motifs(inputs, windows, runtime, plain=options.preset == "paper")
    refuse_long(data.sequences, source)
    wide = with_groups(wide)
    data = replace(data, groups=wide.groups)
    split = split_test(data, runtime.rng("test split"))
    training = wide.take(split.train)
    database = load_database(options.database, genome, training, runtime, naming)
    from cistrix.motifs.discovery.find import find_motifs  # Slow, so after the input checks.

    discovery = find_motifs(training, options, runtime, compared, database.repeats)
    discovery = name_discovery(discovery, database)
    stage(f"Testing {len(database.motifs):,} known motifs")
    known = rank_known_motifs(one_per_group(training), database)
    spacings = discovered_spacings(training, discovery, database)
    stage("Training the binding model")
    prior = load_prior(options.training(), database)
    found = [each.motif for each in discovery.supported]
    rows, sides = data, split
    if options.method == "ensemble" and options.preset != "paper":
        rows, sides = with_further_spares(data, split, inputs, windows, runtime.rng("spares"))
    model, performance = fit_and_score(
        rows, prior, options.training(), runtime, job.checkpoint, split=sides, motifs=found
    )
    stage(performance.summary())
    data, split = without_spares(data, split)
    if job.folder is not None:
        used = data, split
        discovery = write_peak_files(job.folder, inputs, windows, used, discovery, model, runtime)
    conclusions = Conclusions(warnings=[SIMULATED] * simulated)
    conclusions += run_conclusions(data, discovery, known, spacings, performance, database.factor)
    result = RunResult(discovery, known.table, model, performance, spacings.table, conclusions)
    if job.folder is None:
        return result

    stage("Writing the report")
    write_discovery(discovery, job.folder)
    write_table(known.table, job.folder / "enrichment.tsv")
    write_table(result.spacing, job.folder / "spacing.tsv")
    model.save(job.folder / "model")
    write_json(job.folder / "metrics.json", result.metrics)
    save_motifs(discovery, paper_files(job.folder, "motifs"))
    save_known_motifs(known, paper_files(job.folder, "enrichment"))
    tested = data.take(split.test).positives
    mutated = mutate_surest(model, tested, runtime)
    shown = likeliest(mutated, reported_families(discovery, known), len(mutated.sequences))
    sections = [
        motif_section(discovery),
        enrichment_section(known),
        spacing_section(spacings),
        performance_section(performance, paper_files(job.folder, "roc")),
        bases_section(mutated, shown, f"the {len(tested):,} peaks of the test set"),
        counts_section(
            data,
            discovery,
            given=len(inputs.rows.content),
            tested=len(tested),
            cross_validated=performance.cross_validated,
            spacings=spacings,
        ),
        inputs_section(job.ledger, data, [("Test set", split.description)], genome),
        archive_section(discovery),
    ]
    title = "Simulated example" if simulated else source.name if source else "Peaks"
    job.write_report(title, conclusions, sections)
    return result
