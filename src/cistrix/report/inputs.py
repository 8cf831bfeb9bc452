"""The part of a report that says what went in and what was left out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cistrix.core.ledger import Ledger
from cistrix.dna.assemblies import name_assembly
from cistrix.dna.genome import Genome
from cistrix.dna.labelled import Labelled
from cistrix.report.page import Block, Paragraph, Section
from cistrix.report.table import HtmlTable

BACKGROUNDS = {
    "genomic": "windows of the genome, clear of the peaks and matched to them in length, GC, CpG "
    "and repeats",
    "shuffled": "dinucleotide shuffles of the peaks. Any real DNA differs from its shuffles, so "
    "scores are higher than against a genomic background",
    "promoter": "the promoters of other genes, matched to the chosen ones in GC and CpG",
    "given": "the sequences given as background",
    "labelled": "the rows labelled as unbound",
}


def length_range(lengths: NDArray[np.integer]) -> str:
    """As in "101 bp" and "50 to 200 bp"."""
    low, high = lengths.min(), lengths.max()
    return f"{low:,} bp" if low == high else f"{low:,} to {high:,} bp"


def inputs_section(
    ledger: Ledger,
    data: Labelled | None = None,
    facts: Sequence[tuple[str, str]] = (),
    genome: Genome | None = None,
) -> Section:
    """The files read, the sequences used, any further ``facts``, and all that was dropped."""
    rows = [("Files", ", ".join(path.name for path in ledger.inputs))] if ledger.inputs else []
    if data is not None:
        lengths, gc, bound = data.sequences.lengths, data.sequences.gc(), data.labels
        for title, members in (("Peaks", bound), ("Background", ~bound)):
            if members.any():
                size = length_range(lengths[members])
                text = f"{members.sum():,} sequences of {size}, {gc[members].mean():.0%} GC"
                rows.append((title, text))
        if not bound.all():
            rows.append(("Kind of background", BACKGROUNDS[data.background]))
    rows += facts
    if genome is not None and (assembly := name_assembly(genome.lengths)):
        rows.append(("Assembly of the genome", assembly))
    blocks: list[Block] = [HtmlTable(["What", "Details"], rows)] if rows else []
    if ledger.counts:
        blocks.append(HtmlTable(["Dropped or changed", "Count"], list(ledger.counts.items())))
    else:
        blocks.append(Paragraph("Nothing was dropped or changed."))
    return Section("Input", [*blocks, *map(Paragraph, ledger.notices)])
