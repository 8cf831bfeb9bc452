"""Refuses, before any work, a job that its memory cannot hold."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cistrix.core.errors import InputError

_SURELY_FITS = 10**9
_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By the controller's name, which only version 1 of control groups gives."""


class Footprint(NamedTuple):
    """The bytes that a job holds at its peak, for each row and each base, background included.

    They are estimates on the low side, so that no job is refused which would fit.
    """

    row: int
    base: int

    def require(self, rows: int, bases: int, path: Path | None) -> None:
        """Raises `InputError` if so many need more memory than the job can have."""
        if (needed := self.row * rows + self.base * bases) <= _SURELY_FITS:
            return
        import psutil

        total = psutil.virtual_memory().total
        if needed > (allowed := min([total, *_group_limits()])):
            whose = "the machine has" if allowed == total else "its container or batch job allows"
            raise InputError(
                f"this job needs about {needed / 1e9:,.1f} GB of memory for {bases:,} bases, "
                f"and {whose} {allowed / 1e9:,.1f} GB",
                path=path,
                remedy="Use fewer or shorter regions, or more memory.",
            )


def _group_limits() -> Iterator[int]:
    """The limits of this process's control group and those above it, where Slurm sets its own."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents) if controller in _LIMIT_FILES else ():
            with suppress(OSError, ValueError):  # A level may be hidden, or say "max".
                yield int((_ALL_GROUPS / controller / level / _LIMIT_FILES[controller]).read_text())


TO_HOLD = Footprint(row=150, base=1)
TO_FIND_MOTIFS = Footprint(row=500, base=9)
TO_COMPARE_CONDITIONS = Footprint(row=2500, base=2)
TO_TRAIN = Footprint(row=4000, base=5)
