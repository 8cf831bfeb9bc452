"""Writes scored pairs in the format asked for, and the report on chosen genes."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

import pandas as pd

from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.options import check_option
from cistrix.io.formats import LinkFormat
from cistrix.io.tables.links import ScoredPairs, write_links
from cistrix.io.text import FilePath, excerpt


class LinkOutput:
    """Where a command's scored pairs go. Options that would have no effect are refused at once."""

    def __init__(
        self,
        output: FilePath | None,
        format: LinkFormat,
        gene: str | Sequence[str],
        report: FilePath | None,
    ) -> None:
        check_option("format", format, LinkFormat)
        self._output, self._format, self._report = output, format, report
        self.genes = [gene] if isinstance(gene, str) else list(gene)
        if bool(self.genes) != (report is not None):
            remedy = "Give both, as in --gene MYC --report MYC.html"
            raise InputError("--report draws the links of each --gene", remedy=remedy)
        if output is None and format != "tsv":
            raise InputError("a format applies to an output file, and none is named")

    def check_genes(self, names: Iterable[str]) -> None:
        """Refuse a chosen gene that is not among these, before any work is done."""
        known = {name.casefold(): name for name in names} if self.genes else {}
        for gene in self.genes:
            if gene.casefold() not in known:
                close = [known[key] for key in get_close_matches(gene.casefold(), known)]
                remedy = f"The closest are {', '.join(close)}." if close else None
                raise InputError(f"no gene is called {excerpt(gene)}", remedy=remedy)

    def write(self, parts: Iterable[ScoredPairs], measure: str) -> None:
        """Pass through all the parts. ``measure`` is what the report calls their scores."""
        passing = self._with_report(parts, measure) if self.genes else parts
        if self._output is None:
            list(passing)
        else:
            write_links(passing, self._format, self._output)

    def _with_report(self, parts: Iterable[ScoredPairs], measure: str) -> Iterator[ScoredPairs]:
        from cistrix.report.links import gene_section, link_conclusions
        from cistrix.report.page import write_report

        wanted, found = [gene.casefold() for gene in self.genes], []
        for part in parts:
            found.append(part.links[part.links["gene"].str.casefold().isin(wanted)])
            yield part
        chosen = pd.concat(found)
        links = chosen[chosen["score"].notna() & (chosen["chrom1"] == chosen["chrom2"])]
        count(len(chosen) - len(links), "pairs not drawn: without a score, or between chromosomes")
        for gene in self.genes:
            if gene.casefold() not in set(links["gene"].str.casefold()):
                raise InputError(f"{excerpt(gene)} has no scored link to draw")
        starts = links.groupby(["gene", "chrom2", "start2"], sort=False)
        genes = [rows for _, rows in starts]
        sections = [gene_section(rows, measure) for rows in genes]
        assert self._report is not None
        write_report(self._report, "Links to genes", link_conclusions(genes, measure), sections)
