"""What every reader returns, and the rules for symbols that files spell out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from contexttree.data.alphabet import Symbol
from contexttree.data.tokens import Tokens
from contexttree.io.options import ReadOptions

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NOT_A_NUMBER = ("NA", "N/A", "NaN", "nan", "#N/A", "NULL", "null")
"""Among numbers, these can only mean a missing one."""

_WHOLE = re.compile(r"(0|-?[1-9]\d{0,30})(?:[.,]0*)?", re.ASCII)
_REAL = re.compile(NUMBER, re.ASCII)


@dataclass
class Parsed:
    tokens: Tokens
    description: str
    settled: dict[str, Any] = field(default_factory=dict)
    """Options that the reader worked out, and that new data must share."""
    alphabet: Sequence[Symbol] | None = None
    skipped_rows: int = 0
    names: Any = None
    labels: Any = None
    weights: np.ndarray | None = None
    frequencies: np.ndarray | None = None


def missing_words(options: ReadOptions) -> list[str]:
    return [options.missing] if isinstance(options.missing, str) else list(map(str, options.missing or ()))


def interpret(spellings: Sequence[str], options: ReadOptions) -> list[Any]:
    """What each distinct cell or word stands for: a string, a number if all are, or None if missing.

    3 and 3.0 are one state, but 007 is not 7.
    """
    declared = set(map(str, options.alphabet or ()))
    blank = {"", *missing_words(options)}
    words = [word.lower() for word in spellings] if options.fold_case else list(spellings)
    words = ["" if spelling in blank else word for spelling, word in zip(spellings, words, strict=True)]
    absent = {"", *(NOT_A_NUMBER if options.missing is None else ())} - declared
    present = [word for word in words if word not in absent]
    if not present or not all(_REAL.fullmatch(word.replace(",", ".")) for word in present):
        return [word if word in declared else _whole(word) or word or None for word in words]

    def number(word: str) -> Any:
        if word in declared or word in absent:
            return word if word in declared else None
        whole = _whole(word)
        return int(whole) if whole else word if word.lstrip("+-").isdigit() else float(word.replace(",", "."))

    return list(map(number, words))


def _whole(word: str) -> str | None:
    match = _WHOLE.fullmatch(word)
    return match[1] if match and not word.endswith((".", ",", ",000")) else None
