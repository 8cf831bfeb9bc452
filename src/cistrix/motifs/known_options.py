"""Options of scanning, enrichment and matching, in a module light enough for `--help`."""

import math
from dataclasses import dataclass

from cistrix.core.errors import InputError

DEFAULT_DATABASE = "jaspar"


def _check_probability(name: str, value: float) -> None:
    if not 0 < value <= 1:
        raise InputError(f"the {name} must be above 0 and at most 1, not {value}")


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """What counts as a hit."""

    p_value: float = 1e-4
    """Report the sites whose p-value is at most this."""
    base_frequencies: str = "uniform"
    """The null model: uniform, input (counted in the sequences), or four numbers A,C,G,T."""

    def __post_init__(self) -> None:
        _check_probability("p-value", self.p_value)
        if self.base_frequencies != "input":
            self.given_frequencies()

    def given_frequencies(self) -> list[float]:
        """The four numbers, scaled to sum to exactly 1."""
        if self.base_frequencies == "uniform":
            return [0.25] * 4
        try:
            shares = [float(part) for part in self.base_frequencies.split(",")]
        except ValueError:
            shares = []
        if len(shares) != 4 or min(shares) < 1e-4 or not math.isclose(sum(shares), 1, abs_tol=0.02):
            raise InputError(
                f"the base frequencies {self.base_frequencies!r} are not understood",
                remedy="Give uniform, input, or four positive shares that sum to 1, "
                "such as 0.3,0.2,0.2,0.3.",
            )
        return [share / sum(shares) for share in shares]


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """Which matches are listed."""

    q_value: float = 0.5
    """List the matches whose q-value is at most this."""
    top: int | None = None
    """List at most this many matches for each query."""
    min_similarity: float = 0.5
    """Leave out matches that share less information than this, from 0 (plain Tomtom) to 1."""

    def __post_init__(self) -> None:
        _check_probability("q-value", self.q_value)
        if not 0 <= self.min_similarity <= 1:
            raise InputError(f"the least similarity must be 0 to 1, not {self.min_similarity}")
        if self.top is not None and self.top < 1:
            raise InputError(f"top must be 1 or more, not {self.top}")


@dataclass(frozen=True, kw_only=True)
class EnrichOptions:
    """Which known motifs are listed."""

    adjusted_p_value: float = 0.05
    """List the motifs whose p-value, corrected for all motifs tested, is at most this."""
    fold_families: bool = True
    """List only the best of each family of near-identical motifs, and name the others beside it."""

    def __post_init__(self) -> None:
        _check_probability("adjusted p-value", self.adjusted_p_value)
