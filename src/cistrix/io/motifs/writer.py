"""Write motifs to a file."""

from collections.abc import Iterable

from cistrix.core.ledger import count
from cistrix.core.options import check_option
from cistrix.dna.motif import Motif
from cistrix.io.formats import MotifFormat
from cistrix.io.motif_text import HOMER_P_VALUE, motif_text
from cistrix.io.output import open_output
from cistrix.io.text import FilePath


def write_motifs(
    motifs: Iterable[Motif], path: FilePath | None, format: MotifFormat = "meme"
) -> None:
    """Write motifs, in their order.

    Spaces in an ID or a name become underscores, since these formats split titles at spaces.
    Thresholds and E-values are kept by `meme` and `homer` alone.

    Args:
        motifs: The motifs.
        path: The file to write, or None for standard output.
        format: `meme`, `jaspar`, `homer` or `transfac`.
    """
    check_option("format", format, MotifFormat)
    motifs = list(motifs)
    if format == "homer":
        lacking = sum(motif.threshold is None for motif in motifs)
        count(lacking, f"motifs have no threshold, and get the score of p = {HOMER_P_VALUE:g}")
    elif format != "meme":
        having = sum((motif.threshold, motif.e_value) != (None, None) for motif in motifs)
        count(having, f"motifs lose their threshold or E-value: {format} has no place for them")
    with open_output(path) as stream:
        stream.write(motif_text(motifs, format))
