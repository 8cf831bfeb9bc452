"""The main job: from peaks to motifs, a binding model and a report."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cistrix.binding.held_out import fit_and_score
from cistrix.binding.lengths import refuse_long
from cistrix.binding.model import BindingModel
from cistrix.binding.performance import Performance
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.io.datasets import load_peaks
from cistrix.io.genome import GenomeSource, open_genome
from cistrix.io.motif_reader import load_motifs
from cistrix.io.options import WindowOptions
from cistrix.io.sources import SequenceSource, source_path
from cistrix.io.store import write_json
from cistrix.io.table_writer import write_table
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.enrichment import rank_known_motifs
from cistrix.report.archive import archive_section
from cistrix.report.enrichment import enrichment_section
from cistrix.report.explanation import top_sites_section
from cistrix.report.inputs import inputs_section
from cistrix.report.motifs import motif_section
from cistrix.report.page import write_report
from cistrix.report.performance import performance_section
from cistrix.report.summary import summary_section
from cistrix.stats.splits import split_test
from cistrix.workflows.discover import name_discovery, write_discovery
from cistrix.workflows.example import SIMULATED, simulate_files
from cistrix.workflows.job import Job, job
from cistrix.workflows.resuming import resumable
from cistrix.workflows.run_options import RunOptions


@dataclass(frozen=True, eq=False)
class RunResult:
    """The motifs found, the known motifs that are enriched, the model and its held-out scores."""

    discovery: Discovery
    enrichment: pd.DataFrame
    model: BindingModel
    performance: Performance

    def __repr__(self) -> str:
        return f"<RunResult: {self.discovery.motifs[0].name}; AUROC {self.metrics['auroc']:.3f}>"

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of ``metrics.json``."""
        return self.performance.metrics()


def run(
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: RunOptions = RunOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> RunResult:
    """Find and name the motifs of some peaks, and train and score a model of their binding.

    The test split is made first, and only the model's score and explanations use it.
    """
    arguments = {"peaks": peaks, "genome": genome, "options": options, "windows": windows}
    with (
        resumable(output) as checkpoint,
        job("run", output, force=force, runtime=runtime, **arguments) as started,
    ):
        return _analyse(started, checkpoint, peaks, genome, options, windows, runtime)


def run_example(
    *,
    output: str | os.PathLike[str],
    force: bool = False,
    options: RunOptions = RunOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> RunResult:
    """As :func:`run`, on simulated data, which is left in the output's ``example`` folder."""
    arguments = {"options": options, "windows": windows}
    with job("run_example", output, force=force, runtime=runtime, **arguments) as started:
        assert started.folder is not None
        files = started.folder / "example"
        simulate_files(files, runtime)
        peaks, genome = files / "peaks.narrowPeak", files / "genome.fa"
        return _analyse(started, None, peaks, genome, options, windows, runtime)


def _analyse(
    started: Job,
    checkpoint: Path | None,
    peaks: SequenceSource,
    genome: GenomeSource | None,
    options: RunOptions,
    windows: WindowOptions,
    runtime: Runtime,
) -> RunResult:
    stage("Reading the peaks and drawing their background")
    database, source = load_motifs(options.database), source_path(peaks)
    genome = None if genome is None else open_genome(genome)
    data = load_peaks(peaks, genome=genome, windows=windows, runtime=runtime)
    refuse_long(data.sequences, source)
    split = split_test(data, runtime.rng("test split"))
    training = data.take(split.train)
    from cistrix.motifs.discovery.find import find_motifs  # Slow, so after the input checks.

    discovery = name_discovery(find_motifs(training, runtime=runtime), database)
    stage(f"Testing {len(database):,} known motifs")
    known = rank_known_motifs(training, database)
    stage("Training the binding model")
    model, performance = fit_and_score(
        data, options.training(), runtime, checkpoint, split=split, motifs=discovery.motifs
    )
    stage(performance.summary())
    result = RunResult(discovery, known.table, model, performance)
    if started.folder is None:
        return result

    stage("Writing the report")
    write_discovery(discovery, started.folder)
    write_table(known.table, started.folder / "enrichment.tsv")
    model.save(started.folder / "model")
    write_json(started.folder / "metrics.json", result.metrics)
    test = data.take(split.test)
    facts = [("Kept from the motif search", f"{test.labels.sum():,} peaks: {split.description}")]
    caveat = SIMULATED if SIMULATED in started.ledger.notices else None
    sections = [
        summary_section(data, discovery, performance, caveat),
        motif_section(discovery),
        enrichment_section(known),
        performance_section(model, performance),
        top_sites_section(model, test.positives, runtime),
        archive_section(discovery),
        inputs_section(started.ledger, data, facts, genome),
    ]
    title = "Simulated example" if caveat else source.name if source else "Peaks"
    write_report(started.folder / "report.html", title, sections, started.command)
    return result
