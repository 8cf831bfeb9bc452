"""Single-base mutants of a set of sequences, which kernels score without writing them out."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Mutants(NamedTuple):
    """Those of sequence ``i`` are ``first[i]:first[i + 1]``, in order of position.

    A kernel that is given `m` mutants of `n` sequences returns ``n + m`` rows, the mutants last.
    """

    first: NDArray[np.int64]
    at: NDArray[np.int64]
    """The position in the sequence."""
    base: NDArray[np.int64]
    """The code of the base that is put there."""

    @classmethod
    def of(cls, n: int, rows: ArrayLike = (), at: ArrayLike = (), base: ArrayLike = ()) -> Self:
        """From the row of each mutant among `n` sequences; by default there is none."""
        first = np.searchsorted(np.asarray(rows, np.int64), np.arange(n + 1))
        return cls(first, np.array(at, np.int64), np.array(base, np.int64))
