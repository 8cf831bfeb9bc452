"""Progress: stages are logged at INFO, and bars show on a terminal or in a notebook."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from html import escape
from typing import Any, Self, TypeVar

from cistrix.core.ledger import logger

T = TypeVar("T")

_PAUSE = 0.25
"""The least seconds between a notebook's updates of a bar."""


class _Terminal:
    """Bars on standard error."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self._bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._tasks: dict[Bar, Any] = {}

    def stage(self, text: str) -> None:
        """The command line prints the log itself."""

    def update(self, bar: "Bar") -> None:
        if bar not in self._tasks:
            from rich import markup

            self._tasks[bar] = self._bars.add_task(markup.escape(bar.text), total=bar.total)
            self._bars.start()
        self._bars.update(self._tasks[bar], completed=bar.done, total=bar.total)

    def remove(self, bar: "Bar") -> None:
        self._bars.remove_task(self._tasks.pop(bar))
        if not self._tasks:
            self._bars.stop()

    def close(self) -> None:
        if self._bars.live.is_started:
            self._bars.stop()


class _Notebook:
    """The stage and its bars, in one output that is rewritten and at last emptied."""

    def __init__(self) -> None:
        self._output: Any = None
        self._stage, self._drawn = "", 0.0
        self._bars: list[Bar] = []

    def stage(self, text: str) -> None:
        self._stage = text
        self._draw()

    def update(self, bar: "Bar") -> None:
        if is_new := bar not in self._bars:
            self._bars.append(bar)
        if is_new or time.monotonic() > self._drawn + _PAUSE:
            self._draw()

    def remove(self, bar: "Bar") -> None:
        self._bars.remove(bar)
        self._draw()

    def close(self) -> None:
        if self._output is not None:
            self._output.update({"text/plain": ""}, raw=True)

    def _draw(self) -> None:
        lines = [escape(self._stage)] * bool(self._stage)
        for bar in self._bars:
            share = f' value="{bar.done}" max="{bar.total}"' if bar.total else ""
            lines.append(f"<progress{share}></progress> {escape(bar.text)}")
        content = {"text/html": "<br>".join(lines), "text/plain": self._stage}
        if self._output is None:
            from IPython.display import display

            self._output = display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)
        self._drawn = time.monotonic()


_screen: ContextVar[_Terminal | _Notebook | None] = ContextVar("screen", default=None)


def _own_screen() -> _Terminal | _Notebook | None:
    return _screen.get() if threading.current_thread() is threading.main_thread() else None


def stage(text: str) -> None:
    """Announce the next step of a job."""
    logger.info(text)
    if (screen := _own_screen()) is not None:
        screen.stage(text)


class Bar:
    """A bar that shows within a ``with`` block, if bars are shown."""

    def __init__(self, text: str, total: int | None = None, *, shown: bool = True) -> None:
        self.text, self.total, self.done = text, total, 0
        self._screen = _own_screen() if shown else None

    def __enter__(self) -> Self:
        self.advance(0)
        return self

    def advance(self, steps: int = 1, total: int | None = None) -> None:
        """Count steps done, and set their total if that has become known."""
        self.done, self.total = self.done + steps, total or self.total
        if self._screen is not None:
            self._screen.update(self)

    def __exit__(self, *_: object) -> None:
        if self._screen is not None:
            self._screen.remove(self)


def track(items: Iterable[T], text: str, total: int | None = None) -> Iterator[T]:
    """Yield ``items`` while a bar, if bars are shown, counts them."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with Bar(text, total) as bar:
        for item in items:
            yield item
            bar.advance()


@contextmanager
def _showing(screen: _Terminal | _Notebook) -> Iterator[None]:
    token = _screen.set(screen)
    try:
        yield
    finally:
        _screen.reset(token)
        screen.close()


def showing_bars() -> AbstractContextManager[None]:
    """Draw the bars of :func:`track` on standard error."""
    return _showing(_Terminal())


def notebook_progress() -> AbstractContextManager[None]:
    """Show stages and bars if this is a notebook's kernel, and nothing shows them yet."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    wanted = hasattr(shell, "kernel") and _screen.get() is None
    return _showing(_Notebook()) if wanted else nullcontext()
