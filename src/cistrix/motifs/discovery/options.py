"""Options of motif discovery."""

from dataclasses import dataclass
from typing import Literal

from cistrix.core.errors import InputError

NARROWEST, WIDEST = 6, 30

_DEFAULT_GENERATIONS = {"default": 30, "paper": 1000}


@dataclass(frozen=True, kw_only=True)
class DiscoveryOptions:
    """How motifs are searched for."""

    preset: Literal["default", "paper"] = "default"
    """The discriminative search, or the published MAP-Elites protocol."""
    motifs: int = 10
    """The most motifs to report."""
    holdout: float = 0.25
    """Share of the peaks kept from the search, for p-values; 0 gives no p-values."""
    generations: int | None = None
    """Generations per archive; if not given 30, or 1,000 in the paper preset."""
    min_width: int = NARROWEST
    """Motifs are not trimmed to fewer positions."""
    max_width: int = WIDEST
    """The widest motif to report."""
    descriptors: Literal["sp", "co", "rb"] = "co"
    """Paper preset: information and support, GC and entropy, or support and tail."""
    operator: Literal["softmax", "clip"] = "softmax"
    """Paper preset: vary logits, or vary probabilities and then clip and renormalise."""
    subsets: int = 1
    """Paper preset: search this many disjoint subsets of the peaks (published: 5)."""

    def __post_init__(self) -> None:
        choices = {
            "preset": ("default", "paper"),
            "descriptors": ("sp", "co", "rb"),
            "operator": ("softmax", "clip"),
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        for name in ("motifs", "generations", "subsets"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be 1 or more, not {value}")
        if not 0 <= self.holdout <= 0.5:
            raise InputError(f"the hold-out share must be from 0 to 0.5, not {self.holdout}")
        if not NARROWEST <= self.min_width <= self.max_width <= WIDEST:
            raise InputError(
                f"motif widths must lie from {NARROWEST} to {WIDEST}, the least first, "
                f"not {self.min_width} to {self.max_width}"
            )
        for name in ("descriptors", "operator", "subsets"):
            if self.preset != "paper" and getattr(self, name) != getattr(DiscoveryOptions, name):
                raise InputError(
                    f"--{name} belongs to the published protocol", remedy="add --preset paper"
                )

    @property
    def run_length(self) -> int:
        """The generations per archive, with the preset's default filled in."""
        return self.generations or _DEFAULT_GENERATIONS[self.preset]
