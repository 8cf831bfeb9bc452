"""The reports' figures on the caller's matplotlib axes, or in a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cistrix.binding.explain.explanation import Explanation
from cistrix.binding.performance import Performance
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.io.motifs.reader import MotifSource, load_motif
from cistrix.io.tables.cells import numbers
from cistrix.io.tables.dialect import column_key
from cistrix.io.tables.table import read_table
from cistrix.io.text import FilePath, excerpt
from cistrix.motifs.differential.results import Differential
from cistrix.motifs.discovery.results import Discovery
from cistrix.report.charts import fit_margins, saved_figure
from cistrix.report.explanation import explained_bases
from cistrix.report.figures import logo_size, titled_logo
from cistrix.report.heat_map import FAMILIES, draw_heat_map, heat_map_size, heat_map_table
from cistrix.report.importance import importance_scale
from cistrix.report.motifs import positions_panel
from cistrix.report.panel import draw_panel
from cistrix.report.performance import ROC_SIZE, draw_roc
from cistrix.report.predictions import PREDICTIONS_SIZE, draw_predictions
from cistrix.stats.correlation import pearson
from cistrix.workflows.job import file_job

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_PIXELS_AN_INCH = 72  # Since the page's text has as many pixels as a figure's has points.
_PREDICTED = {
    "prediction_change": "Predicted change",
    "log_odds_change": "Predicted change in log-odds",
    "prediction": "Prediction",
    "probability": "Probability of binding",
}


def plot_logo(
    motif: MotifSource, axes: "Axes | None" = None, *, output: FilePath | None = None
) -> "Axes":
    """Draw a motif's logo, with position `i` of the motif at x = `i`, from 1.

    Args:
        motif: A `Motif`, a `(width, 4)` array, or a name such as `"jaspar:HNF4A"`.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.

    Returns:
        The axes.
    """
    with file_job(locals()):
        panel = titled_logo(load_motif(motif))
        return _plot(partial(draw_panel, panel), logo_size([panel]), axes, output)


def plot_positions(
    discovery: Discovery,
    axes: "Axes | None" = None,
    *,
    output: FilePath | None = None,
    rank: int = 1,
) -> "Axes":
    """Draw how far a motif's sites lie from the summits or start sites.

    Args:
        discovery: What `discover` returned, or the `discovery` of `run`.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.
        rank: Which motif, from 1, as in `motifs.tsv`.

    Returns:
        The axes.
    """
    with file_job(locals()):
        if not 1 <= rank <= len(discovery.families):
            raise InputError(f"rank must be from 1 to {len(discovery.families)}, not {rank}")
        panel = positions_panel(discovery.families[rank - 1], discovery)
        return _plot(partial(draw_panel, panel), (3, 2), axes, output)


def plot_roc(
    performance: Performance, axes: "Axes | None" = None, *, output: FilePath | None = None
) -> "Axes":
    """Draw the ROC curves of a binding model and its baselines.

    Args:
        performance: The `performance` of `run`.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.

    Returns:
        The axes.
    """
    with file_job(locals()):
        return _plot(partial(draw_roc, performance), ROC_SIZE, axes, output)


def plot_predictions(
    table: "FilePath | pd.DataFrame",
    axes: "Axes | None" = None,
    *,
    measured: str,
    predicted: str | None = None,
    output: FilePath | None = None,
) -> "Axes":
    """Draw predictions against measured values, with their Pearson r.

    Args:
        table: What `predict` or `variants` returned or wrote, or some of its rows.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        measured: The column of measurements, which those commands carry along from their input.
        predicted: The column of predictions; by default the model's, or that of its changes.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.

    Returns:
        The axes.
    """
    with file_job({"table": table, "output": output}):
        cells = read_table(table, {"measured": [column_key(measured)]})
        header = cells.header or []
        predicted = predicted or next((name for name in _PREDICTED if name in header), "prediction")
        for name in (measured, predicted):
            if name not in header:
                remedy = f"Name measured and predicted from: {', '.join(header)}."
                raise InputError(f"no column is called {name}", path=cells.path, remedy=remedy)
        values = np.array([numbers(cells, header.index(name)) for name in (measured, predicted)])
        known = np.isfinite(values).all(axis=0)
        if known.sum() < 2:
            cause = f"fewer than two rows have numbers in both {measured} and {predicted}"
            raise InputError(cause, path=cells.path)
        count(int((~known).sum()), "rows not drawn: a value is missing")
        values = values[:, known]
        titles = f"Measured {measured}", _PREDICTED.get(predicted, predicted)
        draw = partial(draw_predictions, values, titles, pearson(*values))
        return _plot(draw, PREDICTIONS_SIZE, axes, output)


def plot_importance(
    explanation: Explanation,
    axes: "Axes | None" = None,
    *,
    output: FilePath | None = None,
    sequence: int | str = 0,
    bases: slice = slice(None),
) -> "Axes":
    """Draw the importance of each base of a sequence, with the family's name over each site.

    Args:
        explanation: What `explain` returned.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.
        sequence: Its name, or its row from 0.
        bases: The part to draw, such as `slice(30, 70)`. Base `i` is at x = `i`, from 0.

    Returns:
        The axes.
    """
    with file_job({"output": output}):
        names = explanation.sequences.names.tolist()
        if sequence not in (names if isinstance(sequence, str) else range(len(names))):
            raise InputError(f"{excerpt(str(sequence))} is none of the {len(names):,} sequences")
        row = names.index(sequence) if isinstance(sequence, str) else sequence
        explained = explained_bases(explanation, row, explanation.namer)
        part = range(len(explained.codes))[bases]
        if not part or part.step != 1:
            raise InputError(f"bases must be a stretch of the {len(explained.codes):,} there are")
        size = min(max(0.1 * len(part), 3), 14), 1.9
        inches = size[0] - 0.7 if axes is None else axes.bbox.width / axes.figure.dpi
        scale = importance_scale(explained.importance[bases], explanation.scale, least=0.25)
        scale = scale._replace(title=f"importance\n({scale.title})")
        panel = explained.panel(part.start, part.stop, scale, _PIXELS_AN_INCH * inches / len(part))
        return _plot(partial(draw_panel, panel), size, axes, output)


def plot_activities(
    result: Differential,
    axes: "Axes | None" = None,
    *,
    output: FilePath | None = None,
    families: int = FAMILIES,
) -> "Axes":
    """Draw the clustered heat map of families by conditions, with logos.

    Args:
        result: What `differential` returned.
        axes: The matplotlib axes to draw on; without them, a figure of the right size is made.
        output: A PDF, SVG or PNG file for that new figure. Its text can be edited.
        families: The most independent families to show.

    Returns:
        The axes.
    """
    with file_job(locals()):
        if families < 1:
            raise InputError(f"families must be at least 1, not {families}")
        z = heat_map_table(result, families)
        return _plot(partial(draw_heat_map, result, z), heat_map_size(z), axes, output)


def _plot(
    draw: Callable[["Axes"], None],
    size: tuple[float, float],
    axes: "Axes | None",
    output: FilePath | None,
) -> "Axes":
    if output is not None:
        if axes is not None:
            raise InputError("give axes or an output", remedy="Save your own figure yourself.")
        with saved_figure(*size, [Path(output)]) as figure:
            draw(axes := figure.add_subplot())
            fit_margins(figure)
        return axes
    if axes is None:
        from matplotlib import pyplot  # Notebooks, and pyplot.show, show only its figures.

        axes = pyplot.figure(figsize=size, layout="tight").add_subplot()
    draw(axes)
    return axes
