"""The published network's classifier, from best hits to a logit."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import kernel
from cistrix.kernels.lanes import load, maximum, store

HIDDEN = 32


@kernel
def head_logits(
    best: NDArray[np.float32],
    filter_bias: NDArray[np.float32],
    hidden: NDArray[np.float32],
    hidden_bias: NDArray[np.float32],
    output: NDArray[np.float32],
) -> NDArray[np.float32]:
    """``relu(relu(best + filter_bias) @ hidden + hidden_bias) @ output``, for ``(n, F)`` hits.

    The 32 hidden units stay in registers. Unlike a matrix product, this sums each row in the same
    order whatever the other rows and the threads.
    """
    logits = np.zeros(len(best), np.float32)
    terms = np.empty(HIDDEN, np.float32)
    for i in range(len(best)):
        units = load(hidden_bias, 0, HIDDEN)
        for f in range(best.shape[1]):
            feature = max(best[i, f] + filter_bias[f], np.float32(0))
            units += load(hidden, f * HIDDEN, HIDDEN) * feature
        store(terms, 0, maximum(units, 0) * load(output, 0, HIDDEN))
        logits[i] = terms.sum()
    return logits
