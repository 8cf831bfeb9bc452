"""The log-odds of single-base mutants, for mutagenesis, variants and tracks of importance."""

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.model import BindingModel, pad
from cistrix.binding.scorer import Origins
from cistrix.core.threads import map_threads, serial_blas
from cistrix.dna.batches import batch_slices
from cistrix.dna.sequences import Sequences
from cistrix.kernels.mutants import Mutants

_BLOCK_ROWS = 2048


def substitution_logits(
    model: BindingModel,
    sequences: Sequences,
    rows: NDArray[np.int64],
    at: NDArray[np.int64],
    base: NDArray[np.integer],
    origins: Origins = None,
) -> NDArray[np.float32]:
    """``(2, m)``: the logit of each of `rows`, and that with `base` at the position `at`.

    They come in order of row and then of position. Sequences that are not named are not scored.
    """
    padded = pad(sequences, model.scorer.min_length)
    before = (padded.lengths - sequences.lengths) // 2
    # Each block scans its sequences anew, so a long sequence needs a large block to stay linear.
    size = max(_BLOCK_ROWS, int(padded.lengths.max(initial=0)) // 2)
    opens = np.diff(rows, prepend=-1) > 0
    logits = np.empty((2, len(rows)), np.float32)

    def score(block: slice) -> None:
        own = rows[block]
        first = np.r_[0, np.flatnonzero(opens[block][1:]) + 1, len(own)]
        used = own[first[:-1]]
        mutants = Mutants(first, at[block] + before[own], base[block].astype(np.int64))
        places = None if origins is None else origins[used]
        found = model.scorer.mutant_logits(padded.take(used), mutants, places)
        logits[:, block] = found[: len(used)].repeat(np.diff(first)), found[len(used) :]

    with serial_blas():
        map_threads(score, batch_slices(1 + opens, size))
    return logits
