"""How alike sequences are, by global alignment."""

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.sequences import Sequences
from cistrix.kernels.lcs import lcs_similarity


def pair_similarity(sequences: Sequences, *, match_n: bool = False) -> NDArray[np.float32]:
    """Return the ``(n, n)`` Needleman-Wunsch scores, each divided by the longer length.

    A match scores 1, and mismatches and gaps 0. N matches nothing unless ``match_n``, since
    padding would make unrelated sequences alike; a sequence with N is then below 1 with itself.
    """
    return lcs_similarity(sequences.codes, sequences.starts, sequences.stops, match_n)
