"""The last fit of a reported motif: its weights and its width.

The search counts a motif's strong sites. Here weaker ones are counted too, and the motif is then
fitted to rank peaks above background, by gradient ascent on a smooth AUROC, at several widths side
by side in one filter bank.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.motifs.discovery.contrast import Contrast, areas, best_cuts, decode
from cistrix.motifs.discovery.options import WIDEST
from cistrix.motifs.discovery.weights import (
    Weights,
    best_of_strands,
    framed,
    log_odds,
    padded,
    softmax,
    trimmed,
)
from cistrix.motifs.sites import best_matrix_sites

_RECOUNTS, _GROWTH = 3, 3
_RAMP = 4.0  # Nats below the threshold at which a site stops counting.
_KEPT_FITNESS = 0.5
_RARE, _COMMON = 0.69, 0.74  # AUROCs between which the fit goes from guarded to free.

_EXTENSIONS = np.array([(0, 0), (1, 1), (2, 2), (4, 4), (0, 2), (2, 0), (0, 4), (4, 0)])
"""Columns added on the left and on the right of the counted motif."""
_STEPS, _RATE = 40, 0.1
_BACKGROUNDS, _SHUFFLES, _PAIRINGS = 4, 3, 8
_TEMPERATURE = 0.7
_RIDGE, _PRIOR_SCALE, _START_SCALE = 6.0, 0.3, 0.5
_OUTSIDE = -1e3
_SCALES = np.geomspace(0.5, 8, 33, dtype=np.float32)
_COUNTED_FLANK_BITS, _FITTED_FLANK_BITS = 0.08, 0.03
_OPTIMISM, _COLUMN_COST = 10.0, 3e-4
_KEPT_EVIDENCE = 0.9


def refit(weights: Weights, contrast: Contrast, least: int, most: int) -> Weights:
    """Log-odds with ``least`` to ``most`` columns.

    A rare motif hardly moves the AUROC, and a free fit would drift to whatever tells real DNA from
    its background. So its fit sees only the top tenth of the background, and goes half the way.
    """
    counted = trimmed(_recounted(weights, contrast), least, most, _COUNTED_FLANK_BITS)
    area = areas(*contrast.scores(counted[None]))[0]
    reach, trust = (float(np.interp(area, (_RARE, _COMMON), (low, 1))) for low in (0.1, 0.5))
    left, columns = (most - len(counted)) // 2, np.arange(most)
    inside = (columns >= left - _EXTENSIONS[:, :1]) & (
        columns < left + len(counted) + _EXTENSIONS[:, 1:]
    )
    start = framed(counted - counted.mean(axis=1, keepdims=True), most)
    fits = _calibrated(_ascend(start, inside, reach, contrast), contrast)
    fits = start + trust * (fits - start)
    choices = [counted, *(trimmed(fit, least, most, _FITTED_FLANK_BITS) for fit in fits)]

    peaks, background = (
        best_matrix_sites(choices, side).score for side in (contrast.peaks, contrast.background)
    )
    evidence, floor = best_cuts(peaks, background).evidence, _floor(background, reach)
    gain = areas(np.maximum(peaks, floor), np.maximum(background, floor))
    # A column must gain more than it would by fitting noise.
    cost = reach * (_OPTIMISM * (1 - area) / len(peaks) + _COLUMN_COST)
    merit = gain - cost * np.array([len(choice) for choice in choices])
    return choices[np.where(evidence >= _KEPT_EVIDENCE * evidence[0], merit, -np.inf).argmax()]


def _recounted(weights: Weights, contrast: Contrast) -> Weights:
    """The motif counted again, with room to grow and with weaker sites than the search takes."""
    batch = framed(weights, min(len(weights) + 2 * _GROWTH, WIDEST))[None]
    scored = contrast.evaluate(batch, _RAMP)
    needed = _KEPT_FITNESS * scored["objective"][0]
    for _ in range(_RECOUNTS):
        refined = scored["refined"].astype(np.float32)
        scored = contrast.evaluate(refined, _RAMP)
        if not refined.any() or scored["objective"][0] < needed:  # It is lost among chance sites.
            break
        batch = refined
    return log_odds(decode(batch)[0])


def _ascend(start: Weights, inside: NDArray[np.bool_], reach: float, contrast: Contrast) -> Weights:
    """One fit per row of ``inside``, which says which columns of the frame it may use."""
    n = len(contrast.peaks)
    backgrounds = (
        [contrast.shuffles(_SHUFFLES) for _ in range(_BACKGROUNDS)]
        if contrast.given is None
        else [contrast.given]
    )
    margin = (len(start) + 1 - int(inside.sum(axis=1).min())) // 2
    samples = [padded(Sequences.concatenate([contrast.peaks, b]), margin) for b in backgrounds]
    weights = np.repeat(_START_SCALE * start[None], len(inside), axis=0)
    momentum, power = np.zeros_like(weights), np.zeros((len(inside), 1, 1), np.float32)
    for step in range(_STEPS):
        sample = samples[step % len(samples)]
        hits = best_of_strands(weights, sample, _OUTSIDE * inside)
        floor = _floor(hits.score[n:], reach)
        slopes = auroc_slopes(np.maximum(hits.score, floor), n, contrast.rng)
        slopes *= hits.score > floor
        gradient = hits.site_counts(sample, slopes, len(start))
        gradient -= _RIDGE * (weights - _PRIOR_SCALE * start)
        gradient = (gradient - gradient.mean(axis=2, keepdims=True)) * inside[..., None]
        momentum = 0.7 * momentum + 0.3 * gradient
        power = 0.9 * power + 0.1 * np.square(gradient).mean(axis=(1, 2), keepdims=True)
        size = np.sqrt(power / (1 - 0.9 ** (step + 1))) + 1e-6
        weights += _RATE * (1 - step / _STEPS) * momentum / size
    return weights


def _floor(background: NDArray[np.float32], reach: float) -> NDArray[np.float32]:
    """The score of each motif that the share ``reach`` of the background passes."""
    ascending = np.sort(background[:: 1 + len(background) // 2000].T)
    return np.maximum(ascending[:, int((1 - reach) * (ascending.shape[1] - 1))], _OUTSIDE / 2)


def auroc_slopes(
    scores: NDArray[np.float32], n: int, rng: np.random.Generator
) -> NDArray[np.float32]:
    """The gradient of the soft wins of the first ``n`` rows against random later ones."""
    sides = np.split(scores / (2 * _TEMPERATURE), [n])
    slopes = np.zeros_like(scores)
    pairs = min(map(len, sides))
    for _ in range(_PAIRINGS):
        turns = [int(rng.integers(len(side))) for side in sides]
        peaks, others = (np.roll(s, -turn, 0)[:pairs] for s, turn in zip(sides, turns, strict=True))
        slope = 1 - np.square(np.tanh(peaks - others))
        for side, turn in zip(np.split(slopes, [n]), turns, strict=True):
            before_wrap = min(pairs, len(side) - turn)
            side[turn : turn + pairs] += slope[:before_wrap]
            side[: pairs - before_wrap] += slope[before_wrap:]
    slopes[n:] *= -1
    return slopes * (n / pairs / (2 * _TEMPERATURE * _PAIRINGS))


def _calibrated(weights: Weights, contrast: Contrast) -> Weights:
    """The AUROC leaves the scale open: take that at which the motif best describes its sites."""
    n = len(contrast.peaks)
    hits = best_of_strands(log_odds(softmax(weights)), contrast.both)
    has_site = hits.score[:n] >= best_cuts(hits.score[:n], hits.score[n:]).threshold
    counts = hits.site_counts(contrast.both, has_site.astype(np.float32), weights.shape[1])
    scaled = log_odds(softmax(_SCALES[:, None, None, None] * weights))
    return scaled[(scaled * counts).sum(axis=(2, 3)).argmax(axis=0), np.arange(len(weights))]
