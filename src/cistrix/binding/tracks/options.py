"""Options of `track`."""

from dataclasses import dataclass
from typing import Annotated

from cistrix.core.options import Options, Range


@dataclass(frozen=True, kw_only=True)
class TrackOptions(Options):
    """What a track shows, and how finely."""

    step: Annotated[int, Range(1)] = 25
    """The width of a bin. Each is scored in the model's window around its middle."""
    importance: bool = False
    """Give each base the log-odds or quantity lost when it is replaced. Slow: for peaks or loci."""
