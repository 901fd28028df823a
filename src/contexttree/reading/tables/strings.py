"""A column whose cells are whole sequences: ACGT, A-B-B, home > cart > pay, or (A,3)-(B,2)."""

from typing import Any

import numpy as np

from contexttree.data.options import ReadOptions, flag
from contexttree.data.tokens import look_like_sequences
from contexttree.errors import DataError
from contexttree.reading.lines import refuse_names
from contexttree.reading.marks import SAMPLE, WHOLE, are_paths, commonest_run, find_arrow, find_mark, is_arrow
from contexttree.reading.parsed import Parsed
from contexttree.reading.spelling import missing_words
from contexttree.reading.splitting import (
    UNIT,
    are_bracketed,
    are_spells,
    split,
    split_spells,
    without_brackets,
)
from contexttree.reading.tables.table import Table


def split_cells(table: Table, column: int, options: ReadOptions) -> Parsed:
    name = f"the column {table.header.names[column]!r} of {table.name}"
    cells = table.strings(column)
    cells = list(map(dict.fromkeys(missing_words(options), "").get, cells, cells, strict=True))
    filled = list(filter(None, cells))
    if are_spells(filled, options):
        tokens, kind = split_spells(filled, options), "spells"
    elif are_bracketed(filled, options):
        tokens, kind = split(list(map(without_brackets, filled)), UNIT, options), "lists"
    else:
        mark = find_mark(name, filled, options, in_cells=True)
        is_open = options.symbols is None and options.alphabet is None and options.molecule is None
        if mark is None and is_open and not options.both_strands:
            mark = find_arrow(name, filled, in_cells=True)
        if mark == "-" and options.missing is None and options.alphabet is None:
            _refuse_codes(name, filled)
        tokens = split(filled, mark, options)
        kind = {None: "characters", WHOLE: "words"}.get(mark, f"words split at {mark!r}")
    lengths = np.zeros(len(cells), np.int64)
    lengths[np.fromiter(map(bool, cells), bool, len(cells))] = tokens.lengths
    return Parsed(tokens._replace(lengths=lengths), f"table, column {table.header.names[column]}, {kind}")


def _refuse_codes(name: str, cells: list[str]) -> None:
    """TraMineR writes A-*-B for a missing state, and pads with %."""
    joined = f"-{'-'.join(cells)}-"
    if "-*-" in joined or "-%-" in joined:
        raise DataError(
            f"in {name}, * and % could be states or TraMineR's missing values: "
            f"give {flag('missing', '')} or missing=['*', '%'] (--missing '*,%')"
        )


def refuse_sequences(
    table: Table, column: int, meanings: list[Any], longest: int, options: ReadOptions
) -> None:
    """Long cells that are nearly all different, that each make up a sequence alone, or paths, are no symbols."""
    if options.alphabet is not None:
        return
    texts = [meaning for meaning in meanings if isinstance(meaning, str)]
    if len(table.header) == 1 and len(texts) == table.size:
        refuse_names(table.name, texts, table.parts[0].rows[0] - 1)
    sizes = list(map(len, texts))
    is_lone = longest == 1 and len(sizes) >= 10 and np.mean(sizes) >= 5
    sample = texts[:: 1 + len(texts) // SAMPLE]
    has_arrows = not (options.symbol or options.columns) and 2 * sum(
        is_arrow(commonest_run([text])) for text in sample
    ) > len(sample)
    if (
        is_lone
        or has_arrows
        or are_paths(sample)
        or (len(sizes) > 1 and look_like_sequences(meanings, table.size))
    ):
        name = table.header.names[column]
        raise DataError(
            f"the column {name!r} of {table.name} seems to hold whole sequences, and each would be one symbol: "
            f"give {flag('sequence', name)} instead, or declare an {flag('alphabet')}"
        )
