"""What several threads need, worked out by only one of them."""

from functools import cached_property
from threading import Lock
from typing import Any, Self, overload

_locks: dict[tuple[int, str | None], Lock] = {}
"""Kept apart from the objects, which have to pickle."""


class shared_property[T](cached_property[T]):
    """A `cached_property` for which other threads wait. Without that, each would spend the time and the memory."""

    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None) -> T: ...
    def __get__(self, instance: object, owner: type[Any] | None = None) -> T | Self:
        key = id(instance), self.attrname
        try:
            with _locks.setdefault(key, Lock()):
                return super().__get__(instance, owner)
        finally:
            _locks.pop(key, None)
