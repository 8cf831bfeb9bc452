"""From a user's files to pairs of fixed-width windows, for training or for prediction."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.io.bed_reader import Regions
from cistrix.io.genome import GenomeSource
from cistrix.io.limits import MAX_WIDTH
from cistrix.io.pair_reader import PairTable, read_labels, read_pair_table
from cistrix.io.peaks import RegionPeaks
from cistrix.io.sources import source_path
from cistrix.io.text import FilePath
from cistrix.pairs.options import PairOptions
from cistrix.pairs.pairs import CHROMOSOME_SHIFT, Pairs, Rows
from cistrix.pairs.regions import SequenceStore, Side, genome_windows

PairSource: TypeAlias = FilePath | pd.DataFrame | tuple[Any, ...]
"""A table of pairs, or a tuple: first sequences, second sequences and, to train, labels."""

_MOTIF_WINDOWS, _POINT_WINDOWS, _CNN_WINDOWS = (20_000, 20_000), (10_000, 10_000), (3_000, 2_000)
_LEAST_WIDTH = {"motif": 40, "m1": 244, "m2": 244, "m3": 29}
_SHORT_SHARE = 0.01


class Query(NamedTuple):
    """The input's rows, their pairs, and which of those can be scored."""

    rows: pd.DataFrame
    pairs: Pairs
    usable: NDArray[np.bool_]


def load_training_pairs(
    source: PairSource, genome: GenomeSource | None, options: PairOptions, rng: np.random.Generator
) -> Pairs:
    """Labelled pairs without repeats or unknown anchors. Positives alone get negatives."""
    parts = _parts(source, genome)
    if len(parts) == 1:
        pairs = _training_table(read_pair_table(parts[0]), genome, options, rng)
    else:
        pairs = _training_sequences(parts, options)
    unknown = _unknown(pairs, options)
    count(int(unknown.sum()), "pairs dropped: a window is mostly N, or outside the genome")
    pairs = pairs.take(~unknown)
    positives = int(pairs.labels.sum())
    if not 0 < positives < len(pairs):
        raise InputError(
            f"{positives:,} positive and {len(pairs) - positives:,} negative pairs are left, "
            "and both are needed",
            path=source_path(parts[0]),
        )
    return pairs


def load_query(
    source: PairSource, genome: GenomeSource | None, options: PairOptions, windows: tuple[int, int]
) -> Query:
    """Every row of the input, cut to a model's windows."""
    parts = _parts(source, genome)
    if len(parts) == 1:
        table = read_pair_table(parts[0])
        opened, chromosomes, positions = _locate(table, genome)
        pairs = _cut(opened, chromosomes, positions, np.zeros(len(positions), bool), windows)
        if isinstance(parts[0], pd.DataFrame):
            rows = parts[0].copy()
        else:
            names, columns = zip(*table.cells(), strict=True)
            rows = pd.DataFrame(dict(enumerate(columns))).set_axis(list(names), axis=1)
    else:
        store, sides, labels = _read_sequences(parts, options)
        pairs = _centres(store, sides, labels, windows)
        short = sum(int((side.lengths < w).sum()) for side, w in zip(sides, windows, strict=True))
        count(short, "sequences padded with N to the model's window")
        rows = pd.DataFrame({"name1": sides[0].names, "name2": sides[1].names})
        if len(parts) == 3:
            rows["label"] = labels.astype(int)
    unknown = _unknown(pairs, options)
    count(int(unknown.sum()), "pairs not scored: a window is mostly N, or outside the genome")
    return Query(rows, pairs, ~unknown)


def _parts(source: PairSource, genome: GenomeSource | None) -> tuple[Any, ...]:
    parts = source if isinstance(source, tuple) else (source,)
    if not 1 <= len(parts) <= 3:
        raise InputError("give a table of pairs, or two files of sequences and one of labels")
    if len(parts) > 1 and genome is not None:
        notice("The pairs are given as sequences, so the genome is not used.")
    return parts


def _unknown(pairs: Pairs, options: PairOptions) -> NDArray[np.bool_]:
    read = pairs.sides[:, :1] if options.enhancer_only else pairs.sides
    return np.asarray(pairs.regions.mostly_unknown()[read].any(axis=1))


def _windows(options: PairOptions, defaults: tuple[int, ...]) -> tuple[int, int]:
    first, second = options.first_window or defaults[0], options.second_window or defaults[1]
    seen, what = min(first, second), "each region"
    if options.enhancer_only:
        seen, what = first, "the first region"
    elif options.model == "m1":
        seen, what = first + second, "the two regions together"
    if seen < (least := _LEAST_WIDTH[options.model]):
        raise InputError(
            f"--model {options.model} needs at least {least} bases of {what}, and has {seen}",
            remedy="Give longer sequences or wider windows, or choose another model.",
        )
    return first, second


def _first_copies(keys: Rows, labels: NDArray[np.bool_]) -> Rows:
    """The first row of each distinct pair, unless its copies disagree about the label."""
    _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    copies = np.bincount(group)
    agreed = np.bincount(group, labels) % copies == 0
    count(int((copies[agreed] - 1).sum()), "pairs dropped: they repeat an earlier pair")
    count(int(copies[~agreed].sum()), "pairs dropped: listed as both positive and negative")
    return np.sort(first[agreed])


def _positions(both: Intervals) -> tuple[tuple[str, ...], Rows]:
    """From all first intervals and then all second ones. The row order does not matter."""
    names, numbers = np.unique(both.chrom.astype(str), return_inverse=True)
    centres = (numbers << CHROMOSOME_SHIFT) + (both.start + both.end) // 2
    return tuple(names.tolist()), np.column_stack(np.split(centres, 2))


def _locate(table: PairTable, genome: GenomeSource | None) -> tuple[Genome, tuple[str, ...], Rows]:
    both = Regions.of(Intervals.concatenate([table.first, table.second]))
    anchors = RegionPeaks(replace(both, path=table.table.path), genome, 1)
    return anchors.genome, *_positions(anchors.windows)


def _cut(
    genome: Genome,
    chromosomes: tuple[str, ...],
    positions: Rows,
    labels: NDArray[np.bool_],
    windows: tuple[int, int],
) -> Pairs:
    numbers, centres = np.divmod(positions, 1 << CHROMOSOME_SHIFT)
    limits, starts = _lengths(genome, chromosomes)[numbers], centres - np.array(windows) // 2
    overhanging = (centres < limits) & ((starts < 0) | (starts + windows > limits))
    count(int(overhanging.any(axis=1).sum()), "pairs padded with N: past a chromosome end")
    regions, sides = genome_windows(genome, chromosomes, positions, windows)
    return Pairs(regions, sides, windows, labels, positions, chromosomes)


def _lengths(genome: Genome, chromosomes: tuple[str, ...]) -> Rows:
    return np.array([genome.lengths.get(name, 0) for name in chromosomes])


def _training_table(
    table: PairTable, source: GenomeSource | None, options: PairOptions, rng: np.random.Generator
) -> Pairs:
    points = all((side.end - side.start <= 1).all() for side in (table.first, table.second))
    usual = _POINT_WINDOWS if points else _CNN_WINDOWS
    windows = _windows(options, _MOTIF_WINDOWS if options.model == "motif" else usual)
    labels = table.labels()
    genome, chromosomes, positions = _locate(table, source)
    loops_only = labels.all()
    rows = _first_copies(np.sort(positions), labels)
    positions, labels = positions[rows], labels[rows]
    if loops_only:
        from cistrix.pairs.negatives import draw_negatives

        loops = positions[np.ptp(positions >> CHROMOSOME_SHIFT, axis=1) == 0]
        count(len(positions) - len(loops), "loops dropped: between chromosomes, at no distance")
        drawn = draw_negatives(loops, _lengths(genome, chromosomes), options.negatives, rng)
        notice(f"Every pair is positive, so {len(drawn):,} negatives are drawn at their distances.")
        count(options.negatives * len(loops) - len(drawn), "negatives not drawn: no room for them")
        positions = np.concatenate([loops, drawn])
        labels = np.arange(len(positions)) < len(loops)
    if not len(positions):
        raise InputError("no pair is left to train on", path=table.table.path)
    return _cut(genome, chromosomes, positions, labels, windows)


def _read_sequences(
    parts: tuple[Any, ...], options: PairOptions
) -> tuple[SequenceStore, list[Side], NDArray[np.bool_]]:
    labels = [read_labels(part) for part in parts[2:]]
    store = SequenceStore()
    sides = [store.read(part, forward=options.model == "motif") for part in parts[:2]]
    sizes = [len(side.names) for side in sides] + [len(each) for each in labels]
    if len(set(sizes)) > 1:
        roles = ("the first sequences", "the second sequences", "the labels")
        told = zip(parts, roles, sizes, strict=False)
        raise InputError(
            "the files differ in length: "
            + ", ".join(f"{size:,} in {source_path(part) or role}" for part, role, size in told),
            remedy="Each needs one record per pair, in the same order.",
        )
    return store, sides, labels[0] if labels else np.zeros(sizes[0], bool)


def _centres(
    store: SequenceStore, sides: list[Side], labels: NDArray[np.bool_], windows: tuple[int, int]
) -> Pairs:
    longer = sum(int((side.lengths > w).sum()) for side, w in zip(sides, windows, strict=True))
    count(longer, "sequences cropped to the window around their centre")
    pairs = Pairs(*store.windows(sides, windows), windows, labels)
    first, second = (side.intervals for side in sides)
    if first is None or second is None:
        return pairs
    notice("Coordinates are taken from the names of the sequences.")
    chromosomes, positions = _positions(Intervals.concatenate([first, second]))
    return replace(pairs, positions=positions, chromosomes=chromosomes)


def _training_sequences(parts: tuple[Any, ...], options: PairOptions) -> Pairs:
    """All windows of a side get one width, since lengths can give the label away."""
    if len(parts) == 2:
        raise InputError("sequences need labels", remedy="Name a third file, with one per line.")
    store, sides, labels = _read_sequences(parts, options)
    widest = _MOTIF_WINDOWS[0] if options.model == "motif" else MAX_WIDTH
    usual = [np.quantile(side.lengths, _SHORT_SHARE, method="lower") for side in sides]
    windows = _windows(options, tuple(int(np.clip(width, 1, widest)) for width in usual))
    short = (sides[0].lengths < windows[0]) | (sides[1].lengths < windows[1])
    count(int(short.sum()), "pairs dropped: a sequence is shorter than the window")
    pairs = _centres(store, sides, labels, windows).take(~short)
    return pairs.take(_first_copies(np.sort(pairs.sides), pairs.labels))
