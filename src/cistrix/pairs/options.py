"""Options of the enhancer-promoter models."""

from dataclasses import dataclass
from typing import Literal, get_args

from cistrix.core.errors import InputError
from cistrix.io.limits import MAX_WIDTH

Model = Literal["motif", "m1", "m2", "m3"]
Fusion = Literal["combined", "concatenation", "sum", "difference", "product", "bilinear"]
Split = Literal["auto", "chromosome", "blocks", "groups", "random"]


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"the {name} must be one of {', '.join(get_args(choices))}, not {value!r}")


def _check_range(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}")


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    """Which model of pairs to train, and on which windows."""

    model: Model = "motif"
    """A linear model of motif hits and distance, or one of the three published CNNs."""
    first_window: int | None = None
    """Bases around the centre of the first region (the enhancer); by default to suit the model."""
    second_window: int | None = None
    """Bases around the centre of the second region (the promoter)."""
    negatives: int = 5
    """Negatives drawn per loop, where the input holds positives alone."""
    keep: str = "CTCF"
    """Motif model: names or IDs of motifs that need not pass the screen, with commas between."""
    max_motifs: int = 10
    """Motif model: the most motifs that the screen may add."""
    fusion: Fusion = "combined"
    """M2, M3: how the encodings e and p are joined; combined is (e, p, e - p, e * p)."""
    separate_encoders: bool = False
    """M2, M3: give each region an encoder of its own."""
    enhancer_only: bool = False
    """M1: read the first region alone, not both end to end."""
    epochs: int = 100
    """CNNs: the most passes over the pairs."""
    patience: int = 15
    """CNNs: stop after this many epochs without a better validation AUROC."""
    batch: int = 32
    """CNNs: pairs per step."""
    learning_rate: float = 5e-5
    """CNNs: Adam's learning rate."""

    def __post_init__(self) -> None:
        _check_choice("model", self.model, Model)
        _check_choice("fusion", self.fusion, Fusion)
        _check_range("--first-window", self.first_window, 1, MAX_WIDTH)
        _check_range("--second-window", self.second_window, 1, MAX_WIDTH)
        _check_range("--negatives", self.negatives, 1, 100)
        _check_range("--max-motifs", self.max_motifs, 0, 100)
        _check_range("--epochs", self.epochs, 1, 100_000)
        _check_range("--patience", self.patience, 1, 100_000)
        _check_range("--batch", self.batch, 2, 4096)
        if not 0 < self.learning_rate <= 1:
            raise InputError(
                f"--learning-rate must be above 0 and at most 1, not {self.learning_rate}"
            )
        if self.enhancer_only and self.model != "m1":
            raise InputError("--enhancer-only applies to --model m1 alone")
        if self.model in ("motif", "m1") and (self.separate_encoders or self.fusion != "combined"):
            raise InputError("--fusion and --separate-encoders apply to --model m2 and m3 alone")


@dataclass(frozen=True, kw_only=True)
class FoldOptions:
    """How pairs are divided for cross-validation."""

    split: Split = "auto"
    """What is held out; auto takes the first that the input allows. Random is too optimistic."""
    folds: int = 5
    """The number of folds, or of chromosomes if there are fewer."""

    def __post_init__(self) -> None:
        _check_choice("split", self.split, Split)
        _check_range("--folds", self.folds, 2, 100)
