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
    at = at + (padded.lengths - sequences.lengths)[rows] // 2
    # Each block scans its sequences anew, so a long sequence needs a large block to stay linear.
    size = max(_BLOCK_ROWS, int(padded.lengths.max(initial=0)) // 2)
    opens = np.diff(rows, prepend=-1) > 0
    logits = np.empty((2, len(rows)), np.float32)

    def score(block: slice) -> None:
        used, own = np.unique(rows[block], return_inverse=True)
        mutants = Mutants.of(len(used), own, at[block], base[block])
        places = None if origins is None else origins[used]
        found = model.scorer.mutant_logits(padded.take(used), mutants, places)
        logits[:, block] = found[own], found[len(used) :]

    with serial_blas():
        map_threads(score, batch_slices(1 + opens, size))
    return logits
