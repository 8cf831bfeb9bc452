"""The heat map of families by conditions, for the report, a file and a notebook."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cistrix.motifs.differential.results import Differential
from cistrix.report.figures import LETTER, draw_logo_column
from cistrix.report.names import shortened

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

FAMILIES = 30
_FEWEST = 10  # Shown if none is independent.
_ROW, _LOGO = 0.25, 1.7  # Inches.


def heat_map_table(result: Differential, families: int = FAMILIES) -> "pd.DataFrame":
    """The z-scores that are shown, with like rows and like columns side by side.

    Every condition's first independent family of each sign comes before any one's second.
    """
    table = result.activities
    chosen = table[table["independent"]]
    turn = chosen.groupby(["condition", chosen["z"] > 0]).cumcount()
    ranked = chosen.iloc[np.lexsort((-chosen["z"].abs(), turn))]
    if chosen.empty:
        ranked, families = table.iloc[np.argsort(-table["z"].abs())], min(families, _FEWEST)
    z = table.pivot(index="family_name", columns="condition", values="z")
    z = z.loc[ranked["family_name"].unique()[:families], result.conditions["condition"]]
    if z.shape[1] == 1:
        return z.sort_values(z.columns[0], ascending=False)
    columns = _leaves(z.to_numpy().T)
    columns = columns[:: 1 if columns[0] < columns[-1] else -1]
    rows = _leaves(z.to_numpy())
    first, last = z.to_numpy()[np.ix_(rows[[0, -1]], columns)].argmax(axis=1)
    return z.iloc[rows[:: 1 if first <= last else -1], columns]


def heat_map_size(z: "pd.DataFrame", *, logos: bool = True) -> tuple[float, float]:
    """The inches that a figure of this table needs."""
    rows, columns = (max(len(shortened(name)) for name in names) for names in z.axes)
    width = LETTER * rows + _cell(z, logos) * z.shape[1] + _LOGO * logos + 1.1
    return width, _ROW * max(len(z), 5) + 0.8 * LETTER * columns + 0.7


def draw_heat_map(
    result: Differential, z: "pd.DataFrame", axes: "Axes", *, logos: bool = True
) -> None:
    """Cells coloured by z, a dot where a family is independent, and each family's logo."""
    rows, columns = z.shape
    reach = max(float(np.quantile(z.abs(), 0.98)), 5)
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = axes.pcolormesh(
        *edges, z, cmap="RdBu_r", vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.5
    )
    marked = result.activities.query("independent and family_name in @z.index")
    axes.scatter(
        z.columns.get_indexer(marked["condition"]),
        z.index.get_indexer(marked["family_name"]),
        s=9,
        c=np.where(marked["z"].abs() > 0.55 * reach, "white", "black").tolist(),
        linewidths=0,
    )
    logo = logos * _LOGO / _cell(z, logos)
    if logos:
        motifs = [result.logos[name] for name in z.index]
        draw_logo_column(motifs, columns - 0.5 + 0.04 * logo, 0.96 * logo, axes)
    axes.set(xlim=(-0.5, columns - 0.5 + logo), ylim=(rows - 0.5, -0.5))
    axes.xaxis.tick_top()
    slant: dict[str, Any] = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    if max(map(len, z.columns)) <= 2:
        slant = {}
    axes.set_xticks(range(columns), map(shortened, z.columns), parse_math=False, **slant)
    axes.set_yticks(range(rows), map(shortened, z.index), parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    height = min(1, 6 / rows)
    scale = axes.inset_axes((1.02, 1 - height, 0.12 / (_cell(z, logos) * (logo + columns)), height))
    bar = axes.figure.colorbar(mesh, cax=scale, label="z-score  (\u2022 independent)")
    bar.outline.set_linewidth(0)
    if bar.solids is not None:  # Vectors, without hairlines between them.
        bar.solids.set(rasterized=False, edgecolor="face")


def _cell(z: "pd.DataFrame", logos: bool) -> float:
    """Inches. A map without logos is for a phone, and narrower."""
    return float(np.clip((2.4 if logos else 1.6) / z.shape[1], 0.22 if logos else 0.17, 0.45))


def _leaves(profiles: NDArray[np.float64]) -> NDArray[np.integer]:
    """The order of average linkage on the cosine, turned so that neighbours are most alike."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(profiles) < 3:
        return np.arange(len(profiles))
    directions = profiles / np.linalg.norm(profiles, axis=1, keepdims=True).clip(1e-9)
    return leaves_list(linkage(directions, "average", optimal_ordering=True))
