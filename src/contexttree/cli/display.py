"""Progress on standard error, for work that turns out to be long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from contexttree.runtime.progress import Display

_PATIENCE = 1.0  # seconds before the first bar


class TerminalDisplay(Display):
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._has_warned = False
        self._lock = threading.Lock()

    def compiling(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            print(
                "Compiling for this machine: this takes a few seconds, the first time only.", file=sys.stderr
            )

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            yield lambda amount: None
            return
        bar: Any = None
        done = 0

        def advance(amount: int) -> None:
            nonlocal bar, done
            with self._lock:
                done += amount
                if bar is None and done != total and time.monotonic() > self._began + _PATIENCE:
                    bar = _start_bar(name, total)
                if bar is not None:
                    bar.update(bar.task_ids[0], completed=done)

        reminder = threading.Timer(_PATIENCE, advance, [0])  # the first step may be long
        reminder.start()
        try:
            yield advance
        finally:
            reminder.cancel()
            reminder.join()
            if bar is not None:
                bar.stop()


def _start_bar(name: str, total: int) -> Any:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(name, total=total or None)
    bar.start()
    return bar
