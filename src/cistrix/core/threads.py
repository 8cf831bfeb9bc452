"""The one thread pool. Kernels release the GIL, so plain threads run them side by side."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from cistrix.core.progress import track

T = TypeVar("T")
R = TypeVar("R")

_limit: int | None = None
_inside = threading.local()


def available_cores() -> int:
    """The cores that this process may use, which under Slurm are fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def set_threads(threads: int | None) -> None:
    """Use this many threads from now on, at most one per core; ``None`` means all cores."""
    global _limit
    _limit = min(threads or available_cores(), available_cores())


def thread_count() -> int:
    """The threads open to the caller: one, if it is itself running on the pool."""
    return 1 if getattr(_inside, "pool", False) else _limit or available_cores()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A pool per process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(threads, "cistrix", lambda: setattr(_inside, "pool", True))


def map_threads(function: Callable[[T], R], items: Iterable[T], label: str = "") -> list[R]:
    """``[function(item) for item in items]`` on the pool. Nested calls run in place.

    With a `label`, a progress bar counts the items.
    """
    items = list(items)
    if min(thread_count(), len(items)) <= 1:
        return [function(item) for item in (track(items, label) if label else items)]
    pool = _pool(thread_count(), os.getpid())
    futures = [pool.submit(copy_context().run, function, item) for item in items]
    try:
        return [future.result() for future in (track(futures, label) if label else futures)]
    except BaseException:
        wait([future for future in futures if not future.cancel()])
        raise


def spread(work: Callable[[int, int], object], n: int, grain: int = 1) -> None:
    """Call ``work(low, high)`` on ranges that cover ``range(n)``, each at least ``grain`` long.

    Handing a range to a thread costs tens of microseconds, so ``grain`` items should take a few
    hundred. The ranges depend on the thread count; the result must not.
    """
    threads = thread_count()
    parts = 1 if threads == 1 else max(1, min(4 * threads, n // max(grain, 1)))
    if parts > threads:
        parts -= parts % threads
    map_threads(lambda part: work(n * part // parts, n * (part + 1) // parts), range(parts))


@cache
def _blas_controller(has_scipy: bool) -> Any:
    """Finding the loaded libraries takes milliseconds. SciPy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def serial_blas() -> AbstractContextManager[Any]:
    """Keep matrix products on their caller's thread, so that sums do not depend on the cores."""
    return _blas_controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
