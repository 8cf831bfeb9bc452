"""Which known motifs a motif resembles."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from cistrix.core.threads import map_threads, serial_blas
from cistrix.dna.motif import Motif
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.families import motif_similarity
from cistrix.motifs.known.options import MatchOptions
from cistrix.motifs.known.tomtom import Tomtom
from cistrix.stats.enrichment import benjamini_hochberg

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {
    "query": "str",
    "target_id": "str",
    "target_name": "str",
    "p_value": "float64",
    "q_value": "float64",
    "offset": "int64",
    "overlap": "int64",
    "strand": "str",
}


def match_table(
    queries: Sequence[Motif], database: MotifDatabase, options: MatchOptions
) -> "pd.DataFrame":
    """A row for each match of each query, the best first."""
    import pandas as pd

    targets = database.motifs
    tomtom = Tomtom([*targets, *database.null_motifs])

    def rows_of(query: Motif) -> list[tuple[object, ...]]:
        p_value, score, offset, overlap, reverse = tomtom.align(query)
        q_value = np.exp(benjamini_hochberg(np.log(p_value[: len(targets)])))
        kept = np.flatnonzero(q_value <= options.q_value)
        if options.min_similarity and len(kept):
            # Tomtom also rewards flat columns that lie over flat columns.
            similarity = motif_similarity(query, [targets[t] for t in kept])
            kept = kept[similarity >= options.min_similarity]
        return [
            (
                *(query.id, targets[t].id, targets[t].name, p_value[t], q_value[t]),
                *(offset[t], overlap[t], "-" if reverse[t] else "+"),
            )
            for t in kept[np.lexsort((-score[kept], p_value[kept]))][: options.top]
        ]

    with serial_blas():
        rows = chain.from_iterable(map_threads(rows_of, queries, "Comparing motifs"))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
