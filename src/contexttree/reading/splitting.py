"""From lines or cells of text to their characters or words."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from contexttree.data.numbering import number_words
from contexttree.data.options import ReadOptions
from contexttree.data.packing import require_size
from contexttree.data.tokens import Tokens, factorize, tokenize
from contexttree.reading.spelling import interpret, missing_numbers, missing_words

_SPELL = re.compile(r"\(([^(),\n]+), *(\d{1,15})\)")
_SPELLS = re.compile(rf"{_SPELL.pattern}(?: *-? *{_SPELL.pattern})*+")
_ITEM = re.compile(r"""'([^'\n]*)'|"([^"\n]*)"|([^\s,'"<>()[\]{}][^,'"<>()[\]{}]*+)""")
_LIST = re.compile(rf"[<([{{] *+(?:(?:{_ITEM.pattern}),? *+)*+[>)\]}}]")
_NOTHING = ("None", "nan", "null")

UNIT = "\x1f"
"""ASCII's unit separator: a mark that no item holds."""


def split(lines: list[str], mark: str | None, options: ReadOptions) -> Tokens:
    """Into characters for None, and at any white space for a space."""
    return _characters(lines, options) if mark is None else _words(lines, mark, options)


def are_spells(lines: list[str], options: ReadOptions) -> bool:
    """Whether they are written as (A,3)-(B,2), which TraMineR calls SPS."""
    is_open = options.symbols in (None, "words") and not options.mark and options.bins is None
    return is_open and bool(lines) and all(map(_SPELLS.fullmatch, lines))


def split_spells(lines: list[str], options: ReadOptions) -> Tokens:
    """Each state as often as its spell lasts. In this notation * is a missing state."""
    rows = list(map(_SPELL.findall, lines))
    states, durations = zip(*chain.from_iterable(rows), strict=True)
    require_size(sum(map(int, durations)))
    if options.missing is None and "*" not in (options.alphabet or ()):
        options = replace(options, missing=["*"])
    repeats = np.array(durations, np.int64)
    values, _, meaning = _words(list(states), "\n", options)
    firsts = np.cumsum([0, *map(len, rows[:-1])])
    return Tokens(values.repeat(repeats), np.add.reduceat(repeats, firsts), meaning)


def are_bracketed(lines: list[str], options: ReadOptions) -> bool:
    """Whether they are lists as a program prints them: ['a', 'b'], ["a","b"] or <a,b>."""
    is_open = options.symbols in (None, "words") and options.mark in (None, ",") and options.bins is None
    if not (is_open and all(map(_LIST.fullmatch, lines))):
        return False
    return any(re.search("[,'\"]", line) for line in lines)


def without_brackets(line: str) -> str:
    """The items of such a list, unquoted and with `UNIT` between them. A bare None, nan or null is left empty."""
    items = _ITEM.findall(line)
    return UNIT.join(
        "" if bare.strip() in _NOTHING else single or double or bare for single, double, bare in items
    )


def _characters(lines: list[str], options: ReadOptions) -> Tokens:
    tokens = tokenize(list(map(str.lower, lines)) if options.fold_case else lines)
    missing = {word.lower() if options.fold_case else word for word in missing_words(options)}
    return tokens._replace(meaning=lambda point: None if chr(point) in missing else chr(point))


def _words(lines: list[str], mark: str, options: ReadOptions) -> Tokens:
    if mark == " ":
        values, lengths, spellings = number_words(lines)
    else:
        values, spellings = factorize("\n".join(lines).replace(mark, "\n").split("\n") if lines else [])
        lengths = 1 + np.fromiter(map(str.count, lines, repeat(mark)), np.int64, len(lines))
    if options.bins is not None:
        with suppress(ValueError):  # they may be the names of the bins, as in a sample
            return Tokens(_numbers(spellings, options)[values], lengths, float)
    meanings = interpret(list(map(str.strip, spellings)), options, are_cells=False)
    if all(meaning is None or len(str(meaning)) == 1 for meaning in meanings):  # 0 1 1 0 is 0110
        meanings = [None if meaning is None else str(meaning) for meaning in meanings]
    return Tokens(values, lengths, meanings.__getitem__)


def _numbers(words: list[str], options: ReadOptions) -> np.ndarray:
    words = list(map(str.strip, words))
    spelled = map(dict.fromkeys(missing_numbers(options), "nan").get, words, words, strict=True)
    return np.fromiter(map(float, map(str.replace, spelled, repeat(","), repeat("."))), float, len(words))
