"""How Numba is set up, and how every CPU kernel is compiled: without the GIL, and cached."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

from cistrix.core import code_cache
from cistrix.core.cache import cache_dir

F = TypeVar("F", bound=Callable[..., Any])

_config: Any = numba.config


def _configure(name: str, text: str) -> None:
    """Set one of Numba's variables, and keep the settings that the user has made in Python.

    Numba reads all of them again whenever one changes in the environment.
    """
    others = {key: value for key, value in vars(_config).items() if key.isupper() and key != name}
    os.environ[f"NUMBA_{name}"] = text
    _config.reload_config()
    vars(_config).update(others)


# Numba would cache beside the source, which may be read-only.
if not _config.CACHE_DIR:
    _configure("CACHE_DIR", str(cache_dir("numba")))
code_cache.install()


_compile = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


def kernel(function: F) -> F:
    """Compile a function on first use. It is recompiled when its own file changes.

    A first run waits for this. Assigning an array to a slice, and NumPy's functions of whole
    arrays, each take about a second to compile, so they are left to the caller.
    """
    return cast(F, _compile(cache=True)(function))


def inline(function: F) -> F:
    """Compile a small function into the kernels that call it. Python cannot call it."""
    return cast(F, _compile(forceinline=True, no_cpython_wrapper=True)(function))


def subroutine(function: F) -> F:
    """Compile a larger function that only kernels call, and that makes no array."""
    return cast(F, _compile(no_cpython_wrapper=True, _nrt=False)(function))
