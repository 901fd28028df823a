"""Run kernels on every core, in slices short enough for Ctrl-C and a progress bar.

Each call makes its own threads, so nothing is left to hang after a fork.
"""

import copy
import math
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial, reduce
from itertools import pairwise
from typing import Any, Protocol, cast

from contexttree.errors import OptionError
from contexttree.runtime import progress

type Task[T] = Generator[int, None, T]
"""Work that pauses after each slice to yield how much it did, and returns its result."""

SLICE = 1 << 22
"""Positions that a kernel handles in one call."""

WORTH_A_THREAD = 1 << 18
"""Positions below which starting a thread costs more than it saves."""


_local = threading.local()


class Executor(Protocol):
    """A `concurrent.futures.Executor`, or a Dask client."""

    def submit(self, job: Any, /, *arguments: Any, **options: Any) -> Any: ...


def cores() -> int:
    """Within one of enough jobs to keep every core busy, more threads would only queue up."""
    if getattr(_local, "is_one_of_many", False):
        return 1
    if wanted := os.environ.get("CONTEXTTREE_THREADS", "").lstrip("0"):
        return int(wanted)
    return os.process_cpu_count() or 1


def threads_for(positions: int) -> int:
    return 1 if positions < 2 * WORTH_A_THREAD else min(cores(), positions // WORTH_A_THREAD)


def shares(size: int, parts: int) -> list[tuple[int, int]]:
    """Cut range(size) into nearly equal parts."""
    return list(pairwise(size * part // parts for part in range(parts + 1)))


def slices(start: int, stop: int, step: int = SLICE) -> Iterator[tuple[int, int]]:
    return ((low, min(low + step, stop)) for low in range(start, stop, step))


def run[T](stage: str, total: int, tasks: Sequence[Task[T]]) -> list[T]:
    """Finish the tasks, each on a thread, and return their results in order."""
    with progress.stage(stage, total) as advance:
        return side_by_side(tasks, advance)


def side_by_side[T](tasks: Sequence[Task[T]], advance: Callable[[int], None]) -> list[T]:
    """`run`, within a stage that has other work too."""
    if len(tasks) == 1 or cores() == 1:
        return [_finish(task, advance, lambda: False) for task in tasks]
    cancelled = threading.Event()
    with ThreadPoolExecutor(cores()) as pool:
        try:
            futures = [pool.submit(_finish, task, advance, cancelled.is_set) for task in tasks]
            wait(futures, return_when=FIRST_EXCEPTION)
        finally:
            cancelled.set()
        return [future.result() for future in futures]


def map_slices[T](stage: str, size: int, work: Callable[[int, int], T], step: int = SLICE) -> list[T]:
    """Call work(start, stop) on slices that cover range(size), whatever the number of threads."""
    if size <= step and threads_for(size) == 1:
        return [work(0, size)]
    spans = list(slices(0, size, min(step, 2 * WORTH_A_THREAD)))

    def task(share: list[tuple[int, int]]) -> Task[list[T]]:
        results = []
        for start, stop in share:
            results.append(work(start, stop))
            yield stop - start
        return results

    tasks = [task(spans[low:high]) for low, high in shares(len(spans), threads_for(size))]
    return [result for results in run(stage, size, tasks) for result in results]


def map_jobs[T](
    stage: str, job: Callable[[Any], T], items: Sequence[Any], executor: Any = None, size: float = math.inf
) -> list[T]:
    """The one way that independent jobs are spread: over threads, an `Executor` or a Dask client.

    `size` is the positions that one job handles: small jobs are all Python, and threads would only queue up.
    """
    is_small = executor is None and size < WORTH_A_THREAD // 8
    if executor is None and not is_small and len(items) >= 2 * cores():
        job = partial(_on_one_core, job)
    results = []
    with progress.stage(stage, len(items)) as advance:
        for result in map(partial(_quietly, job), items) if is_small else each_result(job, items, executor):
            results.append(result)
            advance(1)
    return results


def brief_results[T](job: Callable[[Any], T], items: Iterable[Any], positions: int) -> Iterator[T]:
    """Of jobs that need no bar, in order. They get threads if they have enough positions between them."""
    return each_result(job, items, ahead=2 * cores()) if threads_for(positions) > 1 else map(job, items)


def for_each(job: Callable[[Any], None], items: Iterable[Any], positions: int) -> None:
    for _ in brief_results(job, items, positions):
        pass


def each_result[T](
    job: Callable[[Any], T], items: Iterable[Any], executor: Any = None, ahead: float = math.inf
) -> Iterator[T]:
    """The results in order, each forgotten once given, with at most `ahead` more under way."""
    check_executor(executor)
    futures: deque[Any] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        try:
            for item in items:
                futures.append(_submit(executor or pool, partial(_quietly, job, item)))
                if len(futures) > ahead:
                    yield futures.popleft().result()
            while futures:
                yield futures.popleft().result()
        finally:
            for future in futures:
                future.cancel()


def combined[T](
    job: Callable[[Any], T], items: Iterable[Any], combine: Callable[[T, T], T], executor: Any
) -> T:
    """All the results of a job made into one, in order. `combine` may change its first argument, and return it.

    Dask's workers combine them among themselves, in pairs, so the caller receives one however many there are.
    """
    if not _is_dask(executor):
        return reduce(combine, each_result(job, items, executor, workers(executor)))
    futures = [_submit(executor, partial(_quietly, job, item)) for item in items]
    try:
        while len(futures) > 1:
            pairs = zip(futures[::2], futures[1::2], strict=False)
            odd_one = futures[-1:] if len(futures) % 2 else []
            futures = [_submit(executor, partial(_on_copy, combine), *pair) for pair in pairs] + odd_one
        return cast(T, futures[0].result())
    finally:
        for future in futures:
            future.cancel()


def _on_copy[T](combine: Callable[[T, T], T], first: T, second: T) -> T:
    """Dask may use a result again, when a worker is lost."""
    return combine(copy.deepcopy(first), second)


def check_executor(executor: Any) -> None:
    if executor is not None and (not hasattr(executor, "submit") or isinstance(executor, type)):
        raise OptionError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}"
        )


def workers(executor: Any) -> int:
    """Into how many jobs to cut work whose every result is large."""
    return max(
        2, len(executor.nthreads()) if _is_dask(executor) else getattr(executor, "_max_workers", cores())
    )


def _is_dask(executor: Any) -> bool:
    return hasattr(executor, "nthreads")


def _submit(executor: Any, call: Callable[..., Any], *arguments: Any) -> Any:
    if not _is_dask(executor):
        return executor.submit(call, *arguments)
    with warnings.catch_warnings():
        # Dask advises scattering large arguments, but those are lost with their worker, and a task is not.
        warnings.filterwarnings("ignore", "Sending large graph")
        return executor.submit(call, *arguments, key=f"contexttree-{os.urandom(16).hex()}")


def _on_one_core[T](job: Callable[[Any], T], item: Any) -> T:
    _local.is_one_of_many = True  # the thread ends with its pool
    return job(item)


def _quietly[T](job: Callable[[Any], T], item: Any) -> T:
    with progress.inside_job():
        return job(item)


def _finish(task: Task[Any], advance: Callable[[int], None], is_cancelled: Callable[[], bool]) -> Any:
    try:
        while not is_cancelled():
            advance(next(task))
    except StopIteration as end:
        return end.value
