"""Dates, times and durations written as text. Every cell is a day, a time of day, or both."""

import re
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from contexttree.data.options import flag
from contexttree.reading.tables.table import Table

DAY = 86_400

_DAYS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"{a}{mark}{b}{mark}{year}" for (a, b), mark, year in product([("%d", "%m"), ("%m", "%d")], "/.-", ["%Y", "%y"])),
    *(f"%d{mark}{month}{mark}{year}" for mark, month, year in product(" -/", ["%b", "%B"], ["%Y", "%y"])),
    *(f"{month} {rest}" for month, rest in product(["%b", "%B"], ["%d, %Y", "%d %Y", "%Y"])),
    *("%y-%m-%d", "%Y-%m", "%Y/%m", "%m/%Y", "%a, %d %b %Y", "%a %b %d %Y", ""),
]  # fmt: skip
_ISO = [
    "%Y-%m-%d",
    *(f"%Y-%m-%d{t}%H:%M{rest}" for t, rest in product(" T", ["", ":%S", ":%SZ", ":%S%.f", ":%S%.f%#z"])),
]
_FRACTION = r"(:\d\d)[.,](\d+)"
_CLOCK = (
    r"(?:^|[\sT:,_]+)(?<hour>\d\d?):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d))?"
    r"(?:\s*(?<half>[AaPp]\.?[Mm]\b\.?))?"
    r"(?:\s*(?<zone>[A-Z][A-Za-z_/]*))?"
    r"(?:\s*(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?)?"
    r"(?:\s*[\[(].*[\])]| [A-Z]+$)?"  # a name after an offset adds nothing
)
_CLOCK_FORMAT = r"(?:^|[\sT:,_]+)%[HI]:%M(?::%S)?(?:[.,]%f)?(?: ?%p)?(?: ?%[zZ]|Z)*"
_DURATION = r"^(?:(-?\d{1,9}) days?,? *)?([-+]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d))?$"
_ZONES = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "SAST": 2, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AWST": 8},
    **{"ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10},
    **{"AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4},
}
"""Hours east of Greenwich. BST, IST, CST and AST are absent, as each names several zones."""
_SEASONS = {"CST": -6, "CDT": -5}, {"AST": -4, "ADT": -3}
"""Alone with its summer time, such a name is an hour behind that wherever it is used."""
_HALF_A_CENTURY = 50 * 365 * DAY


class Times(NamedTuple):
    seconds: np.ndarray
    """Since 1970 began, or since the start for durations."""
    nanoseconds: np.ndarray | None = None
    is_monthly: bool = False
    """Whether the dates name no day."""


def read_times(table: Table, column: int, date_format: str | None) -> Times:
    """The moment in each cell. Two readings that disagree are refused."""
    cells = table.text(column)
    if not date_format and (times := _iso(cells)):
        return times
    cells, nanoseconds = cells.str.strip_chars().fill_null(""), None
    if "" in cells:
        raise table.fault((cells == "").arg_true()[0], column, "the order is missing")
    date_format = (date_format or "").replace("%-", "%")
    day_format = re.sub(_CLOCK_FORMAT, " ", date_format).strip()
    if re.search("%[HIMSfXc]", day_format) and not day_format.startswith("%M:%S"):  # a clock without colons
        return _days(table, column, cells, [date_format])
    if cells.str.contains(_FRACTION).any():
        digits = cells.str.extract(_FRACTION, 2).fill_null("")
        nanoseconds = digits.str.pad_end(9, "0").str.head(9).cast(pl.Int64).to_numpy()
        cells = cells.str.replace(_FRACTION, "${1}")
    if cells.str.contains(_DURATION).all():
        return _durations(table, column, cells, nanoseconds, date_format)
    days = cells.str.replace(_CLOCK, " ").str.strip_chars()
    times = _days(table, column, days, [day_format] if date_format else _DAYS)
    clocks = cells.str.extract_all(_CLOCK).list.first().fill_null("0:00")
    return Times(_add_clocks(table, column, times.seconds, clocks), nanoseconds, times.is_monthly)


def shared_format(table: Table, columns: list[int]) -> str | None:
    """Day first or month first, if the dates of these columns together show which."""
    cells = pl.concat(list(map(table.text, columns))).str.strip_chars().fill_null("")
    forms = [
        form
        for form in _DAYS
        if re.fullmatch("%[dm].%[dm].%Y", form) and _parse_while_possible([cells[0]], form)
    ]
    texts = _distinct(cells)[1] if forms else []
    fitting = [form for form in forms if len(_parse_while_possible(texts, form)) == len(texts)]
    return fitting[0] if len(fitting) == 1 else None


def _iso(cells: pl.Series) -> Times | None:
    """At full speed, if all the cells are written in one of the usual ways of ISO 8601."""
    for form in _ISO:
        if cells.head(1).str.to_datetime(form, strict=False).has_nulls() or not re.match(r"\d{4}", cells[0]):
            continue
        moments = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
        has_fractions = "%.f" in form
        if moments.has_nulls() or (has_fractions and cells.str.contains(r"\.\d{7}").any()):
            continue
        microseconds = moments.to_physical().to_numpy()
        seconds = microseconds // 10**6
        return Times(seconds, 1000 * (microseconds % 10**6) if has_fractions else None)
    return None


def _distinct(cells: pl.Series) -> tuple[np.ndarray, list[str]]:
    """A number for each cell, and the text of each number, in the order in which they first come."""
    texts = cells.unique(maintain_order=True)
    return cells.cast(pl.Enum(texts)).to_physical().to_numpy(), texts.to_list()


def _days(table: Table, column: int, cells: pl.Series, formats: list[str]) -> Times:
    """By every format that fits all the cells, if those agree."""
    codes, texts = _distinct(cells)
    readings = {form: _parse_while_possible(texts, form) for form in formats}
    fitting = {form: np.array(moments) for form, moments in readings.items() if len(moments) == len(texts)}
    if not fitting:
        problem = f"is not a number or a date like the others: mend it, or give a {flag('date_format')}"
        raise table.bad_cell(codes == max(map(len, readings.values())), column, problem)
    (form, moments), *rivals = fitting.items()
    if "%y" in form and len(formats) > 1 and np.ptp(moments) > _HALF_A_CENTURY * 10**6:
        problem = "is of an unclear century: write the years with four digits"
        raise table.bad_cell(codes == moments.argmax(), column, problem)
    for other, rival in rivals:
        if (moments != rival).any():
            code = (moments != rival).argmax()
            first, second = np.array([moments[code], rival[code]], "M8[us]").astype("M8[D]")
            raise table.bad_cell(
                codes == code,
                column,
                f"is ambiguous: it is {first} with {flag('date_format', form)}, "
                f"and {second} with {flag('date_format', other)}",
            )
    seconds, microseconds = np.divmod(moments, 10**6)
    is_monthly = "%d" not in form and re.search("%[mbB]", form) is not None
    return Times(seconds[codes], 1000 * microseconds[codes] if microseconds.any() else None, is_monthly)


def _parse_while_possible(texts: list[str], form: str) -> list[int]:
    """Microseconds since 1970, up to the first text that is not written so."""
    moments = []
    for text in texts:
        try:
            moment = datetime.strptime(text, form)
        except ValueError, re.error:
            break
        start = datetime(1970, 1, 1, tzinfo=UTC if moment.tzinfo else None)
        moments.append((moment - start) // timedelta(microseconds=1))
    return moments


def _add_clocks(table: Table, column: int, midnights: np.ndarray, cells: pl.Series) -> np.ndarray:
    """Seconds since 1970, in one zone."""
    codes, texts = _distinct(cells)
    parts = pl.Series(texts).str.extract_groups(_CLOCK).struct.unnest()
    hour, minute, second, hours, minutes = (
        parts[name].cast(pl.Int64).fill_null(0).to_numpy()
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    half = parts["half"].str.head(1).str.to_lowercase().fill_null("").to_numpy()
    hour = np.select([half == "a", half == "p"], [hour % 12, hour % 12 + 12], hour)
    offsets = np.where(parts["sign"].eq_missing("-"), -60, 60) * (60 * hours + minutes)
    seconds = midnights + (3600 * hour + 60 * minute + second - offsets)[codes]

    # A written offset is enough. A name matters only if the cells do not all share it.
    zones = parts["zone"].fill_null("").set(parts["sign"].is_not_null(), "UTC")
    names = zones.unique(maintain_order=True).to_list()
    if len(names) == 1:
        return seconds
    known = next((pair for pair in _SEASONS if pair.keys() == set(names)), _ZONES)
    for name in names:
        rows = (zones == name).to_numpy()[codes]
        if name in known:
            seconds[rows] -= int(3600 * known[name])
        elif "/" in name:  # such as Europe/Paris
            local = pl.Series(1000 * seconds[rows]).cast(pl.Datetime("ms"))
            seconds[rows] = local.dt.replace_time_zone(name).dt.epoch("s").to_numpy()
        else:
            problem = f"is in {name}, which could be several zones" if name else "has no zone, and others do"
            raise table.bad_cell(rows, column, f"{problem}: write its offset, such as +0100")
    return seconds


def _durations(
    table: Table, column: int, cells: pl.Series, nanoseconds: np.ndarray | None, date_format: str
) -> Times:
    """Such as 58:10, 25:00:10 or 1 day, 1:00:10. Beside one of three parts, one of two has two readings."""
    parts = cells.str.extract_groups(_DURATION).struct.unnest()
    days, first, second, third = (parts[name].cast(pl.Int64).fill_null(0).to_numpy() for name in "1345")
    sign, is_short = np.where(parts["2"] == "-", -1, 1), parts["5"].is_null().to_numpy()
    clock = sign * (3600 * first + 60 * second + third)
    as_hours, as_minutes = DAY * days + clock, DAY * days + np.where(is_short, clock // 60, clock)
    if nanoseconds is not None:
        nanoseconds = sign * nanoseconds
        is_negative = nanoseconds < 0
        as_hours, as_minutes, nanoseconds = (
            as_hours - is_negative,
            as_minutes - is_negative,
            nanoseconds % 10**9,
        )
    if date_format:
        return Times(as_minutes if date_format.startswith("%M") else as_hours, nanoseconds)
    if not sort_alike(as_hours, as_minutes):
        raise table.bad_cell(
            is_short,
            column,
            f"is hours and minutes with {flag('date_format', '%H:%M')}, and minutes "
            f"and seconds with {flag('date_format', '%M:%S')}, and the two sort differently: give one",
        )
    return Times(as_minutes, nanoseconds)


def sort_alike(first: np.ndarray, second: np.ndarray) -> bool:
    return pl.Series(first).rank("dense").equals(pl.Series(second).rank("dense"))
