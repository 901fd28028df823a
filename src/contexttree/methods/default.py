"""From counts to a model. Without a method, each default criterion is tried, and the highest is kept."""

from collections.abc import Iterable, Sequence

from contexttree.counting.counts import Counts
from contexttree.methods.method import Method
from contexttree.methods.penalized import default_criteria
from contexttree.models.model import Model
from contexttree.models.periodic import PeriodicModel


def fit_counts(counts: Counts, method: Method | None, max_depth: float | None) -> Model:
    return _highest(candidate.fit(counts, max_depth) for candidate in _candidates(method, counts))


def fit_phases(phases: Sequence[Counts], method: Method | None, max_depth: float | None) -> PeriodicModel:
    """All the phases get the same criterion."""
    return _highest(
        PeriodicModel([candidate.fit(phase, max_depth) for phase in phases])
        for candidate in _candidates(method, phases[0])
    )


def _candidates(method: Method | None, counts: Counts) -> Sequence[Method]:
    return default_criteria(max(counts.k, counts.branches)) if method is None else [method]


def _highest[M: (Model, PeriodicModel)](models: Iterable[M]) -> M:
    return max(models, key=lambda model: model.criterion or 0)
