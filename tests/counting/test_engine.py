"""The table and the search below it, however the work is cut up."""

from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import datasets, slides

import contexttree as ct
from contexttree.counting import forest, gathering, items, searcher, sequence_counts, table
from contexttree.counting.targets import Targets
from contexttree.runtime import interpreting, progress, threads
from contexttree.trees import rows


def with_gaps(rng, k, sizes):
    """Markers fall on the edges of blocks, next to each other, and in some blocks not at all."""
    lines = [rng.integers(k, size=size).astype(object) for size in sizes]
    for row in lines:
        row[1:-1][rng.random(len(row[1:-1])) < 0.01] = None
    return ct.Sequences([row.tolist() for row in lines], alphabet=range(k))


def naive_cells(codes, shape):
    """How often each cell holds a position's longest context."""
    k, cells, word, marker = shape.k, Counter(), [], 0
    for symbol in codes.tolist():
        if symbol >= k:
            word, marker = [], symbol - k
            continue
        if len(word) >= shape.skip:
            row = sum((code + 1) * k**age for age, code in enumerate(word[::-1][: shape.depth]))
            if len(word) < shape.depth:
                row += shape.words + marker * shape.inner
            cells[row * k + symbol] += 1
        word.append(symbol)
    return cells


@pytest.mark.parametrize(("k", "depth"), [(1, 0), (2, 0), (2, 1), (2, 11), (3, 2), (4, 3), (4, 4), (300, 1)])
@pytest.mark.parametrize("skip", [0, 12])
def test_each_position_is_counted_in_its_own_cell(monkeypatch, k, depth, skip):
    monkeypatch.setattr(table, "BLOCK", 37)
    codes = with_gaps(np.random.default_rng(depth), k, [1, 2, 900, 3, 12, 13, 2000]).codes
    shape = table.Shape.of(k, depth, skip)
    cells = np.zeros(shape.cells, np.uint32)
    for start, stop in [(0, 2), (2, 5), (5, 1000), (1000, len(codes))]:
        threads.run("counting", 0, [table.add_to_table(cells, codes, None, Targets(), shape, start, stop)])
    assert {cell: cells[cell] for cell in np.flatnonzero(cells[:-k])} == naive_cells(codes, shape)


@pytest.mark.parametrize("method", [ct.BIC(0.3), ct.BIC(0.3, "parameters"), ct.Context()], ids=str)
@pytest.mark.parametrize("period", [None, 3])
def test_batches_threads_and_the_tables_depth_change_nothing(monkeypatch, method, period):
    x = slides().sample(30_000, rng=0).astype(object)
    x[::701] = None
    data = ct.Sequences([x[:20_000], np.tile(x[:50], 40), x[20_000:]], weights=[1, 0.3, 2])
    expected = ct.fit(data, method, period=period)
    monkeypatch.setenv("CONTEXTTREE_THREADS", "3")
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 100)
    monkeypatch.setattr(forest, "_BATCH", 1)
    monkeypatch.setattr(gathering, "_SCAN", 1001)
    monkeypatch.setattr(table, "_MAX_CELLS", 1)
    monkeypatch.setattr(searcher, "_PART", 500)
    monkeypatch.setattr(rows, "_BLOCK", 7)
    for quick, roomy in [(1, 1), (8, 8), (8, 256)]:
        monkeypatch.setattr(sequence_counts, "QUICK_CELLS", quick)
        monkeypatch.setattr(sequence_counts, "ROOMY_CELLS", roomy)
        assert ct.fit(data, method, period=period) == expected


@given(datasets(), st.sampled_from(["start", "condition"]), st.booleans())
def test_a_search_that_shares_out_the_roots_children_is_exact(dataset, boundary, is_tallied):
    """As over an alphabet that is too large for a table."""
    sequences, alphabet = dataset
    sequences = [*sequences, [alphabet[0]] * 6]  # so that conditioning leaves something
    options = {"max_depth": 4, "boundary": boundary, "alphabet": alphabet}
    method = ct.BIC(0.2, "parameters")
    expected = ct.fit(sequences, method, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(searcher, "_PART", 1)
        patch.setattr(
            table.Shape,
            "choose",
            lambda k, _, n, depth, skip, *rest: table.Shape.of(k, 0, skip)._replace(span=n),
        )
        counts = ct.count(sequences, **options)
        found = ct.fit(counts + ct.count(sequences, **options) - counts if is_tallied else counts, method)
    assert found.nodes == expected.nodes


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_positions_are_gathered_in_order_from_both_ends(monkeypatch, cores):
    monkeypatch.setenv("CONTEXTTREE_THREADS", str(cores))
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 100)
    monkeypatch.setattr(gathering, "_SCAN", 5000)
    codes, shape = with_gaps(np.random.default_rng(0), 3, [9000, 2, 20_000]).codes, table.Shape.of(3, 2, 0)
    wanted = shape.inner + np.array([1, 2, 7])
    sizes = table.tabulate(codes, None, Targets(), shape)
    found = gathering.gather(codes, Targets(), sizes, shape, wanted, lambda _: None)
    words = [tuple(codes[position - 2 : position + 1].tolist()) for position in range(len(codes))]
    expected = [
        position
        for past in [(0, 1), (0, 2), (2, 1)]
        for symbol in range(3)
        for position, word in enumerate(words)
        if word == (*past, symbol)
    ]
    assert found.tolist() == expected


@given(st.lists(st.integers(0, 3) | st.integers(0, 2**32 - 1 >> 1), min_size=1, max_size=70))
def test_sorting_by_key_is_stable(keys):
    packed = np.array([key << 32 | 100 - place for place, key in enumerate(keys)])
    expected = sorted(packed.tolist(), key=lambda item: item >> 32)
    spare, slots = np.empty(len(keys) + items.FEW, np.int64), np.empty(2048, np.int64)
    interpreting.interpreted(items.sort_by_key)(packed, min(keys), max(keys), spare, slots)
    assert packed.tolist() == expected


class Recorder(progress.Display):
    def __init__(self):
        self.stages = []

    @contextmanager
    def stage(self, name, total):
        self.stages.append((name, total, steps := []))
        yield steps.append


@pytest.mark.parametrize("k", [4, 5000])
def test_progress_moves_in_small_steps_to_its_total(monkeypatch, k):
    """Over 5,000 symbols the table has only its root, so the whole search is of one subtree."""
    monkeypatch.setattr(progress, "display", recorder := Recorder())
    monkeypatch.setattr(threads, "SLICE", 5000)
    monkeypatch.setattr(forest, "_BATCH", 1)
    counts = ct.count(np.tile(np.random.default_rng(0).integers(k, size=50_000), 2), max_depth=30)
    counts.candidates(ct.Cut(max_depth=30))
    counts.tally()
    assert [name for name, _, _ in recorder.stages] == ["counting", "searching", "counting"]
    for name, total, steps in recorder.stages:
        assert sum(steps) == total
        assert min(steps) >= 0
        assert name == "counting" or max(steps) < total / 10
