"""Results for the nodes of a tree, looked up by word."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from contexttree.data.alphabet import Alphabet, Word
from contexttree.data.words import read_word, spellings
from contexttree.errors import DataError, OptionError
from contexttree.trees.tree import Tree

MAX_SPELLED = 100_000_000


class WordMap[V](Mapping[Word, V]):
    """A read-only mapping whose values are made on demand. A key may be spelled as the views spell it."""

    def __init__(self, alphabet: Alphabet, tree: Tree, is_key: np.ndarray, value: Callable[[int], V]) -> None:
        self._alphabet, self._tree, self._is_key, self._value = alphabet, tree, is_key, value

    def __getitem__(self, word: Any) -> V:
        try:
            node = self._tree.find(read_word(self._alphabet, word))
        except DataError:
            node = None
        if node is None or not self._is_key[node]:
            raise KeyError(word)
        return self._value(node)

    def __iter__(self) -> Iterator[Word]:
        return (
            self._alphabet.decode(self._tree.word(node)) for node in np.flatnonzero(self._is_key).tolist()
        )

    def __len__(self) -> int:
        return int(np.count_nonzero(self._is_key))

    def __repr__(self) -> str:
        items = [f"{word!r}: {self[word]!r}" for word in islice(self, 20)]
        if len(self) > len(items):
            items.append("…")
        return "{" + ", ".join(items) + "}"


def spell(alphabet: Alphabet, tree: Tree, nodes: np.ndarray) -> list[str]:
    """The words of these nodes in full."""
    if (size := tree.depths[nodes].sum()) > MAX_SPELLED:
        raise OptionError(
            f"those contexts hold {size:,} symbols, and the limit is {MAX_SPELLED:,}: ask for fewer"
        )
    codes, starts = tree.spell(nodes)
    texts, join = (
        np.array(spellings(alphabet), object)[codes].tolist(),
        ("" if alphabet.is_characters else " ").join,
    )
    return [
        join(texts[low + 1 : high]) or "ε"
        for low, high in zip(starts.tolist(), starts[1:].tolist(), strict=False)
    ]
