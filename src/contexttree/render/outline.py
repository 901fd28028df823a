"""A tree as an indented table that stays short: it unfolds the commonest nodes first."""

import heapq
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from contexttree.data.alphabet import Word
from contexttree.render.words import align, count_of, show_symbol, show_word
from contexttree.trees.tree import Tree

if TYPE_CHECKING:
    from contexttree.sources.source import Source

Intervals = Mapping[Word, np.ndarray] | None

_COLUMNS = 8  # larger alphabets show each law's likeliest symbols instead
_MAX_INDENT = 12


def outline(
    source: "Source", totals: np.ndarray | None, limit: int, intervals: Intervals = None
) -> list[str]:
    tree, alphabet = source.tree, source.alphabet
    importance = -tree.depths if totals is None else totals
    shown = _unfold(tree, importance, limit)
    is_wide = tree.k > _COLUMNS
    laws = ["likeliest next"] if is_wide else [show_symbol(symbol, 12) for symbol in alphabet]
    rows = [["context", *["count"] * (totals is not None), *laws]]
    stack = [(0, "", "")]
    while stack:
        node, indent, branch = stack.pop()
        prefix = (indent if len(indent) <= 3 * _MAX_INDENT else "…" + indent[1 - 3 * _MAX_INDENT :]) + branch
        if node < 0:
            rows.append([f"{prefix}… {-node:,} more"] + [""] * (len(rows[0]) - 1))
            continue
        children = shown.get(node, [])
        hidden = len(tree.children(node)) - len(children)
        label = show_word(alphabet, tree.word(node)) + (" [+]" if hidden and not children else "")
        rows.append(
            [
                prefix + label,
                *([] if totals is None else [f"{totals[node]:,.0f}"]),
                *_law(source, node, intervals),
            ]
        )
        below = children + [-hidden] * bool(hidden and children)
        indent += {"": "", "├─ ": "│  ", "└─ ": "   "}[branch]
        stack.extend((child, indent, "├─ " if i else "└─ ") for i, child in enumerate(reversed(below)))
    lines = align(
        rows, left=(0, *range(len(rows[0]) - len(laws), len(rows[0]))) if is_wide or intervals else (0,)
    )
    if left_out := len(tree) - 1 - sum(map(len, shown.values())):
        lines.append(f"{count_of(left_out, 'more node')} not shown; [+] marks a folded subtree.")
    return lines


def _unfold(tree: Tree, importance: np.ndarray, limit: int) -> dict[int, list[int]]:
    """The children to show under each unfolded node."""
    shown: dict[int, list[int]] = {}
    most = limit if len(tree) <= limit else max(_COLUMNS, limit // 5)
    heap, room = [(0.0, 0)], limit - 1
    while heap:
        node = heapq.heappop(heap)[1]
        children = np.array(tree.children(node), np.int64)
        children = np.sort(children[np.argsort(-importance[children], kind="stable")[:most]])
        if len(children) > room:
            break
        shown[node], room = children.tolist(), room - len(children)
        for child in children[tree.internal[children]].tolist():
            heapq.heappush(heap, (-importance[child], child))
    return shown


def _law(source: "Source", node: int, intervals: Intervals) -> list[str]:
    law = source.laws.dense(np.array([node]))[0]
    if np.isnan(law[0]):
        return [""] * (1 if len(law) > _COLUMNS else len(law))
    ends = intervals.get(source.alphabet.decode(source.tree.word(node))) if intervals else None

    def cell(a: int) -> str:
        return _probability(law[a]) + (
            "" if ends is None else " [{}, {}]".format(*map(_probability, ends[a]))
        )

    if len(law) <= _COLUMNS:
        return list(map(cell, range(len(law))))
    top = np.argsort(-law, kind="stable")[:4]
    return ["   ".join(f"{show_symbol(source.alphabet[a])} {cell(a)}" for a in top if law[a])]


def _probability(p: float) -> str:
    return "0" if p == 0 else f"{p:.3f}" if p >= 0.0005 else f"{p:.0e}"
