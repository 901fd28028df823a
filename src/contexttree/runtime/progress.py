"""Where long work reports. The library is silent; the command installs a display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Display:
    def compiling(self) -> None:
        """A kernel is missing from the cache and is about to be compiled."""

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Callable[[int], None]]:
        """Give a function to call, from any thread, with each amount of work done."""
        yield lambda amount: None


display = Display()
