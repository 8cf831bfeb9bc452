"""Where tasks run: in local processes, or on a Dask cluster."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor

from cistrix.core.errors import InputError
from cistrix.core.ledger import logger
from cistrix.core.threads import thread_count
from cistrix.workflows.study.identity import Task
from cistrix.workflows.study.tasks import carry_out, explain_failure

Outcomes = Iterator[tuple[Path, str | None]]
"""Each task's folder as it ends, with the cause if it failed."""
Runner = Callable[[Mapping[Path, Task]], Outcomes]

_ATTEMPTS = 2
_IDLE_SECONDS = 10  # After which a worker leaves, also if its parent was killed.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_one_at_a_time = threading.Lock()


@contextmanager
def workers(scheduler: str | None) -> Iterator[Runner]:
    """A function that runs tasks, each into its folder."""
    if scheduler is None:
        idle: dict[int, list[Any]] = defaultdict(list)
        try:
            yield partial(_run_locally, idle)
        finally:
            for pool in chain(*idle.values()):
                pool.shutdown()
        return
    try:
        from distributed import Client
    except ImportError:
        remedy = "Install cistrix with its cluster extra."
        raise InputError("--scheduler needs Dask's distributed package", remedy=remedy) from None
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield partial(_run_on_cluster, client)


def _quietly(task: Task, folder: Path, threads: int) -> str | None:
    """Notices are stored with the result; from many workers at once they would only confuse."""
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())
    return carry_out(task, folder, threads)


def _run_locally(by_threads: Mapping[int, list[Any]], tasks: Mapping[Path, Task]) -> Outcomes:
    """Each process is a pool of its own, so that one that dies takes only its own task along.

    `by_threads` keeps the idle ones for the next call, since one takes seconds to start.
    """
    slots = min(thread_count(), len(tasks))
    threads = thread_count() // max(slots, 1)
    environment = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    start = partial(ProcessPoolExecutor, 1, timeout=_IDLE_SECONDS, env=environment)
    waiting = [(folder, 1) for folder in reversed(list(tasks))]
    idle = by_threads[threads]
    idle += [start() for _ in range(slots - len(idle))]
    running: dict[Future[str | None], tuple[Any, Path, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                pool, (folder, attempt) = idle.pop(), waiting.pop()
                future = pool.submit(_quietly, tasks[folder], folder, threads)
                running[future] = pool, folder, attempt
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, folder, attempt = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                idle.append(start() if died else pool)
                if not died:
                    yield folder, future.result()
                elif attempt < _ATTEMPTS:
                    waiting.append((folder, attempt + 1))
                else:
                    yield folder, f"its process died {attempt} times, perhaps for lack of memory"
    finally:
        for pool, _, _ in running.values():
            pool.shutdown(kill_workers=True)


def _on_worker(task: Task, folder: Path) -> str | None:
    """Torch's generator is global, so a worker's threads all go to one task at a time."""
    from distributed import get_worker

    if not folder.parent.is_dir():
        return f"the worker cannot see {folder.parent}: it must share this file system"
    with _one_at_a_time:
        return _quietly(task, folder, get_worker().state.nthreads)


def _run_on_cluster(client: Any, tasks: Mapping[Path, Task]) -> Outcomes:
    from distributed import as_completed

    folders = {
        client.submit(_on_worker, t, folder, pure=False): folder for folder, t in tasks.items()
    }
    for future in as_completed(folders, loop=client.loop):
        try:
            cause = future.result()
        except Exception as error:  # The task killed its workers, or the scheduler is gone.
            cause = explain_failure(error)
        yield folders[future], cause
        future.release()
