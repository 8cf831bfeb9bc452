"""Motif hits as a DataFrame, or as rows of TSV or BED that are safe in a spreadsheet."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.dna.hits import Hits
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences, offsets_of
from cistrix.io.formats import HitFormat
from cistrix.io.tables.writer import safe_cell
from cistrix.kernels.hit_rows import NUMBERS_AND_TABS, SLACK, hit_rows, site_lines

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {
    "motif_id": object,
    "motif_name": object,
    "sequence": object,
    "start": np.int64,
    "end": np.int64,
    "strand": object,
    "score": np.float64,
    "p_value": np.float64,
    "matched": object,
}
_STRANDS = np.array(["+", "-"], object)


class HitRows:
    """Turns the hits of some motifs into text."""

    def __init__(self, motifs: Sequence[Motif], format: HitFormat) -> None:
        self._bed = format == "bed"
        self.header = b"" if self._bed else "\t".join(COLUMNS).encode() + b"\n"
        self._widths = np.array([motif.width for motif in motifs], np.int64)
        self._labels = _join(
            _field(motif.id) + (b"" if self._bed else _field(motif.name)) for motif in motifs
        )

    def __call__(self, sequences: Sequences, hits: Hits) -> memoryview:
        names, start = _places(sequences, hits)
        opens = np.diff(hits.row, prepend=-1) > 0
        labels = _join(map(_field, names[hits.row[opens]]))
        longest = [np.diff(offsets).max(initial=0) for _, offsets in (self._labels, labels)]
        row_size = sum(longest) + self._widths.max(initial=0) + NUMBERS_AND_TABS
        out = np.empty(len(start) * row_size + SLACK, np.uint8)  # Only written pages take memory.
        p_value = hits.p_value.clip(1e-300, 1)
        size = hit_rows(
            (*self._labels, hits.motif),
            (*labels, np.cumsum(opens) - 1),
            start,
            self._widths[hits.motif],
            hits.reverse,
            hits.score,
            p_value,
            np.log10(p_value),
            sequences.codes,
            sequences.offsets[hits.row] + hits.start,
            self._bed,
            out,
        )
        return out[:size].data


class HitColumns:
    """Turns the hits of some motifs into columns, and those into one DataFrame."""

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._ids = np.array([motif.id for motif in motifs], object)
        self._names = np.array([motif.name for motif in motifs], object)
        self._widths = np.array([motif.width for motif in motifs], np.int64)

    def __call__(self, sequences: Sequences, hits: Hits) -> list[NDArray[Any]]:
        names, start = _places(sequences, hits)
        widths = self._widths[hits.motif]
        letters = np.empty(widths.sum() + len(widths), np.uint8)
        code_start = sequences.offsets[hits.row] + hits.start
        site_lines(sequences.codes, code_start, widths, hits.reverse, letters)
        return [
            self._ids[hits.motif],
            self._names[hits.motif],
            names[hits.row],
            start,
            start + widths,
            _STRANDS[hits.reverse.view(np.uint8)],
            hits.score / 100,
            hits.p_value,
            np.array(str(letters.data, "ascii").split(), object),
        ]

    @staticmethod
    def table(parts: Sequence[list[NDArray[Any]]]) -> "pd.DataFrame":
        import pandas as pd

        columns = {
            name: np.concatenate([np.empty(0, dtype), *(part[at] for part in parts)])
            for at, (name, dtype) in enumerate(COLUMNS.items())
        }
        return pd.DataFrame(columns, copy=False)


def _places(sequences: Sequences, hits: Hits) -> tuple[NDArray[np.object_], NDArray[np.int64]]:
    """Each sequence's name and each hit's start: on the chromosome, where that is known."""
    if sequences.intervals is None:
        return sequences.names, hits.start
    return sequences.intervals.chrom, hits.start + sequences.intervals.start[hits.row]


def _field(text: str) -> bytes:
    return safe_cell(text).encode(errors="replace") + b"\t"


def _join(labels: Iterable[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    labels = list(labels)
    text = np.frombuffer(b"".join(labels) + bytes(SLACK), np.uint8)
    return text, offsets_of([len(label) for label in labels])
