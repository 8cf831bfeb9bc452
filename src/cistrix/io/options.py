"""Options that turn peaks into windows and choose their background."""

from dataclasses import dataclass
from pathlib import Path

from cistrix.core.errors import InputError
from cistrix.io.limits import MAX_WIDTH


class _Unchosen(int):
    """A default that can be told from the same number given by the user."""


@dataclass(frozen=True, kw_only=True)
class WindowOptions:
    """Which peaks are used, how they are cut, and what they are compared with."""

    width: int = _Unchosen(101)
    """Bases in the window cut around each summit of a BED or narrowPeak file."""

    crop: bool = False
    """Also cut longer sequences from a FASTA file or table to --width, around their centre."""

    max_peaks: int | None = None
    """Keep only this many peaks, the strongest."""

    exclude: Path | None = None
    """BED file of regions to leave out of peaks and background, such as a blacklist."""

    background: Path | None = None
    """FASTA or BED file of control sequences, in place of a drawn or shuffled background."""

    match_gc: bool = False
    """Thin --background until its GC content is distributed like that of the peaks."""

    @property
    def has_width(self) -> bool:
        """Whether the width was given."""
        return not isinstance(self.width, _Unchosen)

    def __post_init__(self) -> None:
        if not 1 <= self.width <= MAX_WIDTH:
            raise InputError(f"--width must be between 1 and {MAX_WIDTH:,}, not {self.width}")
        if self.max_peaks is not None and self.max_peaks < 1:
            raise InputError(f"--max-peaks must be at least 1, not {self.max_peaks}")
        if self.match_gc and self.background is None:
            raise InputError(
                "--match-gc needs --background",
                remedy="The default backgrounds are matched on GC already.",
            )
