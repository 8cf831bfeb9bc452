"""What a user gave for one data set, read but not yet interpreted."""

from dataclasses import dataclass

from cistrix.core.memory import TO_HOLD, Footprint
from cistrix.dna.genes import Genes
from cistrix.dna.genome import Genome
from cistrix.dna.labelled import Labelled
from cistrix.dna.regions import Regions
from cistrix.io.rows import InputRows


@dataclass(frozen=True)
class PeakInputs:
    """The rows, and the files that --genome, --exclude, --background and --genes name."""

    rows: InputRows
    genome: Genome | None = None
    blacklist: Regions | None = None
    background: InputRows | None = None
    labelled: Labelled | None = None
    """The source itself, if it was given with its labels from Python."""
    genes: Genes | None = None
    footprint: Footprint = TO_HOLD
    """That of the job which they are for."""
