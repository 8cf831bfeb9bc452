"""Writes FASTA, one line to a sequence."""

from typing import TextIO

from cistrix.dna.sequences import Sequences
from cistrix.io.sources import batch_slices


def write_fasta(sequences: Sequences, stream: TextIO) -> None:
    """Head each record with its coordinates, where it has some, and then with its name."""
    for part in batch_slices(sequences.lengths):
        batch = sequences.take(part)
        headers = [" ".join(name.split()) for name in batch.names.tolist()]
        if batch.intervals is not None:
            named = zip(batch.intervals.names(), headers, strict=True)
            headers = [name if name.startswith(at) else f"{at} {name}" for at, name in named]
        records = zip(headers, batch.strings(), strict=True)
        stream.write("".join([f">{header}\n{letters}\n" for header, letters in records]))
