"""Logos of the importance of each base, with a ruler, a scale and the names of the sites."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.explain.named_sites import NamedSite
from cistrix.binding.scale import OutputScale
from cistrix.dna.sequences import Sequences
from cistrix.report.logo import stacked
from cistrix.report.names import shortened
from cistrix.report.panel import Box, Label, Panel, Ruler, round_ticks
from cistrix.report.style import SHADE

_NAME_LINE = 0.2
"""The height of a line of names, as a share of the scale."""
_LETTER = 6.8  # Pixels of a name's letter.


def importance_scale(importance: NDArray[np.floating], of: OutputScale, least: float = 1) -> Ruler:
    """One scale for all these values.

    It reaches ``least`` units, or a model that has learned nothing would show its noise at full
    height.
    """
    values = np.nan_to_num(importance)
    low, high = float(values.min(initial=0)), float(values.max(initial=least * of.unit))
    return Ruler(low, high, round_ticks(low, high, 4), shortened(of.name, 14))


@dataclass(frozen=True, eq=False)
class BaseImportance:
    """One sequence, of which any stretch can be drawn."""

    codes: NDArray[np.uint8]
    importance: NDArray[np.floating]
    sites: Sequence[NamedSite]
    coordinate: Callable[[int], int]
    """What the ruler calls a base."""
    ruler: str

    def panel(self, start: int, stop: int, scale: Ruler, column: float) -> Panel:
        """The bases from ``start`` up to ``stop``, which will be ``column`` pixels wide each."""
        line, boxes, labels = _NAME_LINE * (scale.high - scale.low), [], []
        ends: list[float] = []  # Where the names of each line have got to.
        for site in self.sites:
            left, right = max(site.start, start), min(site.stop, stop)
            if left < right:
                boxes.append(
                    Box(left - 0.4, scale.low, right - left - 0.2, scale.high - scale.low, SHADE)
                )
                name = shortened(site.name, 24)
                half = _LETTER * len(name) / column / 2
                middle = min(max((left + right - 1) / 2, start + half), stop - half)
                lane = next((at for at, end in enumerate(ends) if end < middle - half), len(ends))
                ends[lane : lane + 1] = [middle + half + 0.5]
                labels.append(Label(middle, scale.high + (lane + 0.2) * line, name))
        places = {at: self.coordinate(at) for at in range(start, min(stop, len(self.codes)))}
        room = (6 * len(f"{max(places.values()):,}") + 25) / column
        step = next(step for step in (10, 20, 50, 100, 200, 500, 1000, 5000) if step >= room)
        edge = room / 2 - 20 / column  # A tick's text must fit before the right edge.
        ticks = {
            float(at): f"{place:,}"
            for at, place in places.items()
            if (place % step == 0 and at < stop - edge) or place == 1
        }
        heights = (self.codes[:, None] == np.arange(4)) * self.importance[:, None]
        return Panel(
            Ruler(start - 0.5, stop - 0.5, ticks, self.ruler * (stop >= len(self.codes))),
            scale._replace(high=scale.high + len(ends) * line),
            stacked(heights[start:stop], scale.high - scale.low, start),
            boxes,
            labels,
        )


def ruler_of(sequences: Sequences, row: int) -> tuple[Callable[[int], int], str]:
    """Bases count from 1: along the chromosome if the place is known, else along the sequence."""
    places = sequences.intervals
    if places is None or places.end[row] - places.start[row] != sequences.lengths[row]:
        return lambda at: at + 1, "position in the sequence"
    start, end, chrom = int(places.start[row]), int(places.end[row]), places.chrom[row]
    if places.turned[row]:
        return lambda at: end - at, f"position on {chrom}, minus strand"
    return lambda at: start + at + 1, f"position on {chrom}"
