"""The third step: what the peaks are compared with."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.datasets.gc_matching import report_mismatch, thin_to_gc
from cistrix.datasets.inputs import PeakInputs
from cistrix.datasets.options import WindowOptions
from cistrix.datasets.promoters import promoter_background
from cistrix.datasets.selection import outside_blacklist, usable_rows
from cistrix.datasets.windows import PeakWindows, place_windows
from cistrix.dna.batches import Rows
from cistrix.dna.chromosomes import RenamedGenome, match_names
from cistrix.dna.constant import ConstantBases
from cistrix.dna.intervals import Intervals
from cistrix.dna.labelled import Labelled
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import N, Sequences, decode
from cistrix.io.rows import InputRows
from cistrix.io.text import excerpt

_MOST_COPIES = 4


def with_background(
    inputs: PeakInputs,
    peaks: PeakWindows,
    chosen: Sequences,
    options: WindowOptions,
    rng: np.random.Generator,
    *,
    budget: int = 0,
) -> Labelled:
    """The `chosen` windows of `peaks`, then the user's background, or a genomic or shuffled one.

    A drawn background gets spare windows for each peak, as far as it stays within `budget` bases.
    """
    if inputs.background is not None:
        controls = place_windows(inputs.background, peaks.genome or inputs.genome, options)
        if (paired := _with_given_shuffles(chosen, inputs.background, controls)) is not None:
            return paired
        others = _without_peaks(_usable_controls(controls, inputs.blacklist), peaks, controls.path)
        others = _matched_on_gc(chosen, others, options.match_gc, rng)
        return Labelled.from_classes(chosen, others, "given")
    if inputs.genome is None:
        from cistrix.dna.shuffle import dinucleotide_shuffle  # Loads Numba.

        if constant := ConstantBases.of(chosen):
            first = chosen.view(slice(0, 1))
            shared = decode(np.where(constant.mask(first), first.codes, N)).replace("N", " ")
            words = excerpt(", ".join(shared.split()))
            ledger.notice(f"All rows share the bases {words}, which stay in place in the shuffles.")
        shuffles = dinucleotide_shuffle(chosen, rng, constant)
        return Labelled.from_classes(chosen, shuffles, "shuffled")
    copies = copies_within(budget, len(chosen.codes))
    if inputs.genes is not None and peaks.upstream is not None:
        promoters = promoter_background(inputs, peaks, chosen, options, rng, copies)
        if promoters is not None:
            data = Labelled.from_classes(chosen, promoters[0], "promoter")
            return replace(data, spare=np.r_[np.zeros(len(chosen), bool), promoters[1]])
    from cistrix.datasets.genomic_background import genomic_background  # Loads Numba.

    genome = peaks.genome
    if genome is None:
        ledger.notice(
            "The sequences have no coordinates in this genome, so the background is matched on "
            "length, GC and CpG alone and may by chance overlap them."
        )
        genome = RenamedGenome(inputs.genome, inputs.genome.lengths)
    avoid = places_to_avoid(peaks, inputs.blacklist, genome)
    others, spare = genomic_background(chosen, genome, avoid, rng, copies)
    data = Labelled.from_classes(chosen, others, "genomic")
    return replace(data, spare=np.r_[np.zeros(len(chosen), bool), spare]) if copies > 1 else data


def copies_within(budget: int, bases: int) -> int:
    """The windows of background for each peak, if the peaks have so many bases."""
    return int(np.clip(budget // bases, 1, _MOST_COPIES))


def places_to_avoid(
    peaks: PeakWindows, blacklist: Regions | None, genome: RenamedGenome
) -> list[Intervals]:
    """Where no background may be drawn: in any input peak, used or not, or in the blacklist."""
    avoid = [] if peaks.extents is None else [peaks.extents]
    if blacklist is not None:
        avoid.append(genome.adopt(blacklist.intervals, path=blacklist.path))
    return avoid


def shuffle_origins(names: list[str]) -> Rows:
    """Tie a row called NAME_shuf, as Zeng's sets and `extract` name shuffles, to the row NAME.

    Where several rows have one name, their shuffles are taken to be in the same order.
    """
    origin = np.arange(len(names))
    shuffles = [row for row, name in enumerate(names) if name.endswith("_shuf")]
    named: dict[str, list[int]] = {}
    for row, name in enumerate(names if shuffles else ()):
        named.setdefault(f"{name}_shuf", []).append(row)
    turns = {name: cycle(rows) for name, rows in named.items()}
    for row in shuffles:
        origin[row] = next(turns[names[row]]) if names[row] in turns else row
    return origin


def _with_given_shuffles(
    chosen: Sequences, given: InputRows, controls: PeakWindows
) -> Labelled | None:
    """If the background is shuffles named after the peaks, each is tied to its peak."""
    names = given.content.names.tolist()
    if isinstance(given.content, Regions) or not all(name.endswith("_shuf") for name in names):
        return None
    n, own = len(chosen), chosen.names.tolist()
    known = [own] if chosen.intervals is None else [own, chosen.intervals.names()]
    sources = np.min([shuffle_origins([*spelled, *names])[n:] for spelled in known], axis=0)
    rows = np.flatnonzero(sources < n)
    if not len(rows):
        return None
    ledger.count(len(names) - len(rows), "shuffles dropped: their peak is not used")
    places = chosen.intervals and chosen.intervals.take(sources[rows])
    data = Labelled.from_classes(chosen, replace(controls.cut(rows), intervals=places), "given")
    return replace(data, origin=np.r_[:n, sources[rows]])


def _usable_controls(controls: PeakWindows, blacklist: Regions | None) -> Sequences:
    if controls.extents is None and blacklist is not None:
        ledger.notice("--exclude cannot apply to the background, which has no coordinates.")
        blacklist = None
    rows = outside_blacklist(controls, blacklist, "background rows")
    return controls.cut(usable_rows(controls, rows, "background rows"))


def _without_peaks(others: Sequences, peaks: PeakWindows, path: Path | None) -> Sequences:
    """Take out of a given background whatever is also a peak."""
    if peaks.extents is not None and others.intervals is not None:
        places = match_names(others.intervals, peaks.extents)
        others, shared = replace(others, intervals=places), places.overlaps(peaks.extents)
    else:
        everything = peaks.cut(np.arange(len(peaks)))
        known = {*everything.strings(), *everything.reverse_complement().strings()}
        shared = np.array([letters in known for letters in others.strings()], bool)
    ledger.count(int(shared.sum()), "background rows dropped: also among the peaks")
    if shared.all():
        raise InputError("no background is left that is not a peak", path=path)
    return others.take(~shared)


def _matched_on_gc(
    windows: Sequences, others: Sequences, match: bool, rng: np.random.Generator
) -> Sequences:
    if match:
        rows = thin_to_gc(windows.gc(), others.gc(), rng)
        ledger.count(len(others) - len(rows), "background rows dropped to match the peaks' GC")
        others = others.take(rows)
    report_mismatch(windows, others, "" if match else " --match-gc would bring them closer.")
    return others
