"""The symbols of a source, and the two markers that can end a past."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from itertools import count
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from contexttree.errors import DataError, OptionError

Symbol = str | int


class Marker(Enum):
    """Why a past goes back no further. With k symbols, a marker's code is k plus its value."""

    START = 0
    GAP = 1

    def __repr__(self) -> str:
        return self.name


START = Marker.START
GAP = Marker.GAP


class _End(str):
    """It is written as text, but equals only itself: "<end>" in the data is a label like any other."""

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "END"

    def __reduce__(self) -> str:
        return "END"


END = _End("<end>")
"""With `ends`, the symbol that follows each sequence. It is the last of its alphabet, and is in no context."""

Word = tuple[Symbol | Marker, ...]
"""A context, or any other node of a tree: oldest symbol first."""


class Alphabet(tuple[Symbol, ...]):
    """Distinct strings or integers, in the order of every law. A symbol's code is its index."""

    edges: list[float] | None = None
    """If the symbols are classes of real numbers, the edges between them."""
    other: Symbol | None = None
    """If the symbols are a capped vocabulary, the one that stands for all the rest."""

    def __new__(cls, symbols: Iterable[Any]) -> Self:
        if isinstance(symbols, cls):
            return symbols
        if not isinstance(symbols, Iterable):
            raise OptionError(f"the alphabet must list its symbols, and {symbols!r} does not")
        known = as_symbols(symbols)
        kinds = set(map(type, known))
        if type(None) in kinds:
            raise OptionError("the alphabet cannot hold None or NaN: they are gaps")
        if len(set(known)) < len(known):
            raise OptionError(f"the alphabet lists {Counter(known).most_common(1)[0][0]!r} more than once")
        if isinstance(symbols, set | frozenset):
            known.sort(key=None if len(kinds) == 1 else _order)
        if _End in kinds and known[-1] is not END:
            raise OptionError("END must be the last symbol of the alphabet")
        return super().__new__(cls, known)

    @cached_property
    def _codes(self) -> dict[Symbol | Marker, int]:
        # A file can only spell a number, so "3" finds 3 and 3 finds "3", unless both are symbols.
        codes: dict[Symbol | Marker, int] = {}
        if int in map(type, self):
            codes.update(zip(map(str, self), range(self.n_states), strict=False))
        codes.update(zip(self.with_markers, count()))
        return codes

    @cached_property
    def with_markers(self) -> Word:
        """What each code stands for."""
        return (*self, START, GAP)

    @property
    def has_end(self) -> bool:
        return len(self) > 0 and self[-1] is END

    @property
    def n_states(self) -> int:
        """How many of the symbols can stand in a context: all but `END`."""
        return len(self) - 1 if self.has_end else len(self)

    def with_end(self, has_end: bool = True) -> Alphabet:
        """The same states, followed by `END` or not."""
        if has_end == self.has_end:
            return self
        alphabet = Alphabet((*self, END) if has_end else self[:-1])
        alphabet.edges, alphabet.other = self.edges, self.other
        return alphabet

    @cached_property
    def is_characters(self) -> bool:
        """Whether words can be written without separators."""
        return all(len(str(symbol)) == 1 for symbol in self if symbol is not END)

    @property
    def dtype(self) -> np.dtype:
        return code_type(len(self))

    @cached_property
    def array(self) -> np.ndarray:
        """The symbols, in the most compact array that gives them back unchanged."""
        if all(isinstance(symbol, int) and abs(symbol) < 2**63 for symbol in self):
            return np.array(self, np.int64)
        if all(isinstance(symbol, str) and len(symbol) == 1 and symbol != "\0" for symbol in self):
            return np.array(self, "U1")
        return np.array(self, object)

    def code(self, symbol: Any) -> int | None:
        """The code of a symbol or a marker, or None for an unknown one."""
        code = self._codes.get(symbol)
        return self._codes.get(str(symbol)) if code is None and isinstance(symbol, Integral) else code

    def _code_each(self, symbols: list[Any]) -> list[int | None]:
        """`code` of each plain symbol, with that of a gap for None."""
        codes = list(map(self._codes.get, symbols))
        for place in [place for place, code in enumerate(codes) if code is None]:
            codes[place] = self.code(GAP if symbols[place] is None else symbols[place])
        return codes

    def standing_for(self, value: Any) -> Any:
        """The value itself, unless it is an unknown symbol that `other` stands for."""
        symbol = as_symbol(value)
        is_unknown = symbol is not None and self.code(symbol) is None
        return self.other if is_unknown and self.other is not None else value

    def union(self, other: Alphabet) -> Alphabet:
        """The one that holds the other, in its own order, or else all their symbols, sorted."""
        if self is other or not (self and other):
            return self or other
        if self.has_end != other.has_end:
            raise DataError("only some of the data has ends: read all of it with ends (--ends), or none")
        if self.edges != other.edges:
            raise DataError("the numbers were cut into different bins: give both the same edges")
        if (self.other is not None or other.other is not None) and self != other:
            raise DataError("the data has different vocabularies: read it together, or over one alphabet")
        # Files spell 3 and "3" alike, and which is read depends on the symbols beside it.
        spelled_alike = Alphabet({*self, *(symbol for symbol in other if self.code(symbol) is None)})
        for union in (self, other, spelled_alike):
            if all(len(set(map(union.code, part)) - {None}) == len(part) for part in (self, other)):
                return union
        return Alphabet({*self, *other})

    def commonest(self, counts: np.ndarray, size: int) -> Alphabet:
        """A vocabulary of this size at most, whose last symbol stands for the rare and the unseen."""
        if self.has_end:
            return self.with_end(False).commonest(counts[:-1], size).with_end()
        is_text = self.is_characters and all(isinstance(symbol, str) for symbol in self)
        other = "\N{REPLACEMENT CHARACTER}" if is_text else "<unk>"
        ranked = [code for code in np.argsort(-counts, kind="stable").tolist() if self[code] != other]
        vocabulary = Alphabet([*(self[code] for code in sorted(ranked[: size - 1])), other])
        vocabulary.other = other
        return vocabulary

    def encode(self, word: Any) -> tuple[int, ...]:
        """The codes of a word given as a tuple, or as a string of single characters."""
        codes = []
        for symbol in self.split(word):
            if (code := self.code(symbol)) is None:
                raise DataError(f"{symbol!r} in {word!r} is not in the alphabet {self.preview()}")
            codes.append(code)
        return tuple(codes)

    def decode(self, codes: Iterable[int]) -> Word:
        return tuple(map(self.with_markers.__getitem__, codes))

    def split(self, word: Any) -> Iterable[Any]:
        """The symbols of a word. A lone symbol is a word of length 1."""
        is_lone = not isinstance(word, Iterable) or (isinstance(word, str) and word in self._codes)
        return (word,) if is_lone else word

    def preview(self, most: int = 12) -> str:
        more = f", … {len(self) - most:,} more" if len(self) > most else ""
        return "{" + ", ".join(map(repr, self[:most])) + more + "}"


def code_type(k: int) -> np.dtype:
    """The type of an array of codes. There are only two, as each is compiled separately."""
    return np.dtype(np.uint8 if k + len(Marker) <= 256 else np.uint32)


def is_missing(value: Any) -> bool:
    return value is None or value is GAP or type(value).__name__ in ("NAType", "NaTType")  # pandas' own


def as_symbols(values: Iterable[Any]) -> list[Any]:
    """`as_symbol` of each, at once if they are all plain already, as a large vocabulary is."""
    listed = list(values)
    return listed if set(map(type, listed)) <= {str, int} else list(map(as_symbol, listed))


def as_symbol(value: Any) -> Symbol | None:
    """The plain string or integer that a value stands for, or None if it is missing."""
    if isinstance(value, str):
        return value if value is END else str.__str__(value)
    if isinstance(value, int | Integral | np.bool_):
        return int(value)
    if is_missing(value):
        return None
    if not isinstance(value, Real):
        raise DataError(
            f"symbols must be strings or integers, and {value!r:.40} is a {type(value).__name__}: "
            "convert them first, as with .astype(str)"
        )
    if value != value:
        return None
    if not float(value).is_integer():
        raise DataError(
            f"{value} is a real number, not a symbol: cut the series into classes with bins "
            "(--bins 4 for quartiles, or a list of edges)"
        )
    return int(float(value))


def _order(symbol: Symbol) -> tuple[bool, bool, Symbol]:
    return symbol is END, isinstance(symbol, str), symbol
