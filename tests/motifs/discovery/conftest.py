import numpy as np
import pytest

from cistrix.dna.labelled import Labelled
from cistrix.dna.sequences import COMPLEMENT, Sequences, encode
from cistrix.dna.shuffle import dinucleotide_shuffle


@pytest.fixture(scope="session")
def plant():
    """Random peaks and their shuffles; each word goes into a share of the peaks, on any strand."""

    def make(n, shares, *, seed=0, length=80, at=None, errors=0.06):
        rng = np.random.default_rng(seed)
        matrix = rng.integers(0, 4, (n, length), dtype=np.uint8)
        for word, share in shares.items():
            for row in rng.choice(n, round(share * n), replace=False):
                site = np.where(rng.random(len(word)) < errors, rng.integers(0, 4), encode(word))
                start = rng.integers(length - len(word) + 1) if at is None else at
                matrix[row, start : start + len(word)] = rng.choice([site, COMPLEMENT[site[::-1]]])
        peaks = Sequences.from_matrix(matrix)
        return Labelled.from_classes(peaks, dinucleotide_shuffle(peaks, rng), "shuffled")

    return make
