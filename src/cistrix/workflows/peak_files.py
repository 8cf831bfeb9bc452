"""``peaks.tsv`` and ``sites.bed``: what `run` found, for each row of its input."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cistrix.binding.model import BindingModel
from cistrix.core import ledger
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.splits import Split
from cistrix.datasets.windows import PeakWindows, RegionWindows, place_windows
from cistrix.dna.batches import batch_slices
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import UNIFORM
from cistrix.dna.regions import Regions
from cistrix.io.tables.writer import write_table
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.options import ScanOptions
from cistrix.workflows.annotate import beside_input, distinct_names, sites_by_batch


def write_peak_files(
    folder: Path,
    inputs: PeakInputs,
    options: WindowOptions,
    used: tuple[Labelled, Split],
    discovery: Discovery,
    model: BindingModel,
    runtime: Runtime,
) -> Discovery:
    """Write both files, and return the discovery with the sites that they list.

    Sites are sought in the windows of the search, and probabilities are those of `predict`.
    """
    with ledger.silence():  # The same rows were placed and counted for the analysis.
        placed = place_windows(inputs.rows, inputs.genome, options)
        modelled = place_windows(inputs.rows, inputs.genome, model.windows(options))
        searched = _as_searched(placed, inputs, used[0], discovery)
    families, rows = discovery.families, np.arange(len(placed))
    labels = inputs.labelled.labels if inputs.labelled else inputs.rows.labels(both_classes=False)
    bound = np.ones(len(rows), bool) if labels is None else labels
    titles = [each.family_name or each.motif.name for each in families]
    names = distinct_names(titles, [motif.id for motif in discovery.motifs])
    columns, beds, done = [], [], 0
    for batch in sites_by_batch(
        discovery.motifs, searched, ScanOptions(own_thresholds=True), UNIFORM
    ):
        columns.append(pd.DataFrame(batch.columns(names, UNIFORM)))
        best = batch.best()
        beds.append(replace(batch, hits=best.take(bound[done + best.row])).bed(names))
        done += len(batch.windows)
    batches = track(batch_slices(modelled.lengths), "Predicting")
    parts = (modelled.cut(rows[part]) for part in batches)
    results = pd.concat(columns, ignore_index=True)
    results.insert(0, "split", _splits(len(rows), *used))
    results.insert(
        1, "probability", np.concatenate([model.probabilities(p, runtime) for p in parts])
    )
    write_table(beside_input(inputs, placed, results), folder / "peaks.tsv")
    bed = pd.concat(beds).sort_values(["chrom", "start"], kind="stable")
    write_table(bed, folder / "sites.bed", heading="")
    counts = bed["name"].value_counts()
    counted = zip(families, names, strict=True)
    return replace(
        discovery, families=[replace(f, listed_sites=int(counts.get(n, 0))) for f, n in counted]
    )


def _as_searched(
    placed: PeakWindows, inputs: PeakInputs, data: Labelled, discovery: Discovery
) -> PeakWindows:
    """The windows with any flanks that the search added to those of the model."""
    lengths = data.sequences.lengths
    flank = (discovery.window - int(lengths.max())) // 2
    if flank <= 0 or placed.intervals is None:
        return placed
    spans = placed.intervals
    wide = Regions.of(replace(spans, start=spans.start - flank, end=spans.end + flank))
    return RegionWindows(wide, placed.genome or inputs.genome, None)


def _splits(rows: int, data: Labelled, split: Split) -> np.ndarray:
    """What became of each input row."""
    assert data.input_rows is not None
    parts = np.full(rows, "dropped", object)
    for name, members in (("train", split.train), ("test", split.test)):
        own = data.input_rows[members]
        parts[own[own >= 0]] = name
    return parts
