"""Stores each distinct window once, whether it comes from a genome or from a file of sequences."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.memory import TO_HOLD
from cistrix.core.progress import track
from cistrix.datasets.windows import coordinates_in_names
from cistrix.dna.axis import chromosome_of, to_axis
from cistrix.dna.batches import Rows
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import COMPLEMENT, N, Sequences, offsets_of
from cistrix.io.limits import MAX_ROWS
from cistrix.pairs.data.pairs import RegionStore

MAX_STORED = 8_000_000_000
"""Bases of distinct regions held in memory."""
_READ_AT_ONCE = 1 << 22


def _check_stored(bases: int) -> None:
    if bases > MAX_STORED:
        raise InputError(
            f"the distinct regions hold more than the limit of {MAX_STORED:,} bases",
            remedy="Use fewer pairs or narrower windows.",
        )
    TO_HOLD.require(0, bases, None)


def _distinct(codes: NDArray[np.uint8], starts: Rows, widths: Rows) -> tuple[RegionStore, Rows]:
    """The store of the ``(n, 2)`` windows that start here, and each one's number in it."""
    keys, sides = np.unique(2 * starts + (widths != widths[0]), return_inverse=True)
    return RegionStore(codes, keys // 2, keys // 2 + widths[keys % 2]), sides.reshape(-1, 2)


def genome_windows(
    genome: Genome, chromosomes: tuple[str, ...], positions: Rows, windows: tuple[int, int]
) -> tuple[RegionStore, Rows]:
    """Windows around ``(n, 2)`` positions. Those that overlap share their bases."""
    widths = np.array(windows)
    starts = positions - widths // 2
    order = np.argsort(starts, axis=None)
    first, reach = starts.ravel()[order], np.maximum.accumulate((starts + widths).ravel()[order])
    opens = np.r_[True, first[1:] > reach[:-1]]
    run_starts, run_ends = first[opens], reach[np.r_[opens[1:], True]]
    offsets = offsets_of(run_ends - run_starts)
    _check_stored(offsets[-1])
    codes = np.empty(offsets[-1], np.uint8)
    numbers = chromosome_of(positions.ravel()[order][opens])
    for run, number in enumerate(track(numbers.tolist(), "Reading the windows")):
        start, out = run_starts[run] - to_axis(number, 0), codes[offsets[run] : offsets[run + 1]]
        for low in range(0, len(out), _READ_AT_ONCE):
            part = out[low : low + _READ_AT_ONCE]
            part[:] = genome.fetch(chromosomes[number], start + low, start + low + len(part))
    run = np.searchsorted(run_starts, starts, "right") - 1
    return _distinct(codes, starts - run_starts[run] + offsets[run], widths)


@dataclass(frozen=True, eq=False)
class Side:
    """The rows of one file of sequences: where each is stored, and where it is in the genome."""

    path: Path | None
    names: list[str]
    starts: Rows
    lengths: Rows
    intervals: Intervals | None


@dataclass
class SequenceStore:
    """Gathers the distinct sequences of several files."""

    _bases: bytearray = field(default_factory=bytearray)
    _starts: dict[bytes, int] = field(default_factory=dict)

    def add(self, batches: Iterable[Sequences], path: Path | None, *, forward: bool) -> Side:
        """Take a file in. With ``forward``, records named as ``chr1:5-9(-)`` are turned over."""
        names: list[str] = []
        starts, lengths, places = [], [], []
        for batch in batches:
            places.append(coordinates_in_names(batch))
            for row, name in enumerate(batch.names.tolist()):
                turned = forward and name.endswith("(-)")
                starts.append(self._add(COMPLEMENT[batch[row][::-1]] if turned else batch[row]))
                names.append(name)
            lengths.append(batch.lengths)
            if len(names) > MAX_ROWS:
                cause = f"there are more than the limit of {MAX_ROWS:,} sequences"
                raise InputError(cause, path=path)
        placed = [part for part in places if part is not None]
        intervals = Intervals.concatenate(placed) if len(placed) == len(places) else None
        return Side(path, names, np.array(starts), np.concatenate(lengths), intervals)

    def _add(self, codes: NDArray[np.uint8]) -> int:
        bases = codes.tobytes()
        key = hashlib.sha256(bases).digest()
        if key not in self._starts:
            _check_stored(len(self._bases) + len(bases))
            self._starts[key] = len(self._bases)
            self._bases += bases
        return self._starts[key]

    def windows(self, sides: list[Side], windows: tuple[int, int]) -> tuple[RegionStore, Rows]:
        """The centre of each sequence, with N around any that is too short. Ends the gathering."""
        columns = []
        for side, width in zip(sides, windows, strict=True):
            starts = side.starts + side.lengths // 2 - width // 2
            for row in np.flatnonzero(side.lengths < width):
                start, length = side.starts[row], side.lengths[row]
                bases = self._bases[start : start + length].center(width, bytes([N]))
                starts[row] = self._add(np.frombuffer(bases, np.uint8))
            columns.append(starts)
        codes = np.frombuffer(self._bases, np.uint8)
        return _distinct(codes, np.column_stack(columns), np.array(windows))


@dataclass(frozen=True, eq=False)
class PairSequences:
    """Pairs given as two files of sequences in the same order, with or without labels."""

    store: SequenceStore
    sides: list[Side]
    labels: NDArray[np.bool_] | None
