"""Options of training a binding model, in a module light enough for `--help`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cistrix.binding.contrastive.options import NetworkOptions
from cistrix.core.errors import InputError
from cistrix.core.options import SHARE, Options, flag
from cistrix.motifs.known.options import DEFAULT_DATABASE

Method = Literal["ensemble", "cnn", "simclr", "editclr", "supclr"]


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    """Which model is trained, and on how much of the data."""

    method: Method | None = None
    """The kind of model. If not given: ensemble, but cnn with --encoder and editclr with --tune."""
    target: str | None = None
    """Learn the measured quantity in this column, such as an MPRA activity, in place of binding."""
    encoder: Path | None = None
    """Start from this encoder, written by pretrain."""
    train_share: Annotated[float, SHARE] = 1.0
    """Train on this share of the training rows; related sequences stay together."""
    database: str = DEFAULT_DATABASE
    """Known motifs: a motif file, jaspar, jaspar:fungi and so on; auto follows the species."""
    network: NetworkOptions = NetworkOptions()
    """Settings of the one-layer networks, that is of every method but ensemble."""

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.network.changed() + ["encoder"] * (self.encoder is not None)
        if self.chosen_method == "ensemble" and given:
            raise InputError(
                f"{flag(given[0])} does not apply to the ensemble",
                remedy="Choose --method cnn, simclr, editclr or supclr.",
            )

    @property
    def chosen_method(self) -> Method:
        if self.method is not None:
            return self.method
        if self.encoder is not None:
            return "cnn"
        return "editclr" if self.network.tune else "ensemble"
