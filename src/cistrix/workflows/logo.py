"""`logo`: motifs as a figure."""

from pathlib import Path

from cistrix.core.errors import InputError
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.text import FilePath
from cistrix.report.figures import save_logos
from cistrix.workflows.job import file_job

MOST_MOTIFS = 100


def logo(motifs: MotifSource, *, output: FilePath, reverse_complement: bool = False) -> None:
    """Draw the logos of some motifs in one figure, with axes and text that can be edited.

    Args:
        motifs: At most 100 motifs, as for `load_motifs`.
        output: A PDF, SVG or PNG file, by its ending.
        reverse_complement: Draw the other strand.
    """
    with file_job(locals()):
        chosen = load_motifs(motifs)
        if not 0 < len(chosen) <= MOST_MOTIFS:
            raise InputError(
                f"a figure holds 1 to {MOST_MOTIFS} logos, and there are {len(chosen):,} motifs",
                remedy="Choose some by ID or name, as in jaspar:GATA1,TAL1 or FILE:GATA1,TAL1.",
            )
        turned = [motif.reverse_complement() if reverse_complement else motif for motif in chosen]
        save_logos(turned, [Path(output)])
