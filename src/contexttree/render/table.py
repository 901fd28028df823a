"""A tidy table of results."""

import csv
import io
from typing import Any

from contexttree.render.words import align, printable


class Table(list[dict[str, Any]]):
    """A list of rows, each a dictionary: `pandas.DataFrame(table)` and `polars.DataFrame(table)` take it as it is."""

    @classmethod
    def of(cls, **columns: Any) -> "Table":
        """From lists or arrays of equal length."""
        lists = [column.tolist() if hasattr(column, "tolist") else column for column in columns.values()]
        return cls(dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True))

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self]

    def select(self, *names: str) -> "Table":
        return Table({name: row[name] for name in names} for row in self)

    def to_csv(self) -> str:
        text = io.StringIO()
        rows = [self[0], *(row.values() for row in self)] if self else []
        csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
        return text.getvalue()

    def __str__(self) -> str:
        if not self:
            return "(no rows)"
        texts = [i for i, value in enumerate(self[0].values()) if isinstance(value, str)]
        return "\n".join(align([list(map(_cell, row)) for row in [self[0], *map(dict.values, self)]], texts))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    return "–" if value is None else f"{value:,}" if type(value) is int else printable(str(value))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@") else value
