"""Each family's effect in each condition, and the families that are independent."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.core.threads import serial_blas
from cistrix.datasets.conditions import ConditionData
from cistrix.motifs.differential.results import Differential
from cistrix.motifs.differential.site_strength import site_strength
from cistrix.motifs.differential.verdicts import LEVEL, FamilyVerdicts, judge_families
from cistrix.motifs.discovery.naming import with_names
from cistrix.motifs.discovery.results import DiscoveredMotif, Discovery
from cistrix.motifs.known.database import MotifDatabase
from cistrix.motifs.known.names import name_columns
from cistrix.stats.effects import held_out_share, marginal_effects
from cistrix.stats.joint_selection import cross_products, remove_nuisance

_ECHO = 0.5  # Of its effect, which independent families account for.
_DE_NOVO_COLUMNS = [
    *("motif_id", "motif_name", "family_name", "factors", "consensus", "p_value"),
    *("log10_p_value", "enrichment", "support", "background_support", "threshold"),
]


def compare_conditions(
    data: ConditionData, database: MotifDatabase, runtime: Runtime, *, de_novo: bool
) -> Differential:
    """Regress each condition on each family's sites, beside the nuisance terms."""
    catalogue = database.catalogue
    stage(f"Scanning {len(data.sequences):,} regions for {len(catalogue.names):,} families")
    families = [[database.motifs[m] for m in members] for members in catalogue.members]
    features, residuals = site_strength(families, data.sequences), data.responses.copy()
    training, screens = slice(data.training), list[NDArray[np.float64] | None]([None, None])
    if data.composition is not None:
        remove_nuisance(features, data.composition)
        remove_nuisance(residuals, data.composition)
        screens = [
            marginal_effects(features[rows], residuals[rows], data.composition.shape[1]).z
            for rows in (slice(None), training)
        ]
    remove_nuisance(features, data.nuisance)
    remove_nuisance(residuals, data.nuisance)
    names = pd.DataFrame(name_columns([members[0] for members in catalogue.members], database))
    dimers, terms = names["family_name"].str.contains("::").to_numpy(bool), data.nuisance.shape[1]
    overall = judge_families(marginal_effects(features, residuals, terms), dimers, screens[0])
    trained = judge_families(
        marginal_effects(features[training], residuals[training], terms), dimers, screens[1]
    )

    owners, signs, discovered = list[int](), list[int](), list[DiscoveredMotif]()
    if de_novo:
        from cistrix.motifs.differential.de_novo import search_conditions  # Slow to import.

        for at, sign, found in search_conditions(data, residuals, database.repeats, runtime):
            owners.append(at)
            signs.append(sign)
            motif_id = f"{'_'.join(data.conditions[at].split())}_{owners.count(at)}"
            motif = replace(found.motif, id=motif_id, e_value=max(10**found.log10_p, 1e-300))
            discovered.append(replace(found, motif=motif, variant_of=None))
    discovered = with_names(discovered, database)
    found_table = Discovery(discovered, [], 0, 0).table.reindex(columns=_DE_NOVO_COLUMNS)
    found_table.insert(0, "condition", np.array(data.conditions, object)[owners])
    found_table.insert(1, "direction", np.where(np.array(signs) > 0, "high", "low"))
    return Differential(
        _activities(data, names, overall, features),
        _explained(data, features, residuals, trained, discovered, de_novo=de_novo),
        found_table,
        discovered,
        {name: family[0] for name, family in zip(catalogue.names, families, strict=True)},
        data.kind,
        len(data.sequences),
    )


def _activities(
    data: ConditionData,
    names: pd.DataFrame,
    verdicts: FamilyVerdicts,
    features: NDArray[np.float32],
) -> pd.DataFrame:
    """For each condition, its independent families in the order of selection, then the others."""
    effects, q_values, selections = verdicts
    z = effects.z
    with serial_blas():  # The features are residuals, so the replicates need not be.
        slopes = features.T @ data.replicates / effects.products.gram.diagonal()[:, None].clip(1e-6)
    family_names, parts = np.append(names["family_name"].to_numpy(object), ""), []
    for at, (chosen, _, cause, borrowed) in enumerate(selections):
        own, rank = slopes[:, data.replicate_of == at], np.full(len(names), len(chosen))
        rank[chosen] = np.arange(len(chosen))
        echo = (q_values[:, at] <= LEVEL) & (borrowed > _ECHO)
        part = names.assign(
            effect=effects.slope[:, at],
            z=z[:, at],
            q_value=q_values[:, at],
            independent=rank < len(chosen),
            standard_error=effects.error[:, at],
            replicate_error=own.std(axis=1, ddof=1) / own.shape[1] ** 0.5 if own.size else np.nan,
            explained_by_family=family_names[np.where(echo, cause, -1)],
        )
        part.insert(0, "condition", data.conditions[at])
        parts.append(part.iloc[np.lexsort((-np.abs(z[:, at]), rank))])
    return pd.concat(parts, ignore_index=True)


def _explained(
    data: ConditionData,
    features: NDArray[np.float32],
    residuals: NDArray[np.float32],
    trained: FamilyVerdicts,
    discovered: list[DiscoveredMotif],
    *,
    de_novo: bool,
) -> pd.DataFrame:
    """Shares of each condition's variance, by families that the training regions alone chose."""
    known, terms = features.shape[1], data.nuisance.shape[1]
    training, held = slice(data.training), slice(data.training, None)
    selections, fitted = trained.selections, trained.effects.products
    if discovered:
        found = site_strength([[each.motif] for each in discovered], data.sequences)
        remove_nuisance(found, data.nuisance)
        features = np.hstack([features, found])
        fitted = cross_products(features[training], residuals[training])
    tested = cross_products(features[held], residuals[held])
    rows, new = len(residuals), [*range(known, features.shape[1])]
    left = residuals.var(axis=0, dtype=float) / data.responses.var(axis=0, dtype=float).clip(1e-12)
    left = np.minimum(left * (rows - 1) / max(rows - terms - 1, 1), 1)

    def shares(with_known: bool, others: list[int]) -> NDArray[np.float64]:
        chosen = [each.chosen * with_known + others for each in selections]
        with serial_blas():
            return left * [held_out_share(fitted, tested, *each) for each in enumerate(chosen)]

    return pd.DataFrame(
        {
            "condition": data.conditions,
            "explained": shares(True, new),
            "explained_by_known": shares(True, []),
            "explained_by_de_novo": shares(False, new) if de_novo else np.nan,
            "explained_by_nuisance": 1 - left,
            "held_out_regions": rows - data.training,
        }
    )
