"""The report: one HTML file that needs no network, and opens with its conclusions.

Strings are always shown as text. Only ``Markup``, which figures and logos are, goes in as HTML.
"""

import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from cistrix.core.atomic import atomic_file
from cistrix.core.version import VERSION
from cistrix.report.panel import GLYPHS
from cistrix.report.table import HtmlTable


@dataclass(frozen=True)
class Conclusions:
    """The plain sentences that open a report. Those of its parts are joined with ``+``."""

    found: Sequence[str] = ()
    evidence: Sequence[str] = ()
    cautions: Sequence[str] = ()
    """The limits of any such result."""
    warnings: Sequence[str] = ()
    """What is wrong with this one. These stand out."""

    def __add__(self, other: "Conclusions") -> "Conclusions":
        return Conclusions(*([*a, *b] for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Figures:
    """Figures side by side, over one caption."""

    images: Sequence[Markup]
    caption: str = ""


Block = Paragraph | HtmlTable | Figures | Markup


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@cache
def templates() -> Environment:
    """The templates, styles and scripts beside this file."""
    environment = Environment(
        loader=PackageLoader("cistrix.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["a"] = isinstance
    environment.globals.update(
        paragraph=Paragraph, table=HtmlTable, figures=Figures, glyphs=GLYPHS, version=VERSION
    )
    return environment


def _render(
    template: str, conclusions: Conclusions | None, sections: Sequence[Section], **texts: str
) -> str:
    blocks = [block for section in sections for block in section.blocks]
    widths = sorted({block.least for block in blocks if isinstance(block, HtmlTable)})
    page = templates().get_template(template)
    return page.render(conclusions=conclusions, sections=sections, table_widths=widths, **texts)


def write_report(
    path: str | os.PathLike[str],
    title: str,
    conclusions: Conclusions,
    sections: Sequence[Section],
    command: str = "",
) -> None:
    """Write the conclusions, the sections, and last the command that made them."""
    page = _render("page.html", conclusions, sections, title=title, command=command)
    with atomic_file(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def fragment(conclusions: Conclusions | None, sections: Sequence[Section]) -> str:
    """The same for a notebook: without scripts, and with styles that touch nothing around it."""
    return _render("fragment.html", conclusions, sections)
