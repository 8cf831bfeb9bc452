"""A sample sheet: which condition each sample belongs to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.progress import stage
from cistrix.io.tables.cells import MISSING
from cistrix.io.tables.dialect import column_key
from cistrix.io.tables.table import read_table
from cistrix.io.text import FilePath, excerpt

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE = ["sample", "sampleid", "samplename", "samples", "library", "run", "id", "name", "file"]
CONDITION_HEADINGS = ["condition", "group", "celltype", "cluster", "treatment", "tissue", "stage"]
_NO_CONDITION = re.compile(r"(bio|tech)?rep(licate)?s?|batch|lane|sizefactor|libsize")


def read_sample_sheet(source: "FilePath | pd.DataFrame", by: str | None) -> dict[str, str]:
    """Each sample's condition, from the column `by` or else the only one that can be meant."""
    table = read_table(
        source, {"name": _SAMPLE, "condition": [*CONDITION_HEADINGS, column_key(by or "")]}
    )
    headings = table.header or [str(at + 1) for at in range(len(table.columns))]
    sample = table.roles.get("name", 0)
    keys = {at: column_key(name) for at, name in enumerate(headings) if at != sample}
    if by is None:
        varied = [at for at in keys if len(set(table.column(at))) > 1] or list(keys)
        chosen = [at for at in varied if keys[at] in CONDITION_HEADINGS]
        chosen = chosen or [at for at in varied if not _NO_CONDITION.fullmatch(keys[at])]
    else:
        chosen = [at for at in keys if keys[at] == column_key(by)]
    if len(chosen) != 1:
        raise InputError(
            f"the sample sheet has no single column {'of conditions' if by is None else by}",
            path=table.path,
            remedy=f"Give --by one of: {', '.join(headings[at] for at in keys)}."
            if keys
            else "It needs a column of samples and a column of conditions.",
        )
    sheet: dict[str, str] = {}
    for row, (name, condition) in enumerate(
        zip(table.column(sample), table.column(chosen[0]), strict=True)
    ):
        if sheet.setdefault(name, condition) != condition:
            raise table.error(row, f"the sample {excerpt(name)} has two conditions")
    known = {name: each for name, each in sheet.items() if each.lower() not in MISSING}
    count(len(sheet) - len(known), "samples left out: the sample sheet gives them no condition")
    listed = ", ".join(dict.fromkeys(known.values()))
    stage(f"The conditions are those of the sample sheet's column {headings[chosen[0]]}: {listed}")
    return known


def conditions_of(columns: Sequence[str], sheet: Mapping[str, str]) -> list[str | None]:
    """Each column's condition, or None. A column may be a sample's file, as in featureCounts."""
    found: list[str | None] = [None] * len(columns)
    for sample, condition in sheet.items():
        own = [at for at, name in enumerate(columns) if name == sample]
        for spelling in (column_key, lambda name: column_key(before_first_dot(name))):
            own = own or [
                at for at, name in enumerate(columns) if spelling(name) == column_key(sample)
            ]
        if not own:
            raise InputError(
                f"the sample sheet names {excerpt(sample)}, which is not among the samples",
                remedy=f"They are {', '.join(columns[:12])}{', ...' * (len(columns) > 12)}.",
            )
        for at in own:
            found[at] = condition
    if not any(found):
        raise InputError("the sample sheet gives no sample a condition")
    return found


def before_first_dot(path: str) -> str:
    """The name of a file without its folder and endings."""
    return PurePosixPath(path).name.lstrip(".").partition(".")[0]


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted so that cluster 2 comes before cluster 10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(12), name), name))
