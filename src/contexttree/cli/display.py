"""Progress on standard error, for work that turns out to be long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from contexttree.runtime.progress import Display

_PATIENCE = 1.0  # seconds before the first bar
_BRIEF = 0.5  # seconds of compiling that need no explanation


class TerminalDisplay(Display):
    owns_process = False
    """Whether this is the command itself, and no part of another program, so that it may start a process."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._began_compiling: float | None = None
        self._has_warned = False
        self._precompiler: object = None
        self._lock = threading.Lock()

    def compiling(self, is_kept: bool) -> None:
        if self._began_compiling is None:
            self._began_compiling = time.monotonic()
            if is_kept and self.owns_process:
                from contexttree.cli import precompiling

                self._precompiler = precompiling.start()
        if self._has_warned or time.monotonic() < self._began_compiling + _BRIEF:
            return
        self._has_warned = True
        if self._precompiler:
            outlook = (
                "The other everyday steps follow in the background, for a few seconds; all are then kept."
            )
        elif is_kept:
            outlook = "Each step is compiled when it is first needed, and then kept."
        else:
            outlook = "No folder is writable, so this happens on every run until NUMBA_CACHE_DIR names one."
        print(f"Compiling for this machine. {outlook}", file=sys.stderr)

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
