"""The state of a training run after each epoch, kept so that the run can resume."""

from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.io.store import read_store, write_store

_KIND = "checkpoint"
_VERSION = 1
# A store is two files, and a kill between them spoils it, so epochs take turns on two stores.
_STEMS = ("even", "odd")


def save_checkpoint(
    folder: Path, epoch: int, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Store the state reached after `epoch` epochs."""
    folder.mkdir(parents=True, exist_ok=True)
    write_store(folder, _STEMS[epoch % 2], _KIND, _VERSION, {**header, "epoch": epoch}, arrays)


def restore_checkpoint(folder: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]] | None:
    """The header and arrays of the newest whole checkpoint, if there is one."""
    whole = []
    for stem in _STEMS:
        with suppress(InputError):
            # An empty context keeps the files off the job's list of inputs.
            whole.append(Context().run(read_store, folder, stem, _KIND, _VERSION))
    return max(whole, key=lambda store: store[0]["epoch"], default=None)
