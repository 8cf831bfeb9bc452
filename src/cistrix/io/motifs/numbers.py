"""What every motif format shares: lines of numbers, and their conversion to probabilities."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.dna.motif import Motif
from cistrix.io.motif_text import bounded_e_value

MAX_WIDTH = 100
"""Positions in one motif. The widest in JASPAR has 33."""

Line = tuple[int, str]
"""A line that is not blank, after its 1-based number in the file."""

_SEPARATORS = re.compile(r'[\s;|\[\]"]+')
_NUMBER = re.compile(
    r"[-+\u2212]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf)", re.I | re.A
)
_COMMA_IN_NUMBER = re.compile(
    r"[-+]?(?:[0-9][0-9.]*,[0-9]+(?:e[-+]?[0-9]+)?|[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?)", re.I
)
_MISSING = re.compile(r"NA|NaN|N/A|NULL|None|#[A-Z/0]+[!?]|#N/A", re.I)
_ROUNDING = 0.03 + 1e-9
"""How far from 1 the probabilities of a position may sum: four values rounded to two decimals."""


class DamagedMotif(NamedTuple):
    """A motif that could not be read, in a file whose other motifs may be sound."""

    id: str
    name: str
    error: InputError


def attempt(motif_id: str, name: str, parse: Callable[[], Motif]) -> Motif | DamagedMotif:
    """Read one motif, and keep a fault in it from ending the whole file."""
    try:
        return parse()
    except InputError as error:
        return DamagedMotif(motif_id, name or motif_id, error)


def split_cells(text: str) -> list[str]:
    """Split a line at spaces, tabs, semicolons, bars, brackets or separating commas."""
    cells = [cell for cell in _SEPARATORS.split(text) if cell]
    if len(cells) > 1 and any(_COMMA_IN_NUMBER.fullmatch(cell) for cell in cells):
        return cells
    return [part for cell in cells for part in cell.split(",") if part]


def looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even one that `parse_numbers` will refuse."""
    return bool(
        _NUMBER.fullmatch(cell) or _COMMA_IN_NUMBER.fullmatch(cell) or _MISSING.fullmatch(cell)
    )


def is_matrix_row(cells: list[str]) -> bool:
    """Whether most cells are numbers, so that a damaged row is not taken for a title."""
    return 2 * sum(map(looks_numeric, cells)) > len(cells)


def parse_numbers(cells: list[str], path: str | None, line: int | None = None) -> list[float]:
    """Convert the cells of one matrix row."""
    for cell in cells:
        if _COMMA_IN_NUMBER.fullmatch(cell):
            raise InputError(
                f"the number {cell[:30]!r} holds a comma, which may mark decimals or thousands",
                path=path,
                line=line,
                remedy="Write numbers with a decimal point and no thousands separator.",
            )
        if not _NUMBER.fullmatch(cell):
            raise InputError(f"{cell[:30]!r} in a motif is not a number", path=path, line=line)
    return [float(cell.replace("\u2212", "-")) for cell in cells]


def parse_threshold(cell: str, path: str, line: int) -> float:
    """Convert a motif's threshold, in the file's own unit."""
    [threshold] = parse_numbers([cell], path, line)
    if not abs(threshold) < 1e15:
        raise InputError(f"{cell[:30]!r} cannot be a motif's threshold", path=path, line=line)
    return threshold


def parse_e_value(cell: str) -> float | None:
    """None for no number, and for a plain 0, which databases write for a motif never tested."""
    if not _NUMBER.fullmatch(cell) or not re.match(r"\+?[0.]*[1-9]", cell):
        return None
    return bounded_e_value(float(cell))


def other_alphabet(found: str, path: str | None, line: int | None) -> InputError:
    """The error for RNA, protein and custom alphabets."""
    return InputError(
        f"the alphabet is not DNA: found {found[:60]}",
        path=path,
        line=line,
        remedy="Only motifs over A, C, G and T can be used.",
    )


def build_motif(
    motif_id: str,
    name: str,
    values: NDArray[np.float64],
    *,
    sites: float | None = None,
    probabilities_only: bool = False,
    path: str | None = None,
    line: int | None = None,
) -> Motif:
    """Check a `(width, 4)` matrix of counts or probabilities, and scale each position to 1.

    Counts give the number of sites, as their mean total, unless `sites` is given.
    """

    def refuse(cause: str, remedy: str | None = None) -> InputError:
        return InputError(f"motif {motif_id[:60]} {cause}", path=path, line=line, remedy=remedy)

    if not 0 < len(values) <= MAX_WIDTH:
        raise refuse(f"has {len(values)} positions; between 1 and {MAX_WIDTH} are allowed")
    if not 0 <= (sites or 0) < 1e15:
        raise refuse("has an impossible number of sites")
    if (values < 0).any():
        raise refuse(
            "has negative values, so it is a log-odds matrix, not counts or probabilities",
            "Use the count or probability version (.pcm, .pfm or .meme) of this motif.",
        )
    if not (values < 1e15).all():
        raise refuse("holds a value that is missing, or too large to be a count")
    totals = values.sum(axis=1)
    if not totals.all():
        raise refuse(f"has only zeros at position {totals.argmin() + 1}")
    astray = np.abs(totals - 1) > _ROUNDING
    if astray.any() and (probabilities_only or 2 * astray.sum() < len(values)):
        first = astray.argmax()
        raise refuse(f"has probabilities that sum to {totals[first]:.4g} at position {first + 1}")
    if sites is None and astray.any():
        sites = float(totals.mean())
    probabilities = values / totals[:, None]
    if sites:
        return Motif(motif_id, name or motif_id, probabilities, sites)
    return Motif(motif_id, name or motif_id, probabilities)
