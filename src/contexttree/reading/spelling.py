"""What the words and cells of a file stand for. A file spells everything, even numbers and gaps."""

import re
from collections.abc import Sequence
from typing import Any

from contexttree.data.alphabet import END
from contexttree.data.options import ReadOptions

SEPARATORS = ",;\t|"
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NOT_A_NUMBER = ("NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL", "null", "None")
"""Among numbers, these can only mean a missing one."""

_REAL = re.compile(NUMBER, re.ASCII)
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,30})(?:\.0+|,00?)?", re.ASCII)
_CODE = re.compile(r"[-+]?\d+|-?[1-9]\d{0,2},000", re.ASCII)


def is_number(word: str) -> bool:
    """With a decimal point or a decimal comma."""
    return _REAL.fullmatch(word.replace(",", ".")) is not None


def declared_words(options: ReadOptions) -> set[str]:
    return {str(symbol) for symbol in options.alphabet or () if symbol is not END}


def missing_words(options: ReadOptions) -> set[str]:
    """The spellings of a missing value, whatever the other symbols are."""
    missing = options.missing or ()
    return {"", *([missing] if isinstance(missing, str) else map(str, missing))}


def missing_numbers(options: ReadOptions) -> set[str]:
    """The spellings of a missing value in a series of real numbers."""
    return missing_words(options).union(NOT_A_NUMBER)


def may_guess_na(options: ReadOptions) -> bool:
    """Whether the options leave it open that NA is a missing value."""
    return options.missing is None and "NA" not in declared_words(options)


def interpret(spellings: Sequence[str], options: ReadOptions, *, are_cells: bool) -> list[Any]:
    """What each distinct cell or word stands for: a string, a number if all are, or None if missing.

    3 and 3.0 are one state among numbers, and in cells, where programs add the zero. Among words, 20.000 is not 20,
    and nowhere is 007 the same as 7.
    """
    declared, missing = declared_words(options), missing_words(options)
    words = list(spellings)
    if options.fold_case:
        words, missing = list(map(str.lower, words)), set(map(str.lower, missing))
    absent = set(missing)
    if options.missing is None:
        absent |= {word.lower() if options.fold_case else word for word in NOT_A_NUMBER} - declared
    present = [word for word in words if word not in absent]
    # A declared alphabet tells whether the symbols are numbers even if this file holds none.
    is_numeric = bool(present or declared) and all(map(is_number, present or declared))
    missing = absent if is_numeric else missing
    as_spelled = declared if is_numeric or are_cells else set(words)
    return [None if w in missing else w if w in as_spelled else _meaning(w, is_numeric) for w in words]


def _meaning(word: str, is_numeric: bool) -> Any:
    if whole := _WHOLE.fullmatch(word):
        return int(whole[1]) if is_numeric else whole[1]
    return float(word.replace(",", ".")) if is_numeric and not _CODE.fullmatch(word) else word
