"""Options of `explain`."""

from dataclasses import dataclass
from typing import Annotated

from cistrix.core.options import Options, Range
from cistrix.motifs.known.options import DEFAULT_DATABASE


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(Options):
    """What an explanation shows."""

    database: str = DEFAULT_DATABASE
    """Known motifs: a motif file, jaspar, jaspar:fungi and so on; auto takes the model's own."""
    logos: Annotated[int, Range(0, 1000)] = 20
    """Draw this many sequences in the report, those with the highest predictions."""
