"""The protocol of "Motif Diversity in Human Liver ChIP-seq Data Using MAP-Elites"."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.datasets.splits import folds
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.motifs.discovery.archive import Archive
from cistrix.motifs.discovery.engine import Problem, Solutions, draw_seed, illuminate
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.discovery.pyribs import GridArchive, IsoLineEmitter
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.discovery.weights import as_weights, best_of_strands, softmax
from cistrix.motifs.sites import N_WEIGHT

_PAPER = RECIPE.paper

DESCRIPTORS = {
    "sp": ("information (bits)", "support"),
    "co": ("GC content", "entropy (bits)"),
    "rb": ("support", "tail"),
}


class PaperFitness:
    """The published fitness and one pair of descriptors, on one subset."""

    def __init__(self, data: Labelled, descriptors: str) -> None:
        self.peaks, self.background = data.positives, data.negatives
        self.frequencies = self.background.base_frequencies().astype(np.float32)
        self.descriptors = DESCRIPTORS[descriptors]

    def best_hits(self, weights: NDArray[np.float32], sequences: Sequences) -> NDArray[np.float32]:
        """``(motifs, sequences)`` best scores over windows without N."""
        return best_of_strands(weights, sequences, N_WEIGHT).score.T

    def __call__(self, probabilities: NDArray[np.float32]) -> dict[str, NDArray[np.floating]]:
        logs = np.log2(np.maximum(probabilities, RECIPE.least_probability))
        weights = logs - np.log2(self.frequencies)
        peaks = self._sorted_hits(weights, self.peaks)
        top = math.ceil(_PAPER.top_share * peaks.shape[1])
        cut = int(_PAPER.trimmed_share * top)
        trimmed = peaks[:, -top:][:, cut : top - cut]

        def support() -> NDArray[np.floating]:
            threshold = _percentile(self._sorted_hits(weights, self.background), 95)
            return np.count_nonzero(peaks > threshold[:, None], axis=1) / peaks.shape[1]

        measure = {
            "support": support,
            "tail": lambda: _percentile(peaks, 95) - _percentile(peaks, 50),
            "information (bits)": lambda: (probabilities * weights).sum(axis=(1, 2)),
            "entropy (bits)": lambda: -(probabilities * logs).sum(axis=(1, 2)) / logs.shape[1],
            "GC content": lambda: probabilities[..., 1:3].sum(axis=(1, 2)) / logs.shape[1],
        }
        return {
            "objective": trimmed.mean(axis=1, dtype=np.float64),
            "measures": np.column_stack([measure[name]() for name in self.descriptors]),
        }

    def _sorted_hits(
        self, weights: NDArray[np.float32], sequences: Sequences
    ) -> NDArray[np.float32]:
        hits = np.ascontiguousarray(self.best_hits(weights, sequences))
        hits.sort(axis=1)
        without_window = int(np.searchsorted(hits[0], N_WEIGHT / 2))
        if without_window == len(sequences):
            raise InputError(f"no sequence has {weights.shape[1]} bases in a row without N")
        return hits[:, without_window:] / np.float32(weights.shape[1])


class ClippingEmitter(IsoLineEmitter):
    """Iso+LineDD on probabilities, which are then clipped and renormalised."""

    def ask(self) -> Solutions:
        clipped = np.clip(super().ask(), _PAPER.clip, 1)
        return np.divide(clipped, clipped.sum(axis=2, keepdims=True))


def run_protocol(
    data: Labelled, options: DiscoveryOptions, compare: Sequence[Motif], rng: np.random.Generator
) -> list[Archive]:
    """One archive for each disjoint subset of the peaks, each with its own background."""
    blank = np.zeros((1, _PAPER.width, 4), np.float32)
    usable = best_of_strands(blank, data.sequences, N_WEIGHT).score[:, 0] == 0
    count(
        int((data.labels & ~usable).sum()),
        f"peaks not searched: they lack {_PAPER.width} bases in a row without N",
    )
    subset = folds(data, options.subsets, rng)
    return [
        search_subset(
            f"subset {k + 1}",
            PaperFitness(data.take(subset == k), options.descriptors),
            options,
            compare,
            rng,
        )
        for k in range(options.subsets)
    ]


def search_subset(
    name: str,
    fitness: PaperFitness,
    options: DiscoveryOptions,
    compare: Sequence[Motif],
    rng: np.random.Generator,
) -> Archive:
    """Estimate the descriptor ranges from random motifs, then run MAP-Elites."""
    samples = rng.dirichlet(np.ones(4), (_PAPER.range_samples + _PAPER.batch, _PAPER.width)).astype(
        np.float32
    )
    batches = np.split(samples[_PAPER.batch :], _PAPER.range_samples // 16)
    measures = np.concatenate([fitness(batch)["measures"] for batch in batches])
    low, high = np.quantile(measures.astype(np.float64), _PAPER.range_quantiles, axis=0)
    padding = _PAPER.range_padding * np.maximum(high - low, 1e-3)
    unchanged = partial(np.asarray, dtype=np.float32)
    logits = options.operator == "softmax"
    encode, decode = (as_weights, softmax) if logits else (unchanged, unchanged)
    problem = Problem(
        width=_PAPER.width,
        descriptors=fitness.descriptors,
        ranges=np.column_stack([low - padding, high + padding]),
        qd_score_offset=_PAPER.qd_score_offset,
        evaluate=lambda solutions: fitness(decode(solutions)),
        encode=encode,
        decode=decode,
    )

    def emitters(grid: GridArchive) -> list[IsoLineEmitter]:
        emitter = (IsoLineEmitter if logits else ClippingEmitter)(
            grid,
            iso_sigma=RECIPE.emitters.iso_sigma,
            line_sigma=RECIPE.emitters.line_sigma,
            initial_solutions=encode(samples[: _PAPER.batch]),
            batch_size=_PAPER.batch,
            seed=draw_seed(rng),
        )
        return [emitter]

    return illuminate(name, problem, emitters, options.run_length, compare, rng)


def _percentile(ascending: NDArray[np.float32], percent: int) -> NDArray[np.float32]:
    """As ``numpy.percentile`` along sorted rows, whose set-up would outweigh a generation."""
    at = (ascending.shape[1] - 1) * percent / 100
    below, above = ascending[:, math.floor(at)], ascending[:, math.ceil(at)]
    return below + np.float32(at % 1) * (above - below)
