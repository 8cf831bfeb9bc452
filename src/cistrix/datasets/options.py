"""Options that turn peaks into windows and choose their background."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from cistrix.core.errors import InputError
from cistrix.core.options import Options, Range
from cistrix.io.limits import MAX_WIDTH

_PROMOTER = 300, 100


class UsualWidth(int):
    """A width that the user did not choose, so that broader regions may be used whole."""


class WholeRegions(UsualWidth):
    """In place of a width: every region is used as it stands."""


class UsualFlanks(UsualWidth):
    """The width of a model's windows, which regions give as so many bases to each side."""

    flanks: tuple[int, int]

    @classmethod
    def of(cls, flanks: tuple[int, int]) -> Self:
        width = cls(sum(flanks))
        width.flanks = flanks
        return width


@dataclass(frozen=True, kw_only=True)
class PlaceOptions(Options):
    """How the rows of a table are placed on the genome."""

    columns: str | None = None
    """The columns of a table that is not recognised: chrom=2,start=3,end=4,base=1 and so on."""

    genes: Path | None = None
    """Genes, as GTF, GFF3 or BED. The input may then be a list of genes, for their promoters."""

    upstream: Annotated[int | None, Range(0, MAX_WIDTH // 2)] = None
    """Bases before each start site, summit or 5' end, in place of --width. For genes, 300."""

    downstream: Annotated[int | None, Range(0, MAX_WIDTH // 2)] = None
    """Bases from there on, along the strand. For genes, 100."""

    @property
    def has_flanks(self) -> bool:
        """Whether the window was given by its two sides."""
        return self.upstream is not None or self.downstream is not None

    def windows(self) -> "WindowOptions":
        """The same, as the options that cut windows."""
        return WindowOptions(**vars(self))


@dataclass(frozen=True, kw_only=True)
class RegionOptions(PlaceOptions):
    """Which part of each region is searched."""

    width: Annotated[int | None, Range(1, MAX_WIDTH)] = None
    """Bases around each summit or midpoint. Unless it is given, regions are searched whole."""

    def windows(self) -> "WindowOptions":
        """The same, as the options that cut windows."""
        given: dict[str, Any] = {**vars(self), "width": self.width or WholeRegions(1)}
        return WindowOptions(**given)


@dataclass(frozen=True, kw_only=True)
class WindowOptions(PlaceOptions):
    """Which peaks are used, how they are cut, and what they are compared with."""

    width: Annotated[int, Range(1, MAX_WIDTH)] = UsualWidth(101)
    """Bases around each summit. Unless it is given, broader regions without one are used whole."""

    crop: bool = False
    """Also cut longer sequences from a FASTA file or table to --width, around their centre."""

    max_peaks: Annotated[int | None, Range(1)] = None
    """Keep only this many peaks, the strongest."""

    exclude: Path | None = None
    """BED file of regions to leave out of peaks and background, such as a blacklist."""

    background: Path | None = None
    """FASTA or BED file of control sequences, in place of a drawn or shuffled background."""

    match_gc: bool = False
    """Thin --background until its GC content is distributed like that of the peaks."""

    pool: bool = False
    """Take all rows as one set, though a column divides them by change, cluster or activity."""

    @property
    def has_width(self) -> bool:
        """Whether the width was given."""
        return not isinstance(self.width, UsualWidth)

    @property
    def by_flanks(self) -> bool:
        """Whether regions are cut by their two sides, as was given or as a model was trained."""
        return self.has_flanks or isinstance(self.width, UsualFlanks)

    @property
    def flanks(self) -> tuple[int, int]:
        """The bases upstream and downstream; where not given, a model's or else a promoter's."""
        usual = self.width.flanks if isinstance(self.width, UsualFlanks) else _PROMOTER
        return (
            usual[0] if self.upstream is None else self.upstream,
            usual[1] if self.downstream is None else self.downstream,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.has_flanks and self.has_width:
            raise InputError("give either --width, or --upstream and --downstream")
        if not sum(self.flanks):
            raise InputError("--upstream and --downstream are both 0, which leaves no window")
        if self.match_gc and self.background is None:
            raise InputError(
                "--match-gc needs --background",
                remedy="The default backgrounds are matched on GC already.",
            )
