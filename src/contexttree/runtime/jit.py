"""Numba kernels that cost nothing until they are called.

Starting Numba takes half a second, so it waits for the first call. Kernels release the GIL and never
allocate: callers pass every buffer, which spares reference counting and halves the time to compile.
"""

import inspect
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, cast

import numpy as np

from contexttree.runtime.sharing import shared_property

signed: Any = np.int64
"""Numba makes a float of a signed plus an unsigned integer, so codes are made signed before any sum."""
unsigned: Any = np.uint64
"""An unsigned index spares the test for a negative one."""


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls."""
    return cast(Callable[P, R], _Lazy(function, is_entry=True))


def helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call."""
    return cast(Callable[P, R], _Lazy(function, is_entry=False))


class _Lazy:
    def __init__(self, function: Any, is_entry: bool) -> None:
        self.function = function
        self.is_entry = is_entry
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """How Numba recognises this object when another kernel calls it."""
        return self.compiled._numba_type_

    @shared_property
    def compiled(self) -> Any:
        import numba

        from contexttree.runtime import compiler
        from contexttree.runtime.kernel_cache import KernelCache

        options = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
        if not self.is_entry:
            options |= {"no_cpython_wrapper": True, "forceinline": True}
            dispatcher = numba.njit(self.function, pipeline_class=compiler.HelperCompiler, **options)
            return compiler.without_literals(dispatcher)
        dispatcher = numba.njit(self.function, pipeline_class=compiler.KernelCompiler, **options)
        try:
            dispatcher._cache = KernelCache(self.function, sorted(self._files()))
        except RuntimeError:  # no folder is writable
            compiler.is_kept = False
        return dispatcher

    def _files(self) -> set[str]:
        used = map(self.function.__globals__.get, self.function.__code__.co_names)
        callees = [callee for callee in used if isinstance(callee, _Lazy)]
        return {inspect.getfile(self.function)}.union(*(callee._files() for callee in callees))
