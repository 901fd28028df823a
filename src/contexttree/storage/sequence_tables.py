"""Sequences as a table of the layout that they were read from: long, spells, wide, cells, or an XES log."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from contexttree.data.covariates import Covariate
from contexttree.data.options import ReadOptions
from contexttree.data.records import record_names
from contexttree.data.sequences import Sequences
from contexttree.data.stretches import ranges
from contexttree.errors import DataError
from contexttree.reading.spelling import is_number
from contexttree.reading.tables.covariates import ELAPSED

Column = tuple[str, list[Any]]

_NAME, _STEP, _CASE = "concept:name", "lifecycle:transition", "case:"


def write_table(data: Sequences, suffix: str) -> str:
    """With the columns that the options of their origin name, and no others."""
    options = data.origin.options
    if options.format == "xes" and suffix not in (".csv", ".tsv"):
        return _log(data)
    traits = _traits(data, _CASE + _NAME if options.format == "xes" else "sequence")
    if options.sequence:
        columns = [*traits, *_beside(data), (options.sequence, joined(data, in_cells=True))]
    elif options.columns:
        columns = [*traits, *_beside(data), *_wide(data, options.columns, _texts(data, "")[data.codes])]
    else:
        owners, events = _events(data)
        columns = [*((name, np.array(values, object)[owners].tolist()) for name, values in traits), *events]
    if options.no_header:
        columns = _by_number(columns)
    rows = zip(*(values for _, values in columns), strict=True)
    return delimited([name for name, _ in columns], rows, options, suffix)


def delimited(names: list[str], rows: Iterable[Sequence[Any]], options: ReadOptions, suffix: str) -> str:
    text = io.StringIO()
    text.write("\n" * (options.skip_lines or 0))
    separator = options.separator or ("\t" if suffix == ".tsv" else ",")
    quoting: dict[str, Any] = {"quoting": csv.QUOTE_NONE, "quotechar": None} if options.no_quoting else {}
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", **quoting)
    try:
        writer.writerows([] if options.no_header else [names])
        writer.writerows(rows)
    except csv.Error:
        raise DataError(f"a cell holds {separator!r}, so it needs quotes: give another separator") from None
    return text.getvalue()


def spelled(data: Sequences, gap: str) -> list[list[str]]:
    """Each sequence as a list of texts."""
    texts = _texts(data, gap)[data.codes].tolist()
    return [texts[low + 1 : high] for low, high in pairwise(data.starts.tolist())]


def joined(data: Sequences, *, in_cells: bool) -> list[str]:
    """Each sequence as one text, with what the reader expects between its symbols."""
    options, words = data.origin.options, list(map(str, data.alphabet))
    mark = options.mark or (None if in_cells else options.separator)
    if mark is None and data.alphabet.is_characters and "words" not in (options.symbols, data.origin.symbols):
        mark = ""
    elif mark is None:
        is_spaced = options.symbols == "words" or all(is_number(word) or len(word) == 1 for word in words)
        mark = " " if is_spaced else " > "
    if clashing := [word for word in words if "\n" in word or (mark and (mark.strip() or mark) in word)]:
        raise DataError(f"the symbol {clashing[0]!r:.40} could not be read back from a line: give --json")
    gap = next(iter(options.missing or ()), "NA" if mark else "")
    return list(map(mark.join, spelled(data, gap)))


def _texts(data: Sequences, gap: str) -> np.ndarray:
    """For each code."""
    return np.array([*map(str, data.alphabet), gap, gap], object)


def _traits(data: Sequences, default_id: str) -> list[Column]:
    """The columns with one value for each sequence. Many sequences in a long table cannot do without an id."""
    options, traits = data.origin.options, []
    if options.id or (len(data) > 1 and not (options.sequence or options.columns or options.no_header)):
        traits.append((options.id or default_id, record_names(data).tolist()))
    for name, amounts in ((options.weight, data.weights), (options.frequency, data.frequencies)):
        if name:
            traits.append((name, [1] * len(data) if amounts is None else [f"{x:.17g}" for x in amounts]))
    return traits


def _events(data: Sequences) -> tuple[np.ndarray, list[Column]]:
    """The sequence of each row of a long table, and its columns. An empty sequence has one row, with no symbol."""
    options, sizes = data.origin.options, np.maximum(data.lengths, 1)
    steps, owners = ranges(np.zeros_like(sizes), sizes), np.arange(len(data)).repeat(sizes)
    places, spans = ranges(data.starts[1:] - sizes, sizes), _spans(options)
    cells = {options.symbol or ("1" if options.no_header else "symbol"): _texts(data, "")[data.codes[places]]}
    if options.response and data.responses is not None:
        cells[options.response] = _texts(data.responses, "")[data.responses.codes[places]]
    for name, covariate in data.covariates.items():
        if name == ELAPSED and options.elapsed:
            cells[options.elapsed] = _moments(covariate.values[places], steps, options)
        else:
            cells[spans.get(name, name)] = _cells(covariate)[places]
    times = [(options.order, steps)]
    if options.until:
        changes = np.any([values[1:] != values[:-1] for values in cells.values()], axis=0)
        firsts = np.flatnonzero(np.append(True, changes) | (steps == 0))
        times = [
            (options.order, steps[firsts]),
            (options.until, steps[np.append(firsts[1:], len(steps)) - 1]),
        ]
        owners, cells = owners[firsts], {name: values[firsts] for name, values in cells.items()}
    columns = {name: _times(values, options.date_format) for name, values in times if name}
    return owners, list((columns | {name: values.tolist() for name, values in cells.items()}).items())


def _cells(covariate: Covariate) -> np.ndarray:
    """For each code: a number, a level, or "" for a missing value."""
    is_known, cells = ~np.isnan(covariate.values), np.full(len(covariate.values), "", object)
    known = covariate.values[is_known]
    cells[is_known] = (
        known if covariate.levels is None else np.array(covariate.levels, object)[known.astype(int)]
    )
    return cells


def _spans(options: ReadOptions) -> dict[str, str]:
    """The columns of each covariate that was given as NAME=COLUMNS."""
    items = options.covariates.split(",") if isinstance(options.covariates, str) else options.covariates or []
    pairs = (item.split("=", 1) for item in items if "=" in item)
    return {name.strip(): span.strip() for name, span in pairs}


def _beside(data: Sequences) -> list[Column]:
    """The covariates, where a sequence has one row."""
    spans, columns = _spans(data.origin.options), []
    for name, covariate in data.covariates.items():
        if ":" in spans.get(name, ""):
            columns += _wide(data, spans[name], _cells(covariate), f"{name} at step")
        else:
            columns.append((spans.get(name, name), _cells(covariate)[data.starts[:-1]].tolist()))
    return columns


def _moments(elapsed: np.ndarray, steps: np.ndarray, options: ReadOptions) -> np.ndarray:
    """The times that give these values of `elapsed`: from 0 or, where dates are expected, from the year 2000."""
    waits = np.split(np.exp2(np.nan_to_num(elapsed)) - 1, np.flatnonzero(steps == 0)[1:])
    times = np.concatenate([own.cumsum() - own[0] for own in waits]).round(6)
    if options.date_format is None and options.format != "xes":
        return times
    dates = (np.datetime64("2000", "ms") + (1000 * times).round().astype(np.int64)).tolist()
    return np.array(
        [date.strftime(options.date_format) if options.date_format else date for date in dates], object
    )


def _times(steps: np.ndarray, date_format: str | None) -> list[Any]:
    """Numbers from 1 or, where dates are expected, the days or months from the year 2000."""
    if date_format is None:
        return (steps + 1).tolist()
    unit = "D" if "%d" in date_format or "%j" in date_format else "M"
    dates = (np.array("2000", f"M8[{unit}]") + np.arange(steps.max() + 1)).astype("M8[s]").tolist()
    return np.array([date.strftime(date_format) for date in dates], object)[steps].tolist()


def _wide(
    data: Sequences, span: str | Sequence[str], cells: np.ndarray, prefix: str = "step"
) -> list[Column]:
    """From a cell for each code. A range FIRST:LAST gets as many columns as the longest sequence needs."""
    options, longest = data.origin.options, int(data.lengths.max())
    parts = span.split(",") if isinstance(span, str) else span
    names: list[str] = []
    for part in map(str.strip, parts):
        pieces = part.split(":")
        if len(pieces) % 2 or not isinstance(span, str):
            names.append(part)
            continue
        first, last = ":".join(pieces[: len(pieces) // 2]), ":".join(pieces[len(pieces) // 2 :])
        if options.no_header:
            names += map(str, range(int(first or 1), int(last or int(first or 1) + longest) + 1))
        else:
            between = [f"{prefix} {step}" for step in range(len(names) + 2, longest)]
            names += dict.fromkeys([first or f"first {prefix}", *between, last or f"last {prefix}"])
    if longest > len(names):
        raise DataError(f"a sequence has {longest:,} symbols, and the table {len(names):,} columns: give -n")
    grid = np.full((len(data), len(names)), "", object)
    grid[np.arange(len(names)) < data.lengths[:, None]] = np.delete(cells, data.starts[:-1])
    return list(zip(names, grid.T.tolist(), strict=True))


def _by_number(columns: list[Column]) -> list[Column]:
    """Without a header, a column's name is its place."""
    known, blank = dict(columns), [""] * len(columns[0][1])
    return [(str(place), known.get(str(place), blank)) for place in range(1, max(map(int, known)) + 1)]


def _attribute(key: str, value: object) -> str:
    if isinstance(value, datetime):
        return f'<date key={quoteattr(key)} value="{value.isoformat()}+00:00"/>'
    kind = "float" if isinstance(value, float) else "string"
    return f"<{kind} key={quoteattr(key)} value={quoteattr(str(value))}/>"


def _log(data: Sequences) -> str:
    options, (owners, events) = data.origin.options, _events(data)
    named = dict(events)
    if texts := named.pop(f"{_NAME}+{_STEP}", None):
        halves = [text.rpartition("+") if "+" in text else (text, "", "") for text in texts]
        named |= {_NAME: [half[0] for half in halves], _STEP: [half[2] for half in halves]}
    traits = {_NAME: record_names(data).tolist()}
    traits |= {name.removeprefix(_CASE): values for name, values in _traits(data, _NAME)}
    for name in data.covariates:
        if name.startswith(_CASE):
            del named[name]
            traits[name.removeprefix(_CASE)] = _cells(data.covariates[name])[data.starts[:-1]].tolist()

    def attributes(columns: Iterable[Column]) -> list[str]:
        """Of each row."""
        tags = []
        for key, values in columns:
            known = {v: _attribute(key, v) for v in set(values)}
            tags.append(map((known | {"": ""}).get, values))
        return list(map("".join, zip(*tags, strict=True)))

    lines = [f"<event>{tags}</event>\n" if tags else "" for tags in attributes(named.items())]
    bounds = pairwise(owners.searchsorted(np.arange(len(data) + 1)).tolist())
    traces = (
        f"<trace>{tags}\n{''.join(lines[low:high])}</trace>\n"
        for tags, (low, high) in zip(attributes(traits.items()), bounds, strict=True)
    )
    head = (
        f'<?xml version="1.0" encoding={quoteattr(options.encoding or "UTF-8")}?>\n<log xes.version="1.0">\n'
    )
    return f"{head}{''.join(traces)}</log>\n"
