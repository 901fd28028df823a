"""A tidy table of results."""

import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from contexttree.data.markup import escape
from contexttree.data.words import align, printable, show_number, show_symbol
from contexttree.errors import needs_extra
from contexttree.runtime.console import fit_for_console

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

_NOTEBOOK_ROWS = 40
_NUMBER_OR_SIGN = re.compile(r"[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?", re.ASCII)


class Table(list[Row]):
    """A table of results: a list of rows, each a dictionary from the name of a column to a value.

    A number gives a row, a name gives a column as a list, and a slice gives a table.
    `pandas.DataFrame` and `polars.DataFrame` take a table as it is.

    Args:
        rows: Dictionaries that all have the same keys, in the same order.
        columns: The names of the columns, which matter only if there are no rows.

    Examples:
        >>> table = ct.Table.of(context=["a", "ab", "bb"], count=[30, 12, 7])
        >>> table["count"]
        [30, 12, 7]
        >>> table[0]
        {'context': 'a', 'count': 30}
        >>> print(table[1:])
        context  count
        ab          12
        bb           7
    """

    def __init__(self, rows: Iterable[Row] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self._columns = list(columns)

    @classmethod
    def of(cls, /, **columns: Any) -> Table:
        """Make a table from its columns.

        Args:
            **columns: Lists or one-dimensional arrays, by name. A masked value becomes None.

        Raises:
            ValueError: The columns differ in length.

        Examples:
            >>> ct.Table.of(n=np.arange(2), name="ab")
            [{'n': 0, 'name': 'a'}, {'n': 1, 'name': 'b'}]
        """
        import numpy as np

        lists = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
        return cls((dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)), columns)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self[0] if self else self._columns)

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> Table: ...
    def __getitem__(self, key: str | SupportsIndex | slice) -> list[Any] | Row | Table:
        if isinstance(key, str):
            return self.column(key)
        if isinstance(key, slice):
            return Table(super().__getitem__(key), self.columns)
        return super().__getitem__(key)

    def column(self, name: str) -> list[Any]:
        """The values of one column, a row each. This is `table[name]`.

        Raises:
            KeyError: There is no such column.

        Examples:
            >>> ct.Table.of(x=[1, 2], y=[3, 4]).column("y")
            [3, 4]
        """
        self._require(name)
        return [row[name] for row in self]

    def select(self, *names: str) -> Table:
        """A new table with only these columns, in this order.

        Raises:
            KeyError: There is no such column.

        Examples:
            >>> ct.Table.of(x=[1], y=[2], z=[3]).select("z", "x")
            [{'z': 3, 'x': 1}]
        """
        self._require(*names)
        return Table(({name: row[name] for name in names} for row in self), names)

    def _require(self, *names: str) -> None:
        for name in names:
            if self.columns and name not in self.columns:
                raise KeyError(f"there is no column {name!r}, only {', '.join(self.columns)}")

    def to_pandas(self) -> "pd.DataFrame":  # noqa: UP037 (editors evaluate it, and pandas is optional)
        """The same rows and columns as a pandas data frame.

        Raises:
            ImportError: pandas is not installed.

        Examples:
            >>> ct.Table.of(x=[1, 2], y=[3, 4]).to_pandas().shape
            (2, 2)
        """
        with needs_extra("pandas", "to_pandas"):
            import pandas as pd
        return pd.DataFrame(list(self), columns=self.columns)

    def to_csv(self, separator: str = ",") -> str:
        """The table as CSV text, with a header and with numbers in full precision.

        Text that a spreadsheet would run as a formula gets an apostrophe in front. Control characters are escaped.

        Args:
            separator: The character between cells.

        Examples:
            >>> print(ct.Table.of(symbol=["-1", "=A1"], p=[0.25, 0.75]).to_csv())
            symbol,p
            -1,0.25
            '=A1,0.75
        """
        text = io.StringIO()
        rows = [self.columns, *(row.values() for row in self)] if self.columns else []
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(_inert, row) for row in rows)
        return text.getvalue()

    def __str__(self) -> str:
        if not self:
            return "(no rows)"
        texts = [i for i, value in enumerate(self[0].values()) if isinstance(value, str)]
        cells = [list(map(_cell, row)) for row in [self.columns, *map(dict.values, self)]]
        return fit_for_console("\n".join(align(cells, texts)))

    def _repr_html_(self) -> str:
        def row(values: Any, tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(_cell(value))}</{tag}>" for value in values) + "</tr>"

        if not self:
            return str(self)
        body = "".join(row(values.values(), "td") for values in self[:_NOTEBOOK_ROWS])
        more = f"<p>{len(self) - _NOTEBOOK_ROWS:,} more rows.</p>" if len(self) > _NOTEBOOK_ROWS else ""
        return f"<table><thead>{row(self.columns, 'th')}</thead>{body}</table>{more}"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return show_number(value)
    if isinstance(value, str) and value.isspace():
        return show_symbol(value)
    if value is None:
        return "–"
    return f"{value:,}" if type(value) is int else printable(str(value))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, and a terminal would obey an escape code."""
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() and not value.isspace() else _cell(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER_OR_SIGN.fullmatch(text)
    return f"'{text}" if is_formula else text
