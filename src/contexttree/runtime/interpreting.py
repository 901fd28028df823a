"""Sparing a small job the half second that Numba takes to start."""

import sys
from collections.abc import Callable
from typing import Any

_SMALL = 300_000  # steps, which Python takes in less time than that


def quickest(kernel: Any, steps: int) -> Callable[..., Any]:
    """A kernel that calls no helper or, if that is done sooner, its own Python function."""
    return kernel if "numba" in sys.modules or steps > _SMALL else kernel.function
