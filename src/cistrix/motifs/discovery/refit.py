"""The last fit of a reported motif: its weights and width, for ranking peaks above background.

Counting sites describes the strong ones. Ranking the weak ones too takes a discriminative fit,
here gradient ascent on a smooth AUROC. Several widths are fitted side by side in one filter bank.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.motifs.discovery.contrast import Candidate, Contrast, best_cuts
from cistrix.motifs.discovery.options import WIDEST
from cistrix.motifs.discovery.weights import (
    Weights,
    best_of_strands,
    core,
    framed,
    log_odds,
    padded,
    softmax,
)
from cistrix.motifs.sites import best_matrix_sites
from cistrix.stats.metrics import auroc

_EXTENSIONS = np.array([(0, 0), (1, 1), (2, 2), (3, 3), (5, 5), (8, 8), (0, 4), (4, 0)])
"""Columns added on the left and on the right of the trimmed motif."""
_RECOUNTS = 3
_STEPS, _RATE = 40, 0.1
_BACKGROUNDS, _PAIRINGS = 4, 8
_TEMPERATURE = 0.7
_RIDGE, _PRIOR_SCALE, _START_SCALE = 3.0, 0.3, 0.5
_KEPT_EVIDENCE = 0.9
_OPTIMISM, _COLUMN_COST = 5.0, 2e-4
_OUTSIDE = -1e3
_SCALES = np.geomspace(0.5, 8, 33, dtype=np.float32)


def refit(motif: Candidate, contrast: Contrast, least: int, most: int) -> Weights:
    """Log-odds with ``least`` to ``most`` columns.

    A rare motif hardly moves the AUROC, and its fit can drift to something vague. So a fit must
    keep most of the evidence of the counted motif, which otherwise stands.
    """
    counted = _recounted(motif.weights, contrast, least, most)
    left = (most - len(counted)) // 2
    columns = np.arange(most)
    inside = (columns >= left - _EXTENSIONS[:, :1]) & (
        columns < left + len(counted) + _EXTENSIONS[:, 1:]
    )
    start = framed(counted - counted.mean(axis=1, keepdims=True), most)
    fits = _calibrated(_ascend(start, inside, contrast), contrast)
    choices = [counted, *(fit[used] for fit, used in zip(fits, inside, strict=True))]

    n, both = len(contrast.peaks), Sequences.concatenate([contrast.peaks, contrast.background])
    scores = np.maximum(best_matrix_sites(choices, both).score, _OUTSIDE)
    evidence = best_cuts(scores[:n], scores[n:]).evidence
    area = np.array([auroc(np.arange(len(both)) < n, column) for column in scores.T])
    widths = np.array([len(choice) for choice in choices])
    merit = area - widths * (_OPTIMISM * (1 - area) / n + _COLUMN_COST)
    return choices[np.where(evidence >= _KEPT_EVIDENCE * evidence[0], merit, -np.inf).argmax()]


def _recounted(weights: Weights, contrast: Contrast, least: int, most: int) -> Weights:
    """The motif counted again from its sites in these peaks, and trimmed."""
    weights = contrast.climb(framed(weights, WIDEST)[None], _RECOUNTS)[0][0]
    return log_odds(softmax(weights))[core(softmax(weights), least, most)]


def _ascend(start: Weights, inside: NDArray[np.bool_], contrast: Contrast) -> Weights:
    """One fit per row of ``inside``, which says which columns of the frame it may use."""
    n, width = len(contrast.peaks), len(start)
    rng = contrast.rng
    backgrounds = (
        [contrast.shuffles(2) for _ in range(_BACKGROUNDS)]
        if contrast.given is None
        else [contrast.given]
    )
    margin = int(max(inside.argmax(axis=1).max(), inside[:, ::-1].argmax(axis=1).max()))
    samples = [padded(Sequences.concatenate([contrast.peaks, b]), margin) for b in backgrounds]
    weights = np.repeat(_START_SCALE * start[None], len(inside), axis=0)
    momentum, power = np.zeros_like(weights), np.zeros((len(inside), 1, 1), np.float32)
    for step in range(_STEPS):
        sample = samples[step % len(samples)]
        hits = best_of_strands(weights, sample, _OUTSIDE * inside)
        slopes = _auroc_slopes(hits.score, n, rng)
        gradient = hits.site_counts(sample, slopes, width)
        gradient -= _RIDGE * (weights - _PRIOR_SCALE * start)
        gradient = (gradient - gradient.mean(axis=2, keepdims=True)) * inside[..., None]
        momentum = 0.7 * momentum + 0.3 * gradient
        power = 0.9 * power + 0.1 * np.square(gradient).mean(axis=(1, 2), keepdims=True)
        size = np.sqrt(power / (1 - 0.9 ** (step + 1))) + 1e-6
        weights += _RATE * (1 - step / _STEPS) * momentum / size
    return weights


def _auroc_slopes(
    scores: NDArray[np.float32], n: int, rng: np.random.Generator
) -> NDArray[np.float32]:
    """The gradient of the sum over ``n`` peaks of their soft wins against random background rows."""
    slopes = np.zeros_like(scores)
    others = len(scores) - n
    pairs = min(n, others)
    for _ in range(_PAIRINGS):
        peak = (rng.integers(n) + np.arange(pairs)) % n
        other = n + (rng.integers(others) + np.arange(pairs)) % others
        lead = np.tanh((scores[peak] - scores[other]) / (2 * _TEMPERATURE))
        slope = (1 - lead * lead) * (n / pairs / (2 * _TEMPERATURE * _PAIRINGS))
        slopes[peak] += slope
        slopes[other] -= slope
    return slopes


def _calibrated(weights: Weights, contrast: Contrast) -> Weights:
    """The AUROC leaves the scale open: take that at which the motif best describes its sites."""
    n = len(contrast.peaks)
    hits = best_of_strands(weights, contrast.both)
    has_site = hits.score[:n] >= best_cuts(hits.score[:n], hits.score[n:]).threshold
    counts = hits.site_counts(contrast.both, has_site.astype(np.float32), weights.shape[1])
    scaled = log_odds(softmax(_SCALES[:, None, None, None] * weights))
    return scaled[(scaled * counts).sum(axis=(2, 3)).argmax(axis=0), np.arange(len(weights))]
