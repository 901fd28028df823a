"""The fast search, from the root down.

`merge_siblings` lets siblings share a leaf. Here they may share a subtree too: siblings with like laws are laid over
each other, the pooled counts are weighed again, and the group is kept if that raises the criterion.
"""

from dataclasses import replace

import numpy as np

from contexttree.counting.counts import Counts
from contexttree.counting.cut import Cut
from contexttree.data.stretches import ranges
from contexttree.methods.pruning import TIE
from contexttree.methods.sparse.prices import Prices
from contexttree.methods.sparse.siblings import Merged, merge_siblings
from contexttree.trees.count_tree import CountTree
from contexttree.trees.sparse_tree import Node, SparseTree
from contexttree.trees.tree import Tree


def search_by_merging(counts: Counts, prices: Prices, max_depth: float, pooled_levels: int) -> SparseTree:
    """A tree whose sets hold the seen symbols alone. Below the `pooled_levels`, siblings share only leaves."""
    least = prices.leaf + 2 * prices.member  # a split that gains has two seen children, and one more leaf
    cut = Cut(least, additive=not prices.is_complete, max_depth=max_depth, child_price=prices.member)
    forest = counts.candidates(cut)
    merged, chosen = merge_siblings(forest, prices), [Node(-1, (), False)]
    nodes = places = np.array([0])  # of one level: in the forest, and in `chosen`
    depth = 0
    while len(nodes):
        if depth < pooled_levels:
            _regroup(forest, merged, prices)
        for place in places[merged.is_active[nodes]]:
            chosen[place] = chosen[place]._replace(is_internal=True)
        children = _children(forest.tree, nodes[merged.is_active[nodes]])
        if not len(children):
            break
        _, first, groups, sizes = np.unique(
            merged.group[children], return_index=True, return_inverse=True, return_counts=True
        )
        new = len(chosen) + np.arange(len(first))
        parents = places[nodes.searchsorted(forest.tree.parent[children[first]])].tolist()
        symbols = forest.tree.symbol[children[np.argsort(groups, kind="stable")]]
        sets = np.split(symbols, sizes.cumsum()[:-1])
        chosen += [
            Node(above, tuple(codes.tolist()), False) for above, codes in zip(parents, sets, strict=True)
        ]
        if depth < pooled_levels:
            forest = _pool(forest, children, groups)
            merged, nodes, places = merge_siblings(forest, prices), np.arange(len(new)), new
        else:
            is_alone = sizes[groups] == 1
            nodes, places = children[is_alone], new[groups[is_alone]]
        depth += 1
    return SparseTree.from_nodes(forest.tree.k, counts.branches, chosen)


def _regroup(forest: CountTree, merged: Merged, prices: Prices) -> None:
    """Choose again which roots are split and how their children are grouped, now that they may share subtrees."""
    tree, roots = forest.tree, forest.tree.roots
    children = _children(tree, np.arange(roots))
    if not len(children):
        return
    top = forest.subtree(tree.depths <= 1, tree.depths == 0)
    alike = merge_siblings(top, prices, may_merge_all=True).group[children]
    groups, values = _with_some_pooled(forest, merged, prices, children, alike)
    rival_groups, rivals = _with_all_pooled(forest, top, prices, children, alike)
    is_better = rivals > values + TIE
    merged.group[children] = np.where(is_better[tree.parent[children]], len(tree) + rival_groups, groups)
    as_leaves = prices.leaf_values(top)[0][:roots]
    merged.is_active[:roots] = np.where(is_better, rivals, values) > as_leaves + TIE


def _with_some_pooled(
    forest: CountTree, merged: Merged, prices: Prices, children: np.ndarray, alike: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each child's group and each root's split value, if children that kept a subtree share it wherever that gains."""
    roots = forest.tree.roots
    groups, values = merged.group[children], merged.with_memory[:roots]
    tried = np.flatnonzero(merged.is_active[children] & _is_alone(groups))
    tried = tried[~_is_alone(alike[tried])]
    if not len(tried):
        return groups, values
    _, first, numbers = np.unique(alike[tried], return_index=True, return_inverse=True)
    pooled = merge_siblings(_pool(forest, children[tried], numbers), prices)
    gains = pooled.values[: len(first)] - np.bincount(numbers, merged.values[children[tried]])
    is_kept = (gains > TIE) & pooled.is_active[: len(first)]
    groups[tried] = np.where(is_kept[numbers], groups[tried[first]][numbers], groups[tried])
    owners = forest.tree.parent[children[tried[first]]]
    return groups, values + np.bincount(owners, np.where(is_kept, gains, 0), roots)


def _with_all_pooled(
    forest: CountTree, top: CountTree, prices: Prices, children: np.ndarray, alike: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each child's group and each root's split value, if all the children with like laws share a subtree."""
    tree, roots = top.tree, top.tree.roots
    _, first, groups = np.unique(alike, return_index=True, return_inverse=True)
    pooled = merge_siblings(_pool(forest, children, groups), prices)
    owners, is_split = tree.parent[children[first]], pooled.is_active[: len(first)]
    as_leaves, pays = prices.leaf_values(top)
    values = tree.sum_children(np.where(tree.is_marker, as_leaves, 0) - prices.member)[:roots]
    values += np.bincount(owners, pooled.values[: len(first)], roots)
    if prices.is_complete:  # the symbols that never occur need a leaf to join
        has_unseen = tree.sum_children(~tree.is_marker)[:roots] < top.branches
        values[has_unseen & (np.bincount(owners, ~is_split, roots) == 0)] -= prices.leaf
    # One block must lead to a further split or a start context.
    leads_on = is_split | (tree.sum_children(pays) > 0)[owners]
    is_allowed = (np.bincount(owners, minlength=roots) > 1) | (np.bincount(owners, leads_on, roots) > 0)
    return groups, np.where(is_allowed, values, -np.inf)


def _is_alone(groups: np.ndarray) -> np.ndarray:
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[numbers] == 1


def _children(tree: Tree, nodes: np.ndarray) -> np.ndarray:
    """Without the markers."""
    children = ranges(tree.first_child[nodes], tree.first_child[nodes + 1] - tree.first_child[nodes])
    return children[~tree.is_marker[children]]


def _pool(forest: CountTree, nodes: np.ndarray, groups: np.ndarray) -> CountTree:
    """A forest with a root for each group, numbered from 0: the sum of the subtrees of its nodes.

    It stops wherever one of them was not counted further.
    """
    tree, width, size = forest.tree, forest.tree.k + 2, groups.max() + 1
    sizes = np.diff(tree.first_child)
    old, new, parents, symbols = [nodes], [groups], [np.full(size, -1)], [np.full(size, -1)]
    while len(old[-1]):
        goes_on = ~np.isin(new[-1], new[-1][sizes[old[-1]] == 0])
        above = old[-1][goes_on]
        below = ranges(tree.first_child[above], sizes[above])
        keys = new[-1][goes_on].repeat(sizes[above]) * width + tree.symbol[below]
        edges, numbers = np.unique(keys, return_inverse=True)
        old.append(below)
        new.append(size + numbers)
        parents.append(edges // width)
        symbols.append(edges % width)
        size += len(edges)
    parent = np.concatenate(parents)
    internal = np.bincount(parent + 1, minlength=size + 1)[1:] > 0
    counts = forest.counts.take(np.concatenate(old)).added(np.concatenate(new), size)
    return replace(forest, tree=Tree(tree.k, parent, np.concatenate(symbols), internal), counts=counts)
