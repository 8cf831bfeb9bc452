"""Refuses, before any work, a job that the machine's memory cannot hold."""

from pathlib import Path
from typing import NamedTuple

from cistrix.core.errors import InputError

_SURELY_FITS = 10**9


class Footprint(NamedTuple):
    """The bytes that a job holds at its peak, for each row and each base, background included.

    They are estimates on the low side, so that no job is refused which would fit.
    """

    row: int
    base: int

    def require(self, rows: int, bases: int, path: Path | None) -> None:
        """Raises `InputError` if so many need more memory than the machine has."""
        if (needed := self.row * rows + self.base * bases) <= _SURELY_FITS:
            return
        import psutil

        if needed > (total := psutil.virtual_memory().total):
            raise InputError(
                f"this job needs about {needed / 1e9:,.0f} GB of memory for {bases:,} bases, "
                f"and the machine has {total / 1e9:,.0f} GB",
                path=path,
                remedy="Use fewer or shorter regions, or a larger machine.",
            )


TO_HOLD = Footprint(row=150, base=1)
TO_FIND_MOTIFS = Footprint(row=500, base=9)
TO_COMPARE_CONDITIONS = Footprint(row=2500, base=2)
TO_TRAIN = Footprint(row=4000, base=5)
