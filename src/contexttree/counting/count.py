"""From data of any kind to its counts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from contexttree.counting.counts import Boundary, Counts, check_depth, check_options
from contexttree.counting.phase_counts import PhaseCounts
from contexttree.counting.sequence_counts import SequenceCounts
from contexttree.data.alphabet import Symbol
from contexttree.data.phases import MAX_PERIOD
from contexttree.data.sequences import Data, Sequences, as_sequences
from contexttree.errors import OptionError, require_whole
from contexttree.runtime import threads
from contexttree.runtime.threads import Executor


class Stream(ABC):
    """Data that can be counted without being held: see `Files`."""

    @abstractmethod
    def read(self) -> Sequences:
        """All its sequences, in memory."""

    @abstractmethod
    def count(
        self,
        max_depth: float | None,
        boundary: Boundary,
        alphabet: Iterable[Symbol] | None,
        executor: Executor | None,
    ) -> Counts: ...

    @abstractmethod
    def for_fitting(self, max_depth: float | None, executor: Executor | None = None) -> Sequences | Stream:
        """Its sequences if they give the same fit sooner and can be held, and otherwise itself."""


def count(
    data: Data | Stream,
    *,
    max_depth: float | None = None,
    boundary: Boundary = "start",
    alphabet: Iterable[Symbol] | None = None,
    executor: Executor | None = None,
) -> Counts:
    """Count the data once, for any number of calls to `fit`.

    Args:
        data: One sequence, many, or `Files`.
        max_depth: The longest context to count. With it, `Files` are read in pieces, and the counts can be saved.
        boundary: As in `fit`.
        alphabet: As in `fit`.
        executor: A `concurrent.futures.Executor` or a Dask client, to do the counting.

    Returns:
        What `fit`, `penalty_path` and `posterior` take in place of the data.

    Raises:
        DataError: If the data cannot be read, or leaves no position to count.
        OptionError: If an option makes no sense.

    Examples:
        >>> counts = ct.count(ct.read(ct.example()), max_depth=6)
        >>> [ct.fit(counts, method).depth for method in (ct.BIC(), ct.Markov(2))]
        [3, 2]
    """
    check_options(max_depth, boundary)
    threads.check_executor(executor)
    if isinstance(data, Stream):
        return data.count(max_depth, boundary, alphabet, executor)
    if isinstance(data, Counts):
        raise OptionError("this needs the sequences themselves, not their counts")
    return SequenceCounts(as_sequences(data, alphabet), max_depth, boundary, executor=executor)


def as_counts(
    data: Data | Stream | Counts,
    max_depth: float | None,
    boundary: Boundary | None,
    alphabet: Iterable[Symbol] | None,
    executor: Executor | None = None,
) -> tuple[Counts, float | None]:
    """Count the data unless that is done, and settle the depth limit."""
    if not isinstance(data, Counts):
        boundary = boundary or "start"
        return count(
            data, max_depth=max_depth, boundary=boundary, alphabet=alphabet, executor=executor
        ), max_depth
    check_depth(max_depth)
    if boundary not in (None, data.boundary) or (alphabet is not None and tuple(alphabet) != data.alphabet):
        raise OptionError("these counts were made with another boundary or alphabet: pass those to ct.count")
    if max_depth is not None and data.max_depth is not None and max_depth > data.max_depth:
        raise OptionError(f"max_depth is {max_depth}, but these counts stop at depth {data.max_depth}")
    return data, data.max_depth if max_depth is None else max_depth


def count_phases(
    data: Data | Stream | Counts,
    period: int,
    max_depth: float | None,
    boundary: Boundary | None,
    alphabet: Iterable[Symbol] | None,
    executor: Executor | None = None,
) -> list[PhaseCounts]:
    """The counts of each phase of a period, from one pass over the data."""
    require_whole("period", period, 1, most=MAX_PERIOD)
    threads.check_executor(executor)
    if isinstance(data, Counts | Stream):
        raise OptionError("a period needs the sequences themselves, not their counts")
    sequences = as_sequences(data, alphabet)
    whole = SequenceCounts(sequences, max_depth, boundary or "start", executor=executor, period=int(period))
    return [PhaseCounts(whole, phase) for phase in range(period)]
