"""Which checkpoint a training run may resume from."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.core.ledger import notice
from cistrix.core.version import VERSION
from cistrix.io.store import to_json


def keyed_folder(checkpoint: Path, settings: object, arrays: Iterable[NDArray[Any]]) -> Path:
    """The folder within ``checkpoint`` for exactly these settings and data."""
    digest = hashlib.sha256(json.dumps([VERSION, settings], default=to_json).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    folder = checkpoint / digest.hexdigest()[:16]
    if folder.is_dir() and any(folder.iterdir()):
        notice("Training resumes from the checkpoint of an interrupted run.")
    return folder
