"""Options of the main job."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What ``run`` lets one choose; each step has more options as a command of its own."""

    database: str = "jaspar"
    """Known motifs for names and enrichment: a motif file, jaspar, jaspar:fungi and so on."""
    method: Literal["ensemble", "cnn", "simclr", "editclr", "supclr"] = "ensemble"
    """The kind of binding model."""
