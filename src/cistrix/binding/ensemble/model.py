"""A trained ensemble: scoring, and the arrays that store it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.ensemble.features import Composition, MotifBank, by_blocks, known_bases
from cistrix.binding.ensemble.layers import THIRDS
from cistrix.binding.ensemble.network import PooledNetwork
from cistrix.binding.ensemble.placement import SYMMETRIC, Placement
from cistrix.binding.ensemble.words import word_scores
from cistrix.binding.scorer import Origins
from cistrix.core.threads import serial_blas
from cistrix.dna.sequences import Sequences
from cistrix.kernels.mutants import Mutants

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A sum of terms, calibrated as the log-odds of binding or as a measured quantity."""

    intercept: float
    tables: tuple[Floats, ...]
    """Values of words; see `kernels.word_table`."""
    motifs: MotifBank
    motif_weights: Floats
    composition: Composition
    fourier_weights: Floats
    networks: tuple[PooledNetwork, ...]
    network_weight: float
    """Of each network's output."""
    strand_tables: tuple[Floats, ...] = ()
    """Values of the words on the given strand alone."""
    placement: Placement = SYMMETRIC
    full_length: int = 0
    """The known bases of a training row. Those that a sequence lacks count as average DNA."""

    @property
    def min_length(self) -> int:
        return THIRDS

    def logits(self, sequences: Sequences, device: str = "cpu", origins: Origins = None) -> Floats:
        """The sums of the terms. They are table look-ups, made on the CPU for any `device`."""
        with serial_blas():
            return by_blocks(self._logits, sequences, 1, *([] if origins is None else [origins]))[
                :, 0
            ]

    def mutant_logits(self, sequences: Sequences, mutants: Mutants, origins: Origins) -> Floats:
        return self._logits(sequences, origins, mutants)[:, 0]

    def filters(self) -> Floats:
        """The filters of all networks, with zeros on both sides of the narrower ones."""
        banks = [network.weights["filters"] for network in self.networks]
        margins = [(max(other.shape[1] for other in banks) - bank.shape[1]) // 2 for bank in banks]
        pairs = zip(banks, margins, strict=True)
        return np.concatenate([np.pad(bank, ((0, 0), (m, m), (0, 0))) for bank, m in pairs])

    def filter_effects(self, sequences: Sequences) -> Floats:
        """Each filter's output times the logit's gradient in it, shape (n, filters)."""
        with serial_blas():
            return by_blocks(self._effects, sequences, len(self.filters()))

    def calibrated(self, intercept: float, slope: float) -> Self:
        return replace(
            self,
            intercept=intercept + slope * self.intercept,
            tables=tuple(slope * table for table in self.tables),
            strand_tables=tuple(slope * table for table in self.strand_tables),
            motif_weights=slope * self.motif_weights,
            fourier_weights=slope * self.fourier_weights,
            network_weight=slope * self.network_weight,
        )

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        header = {
            "intercept": self.intercept,
            "tables": len(self.tables),
            "strand_tables": len(self.strand_tables),
            "placement": self.placement._asdict(),
            "full_length": self.full_length,
            "networks": len(self.networks),
            "network_weight": self.network_weight,
        }
        parts: dict[str, Mapping[str, NDArray[Any]]] = {
            "words": {str(i): table for i, table in enumerate(self.tables)},
            "strand_words": {str(i): table for i, table in enumerate(self.strand_tables)},
            "motifs": _arrays(self.motifs),
            "composition": _arrays(self.composition),
            "weights": {"motifs": self.motif_weights, "waves": self.fourier_weights},
            **{f"network{i}": network.weights for i, network in enumerate(self.networks)},
        }
        return header, {f"{p}.{name}": a for p, part in parts.items() for name, a in part.items()}

    @classmethod
    def from_state(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        def part(prefix: str) -> dict[str, NDArray[Any]]:
            return {k.removeprefix(prefix): a for k, a in arrays.items() if k.startswith(prefix)}

        header = {"strand_tables": 0, "placement": SYMMETRIC._asdict(), **header}  # From format 3.
        return cls(
            intercept=header["intercept"],
            tables=tuple(arrays[f"words.{i}"] for i in range(header["tables"])),
            motifs=MotifBank(**part("motifs.")),
            motif_weights=arrays["weights.motifs"],
            composition=Composition(**part("composition.")),
            fourier_weights=arrays["weights.waves"],
            networks=tuple(PooledNetwork(part(f"network{i}.")) for i in range(header["networks"])),
            network_weight=header["network_weight"],
            strand_tables=tuple(
                arrays[f"strand_words.{i}"] for i in range(header["strand_tables"])
            ),
            placement=Placement(**header["placement"]),
            full_length=header.get("full_length", 0),
        )

    def _logits(
        self, sequences: Sequences, origins: Origins = None, mutants: Mutants | None = None
    ) -> Floats:
        # Frequencies and normed word counts would else make as much of a few bases as of many.
        share = ((known_bases(sequences, mutants) + 1) / (self.full_length + 1)).clip(max=1)
        standard = self.composition.standard(sequences, mutants) * share[:, None]
        total = self.motifs.hits(sequences, origins, mutants) @ self.motif_weights + self.intercept
        total += self.composition.fourier_features(standard) @ self.fourier_weights
        for tables, both in ((self.tables, True), (self.strand_tables, False)):
            for table in tables:
                scores = word_scores(table, sequences, mutants, both)
                total += scores * np.sqrt(share) if len(table) == 1 else scores
        for network in self.networks:
            total += self.network_weight * network.logits(sequences, standard, origins, mutants)
        return total[:, None]

    def _effects(self, sequences: Sequences) -> Floats:
        standard = self.composition.standard(sequences)
        effects = np.hstack([network.effects(sequences, standard) for network in self.networks])
        return effects * np.float32(self.network_weight)


def _arrays(part: MotifBank | Composition) -> dict[str, NDArray[Any]]:
    return {field.name: getattr(part, field.name) for field in fields(part)}
