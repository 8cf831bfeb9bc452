"""Progress: stages are logged at INFO, and bars show where the command line has asked for them."""

import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from cistrix.core.ledger import logger

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


def stage(text: str) -> None:
    """Announce the next step of a job."""
    logger.info(text)


def track(items: Iterable[T], text: str, total: int | None = None) -> Iterator[T]:
    """Yield ``items`` while a bar, if bars are shown, counts them."""
    bars = _bars.get()
    if bars is None or threading.current_thread() is not threading.main_thread():
        yield from items
        return
    if total is None and isinstance(items, Sized):
        total = len(items)
    task = bars.add_task(text, total=total)
    bars.start()
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@contextmanager
def showing_bars() -> Iterator[None]:
    """Draw the bars of :func:`track` on standard error."""
    from rich.console import Console
    from rich.progress import Progress

    bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    token = _bars.set(bars)
    try:
        yield
    finally:
        _bars.reset(token)
        if bars.live.is_started:
            bars.stop()
