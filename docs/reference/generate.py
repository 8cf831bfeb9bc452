"""Writes commands.md, python.md and layouts.md from the code. Run it with `make docs`."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import docstring_parser
from cyclopts import App

import cistrix
from cistrix.cli.app import build_app
from cistrix.core.options import Options
from cistrix.io.tables.gene_lists import GENE_LIST
from cistrix.io.tables.layouts import Layout, LayoutGroup
from cistrix.io.tables.pair_layouts import PAIR_LAYOUTS
from cistrix.io.tables.row_layouts import ROW_LAYOUTS
from cistrix.io.tables.variant_layouts import VARIANT_LAYOUTS

GENERATED = "<!-- Generated from the code by `make docs`. -->"
SHARED = {"Windows and background", "Runtime"}
LAYOUT_GROUPS = [LayoutGroup("Peaks", (*ROW_LAYOUTS, GENE_LIST)), VARIANT_LAYOUTS, PAIR_LAYOUTS]


def plain(text: str | None) -> str:
    """A docstring as one line of Markdown."""
    return " ".join(re.sub(r":\w+:", "", text or "").replace("``", "`").split())


def table(columns: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows]
    head = [" | ".join(columns), " | ".join(["---"] * len(columns))]
    return "\n".join(f"| {line} |" for line in [*head, *lines]) if lines else ""


def shown(default: Any) -> str:
    return "" if default in (None, inspect.Parameter.empty, Path("-")) else f"`{default}`"


def commands(app: App, path: str = "cistrix") -> Iterator[tuple[str, App]]:
    for name in (name for name in app if not name.startswith("-")):
        if app[name].default_command is None:
            yield from commands(app[name], f"{path} {name}")
        else:
            yield f"{path} {name}", app[name]


def options_table(arguments: Iterable[Any]) -> str:
    def row(argument: Any) -> tuple[str, str, str]:
        default = argument.field_info.default
        names = argument.negatives if default is True else argument.parameter.name
        meaning = ("Do not do this: " if default is True else "") + plain(argument.parameter.help)
        if choices := argument.get_choices():
            meaning += f" One of {', '.join(choices)}."
        default = (
            "required" if argument.required else "" if isinstance(default, bool) else shown(default)
        )
        return ", ".join(f"`{name}`" for name in names), default, meaning

    return table(["Argument", "Default", "Meaning"], map(row, arguments))


def commands_page() -> Iterator[str]:
    yield from ("# Commands", GENERATED)
    yield "What they read is in [inputs](inputs.md), and what they write in [outputs](outputs.md)."
    shared: dict[str, dict[str, Any]] = {}
    for name, app in commands(build_app()):
        own, groups = [], {}
        for argument in app.assemble_argument_collection(parse_docstring=True):
            titles = SHARED & {getattr(group, "name", group) for group in argument.parameter.group}
            if argument.show and titles:
                title = titles.pop()
                groups[title] = None
                shared.setdefault(title, {})[argument.name] = argument
            elif argument.show:
                own.append(argument)
        yield from (f"## {name}", plain(docstring_parser.parse(app.help).short_description))
        yield options_table(own)
        if groups:
            links = (f"[{t.lower()}](#{t.lower().replace(' ', '-')})" for t in groups)
            yield f"It also takes the options under {' and '.join(links)}."
    for title, arguments in shared.items():
        yield from (f"## {title}", options_table(arguments.values()))


def call(name: str, function: Any) -> str:
    """The signature without types, and with options classes left at their defaults."""
    parts = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = parameter.default
        value = f"{type(default).__name__}()" if isinstance(default, Options) else repr(default)
        value = "..." if len(value) > 25 else value
        if parameter.name != "self":
            parts.append(parameter.name + ("" if default is parameter.empty else f"={value}"))
    return f"{name}({', '.join(parts)})"


def function_entry(name: str, function: Any) -> Iterator[str]:
    doc = docstring_parser.parse(function.__doc__)
    yield f"```text\n{textwrap.fill(call(name, function), 96, subsequent_indent='    ')}\n```"
    yield plain(doc.description)
    yield table(
        ["Parameter", "Meaning"], ((f"`{p.arg_name}`", plain(p.description)) for p in doc.params)
    )
    if doc.returns:
        result = inspect.signature(function).return_annotation
        kind = re.sub(r"\b(\w+\.)+|'", "", inspect.formatannotation(result)).partition("[tuple")[0]
        yield f"Returns `{kind}`. {plain(doc.returns.description)}"


def class_entry(kind: type) -> Iterator[str]:
    yield plain(docstring_parser.parse(inspect.getdoc(kind)).description)
    own = [base for base in reversed(kind.__mro__) if base.__module__.startswith("cistrix")]
    meanings = {
        parameter.arg_name: plain(parameter.description)
        for base in own
        for parameter in docstring_parser.parse_from_object(base).params
    }
    if issubclass(kind, Options):
        rows = [
            (
                f"`{f.name}`",
                "" if isinstance(f.default, Options) else shown(f.default),
                meanings[f.name],
            )
            for f in fields(kind)
        ]
        yield table(["Field", "Default", "Meaning"], rows)
        return
    for base in own:
        for name, member in vars(base).items():
            if not name.startswith("_") and name not in meanings and member.__doc__:
                summary = docstring_parser.parse(inspect.getdoc(getattr(kind, name)))
                result = summary.returns.description if summary.returns else ""
                text = f"{summary.short_description} {result}"
                if isinstance(member, property | cached_property):
                    meanings[name] = plain(text)
                elif inspect.isroutine(getattr(kind, name)):
                    meanings[call(name, getattr(kind, name))] = plain(text)
    yield table(["Member", "Meaning"], ((f"`{name}`", text) for name, text in meanings.items()))


def python_page() -> Iterator[str]:
    yield from ("# Python names", GENERATED)
    yield "Only these names are public. [Using Python](../how-to/python.md) shows them together."
    members = {name: getattr(cistrix, name) for name in sorted(cistrix.__all__)}
    classes = {name: member for name, member in members.items() if isinstance(member, type)}
    yield "## Functions"
    for name in (name for name in members if name not in classes):
        yield from (f"### {name}", *function_entry(name, members[name]))
    for title, options in (("Options", True), ("Results and data", False)):
        yield f"## {title}"
        for name, kind in classes.items():
            if issubclass(kind, Options) == options:
                yield from (f"### {name}", *class_entry(kind))


def layout_columns(layout: Layout) -> str:
    """Each role with its position, or else with its first heading."""

    def place(role: str) -> str:
        if role in layout.order:
            return f" {layout.order.index(role) + 1}"
        heading = layout.names.get(role, [role])[0]
        return "" if heading == role else f" `{heading}`"

    return ", ".join(role + place(role) for role in layout.roles)


def layouts_page() -> Iterator[str]:
    yield from ("# Layouts", GENERATED)
    yield (
        "A table is read by the first layout of its kind that fits. Headings are matched regardless"
        " of case and punctuation. [Inputs](inputs.md) has the rules, and `--columns` for any other"
        " table."
    )
    rows = [
        (
            *(group.title, layout.name, layout.sign, layout_columns(layout)),
            *(str(layout.counts_from), layout.checked or "Not checked"),
        )
        for group in LAYOUT_GROUPS
        for layout in group.layouts
    ]
    headings = ["Input", "Layout", "Recognised by", "Columns", "First base", "Checked against"]
    yield table(headings, rows)


def pages() -> dict[str, str]:
    parts = {
        "commands.md": commands_page(),
        "python.md": python_page(),
        "layouts.md": layouts_page(),
    }
    return {name: "\n\n".join(filter(None, page)) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
