"""A table of results: aligned on the terminal, CSV in a file, or JSON."""

from pathlib import Path
from typing import Any

from contexttree.cli.common import as_json, emit


def emit_table(table: Any, output: Path | None, json: bool, shown: Any = None) -> None:
    if json:
        emit(as_json(table), output)
    elif output is not None:
        emit(table.to_csv().encode(errors="backslashreplace"), output)
    else:
        emit(str(table if shown is None else shown))
