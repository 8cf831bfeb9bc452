"""``cistrix convert``."""

from cistrix.cli.parameters import MotifSource, OutputTable
from cistrix.io.motif_options import MotifFormat


def convert(
    motifs: MotifSource, /, *, format: MotifFormat = "meme", output: OutputTable = None
) -> None:
    """Write motifs in another format.

    Parameters
    ----------
    format
        The format to write. That of the input is told by its content.
    """
    from cistrix.io.motif_reader import load_motifs
    from cistrix.io.motif_writer import write_motifs
    from cistrix.io.output import refuse_overwriting

    refuse_overwriting([output], [motifs])
    write_motifs(load_motifs(motifs), output, format)
