"""Declarations of the tables that other tools write, and the choice of one for a table."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.io.tables.dialect import column_key
from cistrix.io.tables.table import ColumnNames, Table, named_roles
from cistrix.io.text import excerpt

Roles = Mapping[str, int]
"""The index of the column that has each role."""

_SAMPLE, _HEADINGS_SHOWN = 200, 12
_BASE = "base"
_NO_COLUMN = "none"
_NO_HEADING = re.compile(r"((v|x|col|column|unnamed|field)\d+)?")  # As R and pandas have it.


@dataclass(frozen=True, eq=False)
class Layout:
    """One kind of table. Its roles are whatever words its reader knows.

    Attributes:
        name: What messages and the docs call it.
        sign: How it is recognised, in words for the docs.
        needs: The roles that a table must have.
        names: For each role, the headings that mean it, spelled as `column_key` gives them.
        order: The role of each column by position, with "" for none. A position counts only
            where the header says nothing, and never against a name.
        leading: So many of those positions also hold under headings that name no role.
        anywhere: Roles that, if neither named nor placed, go to any column whose cells fit.
        marks: Headings that must all be there.
        widths: The numbers of columns that it may have, or None for any.
        cells: A pattern that most cells of a role must match, in any case. A column that does
            not loses the role, so the layout is ruled out if it needs that role.
        test: Any further condition on the table and the roles found.
        counts_from: The number of a chromosome's first base.
        rivals: The names of later layouts that this one does not rule out by fitting.
        expects: Further roles by which it is recognised, which --columns may take away.
        headings: What its first columns are called in results, if the file has no header.
        checked: What the declaration was checked against; empty if nothing.
    """

    name: str
    sign: str
    needs: tuple[str, ...]
    names: ColumnNames = field(default_factory=dict)
    order: tuple[str, ...] = ()
    leading: int = 0
    anywhere: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    widths: Container[int] | None = None
    cells: Mapping[str, str] = field(default_factory=dict)
    test: Callable[[Table, Roles], bool] | None = None
    counts_from: int = 0
    rivals: tuple[str, ...] = ()
    checked: str = ""
    expects: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()

    @property
    def roles(self) -> list[str]:
        return list(filter(None, dict.fromkeys([*self.needs, *self.order, *self.names])))


@dataclass(frozen=True)
class LayoutGroup:
    """The layouts of one kind of input, for the docs."""

    title: str
    layouts: Sequence[Layout]


@dataclass(frozen=True)
class Reading:
    """A layout as it applies to one table."""

    layout: Layout
    roles: Roles

    def option(self) -> str:
        """The value of --columns that asks for this reading."""
        columns = [f"{role}={self.roles[role] + 1}" for role in self.roles]
        return ",".join([*columns, f"{_BASE}={self.layout.counts_from}"])

    def headings(self, table: Table) -> list[str]:
        """What each column is called: by the header, or else by the layout or its number."""
        declared = {index: role for role, index in self.roles.items()}
        declared |= dict(enumerate(self.layout.headings))
        return [
            declared.get(index, f"column_{index + 1}")
            if says_nothing(table, index)
            else (table.header or [])[index].removeprefix("#")
            for index in range(len(table.columns))
        ]

    def report(self, table: Table) -> None:
        """Name the layout on standard error and in the job's record."""
        ledger.layout(table.path, self.layout.name, self.option())


def header_names(layouts: Sequence[Layout]) -> dict[str, list[str]]:
    """All the headings of some layouts, by which `stream_table` tells a header from a row."""
    names: dict[str, list[str]] = {}
    for layout in layouts:
        for role, keys in [*layout.names.items(), *((mark, [mark]) for mark in layout.marks)]:
            names.setdefault(role, []).extend(keys)
    return names


def parse_columns(text: str) -> dict[str, str]:
    """Split a value of --columns, such as 'chrom=2,start=Begin,base=1', by role."""
    given: dict[str, str] = {}
    for part in text.split(","):
        role, _, column = (word.strip() for word in part.partition("="))
        role = role.lower()
        if not role or not column or role in given:
            raise InputError(
                f"--columns cannot be read at {excerpt(part)}",
                remedy="Give each role once, with a column's number or name: chrom=2,start=3,end=4",
            )
        given[role] = column
    if given.get(_BASE, "0") not in ("0", "1"):
        raise InputError(f"in --columns, {_BASE} is the first base's number: 0 or 1")
    return given


def choose_layout(
    table: Table, layouts: Sequence[Layout], columns: str | None = None
) -> Reading | None:
    """Return the reading of the first layout that fits, or None. Two readings are refused.

    Args:
        table: The first batch of rows.
        layouts: The particular ones before the general ones.
        columns: The value of --columns. If it gives all that some layout needs, the last such
            layout supplies only other headings and the base. Otherwise it amends the one that fits.
    """
    given = parse_columns(columns) if columns else {}
    base = given.pop(_BASE, None)
    known = list(dict.fromkeys(role for layout in reversed(layouts) for role in layout.roles))
    if unknown := [role for role in given if role not in known]:
        raise InputError(
            f"--columns has no role {excerpt(unknown[0])}",
            remedy=f"The roles are {', '.join(known)}; {_BASE}=1 counts from 1.",
        )
    stated = {role: column_index(table, name) for role, name in given.items() if name != _NO_COLUMN}
    whole = [layout for layout in layouts if set(layout.needs) <= stated.keys()]
    if whole:
        layout = replace(whole[-1], name="the columns given")
        others = {role: keys for role, keys in layout.names.items() if role not in given}
        named = _named(table, replace(layout, names=others))
        reading: Reading | None = Reading(layout, named)
    else:
        reading = _recognise(table, layouts)
    if reading is None or not columns:
        return reading
    layout = replace(reading.layout, counts_from=int(base or reading.layout.counts_from))
    kept = {
        role: index
        for role, index in reading.roles.items()
        if role not in given and (index not in stated.values() or role in layout.needs)
    }
    if lost := [role for role in layout.needs if role not in kept | stated]:
        raise InputError(f"--columns leaves no column for {lost[0]}", path=table.path)
    return Reading(layout, _in_order(kept | stated))


def mostly(cells: Sequence[str], pattern: str) -> bool:
    """Whether at least half of the first cells match, so that a bad one is refused by its line."""
    sample = cells[:_SAMPLE]
    return 2 * sum(map(bool, map(re.compile(pattern, re.I).fullmatch, sample))) >= len(sample)


def says_nothing(table: Table, column: int) -> bool:
    """Whether a column has no heading, or only one that numbers it."""
    heading = column_key("".join((table.header or [])[column : column + 1]))
    if heading.isdecimal():
        return int(heading) in (column, column - 1)
    return _NO_HEADING.fullmatch(heading) is not None


def _recognise(table: Table, layouts: Sequence[Layout]) -> Reading | None:
    readings: list[Reading] = []
    for layout in layouts:
        if not readings or layout.name in readings[0].layout.rivals:
            readings += _readings(table, layout)
    if len({reading.option() for reading in readings}) > 1:
        shown = [f"as {_first_row(table, reading)}" for reading in readings[:2]]
        options = [f"--columns {reading.option()}" for reading in readings[:2]]
        raise table.error(
            0, f"this can be read {' or '.join(shown)}", f"Choose with {' or '.join(options)}"
        )
    return readings[0] if readings else None


def _readings(table: Table, layout: Layout) -> Iterator[Reading]:
    width = len(table.columns)
    keys = [column_key(name) for name in table.header or [""] * width]
    if not set(layout.marks) <= set(keys) or width not in (layout.widths or [width]):
        return
    roles = _named(table, layout)
    for index, role in enumerate(layout.order[:width]):
        silent = index < layout.leading or says_nothing(table, index)
        if role and silent and index not in roles.values() and _fits(table, layout, role, index):
            roles.setdefault(role, index)
    sought = [role for role in layout.anywhere if role not in roles]
    free = [index for index in range(width) if index not in roles.values()]
    places = [[index for index in free if _fits(table, layout, role, index)] for role in sought]
    for chosen in product(*places):
        found = _in_order(roles | dict(zip(sought, chosen, strict=True)))
        complete = {*layout.needs, *layout.expects} <= found.keys()
        if complete and (not layout.test or layout.test(table, found)):
            yield Reading(layout, found)


def _named(table: Table, layout: Layout) -> dict[str, int]:
    roles = named_roles(table.header or [], layout.names, table.path)
    return {role: index for role, index in roles.items() if _fits(table, layout, role, index)}


def _fits(table: Table, layout: Layout, role: str, index: int) -> bool:
    return role not in layout.cells or mostly(table.column(index), layout.cells[role])


def _in_order(roles: Roles) -> dict[str, int]:
    return dict(sorted(roles.items(), key=lambda item: item[1]))


def _first_row(table: Table, reading: Reading) -> str:
    needed = (role for role in reading.roles if role in reading.layout.needs)
    cells = (f"{role} {excerpt(table.columns[reading.roles[role]][0])}" for role in needed)
    return f"{reading.layout.name} ({', '.join(cells)})"


def column_index(table: Table, column: str, option: str = "--columns") -> int:
    """The index of a column that is given by its number, from 1, or by its heading."""
    width = len(table.columns)
    if re.fullmatch("[0-9]{1,9}", column) and 1 <= int(column) <= width:
        return int(column) - 1
    for spell in (str, column_key):
        headings = [spell(name) for name in table.header or []]
        if headings.count(spell(column)) == 1:
            return headings.index(spell(column))
    listed = ", ".join(map(excerpt, (table.header or [])[:_HEADINGS_SHOWN]))
    raise InputError(
        f"{option} names {excerpt(column)}, which is not one of the table's columns",
        path=table.path,
        remedy=f"Give a heading{f' ({listed})' if listed else ''}, or a number from 1 to {width}.",
    )
