"""How similar pairs of sequences are, and how often similar ones share a label."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.contrastive.options import SimilarityOptions
from cistrix.core.display import Displayed
from cistrix.core.progress import track
from cistrix.dna.sequences import Sequences
from cistrix.dna.similarity import pair_similarity

if TYPE_CHECKING:
    import pandas as pd

INTERVALS = 10
_BLOCK_ROWS = (64, 5000)
_ROUNDING = 1e-5  # As a float32, 0.7 lies just below the edge that it belongs above.


@dataclass(frozen=True, eq=False)
class PairStatistics(Displayed):
    """Tallies over pairs of different rows."""

    sequences: int
    labelled: bool
    counts: NDArray[np.int64]
    """``(10, 2)``: by interval of 0.1, the pairs with different labels and with the same."""
    sums: NDArray[np.float64]
    """``(2,)``: the summed similarities of each kind of pair."""
    minimum: float
    maximum: float

    @property
    def summary(self) -> dict[str, Any]:
        """The content of ``similarity.json``."""
        pairs = self.counts.sum(axis=0)
        summary = {
            "sequences": self.sequences,
            "possible_pairs": math.comb(self.sequences, 2),
            "pairs": int(pairs.sum()),
            "minimum": self.minimum,
            "mean": float(self.sums.sum() / pairs.sum()),
            "maximum": self.maximum,
        }
        if not self.labelled:
            return summary
        different, same = (
            float(s / n) if n else None for s, n in zip(self.sums, pairs, strict=True)
        )
        return summary | {
            "same_label_share": float(pairs[1] / pairs.sum()),
            "mean_same_label": same,
            "mean_different_labels": different,
        }

    @property
    def intervals(self) -> "pd.DataFrame":
        """The content of ``similarity.tsv``. An interval holds its low end; the last holds 1."""
        import pandas as pd

        pairs, edges = self.counts.sum(axis=1), np.arange(INTERVALS + 1) / INTERVALS
        same = self.counts[:, 1] if self.labelled else np.nan
        return pd.DataFrame(
            {
                "low": edges[:-1],
                "high": edges[1:],
                "pairs": pairs,
                "share": pairs / pairs.sum(),
                "same_label_share": same / np.where(pairs > 0, pairs, np.nan),
            }
        )


def tally_pairs(
    sequences: Sequences,
    labels: NDArray[np.bool_] | None,
    options: SimilarityOptions,
    rng: np.random.Generator,
) -> PairStatistics:
    """Deal the rows into random blocks, and compare all pairs within each.

    Every pair is equally likely to be drawn, and memory holds one block's matrix at a time.
    """
    n = len(sequences)
    size = int(np.clip(2 * options.max_pairs // n + 1, *_BLOCK_ROWS))
    blocks = np.array_split(rng.permutation(n), -(-n // size))
    blocks = blocks[: max(1, round(options.max_pairs / math.comb(len(blocks[0]), 2)))]
    classes = np.zeros(n, bool) if labels is None else labels
    counts, sums = np.zeros((INTERVALS + 1, 2), np.int64), np.zeros(2)
    minimum, maximum = 1.0, 0.0
    for rows in track(blocks, "Comparing pairs"):
        rows = rows[np.argsort(classes[rows], kind="stable")]
        matrix = pair_similarity(sequences.take(rows), match_n=options.match_n)
        k = len(rows) - int(classes[rows].sum())
        for same, values in (
            (0, matrix[:k, k:].ravel()),
            (1, _above_diagonal(matrix[:k, :k])),
            (1, _above_diagonal(matrix[k:, k:])),
        ):
            interval = (values * np.float32(INTERVALS) + np.float32(_ROUNDING)).astype(np.uint8)
            counts[:, same] += np.bincount(interval, minlength=INTERVALS + 1)
            sums[same] += values.sum(dtype=np.float64)
            minimum, maximum = values.min(initial=minimum), values.max(initial=maximum)
    counts[-2] += counts[-1]
    return PairStatistics(n, labels is not None, counts[:-1], sums, float(minimum), float(maximum))


def _above_diagonal(square: NDArray[np.float32]) -> NDArray[np.float32]:
    return square[~np.tri(len(square), dtype=bool)]
