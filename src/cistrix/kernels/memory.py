"""Arrays for vector kernels."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cistrix.kernels.jit import inline

_LINE = 64


def _from_line(memory: NDArray[Any]) -> NDArray[Any]:
    return memory[-np.int64(memory.ctypes.data) % _LINE // memory.itemsize :]


from_cache_line = inline(_from_line)
"""For kernels: a flat array less the elements, up to 64 bytes, before its first cache line."""


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An empty array that starts a cache line: a vector that straddles two loads half as fast."""
    size = math.prod(shape)
    return _from_line(np.empty(size + _LINE, dtype))[:size].reshape(shape)
