"""A saved model, rebuilt from its JSON and checked."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.phases import MAX_PERIOD
from contexttree.models.fitting import Fitting, MethodRecord, Phase
from contexttree.models.laws import Laws
from contexttree.models.model import Model
from contexttree.models.periodic import PeriodicModel, PeriodicSource
from contexttree.models.predictor import Predictor
from contexttree.models.smoothing.smoother import PRIOR
from contexttree.models.source import Source
from contexttree.models.sparse import SparseModel
from contexttree.storage.covariates import rebuild_with_covariates
from contexttree.storage.validation import check, check_sizes, rebuild_alphabet, rebuild_summary
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import SYMBOL, Block, Rows
from contexttree.trees.sparse_tree import SparseTree
from contexttree.trees.tree import Tree


def rebuild(body: dict[str, Any]) -> Predictor:
    """A faulty body raises one of Python's own errors, for the caller to word. Its long lists are used up."""
    if "covariates" in body:
        plain = _build_source(body)
        check(type(plain) is Model and plain.stimuli is None, "its regressions have no counts")
        return rebuild_with_covariates(cast(Model, plain), body["covariates"])
    if "phases" not in body:
        return _build_source(body)
    phases = list(map(_build_source, body["phases"]))
    models = [phase for phase in phases if isinstance(phase, Model)]
    return PeriodicModel(models) if len(models) == len(phases) else PeriodicSource(phases)


def _build_source(body: dict[str, Any]) -> Source:
    alphabet = rebuild_alphabet(body)
    stimuli = rebuild_alphabet(body["stimuli"]) if "stimuli" in body else None
    if "sets" in body:
        shape = _build_shape(stimuli or alphabet, body)
        words = _build_counts(shape.expanded[0], len(alphabet), body["counts"])
        check((shape.pool(words).counts.sizes > 0).all(), "a node has no counts")
        return SparseModel(words, alphabet, _build_fitting(body["fitting"]), stimuli, shape)
    tree = _build_tree(len(stimuli or alphabet), body["tree"])
    if "fitting" in body:
        nodes = _build_counts(tree, len(alphabet), body["counts"])
        # A tree that was given, such as a chain's, splits even the words that never occur.
        check(((nodes.counts.sizes > 0) | tree.internal).all(), "a leaf has no counts")
        return Model(nodes, alphabet, _build_fitting(body["fitting"]), stimuli)
    rows, backoff = _build_rows(tree, len(alphabet), body["laws"]), _array(body["backoff"], float, len(tree))
    has_law = ~np.isnan(backoff)
    check((has_law | tree.internal).all() and not (backoff < 0).any(), "a context has no law")
    check(np.allclose((rows.totals + backoff)[has_law], 1, rtol=0), "a law does not sum to 1")
    check(has_law[tree.parent[1:][backoff[1:] > 0]].all(), "a law borrows from a node without one")
    branches = (stimuli or alphabet).n_states
    check((has_law | (tree.sum_children(~tree.is_marker) == branches)).all(), "a context is missing")
    return Source(Laws(tree, rows, backoff), alphabet, stimuli)


def _build_counts(tree: Tree, k: int, part: dict[str, Any]) -> CountTree:
    counts = _build_rows(tree, k, part)
    nodes = CountTree(tree, counts)
    check(nodes.n > 0, "it has no counts")
    above, parents = nodes.above, tree.parent.clip(0)

    def check_parents(block: Block) -> None:
        own, places, theirs = block.own, above[block.entries], parents[block.rows][block.own.owners]
        is_within = (counts.offsets[theirs] <= places) & (places < counts.offsets[theirs + 1])
        is_shared = is_within.all() and (counts.symbols[places] == own.symbols).all()
        check(is_shared, "a child has a symbol that its parent lacks")

    counts.each_block(check_parents)
    check((nodes.listed <= counts.values * (1 + 1e-9)).all(), "the children count more than their parent")
    return nodes


def _build_shape(alphabet: Alphabet, body: dict[str, Any]) -> SparseTree:
    sets = tuple(map(tuple, body["sets"]))
    for codes in sets:
        check(
            all(type(code) is int and 0 <= code < alphabet.n_states for code in codes),
            "a set has wrong symbols",
        )
        check(len(codes) > 1 and list(codes) == sorted(set(codes)), "a set is too small or out of order")
    check(list(sets) == sorted(set(sets)), "the sets are out of order")
    shape = SparseTree(_build_tree(len(alphabet) + len(sets), body["tree"]), sets, alphabet.n_states)
    words = shape.expanded[0]
    check(
        (np.diff(words.parent * (words.k + 2) + words.symbol) > 0).all(), "the sets of two siblings overlap"
    )
    return shape


def _build_tree(k: int, part: dict[str, Any]) -> Tree:
    size = len(part["parent"])
    parent, symbol = (_array(dict.pop(part, name), np.int64, size) for name in ("parent", "symbol"))
    internal = _array(dict.pop(part, "internal"), bool, size)
    check(parent[0] == symbol[0] == -1, "the tree has no root")
    check((parent[1:] >= 0).all() and (parent < np.arange(size)).all(), "a node comes before its parent")
    check((symbol[1:] >= 0).all() and (symbol < k + 2).all(), "a node's symbol is not in the alphabet")
    check((np.diff(parent * (k + 2) + symbol) > 0).all(), "the nodes are out of order")
    check(internal[parent[1:]].all() and not internal[symbol >= k].any(), "a leaf has children")
    return Tree(k, parent, symbol, internal)


def _build_rows(tree: Tree, k: int, part: dict[str, Any]) -> Rows:
    sizes = _array(dict.pop(part, "sizes"), np.int64, len(tree))
    check((sizes >= 0).all() and (sizes <= k).all(), "a row has an impossible size")
    symbols = _array(dict.pop(part, "symbols"), np.int64, sizes.sum())
    check((symbols >= 0).all() and (symbols < k).all(), "a row has wrong symbols")
    symbols = symbols.astype(SYMBOL)
    values = _array(dict.pop(part, "values"), float, sizes.sum())
    rows = Rows(k, np.append(0, sizes.cumsum()), symbols, values)
    rows.each_block(lambda block: check((np.diff(block.own.keys) > 0).all(), "a row has wrong symbols"))
    check((values > 0).all() and (values < 1e100).all(), "a count or a probability is out of range")
    return rows


def _build_fitting(part: dict[str, Any]) -> Fitting:
    records = {name: _build_method(part[name]) for name in ("method", "rule") if part[name] is not None}
    fitting = Fitting(**{**part, **records, "data": rebuild_summary(part["data"])})
    check_sizes(fitting.dropped)
    if part.get("phase") is not None:
        phase = Phase(**part["phase"])
        check_sizes(
            phase.index, phase.period - phase.index - 1, MAX_PERIOD - phase.period, round(phase.n) - 1
        )
        fitting = replace(fitting, phase=phase)
    numbers: list[Any] = [number for number in (fitting.criterion, fitting.max_depth) if number is not None]
    numbers += [detail for detail in dict.values(fitting.details) if not isinstance(detail, str)]
    check(
        all(isinstance(number, int | float) and abs(number) < 1e300 for number in numbers),
        "a figure is not a number",
    )
    check("method" in records and fitting.boundary in ("start", "condition"), "the method is not named")
    if fitting.smoothing is not None:
        coefficients = np.array(fitting.smoothing, float)
        check(
            coefficients.shape == PRIOR.shape and (abs(coefficients) < 1e6).all(),
            "the smoothing is out of range",
        )
        fitting = replace(fitting, smoothing=coefficients.tolist())
    return fitting


def _build_method(part: dict[str, Any]) -> MethodRecord:
    record = MethodRecord(**part)
    texts = [record.name, record.label, *dict.keys(record.options)]
    check(all(isinstance(text, str) for text in texts), "a name is not text")
    return record


def _array(items: Any, dtype: type, size: int) -> np.ndarray:
    check(isinstance(items, list) and len(items) == size, "a list has the wrong length")
    return np.fromiter(items, dtype, size)
