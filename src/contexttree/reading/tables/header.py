"""The names of a table's columns, and the ways to point at them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from contexttree.data.options import flag
from contexttree.errors import DataError


def fold(name: Any) -> str:
    """A name, without what varies between exports: case, and spaces or underscores."""
    return " ".join(str(name).replace("_", " ").casefold().split())


class Header:
    def __init__(self, owner: str, names: Sequence[Any]) -> None:
        self.owner, self.names = owner, list(map(str, names))
        self._alike = defaultdict(list)
        for column, name in enumerate(self.names):
            self._alike[fold(name)].append(column)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: Any) -> bool:
        return fold(name) in self._alike

    def __str__(self) -> str:
        names = [f"{name!r:.40}" for name in self.names]
        return ", ".join(names if len(names) <= 24 else [*names[:20], "…", *names[-2:]])

    def index(self, name: Any) -> int:
        """The exact spelling matters only where it must."""
        if name not in self:
            is_unsplit = len(self) == 1 and fold(name) in self.names[0].casefold().split()
            advice = f". If spaces set its columns apart, give {flag('separator', ' ')}" if is_unsplit else ""
            raise DataError(f"{self.owner} has no column {name!r}: it has {self}{advice}")
        alike = self._alike[fold(name)]
        found = [column for column in alike if self.names[column] == str(name)] or alike
        if len(found) > 1:
            raise DataError(f"{self.owner} has {len(found)} columns called {name!r}")
        return found[0]

    def select(self, names: str | Sequence[Any]) -> list[int]:
        """From a list of names, or from names and FIRST:LAST ranges separated by commas."""
        if not isinstance(names, str):
            return list(map(self.index, names))
        if names in self:
            return [self.index(names)]
        return [column for part in names.split(",") for column in self._span(part.strip())]

    def align(self, other: Header) -> Sequence[int]:
        """Where each of another table's columns is in this one."""
        if list(map(fold, self.names)) == list(map(fold, other.names)):
            return range(len(self))
        if sorted(map(fold, self.names)) != sorted(map(fold, other.names)):
            raise DataError(f"{self.owner} has other columns than {other.owner}: {self}")
        return self.select(other.names)

    def _span(self, text: str) -> Sequence[int]:
        if text in self or ":" not in text:
            return [self.index(text)]
        # A name such as 08:00 holds a colon of its own.
        cuts = [(text[:i], text[i + 1 :]) for i, character in enumerate(text) if character == ":"]
        first, last = max(cuts, key=lambda ends: sum(not end or end in self for end in ends))
        low = self.index(first) if first else 0
        high = self.index(last) if last else len(self) - 1
        if low > high:
            raise DataError(f"in {self.owner} the column {first!r} comes after {last!r}")
        return range(low, high + 1)
