"""Reads the files that a command names, and hands what they hold to the layers below."""

from collections.abc import Iterator
from itertools import chain

from cistrix.binding.options import TrainOptions
from cistrix.core.errors import InputError
from cistrix.core.memory import TO_FIND_MOTIFS, TO_HOLD, TO_TRAIN, Footprint
from cistrix.core.runtime import Runtime
from cistrix.datasets.build import (
    MODEL_BUDGET,
    MOTIF_BUDGET,
    labelled_windows,
    measured_windows,
    window_batches,
)
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.windows import fit_width
from cistrix.dna.batches import batch_slices
from cistrix.dna.genes import Genes
from cistrix.dna.labelled import Labelled
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import Sequences
from cistrix.io.genes import read_genes
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.rows import InputRows, SequenceSource, join_rows, read_rows, stream_rows
from cistrix.io.tables.carried import InputCells
from cistrix.io.text import source_path


def load_sequences(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions | None = None,
) -> Sequences:
    """Read sequences into memory, one for each input row and in input order.

    Args:
        source: FASTA, a table of sequences, or regions; or strings, an array or a DataFrame.
        genome: The genome that regions refer to.
        windows: How to cut windows from regions; None takes them whole. Only its `exclude` and
            `max_peaks` drop rows. A window outside the genome is filled up with N, and counted.

    Returns:
        The sequences, with their `intervals` if they came from regions.
    """
    if isinstance(source, Sequences) and windows is None:
        return source
    path, batches = source_path(source), stream_sequences(source, genome=genome, windows=windows)
    sequences = join_rows(InputRows(path, batch) for batch in batches).content
    assert isinstance(sequences, Sequences)
    return sequences


def load_peaks(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Labelled:
    """Read peaks, and give them a background.

    Windows that overlap count once, and those outside the genome or mostly N are dropped. A table
    with two classes of labels brings its own background.

    Args:
        source: Regions with a `genome`, or sequences.
        genome: The genome of the regions, from which the background is drawn.
        windows: Which peaks are used, how they are cut, and what they are compared with.
        runtime: Its seed fixes the background.

    Returns:
        The peaks' windows, in input order, followed by their background.
    """
    inputs = read_inputs(source, genome, windows)
    return labelled_windows(inputs, windows, runtime.rng("background"), expect_labels=False)


def load_labelled(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    target: str | None = None,
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Labelled:
    """Read a table with two classes or a quantity. Other sources are read as by `load_peaks`.

    Args:
        source: A table of sequences or regions with a column of labels, or peaks.
        genome: The genome that regions refer to.
        target: The heading or number of a column of measured values, to be read in place of labels.
        windows: Which rows are used, and how they are cut.
        runtime: Its seed fixes a background, if one is drawn.

    Returns:
        The sequences with their labels, or with their `values`.
    """
    return _load_labelled(source, genome, target, windows, runtime, TO_HOLD)


def load_for_training(
    source: SequenceSource,
    genome: GenomeSource | None,
    options: TrainOptions,
    windows: WindowOptions,
    runtime: Runtime,
) -> Labelled:
    """As `load_labelled`, and for the ensemble with spare windows in a drawn background."""
    ensemble = options.chosen_method == "ensemble"
    footprint = TO_TRAIN if ensemble else TO_HOLD
    budget = MODEL_BUDGET if ensemble and not isinstance(source, Labelled) else 0
    return _load_labelled(source, genome, options.target, windows, runtime, footprint, budget)


def load_for_motifs(
    source: SequenceSource, genome: GenomeSource | None, windows: WindowOptions, runtime: Runtime
) -> Labelled:
    """As `load_peaks`, with flanks, and for a small set spare windows in its genomic background."""
    inputs = read_inputs(source, genome, windows, TO_FIND_MOTIFS)
    return windows_for_motifs(inputs, windows, runtime)[1]


def windows_for_motifs(
    inputs: PeakInputs, windows: WindowOptions, runtime: Runtime, *, plain: bool = False
) -> tuple[Labelled, Labelled]:
    """The same from inputs that have been read: before the flanks are added, and after.

    `plain` leaves out both flanks and spares, as the published protocol does.
    """
    rng = runtime.rng("background")
    data = labelled_windows(
        inputs, windows, rng, expect_labels=False, budget=0 if plain else MOTIF_BUDGET
    )
    from cistrix.datasets.flanks import with_flanks  # Loads Numba, so after the input checks.

    return data, data if plain else with_flanks(data, inputs.genome, windows, inputs.blacklist)


def _load_labelled(
    source: SequenceSource,
    genome: GenomeSource | None,
    target: str | None,
    windows: WindowOptions,
    runtime: Runtime,
    footprint: Footprint,
    budget: int = 0,
) -> Labelled:
    measured = target is not None or (isinstance(source, Labelled) and source.target is not None)
    inputs = read_inputs(source, genome, windows, footprint, keep_cells=measured)
    if measured:
        return measured_windows(inputs, windows, target)
    rng = runtime.rng("background")
    return labelled_windows(inputs, windows, rng, expect_labels=True, budget=budget)


def read_inputs(
    source: SequenceSource,
    genome: GenomeSource | None,
    windows: WindowOptions,
    footprint: Footprint = TO_HOLD,
    *,
    row_by_row: bool = False,
    keep_cells: bool = False,
) -> PeakInputs:
    """Read a whole source, and every file that its options name.

    For a result `row_by_row` a table keeps its cells, and the genes serve to find the nearest.
    """
    genes = _read_genes(windows)
    rows = read_rows(source, windows.columns, genes=genes, keep_cells=row_by_row or keep_cells)
    _refuse_idle_options(rows, windows, genes_serve=row_by_row or windows.by_flanks)
    return PeakInputs(
        rows,
        None if genome is None else open_genome(genome),
        _read_blacklist(windows),
        None if windows.background is None else read_rows(windows.background, genes=genes),
        source if isinstance(source, Labelled) else None,
        genes,
        footprint,
    )


def stream_sequences(
    source: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    windows: WindowOptions | None = None,
) -> Iterator[Sequences]:
    """Yield what `load_sequences` returns in batches of a few million bases.

    A sequence is never split, so a batch may be as long as a chromosome.
    """
    return (batch for batch, _ in stream_with_cells(source, genome, windows, keep_cells=False))


def stream_with_cells(
    source: SequenceSource,
    genome: GenomeSource | None,
    windows: WindowOptions | None,
    *,
    keep_cells: bool,
) -> Iterator[tuple[Sequences, InputCells | None]]:
    """The batches of `stream_sequences`; with `keep_cells`, each beside its rows of the table."""
    given = windows or WindowOptions()
    batches = stream_rows(source, given.columns, genes=_read_genes(given), keep_cells=keep_cells)
    first = next(batches)
    _refuse_idle_options(first, given, genes_serve=False)
    batches, regions = chain([first], batches), isinstance(first.content, Regions)
    if regions or (windows and (windows.exclude or windows.max_peaks)):
        rows = join_rows(batches)
        opened = open_genome(genome) if regions and genome is not None else None
        inputs = PeakInputs(rows, opened, _read_blacklist(windows))
        for sequences, chosen in window_batches(inputs, windows):
            yield sequences, rows.cells and rows.cells.take(chosen.tolist())
        return
    for batch in batches:
        assert isinstance(batch.content, Sequences)
        sequences = fit_width(batch.content, windows) if windows else batch.content
        for part in batch_slices(sequences.lengths) or [slice(0, len(sequences))]:
            cells = batch.cells and batch.cells.take(range(len(sequences))[part])
            yield sequences.view(part), cells


def _read_genes(windows: WindowOptions) -> Genes | None:
    return None if windows.genes is None else read_genes(windows.genes)


def _refuse_idle_options(rows: InputRows, windows: WindowOptions, *, genes_serve: bool) -> None:
    if windows.has_flanks and not isinstance(rows.content, Regions):
        cause = "--upstream and --downstream would have no effect, since these are sequences"
        raise InputError(cause, path=rows.path)
    if windows.genes is not None and not (genes_serve or rows.lists_genes):
        raise InputError(
            "--genes would have no effect, since this is not a list of genes",
            path=rows.path,
            remedy="annotate and run give each peak its nearest gene.",
        )


def _read_blacklist(windows: WindowOptions | None) -> Regions | None:
    if windows is None or windows.exclude is None:
        return None
    regions = read_rows(windows.exclude).content
    if not isinstance(regions, Regions):
        raise InputError("--exclude takes regions, but these are sequences", path=windows.exclude)
    return regions
