"""What the cells of a table mean: states, numbers, ids and labels."""

import math
from typing import Any

import numpy as np
import polars as pl

from contexttree.data.alphabet import Alphabet
from contexttree.data.options import ReadOptions, flag
from contexttree.data.tokens import Tokens
from contexttree.reading.spelling import interpret, is_number, missing_numbers, missing_words
from contexttree.reading.tables.table import Table

_NO_LENGTHS = np.empty(0, np.int64)


def states(table: Table, columns: list[int], options: ReadOptions) -> tuple[Tokens, list[Any]]:
    """The cells row after row, with no lengths yet, and the meanings if they had to be listed."""
    if options.bins is not None:
        absent, named = missing_numbers(options), _bins_by_name(options)
        series = [numbers(table, column, absent, named) for column in columns]
        return Tokens(np.column_stack(series).ravel(), _NO_LENGTHS, float), []
    if options.missing is None and all(_is_array(table[column], table[columns[0]]) for column in columns):
        grid = np.column_stack([table[column].to_numpy() for column in columns]).ravel()
        return Tokens(grid, _NO_LENGTHS, float if grid.dtype.kind == "f" else int), []
    codes, texts = table.factorize(columns)
    meanings = _meanings(table, columns, texts.to_list(), options)
    if table.is_spelled and options.fold_case is None and options.alphabet is None:
        _refuse_mixed_case(table, columns, codes, meanings)
    return Tokens(codes, _NO_LENGTHS, meanings.__getitem__), meanings


def _bins_by_name(options: ReadOptions) -> dict[str, str]:
    """A number in each of a model's bins, whose names stand in the tables that it draws or fills."""
    if not (isinstance(options.alphabet, Alphabet) and (edges := options.alphabet.edges)):
        return {}
    inside = [*edges, math.nextafter(edges[-1], math.inf)]
    return dict(zip(map(str, options.alphabet.with_end(False)), map(repr, inside), strict=True))


def numbers(
    table: Table, column: int, absent: set[str] | None = None, named: dict[str, str] | None = None
) -> np.ndarray:
    """A column as floats. The spellings in `absent` give NaN, and any other text, unless `named`, is an error."""
    cells = table[column] if table.is_numeric(column) else table.text(column)
    values = cells.cast(pl.Float64, strict=False)
    if not table.is_numeric(column) and (values.has_nulls() or table.parts[0].separator == ";"):
        refuse_thousands(table, column)
        plain = cells.str.strip_chars().replace(named or {}).str.replace(",", ".", literal=True)
        values = plain.cast(pl.Float64, strict=False)
    is_wrong = values.is_nan().fill_null(True)
    if absent and (is_wrong.any() or any(map(is_number, absent))):
        is_absent = table.text(column).fill_null("").str.strip_chars().is_in(list(absent))
        values, is_wrong = values.set(is_absent, None), is_wrong & ~is_absent
    if is_wrong.any():
        row = is_wrong.arg_true()[0]
        cell = table.cell(row, column)
        raise table.fault(row, column, f"{cell!r:.40} is not a number" if cell else "the number is missing")
    return values.to_numpy()


def refuse_thousands(table: Table, column: int, *, is_count: bool = False) -> None:
    """Refuse 1,000 (and 1.000 beside semicolons) unless another cell shows the mark to be a decimal one.

    If every cell is like that, both readings give the same order and proportions: only counts differ.
    """
    marks = ",." if table.parts[0].separator == ";" else ","
    cells = table.text(column)
    is_grouped = cells.str.contains(rf"^ *-?[1-9]\d?\d?[{marks}]\d{{3}} *$")
    if is_grouped.any():
        is_small = cells.str.contains(r"^\D*(\d{1,3} *)?$").fill_null(True)
        if is_count or ((is_grouped | is_small).all() and is_small.any()):
            problem = "could have a decimal mark or a thousands separator: write it as a plain number"
            raise table.bad_cell(is_grouped.fill_null(False).to_numpy(), column, problem)


def identities(table: Table, column: int) -> tuple[np.ndarray, np.ndarray]:
    """The rank of each row's id, and the ids in ascending order."""
    ids = _small_integers(table[column])
    if ids is not None:  # the usual ids, which need no hashing
        is_used = np.zeros(ids.max() + 1, bool)
        is_used[ids] = True
        ranks = np.cumsum(is_used, dtype=np.uint32) - np.uint32(1)
        return ranks[ids], pl.Series(np.flatnonzero(is_used)).cast(pl.String).to_numpy()
    codes, texts = table.factorize([column])
    if not codes.all():
        raise table.fault(int(codes.argmin()), column, "the id is missing")
    return codes - 1, texts[1:].to_numpy()


def labels(table: Table, column: int, options: ReadOptions) -> np.ndarray:
    """Each row's label, or None. A label such as 0.5 stays text, as it must be a symbol."""
    codes, texts = table.factorize([column])
    meanings = _meanings(table, [column], texts.to_list(), ReadOptions(missing=options.missing))
    plain = [text if isinstance(label, float) else label for text, label in zip(texts, meanings, strict=True)]
    return np.array(plain, object)[codes]


def _is_array(cells: pl.Series, first: pl.Series) -> bool:
    """Whether NumPy holds these numbers exactly, side by side with the first column's."""
    is_exact = cells.dtype.is_float() or (cells.dtype.is_integer() and not cells.has_nulls())
    return is_exact and cells.dtype == first.dtype and cells.dtype != pl.Int128


def _small_integers(cells: pl.Series) -> np.ndarray | None:
    """The column, if it holds only plainly written whole numbers not far above its length."""
    if cells.dtype == pl.String:
        # Only 0 itself may sort before "1": 007 and +7 are not 7.
        if not (cells[0] or "").isdecimal() or (cells.filter(cells < "1") != "0").any():
            return None
    elif not cells.dtype.is_integer():
        return None
    ids = cells.cast(pl.UInt32, strict=False)
    if ids.has_nulls():
        return None
    array = ids.to_numpy()
    return array if array.max() < 4 * len(array) + 1000 else None


def _meanings(table: Table, columns: list[int], texts: list[str], options: ReadOptions) -> list[Any]:
    if table.is_spelled or all(map(table.is_numeric, columns)):
        return interpret(texts, options, are_cells=True)
    missing = missing_words(options)  # in a typed column a string is itself, even if it spells a number
    words = map(str.lower, texts) if options.fold_case else texts
    return [None if text in missing else word for text, word in zip(texts, words, strict=True)]


def _refuse_mixed_case(table: Table, columns: list[int], codes: np.ndarray, meanings: list[Any]) -> None:
    """Single letters in both cases are a common coding, but Home and home are more likely a slip."""
    first: dict[str, str] = {}
    for code, state in enumerate(meanings):
        if isinstance(state, str) and len(state) > 1 and first.setdefault(state.lower(), state) != state:
            spellings = [code, meanings.index(first[state.lower()])]
            rare, usual = sorted(spellings, key=lambda spelling: np.count_nonzero(codes == spelling))
            row, column = divmod(int((codes == rare).argmax()), len(columns))
            raise table.fault(
                row,
                columns[column],
                f"{meanings[rare]!r:.40} and {meanings[usual]!r:.40} differ only in case: give {flag('fold_case')} "
                "to make them one state, or fold_case=False (--fold-case=false) to keep both",
            )
