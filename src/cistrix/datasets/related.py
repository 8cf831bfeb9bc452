"""Groups of rows that are not independent: they count once in tests, and no split parts them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.progress import track
from cistrix.dna.batches import Rows
from cistrix.dna.constant import ConstantBases
from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import Sequences
from cistrix.kernels.relatives import join_similar
from cistrix.kernels.words import join_equal, sequence_hashes

_WORDS_AT_ONCE = 2**23
_SHORT_WORD, _LONG_WORD, _FEW_WORDS = 12, 14, 2**19
"""Longer words keep chance matches rare in a large set; at 90% identity, 100 bases hold both."""
_WORDS_PER_ROW, _SPARSEST = 100, 64
_CHAIN_SHARE, _CHAIN_ROWS = 0.01, 50
_FEWEST_FREE_BASES = 20


def related_groups(data: Labelled) -> Rows:
    """Number the groups of rows that must stay together.

    Two rows are joined if they overlap in the genome, were made from one another, or are equal,
    near copies or overlapping in their sequence, on either strand.
    """
    if data.groups is not None:
        return np.unique(data.groups, return_inverse=True)[1]
    sequences = data.sequences
    parent, rows = np.arange(len(data)), np.arange(len(data), dtype=np.int32)
    join_equal(parent, data.origin.astype(np.uint64), rows)
    join_equal(parent, sequence_hashes(sequences.codes, sequences.offsets), rows)
    if sequences.intervals is not None:
        join_equal(parent, sequences.intervals.clusters().astype(np.uint64), rows)
    sequences = _without_constant_bases(sequences)
    compared = data.labels | (data.background != "shuffled")  # A shuffle is like no other row.
    stops = np.where(compared, sequences.stops, sequences.starts)
    return join_sequences(parent, sequences.codes, sequences.starts, stops)


def join_sequences(parent: Rows, codes: NDArray[np.uint8], starts: Rows, stops: Rows) -> Rows:
    """Number the groups of a flat union-find forest, once similar sequences have been joined."""
    lengths = (stops - starts)[stops > starts]
    if len(lengths):
        sparsity = int(np.clip(np.quantile(lengths, 0.1) // _WORDS_PER_ROW, 1, _SPARSEST))
        words = int(lengths.sum()) // sparsity
        passes = 1 + words // _WORDS_AT_ONCE
        word = _SHORT_WORD if lengths.sum() < _FEW_WORDS else _LONG_WORD
        slots = 1 << (words // passes).bit_length() + 1
        largest = max(_CHAIN_ROWS, int(_CHAIN_SHARE * len(starts)))
        loose = np.zeros(len(parent), bool)
        for turn in track(range(passes), "Looking for related rows"):
            sample = turn, passes * sparsity
            join_similar(parent, loose, codes, starts, stops, word, sample, slots, largest)
    return np.unique(parent, return_inverse=True)[1]


def with_groups(data: Labelled) -> Labelled:
    """The data with its related groups, so that every later split and test uses the same ones."""
    return replace(data, groups=related_groups(data))


def one_per_group(data: Labelled) -> Labelled:
    """The first row of each class in each related group, which is what a test may count.

    A group's rarer class keeps its row only as often as it is rare there. Otherwise the members of
    large groups, such as repeats, would look enriched in the smaller class. A drawn background
    window whose flanks reach a peak's is left out first, or it could take that peak with it.
    """
    places = data.sequences.intervals
    if places is not None and data.background == "genomic":
        data = data.take(data.labels | ~places.overlaps(places.take(data.labels)))
    groups = related_groups(data)
    cells, first, sizes = np.unique(2 * groups + data.labels, return_index=True, return_counts=True)
    larger = np.zeros(groups.max() + 1)
    np.maximum.at(larger, cells // 2, sizes)
    kept = np.random.default_rng(0).random(len(cells)) * larger[cells // 2] < sizes
    data = replace(data, groups=groups)
    return data if len(first) == len(data) else data.take(np.sort(first[kept]))


def independent_rows(data: Labelled) -> Labelled:
    """As `one_per_group`, with a count of the rows that are left out."""
    kept = one_per_group(data)
    ledger.count(len(data) - len(kept), "rows left out of a motif test: related rows count once")
    return kept


def _without_constant_bases(sequences: Sequences) -> Sequences:
    """Adapters would make all rows alike. If little else is left, the rows really are."""
    if not (constant := ConstantBases.of(sequences)):
        return sequences
    free = ~constant.mask(sequences)
    if free.sum() < _FEWEST_FREE_BASES * len(sequences):
        return sequences
    offsets = sequences.offsets - np.searchsorted(np.flatnonzero(~free), sequences.offsets)
    return Sequences(sequences.codes[free], offsets, sequences.names)
