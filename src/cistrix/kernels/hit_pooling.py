"""From filters' best hits in the parts of a sequence to the inputs of a network, and back.

Hits are ``(n, parts, 2, F)``, the plus strand first. A filter's output on a strand is
``max(hit + bias, 0) * strands``. One pass over the hits does all the steps, so nothing between
them is stored.
"""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import kernel

Floats = NDArray[np.float32]


@kernel
def pool_hits(
    hits: Floats, bias: Floats, strands: Floats, places: Floats, pooled: Floats, outputs: Floats
) -> None:
    """Fill the zeroed ``(n, 2, F)`` `pooled` with the highest output, and the sum by `places`.

    `outputs` takes the ``(parts, n, F)`` sums over both strands, unless it has no parts.
    """
    n, parts, _, filters = hits.shape
    zero = np.float32(0)
    for i in range(n):
        for p in range(parts):
            for f in range(filters):
                plus = max(hits[i, p, 0, f] + bias[f], zero) * strands[0, f]
                minus = max(hits[i, p, 1, f] + bias[f], zero) * strands[1, f]
                pooled[i, 0, f] = max(pooled[i, 0, f], max(plus, minus))
                pooled[i, 1, f] += (plus + minus) * places[p, f]
                if len(outputs):
                    outputs[p, i, f] = plus + minus


@kernel
def pool_hits_gradient(
    hits: Floats,
    bias: Floats,
    strands: Floats,
    places: Floats,
    pooled: Floats,
    of_pooled: Floats,
    of_outputs: Floats,
    of_hits: Floats,
    sums: Floats,
) -> None:
    """Fill `of_hits`, from the gradients of the two results of `pool_hits`.

    The zeroed ``(2, parts, 2, F)`` `sums` take the gradient of `strands`, then that of `places`,
    for each part and strand.
    """
    n, parts, _, filters = hits.shape
    zero = np.float32(0)
    for i in range(n):
        for p in range(parts):
            for s in range(2):
                for f in range(filters):
                    of_output = of_pooled[i, 1, f] * places[p, f]
                    of_hits[i, p, s, f] = of_output + (
                        of_outputs[p, i, f] if len(of_outputs) else zero
                    )
                for f in range(filters):
                    active = max(hits[i, p, s, f] + bias[f], zero)
                    output = active * strands[s, f]
                    of_output = of_hits[i, p, s, f] + of_pooled[i, 0, f] * np.float32(
                        output == pooled[i, 0, f]
                    )
                    of_hits[i, p, s, f] = of_output * strands[s, f] * np.float32(active > zero)
                    sums[0, p, s, f] += of_output * active
                    sums[1, p, s, f] += of_pooled[i, 1, f] * output
