"""Sequences from a table: a row each (wide), a row for each symbol (long), or one column."""

from typing import Any

import numpy as np

from contexttree.data.tokens import Tokens
from contexttree.errors import DataError, OptionError
from contexttree.io.options import ReadOptions, flag
from contexttree.io.parsed import NOT_A_NUMBER, Parsed, interpret, missing_words
from contexttree.io.tables.loading import open_table
from contexttree.io.tables.ordering import sort_key
from contexttree.io.tables.table import Table

_PER_SEQUENCE = {"id": "names", "label": "labels", "weight": "weights", "frequency": "frequencies"}


def read_table(sources: list[Any], options: ReadOptions) -> Parsed:
    if options.columns is not None and (options.symbol is not None or options.order is not None):
        raise OptionError("give columns for a wide table, or symbol and order for a long one, not both")
    with open_table(sources, options) as table:
        roles = {
            role: table.column(name) for role in _PER_SEQUENCE if (name := getattr(options, role)) is not None
        }
        if options.columns is not None:
            columns = table.columns(options.columns)
        elif options.symbol is not None:
            columns = [table.column(options.symbol)]
        elif len(table.headers) == 1:
            columns = [0]
        else:
            raise DataError(
                f"{table.name} has the columns {table.listing()}. Say which hold the sequences: "
                f"{flag('columns', 'FIRST:LAST')} for a sequence on each row, or {flag('id')}, {flag('order')} and "
                f"{flag('symbol')} for a symbol on each row"
            )
        if clashes := [role for role, column in roles.items() if column in columns]:
            raise OptionError(
                f"the column {getattr(options, clashes[0])!r} is both the {clashes[0]} and in the sequences"
            )
        is_wide = options.columns is not None and (len(columns) > 1 or bool(roles))
        parsed = (_wide if is_wide else _long)(table, columns, roles, options)
        parsed.skipped_rows = table.skipped_rows
        return parsed


def _wide(table: Table, columns: list[int], roles: dict[str, int], options: ReadOptions) -> Parsed:
    cells, meanings = _encode(table, columns, options)
    grid = np.column_stack(table.fetch(f"SELECT {', '.join(cells)} FROM t ORDER BY rowid"))
    description = f"wide table, columns {table.headers[columns[0]]} to {table.headers[columns[-1]]}"
    settled = {}
    if (
        options.missing is None
        and table.is_spelled
        and meanings
        and "NA" in meanings
        and _only_pads(grid, meanings)
    ):
        meanings[meanings.index("NA")], settled["missing"] = None, ["NA"]
    tokens = Tokens(
        grid.ravel(), np.full(len(grid), len(columns)), meanings.__getitem__ if meanings else float
    )
    parsed = Parsed(tokens, description + ", NA as padding" * bool(settled), settled)
    _describe_sequences(parsed, table, roles, "rowid", options)
    return parsed


def _long(table: Table, columns: list[int], roles: dict[str, int], options: ReadOptions) -> Parsed:
    (cell,), meanings = _encode(table, columns, options)
    keys = ["rowid"]
    parameters: list[Any] = []
    if options.order is not None:
        key, parameters = sort_key(table, table.column(options.order), options.date_format)
        keys.insert(0, key)
    group = "true"
    if "id" in roles:
        if blank := table.first(roles["id"], f"{table.text(roles['id'])} IS NULL"):
            raise DataError(f"{blank[0]}: the id is missing")
        group = table.text(roles["id"]) if table.is_spelled else f"c{roles['id']}"
        # Numbers sort as such, and faster than text.
        is_plain = f"try_cast({group} AS BIGINT)::VARCHAR IS NOT DISTINCT FROM {group}"
        if table.is_spelled and not table.first(roles["id"], f"NOT ({is_plain})"):
            group = f"c{roles['id']}::BIGINT"
        keys.insert(0, group)
    (values,) = table.fetch(f"SELECT {cell} FROM t ORDER BY {', '.join(keys)}", parameters)
    (lengths,) = table.fetch(
        f"SELECT count(*) FROM (SELECT {group} AS sequence FROM t) GROUP BY sequence ORDER BY sequence"
    )
    description = f"{'long table' if 'id' in roles else 'table'}, column {table.headers[columns[0]]}"
    parsed = Parsed(Tokens(values, lengths, meanings.__getitem__ if meanings else float), description)
    _describe_sequences(parsed, table, roles, group, options)
    return parsed


def _encode(table: Table, columns: list[int], options: ReadOptions) -> tuple[list[str], list[Any]]:
    """SQL that gives each cell a number, and what each number means; nothing, if it means itself."""
    if options.bins is not None:
        for column in columns:
            absent = [*missing_words(options), *NOT_A_NUMBER]
            condition = f"{table.number(column)} IS NULL AND NOT list_contains(?, {table.text(column)})"
            if wrong := table.first(column, condition, [absent]):
                raise DataError(f"{wrong[0]}: bins need numbers, and {wrong[1]!r:.40} is none")
        table.database.execute("SET VARIABLE absent = ?::VARCHAR[]", [missing_words(options)])
        is_there = "CASE WHEN NOT list_contains(getvariable('absent'), {}) THEN {} END"
        return [f"coalesce({is_there.format(table.text(c), table.number(c))}, 'nan')" for c in columns], []
    cells = [f"c{column}::VARCHAR" for column in columns]
    table.database.execute(
        f"CREATE TYPE state AS ENUM (SELECT DISTINCT v FROM (SELECT unnest([{', '.join(cells)}]) v FROM t) WHERE v NOT NULL)"
    )
    (spellings,) = table.database.execute("SELECT enum_range(NULL::state)").fetchone()
    if table.is_spelled:
        meanings = interpret([spelling.strip() for spelling in spellings], options)
    elif any(table.kinds[column].startswith(("VARCHAR", "ENUM")) for column in columns):
        missing = set(missing_words(options))
        meanings = [None if s in missing else s.lower() if options.fold_case else s for s in spellings]
    else:
        meanings = interpret([{"true": "1", "false": "0"}.get(s, s) for s in spellings], options)
    return [f"coalesce(enum_code({cell}::state)::UINTEGER + 1, 0)::UINTEGER" for cell in cells], [
        None,
        *meanings,
    ]


def _only_pads(grid: np.ndarray, meanings: list[Any]) -> bool:
    """Whether NA fills the ends of rows, as a writer pads them, and stands nowhere else."""
    is_na = grid == meanings.index("NA")
    inside = np.maximum.accumulate(~is_na, axis=1) & np.maximum.accumulate(~is_na[:, ::-1], axis=1)[:, ::-1]
    return bool(grid.all() and not (is_na & inside).any())


def _describe_sequences(
    parsed: Parsed, table: Table, roles: dict[str, int], group: str, options: ReadOptions
) -> None:
    """Add what the columns say of each whole sequence. `group` is SQL that tells sequences apart, in order."""
    for role, column in roles.items():
        value = table.text(column)
        if role in ("weight", "frequency"):
            value = table.number(column)
            if wrong := table.first(column, f"{value} IS NULL"):
                raise DataError(f"{wrong[0]}: a {role} must be a number, not {wrong[1] or ''!r:.40}")
        rows = (
            f"FROM (SELECT {group} AS sequence, {value} AS value FROM t) GROUP BY sequence ORDER BY sequence"
        )
        if role == "id":
            (values,) = table.fetch(f"SELECT coalesce(first(value), '') {rows}")
        else:
            values, differs = table.fetch(
                f"SELECT min(value), coalesce(min(value) <> max(value), false) {rows}"
            )
            if differs.any():
                which = (
                    "the series" if parsed.names is None else f"sequence {parsed.names[differs.argmax()]!r}"
                )
                raise DataError(
                    f"{table.name}: {which} has more than one {role} in column {table.headers[column]!r}"
                )
        if role == "label":
            spellings = list(dict.fromkeys(cells := np.ma.filled(values, "").tolist()))
            meanings = dict(
                zip(spellings, interpret(spellings, ReadOptions(missing=options.missing)), strict=True)
            )
            meanings.update(
                (spelling, spelling) for spelling in spellings if isinstance(meanings[spelling], float)
            )
            values = np.array(list(map(meanings.get, cells)), object)
        setattr(parsed, _PER_SEQUENCE[role], values)
