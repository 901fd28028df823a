"""Several samples on the command line: a file for each, or one table with --label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import contexttree as ct
from contexttree.cli.inputs import depth, read_data
from contexttree.errors import OptionError
from contexttree.io.files import COMPRESSED
from contexttree.io.options import ReadOptions


def name_files(arguments: Sequence[str]) -> list[tuple[str, str]]:
    """A name and a path for each FILE or NAME=FILE. A file goes by its stem, or by its path if stems clash."""
    pairs = [_split(argument) for argument in arguments]
    stems = {path: _stem(path) for name, path in pairs if not name}
    are_distinct = len(set(stems.values())) == len(stems)
    return [(name or (stems[path] if are_distinct else path), path) for name, path in pairs]


def read_groups(named: list[tuple[str, str]], reading: ReadOptions | None) -> Any:
    """With --label, `Sequences` that have labels. Otherwise the data of each name, from all its files."""
    from contexttree.comparing.distances import require_same_reading

    files = [path for _, path in named]
    if reading is not None and reading.label:
        return read_data(files, reading)
    paths = defaultdict(list)
    for name, path in named:
        paths[name].append(path)
    if len(paths) < 2:
        raise OptionError("give a file for each of two groups or more, or a table with --label")
    read = reader_for(files, reading)
    groups = {name: read(some) for name, some in paths.items()}
    require_same_reading({name: data.origin for name, data in groups.items()})
    return groups


def reader_for(files: list[str], reading: Any) -> Callable[[list[str]], Any]:
    """What reads some of these files, with the quantiles or the vocabulary of all of them together."""
    if not files or reading is None or not ((reading.bins or "").isdecimal() or reading.vocabulary):
        return partial(read_data, reading=reading)
    like = ct.fit(read_data(files, reading), ct.BIC(), max_depth=0)
    return partial(read_data, reading=replace(reading, bins=None, vocabulary=None), like=like)


def fit_options(choosing: Any, max_depth: float | None, boundary: str | None) -> dict[str, Any]:
    return {"method": choosing and choosing.build(), "max_depth": depth(max_depth), "boundary": boundary}


def _split(argument: str) -> tuple[str, str]:
    name, _, path = argument.partition("=")
    return (name, path) if path and not Path(argument).exists() else ("", argument)


def _stem(name: str) -> str:
    path = Path(name)
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem
