"""What cistrix keeps: ``<stem>.json`` describes it, ``<stem>.safetensors`` holds its arrays."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from cistrix.core import ledger
from cistrix.core.atomic import atomic_file
from cistrix.core.errors import InputError
from cistrix.core.version import VERSION

_ENVELOPE = ("format", "format_version", "cistrix_version", "checksum")


def write_store(
    folder: str | os.PathLike[str],
    stem: str,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    """Write ``header`` and ``arrays`` as version ``version`` of the format called ``kind``."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    payload = safetensors.numpy.save(contiguous)
    plain = json.loads(json.dumps(header, default=to_json))
    envelope = zip(_ENVELOPE, (kind, version, VERSION, _checksum(plain, payload)), strict=True)
    with atomic_file(Path(folder) / f"{stem}.safetensors") as partial:
        partial.write_bytes(payload)
    write_json(Path(folder) / f"{stem}.json", dict(envelope) | plain)


def read_store(
    folder: str | os.PathLike[str], stem: str, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and arrays, if they are whole, of this ``kind`` and no newer than ``version``."""
    description, weights = Path(folder) / f"{stem}.json", Path(folder) / f"{stem}.safetensors"
    for path in (description, weights):
        if not path.is_file():
            lack = f"it has no {path.name}" if Path(folder).is_dir() else "there is no such folder"
            lack = "this is a file, and its folder is needed" if Path(folder).is_file() else lack
            raise InputError(f"not a cistrix {kind}: {lack}", path=folder)
        ledger.used(path)
    restore = "Copy the folder again, or make it anew."
    try:
        header = json.loads(description.read_bytes())
        stored_kind, stored_version, writer, checksum = (header.pop(key) for key in _ENVELOPE)
        newer = stored_version > version
    except (ValueError, KeyError, TypeError, AttributeError):
        cause = "is damaged, or was not written by cistrix"
        raise InputError(cause, path=description, remedy=restore) from None
    if stored_kind != kind:
        raise InputError(f"holds a cistrix {stored_kind}, where a {kind} is needed", path=folder)
    if newer:
        raise InputError(
            f"written by a newer cistrix ({writer}) in format {stored_version}; "
            f"cistrix {VERSION} reads up to format {version}",
            path=description,
            remedy="Upgrade cistrix.",
        )
    payload = weights.read_bytes()
    if checksum != _checksum(header, payload):
        cause = f"is damaged: {description.name} and {weights.name} do not match their checksum"
        raise InputError(cause, path=folder, remedy=restore)
    return header, safetensors.numpy.load(payload)


def write_json(path: str | os.PathLike[str], content: Any) -> None:
    """Write indented JSON, whole or not at all."""
    with atomic_file(path) as partial:
        partial.write_text(json.dumps(content, indent=2, default=to_json) + "\n", encoding="utf-8")


def to_json(value: Any) -> Any:
    """For ``json.dumps(default=...)``: NumPy values, paths and dataclasses as plain values."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


def _checksum(header: Mapping[str, Any], payload: bytes) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    digest.update(payload)
    return digest.hexdigest()
