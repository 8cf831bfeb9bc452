"""Where a job keeps the checkpoints that let it resume."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cistrix.core.errors import InputError


@contextmanager
def resumable(output: str | os.PathLike[str] | None) -> Iterator[Path | None]:
    """Yield a place beside `output` for checkpoints, which go once the body has succeeded.

    A refused call leaves none behind either, unless they were there before it.
    """
    if output is None:
        yield None
        return
    target = Path(output).resolve()
    folder = target.parent / f".{target.name}.cistrix-checkpoint"
    inherited = folder.exists()
    try:
        yield folder
    except InputError:
        if not inherited:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)
