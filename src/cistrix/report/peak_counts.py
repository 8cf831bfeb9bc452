"""The part of a report that explains why it names several numbers of peaks."""

from cistrix.dna.labelled import Labelled
from cistrix.motifs.discovery.results import Discovery
from cistrix.motifs.spacing.results import Spacings
from cistrix.report.page import Section
from cistrix.report.table import HtmlTable


def counts_section(
    data: Labelled,
    discovery: Discovery,
    *,
    given: int | None = None,
    tested: int = 0,
    cross_validated: bool = False,
    spacings: Spacings | None = None,
) -> Section:
    """Each number beside what it counts.

    Of the rows ``given``, the peaks of ``data`` were used. Some of these were kept for the model to
    be ``tested`` on, and the rest hold the unrelated ones that the motifs were measured in.
    """
    used, unrelated, rows = int(data.labels.sum()), discovery.unrelated, []
    if given is not None and given != used:
        rows.append(
            ("Given", given, "The rows of the input, with any that are unbound or dropped.")
        )
    rows.append(("Used", used, "All peaks of the analysis."))
    if tested:
        why = "Set aside first, and unseen by the motif search and tests, to score the model."
        if cross_validated:
            why = "Kept from the motifs, but too few to score the model, which is cross-validated."
        rows.append(("Test set", tested, why))
        rows.append(("Training set", used - tested, "The rest, in which motifs are looked for."))
    if unrelated != used - tested:
        why = "Of those, overlapping or nearly equal ones count once. Shares are of this number."
        rows.append(("Unrelated", unrelated, why))
    if discovery.held_out:
        why = "Of those, the ones hidden from the search, which give the motifs' p-values."
        rows.append(("Held out", discovery.held_out, why))
    if spacings is not None and spacings.primary is not None:
        why = "Unrelated peaks with a site of the main motif, even a weak one, for the spacings."
        rows.append(("With a site", spacings.anchors, why))
    return Section("Counts of peaks", [HtmlTable(["Peaks", "Number", "What they are"], rows)])
