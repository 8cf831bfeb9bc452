"""What the report of `run` says of its parts together."""

from cistrix.binding.explain.named_sites import SiteNamer
from cistrix.binding.performance import Performance
from cistrix.dna.labelled import Labelled
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.known.enrich import EnrichedMotifs
from cistrix.motifs.spacing.results import Spacings
from cistrix.report.enrichment import enrichment_conclusions
from cistrix.report.motifs import motif_conclusions, title_of
from cistrix.report.page import Conclusions
from cistrix.report.performance import performance_conclusions
from cistrix.report.spacing import spacing_conclusions


def run_conclusions(
    data: Labelled,
    discovery: Discovery,
    known: EnrichedMotifs,
    spacings: Spacings,
    performance: Performance,
    factor: str | None,
) -> Conclusions:
    """The motifs, the known families beyond them, the best spacing and the model's score."""
    motifs = discovery.findings
    conclusions = (
        motif_conclusions(discovery, factor)
        + enrichment_conclusions(known, [each.family_name for each in motifs])
        + spacing_conclusions(spacings)
        + performance_conclusions(performance)
    )
    if not data.against_shuffles:
        return conclusions
    if motifs:
        caution = (
            "The background is the peaks themselves, shuffled. Any real DNA differs from its "
            "shuffles, so the AUROC is higher than it would be against the genome."
        )
        return conclusions + Conclusions(cautions=[caution])
    warning = (
        "No motif was found beyond those of any real DNA. The AUROC may show no more than that "
        "these sequences are real and their shuffles are not. A background from --genome is fairer."
    )
    return conclusions + Conclusions(warnings=[warning])


def reported_families(discovery: Discovery, known: EnrichedMotifs) -> SiteNamer:
    """Names sites after the families that the report has shown to be there, found ones first."""
    found, chosen = discovery.findings, known.table.query("independent")
    return SiteNamer(
        [each.motif for each in found] + [known.motifs[at] for at in chosen.index],
        [*map(title_of, found), *chosen["family_name"]],
        [1.2 if each.family_name else 1 for each in found] + [1.1] * len(chosen),
    )
