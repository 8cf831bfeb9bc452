"""Writes FASTA, one line to a sequence."""

from itertools import pairwise
from typing import TextIO

from cistrix.dna.sequences import Sequences, decode
from cistrix.io.sources import batch_slices


def write_fasta(sequences: Sequences, stream: TextIO) -> None:
    """Head each record with its coordinates, where it has some, and then with its name."""
    for part in batch_slices(sequences.lengths):
        headers = [" ".join(name.split()) for name in sequences.names[part].tolist()]
        if sequences.intervals is not None:
            named = zip(sequences.intervals.take(part).names(), headers, strict=True)
            headers = [name if name == at else f"{at} {name}" for at, name in named]
        offsets = sequences.offsets[part.start : part.stop + 1]
        letters = decode(sequences.codes[offsets[0] : offsets[-1]])
        records = zip(headers, pairwise((offsets - offsets[0]).tolist()), strict=True)
        stream.write("".join([f">{head}\n{letters[low:high]}\n" for head, (low, high) in records]))
