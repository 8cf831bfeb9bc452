"""`annotate`: the input's rows, each with the sites of some motifs and its nearest gene."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.nearest_genes import nearest_genes
from cistrix.datasets.options import RegionOptions, WindowOptions
from cistrix.datasets.selection import requested_rows
from cistrix.datasets.windows import PeakWindows, place_windows
from cistrix.dna.batches import batch_slices
from cistrix.dna.motif import Motif
from cistrix.dna.regions import Regions
from cistrix.io.genomes.reader import GenomeSource
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.rows import SequenceSource
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath
from cistrix.motifs.annotation import RowSites, distinct_sites
from cistrix.motifs.known.options import ScanOptions
from cistrix.motifs.known.scan import count_base_frequencies, hits_by_batch
from cistrix.workflows.job import file_job
from cistrix.workflows.load import read_inputs

_CELLS_AT_ONCE = 1 << 22


def annotate(
    motifs: MotifSource,
    peaks: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    options: ScanOptions = ScanOptions(),
    regions: RegionOptions = RegionOptions(),
    runtime: Runtime = Runtime(),
) -> pd.DataFrame:
    """Add the sites of some motifs to each row of a table of peaks.

    Regions are searched whole; bare summits, in the usual window around them.

    Args:
        motifs: Motifs, as for `load_motifs`.
        peaks: Regions with a `genome`, sequences, or with `genes` a list of genes.
        genome: The genome that regions refer to: FASTA, 2bit, or the result of `open_genome`.
        output: A TSV file to write the table to as well; `-` is standard output.
        options: What counts as a site.
        regions: Which part of each region is searched, and the genes.
        runtime: The seed, threads and device.

    Returns:
        The input's rows with all their columns; with `genes`, the nearest `gene` and its
        `tss_distance`; and for each motif `NAME_sites`, the best `NAME_score` in bits, and
        `NAME_offset`, from the summit, middle or start site to the middle of the best site.
    """
    with file_job(locals()):
        loaded, windows = load_motifs(motifs), regions.windows()
        inputs = read_inputs(peaks, genome, windows, row_by_row=True)
        placed = place_windows(inputs.rows, inputs.genome, _fitting(windows, inputs, loaded))
        rows = requested_rows(placed, None, None)
        frequencies = np.array(
            count_base_frequencies(placed.cut(rows[part]) for part in batch_slices(placed.lengths))
            if options.base_frequencies == "input"
            else options.given_frequencies()
        )
        names = distinct_names([m.name for m in loaded], [m.id for m in loaded])
        batches = sites_by_batch(loaded, placed, options, frequencies)
        sites = pd.concat(pd.DataFrame(each.columns(names, frequencies)) for each in batches)
        table = beside_input(inputs, placed, sites)
        if output is not None:
            write_table(table, output)
    return _with_numbers(table, inputs)


def sites_by_batch(
    motifs: Sequence[Motif], windows: PeakWindows, options: ScanOptions, frequencies: np.ndarray
) -> Iterator[RowSites]:
    """The distinct sites in every row's window."""
    rows, most = np.arange(len(windows)), _CELLS_AT_ONCE // max(len(motifs), 64)
    parts = [rows[part] for part in batch_slices(windows.lengths, rows=most)]
    batches = (windows.for_output(windows.cut(part)) for part in track(parts, "Scanning"))
    anchors, found = windows.anchors(), hits_by_batch(motifs, batches, options, frequencies)
    scored = [
        m.floored() if options.own_thresholds and m.threshold is not None else m for m in motifs
    ]
    for part, (batch, hits) in zip(parts, found, strict=True):
        yield RowSites(scored, batch, anchors[part], distinct_sites(hits, motifs))


def beside_input(inputs: PeakInputs, windows: PeakWindows, results: pd.DataFrame) -> pd.DataFrame:
    """Every column of the input, the nearest genes if there are any, and a result for each row."""
    content, cells = inputs.rows.content, inputs.rows.cells
    genes: dict[str, Any] = {}
    if inputs.genes is not None and not inputs.rows.lists_genes:
        genes = nearest_genes(windows, inputs.genes)
    if cells is not None:
        given = cells.everything({*genes, *results.columns})
    elif isinstance(content, Regions):
        given = {key: getattr(content.intervals, key) for key in ("chrom", "start", "end")}
    else:
        given = {"name": content.names}
    return pd.concat([pd.DataFrame(given | genes), results.reset_index(drop=True)], axis=1)


def distinct_names(names: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Names for columns: a name that repeats takes its ID as well, and then a number."""
    counts, seen = Counter(names), Counter[str]()
    distinct = []
    for name, own in zip(names, ids, strict=True):
        name = "_".join((name if counts[name] == 1 or name == own else f"{name} {own}").split())
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return distinct


def _fitting(windows: WindowOptions, inputs: PeakInputs, motifs: Sequence[Motif]) -> WindowOptions:
    """Widen bare summits, and count any other rows that no motif fits into."""
    content, narrowest = inputs.rows.content, min((m.width for m in motifs), default=0)
    if not isinstance(content, Regions):
        if windows.has_width:
            cause = "--width would have no effect, since these are sequences and not regions"
            raise InputError(cause, path=inputs.rows.path)
        return windows
    if windows.has_width or windows.has_flanks or inputs.rows.lists_genes:
        return windows
    short = content.intervals.end - content.intervals.start < narrowest
    if not short.all():
        ledger.count(int(short.sum()), "regions are shorter than every motif: see --width")
        return windows
    usual = WindowOptions().width
    ledger.notice(
        f"The regions are shorter than every motif, so {usual} bases are searched at each."
    )
    return replace(windows, width=usual)


def _with_numbers(table: pd.DataFrame, inputs: PeakInputs) -> pd.DataFrame:
    """The input's columns of numbers as numbers; names and chromosomes stay text."""
    cells = inputs.rows.cells
    if cells is None:
        return table
    text = {cells.reading.roles.get(role) for role in ("chrom", "name", "gene")}
    for index, heading in enumerate(table.columns[: len(cells.table.columns)]):
        column = table[heading]
        if index not in text and not column.str.match(r"0\d").any():
            with suppress(ValueError):
                table[heading] = pd.to_numeric(column.mask(column == "NA"))
    return table
