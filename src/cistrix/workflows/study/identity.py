"""What a task is, and when a stored result may stand for it.

A result's folder is named by two digests: the key, of what the study asks for, and that of the
settings, of how this cistrix answers. Both must match. The key alone finds an outdated result.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, get_args, get_type_hints

from cistrix.binding.contrastive.options import NetworkOptions
from cistrix.binding.contrastive.recipe import recipe_for
from cistrix.binding.ensemble.recipe import QUANTITY_RECIPE, EnsembleRecipe
from cistrix.binding.options import Method
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.core.version import VERSION
from cistrix.datasets.options import WindowOptions
from cistrix.io.genomes.members import genome_files
from cistrix.io.motifs.choice import split_choice
from cistrix.io.store import to_json
from cistrix.motifs.discovery.recipe import RECIPE
from cistrix.motifs.known.options import DEFAULT_DATABASE

Settings = dict[str, Any]

_USUAL_DATABASE = "jaspar"
"""How keys spell the default database, whichever that is."""


@dataclass(frozen=True)
class Task:
    """``data`` is a file, or a folder with a training and a test file."""

    job: str
    data: Path
    options: Any
    genome: Path | None
    database: str
    windows: WindowOptions
    runtime: Runtime
    after: "Task | None" = None
    """The task that trains this one's encoder."""

    def files(self) -> list[Path]:
        """The one file of the data set, or its training file and, for binding, its test file."""
        if not self.data.is_dir():
            return [self.data]
        files = []
        for stem in ("train", "test") if self.job == "binding" else ("train",):
            found = [path for path in self.data.glob(f"{stem}*") if path.is_file()]
            if len(found) != 1:
                cause = f"a data set's folder needs one file named {stem}*, and has {len(found)}"
                raise InputError(cause, path=self.data)
            files += found
        return files


def digest(value: Any) -> str:
    """A short name for plain values and dataclasses."""
    text = json.dumps(value, sort_keys=True, default=to_json)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def task_key(task: Task, checksum: Callable[[Path], str | None]) -> str:
    """A digest of the files' contents, the seed and the options that differ from their defaults.

    So moving a file, a new option or a changed default leaves the key as it is.
    """
    elsewhere = ["database"] + ["encoder"] * (task.after is not None)

    def describe(value: Any) -> Any:
        if isinstance(value, Path):
            is_encoder = value.is_dir() and value != task.genome
            files = sorted(value.glob("encoder.*")) if is_encoder else genome_files(value)
            return [checksum(file) for file in files]
        if is_dataclass(value):
            given = [(f.name, getattr(value, f.name), f.default) for f in fields(value)]
            return {k: describe(v) for k, v, usual in given if v != usual and k not in elsewhere}
        return float(value) if type(value) is int else value

    return digest(
        [
            task.job,
            [describe(file) for file in task.files()],
            _USUAL_DATABASE if task.database == DEFAULT_DATABASE else describe(_database(task)),
            *filter(None, split_choice(task.database)[1:]),
            *map(describe, (task.options, task.genome, task.windows)),
            task.runtime.seed,
            task.after and task_key(task.after, checksum),
        ]
    )


def task_settings(task: Task) -> Settings:
    """All else that decides a result: the release, the recipes, and every option's value.

    The release stands for the code, so a changed method needs no list to be kept.
    """
    return {"version": VERSION, **_recipes(), **_options(task)}


def changes(stored: Settings, current: Settings) -> str:
    """How the settings of a stored result differ, to read on from "because"."""
    if stored["version"] != current["version"]:
        return f"cistrix {stored['version']} made them, and its methods may differ from {VERSION}'s"
    names = [name for name in current | stored if stored.get(name, ...) != current.get(name, ...)]
    return f"these settings have changed: {', '.join(names)}"


def _database(task: Task) -> Path | str:
    file = Path(split_choice(task.database)[0])
    return file if file.is_absolute() else task.database


def _options(task: Task) -> Settings:
    values = dict([*_flat(task.options), *_flat(task.windows, "windows.")])
    values |= {"database": _database(task), "windows.has_width": task.windows.has_width}
    if hasattr(task.options, "chosen_method"):
        values["method"] = task.options.chosen_method
    if task.after is not None:
        values |= {f"encoder.{name}": value for name, value in _options(task.after).items()}
    return {name: _plain(value) for name, value in values.items()}


def _flat(options: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(options):
        value = getattr(options, field.name)
        yield from _flat(value, prefix) if is_dataclass(value) else [(prefix + field.name, value)]


def _plain(value: Any) -> Any:
    """A file's content is in the key, and its place does not count. Nor does 1 against 1.0."""
    if isinstance(value, Path):
        return "a file"
    return float(value) if type(value) is int else value


@cache
def _recipes() -> Settings:
    """The network's recipe is a function, so it is asked about every method, preset and scale."""
    presets = get_args(get_type_hints(NetworkOptions)["preset"])
    networks = [
        recipe_for(method, NetworkOptions(preset=preset), 10**power)
        for method, preset, power in product(get_args(Method), presets, range(1, 8))
    ]
    return {
        "the ensemble's recipe": digest([EnsembleRecipe(), QUANTITY_RECIPE]),
        "the network's recipe": digest(networks),
        "the recipe of discovery": digest(RECIPE),
    }
