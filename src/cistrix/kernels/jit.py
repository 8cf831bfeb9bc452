"""How every CPU kernel is compiled: without the GIL, and cached on disk."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from cistrix.core.cache import cache_dir

F = TypeVar("F", bound=Callable[..., Any])

# Numba would cache beside the source, which may be read-only. The variable also serves the
# libraries that compile with Numba, and survives Numba reloading its configuration.
_config: Any = numba.config
if not _config.CACHE_DIR:
    _config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = str(cache_dir("numba"))


def kernel(function: F) -> F:
    """Compile a function on first use. It is recompiled when its own file changes."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: F) -> F:
    """Compile a small function into the kernels that call it."""
    return cast(F, numba.njit(forceinline=True, nogil=True, error_model="numpy")(function))
