"""What a notebook shows for each kind of result: the opening of its report."""

from functools import singledispatch

from cistrix.binding.contrastive.similarity import PairStatistics
from cistrix.binding.explain.explanation import Explanation
from cistrix.binding.occupancy.results import Occupancy
from cistrix.binding.performance import Performance
from cistrix.dna.motif import Motif, MotifList
from cistrix.motifs.differential.results import Differential
from cistrix.motifs.discovery.results import DiscoveredMotif, Discovery
from cistrix.pairs.evaluation import PairEvaluation
from cistrix.report.differential import differential_conclusions, heat_map_section
from cistrix.report.explanation import bases_section, explanation_conclusions, likeliest
from cistrix.report.logo import motif_logo
from cistrix.report.motifs import evidence_of, logos_over_match, motif_conclusions, motif_section
from cistrix.report.occupancy import occupancy_conclusions, ranking_section
from cistrix.report.page import Block, Figures, Section, fragment
from cistrix.report.pairs import pair_conclusions, scores_section
from cistrix.report.performance import performance_conclusions, performance_section
from cistrix.report.similarity import similarity_conclusions, similarity_section
from cistrix.report.wording import counted

_LOGOS, _SEQUENCES = 24, 3


@singledispatch
def notebook_html(result: object) -> str:
    """HTML that needs no script."""
    raise NotImplementedError(type(result))


def _alone(block: Block) -> str:
    return fragment(None, [Section("", [block])])


@notebook_html.register
def _(motif: Motif) -> str:
    return _alone(motif_logo(motif, pixels=600, height=60))


@notebook_html.register
def _(motifs: MotifList) -> str:
    caption = counted(len(motifs), "motif") + f"; the first {_LOGOS} are shown" * (
        len(motifs) > _LOGOS
    )
    return _alone(Figures([motif_logo(motif) for motif in motifs[:_LOGOS]], caption))


@notebook_html.register
def _(found: DiscoveredMotif) -> str:
    return _alone(Figures([logos_over_match(found)], evidence_of(found)))


@notebook_html.register
def _(discovery: Discovery) -> str:
    return fragment(motif_conclusions(discovery), [motif_section(discovery)])


@notebook_html.register
def _(performance: Performance) -> str:
    return fragment(performance_conclusions(performance), [performance_section(performance)])


@notebook_html.register
def _(result: Occupancy) -> str:
    return fragment(occupancy_conclusions(result), [ranking_section(result)])


@notebook_html.register
def _(result: Differential) -> str:
    return fragment(differential_conclusions(result), [heat_map_section(result)])


@notebook_html.register
def _(result: Explanation) -> str:
    shown = likeliest(result, result.namer, _SEQUENCES)
    conclusions = explanation_conclusions(result, shown, "cistrix.plot_importance draws any other.")
    return fragment(
        conclusions, [bases_section(result, shown, counted(len(result.sequences), "sequence"))]
    )


@notebook_html.register
def _(result: PairEvaluation) -> str:
    return fragment(pair_conclusions(result), [scores_section(result)])


@notebook_html.register
def _(statistics: PairStatistics) -> str:
    return fragment(similarity_conclusions(statistics), [similarity_section(statistics)])
