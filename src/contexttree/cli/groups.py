"""Several samples on the command line: a file for each, or one table with --label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from contexttree.cli.common import read_data
from contexttree.errors import OptionError
from contexttree.io.options import ReadOptions

_COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")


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
    reading = with_shared_bins(files, reading)
    groups = {name: read_data(some, reading) for name, some in paths.items()}
    require_same_reading({name: data.origin for name, data in groups.items()})
    return groups


def with_shared_bins(files: list[str], reading: Any) -> Any:
    """The quantiles of all the files together, where each would find its own."""
    if not files or reading is None or not (reading.bins or "").isdecimal():
        return reading
    return replace(reading, bins="".join(f"{edge!r}," for edge in read_data(files, reading).alphabet.edges))


def fit_options(choosing: Any, max_depth: float | None, boundary: str | None) -> dict[str, Any]:
    return {"method": choosing and choosing.build(), "max_depth": depth(max_depth), "boundary": boundary}


def depth(max_depth: float | None) -> float | None:
    """The flag is a float so that it can be inf."""
    return int(max_depth) if max_depth is not None and max_depth.is_integer() else max_depth


def _split(argument: str) -> tuple[str, str]:
    name, _, path = argument.partition("=")
    return (name, path) if path and not Path(argument).exists() else ("", argument)


def _stem(name: str) -> str:
    path = Path(name)
    return Path(path.stem).stem if path.suffix.lower() in _COMPRESSED else path.stem
