"""The JASPAR CORE collections that pyjaspar ships (CC BY 4.0), parsed once and cached."""

import re
import sqlite3
import warnings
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
    from pyjaspar import jaspardb

    database = jaspardb(release=RELEASE)
    with closing(database.conn), warnings.catch_warnings(action="ignore"):
        found = database.fetch_motif_by_id(motif_id)
    return [] if found is None else [_motif(*_entry(found))]


@cache
def _collection(group: str) -> tuple[Motif, ...]:
    entries = cached_json("jaspar", f"{RELEASE}-{group}-2", lambda: _fetch(group))
    return tuple(_motif(*entry) for entry in entries)


def _fetch(group: str) -> list[Any]:
    """pyjaspar reads the motifs one by one, and without these indexes a whole table for each."""
    from pyjaspar import jaspardb

    database = jaspardb(release=RELEASE)
    with closing(database.conn) as stored, closing(sqlite3.connect(":memory:")) as database.conn:
        stored.backup(database.conn)
        for table in ("ANNOTATION", "PROTEIN", "SPECIES"):
            database.conn.execute(f"CREATE INDEX by_{table} ON MATRIX_{table} (ID)")
        database.conn.execute("CREATE INDEX by_base ON MATRIX (BASE_ID COLLATE NOCASE)")
        found = database.fetch_motifs(collection="CORE", tax_group=group)
    return sorted(map(_entry, found))


def _entry(found: Any) -> tuple[str, str, list[list[float]], str]:
    rows = [found.counts[base] for base in "ACGT"]
    return found.matrix_id, found.name, rows, found.data_type or ""


def _motif(motif_id: str, name: str, rows: list[list[float]], assay: str) -> Motif:
    counts = np.array(rows).T
    totals = counts.sum(axis=1, keepdims=True)
    probabilities = np.ascontiguousarray(counts / totals)
    probabilities.setflags(write=False)  # every caller gets these same arrays
    sites, in_vivo = float(totals.sum()) / len(totals), assay.startswith(("ChIP", "CUT&"))
    return Motif(motif_id, name, probabilities, sites, in_vivo=in_vivo)
