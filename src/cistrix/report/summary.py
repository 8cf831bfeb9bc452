"""The first lines of the main report."""

from cistrix.binding.performance import Performance
from cistrix.dna.labelled import Labelled
from cistrix.motifs.discovery.results import Discovery
from cistrix.report.page import Block, Facts, Paragraph, Section
from cistrix.stats.metrics import auroc


def summary_section(
    data: Labelled, discovery: Discovery, performance: Performance, caveat: str | None = None
) -> Section:
    """Three figures: what went in, the first motif, and how well binding is predicted."""
    first = discovery.families[0]
    motif = "None", "of the motifs is significant"
    if first.significant:
        motif = first.motif.name, f"the first motif, in {first.support:.0%} of the peaks"
    score = "underpowered, cross-validated" if performance.cross_validated else "held-out"
    baseline = auroc(performance.labels, performance.baselines["best_motif"])
    facts = [
        (f"{data.labels.sum():,}", f"peaks, against a {data.background} background"),
        motif,
        (
            f"{auroc(performance.labels, performance.logits):.3f}",
            f"{score} AUROC; the best single motif has {baseline:.3f}",
        ),
    ]
    blocks: list[Block] = [Paragraph(caveat, warning=True)] if caveat else []
    by_length = auroc(data.labels, data.sequences.lengths)
    if (by_length := max(by_length, 1 - by_length)) > 0.55:
        text = f"Length alone tells the classes apart, at an AUROC of {by_length:.2f}. Use --crop."
        blocks.append(Paragraph(text, warning=True))
    return Section("Summary", [*blocks, Facts(facts)])
