"""`pairs evaluate`: cross-validation of a model of contacts."""

from cistrix.core.runtime import Runtime
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.motifs.reader import MotifSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.known.options import DEFAULT_DATABASE
from cistrix.pairs.evaluation import PairEvaluation, cross_validate
from cistrix.pairs.options import FoldOptions, PairOptions
from cistrix.workflows.job import folder_job
from cistrix.workflows.pairs.load import PairSource, PeakSources, load_bank, load_training_pairs


def evaluate_pairs(
    pairs: PairSource,
    *,
    genome: GenomeSource | None = None,
    peaks: PeakSources = None,
    columns: str | None = None,
    motifs: MotifSource = DEFAULT_DATABASE,
    output: FilePath | None = None,
    force: bool = False,
    options: PairOptions = PairOptions(),
    folding: FoldOptions = FoldOptions(),
    runtime: Runtime = Runtime(),
) -> PairEvaluation:
    """Cross-validate a model beside distance alone, element identity alone and 4-mers.

    Args:
        pairs: A table of two intervals and a label, or of loops alone; or a tuple of the first
            sequences, the second sequences and the labels.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        peaks: The cell type's own peaks by name, such as `{"CTCF": file, "ATAC": file}`.
        columns: For a table of unknown layout, such as `chrom1=1,start1=2,...,label=9`.
        motifs: The motifs that the motif model may use.
        output: A folder for the tables and a report.
        force: Replace what cistrix wrote to `output` before.
        options: Which model is trained, and on which windows.
        folding: How the pairs are divided.
        runtime: The seed, threads and device.

    Returns:
        The scores of each model, in each fold and on average, and every held-out prediction.
    """
    with folder_job("evaluate_pairs", locals()) as job:
        data = load_training_pairs(pairs, genome, options, runtime.rng("negatives"), columns, peaks)
        bank = load_bank(motifs, genome, options)
        result = cross_validate(data, bank, options, folding, runtime, job.checkpoint)
        if job.folder is not None:
            from cistrix.report.pairs import pair_conclusions, pair_sections

            write_table(result.summary, job.folder / "summary.tsv")
            write_table(result.folds, job.folder / "folds.tsv")
            write_table(result.predictions, job.folder / "predictions.tsv")
            if result.model is not None and (drivers := result.model.drivers) is not None:
                write_table(drivers, job.folder / "drivers.tsv")
            sections = pair_sections(result, data, job.ledger)
            job.write_report("Contacts between regions", pair_conclusions(result), sections)
    return result
