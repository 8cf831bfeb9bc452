"""Starting filters for a network: the known motifs and words that best separate the classes."""

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.kernels.word_table import add_words

Floats = NDArray[np.float32]

_WORD = 7
_SHARED = 5  # Two seed words may not share this many bases in a row, on either strand.
_DAMPING = 0.3  # Keeps near-copies of a chosen motif, which have little left, from being chosen.
_PSEUDOCOUNT = 10


def motif_seeds(hits: Floats, targets: NDArray[np.float64], count: int) -> list[int]:
    """Forward selection of the columns of `hits` that explain most of the targets together."""
    standard = hits - hits.mean(axis=0)
    standard /= (standard.std(axis=0) + 1e-3) * len(targets) ** 0.5
    covariance = targets.astype(np.float32) @ standard
    left = np.ones(hits.shape[1], np.float32)
    basis = np.zeros((min(count, hits.shape[1]), hits.shape[1]), np.float32)
    chosen: list[int] = []
    for row in basis:
        gain = covariance**2 / (left + _DAMPING)
        gain[chosen] = -1
        best = int(gain.argmax())
        fresh = standard[:, best] @ standard - basis[:, best] @ basis
        norm = max(fresh[best], 1e-3) ** 0.5
        row[:] = fresh / norm
        covariance -= row * covariance[best] / norm
        left -= row**2
        chosen.append(best)
    return chosen


def word_seeds(
    sequences: Sequences, labels: NDArray[np.bool_], used: NDArray[np.bool_], count: int
) -> list[Floats]:
    """One-hot words, unlike one another, whose counts differ most between the `used` classes."""
    bound, unbound = tables = np.zeros((2, 1, 4**_WORD), np.float32)
    for rows, table in zip((used & labels, used & ~labels), tables, strict=True):
        add_words(sequences.codes, sequences.offsets, _WORD, rows.astype(np.float32), table, True)
    share = (bound.sum() + 1) / (tables.sum() + 2)
    excess = np.abs(bound - share * (bound + unbound)) / np.sqrt(bound + unbound + _PSEUDOCOUNT)
    order = np.argsort(-excess[0], kind="stable")
    seeds: list[Floats] = []
    taken: set[bytes] = set()
    for word in np.stack(np.unravel_index(order, (4,) * _WORD), axis=1):
        if len(seeds) == count:
            break
        strands = (word, 3 - word[::-1])
        parts = {s[i : i + _SHARED].tobytes() for s in strands for i in range(_WORD - _SHARED + 1)}
        if not parts & taken:
            taken |= parts
            seeds.append(np.eye(4, dtype=np.float32)[word])
    return seeds


def random_seeds(count: int, width: int, rng: np.random.Generator) -> list[Floats]:
    """Noise that fades towards both ends."""
    noise = rng.normal(size=(count, width, 4)) * np.hanning(width + 2)[1:-1, None]
    return list(noise.astype(np.float32))


def as_filter(matrix: Floats, width: int) -> Floats:
    """The matrix's strongest `width` columns, centred, with rows of mean 0 and a norm of 1."""
    matrix = matrix - matrix.mean(axis=1, keepdims=True)
    spare = max(width - len(matrix), 0)
    matrix = np.pad(matrix, ((spare // 2, spare - spare // 2), (0, 0)))
    start = np.convolve((matrix**2).sum(axis=1), np.ones(width), "valid").argmax()
    window = matrix[start : start + width]
    return window / np.linalg.norm(window)
