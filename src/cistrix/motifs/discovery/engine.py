"""The MAP-Elites loop that both presets share. Importing it loads pyribs, which is slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cistrix.core.progress import track
from cistrix.dna.motif import Motif
from cistrix.motifs.discovery.archive import HISTORY, Archive, ComparedMotif
from cistrix.motifs.discovery.pyribs import EmitterBase, GridArchive, Scheduler
from cistrix.motifs.discovery.recipe import RECIPE

Solutions = NDArray[np.float32]
"""``(n, width, 4)`` motifs, as the emitters vary them."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What is searched.

    ``evaluate`` gives the ``objective`` and ``measures`` of a batch, and any ``extra_fields`` for
    the emitters. ``decode`` turns solutions into probabilities, and ``encode`` undoes that.
    """

    width: int
    descriptors: tuple[str, str]
    ranges: NDArray[np.float64]
    qd_score_offset: float
    evaluate: Callable[[Solutions], dict[str, NDArray[np.floating]]]
    encode: Callable[[NDArray[np.floating]], Solutions]
    decode: Callable[[Solutions], NDArray[np.float32]]
    extra_fields: tuple[str, ...] = ()


def illuminate(
    name: str,
    problem: Problem,
    emitters: Callable[[GridArchive], Sequence[EmitterBase]],
    generations: int,
    compare: Sequence[Motif],
    rng: np.random.Generator,
) -> Archive:
    """Fill a grid with the fittest motif found for each cell."""
    shape = (problem.width, 4)
    grid = GridArchive(
        solution_dim=shape,
        dims=(RECIPE.map.cells, RECIPE.map.cells),
        ranges=problem.ranges.tolist(),
        qd_score_offset=problem.qd_score_offset,
        solution_dtype=np.float32,
        extra_fields=dict.fromkeys(problem.extra_fields, (shape, np.float32)),
        seed=draw_seed(rng),
    )
    scheduler = Scheduler(grid, emitters(grid))
    history = np.empty((generations, len(HISTORY)))
    for generation in track(range(generations), f"MAP-Elites, {name}"):
        scheduler.tell(**problem.evaluate(scheduler.ask()))
        history[generation] = grid.stats.coverage, grid.stats.obj_max, grid.stats.qd_score
    elites = grid.data()
    order = np.argsort(-elites["objective"], kind="stable")
    return Archive(
        name,
        problem.descriptors,
        problem.ranges,
        problem.qd_score_offset,
        problem.decode(elites["solution"][order]),
        elites["objective"][order],
        elites["measures"][order],
        grid.int_to_grid_index(elites["index"][order]),
        np.zeros(len(order), np.int32),
        history,
        [_place(motif, problem, grid) for motif in compare],
    )


def _place(motif: Motif, problem: Problem, grid: GridArchive) -> ComparedMotif:
    scored = problem.evaluate(problem.encode(motif.probabilities[None]))
    cell = grid.int_to_grid_index(grid.index_of(scored["measures"]))[0]
    fitness, measures = float(scored["objective"][0]), scored["measures"][0].tolist()
    return ComparedMotif(motif.id, motif.name, fitness, measures, cell.tolist())


def draw_seed(rng: np.random.Generator) -> int:
    """A seed for one of pyribs' own generators."""
    return int(rng.integers(2**63))
