"""Reads variants from VCF or from a table, one row for each ALT allele."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.io.table_reader import Table, frame_table, stream_table
from cistrix.io.table_values import coordinates
from cistrix.io.text import TextFile, excerpt, open_text

if TYPE_CHECKING:
    import pandas as pd

VariantSource: TypeAlias = Union[str, "PathLike[str]", "pd.DataFrame"]

_COLUMNS = {
    "chrom": ("chrom", "chr", "chromosome", "contig", "seqnames", "chrname"),
    "pos": ("pos", "position", "bp", "basepairlocation"),
    "id": ("id", "rsid", "variantid", "snp", "snpid", "variant", "name"),
    "ref": ("ref", "refallele", "reference", "referenceallele"),
    "alt": ("alt", "altallele", "alternate", "alternative", "alternateallele", "alternativeallele"),
}
_VCF_ORDER = {role: index for index, role in enumerate(_COLUMNS)}
_PLAIN_ORDER = {"chrom": 0, "pos": 1, "ref": 2, "alt": 3, "id": 4}
_VCF_HEADER = re.compile(r"^#CHROM[\t ]+POS[\t ]+ID[\t ]+REF[\t ]+ALT\b", re.I | re.M)
_BASES = re.compile(r"[ACGTN]+|-", re.I)
_ALLELE = re.compile(
    r"[A-Z.]+|[-*]|<.*>|[^\[\]]*[\[\]].*", re.I
)  # With VCF's symbols and breakends.
_BATCH_ROWS, _BATCH_CHARACTERS = 1 << 14, 1 << 22


@dataclass(frozen=True, eq=False)
class Variants:
    """Columns as the file has them. ``pos`` counts from 1, and a missing ID is a dot."""

    chrom: list[str]
    pos: NDArray[np.int64]
    id: list[str]
    ref: list[str]
    alt: list[str]

    def __len__(self) -> int:
        return len(self.pos)

    def __getitem__(self, rows: slice) -> "Variants":
        return Variants(
            self.chrom[rows], self.pos[rows], self.id[rows], self.ref[rows], self.alt[rows]
        )


def stream_variants(source: VariantSource) -> Iterator[Variants]:
    """Yield the variants in batches, in their order. A VCF without records yields none."""
    if not isinstance(source, str | PathLike):
        yield from _table_variants([frame_table(source, _COLUMNS)])
        return
    with ExitStack() as stack:
        try:
            text = stack.enter_context(open_text(source))
        except InputError:
            _refuse_bcf(Path(source))
            raise
        if _is_vcf(text.head):
            yield from (_variants(table, _VCF_ORDER) for table in _vcf_tables(text))
        else:
            yield from _table_variants(stream_table(text, _COLUMNS))


def _refuse_bcf(path: Path) -> None:
    start = b""
    with suppress(OSError, zlib.error):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(1 << 16)
            start = zlib.decompressobj(wbits=31).decompress(start, 4)
    if start.startswith((b"BCF\x02", b"BCF\x04")):
        remedy = "Convert it to VCF with bcftools view."
        raise InputError("this is BCF, which is not read", path=path, remedy=remedy) from None


def _is_vcf(head: str) -> bool:
    """A VCF that a spreadsheet saved with commas or semicolons is read as a table."""
    if _VCF_HEADER.search(head):
        return True
    return head.startswith("##fileformat=VCF") and "#CHROM" not in head.upper()


def _vcf_tables(text: TextFile) -> Iterator[Table]:
    """The first five cells of each record. The samples, which may be thousands, are never split."""
    header = _VCF_HEADER.search(text.head)
    above = text.head.count("\n", 0, header.start()) if header else 0
    records: list[list[str]] = []
    lines: list[int] = []
    size = 0
    for number, line in islice(enumerate(text, 1), above, None):
        if line.startswith(("#", '"#')) or not line.strip():
            continue
        cells = line.split("\t" if "\t" in line else None, 5)[:5]
        if len(cells) < 5:
            raise InputError(
                f"the record has {len(cells)} of the five columns CHROM, POS, ID, REF and ALT",
                path=text.path,
                line=number,
            )
        records.append([cell.strip().strip('"') for cell in cells])
        lines.append(number)
        size += sum(map(len, cells))
        if len(records) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield _table(text.path, records, lines)
            records, lines, size = [], [], 0
    if records:
        yield _table(text.path, records, lines)


def _table(path: Path, records: list[list[str]], lines: list[int]) -> Table:
    return Table(path, None, [list(column) for column in zip(*records, strict=True)], lines, {})


def _table_variants(tables: Iterable[Table]) -> Iterator[Variants]:
    tables = iter(tables)
    first = next(tables)
    roles = _roles(first)
    return (_variants(table, roles) for table in chain([first], tables))


def _roles(table: Table) -> dict[str, int]:
    remedy = "Give a VCF, or a table with the columns chrom, pos (counted from 1), ref and alt."
    if table.header is not None:
        for role in ("chrom", "pos", "ref", "alt"):
            if role not in table.roles:
                raise InputError(f"no column is called {role}", path=table.path, remedy=remedy)
        return table.roles
    for order in (_PLAIN_ORDER, _VCF_ORDER):
        references = table.column(order["ref"])
        if 2 * sum(_BASES.fullmatch(cell) is not None for cell in references) > len(table):
            return order
    row = " ".join(column[0] for column in table.columns)
    raise table.error(0, f"{excerpt(row)} is not a variant", remedy)


def _variants(table: Table, roles: dict[str, int]) -> Variants:
    chrom, ref, alt = (table.column(roles[role]) for role in ("chrom", "ref", "alt"))
    ids = table.column(roles["id"]) if "id" in roles else [""] * len(table)
    if not all(chrom):
        raise table.error(chrom.index(""), "the chromosome is missing")
    positions = coordinates(table, roles["pos"], "position")
    for cell in dict.fromkeys(ref):
        _check_alleles(table, ref, cell, [cell], "REF")
    alleles = {cell: [allele.strip() for allele in re.split("[,/]", cell)] for cell in alt}
    for cell, several in alleles.items():
        _check_alleles(table, alt, cell, several, "ALT")
    rows = [row for row, cell in enumerate(alt) for _ in alleles[cell]]
    return Variants(
        [chrom[row] for row in rows],
        positions[rows],
        [ids[row] or "." for row in rows],
        [ref[row] for row in rows],
        [allele for cell in alt for allele in alleles[cell]],
    )


def _check_alleles(
    table: Table, column: list[str], cell: str, alleles: list[str], what: str
) -> None:
    if not cell:
        raise table.error(column.index(cell), f"{what} is missing")
    if cell.upper() == "TRUE":
        raise table.error(
            column.index(cell),
            f"{what} is {cell}, which is what R makes of a column of T",
            'Read the alleles with colClasses = "character", and write the table again.',
        )
    if not all(map(_ALLELE.fullmatch, alleles)):
        raise table.error(column.index(cell), f"{what} is {excerpt(cell)}, which is not an allele")
