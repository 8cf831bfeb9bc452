"""The part of a report that maps the MAP-Elites archives."""

import base64
import json

import numpy as np
from markupsafe import Markup

from cistrix.dna.motif import Motif
from cistrix.io.motif_text import motif_text
from cistrix.motifs.discovery.archive import Archive
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.discovery.results import Discovery
from cistrix.report.charts import chart
from cistrix.report.drawing import drawing
from cistrix.report.logo import BITS, logo_panel
from cistrix.report.motifs import title_of
from cistrix.report.page import Block, Figures, Paragraph, Section, templates
from cistrix.report.panel import TEXT_STYLE, panels_svg
from cistrix.report.style import PALE
from cistrix.report.table import HtmlTable

_GRID = RECIPE.map.cells
_CELL, _LEFT, _TOP = 17, 52, 6
_SIDE = _GRID * _CELL
_SHADES = np.array([[237, 243, 250], [140, 184, 222], [31, 99, 173], [10, 35, 80]])
_LOGO_WIDTH, _LOGO_HEIGHT = 300, 80
_MOST_CELLS = 3000  # Which keeps the page small.
_LONG_RUN = 100  # Generations from which the course of a search is worth a chart.


def archive_section(discovery: Discovery) -> Section:
    """A heat map per round or subset. Pointing at a cell shows its logo, fitness and family."""
    cells = np.cumsum([len(run) for run in discovery.archives])
    archives = discovery.archives[: np.searchsorted(cells, _MOST_CELLS, "right")]
    labels = ["none of the reported motifs"]
    labels += [f"{rank}. {title_of(found)}" for rank, found in enumerate(discovery.families, 1)]
    mapped = set(np.concatenate([run.family for run in archives]).tolist()) - {0}
    width = archives[0].probabilities.shape[1]
    blank = Motif("elite", "elite", np.full((width, 4), 0.25))
    logo = panels_svg([(logo_panel(blank), _LOGO_WIDTH, _LOGO_HEIGHT)], "The chosen cell's motif")
    explorer = (templates().get_template("archive.html")).render(
        labels=labels,
        legend=sorted(mapped),
        runs=[run.name for run in archives],
        maps=[drawing(_heat_map(run), f"Archive of {run.name}") for run in archives],
        logo=drawing(logo, "elite", matrix=motif_text([blank])),
        frame=[_LOGO_WIDTH / width, _LOGO_HEIGHT, _LOGO_HEIGHT / BITS.high],
    )
    text = (
        "This last part shows how the motifs were found; no conclusion above needs it. Use it to "
        "see other versions of a motif, such as a looser or a longer one, and candidates that were "
        "not reported. The search (MAP-Elites) sorts its candidates into a map, by the two "
        "properties on the axes, and keeps the best of each cell. The darker a cell, the higher "
        "its fitness: the better its motif tells peaks from background. Cells are not tested."
    )
    if discovery.preset == "default" and len(archives) > 1:
        text += " Each round searches the peaks with the sites of earlier motifs erased."
    if len(archives) < len(cells):
        text += f" These are {len(archives)} of {len(cells)} maps; archive.safetensors has all."
    blocks: list[Block] = [Paragraph(text), Markup(explorer)]
    if len(archives[0].history) >= _LONG_RUN:
        blocks += [_courses(discovery.archives), _fitness_table(discovery)]
    if archives[0].compared:
        blocks.append(_comparison_table(discovery))
    return Section("Archive of the search", blocks)


def _shade(level: float) -> str:
    stops = np.linspace(0, 1, len(_SHADES))
    return "#" + "".join(f"{round(np.interp(level, stops, tone)):02x}" for tone in _SHADES.T)


def _corner(x: int, y: int) -> tuple[int, int]:
    return _LEFT + x * _CELL, _TOP + (_GRID - 1 - y) * _CELL


def _heat_map(run: Archive) -> Markup:
    """Each cell carries its elite as data; the script draws the logo."""
    low, high = run.fitness[-1], run.fitness[0]
    cells = [
        Markup(
            '<rect class="cell" x="{}" y="{}" width="{size}" height="{size}" fill="{}" '
            'data-fitness="{:.3f}" data-measures="{:.3g} {:.3g}" data-family="{}" data-motif="{}"/>'
        ).format(
            *_corner(*run.cells[i]),
            _shade((run.fitness[i] - low) / ((high - low) or 1)),
            run.fitness[i],
            *run.measures[i],
            run.family[i],
            base64.b64encode(np.round(255 * run.probabilities[i]).astype(np.uint8)).decode(),
            size=_CELL,
        )
        for i in range(len(run))
    ]
    marks = [
        Markup(
            '<g class="compared" transform="translate({} {})"><circle r="8" fill="#e07b00" '
            'stroke="#fff"/><text y="3.5" fill="#fff" font-weight="bold">{}</text></g>'
        ).format(*np.add(_corner(*placed.cell), _CELL / 2), number)
        for number, placed in reversed(list(enumerate(run.compared, 1)))
    ]
    return Markup(
        '<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" {style} tabindex="0" role="img" '
        'aria-label="Archive of {2}" data-descriptors="{3}">{4}'
        '<g pointer-events="none"><g class="chosen"></g>{5}</g></svg>'
    ).format(
        _LEFT + _SIDE + 72,
        _TOP + _SIDE + 40,
        run.name,
        json.dumps(run.descriptors),
        _axes(run) + Markup().join(cells),
        Markup().join(marks),
        style=TEXT_STYLE,
    )


def _axes(run: Archive) -> Markup:
    def text(x: float, y: float, content: str, anchor: str = "middle", turn: int = 0) -> Markup:
        return Markup(
            '<text transform="translate({:g} {:g}) rotate({})" text-anchor="{}">{}</text>'
        ).format(x, y, turn, anchor, content)

    bottom, key = _TOP + _SIDE, _LEFT + _SIDE + 12
    box = Markup('<rect x="{}" y="{:g}" width="{}" height="{:g}" fill="{}" stroke="{}"/>')
    parts = [
        box.format(_LEFT, _TOP, _SIDE, _SIDE, "#fff", PALE),
        text(_LEFT + _SIDE / 2, bottom + 34, run.descriptors[0]),
        text(12, _TOP + _SIDE / 2, run.descriptors[1], turn=-90),
        text(key + 28, _TOP + _SIDE / 2, "fitness", turn=-90),
        text(key + 16, _TOP + 9, f"{run.fitness[0]:.4g}", "start"),
        text(key + 16, bottom, f"{run.fitness[-1]:.3g}", "start"),
    ]
    for share in np.linspace(0, 1, 5):
        x, y = run.ranges[:, 0] + share * np.ptp(run.ranges, axis=1)
        parts.append(text(_LEFT + share * _SIDE, bottom + 16, f"{x:.3g}"))
        parts.append(text(_LEFT - 5, bottom + 4 - share * _SIDE, f"{y:.3g}", "end"))
    for step, level in enumerate(np.linspace(1, 0, _GRID)):
        parts.append(box.format(key, _TOP + step * _CELL, 12, _CELL, _shade(level), "none"))
    return Markup().join(parts)


def _courses(archives: list[Archive]) -> Figures:
    images: list[Markup] = []
    for column, title in enumerate(("Coverage", "Best fitness", "QD score")):
        with chart(f"{title} by generation", 3.5, 2.5) as drawn:
            for run in archives:
                drawn.axes.plot(run.history[:, column], label=run.name, linewidth=1)
            drawn.axes.set(title=title, xlabel="generation")
            if not images and len(archives) > 1:
                drawn.axes.legend()
        images.append(drawn.image)
    offset = archives[0].qd_score_offset
    return Figures(images, f"The QD score is the sum over the elites of fitness + {-offset:g}.")


def _fitness_table(discovery: Discovery) -> HtmlTable:
    runs = discovery.runs
    rows = list(runs.itertuples(index=False, name=None))
    if len(runs) > 1:
        numbers = runs.drop(columns="run")
        rows += [("mean", *numbers.mean()), ("standard deviation", *numbers.std())]
    columns = [name.replace("_", " ").replace("qd", "QD") for name in runs.columns]
    return HtmlTable(columns, rows, "Elites beyond the descriptor ranges lie in the edge cells.")


def _comparison_table(discovery: Discovery) -> HtmlTable:
    table = discovery.comparison
    table["mark"] = table.groupby("run").cumcount() + 1
    shown = ["run", "mark", "motif_id", "motif_name", "fitness", "cell_fitness", "best_fitness"]
    return HtmlTable(
        ["Run", "Mark", "Compared motif", "", "Fitness", "Elite of its cell", "Best elite"],
        list(table[shown].itertuples(index=False, name=None)),
        "The compared motifs, scored with the same fitness, are the numbered marks on the map.",
    )
