"""Counts without their sequences: streamed, added up or loaded."""

from typing import Any, cast

import numpy as np

from contexttree.counting.counts import Boundary, Counts, is_limit
from contexttree.counting.cut import Cut
from contexttree.counting.forest import grow
from contexttree.counting.grafting import Forest
from contexttree.counting.on_tree import count_on_tree
from contexttree.counting.searcher import Searcher
from contexttree.counting.table import Shape, child_rows, sum_levels
from contexttree.counting.tally import Tally, require_counted
from contexttree.data.packing import MAX_POSITIONS
from contexttree.errors import DataError, OptionError
from contexttree.runtime import progress
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree


class TalliedCounts(Counts):
    """A table as deep as the limit needs no search. Windows are searched as if they were the data."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally.alphabet, tally.summary, tally.depth, cast(Boundary, tally.boundary))
        require_counted(tally.values)
        self._tally, self.n, self.dropped = tally, tally.n, tally.dropped
        self._require_positions()
        if tally.table is not None:
            self._shape = tally.shape
            tally.table[: self._shape.inner * self.k] = 0
            self._table = sum_levels(tally.table, self._shape)
        else:
            self._shape, (keys, values) = Shape.of(self.k, 0, 0), tally.windows()
            symbols = keys[:, 0] >> tally.layout.bits * (tally.layout.per_word - 1)
            self._table = np.array([np.bincount(symbols, values, self.k), np.zeros(self.k)])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tally,)

    def __add__(self, other: Counts) -> Counts:
        return add(self, other) if isinstance(other, Counts) else NotImplemented

    def __sub__(self, other: Counts) -> Counts:
        return subtract(self, other) if isinstance(other, Counts) else NotImplemented

    def tally(self) -> Tally:
        return self._tally

    def candidates(self, cut: Cut) -> CountTree:
        return super().candidates(cut._replace(max_depth=min(cut.max_depth, self.max_depth or 0)))

    def _count_on(self, tree: Tree) -> CountTree:
        if tree.depth > self._tally.depth:
            raise OptionError(
                f"the tree has depth {tree.depth}, but these counts stop at depth {self.max_depth}"
            )
        if self._tally.table is None:
            codes, stride = self._spelled(), self._tally.depth + 1
            return count_on_tree(tree, codes, self._tally.values, 0, 0, len(codes), grow=True, stride=stride)
        full, origins = tree.with_children(range(self.k + 2))
        rows = np.zeros(len(full), np.int64)
        for depth in range(len(full.levels) - 2):
            level = slice(*full.levels[depth + 1 : depth + 3])
            rows[level] = child_rows(self._shape, rows[full.parent[level]], depth, full.symbol[level])
        is_given = tree.depths[origins] == full.depths
        full, kept = full.subtree(is_given | self._table[rows].any(axis=1), is_given & tree.internal[origins])
        return CountTree(full, Rows.from_dense(self._table[rows[kept]]))

    def _grow(self, cut: Cut) -> CountTree:
        return grow(self._table, self._shape, cut, self._search)

    def _search(self, cut: Cut, rows: np.ndarray) -> list[Forest]:
        codes, depth = self._spelled(), self._tally.depth
        items = np.arange(depth, len(codes), depth + 1)
        searcher = Searcher(codes, codes, self._tally.values, self._shape)
        with progress.stage("searching", len(items)) as advance:
            return searcher.below(cut, items, np.array([0, len(items)]), rows, advance)

    def _spelled(self) -> np.ndarray:
        keys, layout = self._tally.windows().keys, self._tally.layout
        if (size := len(keys) * layout.length) > MAX_POSITIONS:
            raise DataError(
                f"{len(keys):,} contexts of depth {self.max_depth} hold over {MAX_POSITIONS:,} symbols, "
                "which is the limit: set a lower max_depth (--max-depth)"
            )
        needed = size * self.alphabet.dtype.itemsize + 16 * len(keys)
        self._tally.require_memory(needed, f"searching {len(keys):,} contexts")
        codes = layout.spell(keys).ravel()
        codes.flags.writeable = False
        return codes


def add(one: Counts, other: Counts) -> Counts:
    """The counts of both, over the union of their alphabets."""
    require_alike(one, other)
    n, tallies = one.n + other.n, [one.tally(), other.tally()]
    total = Tally(one.alphabet.union(other.alphabet), tallies[0].depth, one.boundary, n)
    if one.summary.weighting == "weights":
        total.mean_weight = sum(tally.n * tally.mean_weight for tally in tallies) / n
        for tally in tallies:
            total.add(tally, tally.mean_weight / total.mean_weight, n)
    else:
        for tally in tallies:
            total.add(tally)
    return TalliedCounts(total)


def subtract(whole: Counts, part: Counts) -> Counts:
    require_alike(whole, part)
    if whole.summary.weighting == "weights":
        raise OptionError("weighted counts cannot be taken away, as they were rescaled")
    tally = whole.tally()
    rest = Tally(whole.alphabet, tally.depth, tally.boundary, whole.n)
    rest.add(tally)
    rest.add(part.tally(), -1)
    summary = rest.summary
    require_counted(
        np.array([summary.sequences, summary.symbols, summary.gaps, summary.padding, rest.dropped])
    )
    return TalliedCounts(rest)


def require_alike(*parts: Counts) -> None:
    def traits(part: Counts) -> dict[str, Any]:
        read = part.summary.origin.options.given()
        return {
            "max_depth": part.max_depth if is_limit(part.max_depth) else "no limit",
            "boundary": part.boundary,
            "weights": "given" if part.summary.weighting == "weights" else "none",
        } | {name: read[name] for name in ("molecule", "symbols", "notes") if name in read}

    seen: dict[str, Any] = {}
    for part in parts:
        for name, value in traits(part).items():
            if seen.setdefault(name, value) != value:
                raise OptionError(
                    f"counts that differ in {name} cannot be combined: {seen[name]} and {value}"
                )
