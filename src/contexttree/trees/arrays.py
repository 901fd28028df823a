"""A base for values that are made of arrays."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Arrays:
    """Holds its arrays read-only, compares by their content, and pickles without its caches."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(map(_same, self._parts(), other._parts(), strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts()

    def bare(self) -> Self:
        """The same arrays, without keeping alive what was worked out from them."""
        return type(self)(*(part.bare() if isinstance(part, Arrays) else part for part in self._parts()))

    def _parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))


def _same(a: Any, b: Any) -> bool:
    return np.array_equal(a, b, equal_nan=True) if isinstance(a, np.ndarray) else a == b
