"""Matrices of cells by features, which stay on the disk: AnnData, and Cell Ranger's HDF5."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.io.text import open_binary, source_path

if TYPE_CHECKING:
    import pandas as pd

_GIVE = "Give an .h5ad file, or Cell Ranger's filtered_peak_bc_matrix.h5 or its multiome matrix."


class CellMatrix(NamedTuple):
    """What is known of the cells and of the features, by their names, and the counts."""

    cells: "pd.DataFrame"
    features: "pd.DataFrame"
    counts: Any


class _StoredSparse:
    """A compressed matrix in HDF5, sliced along its major axis.

    anndata has such a class, but several of its releases fail with a newer SciPy.
    """

    def __init__(self, group: Any, layout: str, shape: tuple[int, int]) -> None:
        self._group, self._pointers = group, group["indptr"][:]
        self.format, self.shape = layout, shape

    def __getitem__(self, index: tuple[slice, slice]) -> Any:
        from scipy.sparse import csr_matrix

        major = int(self.format == "csc")
        pointers = self._pointers[index[major].start : index[major].stop + 1]
        stored = (self._group[name][pointers[0] : pointers[-1]] for name in ("data", "indices"))
        shape = len(pointers) - 1, self.shape[1 - major]
        block = csr_matrix((*stored, pointers - pointers[0]), shape)
        return block.T if major else block


def is_single_cell(source: object) -> bool:
    """Whether this is an AnnData object, or a path whose name says that it holds cells."""
    if isinstance(source, str | PathLike):
        return Path(source).suffix.lower() in (".h5ad", ".h5") or _is_market(Path(source))
    return hasattr(source, "obs") and hasattr(source, "layers")


def _is_market(path: Path) -> bool:
    return ".mtx" in path.suffixes or any(path.glob("*.mtx*"))


@contextmanager
def open_cells(source: Any) -> Iterator[CellMatrix]:
    """Of AnnData, the counts are the layer of that name or else `X`."""
    if (path := source_path(source)) is None:
        yield CellMatrix(source.obs, source.var, source.layers.get("counts", source.X))
        return
    if _is_market(path):
        raise InputError("a matrix in Matrix Market format is not read", path=path, remedy=_GIVE)
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        remedy = "Install it with: pip install 'cistrix[single-cell]'"
        raise InputError("reading cells needs anndata", path=path, remedy=remedy) from None
    ledger.used(path)
    try:
        with open_binary(path) as stream, h5py.File(stream) as file:
            if "matrix" in file:
                yield _cell_ranger(file["matrix"])
                return
            counts = file["layers/counts" if "layers/counts" in file else "X"]
            if isinstance(counts, h5py.Group):
                layout, shape = counts.attrs["encoding-type"][:3], tuple(counts.attrs["shape"])
                counts = _StoredSparse(counts, layout, shape)
            yield CellMatrix(read_elem(file["obs"]), read_elem(file["var"]), counts)
    except (OSError, KeyError) as error:
        cause = f"this is not a whole matrix of cells by peaks: {error}"
        raise InputError(cause, path=path, remedy=_GIVE) from None


def _cell_ranger(group: Any) -> CellMatrix:
    """It stores features by cells in columns, which is cells by features in rows."""
    import pandas as pd

    cells, features = (
        pd.DataFrame(index=group[name].asstr()[:]) for name in ("barcodes", "features/name")
    )
    return CellMatrix(cells, features, _StoredSparse(group, "csr", (len(cells), len(features))))
