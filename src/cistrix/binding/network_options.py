"""Options of the published network and its pre-training."""

from dataclasses import dataclass
from typing import Literal

from cistrix.core.errors import InputError

FILTER_WIDTH = 24
_LIMITS: dict[str, tuple[float, float]] = {
    "filters": (1, 4096),
    "pretrain_epochs": (1, 100_000),
    "pretrain_batch": (2, 8192),
    "alpha": (1e-9, 10),
    "pretrain_decay": (0, 1e6),
    "temperature": (0.001, 1000),
    "positive_threshold": (0, 1),
    "negative_threshold": (0, 1),
    "epochs": (1, 100_000),
    "batch": (1, 1_000_000),
    "learning_rate": (1e-9, 10),
    "weight_decay": (0, 1000),
    "dropout": (0, 0.99),
    "trials": (1, 10_000),
}


@dataclass(frozen=True, kw_only=True)
class EncoderOptions:
    """The encoder and its pre-training. What is left as None comes from the preset."""

    preset: Literal["default", "paper"] = "default"
    """Settings for the options not given: those that validated best, or the published ones."""
    filters: int | None = None
    """Filters in the convolution: 64 unless given; the paper also uses 128."""
    both_strands: bool | None = None
    """Show each training sequence on a strand drawn at random."""
    pretrain_epochs: int | None = None
    """Epochs of pre-training."""
    pretrain_batch: int | None = None
    """Sequences in a pre-training batch; each gives two views."""
    alpha: float | None = None
    """Pre-training's learning rate is alpha times the square root of its batch."""
    pretrain_decay: float | None = None
    """Weight decay in pre-training."""
    temperature: float | None = None
    """Temperature of the contrastive loss."""
    projection: bool | None = None
    """Pre-train through a projection head, which is then discarded."""
    positive_threshold: float = 0.8
    """editclr: views more similar than this are a positive pair."""
    negative_threshold: float = 0.7
    """editclr: views less similar than this are a negative pair."""
    soft_labels: bool = False
    """editclr: pairs between the thresholds rise smoothly from negative to positive."""
    match_n: bool = False
    """editclr: let N match N in the similarity."""

    def __post_init__(self) -> None:
        if self.preset not in ("default", "paper"):
            raise InputError(f"the preset must be default or paper, not {self.preset!r}")
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name, None)
            if value is not None and not low <= value <= high:
                option = name.replace("_", "-")
                raise InputError(f"--{option} must be from {low:,} to {high:,}, not {value}")
        if self.negative_threshold > self.positive_threshold:
            raise InputError(
                f"the negative threshold ({self.negative_threshold}) is above the positive one "
                f"({self.positive_threshold})",
                remedy="Set both --negative-threshold and --positive-threshold.",
            )


@dataclass(frozen=True, kw_only=True)
class PretrainOptions(EncoderOptions):
    """How `pretrain` trains an encoder."""

    method: Literal["simclr", "editclr", "supclr"] = "editclr"
    """How pairs of views are labelled; only supclr needs labelled sequences."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method not in ("simclr", "editclr", "supclr"):
            raise InputError(f"the method must be simclr, editclr or supclr, not {self.method!r}")


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(EncoderOptions):
    """How the methods cnn, simclr, editclr and supclr train."""

    epochs: int | None = None
    """Epochs of fine-tuning; the one that validates best is kept."""
    batch: int | None = None
    """Sequences in a fine-tuning batch."""
    learning_rate: float | None = None
    """Adam's learning rate in fine-tuning."""
    weight_decay: float | None = None
    """Weight decay in fine-tuning."""
    dropout: float | None = None
    """Dropout before the last layer."""
    tune: bool = False
    """Search dropout, temperature, alpha and pre-training decay on the validation split."""
    trials: int = 20
    """Trials of the search."""
