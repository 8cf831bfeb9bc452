"""Options of training and using binding models, in a module light enough for `--help`."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, get_args

from cistrix.binding.network_options import NetworkOptions
from cistrix.core.errors import InputError
from cistrix.motifs.known_options import DEFAULT_DATABASE, ScanOptions

Method = Literal["ensemble", "cnn", "simclr", "editclr", "supclr"]


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """Which model is trained, and on how much of the data."""

    method: Method | None = None
    """The kind of model. If not given: ensemble, but cnn with --encoder and editclr with --tune."""
    encoder: Path | None = None
    """Start from this encoder, written by pretrain."""
    train_share: float = 1.0
    """Train on this share of the training rows; related sequences stay together."""
    database: str = DEFAULT_DATABASE
    """Known motifs, the best of which is the baseline: a motif file, jaspar:fungi and so on."""
    network: NetworkOptions = NetworkOptions()
    """Settings of the one-layer networks, that is of every method but ensemble."""

    def __post_init__(self) -> None:
        if self.method is not None and self.method not in get_args(Method):
            known = ", ".join(get_args(Method))
            raise InputError(f"the method must be one of {known}, not {self.method!r}")
        if not 0 < self.train_share <= 1:
            raise InputError(f"--train-share must be above 0 and at most 1, not {self.train_share}")
        if self.chosen_method == "ensemble":
            usual = NetworkOptions()
            names = [field.name for field in fields(usual)]
            given = [name for name in names if getattr(self.network, name) != getattr(usual, name)]
            given += ["encoder"] * (self.encoder is not None)
            if given:
                raise InputError(
                    f"--{given[0].replace('_', '-')} does not apply to the ensemble",
                    remedy="Choose --method cnn, simclr, editclr or supclr.",
                )

    @property
    def chosen_method(self) -> Method:
        if self.method is not None:
            return self.method
        if self.encoder is not None:
            return "cnn"
        return "editclr" if self.network.tune else "ensemble"


@dataclass(frozen=True, kw_only=True)
class ExplainOptions:
    """What an explanation shows."""

    database: str = DEFAULT_DATABASE
    """Known motifs to name the filters by: a motif file, jaspar, jaspar:fungi and so on."""
    logos: int = 20
    """Draw this many sequences in the report, those most likely to be bound."""

    def __post_init__(self) -> None:
        if not 0 <= self.logos <= 1000:
            raise InputError(f"--logos must be between 0 and 1,000, not {self.logos}")


@dataclass(frozen=True, kw_only=True)
class VariantOptions:
    """How variants are scored, and which motifs they may gain or lose."""

    offsets: int = 5
    """Average over this many windows, shifted by up to a fifth of their width to either side."""
    database: str = DEFAULT_DATABASE
    """Known motifs to look for: a motif file, jaspar, jaspar:fungi and so on."""
    p_value: float = ScanOptions.p_value
    """A motif is gained or lost only where one allele has a site with at most this p-value."""

    def __post_init__(self) -> None:
        if not 1 <= self.offsets <= 100:
            raise InputError(f"--offsets must be between 1 and 100, not {self.offsets}")
        ScanOptions(p_value=self.p_value)


@dataclass(frozen=True, kw_only=True)
class SimilarityOptions:
    """Which pairs are compared."""

    max_pairs: int = 10_000_000
    """Compare a random sample of about this many pairs if there are more."""
    match_n: bool = False
    """Let N match N, which makes padded sequences alike."""

    def __post_init__(self) -> None:
        if self.max_pairs < 10_000:
            raise InputError(f"--max-pairs must be at least 10,000, not {self.max_pairs}")
