"""The one way in which options are checked: by the annotations of their fields."""

import math
from dataclasses import MISSING, dataclass, fields
from typing import Any, Literal, get_args, get_origin

from cistrix.core.errors import InputError


@dataclass(frozen=True)
class Range:
    """The values that a number may take, as in ``Annotated[int, Range(1, 100)]``."""

    low: float
    high: float = math.inf
    open_below: bool = False
    """Whether ``low`` itself is excluded."""

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.open_below and value == self.low)

    def __str__(self) -> str:
        if self.open_below:
            return f"above {self.low:,} and at most {self.high:,}"
        if self.high == math.inf:
            return f"at least {self.low:,}"
        return f"from {self.low:,} to {self.high:,}"


SHARE = Range(0, 1, open_below=True)
"""A share or a probability that may not be zero."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """Options shared by a function and its command. A field ``max_peaks`` is ``--max-peaks``.

    Each field is checked against the ``Literal`` or ``Range`` in its annotation. A subclass
    extends ``__post_init__`` only for rules that involve several fields. ``None`` means not
    given, and so stands for the default.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            if getattr(self, field.name) is None and field.default is not MISSING:
                object.__setattr__(self, field.name, field.default)
            check_option(field.name, getattr(self, field.name), field.type)

    def changed(self) -> list[str]:
        """The names of the fields that differ from their defaults."""
        return [f.name for f in fields(self) if _differs(getattr(self, f.name), f.default)]


def _differs(value: Any, default: Any) -> bool:
    """A default of None is compared by identity, since the value may be an array."""
    return value is not None if default is None else bool(value != default)


def flag(name: str) -> str:
    """How the command line spells a field."""
    return "--" + name.replace("_", "-")


def check_option(name: str, value: Any, annotation: Any) -> None:
    """Refuse a value outside the annotation's choices or range. ``None`` means not given."""
    if value is None:
        return
    if get_origin(annotation) is Literal:
        if value not in (choices := get_args(annotation)):
            raise InputError(f"{flag(name)} must be one of {', '.join(choices)}, not {value!r}")
    elif isinstance(annotation, Range):
        if value not in annotation:
            raise InputError(f"{flag(name)} must be {annotation}, not {value}")
    else:
        for part in get_args(annotation):
            check_option(name, value, part)
