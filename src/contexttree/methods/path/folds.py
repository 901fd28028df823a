"""Parts of the data to hold out in turn: whole cases where there are enough, or else contiguous blocks.

A case is a sequence together with those of its copies that chance cannot explain, so a held-out sequence is never
predicted from its own duplicate. The folds are the same whether copies are written out or given as frequencies.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from contexttree.counting.sequence_counts import SequenceCounts
from contexttree.data.copies import checksums, merge_copies
from contexttree.data.sequences import Sequences
from contexttree.data.stretches import ranges, stretches
from contexttree.methods.copies import explained_copies
from contexttree.models.laws import Laws
from contexttree.models.smoothing.trial import Events
from contexttree.runtime.threads import shares, slices
from contexttree.trees.rows import sum_by_key
from contexttree.trees.tree import Tree
from contexttree.trees.walk import Walker

_UNIT = 4096  # the most positions of a block that are scored as one unit
_ENOUGH_UNITS = 20  # for some of the folds to stand for all
_MOST_WRITTEN_OUT = (
    2  # times the distinct sequences: a few copies are counted sooner than a weight for each position
)
_LONGEST_VARIANT = 250  # symbols


@dataclass(frozen=True)
class HeldOut:
    """Units of data to predict, each a case or a block. Their positions keep their real pasts."""

    codes: np.ndarray
    spans: list[tuple[int, int]]
    """Stretches of the codes."""
    weights: np.ndarray
    """For each position of the spans. It is 0 for those that do not count."""
    starts: np.ndarray
    """Where each unit begins among those positions."""
    repeats: np.ndarray
    """How many independent cases each unit stands for."""

    def losses(self, laws: Laws) -> np.ndarray:
        """The nats that each unit costs."""
        logs = np.concatenate([laws.log_probabilities(self.codes, *span) for span in self.spans])
        return np.add.reduceat(-self.weights * logs, self.starts)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The symbols that count in each unit."""
        return np.add.reduceat(self.weights, self.starts)

    def events(self, tree: Tree) -> Events:
        """The positions that count, gathered by the node that they reach."""
        walker, counted = Walker.over(tree), self.weights > 0
        nodes = np.concatenate([walker.locate(self.codes, *span) for span in self.spans])[counted].astype(
            np.int64
        )
        positions = np.concatenate([np.arange(*span) for span in self.spans])[counted]
        older = self.codes[positions - tree.depths[nodes] - 1].astype(np.int64)
        stop = np.where(
            tree.internal[nodes] & (older >= tree.k), older - tree.k + 1, 0
        )  # 1 by a start, 2 by a gap
        keys, weights = sum_by_key((3 * nodes + stop) * tree.k + self.codes[positions], self.weights[counted])
        places, symbols = np.divmod(keys, tree.k)
        return Events(places // 3, symbols, weights, np.where(places % 3 > 0, tree.k + places % 3 - 1, 0))


class Fold(NamedTuple):
    training: SequenceCounts
    held_out: HeldOut


class Folding:
    """Data that is ready to be cut into folds."""

    def __init__(self, counts: SequenceCounts, number: int) -> None:
        self.counts, self.number = counts, number
        self.data, self.amounts, self.cases = _distinct(counts)
        self.sizes = np.diff(self.data.starts)
        self.independence = 1.0
        """The share of the data that is left if each case counts once."""
        if counts.summary.weighting != "weights":
            self.independence = float(self.sizes @ self.cases / (self.sizes @ self.amounts))

    def folds(self, enough: float = math.inf) -> Iterator[Fold]:
        """Those that have something both to learn from and to predict.

        Args:
            enough: Score only about so many positions in all, from as few folds as will do.
        """
        cases, share = self.cases.sum(), min(enough / len(self.data.codes), 1)
        largest = (self.sizes * self.amounts / self.cases).max()
        is_by_case = cases >= self.number and largest <= 1.5 * (self.sizes @ self.amounts) / self.number
        if is_by_case:
            share = min(max(share, _ENOUGH_UNITS / len(self.data)), 1)
        # That share of the data is scored: every so many units, of the first few folds.
        used = math.ceil(share * self.number)
        every = max(round(used / (share * self.number)), 1)
        for part in range(used):
            fold = self._of_cases(part, every) if is_by_case else self._of_blocks(part, every, used)
            if fold is not None and fold.training.n and fold.held_out.sizes.any():
                yield fold

    def _of_cases(self, part: int, every: int) -> Fold:
        """The cases are dealt like cards, as files are often sorted by some group."""
        data, amounts, cases, sizes = self.data, self.amounts, self.cases, self.sizes
        rounds, remainders = np.divmod(cases.cumsum(), self.number)
        before, through = (
            np.diff(rounds * p + np.minimum(remainders, p), prepend=0) for p in (part, part + 1)
        )
        held = np.where(
            cases == 1, amounts * (through - before), amounts * through // cases - amounts * before // cases
        )

        def gather(chosen: np.ndarray) -> np.ndarray:
            codes = stretches(data.codes, data.starts[chosen], sizes[chosen])
            codes.flags.writeable = False
            return codes

        weights = _thinned(held, every)
        kept, scored = np.flatnonzero(amounts - held), np.flatnonzero(weights)
        repeats = (through - before)[scored] * (weights[scored] / held[scored])
        left = (amounts - held)[kept]
        if (left % 1).any() or left @ sizes[kept] > _MOST_WRITTEN_OUT * sizes[kept].sum():
            training = self.counts.of(gather(kept), left.repeat(sizes[kept]))
        else:
            training = self.counts.of(gather(kept.repeat(left.astype(np.int64))))
        codes = gather(scored)
        weights = self._scored(codes, np.arange(len(codes)), weights[scored].repeat(sizes[scored]))
        starts = sizes[scored].cumsum() - sizes[scored]
        return Fold(training, HeldOut(codes, [(0, len(codes))], weights, starts, repeats))

    def _of_blocks(self, part: int, every: int, used: int) -> Fold | None:
        """Long blocks, each of which leaves a gap, so that little is learnt from what stands next to a position.

        Where few folds are used, each has more blocks.
        """
        codes, k = self.data.codes, self.counts.k
        blocks = shares(len(codes), self.number * math.ceil(self.number / used))[part :: self.number]
        unit = min(_UNIT, math.ceil(len(codes) / _ENOUGH_UNITS))
        spans = [span for low, high in blocks for span in slices(low, high, unit)][::every]
        if not spans:
            return None
        kept = codes.copy()
        for low, high in blocks:
            kept[low:high] = k + 1
        kept[self.data.starts[:-1]] = k
        amounts = None if (self.amounts == 1).all() else self.amounts.repeat(self.sizes)
        lows, highs = np.array(spans).T
        positions, starts = ranges(lows, highs - lows), np.append(0, (highs - lows).cumsum()[:-1])
        weights = self._scored(codes, positions, 1.0 if amounts is None else amounts[positions])
        return Fold(
            self.counts.of(kept, amounts), HeldOut(codes, spans, weights, starts, np.ones(len(spans)))
        )

    def _scored(self, codes: np.ndarray, positions: np.ndarray, amounts: np.ndarray | float) -> np.ndarray:
        """The weights of these positions, which are 0 for those that the boundary rule does not count."""
        is_counted = codes[positions] < self.counts.k
        if self.counts.skip:
            markers = np.flatnonzero(codes >= self.counts.k)
            is_counted &= positions - markers[markers.searchsorted(positions, "right") - 1] > self.counts.skip
        return np.where(is_counted, amounts * self.independence, 0)


def _thinned(amounts: np.ndarray, every: int) -> np.ndarray:
    """An even sample by amount, so that a line which makes up a tenth of the data makes up a tenth of the sample."""
    if every == 1 or not amounts.any():
        return amounts
    usual = np.median(amounts[amounts > 0])
    return usual * np.diff(np.ceil((amounts / usual).cumsum() / every), prepend=0)


def _distinct(counts: SequenceCounts) -> tuple[Sequences, np.ndarray, np.ndarray]:
    """Each distinct sequence, how much it counts, and how many independent cases that is."""
    data = counts.counted()
    if counts.summary.weighting == "weights":  # each is a unit of a survey
        return data, np.ones(len(data)) if data.frequencies is None else data.frequencies, np.ones(len(data))
    data = merge_copies(data)
    if data.frequencies is None:
        return data, np.ones(len(data)), np.ones(len(data))
    # Copies can be written out in any order, so the sequences' order must come from their content.
    data = data[np.argsort(checksums(data))]
    seen, explained = data.frequencies, explained_copies(data)
    # No tree explains the variants of a log that has only a few. They are short, and far commoner than the rest.
    is_variant = (seen >= 5) & (seen**2 > 2 * seen.sum()) & (data.lengths <= _LONGEST_VARIANT)
    return data, seen, np.where(is_variant, seen, explained)
