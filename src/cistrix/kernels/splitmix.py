"""A random generator for kernels whose whole state is one integer, so each row can own one."""

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline


@inline
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64's scrambling of the bits. Stored hashes depend on it."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inline
def below(state: NDArray[np.uint64], bound: int) -> int:
    """Advance SplitMix64 in `state[0]`, and return an integer from 0 to `bound` - 1 < 2**32."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = mix(state[0])
    return np.int64(((mixed >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]
