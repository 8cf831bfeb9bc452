"""The frame of every figure on a page, by which the page's script offers to save it."""

from markupsafe import Markup


def drawing(
    image: Markup, name: str, *, narrow: Markup | None = None, matrix: str = "", note: str = ""
) -> Markup:
    """An ``svg`` or ``img`` that is saved under ``name``.

    Args:
        narrow: The same figure laid out for a phone, if shrinking would not do.
        matrix: The text of a MEME file to offer as well.
        note: A few words over the figure.
    """
    return Markup(
        '<div class="drawing{}" data-name="{}"{}><div class="tools"><span>{}</span></div>{}{}</div>'
    ).format(
        " two-widths" * bool(narrow),
        name,
        Markup(' data-matrix="{}"').format(matrix) if matrix else "",
        note,
        image,
        narrow or "",
    )
