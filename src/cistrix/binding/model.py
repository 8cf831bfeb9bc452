"""A trained binding model, and its folder."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.binding.baselines import Baselines
from cistrix.binding.filter_motifs import FilterProfile
from cistrix.binding.options import Method
from cistrix.binding.scale import OutputScale
from cistrix.binding.scorer import Origins, Scorer
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import UsualFlanks, UsualWidth, WindowOptions
from cistrix.datasets.seen import Fingerprint
from cistrix.dna.batches import batch_slices
from cistrix.dna.labelled import BackgroundKind
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import N, Sequences, offsets_of
from cistrix.io.arrays import given_sequences
from cistrix.io.store import read_store, write_store

if TYPE_CHECKING:
    from cistrix.binding.torch_module import BindingModule

_STEM, _KIND, _VERSION = "model", "binding model", 3
_WEIGHTS = "weights."


@dataclass(frozen=True, eq=False)
class BindingModel:
    """A scorer, with what it takes to apply it, judge it and explain it."""

    scorer: Scorer
    method: Method
    options: Mapping[str, Any]
    """The options and the seed that it was trained with."""
    window: int
    """The median length of the training rows: the width cut around summits and variants."""
    length_range: tuple[int, int]
    background: BackgroundKind
    rows: int
    """The training rows, without the spare windows of their background."""
    positive_share: float
    """The share of bound rows that the probabilities presuppose: in training, or among sites."""
    seen: Fingerprint
    baselines: Baselines
    filters: FilterProfile
    held_out: Mapping[str, Any] | None = None
    """The metrics of the test split, if training set one aside."""
    database: str | list[Motif] = "jaspar:vertebrates"
    """The known motifs that it was trained with: a collection's name, or a user's own motifs."""
    assembly: str | None = None
    """The assembly of the genome that it was trained on, if that was recognised."""
    whole_regions: bool = False
    """Whether it was trained on whole regions without summits, and so scores such regions whole."""
    flanks: tuple[int, int] | None = None
    """The bases upstream and downstream, if its windows were cut so; regions are then cut alike."""
    scale: OutputScale = OutputScale()
    """Whether it predicts binding or a measured quantity."""

    def __repr__(self) -> str:
        kind = self.method + (f" of {self.scale.target}" if self.scale.target else "")
        return f"<BindingModel {kind}, from {self.rows:,} sequences of {self.window} bp>"

    @property
    def minds_strand(self) -> bool:
        """Whether a quantity depended on the strand, so that a reverse complement differs."""
        return self.scale.target is not None and self.scorer.state()[0]["placement"]["strand"]

    def predict(
        self, sequences: Sequences | Iterable[str] | ArrayLike, runtime: Runtime = Runtime()
    ) -> NDArray[np.float64]:
        """Score sequences that are in memory. `cistrix.predict` takes files and regions too.

        Args:
            sequences: Strings of DNA, `Sequences`, or an array or CPU tensor: `(n, length)` codes,
                or one-hot as `(n, length, 4)` or `(n, 4, length)` in the order A, C, G, T.
            runtime: A GPU is used only if its device is `cuda`.

        Returns:
            The probability of binding, or the quantity; NaN for a sequence with no known base.
        """
        sequences = given_sequences(sequences)
        predictions = self.scale.predictions(self.logits(sequences, runtime))
        return np.where(is_blank(sequences), np.nan, predictions)

    def to_torch(self) -> "BindingModule":
        """Wrap the model for tools that take a torch module, such as tangermeme.

        Returns:
            A module from one-hot `(n, 4, length)` to its `logits` `(n, 1)`, without gradients.
        """
        from cistrix.binding.torch_module import BindingModule

        return BindingModule(self.logits)

    def logits(
        self, sequences: Sequences, runtime: Runtime = Runtime(), origins: Origins = None
    ) -> NDArray[np.float32]:
        """Score sequences.

        Args:
            sequences: As from `load_sequences`.
            runtime: A GPU is used only if its device is `cuda`.
            origins: Where each sequence starts on its chromosome. Overlapping neighbours then
                share their work; the values are the same.

        Returns:
            For each sequence the natural log-odds of binding, or the predicted quantity.
        """
        sequences = pad(sequences, self.scorer.min_length)
        device = "cuda" if runtime.device == "cuda" else "cpu"
        logits = np.empty(len(sequences), np.float32)
        for rows in batch_slices(sequences.lengths):
            places = None if origins is None else origins[rows]
            logits[rows] = self.scorer.logits(sequences.view(rows), device, places)
        return logits

    def probabilities(
        self, sequences: Sequences, runtime: Runtime = Runtime()
    ) -> NDArray[np.float64]:
        """Score sequences.

        Args:
            sequences: As from `load_sequences`.
            runtime: A GPU is used only if its device is `cuda`.

        Returns:
            The probability of binding; NaN for a sequence with no known base.
        """
        if self.scale.target is not None:
            cause = f"this model predicts {self.scale.target}, which is no probability"
            raise InputError(cause, remedy="Call its predict method.")
        return self.predict(sequences, runtime)

    def windows(self, given: WindowOptions = WindowOptions()) -> WindowOptions:
        """The options that cut regions as in training, unless they give a window of their own."""
        if self.flanks is not None and not given.has_width:
            return replace(given, width=UsualFlanks.of(self.flanks))
        if given.has_width or given.has_flanks or given.genes:
            return given
        width = UsualWidth(self.length_range[0]) if self.whole_regions else self.window
        return replace(given, width=width)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write ``model.json`` and ``model.safetensors``."""
        architecture, weights = self.scorer.state()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError("training diverged: the model's weights are not finite")
        motif = self.baselines.motif
        own = [] if isinstance(self.database, str) else self.database
        header = {
            **{name: getattr(self, name) for name in _PLAIN},
            "length_range": self.length_range,
            "flanks": self.flanks,
            "scale": asdict(self.scale),
            "baselines": {
                "motif": _described(motif),
                "gc_sign": self.baselines.gc_sign,
                "cpg_sign": self.baselines.cpg_sign,
            },
            "database": [_described(m) for m in own] or self.database,
            "architecture": architecture,
        }
        arrays = {
            **{_WEIGHTS + name: array for name, array in weights.items()},
            "seen.whole": self.seen.whole,
            "seen.words": self.seen.words,
            "baselines.motif": motif.probabilities,
            "baselines.base_frequencies": self.baselines.base_frequencies,
            "filters.counts": self.filters.counts,
            "filters.effects": self.filters.effects,
            **{f"database.{i}": known.probabilities for i, known in enumerate(own)},
        }
        write_store(folder, _STEM, _KIND, _VERSION, header, arrays)


_PLAIN = (
    "method",
    "options",
    "window",
    "background",
    "rows",
    "positive_share",
    "held_out",
    "assembly",
    "whole_regions",
)
_ADDED_IN_FORMAT_2 = {"database": "jaspar:vertebrates", "assembly": None, "whole_regions": False}
ModelSource = str | os.PathLike[str] | BindingModel


def load_model(source: ModelSource) -> BindingModel:
    """Open a binding model.

    Args:
        source: A model folder, or the output folder of `run`. A model is returned as it is.

    Returns:
        The model.
    """
    if isinstance(source, BindingModel):
        return source
    folder = Path(source)
    if (folder / _STEM).is_dir() and not (folder / f"{_STEM}.json").exists():
        folder /= _STEM
    header, arrays = read_store(folder, _STEM, _KIND, _VERSION)
    weights = {k.removeprefix(_WEIGHTS): a for k, a in arrays.items() if k.startswith(_WEIGHTS)}
    header = _ADDED_IN_FORMAT_2 | header
    chosen, database = {"cpg_sign": 1} | header["baselines"], header["database"]
    if not isinstance(database, str):
        database = [
            Motif(**m, probabilities=arrays[f"database.{i}"]) for i, m in enumerate(database)
        ]
    motif = Motif(**chosen["motif"], probabilities=arrays["baselines.motif"])
    return BindingModel(
        _scorer_type(header["method"]).from_state(header["architecture"], weights),
        **{name: header[name] for name in _PLAIN},
        length_range=tuple(header["length_range"]),
        flanks=tuple(header.get("flanks") or ()) or None,
        scale=OutputScale(**header.get("scale", {})),
        seen=Fingerprint(arrays["seen.whole"], arrays["seen.words"]),
        baselines=Baselines(
            motif, arrays["baselines.base_frequencies"], chosen["gc_sign"], chosen["cpg_sign"]
        ),
        database=database,
        filters=FilterProfile(arrays["filters.counts"], arrays["filters.effects"]),
    )


def _described(motif: Motif) -> dict[str, Any]:
    return {"id": motif.id, "name": motif.name, "sites": motif.sites}


def _scorer_type(method: Method) -> type[Scorer]:
    if method == "ensemble":
        from cistrix.binding.ensemble.model import Ensemble

        return Ensemble
    from cistrix.binding.contrastive.network import NetworkScorer

    return NetworkScorer


def is_blank(sequences: Sequences) -> NDArray[np.bool_]:
    """Which sequences are empty or all N."""
    blank, filled = np.ones(len(sequences), bool), sequences.lengths > 0
    blank[filled] = np.minimum.reduceat(sequences.codes, sequences.starts[filled]) == N
    return blank


def pad(sequences: Sequences, length: int) -> Sequences:
    """Centre any shorter sequence among N."""
    lengths = sequences.lengths
    if lengths.min(initial=length) >= length:
        return sequences
    offsets = offsets_of(np.maximum(lengths, length))
    shifts = offsets[:-1] + np.maximum(length - lengths, 0) // 2 - sequences.starts
    codes = np.full(offsets[-1], N, np.uint8)
    codes[np.arange(len(sequences.codes)) + np.repeat(shifts, lengths)] = sequences.codes
    return replace(sequences, codes=codes, offsets=offsets)
