"""Options of `occupancy`, in a module light enough for `--help`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cistrix.core.options import SHARE, Options, Range
from cistrix.datasets.options import WindowOptions
from cistrix.io.limits import MAX_WIDTH


@dataclass(frozen=True, kw_only=True)
class OccupancyOptions(Options):
    """What counts as a site, and which peaks say that it is bound."""

    p_value: Annotated[float | None, SHARE] = None
    """A site's highest p-value. If not given: 1e-4, or that of a short motif's best word."""
    width: Annotated[int, Range(1, MAX_WIDTH)] = WindowOptions.width
    """Bases around each site and each summit that the model sees."""
    max_peaks: Annotated[int | None, Range(1)] = None
    """Use only this many peaks, the strongest. Sites in the others get no label."""
    exclude: Path | None = None
    """BED file of regions, such as a blacklist, whose peaks are dropped and sites get no label."""
    columns: str | None = None
    """The columns of a table that is not recognised: chrom=2,start=3,end=4,base=1 and so on."""
    pool: bool = False
    """Take all rows as one set, though a column divides them by change, cluster or activity."""

    def windows(self) -> WindowOptions:
        """The same, as the options that cut the peaks' windows."""
        given: dict[str, Any] = {k: v for k, v in vars(self).items() if k != "p_value"}
        return WindowOptions(**given)
