"""A matrix of cells by peaks, summed over groups of cells a block at a time."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.dna.measurements import Measurements
from cistrix.io.cell_matrices import open_cells
from cistrix.io.rows import InputRows, read_rows
from cistrix.io.tables.cells import MISSING
from cistrix.io.tables.dialect import column_key
from cistrix.io.tables.measurements import MOST_CONDITIONS, NUMBERED_CLUSTERS
from cistrix.io.tables.region_strings import WITH_COLON, WITHOUT_COLON
from cistrix.io.tables.samples import CONDITION_HEADINGS, natural_order
from cistrix.io.tables.table import read_table
from cistrix.io.text import FilePath, excerpt, source_path

if TYPE_CHECKING:
    import pandas as pd

_LINES_AT_ONCE = 1024  # Cells or peaks.
_DENSE_AT_ONCE = 2**23
_BARCODE = ["barcode", "barcodes", "cell", "cellid", "cellname"]


def read_single_cell(
    source: Any, cell_table: "FilePath | pd.DataFrame | None", by: str | None, columns: str | None
) -> tuple[InputRows, Measurements]:
    """The peaks, and their counts in each group of the column `by` of `cell_table` or `obs`."""
    import pandas as pd

    path = source_path(source)
    with open_cells(source) as (cells, features, counts):
        peaks, is_peak = _peaks(features, columns, path)
        if cell_table is not None:
            cells = _described_cells(cell_table, cells.index, by)
        by = _group_column(cells, by, path if cell_table is None else source_path(cell_table))
        groups = cells[by].convert_dtypes().astype("string")
        names = natural_order(groups.dropna().unique())
        if cells[by].dtype == "category":
            names = list(map(str, cells[by].cat.remove_unused_categories().cat.categories))
        if not 2 <= len(names) <= MOST_CONDITIONS:
            raise InputError(
                f"the column {by} gives {len(names):,} condition{'s' * (len(names) != 1)}",
                path=path,
                remedy=f"From 2 to {MOST_CONDITIONS} can be compared.",
            )
        group = pd.Index(names).get_indexer(pd.Index(groups))
        ledger.count(int((group < 0).sum()), f"cells left out: they have no {by}")
        sizes = zip(names, np.bincount(group[group >= 0]), strict=True)
        ledger.notice(f"Cells by {by}: {', '.join(f'{name} ({n:,})' for name, n in sizes)}.")
        stage("Summing the cells")
        sums = _sums(counts, group, len(names), path)
    return peaks, Measurements("counts", names, sums[is_peak], names)


def _peaks(
    features: "pd.DataFrame", columns: str | None, path: Path | None
) -> tuple[InputRows, NDArray[np.bool_]]:
    """The features that are named after a region, or else all, placed by their columns."""
    names = features.index.astype(str)
    is_peak = np.asarray(names.str.fullmatch(f"(?:{WITH_COLON})|(?:{WITHOUT_COLON})"), bool)
    is_peak = is_peak & names.str.contains(r"\d{3}$")  # IGHV3-30-2 is a gene.
    if is_peak.any() or features.columns.empty:
        features = names.to_frame(index=False, name="region")
    is_peak |= not is_peak.any()
    ledger.count(int((~is_peak).sum()), "features left out: they are not peaks")
    try:
        return read_rows(features[is_peak], columns), is_peak
    except InputError as error:
        remedy = "Give the ATAC matrix, whose features have names like chr1:100-200."
        cause = f"its features cannot be read as peaks: {error.cause}"
        raise InputError(cause, path=path, remedy=remedy) from None


def _described_cells(
    source: "FilePath | pd.DataFrame", barcodes: "pd.Index", by: str | None
) -> "pd.DataFrame":
    """The table's row for each barcode of the matrix, with missing values where it has none."""
    import pandas as pd

    table = read_table(
        source, {"name": _BARCODE, "condition": [*CONDITION_HEADINGS, column_key(by or "")]}
    )
    frame = pd.DataFrame(dict(enumerate(table.columns)))
    at = int(frame.isin(set(barcodes)).sum().argmax())
    rows = pd.Index(frame.pop(at))
    if not (known := rows.isin(barcodes)).any():
        raise InputError(
            f"none of its cells, such as {excerpt(rows[0])}, is in the matrix",
            path=table.path,
            remedy=f"There they are called like {excerpt(str(barcodes[0]))}.",
        )
    if (again := known & rows.duplicated()).any():
        raise table.error(row := int(again.argmax()), f"{excerpt(rows[row])} is listed twice")
    ledger.count(int((~known).sum()), "cells of the table left out: they are not in the matrix")
    frame = frame.mask(frame.map(str.lower).isin(MISSING)).set_axis(rows)[known]
    headings = table.header or [str(each + 1) for each in range(len(table.columns))]
    return frame.set_axis(headings[:at] + headings[at + 1 :], axis="columns").reindex(barcodes)


def _group_column(cells: "pd.DataFrame", by: str | None, path: Path | None) -> str:
    if cells.columns.tolist().count(by) == 1:
        return str(by)
    few = [str(name) for name, column in cells.items() if _could_group(column)]
    if by is None and len(few) == 1:
        return few[0]
    if not few:
        remedy = "Give --samples a table of barcodes and their clusters."
        raise InputError("no column groups the cells", path=path, remedy=remedy)
    raise InputError(
        "it is not clear which column groups the cells"
        if by is None
        else f"the cells have no single column {by}",
        path=path,
        remedy=f"Give --by one of: {', '.join(few)}.",
    )


def _could_group(column: "pd.Series") -> bool:
    """Whether it has a few different names, or a few whole numbers."""
    import pandas as pd

    values = column.dropna().drop_duplicates().astype(object)
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    most = MOST_CONDITIONS
    if column.dtype != "category" and numbers.notna().all():
        most = NUMBERED_CLUSTERS if (numbers == numbers.round()).all() else 0
    return 2 <= len(values) <= min(most, len(column) // 2)


def _sums(
    matrix: Any, group: NDArray[np.integer], groups: int, path: Path | None
) -> NDArray[np.float32]:
    from scipy.sparse import csr_matrix, issparse

    if matrix is None:
        raise InputError("the AnnData object has no matrix", path=path)
    (cells, peaks), known = matrix.shape, np.flatnonzero(group >= 0)
    members = csr_matrix((np.ones(len(known)), (group[known], known)), (groups, cells))
    layout, sums = getattr(matrix, "format", None), np.zeros((groups, peaks))
    step = _LINES_AT_ONCE if layout else max(1, _DENSE_AT_ONCE // peaks)
    for low in range(0, peaks if layout == "csc" else cells, step):
        part = slice(low, low + step)
        rows, columns = (slice(None), part) if layout == "csc" else (part, slice(None))
        block = matrix[rows, columns]
        if block.min() < 0:
            remedy = "Give counts, as X or as the layer 'counts', not scaled values."
            raise InputError("the matrix has negative values", path=path, remedy=remedy)
        total = members[:, rows] @ block
        sums[:, columns] += total.toarray() if issparse(total) else total
    return sums.T.astype(np.float32)
