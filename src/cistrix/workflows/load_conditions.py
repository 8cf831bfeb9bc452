"""Reads whatever `differential` is given into regions and their measurements."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.datasets.common_regions import common_regions
from cistrix.dna.genome import Genome
from cistrix.dna.measurements import Measurements
from cistrix.dna.regions import Regions
from cistrix.dna.sequences import Sequences
from cistrix.io.cell_matrices import is_single_cell
from cistrix.io.rows import InputRows, SequenceSource, read_rows
from cistrix.io.single_cell import read_single_cell
from cistrix.io.tables.measurements import read_measurements
from cistrix.io.tables.samples import before_first_dot, conditions_of, read_sample_sheet
from cistrix.io.text import FilePath
from cistrix.motifs.differential.options import DifferentialOptions

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

ConditionSource: TypeAlias = Union[
    FilePath, "pd.DataFrame", "AnnData", Sequence[FilePath], Mapping[str, SequenceSource]
]
"""One table or matrix of cells; or peak files; or any peaks by the name of their condition."""


def load_conditions(
    source: ConditionSource,
    samples: "FilePath | pd.DataFrame | None",
    genome: Genome | None,
    options: DifferentialOptions,
    runtime: Runtime,
) -> tuple[InputRows, Measurements]:
    """The regions or sequences, and a row of measurements for each."""
    given: Any = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if is_single_cell(given):
        return read_single_cell(given, samples, options.by, options.columns)
    sheet = None if samples is None else read_sample_sheet(samples, options.by)
    if isinstance(given, list | tuple | Mapping):
        return _several(given, sheet, genome, options, runtime)
    rows = read_rows(given, options.columns, keep_cells=True)
    if rows.cells is None:
        raise InputError(
            "these sequences are one condition, and there is nothing to compare them with",
            path=rows.path,
            remedy="Give a file for each condition. For one set of peaks, use cistrix enrich.",
        )
    measured = read_measurements(rows.cells, options.by, sheet)
    return InputRows(rows.path, rows.content, places=rows.places), measured


def _several(
    sources: Sequence[FilePath] | Mapping[str, SequenceSource],
    sheet: Mapping[str, str] | None,
    genome: Genome | None,
    options: DifferentialOptions,
    runtime: Runtime,
) -> tuple[InputRows, Measurements]:
    if options.by is not None and sheet is None:
        raise InputError("--by would have no effect, since each file is a condition")
    if isinstance(sources, Mapping):
        names, files = list(map(str, sources)), list(sources.values())
        conditions: Sequence[str | None] = names
    elif all(isinstance(each, str | os.PathLike) for each in sources):
        names, files = [os.path.basename(each) for each in sources], list(sources)  # noqa: PTH119
        conditions = list(map(before_first_dot, names))
    else:
        raise InputError("peaks in memory need names", remedy="Give a dictionary by condition.")
    if sheet is not None:
        conditions = conditions_of(names, sheet)
        ledger.count(conditions.count(None), "files left out: not in the sample sheet")
    used = [at for at, condition in enumerate(conditions) if condition]
    named = [str(conditions[at]) for at in used]
    if len(set(named)) < 2:
        raise InputError(
            f"there is {'one' if named else 'no'} condition, and nothing to compare",
            remedy="Give two or more. A file's condition is its name up to the first dot.",
        )
    if any(is_single_cell(each) for each in files):
        raise InputError("a matrix of cells must be given alone")
    contents = [read_rows(files[at], options.columns).content for at in used]
    stage(f"The conditions are {', '.join(dict.fromkeys(named))}, from {len(used)} sets of peaks")
    regions = [each for each in contents if isinstance(each, Regions)]
    sequences = [each for each in contents if isinstance(each, Sequences)]
    if regions and sequences:
        raise InputError("some files hold regions and others sequences", remedy="Give one kind.")
    if regions:
        merged, marks = common_regions(regions, genome, options.width, runtime.rng("merging"))
        return InputRows(None, merged), Measurements(
            "peaks", [names[at] for at in used], marks, named
        )
    distinct = list(dict.fromkeys(named))
    owner = np.repeat([distinct.index(name) for name in named], [len(each) for each in sequences])
    marks = (owner[:, None] == np.arange(len(distinct))).astype(np.float32)
    rows = InputRows(None, Sequences.concatenate(sequences))
    return rows, Measurements("clusters", distinct, marks, distinct)
