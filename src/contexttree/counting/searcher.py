"""Running the deep search in many small parts, and turning what each one kept into trees."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from contexttree.counting.cut import Cut, require_room
from contexttree.counting.descent import CURSOR, ENTRY, NODE, Search, descend
from contexttree.counting.grafting import Forest, graft
from contexttree.counting.items import FEW
from contexttree.counting.table import Shape
from contexttree.data.stretches import ranges
from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree

# A search holds several times the memory of the tree that it finds, so there are many small ones.
_PART, _MOST_PARTS = 1 << 16, 96
_FIRST_LEVEL = Cut(min_gain=-1, max_depth=1).normalized()


@dataclass
class Searcher:
    """The data of a search. Each weight serves an equal stretch of the codes."""

    codes: np.ndarray
    predicted: np.ndarray
    weights: np.ndarray | None
    shape: Shape
    _found: list[int] = field(default_factory=list)
    """The size of each forest so far."""

    def below(
        self, cut: Cut, items: np.ndarray, roots: np.ndarray, rows: np.ndarray, advance: Callable[[int], None]
    ) -> list[Forest]:
        """The subtrees under some deepest rows of the table. Row r has the items from roots[r] to roots[r + 1]."""
        if self.shape.depth or self.shape.samples > 1 or len(items) <= _PART:
            return self._in_parts(cut, items, roots, rows, self.shape.depth, advance)
        # The alphabet is too large for a table, so the root's children are found first, and then shared out.
        search = threads.side_by_side([self._search(_FIRST_LEVEL, items, roots, 0)], lambda _: None)[0]
        if not search.cursor["nodes"][0]:  # every position follows the same symbol
            return self._in_parts(cut, items, roots, rows, 0, advance)
        top, children = self._harvest(search, rows).nodes, search.nodes[1 : search.cursor["nodes"][0]]
        names = np.flatnonzero(~top.tree.is_marker)[1:]
        roots = np.append(0, children["high"][: len(names)]).astype(np.int64)
        del search, children
        forests = self._in_parts(cut, items, roots, names, 1, advance) if len(names) else []
        advance(len(items) - int(roots[-1]))
        del items
        whole = graft(top, np.arange(len(top.tree)), forests)
        depths = whole.tree.bare().depths[1:]
        return [Forest(whole, rows, depths, np.zeros(len(depths), np.int32))]

    def _in_parts(
        self,
        cut: Cut,
        items: np.ndarray,
        roots: np.ndarray,
        names: np.ndarray,
        depth: int,
        advance: Callable[[int], None],
    ) -> list[Forest]:
        def task(low: int, high: int) -> threads.Task[Forest | None]:
            search = yield from self._search(cut, items, roots[low : high + 1], depth)
            return self._harvest(search, names[low:high]) if search.cursor["nodes"][0] else None

        workers = threads.threads_for(8 * len(items))  # a search takes far longer than a count
        # Some subtrees are slower than others, so each thread gets two parts or more.
        least = 1 if workers == 1 else 2 * workers
        parts = even_parts(roots, max(least, min(len(items) // _PART, _MOST_PARTS)))
        return list(filter(None, threads.side_by_side([task(*part) for part in parts], advance)))

    def _search(self, cut: Cut, items: np.ndarray, roots: np.ndarray, depth: int) -> threads.Task[Search]:
        stride = 1 if self.weights is None else len(self.codes) // len(self.weights)
        cursor = np.array([(-1, 0, 0, 0, 0)], CURSOR)
        data = self.codes, self.predicted, stride, self.shape.k, self.shape.columns
        buffers = np.empty((roots[1:] - roots[:-1]).max() + FEW, np.int64), np.empty(2048, np.int64)
        stores = np.empty(1024, NODE), np.empty(4096, ENTRY)
        search = Search(*data, cut, items, roots, depth, *buffers, *stores, cursor)
        done = int(roots[0])
        while not descend(search, self.weights, threads.SLICE):
            node, nodes, entries, started, need = cursor.item()
            if nodes + min(need, search.k + 2) > len(search.nodes):
                require_room(nodes, entries / nodes if nodes else 0)
            search = search._replace(
                nodes=_with_room(search.nodes, nodes, min(need, search.k + 2)),
                entries=_with_room(search.entries, entries, need),
            )
            # The search goes through the items from first to last.
            reached = max(done, int(roots[started] if node < 0 else search.nodes[node]["low"]))
            yield reached - done
            done = reached
        yield int(roots[-1]) - done
        return search

    def _harvest(self, search: Search, names: np.ndarray) -> Forest:
        """What a search kept, with each chain of only children spelled out."""
        _, size, used, _, _ = search.cursor.item()
        nodes, entries = search.nodes[:size], search.entries[:used]
        parent, forks = nodes["parent"].copy(), nodes["depth"].astype(np.int64)
        is_root = parent < 0
        above = np.where(is_root, search.root_depth - 1, forks[parent.clip(0)])
        lengths = np.where(nodes["first_child"] > 0, forks - above, 1)
        ends = lengths.cumsum()
        before = sum(self._found)
        self._found.append(int(ends[-1]))
        if sum(self._found).bit_length() > before.bit_length():  # asking the system each time would be slow
            require_room(sum(self._found), used / size)
        parents = np.arange(-1, ends[-1] - 1)
        parents[ends - lengths] = np.where(is_root, -1, ends[parent.clip(0)] - 1)
        positions, depths = search.items[nodes["low"]] & 0xFFFFFFFF, ranges(above + 1, lengths)
        symbols = self.codes[positions.repeat(lengths) - depths].astype(np.int64)
        symbols[parents < 0] = -1
        tree, order = Tree.from_edges(search.k, parents, symbols)
        counts = Rows(
            search.columns, np.append(nodes["first_entry"], used), entries["symbol"], entries["count"]
        )
        sources, names = np.arange(size).repeat(lengths)[order], names[-1 - parent[is_root]]
        roots = is_root.cumsum(dtype=np.int32)[sources[len(names) :]] - 1  # a root's nodes follow it
        return Forest(
            CountTree(tree, counts.take(sources)), names, depths[order[len(names) :]].astype(np.uint32), roots
        )


def even_parts(bounds: np.ndarray, parts: int) -> list[tuple[int, int]]:
    """Cut the rows, whose positions lie between these bounds, into runs with nearly as many each."""
    firsts = bounds.searchsorted([low for low, _ in threads.shares(int(bounds[-1]), parts)]).tolist()
    return [(low, high) for low, high in pairwise([*firsts, len(bounds) - 1]) if low < high]


def _with_room(store: np.ndarray, used: int, need: int) -> np.ndarray:
    if used + need <= len(store):
        return store
    larger = np.empty(3 * (used + need), store.dtype)
    larger[:used].view(np.uint8)[:] = store[:used].view(np.uint8)  # records would be copied field by field
    return larger
