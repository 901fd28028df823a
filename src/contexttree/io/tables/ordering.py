"""The order column of a long table, which sorts as numbers or dates and never as text."""

from contexttree.errors import DataError
from contexttree.io.options import flag
from contexttree.io.tables.table import Table

_DAYS = [
    f"{a}{s}{b}{s}{year}" for year in ("%y", "%Y") for s in "/.-" for a, b in (("%d", "%m"), ("%m", "%d"))
]
_DAYS += [
    day
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for day in (f"%d {month} {year}", f"%d-{month}-{year}")
]
_DAYS += [
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%Y.%m.%d",
    "%Y-%m",
    "%Y/%m",
    "%m/%Y",
    "%b %Y",
    "%B %Y",
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]


def sort_key(table: Table, column: int, date_format: str | None) -> tuple[str, list[list[str]]]:
    """SQL that orders the rows, and its parameters."""
    cell, text = f"c{column}", table.text(column)
    if blank := table.first(column, f"{text} IS NULL"):
        raise DataError(f"{blank[0]}: the order is missing")
    if table.kinds[column] != "VARCHAR":
        return cell, []
    if not (first := table.first(column, "true")):
        return cell, []

    parsed = f"try_strptime({text}, ?)"
    if date_format:
        readings = [(parsed, [[date_format + time for time in _TIMES]])]
    else:
        readings = [
            (f"try_cast({cell} AS BIGINT)", []) if _all_whole(table, cell) else (table.number(column), []),
            (f"CASE WHEN regexp_matches({cell}, '^ *\\d{{4}}') THEN try_cast({cell} AS TIMESTAMPTZ) END", []),
            (
                f"CASE WHEN regexp_matches({cell}, '^ *\\d+:[\\d:.]+ *$') THEN try_cast({cell} AS INTERVAL) END",
                [],
            ),
            *((parsed, [[day + time for time in _TIMES]]) for day in _DAYS),
        ]
    table.database.execute(f"SET TimeZone = 'UTC'; CREATE TABLE opening AS SELECT {cell} FROM t LIMIT 1")
    fitting: list[tuple[str, list[list[str]]]] = []
    failures = []
    for key, parameters in readings:
        if table.database.execute(f"SELECT {key} IS NOT NULL FROM opening", parameters).fetchone()[0]:
            if failure := table.first(column, f"{key} IS NULL", parameters):
                failures.append(failure)
            elif not parameters:
                return key, parameters
            elif not fitting or parameters[0][0][-1] == fitting[0][1][0][0][-1]:  # %Y also reads what %y does
                fitting.append((key, parameters))
    if not fitting:
        place, value = max(failures or [first], key=lambda failure: (len(failure[0]), failure[0]))
        raise DataError(
            f"{place}: {value!r:.60} is not a number or a date like the others: give a {flag('date_format')}"
        )
    (key, formats), *rivals = fitting
    for _, other in rivals:
        if clash := table.first(column, f"{key} <> {key}", [*formats, *other]):
            raise DataError(
                f"{clash[0]}: {clash[1]!r} could have the day or the month first: "
                f"give {flag('date_format', formats[0][0])} or {other[0][0]!r}"
            )
    return key, formats


def _all_whole(table: Table, cell: str) -> bool:
    """Whole numbers are compared as such: a double cannot tell two timestamps in nanoseconds apart."""
    return table.database.execute(
        f"SELECT bool_and(regexp_full_match({cell}, '-?\\d{{1,19}}')) FROM t"
    ).fetchone()[0]
