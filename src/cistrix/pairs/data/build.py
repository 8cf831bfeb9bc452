"""From a user's rows to pairs of fixed-width windows, for training or for prediction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.core.progress import track
from cistrix.datasets.windows import RegionWindows
from cistrix.dna.axis import chromosome_of, from_axis, to_axis
from cistrix.dna.batches import Rows, batch_slices
from cistrix.dna.chromosomes import RenamedGenome
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.regions import Regions
from cistrix.io.limits import MAX_WIDTH
from cistrix.io.tables.pairs import PairTable
from cistrix.pairs.context.peaks import RankedPeaks
from cistrix.pairs.data.pairs import Pairs, PairSurroundings
from cistrix.pairs.data.regions import PairSequences, genome_windows
from cistrix.pairs.options import PairOptions

_MOTIF_WINDOWS, _POINT_WINDOWS, _CNN_WINDOWS = (20_000, 20_000), (10_000, 10_000), (3_000, 2_000)
_LEAST_WIDTH = {"motif": 40, "m1": 244, "m2": 244, "m3": 29}
_SHORT_SHARE = 0.01
_QUERY_BASES, _QUERY_ROWS = 1 << 27, 1 << 17
"""The windows of a table are cut and scored for about so many bases or rows at a time."""

NamedPeaks = Mapping[str, RankedPeaks]


class Query(NamedTuple):
    """The input's rows, and those that can be scored, some at a time with their row numbers."""

    rows: pd.DataFrame
    surroundings: PairSurroundings | None
    parts: Iterator[tuple[Rows, Pairs]]


def training_pairs(
    given: PairTable | PairSequences,
    genome: Genome | None,
    options: PairOptions,
    rng: np.random.Generator,
    peaks: NamedPeaks,
) -> Pairs:
    """Labelled pairs without repeats or unknown anchors. Positives alone get negatives."""
    if isinstance(given, PairTable):
        pairs, path = _training_table(given, genome, options, rng, peaks), given.table.path
    else:
        pairs = _place(_training_sequences(given, options), genome, peaks)
        path = given.sides[0].path
    [(_, pairs)] = _usable([(np.arange(len(pairs)), pairs)], options, "dropped")
    positives = int(pairs.labels.sum())
    if not 0 < positives < len(pairs):
        raise InputError(
            f"{positives:,} positive and {len(pairs) - positives:,} negative pairs are left, "
            "and both are needed",
            path=path,
        )
    return pairs


def query_pairs(
    given: PairTable | PairSequences,
    genome: Genome | None,
    options: PairOptions,
    windows: tuple[int, int],
    peaks: NamedPeaks,
) -> Query:
    """Every row of the input, cut to a model's windows."""
    if isinstance(given, PairTable):
        around, chromosomes, positions = _locate(given, genome, peaks)
        _count_padding(around.genome, chromosomes, positions, windows)
        names, columns = zip(*given.cells(), strict=True)
        rows = pd.DataFrame(dict(enumerate(columns))).set_axis(list(names), axis=1)
        parts = (
            (part, _cut(around, chromosomes, positions[part], np.zeros(len(part), bool), windows))
            for part in track(_neighbourhoods(positions, windows), "Scoring pairs")
        )
        return Query(rows, around, _usable(parts, options, "not scored"))
    pairs, sides = _place(_centres(given, windows), genome, peaks), given.sides
    short = sum(int((side.lengths < w).sum()) for side, w in zip(sides, windows, strict=True))
    count(short, "sequences padded with N to the model's window")
    rows = pd.DataFrame({"name1": sides[0].names, "name2": sides[1].names})
    if given.labels is not None:
        rows["label"] = given.labels.astype(int)
    whole = [(np.arange(len(pairs)), pairs)]
    return Query(rows, pairs.surroundings, _usable(whole, options, "not scored"))


def _neighbourhoods(positions: Rows, windows: tuple[int, int]) -> list[Rows]:
    """The rows in order along the genome, in parts whose distinct windows fit in memory."""
    order = np.argsort(positions.min(axis=1), kind="stable")
    firsts = np.unique(positions[order], return_index=True)[1] // 2
    new_bases = np.bincount(firsts, minlength=len(order)) * max(windows)
    return [order[part] for part in batch_slices(new_bases, _QUERY_BASES, _QUERY_ROWS)]


def _usable(
    parts: Iterable[tuple[Rows, Pairs]], options: PairOptions, fate: str
) -> Iterator[tuple[Rows, Pairs]]:
    """Leave out the pairs of which too little is known, and count them at the end."""
    tally: Counter[str] = Counter()
    for rows, pairs in parts:
        read = pairs.sides[:, :1] if options.enhancer_only else pairs.sides
        unknown = np.asarray(pairs.regions.mostly_unknown()[read].any(axis=1))
        tally["a window is mostly N, or outside the genome"] += int(unknown.sum())
        for name, peaks in pairs.surroundings.peaks.items() if pairs.surroundings else ():
            assert pairs.positions is not None
            covered = set(peaks.intervals.chrom)
            lacking = np.array([chrom not in covered for chrom in pairs.chromosomes])
            bare = lacking[chromosome_of(pairs.positions)].any(axis=1) & ~unknown
            tally[f"no {name} peak is on their chromosome"] += int(bare.sum())
            unknown |= bare
        yield rows[~unknown], pairs.take(~unknown)
    for reason, number in tally.items():
        count(number, f"pairs {fate}: {reason}")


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
    centres = to_axis(numbers, (both.start + both.end) // 2)
    return tuple(names.tolist()), np.column_stack(np.split(centres, 2))


def _locate(
    table: PairTable, genome: Genome | None, peaks: NamedPeaks
) -> tuple[PairSurroundings, tuple[str, ...], Rows]:
    both = Regions.of(Intervals.concatenate([table.first, table.second]))
    anchors = RegionWindows(replace(both, path=table.table.path), genome, 1)
    return _surroundings(anchors.genome, peaks), *_positions(anchors.intervals)


def _surroundings(genome: RenamedGenome, peaks: NamedPeaks) -> PairSurroundings:
    return PairSurroundings(genome, {name: each.on(genome) for name, each in peaks.items()})


def _place(pairs: Pairs, genome: Genome | None, peaks: NamedPeaks) -> Pairs:
    """Give sequences their surroundings, if their names say where in the genome they lie."""
    if genome is not None and pairs.positions is not None:
        around = _surroundings(RenamedGenome(genome, pairs.chromosomes), peaks)
        return replace(pairs, surroundings=around)
    if peaks:
        raise InputError(
            "--peaks needs to know where the pairs lie",
            remedy="Give --genome, with a table of pairs or with sequences named chrom:start-end.",
        )
    if genome is not None:
        notice("The sequences have no coordinates, so the genome is not used.")
    return pairs


def _count_padding(
    genome: Genome, chromosomes: tuple[str, ...], positions: Rows, windows: tuple[int, int]
) -> None:
    numbers, centres = from_axis(positions)
    limits = np.array([genome.lengths.get(name, 0) for name in chromosomes])[numbers]
    starts = centres - np.array(windows) // 2
    overhanging = (centres < limits) & ((starts < 0) | (starts + windows > limits))
    count(int(overhanging.any(axis=1).sum()), "pairs padded with N: past a chromosome end")


def _cut(
    around: PairSurroundings,
    chromosomes: tuple[str, ...],
    positions: Rows,
    labels: NDArray[np.bool_],
    windows: tuple[int, int],
) -> Pairs:
    regions, sides = genome_windows(around.genome, chromosomes, positions, windows)
    return Pairs(regions, sides, windows, labels, positions, chromosomes, around)


def _training_table(
    table: PairTable,
    source: Genome | None,
    options: PairOptions,
    rng: np.random.Generator,
    peaks: NamedPeaks,
) -> Pairs:
    points = all((side.end - side.start <= 1).all() for side in (table.first, table.second))
    usual = _POINT_WINDOWS if points else _CNN_WINDOWS
    windows = _windows(options, _MOTIF_WINDOWS if options.model == "motif" else usual)
    labels = table.labels()
    around, chromosomes, positions = _locate(table, source, peaks)
    loops_only = labels.all()
    rows = _first_copies(np.sort(positions), labels)
    positions, labels = positions[rows], labels[rows]
    if loops_only:
        positions, labels = _with_negatives(positions, table, options, rng)
    else:
        _refuse_negatives(options)
    if not len(positions):
        raise InputError("no pair is left to train on", path=table.table.path)
    _count_padding(around.genome, chromosomes, positions, windows)
    return _cut(around, chromosomes, positions, labels, windows)


def _refuse_negatives(options: PairOptions) -> None:
    if "negatives" in options.changed():
        raise InputError("--negatives applies only to a table of pairs that are all positive")


def _with_negatives(
    positions: Rows, table: PairTable, options: PairOptions, rng: np.random.Generator
) -> tuple[Rows, NDArray[np.bool_]]:
    from cistrix.pairs.data.negatives import draw_negatives

    within = positions[np.ptp(chromosome_of(positions), axis=1) == 0]
    count(len(positions) - len(within), "loops dropped: between chromosomes, at no distance")
    loops, drawn = draw_negatives(within, options.negatives, rng)
    if len(within) and not len(drawn):
        raise InputError(
            f"no negatives can be drawn: no other pair of these {len(within):,} loops' anchors "
            "lies at a loop's distance",
            path=table.table.path,
            remedy="Give more loops, or add negative pairs and a label column.",
        )
    notice(f"Every pair is positive, so {len(drawn):,} negatives are drawn from their anchors.")
    reason = "too few other pairs of anchors at their distance"
    count(len(within) - len(loops), f"loops dropped: {reason}")
    count(options.negatives * len(loops) - len(drawn), f"negatives not drawn: {reason}")
    return np.concatenate([loops, drawn]), np.repeat([True, False], [len(loops), len(drawn)])


def _centres(given: PairSequences, windows: tuple[int, int]) -> Pairs:
    store, sides = given.store, given.sides
    labels = np.zeros(len(sides[0].names), bool) if given.labels is None else given.labels
    longer = sum(int((side.lengths > w).sum()) for side, w in zip(sides, windows, strict=True))
    count(longer, "sequences cropped to the window around their centre")
    pairs = Pairs(*store.windows(sides, windows), windows, labels)
    first, second = (side.intervals for side in sides)
    if first is None or second is None:
        return pairs
    notice("Coordinates are taken from the names of the sequences.")
    chromosomes, positions = _positions(Intervals.concatenate([first, second]))
    return replace(pairs, positions=positions, chromosomes=chromosomes)


def _training_sequences(given: PairSequences, options: PairOptions) -> Pairs:
    """All windows of a side get one width, since lengths can give the label away."""
    if given.labels is None:
        raise InputError("sequences need labels", remedy="Name a third file, with one per line.")
    _refuse_negatives(options)
    sides = given.sides
    widest = _MOTIF_WINDOWS[0] if options.model == "motif" else MAX_WIDTH
    usual = [np.quantile(side.lengths, _SHORT_SHARE, method="lower") for side in sides]
    windows = _windows(options, tuple(int(np.clip(width, 1, widest)) for width in usual))
    short = (sides[0].lengths < windows[0]) | (sides[1].lengths < windows[1])
    count(int(short.sum()), "pairs dropped: a sequence is shorter than the window")
    pairs = _centres(given, windows).take(~short)
    return pairs.take(_first_copies(np.sort(pairs.sides), pairs.labels))
