"""The values of a track: each bin's prediction, or each base's importance."""

from collections.abc import Iterator

import numpy as np

from cistrix.binding.explain.mutagenesis import base_importance, effects_at
from cistrix.binding.model import BindingModel
from cistrix.binding.tracks.bins import Bins
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.dna.batches import BATCH_BASES
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import N, Sequences, encode
from cistrix.dna.tracks import TrackPart


def track_values(
    model: BindingModel, bins: Bins, importance: bool, runtime: Runtime
) -> Iterator[TrackPart]:
    """Yield the track in order, in parts that are not empty."""
    width, genome = model.window, bins.genome
    size = 1 + BATCH_BASES // (width * (3 * bins.step if importance else 1))
    blank = padded = 0
    for batch in track(bins.batches(size), "Predicting", -(-len(bins) // size)):
        starts = (batch.start + batch.end) // 2 - width // 2
        spans = Intervals(batch.chrom, starts, starts + width)
        codes = encode(genome.letters(spans)).reshape(-1, width)
        places = starts[:, None] + np.arange(width)
        own = (places >= batch.start[:, None]) & (places < batch.end[:, None]) & (codes != N)
        known = own.any(axis=1)
        blank += int((~known).sum())
        if not known.any():
            continue
        batch, spans, codes, own = batch.take(known), spans.take(known), codes[known], own[known]
        padded += int((~genome.contains(spans)).sum())
        windows = Sequences.from_matrix(codes, [""] * len(codes))
        if importance:
            values = base_importance(effects_at(model, windows, own), codes)[own]
            at = places[known][own]
            yield TrackPart(Intervals(batch.chrom.repeat(own.sum(axis=1)), at, at + 1), values)
        else:
            logits = model.logits(windows, runtime, spans.start)
            yield TrackPart(batch, model.scale.predictions(logits))
    if blank == len(bins):
        raise InputError("no known base of the genome is in the regions", path=genome.path)
    count(blank, "bins left out: they have no known base")
    count(padded, "bins have windows padded with N past a chromosome end")
