"""Names for the symbols of one view: cut once if they are long, never alike, and given whole in a key."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from contexttree.data.alphabet import END, Alphabet, Marker, Symbol
from contexttree.data.symbol_sets import SymbolSet
from contexttree.data.words import shorten, show_symbol
from contexttree.trees.tree import Codes

Item = Symbol | Marker | SymbolSet

WHOLE = 60
"""Characters: a longer name is cut even where there is room."""

_IN_KEY = 400  # characters of a whole name
_SPELLED = 40  # symbols of a context


class Names:
    """Each name has about `most` characters at most, and a set twice as many."""

    def __init__(self, items: Iterable[Item], most: int = WHOLE, commonest: Sequence[Item] = ()) -> None:
        """A set that is cut keeps its `commonest` symbols."""
        self._ranks = {symbol: rank for rank, symbol in enumerate(commonest)}
        items = list(dict.fromkeys(items))
        sets = [item for item in items if isinstance(item, SymbolSet)]
        texts: dict[Item, str] = {
            item: str(item) for item in items if not isinstance(item, SymbolSet | Marker) and item is not END
        }
        self._cut: dict[Item, str] = abbreviate(texts, most)
        self._cut |= _numbered({item: name for item in sets if (name := self._cut_set(item, most))})

    def __getitem__(self, item: Item) -> str:
        """In quotes if it holds a space, so that the symbols of a context stay apart."""
        if item not in self._cut:
            return show_symbol(item, sys.maxsize)
        return self._cut[item] if isinstance(item, SymbolSet) else show_symbol(self._cut[item], sys.maxsize)

    def alone(self, item: Item) -> str:
        """For a label of its own, where a space between words needs no quotes."""
        text = self._cut.get(item, item)
        return text if isinstance(text, str) and _is_plain_phrase(text) else self[item]

    def word(self, alphabet: Alphabet, codes: Codes) -> str:
        """Oldest symbol first. A long word keeps its two ends."""
        names = [self[item] for item in alphabet.decode(codes)]
        if len(names) > _SPELLED:
            names = [*names[: _SPELLED // 2], "…", *names[1 - _SPELLED // 2 :]]
        return ("" if alphabet.is_characters else " ").join(names) or "ε"

    @property
    def key(self) -> dict[str, str]:
        """For each name that was cut, the whole; preceded by the cut one, unless that begins it and no other."""
        uncut = Names(())
        wholes = {self.alone(item): shorten(uncut.alone(item), _IN_KEY) for item in self._cut}
        key = {}
        for short, whole in sorted(wholes.items()):
            begun = [other for other in wholes.values() if other.startswith(short.removesuffix("…"))]
            key[short] = whole if begun == [whole] else f"{short} = {whole}"
        return key

    def _cut_set(self, symbols: SymbolSet, most: int) -> str | None:
        if len(show_symbol(symbols, sys.maxsize)) <= 2 * most:
            return None
        opening, between, closing = ("[", "", "]") if symbols.is_characters else ("{", ", ", "}")
        names: list[str] = []
        for symbol in sorted(symbols, key=lambda symbol: self._ranks.get(symbol, 0)):
            name = show_symbol(self._cut.get(symbol) or _first_words(str(symbol), most), sys.maxsize)
            if names and len(between.join([*names, name])) > 2 * most - 6:
                names.append(f"…+{len(symbols) - len(names):,}")
                break
            names.append(name)
        return opening + between.join(names) + closing


def _is_plain_phrase(text: str) -> bool:
    return text.isprintable() and " " in text and text == " ".join(text.split()) != ""


def abbreviate[K](texts: Mapping[K, str], most: int) -> dict[K, str]:
    """Only those that are too long. They keep their first words; those that are then alike keep their two ends."""
    cut = {item: _first_words(text, most) for item, text in texts.items() if len(text) > most}
    uses = Counter([*cut.values(), *texts.values()])
    for item, text in texts.items():
        if item in cut and uses[cut[item]] > 1:
            ending = text.rsplit(" ", 1)[-1][-(most // 2 + 2) :]
            cut[item] = _first_words(text, max(most - len(ending), 4)) + ending
    return _numbered(cut)


def _first_words(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    end = text.rfind(" ", 3, most)
    return (text[:end].rstrip() if end > 0 else text[: most - 1]) + "…"


def _numbered[K](names: dict[K, str]) -> dict[K, str]:
    """The last resort for names that are alike."""
    uses, seen = Counter(names.values()), Counter[str]()
    numbered = {}
    for item, name in names.items():
        seen[name] += 1
        numbered[item] = name if uses[name] == 1 else f"{name}({seen[name]})"
    return numbered
