"""Numbers and lists as they stand in sentences."""

import math
from collections.abc import Sequence

from markupsafe import Markup, escape

R_MEANING = "An r of 1 follows the measured values exactly, and one of 0 not at all."


def format_p(log10_p: float) -> str:
    """A p-value from its logarithm, which may be far below the smallest float."""
    if log10_p > -3:
        return f"{10**log10_p:.2g}"
    exponent = math.floor(log10_p + 0.002)  # 9.96 would round to 10.0.
    return f"{10 ** (log10_p - exponent):.1f}e{exponent}"


def p_is(log10_p: float) -> Markup:
    """As in "p = 0.01", kept on one line."""
    return Markup('<span class="unbroken">p = {}</span>').format(format_p(log10_p))


def percent(share: float) -> str:
    """Small shares keep a decimal."""
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def counted(number: int, one: str, many: str = "") -> str:
    """As in "1 motif" and "1,200 motifs"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = 5) -> Markup:
    """As in "A, B and C", or "A, B and 7 more"."""
    parts = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    if len(parts) < 2:
        return escape(parts[0] if parts else "")
    return Markup("{} and {}").format(Markup(", ").join(parts[:-1]), parts[-1])


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def subheading(name: str, note: str) -> Markup:
    return Markup('<h3>{} <span class="faint">{}</span></h3>').format(name, note)


def sentence(template: str, *values: object) -> Markup:
    """Our own words, with values that stay text unless they are ``Markup``."""
    return Markup(template).format(*values)


def auroc_meaning(positive: str = "a bound sequence", negative: str = "an unbound one") -> str:
    return (
        f"An AUROC is the chance that {positive} scores above {negative}: 0.5 is guessing, and 1 "
        "is perfect."
    )
