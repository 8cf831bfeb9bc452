"""All chromosomes on one axis, so far apart that nothing on one is near anything on another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SHIFT = 41


def to_axis(chromosome: ArrayLike, coordinate: ArrayLike) -> NDArray[np.int64]:
    """Positions on the axis, from chromosome numbers and coordinates within them."""
    return np.add(np.left_shift(chromosome, _SHIFT), coordinate)


def chromosome_of(position: ArrayLike) -> NDArray[np.int64]:
    """The number of the chromosome that each position lies on."""
    return np.right_shift(position, _SHIFT)


def from_axis(position: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Chromosome numbers and coordinates: the inverse of :func:`to_axis`."""
    return np.divmod(position, 1 << _SHIFT)


def axis_positions(
    chrom: NDArray[np.object_], at: NDArray[np.int64], chromosomes: Sequence[str]
) -> NDArray[np.int64]:
    """Coordinates on the axis of some chromosomes. All others lie together after the last."""
    numbers = {name: number for number, name in enumerate(chromosomes)}
    return to_axis(np.array([numbers.get(name, len(numbers)) for name in chrom.tolist()], int), at)
