"""Sequences from a table: a row each (wide), a row for each symbol (long), a cell each, or one column."""

from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
import polars as pl

from contexttree.data.options import ReadOptions, flag
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError, OptionError
from contexttree.reading.files import Document
from contexttree.reading.molecules import with_molecule
from contexttree.reading.parsed import Parsed
from contexttree.reading.spelling import declared_words, is_number, may_guess_na
from contexttree.reading.tables import cells, covariates, is_parquet, is_spreadsheet, is_xes, spells, strings
from contexttree.reading.tables.delimited import load_delimited
from contexttree.reading.tables.dialect import wanted_names
from contexttree.reading.tables.frames import load_frame, load_parquet
from contexttree.reading.tables.ordering import sort_keys, stable_order
from contexttree.reading.tables.sheets import load_sheet
from contexttree.reading.tables.table import Part, Table
from contexttree.reading.tables.xes import Log, load_log
from contexttree.runtime import threads

_TRAITS = {"label": "labels", "weight": "weights", "frequency": "frequencies"}
"""The options that name a column about whole sequences, and where each goes in `Parsed`."""


def read_table(sources: list[Any], options: ReadOptions) -> Parsed:
    if options.columns is not None and (options.symbol is not None or options.order is not None):
        raise OptionError("give columns for a wide table, or symbol and order for a long one, not both")
    if options.sequence and (options.columns or options.symbol or options.order):
        raise OptionError(f"{flag('sequence')} takes the place of columns, symbol and order: give it alone")
    if options.response and (options.columns or options.sequence):
        raise OptionError(
            f"{flag('response')} needs a row for each trial, with the stimulus as the {flag('symbol')}"
        )
    if options.until and not options.order:
        raise OptionError(
            f"{flag('until')} is where each spell ends: give {flag('order')} for where it begins"
        )
    documents = [source for source in sources if isinstance(source, Document)]
    logs = [document for document in documents if options.format == "xes" or is_xes(document)]
    if 0 < len(logs) < len(sources):
        raise DataError(f"the data must be of one kind, but {logs[0].name} is XES, and another is not")
    try:
        if logs:
            return _from_log(load_log(logs, options), options)
        return _from_table(Table([_load(source, options) for source in sources]), options)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        names = ", ".join(document.name for document in documents) or "the frame"
        raise DataError(f"{names} cannot be read as a table: {str(error).splitlines()[0]:.300}") from None


def cells_of(document: Document, options: ReadOptions) -> tuple[Table, np.ndarray, np.ndarray, np.ndarray]:
    """A long or wide table, the row and the column of each position, and where each sequence's first is."""
    table = Table([_load(document, options)])
    columns = _sequence_columns(table, options)
    roles = _roles(table, columns, options)
    if _is_wide(columns, roles, options):
        rows = np.arange(table.size)
        return table, rows.repeat(len(columns)), np.tile(columns, table.size), rows * len(columns)
    owners, names = _owners(table, roles)
    rows, lengths = _arrange(table, owners, 1 if names is None else len(names), options)
    return table, rows, np.full(len(rows), columns[0]), np.cumsum(lengths) - lengths


def _is_wide(columns: list[int], roles: dict[str, int], options: ReadOptions) -> bool:
    return options.columns is not None and (len(columns) > 1 or bool(roles))


def _owners(table: Table, roles: dict[str, int]) -> tuple[np.ndarray, np.ndarray | None]:
    """The sequence of each row of a long table, and the sequences' names if it has an id."""
    return cells.identities(table, roles["id"]) if "id" in roles else (np.zeros(table.size, np.uint8), None)


def _load(source: Any, options: ReadOptions) -> Part:
    if not isinstance(source, Document):
        return load_frame(source, wanted=wanted_names(options))
    if is_parquet(source):
        return load_parquet(source)
    return load_sheet(source, options) if is_spreadsheet(source) else load_delimited(source, options)


def _from_table(table: Table, options: ReadOptions) -> Parsed:
    # An empty name asks for the covariates alone, as a sample is given them.
    columns = (
        []
        if options.symbol == "" and (options.covariates or options.elapsed)
        else _sequence_columns(table, options)
    )
    roles = _roles(table, columns, options)
    if table.is_spelled and columns:
        _refuse_totals(table, columns)
    if options.sequence:
        parsed = _by_row(strings.split_cells(table, columns[0], options), table, roles, options)
        covariates.add_by_row(parsed, table, columns, options)
        parsed = with_molecule(table.name, parsed, options)
    elif _is_wide(columns, roles, options):
        parsed = _by_row(_wide(table, columns, options), table, roles, options)
        covariates.add_by_row(parsed, table, columns, options)
    else:
        parsed = _long(table, next(iter(columns), None), *_owners(table, roles), roles, options)
    parsed.skipped_rows = sum(part.skipped_rows for part in table.parts)
    return parsed


def _from_log(log: Log, options: ReadOptions) -> Parsed:
    """A sequence for each case, unless another attribute is named as the id."""
    if options.columns or options.sequence:
        raise OptionError(f"an XES log has a row for each event: name its attribute as the {flag('symbol')}")
    options = replace(options, symbol=options.symbol or log.activity)
    if options.id:
        parsed = _from_table(log.table, options)
    else:
        column = log.table.header.index(options.symbol)
        parsed = _long(log.table, column, log.cases, log.names, _roles(log.table, [column], options), options)
    parsed.description = f"XES log, attribute {options.symbol}"
    parsed.settled |= {"symbol": options.symbol, "format": "xes"}
    return parsed


def _sequence_columns(table: Table, options: ReadOptions) -> list[int]:
    if options.columns:
        return table.header.select(options.columns)
    name = options.sequence or options.symbol
    if name is not None:
        return [table.header.index(name)]
    if len(table.header) == 1:
        return [0]
    raise DataError(
        f"{table.name} has the columns {table.header}. Say which hold the sequences: "
        f"{flag('columns', 'FIRST:LAST')} for a sequence on each row, {flag('sequence')} for one in each cell, "
        f"or {flag('id')}, {flag('order')} and "
        f"{flag('symbol')} for a symbol on each row; add {flag('no_header')} if those are not names"
    )


def _roles(table: Table, columns: list[int], options: ReadOptions) -> dict[str, int]:
    """The columns of the id and the traits. An empty name turns off one that a model remembers."""
    roles = {}
    for role in ("id", "response", *_TRAITS):
        name = getattr(options, role)
        if not name:
            continue
        if name not in table.header:
            raise DataError(
                f"{table.name} has no column {name!r} for the {role}: it has {table.header}. "
                f"Name another, or give {flag(role, '')} for none"
            )
        roles[role] = table.header.index(name)
        if roles[role] in columns:
            raise OptionError(f"the column {name!r} is both the {role} and in the sequences")
    return roles


def _refuse_totals(table: Table, columns: list[int]) -> None:
    """Sums under numbered states would pass for one more sequence."""
    last = table.size - 1
    if 0 not in columns and table.cell(last, 0).casefold().rstrip(":") in (
        "total",
        "totals",
        "grand total",
        "sum",
    ):
        state = table.cell(last, columns[0])
        if not state or is_number(state):
            raise table.fault(last, 0, "this is a row of totals, not of data: delete it")


def _wide(table: Table, columns: list[int], options: ReadOptions) -> Parsed:
    tokens, meanings = cells.states(table, columns, options)
    if len(columns) == 1:
        strings.refuse_sequences(table, columns[0], meanings, 1, options)
    grid = tokens.values.reshape(-1, len(columns))
    names = [table.header.names[column] for column in columns]
    if len(set(names)) < len(set(columns)) and set(map(str, meanings)).issuperset(names):
        raise DataError(f"the first row of {table.name} holds states, not names: give {flag('no_header')}")
    tokens = tokens._replace(lengths=np.full(len(grid), len(columns)))
    parsed = Parsed(tokens, f"wide table, columns {names[0]} to {names[-1]}")
    if missing := _codes_for_missing(table, grid, meanings, options):
        meanings[:] = [None if meaning in missing else meaning for meaning in meanings]
        parsed.description += f", {' and '.join(missing)} as missing"
        parsed.settled["missing"] = missing
    return parsed


def _codes_for_missing(
    table: Table, grid: np.ndarray, meanings: list[Any], options: ReadOptions
) -> list[str]:
    """NA as R pads rows with it, or TraMineR's * for a missing state and % for padding."""
    if options.missing is not None:
        return []
    if table.is_spelled and may_guess_na(options) and grid.all() and _only_pads(grid, meanings, "NA"):
        return ["NA"]
    if not declared_words(options).isdisjoint("*%"):
        return []
    if _only_pads(grid, meanings, "%"):
        return ["*", "%"]
    if "*" in meanings and "%" not in meanings:
        raise DataError(
            f"in {table.name}, * could be a state or, as TraMineR writes it, a missing one: "
            f"give {flag('missing', '')} for the first, or {flag('missing', '*')} for the second"
        )
    return []


def _only_pads(grid: np.ndarray, meanings: list[Any], code: str) -> bool:
    """Whether a code occurs, and never between two states."""
    if code not in meanings:
        return False
    is_state = np.array([meaning != code for meaning in meanings])[grid]
    runs = is_state[:, 0] + (is_state[:, 1:] & ~is_state[:, :-1]).sum(axis=1)
    return bool((runs <= 1).all())


def _by_row(parsed: Parsed, table: Table, roles: dict[str, int], options: ReadOptions) -> Parsed:
    """With the names and traits of sequences that have a row each."""
    if "id" in roles:
        codes, texts = table.factorize([roles["id"]])
        parsed.names = texts.to_numpy()[codes]
    _add_traits(parsed, table, roles, np.arange(table.size), options)
    return parsed


def _long(
    table: Table,
    column: int | None,
    owners: np.ndarray,
    names: np.ndarray | None,
    roles: dict[str, int],
    options: ReadOptions,
) -> Parsed:
    """`owners` is the sequence of each row, and `names` has one for each sequence, unless there is no id."""
    arrange = partial(_arrange, table, owners, 1 if names is None else len(names), options)
    if column is None:
        rows, lengths = arrange()
        first = (options.alphabet or [0])[0]
        parsed = Parsed(
            Tokens(np.zeros(len(rows), np.uint8), lengths, lambda _: first), "covariates", names=names
        )
        covariates.add_by_position(parsed, table, [], rows, options)
        return parsed
    jobs = arrange, partial(cells.states, table, [column], options)
    (rows, lengths), (tokens, meanings) = threads.brief_results(call, jobs, table.size)
    strings.refuse_sequences(table, column, meanings, lengths.max(), options)

    def arranged(tokens: Tokens) -> Tokens:
        tokens = Tokens(tokens.values[rows], lengths, tokens.meaning)
        return _with_gaps(tokens, rows == spells.NO_ROW) if options.until else tokens

    layout = "table" if names is None else "long table"
    layout = "spells" if options.until else layout
    parsed = Parsed(arranged(tokens), f"{layout}, column {table.header.names[column]}", names=names)
    if "response" in roles:
        responses, _ = cells.states(table, [roles["response"]], options.without("bins", "alphabet"))
        parsed.responses = arranged(responses)
        parsed.description += f", response {options.response}"
    covariates.add_by_position(parsed, table, [column], rows, options)
    _add_traits(parsed, table, roles, owners, options)
    return parsed


def _arrange(
    table: Table, owners: np.ndarray, count: int, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each position, sequence after sequence, and the length of each of `count` sequences.

    Any column follows the symbols when it is indexed by these rows.
    """
    if options.until:
        rows, steps = spells.unroll(table, owners, options)
        return rows, np.bincount(owners, steps, count).astype(np.int64)
    keys = sort_keys(table, table.header.index(options.order), options.date_format) if options.order else []
    return stable_order(owners, keys), np.bincount(owners, minlength=count)


def _with_gaps(tokens: Tokens, is_gap: np.ndarray) -> Tokens:
    if tokens.values.dtype.kind == "f":
        return tokens._replace(values=np.where(is_gap, np.nan, tokens.values))
    distinct, codes = np.unique(tokens.values, return_inverse=True)
    meanings = [*map(tokens.meaning, distinct.tolist()), None]
    return Tokens(np.where(is_gap, len(distinct), codes), tokens.lengths, meanings.__getitem__)


def _add_traits(
    parsed: Parsed, table: Table, roles: dict[str, int], owners: np.ndarray, options: ReadOptions
) -> None:
    """`owners` is the sequence of each row. All the rows of a sequence must agree."""
    for role in sorted(roles.keys() & _TRAITS):
        column = roles[role]
        if role == "frequency" and table.is_spelled:
            cells.refuse_thousands(table, column, is_count=True)
        values = cells.labels(table, column, options) if role == "label" else cells.numbers(table, column)
        # A case without events has no row: it gets no label, and counts for nothing.
        of_sequences = np.full(len(parsed.tokens.lengths), None if role == "label" else 0, values.dtype)
        firsts = np.full(len(of_sequences), len(owners))
        np.minimum.at(firsts, owners, np.arange(len(owners)))
        of_sequences[firsts < len(owners)] = values[firsts[firsts < len(owners)]]
        differs = values != of_sequences[owners]
        if differs.any():
            row = int(differs.argmax())
            which = "the series" if parsed.names is None else f"sequence {parsed.names[owners[row]]!r}"
            raise table.fault(row, column, f"{which} has more than one {role}")
        setattr(parsed, _TRAITS[role], of_sequences)
