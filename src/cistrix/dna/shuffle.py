"""Shuffled copies of sequences, the background when there is no genome."""

import numpy as np

from cistrix.core.threads import spread
from cistrix.dna.sequences import Sequences
from cistrix.kernels.shuffle import shuffle_dinucleotides
from cistrix.kernels.words import sequence_hashes


def dinucleotide_shuffle(sequences: Sequences, rng: np.random.Generator) -> Sequences:
    """Shuffle each sequence, keeping its first base, last base and count of every dinucleotide.

    N counts as a fifth base. A shuffle is named NAME_shuf and keeps its sequence's coordinates,
    so that a split by chromosome leaves the two together.
    """
    codes, offsets = sequences.codes, sequences.offsets
    # A shuffle has its sequence's counts: with the same seed, it would be shuffled into itself.
    seeds = rng.integers(0, 2**64, len(sequences), np.uint64) ^ sequence_hashes(codes, offsets)
    shuffled = np.empty_like(codes)

    def shuffle(low: int, high: int) -> None:
        shuffle_dinucleotides(codes, offsets[low : high + 1], seeds[low:high], shuffled)

    spread(shuffle, len(sequences), 512)
    return Sequences(shuffled, offsets, sequences.names + "_shuf", sequences.intervals)
