"""Motifs from a file of any known format, from JASPAR, or from arrays."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.motif import Motif, MotifList
from cistrix.io.motifs.choice import called, each_name, no_such_motif, split_choice
from cistrix.io.motifs.jaspar import GROUPS, choose_jaspar, load_jaspar
from cistrix.io.motifs.matrices import KNOWN_FORMATS, parse_tables
from cistrix.io.motifs.meme import is_meme, parse_meme
from cistrix.io.motifs.meme_xml import is_markup, parse_meme_xml
from cistrix.io.motifs.numbers import DamagedMotif, Line, build_motif
from cistrix.io.motifs.uniprobe import as_plain_tables
from cistrix.io.text import open_text

MotifSource: TypeAlias = (
    str
    | os.PathLike[str]
    | Motif
    | np.ndarray
    | Iterable[Motif | np.ndarray]
    | Mapping[str, np.ndarray]
)

MAX_LINES = 500_000
MAX_LINE_LENGTH = 100_000
MAX_CHARACTERS = 40_000_000
"""The size of a motif file. All of JASPAR as MEME text has 35,000 lines and 1 million letters."""


def load_motifs(source: MotifSource) -> MotifList:
    """Read motifs.

    Args:
        source: A file, whose format is told by its content; `"jaspar"`, `"jaspar:fungi"` and so on;
            some of their motifs by ID or name, as `"jaspar:HNF4A"` or `"FILE:GATA1,TAL1"`;
            one or several `Motif` objects or `(width, 4)` arrays of counts or probabilities; or a
            dictionary of such arrays by name.

    Returns:
        The motifs, in their order. Those with repeated names are all kept.
    """
    return MotifList(_load(source))


def _load(source: MotifSource) -> list[Motif]:
    if group := jaspar_group(source):
        return load_jaspar(group)
    if (choice := _after_jaspar(source)) is not None:
        return choose_jaspar(choice)
    if isinstance(source, str | os.PathLike):
        path, names = split_choice(os.fspath(source))
        entries = _read_file(path)
        return _sound(entries, path) if names is None else _chosen(entries, names, path)
    if isinstance(source, Motif) or (isinstance(source, np.ndarray) and source.ndim != 3):
        source = [source]
    if isinstance(source, Mapping):
        return [_from_array(str(name), matrix) for name, matrix in source.items()]
    return [
        item if isinstance(item, Motif) else _from_array(f"motif_{rank}", item)
        for rank, item in enumerate(source, start=1)
    ]


def load_motif(source: MotifSource) -> Motif:
    """Read the one motif that a command takes. Of several that share a name, it is the first."""
    motifs = load_motifs(source)
    if len({motif.name.casefold() for motif in motifs}) != 1:
        example = f", such as :{motifs[0].id[:60]}" if motifs else ""
        raise InputError(
            f"one motif is needed, and there are {len(motifs):,}",
            path=source if isinstance(source, str | os.PathLike) else None,
            remedy=f"Put a colon and a motif's ID or name after the file or jaspar{example}.",
        )
    if len(motifs) > 1:
        ids = ", ".join(motif.id for motif in motifs[:10])
        ledger.notice(f"{motifs[0].name} has several motifs ({ids}); the first is used.")
    return motifs[0]


def jaspar_group(source: MotifSource) -> str | None:
    """The whole collection that `jaspar` or `jaspar:fungi` names; None for any other source."""
    choice = _after_jaspar(source)
    group = None if choice is None else choice.lower() or "vertebrates"
    return group if group in (*GROUPS, "all") else None


def _after_jaspar(source: MotifSource) -> str | None:
    database, _, choice = source.partition(":") if isinstance(source, str) else ("", "", "")
    return choice if database.lower() == "jaspar" else None


def _from_array(name: str, matrix: ArrayLike) -> Motif:
    values = np.asarray(matrix)
    if values.ndim != 2 or values.shape[1] != 4 or values.dtype.kind not in "biuf":
        raise InputError(
            f"motif {name} is {values.dtype.name} of shape {values.shape}",
            remedy="Give numbers of shape (width, 4): a row per position over A, C, G and T.",
        )
    return build_motif(name, name, values.astype(np.float64))


def _read_file(path: str) -> list[Motif | DamagedMotif]:
    """The MEME Suite's formats may hold no motif: a search that found nothing."""
    lines = _filled_lines(path)
    if is_markup(lines):
        return parse_meme_xml(lines, path)
    if is_meme(lines):
        return parse_meme(lines, path)
    if entries := parse_tables(list(as_plain_tables(lines)), path):
        return entries
    raise InputError("no matrix of numbers was found", path=path, remedy=KNOWN_FORMATS)


def _sound(entries: list[Motif | DamagedMotif], path: str) -> list[Motif]:
    """Skip damaged motifs while they are the fewer. If they are not, the file is at fault."""
    motifs = [entry for entry in entries if isinstance(entry, Motif)]
    damaged = [entry for entry in entries if isinstance(entry, DamagedMotif)]
    if not damaged:
        return motifs
    first = damaged[0].error
    if len(damaged) >= len(motifs):
        raise first
    ledger.count(len(damaged), "motifs skipped: they are damaged")
    names = ", ".join(entry.id[:60] or "one with no name" for entry in damaged)
    place = f", at line {first.line}" if first.line else ""
    ledger.notice(f"Skipped in {path}: {names}. The first fault{place}: {first.cause}.")
    return motifs


def _chosen(entries: list[Motif | DamagedMotif], names: str, path: str) -> list[Motif]:
    chosen = []
    for name in each_name(names, entries):
        if not (found := called(entries, name)):
            raise no_such_motif(name, entries, path)
        chosen += _sound(found, path)
    return list(dict.fromkeys(chosen))


def _filled_lines(path: str) -> list[Line]:
    lines, size = [], 0
    with open_text(path) as file:
        for number, text in enumerate(file, start=1):
            size += len(text)
            if number > MAX_LINES or size > MAX_CHARACTERS or len(text) > MAX_LINE_LENGTH:
                raise InputError(
                    f"a motif file may have {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters, "
                    f"and {MAX_CHARACTERS:,} characters in all",
                    path=path,
                    line=number,
                    remedy="Check that motifs and sequences are not swapped, or split the file.",
                )
            if text and not text.isspace():
                lines.append((number, text.rstrip()))
    return lines
