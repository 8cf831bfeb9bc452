"""The state of a training run after each epoch, kept so that the run can resume."""

from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from cistrix.core.errors import InputError
from cistrix.io.store import read_store, write_store

_KIND = "checkpoint"
_VERSION = 1
# A store is two files, and a kill between them spoils it, so epochs take turns on two stores.
_STEMS = ("even", "odd")


def save_checkpoint(
    folder: Path, epoch: int, header: Mapping[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Store the state reached after `epoch` epochs."""
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: tensor.contiguous().cpu().numpy() for name, tensor in tensors.items()}
    write_store(folder, _STEMS[epoch % 2], _KIND, _VERSION, {**header, "epoch": epoch}, arrays)


def restore_checkpoint(folder: Path, tensors: Mapping[str, Tensor]) -> dict[str, Any] | None:
    """Fill `tensors` from the newest whole checkpoint and return its header, if there is one."""
    whole = []
    for stem in _STEMS:
        with suppress(InputError):
            # An empty context keeps the files off the job's list of inputs.
            whole.append(Context().run(read_store, folder, stem, _KIND, _VERSION))
    if not whole:
        return None
    header, arrays = max(whole, key=lambda store: store[0]["epoch"])
    for name, tensor in tensors.items():
        tensor.copy_(torch.tensor(arrays[name]).reshape(tensor.shape))
    return dict(header)
