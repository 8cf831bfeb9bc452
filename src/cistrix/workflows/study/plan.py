"""Reads a study file into the tasks that it asks for."""

import glob
import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from cistrix.binding.contrastive.options import NetworkOptions, PretrainOptions
from cistrix.binding.options import TrainOptions
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.datasets.options import WindowOptions
from cistrix.io.genomes.download import assembly_name, fetch_assembly
from cistrix.io.motifs.choice import split_choice
from cistrix.io.text import FilePath, open_text
from cistrix.motifs.discovery.options import DiscoveryOptions
from cistrix.motifs.known.options import DEFAULT_DATABASE
from cistrix.workflows.options import RunOptions
from cistrix.workflows.study.identity import Task

TomlTable = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _StudyFile:
    """The keys of a study file."""

    data: list[str] | None = None
    job: Literal["binding", "discover", "run"] = "binding"
    genome: Path | None = None
    database: str = DEFAULT_DATABASE
    target: str | None = None
    methods: list[str] | None = None
    baseline: str | None = None
    shares: list[float] | None = None
    seeds: list[int] | None = None
    windows: TomlTable | None = None
    method: dict[str, TomlTable] | None = None
    encoder: dict[str, TomlTable] | None = None
    reference: dict[str, dict[str, float]] | None = None


@dataclass(frozen=True)
class Cell:
    """One row of the results, and the task that fills it."""

    data: str
    method: str
    share: float
    task: Task


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    baselines: dict[str, str]
    """For each method, the one that it is compared with."""
    reference: dict[str, dict[str, float]]
    """Other tools' scores, by tool and data set."""
    metric: str
    """The score by which methods are compared."""


def read_plan(path: FilePath, runtime: Runtime) -> Plan:
    """Check the whole file before anything runs. Paths in it are relative to its folder."""
    with open_text(path) as text:
        source = "\n".join(text)
    try:
        reader = _Reader(Path(path).absolute().parent)
        return reader.plan(reader.build(_StudyFile, tomllib.loads(source), "the study"), runtime)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", path=path) from None
    except InputError as error:
        raise InputError(error.cause, path=error.path or path, remedy=error.remedy) from None


@dataclass(frozen=True)
class _Reader:
    folder: Path

    def plan(self, study: _StudyFile, runtime: Runtime) -> Plan:
        choice, usual = "method", str(TrainOptions().chosen_method)
        if study.job == "discover":
            choice, usual = "preset", DiscoveryOptions.preset
        defined = study.method or {}
        methods = list(dict.fromkeys(study.methods or defined or [usual]))
        shares = list(dict.fromkeys(map(float, study.shares or [1])))
        if study.job != "binding" and shares != [1]:
            raise InputError('shares apply only to job = "binding"')
        if study.job != "binding" and study.target is not None:
            raise InputError('a target applies only to job = "binding"')
        data, reference = self._data_sets(study.data or []), study.reference or {}
        windows = self.build(WindowOptions, study.windows or {}, "[windows]")
        database = study.database
        if database.partition(":")[0].lower() not in (DEFAULT_DATABASE, "jaspar"):
            file, names = split_choice(str(self.folder / _expanded(database)))
            self._path(database if names is None else database.removesuffix(f":{names}"))
            database = file if names is None else f"{file}:{names}"
        cells, baselines = [], {}
        for name in methods:
            table = dict(defined.get(name, {choice: name}))
            baselines[name] = table.pop("baseline", study.baseline or methods[0])
            if baselines[name] not in [*methods, *reference]:
                raise InputError(f"the baseline {baselines[name]!r} is not among the methods")
            for share, seed in product(shares, dict.fromkeys(study.seeds or [runtime.seed])):
                seeded = replace(runtime, seed=seed)
                common = Task(study.job, Path(), None, study.genome, database, windows, seeded)
                task = self._configured(common, table, share, study, f"the method {name!r}")
                cells += [Cell(key, name, share, replace(task, data=data[key])) for key in data]
        for tool, scores in reference.items():
            if tool in methods:
                raise InputError(f"{tool!r} names both a method and a reference")
            if unknown := [name for name in scores if name not in data]:
                raise _unknown("data set", unknown[0], f"the reference {tool!r}", data)
            baselines[tool] = study.baseline or methods[0]
        return Plan(cells, baselines, reference, "pearson" if study.target else "auroc")

    def _configured(
        self, task: Task, table: TomlTable, share: float, study: _StudyFile, where: str
    ) -> Task:
        if task.job == "discover":
            return replace(task, options=self.build(DiscoveryOptions, table, where))
        if task.job == "run":
            options = self.build(RunOptions, table, where, database=task.database)
            return replace(task, options=options)
        network = {key: value for key, value in table.items() if key not in ("method", "encoder")}
        encoder = self._encoder(table["encoder"], task, study) if "encoder" in table else None
        options = TrainOptions(
            method=table.get("method"),
            encoder=Path() if isinstance(encoder, Task) else encoder,
            target=study.target,
            train_share=share,
            database=task.database,
            network=self.build(NetworkOptions, network, where),
        )
        return replace(task, options=options, after=encoder if isinstance(encoder, Task) else None)

    def _encoder(self, name: Any, task: Task, study: _StudyFile) -> Task | Path:
        """A stored encoder, or the task that trains one with this task's seed."""
        encoders = study.encoder or {}
        if not isinstance(name, str) or name not in encoders:
            raise _unknown("encoder", name, "a method", encoders)
        table, where = dict(encoders[name]), f"the encoder {name!r}"
        if list(table) == ["path"]:
            return self._path(str(table["path"]))
        if "data" not in table:
            raise InputError(f"{where} needs either a path alone, or data to be trained on")
        data = self._path(str(table.pop("data")))
        return replace(
            task, job="pretrain", data=data, options=self.build(PretrainOptions, table, where)
        )

    def _data_sets(self, patterns: list[str]) -> dict[str, Path]:
        """Each match, named by its path below the folder that holds them all."""
        paths: list[Path] = []
        for pattern in patterns:
            found = glob.glob(_expanded(pattern), root_dir=self.folder, recursive=True)  # noqa: PTH207
            if not found:
                raise InputError(f"no file or folder matches {pattern!r}")
            paths += [Path(os.path.normpath(self.folder / name)) for name in sorted(found)]
        if not paths:
            raise InputError('the study names no data, as in data = ["sets/*"]')
        top = Path(os.path.commonpath([path.parent for path in paths]))
        return {path.relative_to(top).as_posix(): path for path in paths}

    def _genome(self, text: str) -> Path:
        """An assembly is fetched before any task starts, so that the tasks share one file."""
        if not (self.folder / text).exists() and (assembly := assembly_name(text)):
            return fetch_assembly(assembly)
        return self._path(text)

    def _path(self, text: str) -> Path:
        path = self.folder / _expanded(text)
        if not path.exists():
            raise InputError(f"{text} does not exist")
        return path

    def build(self, kind: Any, table: TomlTable, where: str, **fixed: Any) -> Any:
        """A dataclass from a TOML table whose keys and types are checked."""
        hints = {key: hint for key, hint in get_type_hints(kind).items() if key not in fixed}
        values = {}
        for key, value in table.items():
            if key not in hints:
                raise _unknown("key", key, where, hints)
            is_path = Path in get_args(hints[key])
            if not _fits(value, str if is_path else hints[key]):
                expected = str(getattr(hints[key], "__name__", hints[key])).removesuffix(" | None")
                if get_origin(hints[key]) is Literal:
                    expected = " or ".join(get_args(hints[key]))
                raise InputError(f"{key} in {where} must be {expected}, not {value!r}")
            locate = self._genome if key == "genome" else self._path
            values[key] = locate(value) if is_path else value
        return kind(**values, **fixed)


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return value in arguments
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return type(value) is origin and all(_fits(item, arguments[-1]) for item in items)
    if arguments:
        return any(_fits(value, argument) for argument in arguments)
    return hint is Any or type(value) is hint or (hint is float and type(value) is int)


def _expanded(text: str) -> str:
    return os.path.expanduser(os.path.expandvars(text))  # noqa: PTH111


def _unknown(what: str, name: object, where: str, known: Iterable[str]) -> InputError:
    remedy = f"Known here: {', '.join(known) or 'none'}."
    return InputError(f"{where} has the unknown {what} {name!r}", remedy=remedy)
