"""A table inside DuckDB. Its columns are called c0, c1, …, so that no user's text is ever part of a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from contexttree.errors import DataError


@dataclass
class Table:
    name: str
    database: Any
    headers: list[str]
    kinds: list[str]
    """Each column's SQL type."""
    is_spelled: bool
    """Whether it came as text, so that a cell such as 3 may be a number."""
    skipped_rows: int = 0
    decimal_comma: bool = False

    def column(self, name: Any) -> int:
        """The index of a column. Case matters only where it must."""
        for fold in (str, str.casefold):
            found = [i for i, header in enumerate(self.headers) if fold(header) == fold(str(name).strip())]
            if len(found) > 1:
                raise DataError(f"{self.name} has {len(found)} columns called {name!r}")
            if found:
                return found[0]
        raise DataError(f"{self.name} has no column {name!r}: it has {self.listing()}")

    def columns(self, names: str | Sequence[Any]) -> list[int]:
        """The indices of a list of columns, or of names and FIRST:LAST ranges separated by commas."""
        known = {header.casefold() for header in self.headers}
        if not isinstance(names, str):
            return list(map(self.column, names))
        indices: list[int] = []
        for part in [names] if names.casefold() in known else map(str.strip, names.split(",")):
            cuts = [(part[:i], part[i + 1 :]) for i, character in enumerate(part) if character == ":"]
            if part.casefold() in known or not cuts:
                indices.append(self.column(part))
                continue
            first, last = max(cuts, key=lambda ends: sum(end.casefold() in known for end in ends))
            low, high = (
                self.column(first) if first else 0,
                self.column(last) if last else len(self.headers) - 1,
            )
            if low > high:
                raise DataError(f"in {self.name} the column {first!r} comes after {last!r}")
            indices += range(low, high + 1)
        return indices

    def listing(self) -> str:
        names = list(map(repr, self.headers))
        return ", ".join(names if len(names) <= 24 else [*names[:20], "…", *names[-2:]])

    def text(self, column: int) -> str:
        """SQL for a column's cells as text, and NULL where they are blank."""
        cell = f"c{column}" if self.kinds[column] == "VARCHAR" else f"c{column}::VARCHAR"
        if self.kinds[column] in ("DOUBLE", "FLOAT"):
            return f"nullif({cell}, 'nan')"
        return f"nullif(trim({cell}), '')" if self.is_spelled else cell

    def number(self, column: int) -> str:
        """SQL for a column's cells as numbers, and NULL where they are none."""
        cell = f"replace(c{column}, ',', '.')" if self.decimal_comma else f"c{column}"
        return f"nullif(try_cast({cell} AS DOUBLE), 'nan')"

    def first(self, column: int, condition: str, parameters: Sequence[Any] = ()) -> tuple[str, str] | None:
        """The place and the text of the first cell of a column whose row meets a condition."""
        query = f"SELECT min(rowid), arg_min_null(c{column}::VARCHAR, rowid) FROM t WHERE {condition}"
        row, cell = self.database.execute(query, parameters).fetchone()
        return (
            None
            if row is None
            else (f"{self.name}, data row {row + 1:,}, column {self.headers[column]!r}", cell)
        )

    def fetch(self, query: str, parameters: Sequence[Any] = ()) -> list[np.ndarray]:
        return list(self.database.execute(query, parameters).fetchnumpy().values())
