"""Counts that add up: how often each symbol followed each past, cut at the depth limit.

They start as sorted windows, and move into a table as deep as the limit once that is the cheaper.
Whole counts are held in 32 bits while their total allows, and then as doubles, which are exact to 2⁵³.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from contexttree.counting.table import Shape, add_to_table, child_rows
from contexttree.counting.targets import OWN_SYMBOLS
from contexttree.counting.windows import Layout, Windows, merge
from contexttree.data.alphabet import Alphabet
from contexttree.data.sequences import Sequences, on_grid
from contexttree.data.summary import DataSummary, Origin
from contexttree.errors import DataError
from contexttree.runtime import memory, progress, threads

SMALL_TABLE = 1 << 27
"""Cells that are worth having from the start, if there is data enough. DNA at depth 12 has fewer."""

_CELLS_A_WINDOW = 8  # that take as much memory as a window does while it is merged
_PACKED = 1 << 17  # cells that are packed or unpacked at once, in the cache
_BLOCK = 1 << 24  # codes that are spelled out at once


def table_cells(k: int, depth: int) -> float:
    """Infinite for a table that the kernels cannot index."""
    cells = Shape.of(k, depth, 0).cells if k > 1 and depth < 32 else np.inf
    return cells if cells < 2**32 else np.inf


class Tally:
    def __init__(self, alphabet: Alphabet, depth: int, boundary: str, expected: float = 0) -> None:
        """`expected` is a guess at the number of positions to come, which only helps to choose the form."""
        self.alphabet, self.depth, self.boundary, self.expected = alphabet, depth, boundary, expected
        self.skip = depth if boundary == "condition" else 0
        self.summary, self.dropped = DataSummary(0, 0, 0, 0, None, Origin()), 0
        self.mean_weight = 1.0
        """Of a position, before the weights were rescaled."""
        self.table: np.ndarray | None = None
        self._runs: list[Windows] = []
        self._ceiling = 0.0  # on any count

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"table": None, "_runs": [], "_ceiling": 0.0, "arrays": self.arrays()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.restore(*vars(self).pop("arrays"))

    def __deepcopy__(self, _: object) -> Tally:
        """Without packing the counts, as pickling does. Runs of windows are never changed in place."""
        twin = object.__new__(Tally)
        vars(twin).update(vars(self), _runs=list(self._runs))
        twin.table = None if self.table is None else self.table.copy()
        return twin

    @property
    def shape(self) -> Shape:
        return Shape.of(len(self.alphabet), self.depth, self.skip)

    @property
    def layout(self) -> Layout:
        return Layout.of(len(self.alphabet), self.depth)

    @property
    def values(self) -> np.ndarray:
        """Each position is in exactly one of these counts."""
        if self.table is None:
            return self.windows().values
        return self.table[self.shape.inner * self.shape.k : -self.shape.k]

    @property
    def n(self) -> float:
        return float(self.values.sum())

    def add_sequences(self, data: Sequences) -> None:
        codes, weights = data.weighted_codes(self.skip)
        if (
            data.weights is not None
            and (sizes := np.where(data.weights > 0, data.usable(self.skip), 0)).any()
        ):
            self.mean_weight = float(sizes @ data.weights / sizes.sum())
        self.summary = self.summary.joined(data.summary)
        self.dropped += data.too_short(self.skip)
        if (translation := self._admit(data.alphabet)) is not None:
            codes = translation[codes]
            codes.flags.writeable = False
        self.expected = max(self.expected, len(codes))
        with progress.stage("counting", len(codes)) as advance:
            for low, high in threads.slices(0, len(codes), 1 + threads.SLICE // self.layout.words):
                part = None if weights is None else weights[low:high]
                self._make_room(high - low if part is None else part.sum())
                if self.table is None:
                    self._add_run(self.layout.windows_at(codes, part, self.skip, range(low, high)))
                    advance(high - low)
                else:
                    task = add_to_table(self.table, codes, weights, OWN_SYMBOLS, self.shape, low, high)
                    threads.side_by_side([task], advance)

    def add(self, other: Tally, factor: float = 1, total: float = 0) -> None:
        """Add the other's counts times a factor: −1, or one that rescales weights which will reach a total."""
        sign = 1 if factor > 0 else -1
        self.summary = self.summary.joined(other.summary, sign)
        self.dropped += sign * other.dropped
        translation, values = self._admit(other.alphabet), other.values
        self._make_room(max(factor, 0) * other.n, int(np.count_nonzero(values)) if self.table is None else 0)

        def scaled(values: np.ndarray) -> np.ndarray:
            if total:
                return on_grid(values * factor, total)
            return values if factor == 1 else values * float(factor)

        if translation is None and self.table is None and other.table is None:
            self._add_run(Windows(other.windows().keys, scaled(values)))
        elif translation is None and self.table is not None and other.table is not None:
            for low, high in threads.slices(0, len(values)):
                self._add_to_cells(slice(low, high), scaled(values[low:high]))
        else:
            for rows, amounts in other._spelled():
                self._add_rows(rows if translation is None else translation[rows], scaled(amounts))

    def windows(self) -> Windows:
        """The counts, while there is no table."""
        while len(self._runs) > 1:
            self._merge_last_runs()
        return (
            self._runs[0] if self._runs else Windows(np.empty((0, self.layout.words), np.int64), np.empty(0))
        )

    def require_memory(self, needed: float, job: str) -> None:
        """Refuse what cannot fit, and name a depth that would."""
        if not memory.fits(needed):
            k, most = len(self.alphabet), min(SMALL_TABLE, memory.available() / 10)
            depth = max((d for d in range(min(self.depth, 32)) if table_cells(k, d) <= most), default=0)
            advice = f"set a lower max_depth (--max-depth), such as {depth}"
            memory.require(needed, f"{job} of depth {self.depth}", advice)

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """For a file or another machine: keys, or a bit for each cell of a table; and the counts above 0."""
        values = self.values
        is_whole = self.summary.weighting != "weights"
        dtype = np.min_scalar_type(int(values.max(initial=0))) if is_whole else np.dtype(float)
        if self.table is None:
            return self.windows().keys, values.astype(dtype)
        # By slices and by indices: a mask that is true at random is several times slower.
        parts = [values[low:high] for low, high in threads.slices(0, len(values), _PACKED)]
        bits = [np.packbits(part > 0) for part in parts]
        seen = [part[np.flatnonzero(part > 0)].astype(dtype) for part in parts]
        return np.concatenate(bits), np.concatenate(seen)

    def restore(self, places: np.ndarray, values: np.ndarray) -> None:
        """Fill an empty tally with what `arrays` gave."""
        self._ceiling = float(values.sum(dtype=float))
        if places.ndim == 2:
            self._runs = [Windows(np.require(places, requirements="W"), values.astype(float))]
        else:
            self._new_table()
            cells, done = self.values, 0
            for low, high in threads.slices(0, len(cells), _PACKED):
                seen = np.flatnonzero(np.unpackbits(places[low // 8 :], count=high - low).view(bool))
                cells[low:high][seen] = values[done : done + len(seen)]
                done += len(seen)

    def _admit(self, alphabet: Alphabet) -> np.ndarray | None:
        """Widen the alphabet to hold another. Gives the new code for each of its codes, unless they agree."""
        if (union := self.alphabet.union(alphabet)) != self.alphabet:
            wider = Tally(union, self.depth, self.boundary, self.expected)
            wider.add(self)
            vars(self).update(vars(wider), mean_weight=self.mean_weight)
        if alphabet == union:
            return None
        return np.array([*map(union.code, alphabet), len(union), len(union) + 1], union.dtype)

    def _make_room(self, amount: float, windows: int = 0) -> None:
        """Choose the form, and counters that cannot overflow, for this much more in as many distinct windows."""
        self._ceiling += amount
        if self._ceiling >= 2**53:
            raise DataError("the counts would add up to over 2^53, beyond which they are not exact")
        if self.table is not None:
            if self.table.dtype != self._counter:
                narrow = self.values
                self._new_table()
                self.values[:] = narrow
            return
        cells = table_cells(len(self.alphabet), self.depth)
        windows = max(windows, len(self._runs[0].keys) if self._runs else 0)
        worth = max(_CELLS_A_WINDOW * windows, min(_CELLS_A_WINDOW * self.expected, SMALL_TABLE))
        if cells <= worth and memory.fits(cells * (self._counter.itemsize + 1)):
            blocks = self._spelled()
            self._new_table()
            self._runs = []
            for rows, values in blocks:
                self._add_rows(rows, values)

    @property
    def _counter(self) -> np.dtype:
        return np.dtype(np.uint32 if self.summary.weighting is None and self._ceiling < 2**32 else float)

    def _new_table(self) -> None:
        self.require_memory(self.shape.cells * self._counter.itemsize, "a table")
        self.table = np.zeros(self.shape.cells, self._counter)

    def _add_run(self, run: Windows) -> None:
        # Merging only runs of like size keeps the work near n log n.
        self._runs.append(run)
        while len(self._runs) > 1 and 2 * len(self._runs[-1].keys) > len(self._runs[-2].keys):
            self._merge_last_runs()

    def _merge_last_runs(self) -> None:
        # Room for all, not just these two: it will be needed in the end, and a refusal should come early.
        size = sum(len(run.keys) for run in self._runs)
        self.require_memory(size * 8 * (2 + self.layout.words), f"counting {size:,} contexts")
        self._runs[-2:] = [merge(*self._runs[-2:])]

    def _add_rows(self, rows: np.ndarray, values: np.ndarray) -> None:
        if self.table is None:
            ends = range(self.depth, rows.size, self.depth + 1)
            self._add_run(self.layout.windows_at(rows.ravel(), values.astype(float), 0, ends))
            return
        shape, words = self.shape, np.zeros(len(rows), np.int64)
        for depth in range(self.depth):
            older = child_rows(shape, words, depth, rows[:, -2 - depth].astype(np.int64))
            words = np.where(words < shape.words, older, words)
        self._add_to_cells((words - shape.inner) * shape.k + rows[:, -1], values)

    def _add_to_cells(self, cells: Any, values: np.ndarray) -> None:
        sums = self.values[cells] + values
        require_counted(sums)
        self.values[cells] = sums

    def _spelled(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The windows that were seen, as rows of codes, and their counts, a block at a time."""
        values, step = self.values, 1 + _BLOCK // (self.depth + 1)
        blocks = (slice(*block) for block in threads.slices(0, len(values), step))
        if self.table is None:
            keys, layout = self.windows().keys, self.layout
            return ((layout.spell(keys[block]), values[block]) for block in blocks)
        seen = (block.start + np.flatnonzero(values[block]) for block in blocks)
        return ((self._spell_cells(cells), values[cells]) for cells in seen)

    def _spell_cells(self, cells: np.ndarray) -> np.ndarray:
        shape, rows = self.shape, np.empty((len(cells), self.depth + 1), self.alphabet.dtype)
        words, rows[:, -1] = cells // shape.k + shape.inner, cells % shape.k
        markers, marked = np.divmod(words - shape.words, max(shape.inner, 1))
        words = np.where(markers < 0, words, marked)
        for depth in range(self.depth):
            older, symbols = np.divmod(words - 1, shape.k)
            rows[:, -2 - depth] = np.where(words > 0, symbols, shape.k + markers)
            words = older
        return rows


def require_counted(values: np.ndarray) -> None:
    if values.min(initial=0) < 0:
        raise DataError("the counts to take away are not part of these counts")
