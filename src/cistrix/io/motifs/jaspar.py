"""The JASPAR CORE collections that pyjaspar ships (CC BY 4.0), parsed once and cached."""

import re
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np

from cistrix.core.cache import cached_json
from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.dna.motif import Motif
from cistrix.io.motifs.choice import called, each_name, no_such_motif

RELEASE = "JASPAR2026"
GROUPS = ("vertebrates", "plants", "insects", "fungi", "nematodes", "urochordates", "diatoms")
_LATEST_OF = """COLLECTION = 'CORE'
    AND ID IN (SELECT ID FROM MATRIX_ANNOTATION WHERE TAG = 'tax_group' AND VAL = ?)
    AND (BASE_ID, VERSION) IN (SELECT BASE_ID, MAX(VERSION) FROM MATRIX GROUP BY BASE_ID)"""


def load_jaspar(group: str = "vertebrates") -> list[Motif]:
    """The latest version of each motif of one taxonomic group, or of `all`, in order of ID."""
    if group == "all":
        return sorted((m for each in GROUPS for m in _collection(each)), key=lambda m: m.id)
    if group not in GROUPS:
        remedy = f"After 'jaspar:' put all, {', '.join(GROUPS)}."
        raise InputError(f"JASPAR has no group {group!r}", remedy=remedy)
    return list(_collection(group))


def choose_jaspar(choice: str) -> list[Motif]:
    """The motifs that follow `jaspar:`, as in `HNF4A`, `GATA1,MA0114.5` or `insects:CTCF`.

    Without a group, a name means the vertebrate factor if there is one.
    """
    group, _, names = choice.partition(":")
    group = group.lower()
    stated = group in (*GROUPS, "all")
    if not stated:
        group, names = "vertebrates", choice
    motifs, chosen = load_jaspar(group), []
    for name in each_name(names, motifs):
        found = called(motifs, name) or _outside_the_latest(name.upper())
        if not (found or stated) and (found := called(load_jaspar("all"), name)):
            ids = ", ".join(motif.id for motif in found)
            notice(f"No vertebrate motif is called {name}; it is read as {ids}, of another group.")
        if not found:
            hint = f"The collections are all, {', '.join(GROUPS)}."
            raise no_such_motif(name, motifs, f"jaspar:{group}", hint)
        chosen += found
    return list({motif.id: motif for motif in chosen}.values())


def _outside_the_latest(motif_id: str) -> list[Motif]:
    """An earlier version of a matrix, as a paper may cite it, or one of another collection."""
    if not re.fullmatch(r"[A-Z]{2}[0-9]{4}\.[0-9]{1,2}", motif_id):
        return []
    return [_motif(*entry) for entry in _select("BASE_ID || '.' || VERSION = ?", motif_id)]


@cache
def _collection(group: str) -> tuple[Motif, ...]:
    entries = cached_json("jaspar", f"{RELEASE}-{group}-2", lambda: _select(_LATEST_OF, group))
    return tuple(_motif(*entry) for entry in entries)


def _select(condition: str, value: str) -> list[Any]:
    """Ask pyjaspar's database directly: its own reader takes seconds over a collection."""
    from pyjaspar import jaspardb

    with closing(jaspardb(release=RELEASE).conn) as database:
        assays = dict(database.execute("SELECT ID, VAL FROM MATRIX_ANNOTATION WHERE TAG = 'type'"))
        query = f"SELECT ID, BASE_ID || '.' || VERSION, NAME FROM MATRIX WHERE {condition}"
        counts = "SELECT val FROM MATRIX_DATA WHERE ID = ? ORDER BY row, col"
        entries = []
        for key, motif_id, name in database.execute(query, [value]).fetchall():
            rows = np.reshape(database.execute(counts, [key]).fetchall(), (4, -1)).astype(float)
            entries.append((motif_id, name, rows.tolist(), assays.get(key) or ""))
    return sorted(entries)


def _motif(motif_id: str, name: str, rows: list[list[float]], assay: str) -> Motif:
    counts = np.array(rows).T
    totals = counts.sum(axis=1, keepdims=True)
    probabilities = np.ascontiguousarray(counts / totals)
    probabilities.setflags(write=False)  # every caller gets these same arrays
    sites, in_vivo = float(totals.sum()) / len(totals), assay.startswith(("ChIP", "CUT&"))
    return Motif(motif_id, name, probabilities, sites, in_vivo=in_vivo)
