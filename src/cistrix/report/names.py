"""How every report shows a family and its factors."""

from collections.abc import Sequence

from markupsafe import Markup

from cistrix.report.wording import bold

_NAMES = 6


def name_cell(family_name: str | None, factors: Sequence[str], *notes: str) -> Markup:
    """The family in bold, over its factors, the likeliest first, and any notes."""
    return bold_over_faint(family_name or "No match", all_of(factors), *notes)


def all_of(names: Sequence[str]) -> Markup:
    """A list whose end is folded away, where a search still finds it."""
    comma = Markup(", ")
    if len(names) <= _NAMES + 1:
        return comma.join(names)
    return Markup("{}<details><summary>and {} more</summary>{}</details>").format(
        comma.join(names[:_NAMES]), len(names) - _NAMES, comma.join(names[_NAMES:])
    )


def bold_over_faint(first: str, *others: str) -> Markup:
    """One bold line over some faint ones."""
    faint = (Markup('<div class="faint">{}</div>').format(line) for line in others if line)
    return bold(first) + Markup().join(faint)


def shortened(name: str, most: int = 36) -> str:
    """For a figure, which has no room to wrap a name, and as SVG can hold no control character."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= most else name[: most - 1] + "\u2026"
