"""The table of variants: each model's change, and the motif families behind it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.scale import OutputScale
from cistrix.binding.variants.alleles import AlleleCheck, Edit, Haplotypes
from cistrix.binding.variants.largest import SHOWN, ScoredVariant
from cistrix.binding.variants.motif_changes import MOST_FAMILIES, MotifChanges, SiteChange
from cistrix.binding.variants.scoring import EditScorer, EditScores
from cistrix.core.progress import track
from cistrix.dna.genome import Genome
from cistrix.dna.variants import Variants

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 2048
_LONGEST_WITHOUT_MODEL = 50
_SITE_COLUMNS = {
    "family_name": "string",
    "motif_id": "string",
    "site_pos": "Int64",
    "site_strand": "string",
    "ref_score": "float64",
    "alt_score": "float64",
}


class EffectTables:
    """Scores a stream of variants with models, by the start of their headings, or motifs alone."""

    def __init__(
        self, judges: Mapping[str, EditScorer] | MotifChanges, genome: Genome, path: Path | None
    ) -> None:
        self._judges, self._genome = judges, genome
        self.scorers = {} if isinstance(judges, MotifChanges) else judges
        scorers = self.scorers.values()
        longest = min((s.model.window // 2 for s in scorers), default=_LONGEST_WITHOUT_MODEL)
        self._check = AlleleCheck(genome, longest, max((s.reach for s in scorers), default=0), path)
        self._rows_at_once = min([_MOST_ROWS, *(scorer.rows_at_once for scorer in scorers)])
        self.largest: dict[str, list[ScoredVariant]] = {prefix: [] for prefix in self.scorers}
        """Each model's largest changes so far, the largest first."""
        self.scored = 0
        """How many variants those were chosen from."""

    def tables(self, variants: Iterable[Variants]) -> Iterator["pd.DataFrame"]:
        """Yield the variants' rows in batches, of which there is at least one."""
        batches = (
            batch[low : low + self._rows_at_once]
            for batch in variants
            for low in range(0, len(batch), self._rows_at_once)
        )
        # Each table waits for the next, so that a short file is refused before any of it is shown.
        table = self._table(next(batches, Variants([], np.empty(0, np.int64), [], [], [], [])))
        for batch in track(batches, "Scoring variants"):
            following = self._table(batch)
            yield table
            table = following
        self._check.finish()
        yield table

    def _table(self, batch: Variants) -> "pd.DataFrame":
        import pandas as pd

        status, by_row = self._check.check(batch)
        rows, edits = list(by_row), list(by_row.values())
        self.scored += len(rows)
        swapped = np.array(status, object)[rows] == "swapped"
        scored: dict[str, Any] = {}
        if isinstance(motifs := self._judges, MotifChanges):
            sites = motifs.strongest(Haplotypes.of(edits, self._genome, motifs.widest))
            scored = _name_columns(sites, swapped) | _site_columns(sites, swapped, edits)
        for prefix, scorer in self.scorers.items():
            scores = scorer.score(edits)
            columns = _model_columns(scores, swapped, scorer.model.scale)
            columns |= _site_columns(scores.sites, swapped, edits)
            scored |= {prefix + name: cells for name, cells in columns.items()}
            self._keep_largest(prefix, batch, by_row, swapped, scores)
        given = {name: getattr(batch, name) for name in ("chrom", "pos", "id", "ref", "alt")}
        table = pd.DataFrame({**given, "status": status}).join(pd.DataFrame(scored, index=rows))
        carried: dict[str, list[Any]] = {}
        for name, cells in batch.carried:
            while name in table.columns or name in carried:
                name = f"input_{name}"
            carried[name] = cells
        return table.join(pd.DataFrame(carried)) if carried else table

    def _keep_largest(
        self,
        prefix: str,
        batch: Variants,
        edits: dict[int, Edit],
        swapped: NDArray[np.bool_],
        scores: EditScores,
    ) -> None:
        kept, rows, changes = self.largest[prefix], list(edits), _changes(scores, swapped)
        for i in np.argsort(-np.abs(changes), kind="stable")[:SHOWN].tolist():
            row = rows[i]
            place = f"{batch.chrom[row]}:{batch.pos[row]}"
            given = batch.id[row], place, batch.ref[row], batch.alt[row], bool(swapped[i])
            found = float(changes[i]), float(scores.percentile[i]), scores.sites[i]
            kept.append(ScoredVariant(*given, edits[row], *found))
        self.largest[prefix] = sorted(kept, key=lambda variant: -abs(variant.change))[:SHOWN]


def _changes(scores: EditScores, swapped: NDArray[np.bool_]) -> NDArray[np.float64]:
    """From REF to ALT, whichever the genome has."""
    return np.where(swapped, scores.own - scores.other, scores.other - scores.own)


def _model_columns(
    scores: EditScores, swapped: NDArray[np.bool_], scale: OutputScale
) -> dict[str, Any]:
    own, other = scale.predictions(scores.own), scale.predictions(scores.other)
    return {
        f"genome_{scale.column}": own,
        f"other_{scale.column}": other,
        scale.change_column: _changes(scores, swapped),
        "percentile": scores.percentile,
        **_name_columns(scores.sites, swapped),
        f"ref_{scale.column}": np.where(swapped, other, own),
        f"alt_{scale.column}": np.where(swapped, own, other),
    }


def _name_columns(sites: list[list[SiteChange]], swapped: NDArray[np.bool_]) -> dict[str, Any]:
    import pandas as pd

    def names(alleles: NDArray[np.bool_]) -> Any:
        cells = [
            ",".join(site.motif.name or site.motif.id for site in listed if site.allele == allele)
            for listed, allele in zip(sites, alleles.tolist(), strict=True)
        ]
        return pd.array(cells, "string")

    return {"motifs_gained": names(~swapped), "motifs_lost": names(swapped)}


def _site_columns(
    sites: list[list[SiteChange]], swapped: NDArray[np.bool_], edits: list[Edit]
) -> dict[str, Any]:
    import pandas as pd

    columns = {}
    for rank in range(MOST_FAMILIES):
        cells = np.full((len(_SITE_COLUMNS), len(sites)), None, object)
        for i in (i for i, listed in enumerate(sites) if len(listed) > rank):
            site = sites[i][rank]
            place = site.position(edits[i]), site.strand
            scores = site.scores[::-1] if swapped[i] else site.scores
            cells[:, i] = site.family_name, site.motif.id, *place, *scores
        for (name, kind), column in zip(_SITE_COLUMNS.items(), cells, strict=True):
            columns[f"{name}_{rank + 1}"] = pd.Series(column).astype(kind).array
    return columns
