"""Temporary files and folders, which go even when the process is told to stop at once."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_live: set[Path] = set()


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Remove whatever is at this path afterwards."""
    _live.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _live.discard(path)


def remove_all() -> None:
    for path in list(_live):
        _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
