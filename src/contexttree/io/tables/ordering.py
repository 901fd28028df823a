"""The order column of a long table, which sorts as numbers or dates and never as text."""

from itertools import product

import numpy as np

from contexttree.io.options import flag
from contexttree.io.spelling import is_number
from contexttree.io.tables.cells import numbers
from contexttree.io.tables.table import Table

_DAYS = [
    *(f"{a}{mark}{b}{mark}{year}" for (a, b), mark, year in product([("%d", "%m"), ("%m", "%d")], "/.-", ["%Y", "%y"])),
    *(f"%d{mark}{month}{mark}{year}" for mark, month, year in product(" -", ["%b", "%B"], ["%Y", "%y"])),
    *(f"{month} {rest}" for month, rest in product(["%b", "%B"], ["%d, %Y", "%d %Y", "%Y"])),
    *("%Y-%m-%d", "%Y/%m/%d", "%y-%m-%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%m/%Y"),
]  # fmt: skip
_TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_HALF_A_CENTURY = 50 * 365 * 86_400 * 10**6
_YEAR_1000 = np.datetime64("1000", "us").astype(np.int64)


def sort_key(table: Table, column: int, date_format: str | None) -> np.ndarray:
    """For each row, an integer that sorts as its cell does."""
    if table.is_numeric(column) or table.kinds[column].startswith(("date", "timestamp", "interval")):
        typed = table.fetch(f"c{column}")
        if (is_blank := np.ma.getmaskarray(typed) | (typed.data != typed.data)).any():
            raise table.fault(int(is_blank.argmax()), column, "the order is missing")
        return _as_integers(typed.data) if typed.dtype.kind in "fu" else typed.data.astype(np.int64)
    if date_format or not is_number(table.cell(0, column)):
        return _moments(table, column, date_format)
    values = numbers(table, column)
    if 2**53 <= np.abs(values).max() < 2**63:  # a float cannot tell two times in nanoseconds apart
        return table.fetch(f"{table.text(column)}::BIGINT").data
    return _as_integers(values)


def stable_order(*keys: np.ndarray) -> np.ndarray:
    """What `np.lexsort` gives for integers, several times faster.

    It is a radix sort with huge digits. Each pass packs a digit above the row's place so far, which
    breaks the ties, and so can use NumPy's vectorized sort.
    """
    order = places = np.arange(len(keys[0]))
    bits = len(places).bit_length()
    for key in keys:
        offsets = (key - key.min()).view(np.uint64)
        for shift in range(0, int(offsets.max()).bit_length(), 64 - bits):
            packed = (offsets if order is places else offsets[order]) >> shift
            packed <<= bits
            packed |= places.view(np.uint64)
            packed.sort()
            packed &= (1 << bits) - 1
            order = packed.view(np.int64) if order is places else order[packed.view(np.int64)]
    return order


def _as_integers(values: np.ndarray) -> np.ndarray:
    if np.abs(values).max() < 2**53 and ((whole := values.astype(np.int64)) == values).all():
        return whole
    return np.unique(values, return_inverse=True)[1]


def _moments(table: Table, column: int, date_format: str | None) -> np.ndarray:
    """Dates or times in microseconds, if every reading that fits them all agrees."""
    fitting: dict[str, np.ndarray] = {}
    furthest = 0
    for name, sql, parameters in _readings(table.text(column), date_format):
        if not table.database.execute(
            f"SELECT epoch_us({sql}) > {_YEAR_1000} FROM (FROM t LIMIT 1)", parameters
        ).fetchone()[0]:
            continue
        moments = table.fetch(f"epoch_us({sql})", parameters).filled(_YEAR_1000)
        if (is_wrong := moments <= _YEAR_1000).any():  # %Y would take 24 for the year 24
            furthest = max(furthest, int(is_wrong.argmax()))
        elif not name:
            return moments
        else:
            fitting[name] = moments
    if not fitting:
        cell = table.cell(furthest, column)
        problem = f"{cell!r:.60} is not a number or a date like the others: mend it, or give a {flag('date_format')}"
        raise table.fault(furthest, column, problem if cell else "the order is missing")
    (name, moments), *rivals = fitting.items()
    if "%y" in name and not date_format and np.ptp(moments) > _HALF_A_CENTURY:
        cell = table.cell(row := int(moments.argmax()), column)
        raise table.fault(
            row, column, f"the century of {cell!r} is unclear: write the years with four digits"
        )
    for other, rival in rivals:
        if (differs := moments != rival).any():
            cell = table.cell(row := int(differs.argmax()), column)
            advice = f"give {flag('date_format', name)} or {other!r}"
            raise table.fault(
                row, column, f"the date {cell!r} is ambiguous, as its day could come first or not: {advice}"
            )
    return moments


def _readings(cell: str, date_format: str | None) -> list[tuple[str, str, list[list[str]]]]:
    """Ways to read a cell: the format, the SQL and its parameters. Those without a format have no rival."""
    standard: list[tuple[str, str, list[list[str]]]] = [
        ("", f"try_cast({cell} AS TIMESTAMPTZ)", []),
        ("", rf"try_cast(regexp_extract({cell}, '^ *(\d+:[\d:.]+) *$', 1) AS INTERVAL)", []),
    ]
    spelled = [
        (day, f"try_strptime(trim({cell}), ?)", [[day + time for time in _TIMES]])
        for day in ([date_format] if date_format else _DAYS)
    ]
    return spelled if date_format else standard + spelled
