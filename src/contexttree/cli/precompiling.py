"""Compiling the everyday kernels on a spare core, while a new user's first command runs and its answer is read."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import contexttree as ct
from contexttree.counting.cut import Cut
from contexttree.counting.forest import grow_forests
from contexttree.counting.table import Shape
from contexttree.counting.targets import OWN_SYMBOLS
from contexttree.data.copies import originals
from contexttree.runtime import threads


def start() -> subprocess.Popen[bytes] | None:
    """Start the process, unless there is no spare core or this installation has had one."""
    import numba

    from contexttree.runtime.kernel_cache import KernelCache

    if threads.cores() < 2:
        return None
    try:
        folder = KernelCache(compile_all, []).cache_path
        Path(folder, f"precompiled.{numba.__version__}.{Path(__file__).stat().st_mtime_ns}").touch(
            exist_ok=False
        )
        quiet = subprocess.DEVNULL  # no reader of a pipe waits for it, and Ctrl-C stops only the command
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet, process_group=0
        )
    except OSError, RuntimeError:
        return None


def compile_all() -> None:
    """The deep search comes first: it takes longest, and meanwhile the command compiles what every fit needs."""
    codes = np.array([2, 0, 1, 0, 0, 1, 0], np.uint8)
    codes.flags.writeable = False
    table, root = np.array([[4, 2]], np.uint32), np.array([0])
    grow_forests(codes, None, OWN_SYMBOLS, table, Shape.of(2, 0, 0), Cut().normalized(), root)
    data = ct.read(ct.example())
    ct.penalty_path(data)
    ct.posterior(data).top(2)
    ct.fit(data, ct.CrossValidated()).score(data).accuracy  # noqa: B018
    originals(data)
    ct.compress(data.codes.tobytes())
    ct.fit(data).sample(100_000, rng=0)


if __name__ == "__main__":
    gc.disable()
    if sys.platform != "win32":
        os.nice(10)
    compile_all()
