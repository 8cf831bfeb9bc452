"""Checks that a user's letters are DNA."""

import re

from cistrix.dna.sequences import AMBIGUOUS

SPACES = b" \t\n"
_PLAIN = b"ACGTUNacgtun"
_AMBIGUOUS = (AMBIGUOUS + AMBIGUOUS.lower()).encode()
DNA = _PLAIN + _AMBIGUOUS
_FOREIGN = re.compile(f"[^{(DNA + SPACES).decode()}]")


def count_ambiguous(letters: bytes) -> int | None:
    """Count the ambiguity codes, or return None if anything is neither DNA nor white space."""
    odd = letters.translate(None, _PLAIN + SPACES)
    return None if odd.translate(None, _AMBIGUOUS) else len(odd)


def foreign_letter(text: str) -> str | None:
    """Describe the first character that is not DNA, as the cause for an InputError."""
    found = _FOREIGN.search(text)
    if found is None:
        return None
    letter = found.group()
    if letter in "-.":
        return f"{letter!r} is an alignment gap, not a DNA base"
    if letter.upper() in "EFILPQXZJO*":
        return f"{letter!r} is not a DNA base; this looks like protein or other text"
    return f"{letter!r} is not a DNA base"
