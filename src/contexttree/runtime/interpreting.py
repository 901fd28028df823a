"""Sparing a small job the half second that Numba takes to start."""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

_SMALL = 300_000  # steps, which Python takes in less time than that


def quickest(kernel: Any, steps: int) -> Callable[..., Any]:
    """A kernel or, if that is done sooner, its own Python. It must not rely on integers that overflow."""
    return kernel if "numba" in sys.modules or steps > _SMALL else interpreted(kernel)


def interpreted(kernel: Any) -> Callable[..., Any]:
    code, names = kernel.function.__code__, kernel.function.__globals__
    helpers = {
        name: interpreted(names[name]) for name in code.co_names if type(names.get(name)) is type(kernel)
    }
    return FunctionType(code, names | helpers)
