"""From covariates to the columns of a regression."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from contexttree.data.covariates import Covariate, spell_level
from contexttree.data.packing import Unknown
from contexttree.data.words import shorten
from contexttree.errors import DataError


@dataclass(frozen=True)
class Term:
    """How one covariate enters a regression, as the training data settled it.

    A number is one column, and a category has one for each level but its first. If any value was missing, one more
    column marks those. Whatever has no column of its own gets the training data's means.
    """

    name: str
    levels: tuple[str, ...] | None
    is_fixed: bool
    has_missing: bool
    means: tuple[float, ...]
    """Of each column, among the values that are not missing."""
    spread: float
    """The standard deviation of a number. For a category, 1."""

    @classmethod
    def of(cls, name: str, covariate: Covariate, counted: np.ndarray, weights: np.ndarray) -> Self:
        """`counted` has the places in the covariate's values that count, and `weights` how much each does."""
        values, is_fixed = covariate.values[counted], not covariate.changes.any()
        if is_fixed:
            values = covariate.openings.repeat(np.diff(covariate.starts))[counted]
        is_known = ~np.isnan(values)
        values, weights, has_missing = values[is_known], weights[is_known], not is_known.all()
        if not len(values):
            raise DataError(f"the covariate {name!r} is missing everywhere: leave it out")
        if values.min() == values.max() and not has_missing:
            value = values[0] if covariate.levels is None else covariate.levels[int(values[0])]
            raise DataError(
                f"the covariate {name!r} is constant, always {spell_level(value):.40}: leave it out"
            )
        if covariate.levels is None:
            if abs(values).max() > 1e100:
                raise DataError(f"the covariate {name!r} reaches {abs(values).max():.3g}: rescale it")
            mean = float(np.average(values, weights=weights))
            spread = float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))
            return cls(name, None, is_fixed, has_missing, (mean,), spread or 1.0)
        shares = np.bincount(values.astype(np.int64), weights) / weights.sum()
        seen = np.flatnonzero(shares)
        levels = tuple(covariate.levels[level] for level in seen)
        return cls(name, levels, is_fixed, has_missing, tuple(shares[seen[1:]].tolist()), 1.0)

    @property
    def labels(self) -> list[str]:
        own = [self.name] if self.levels is None else [f"{self.name}={level}" for level in self.levels[1:]]
        return [*own, f"{self.name} missing"] if self.has_missing else own

    @property
    def width(self) -> int:
        return len(self.means) + self.has_missing

    def values_in(
        self, covariates: Mapping[str, Covariate], starts: np.ndarray, unknown: Unknown
    ) -> np.ndarray:
        """For each code of some data: the number, or the index of the level, which is −1 for an unknown one."""
        if self.name not in covariates:
            raise DataError(
                f"the model needs the covariate {self.name!r}, and the data lacks it: read the data with "
                "like=model, or give ct.Sequences(..., covariates=...); in a command, give a table that has it"
            )
        covariate = covariates[self.name]
        if self.is_fixed and covariate.changes.any():
            raise DataError(
                f"the covariate {self.name!r} was fixed within each sequence of the training data, "
                f"and it changes within sequence {covariate.changes.argmax() + 1:,}"
            )
        values = (
            covariate.openings.repeat(np.diff(starts)) if self.is_fixed else covariate.laid_out(starts).values
        )
        is_known = ~np.isnan(values)
        if self.levels is None:
            if covariate.levels is not None and is_known.any():
                raise DataError(
                    f"the covariate {self.name!r} must be a number, and it holds {covariate.levels[0]!r:.40}"
                )
            return values
        distinct, slots = np.unique(values[is_known], return_inverse=True)
        names = [spell_level(v) if covariate.levels is None else covariate.levels[int(v)] for v in distinct]
        numbers = {level: index for index, level in enumerate(self.levels)}
        if unknown != "gap" and (new := [name for name in names if name not in numbers]):
            raise DataError(
                f"the covariate {self.name!r} has no level {new[0]!r:.40} in the model, only "
                f"{shorten(', '.join(self.levels), 80)}; make it missing, or give unknown='gap' (--unknown gap)"
            )
        recoded = np.full(len(values), np.nan)
        recoded[is_known] = np.array([numbers.get(name, -1) for name in names])[slots]
        return recoded

    def fill(self, columns: np.ndarray, values: np.ndarray) -> None:
        """Write the columns of these values, one on each row. A number is centred and scaled."""
        is_missing, own = np.isnan(values), columns[: len(self.means)]
        if self.levels is None:
            own[0] = (values - self.means[0]) / self.spread
            own[0, is_missing] = 0
        else:
            own[:] = 0
            places = np.flatnonzero(values > 0)
            own[values[places].astype(np.int64) - 1, places] = 1
            # Beside a column that marks missing values, any filling gives the same fit, and zeros keep it sparse.
            own[:, (values < 0) | (is_missing & (not self.has_missing))] = np.array(self.means)[:, None]
        if self.has_missing:
            columns[-1] = is_missing


class Memory(NamedTuple):
    """Which covariates a context's law depends on."""

    lags: int = 0
    """Those that change, at each of so many positions before."""
    has_fixed: bool = False

    def holds(self, other: Memory) -> bool:
        return self.lags >= other.lags and self.has_fixed >= other.has_fixed

    def blocks(self, terms: Sequence[Term]) -> Iterator[tuple[Term, int]]:
        """Each term with its lag, in the order of the columns. A fixed one has the lag 0."""
        for lag in range(0 if self.has_fixed else 1, self.lags + 1):
            yield from ((term, lag) for term in terms if term.is_fixed == (lag == 0))

    def width(self, terms: Sequence[Term]) -> int:
        return sum(term.width for term, _ in self.blocks(terms))


@dataclass(frozen=True)
class Design:
    """The covariates of some data, as a model's terms read them."""

    terms: tuple[Term, ...]
    values: dict[str, np.ndarray]

    @classmethod
    def of(
        cls,
        terms: tuple[Term, ...],
        covariates: Mapping[str, Covariate],
        starts: np.ndarray,
        unknown: Unknown,
    ) -> Self:
        return cls(terms, {term.name: term.values_in(covariates, starts, unknown) for term in terms})

    def matrix(self, positions: np.ndarray, blocks: Sequence[tuple[Term, int]]) -> np.ndarray:
        """Of shape (1 + columns, positions): ones for the intercept, and then each block."""
        matrix, row = np.empty((1 + sum(term.width for term, _ in blocks), len(positions))), 1
        matrix[0] = 1
        for term, lag in blocks:
            term.fill(
                matrix[row : row + term.width], self.values[term.name].take(positions - lag, mode="clip")
            )
            row += term.width
        return matrix
