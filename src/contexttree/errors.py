"""What can go wrong. Every error is a `ValueError` whose message names the cause and the place."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class ContextTreeError(ValueError):
    """The base of every error that this package raises."""


class DataError(ContextTreeError):
    """The data cannot be read or used."""


class OptionError(ContextTreeError):
    """An option has a value that makes no sense."""


class ModelError(ContextTreeError):
    """A source or a model file is invalid, or cannot answer what was asked."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ImportError as error:
        advice = f'in the contexttree folder, run: pip install ".[{extra}]"'
        raise ImportError(f"{purpose} needs {error.name}: {advice}") from None


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise OptionError(f"{name} must be a positive number, not {value!r}")


def require_level(alpha: object) -> None:
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise OptionError(f"alpha must be between 0 and 1, not {alpha!r}")


def require_whole(name: str, value: object, least: int = 0) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number, at least {least}, not {value!r}")
