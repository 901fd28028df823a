"""Draw symbols one after another, each from the law of its context."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.sequences import Sequences
from contexttree.data.tokens import Tokens
from contexttree.errors import ModelError, OptionError, require_whole
from contexttree.models.laws import DENSE_CELLS, FlatLaws, Laws
from contexttree.models.process import checked_length
from contexttree.runtime import memory, threads
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.trees.rows import lower_bound
from contexttree.trees.walk import Walker, context_at, recall, remember, walk_on

_FEW_SYMBOLS = 16  # up to here, comparing with every threshold beats searching for the right one
_CHUNK = 1 << 17

MAX_DRAWN = 10**9
"""Symbols in all the cases of one call. It stops a source whose cases never end."""


class Sampler(NamedTuple):
    walker: Walker
    laws: FlatLaws
    cumulative: np.ndarray
    """The running sums of each sparse row."""
    thresholds: np.ndarray
    """The running sums of each whole law; or none, where that is not worth it."""
    by_history: np.ndarray
    """For up to four symbols, four thresholds for each of the walker's histories, or −1 where it is not enough.
    Each symbol waits for the last, so every cycle shows: these are the floats' bits, which compare sooner."""

    @classmethod
    def of(cls, laws: Laws) -> Sampler:
        k, nodes, jumps = laws.rows.k, len(laws.tree), laws.walker.jumps
        cumulative, thresholds, by_history = np.empty(len(laws.rows.values)), np.empty((0, k)), np.empty(0)
        if k <= _FEW_SYMBOLS and nodes * k <= DENSE_CELLS:
            thresholds = laws.dense(np.arange(nodes)).cumsum(axis=1)
            thresholds /= thresholds[:, -1:]  # rounding must leave no room for an impossible symbol
            if k <= 4:
                by_history = np.ones((len(jumps), 4))
                by_history[:, :k] = thresholds[jumps.clip(0)]
                by_history[(jumps < 0) | np.isnan(by_history[:, 0])] = -1
        else:
            _accumulate(laws.flat, cumulative)
        return cls(laws.walker, laws.flat, cumulative, thresholds, by_history.view(np.int64).ravel())


class _Cases(NamedTuple):
    opening: np.ndarray
    """A start marker, and as much of the past as matters."""
    period: int
    position: int
    """Of the first symbol drawn, in its sequence."""
    most: int
    end: int


def _sampler_of(laws: Laws) -> Sampler:
    """Made once, and kept with the laws as their own cached properties are."""
    return vars(laws).get("sampler") or vars(laws).setdefault("sampler", Sampler.of(laws))


def sample(
    laws: Laws,
    fall_back: Callable[[np.ndarray], Laws],
    generator: np.random.Generator,
    past: np.ndarray,
    n: int,
    spelling: np.ndarray,
) -> threads.Task[np.ndarray]:
    """The spelled symbols. `fall_back` gives laws for a past that these cannot answer."""
    codes, symbols = np.empty(len(past) + n, past.dtype), np.empty(n, spelling.dtype)
    codes[: len(past)] = past

    def draw(start: int, uniforms: np.ndarray) -> None:
        nonlocal laws
        done, start = 0, start + len(past)
        while True:
            job = quickest(_draw, laws.walker.steps * (len(uniforms) - done))
            done += job(_sampler_of(laws), uniforms[done:], codes, start + done)
            if done == len(uniforms):
                return
            laws = fall_back(codes[: start + done])

    def spell(start: int, stop: int) -> None:
        spelling.take(codes[len(past) :][start:stop], out=symbols[start:stop], mode="clip")

    if n <= _CHUNK:
        draw(0, generator.random(n))
        spell(0, n)
        return symbols
    # Each symbol waits for the last, but another thread can make the random numbers and spell the result.
    with ThreadPoolExecutor(1) as assistant:
        upcoming, spelled = assistant.submit(generator.random, _CHUNK), []
        for start, stop in threads.slices(0, n, _CHUNK):
            uniforms, upcoming = upcoming, assistant.submit(generator.random, min(_CHUNK, n - stop))
            draw(start, uniforms.result())
            spelled.append(assistant.submit(spell, start, stop))
            yield stop - start
    for future in spelled:
        future.result()
    return symbols


def redraw(laws: Laws, generator: np.random.Generator, codes: np.ndarray) -> None:
    """Replace every symbol and keep the markers, with laws that can answer every past."""
    for start, stop in threads.slices(0, len(codes)):
        _redraw(_sampler_of(laws), generator.random(stop - start), codes, start)


def draw_at(laws: Laws, nodes: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A code from the law of each of these nodes."""
    codes = nodes.astype(np.int64)
    _draw_each(_sampler_of(laws), generator.random(len(nodes)), codes)
    return codes


def sample_in_turn(forest: Laws, past: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """The codes that follow a past, when the trees of a forest take turns from the start of the sequence."""
    codes = np.append(past, np.empty(len(uniforms), past.dtype))
    for low, high in threads.slices(0, len(uniforms)):
        _draw_in_turn(_sampler_of(forest), forest.tree.roots, uniforms[low:high], codes, len(past) + low)
    return codes[len(past) :]


def sample_cases(
    forest: Laws,
    alphabet: Alphabet,
    past: np.ndarray,
    count: int,
    n: int | None,
    generator: np.random.Generator,
) -> Sequences:
    """So many continuations of a past, each up to its end or to n symbols."""
    require_whole("count", count, 1)
    if n is None and not alphabet.has_end:
        raise OptionError("this model has no ends, so give the length n, or fit it to data read with ends")
    most = MAX_DRAWN if n is None else checked_length(n)
    if not alphabet.has_end and count * most > MAX_DRAWN:
        raise ModelError(f"that is {count * most:,} symbols, and the limit is {MAX_DRAWN:,}")
    memory.require(
        10 * count * (min(len(past), forest.tree.depth) + 6), f"drawing {count:,} cases", "ask for fewer"
    )
    states, end = alphabet.with_end(False), alphabet.n_states if alphabet.has_end else -1
    codes, lengths = _continuations(forest, past, count, most, end, generator)
    return Sequences(Tokens(codes, lengths, states.__getitem__), states)


def _continuations(
    forest: Laws, past: np.ndarray, count: int, most: int, end: int, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The codes, end to end, and the lengths of so many continuations of a past.

    Each stops after `most` symbols, or at the code `end`, which is left out.
    """
    k, reach = forest.tree.k, forest.tree.depth + 1
    opening = np.append(k, past[past != k][-reach:]).astype(past.dtype)
    plan = _Cases(opening, forest.tree.roots, len(past) - 1, most, end)
    codes, progress, drawn = opening[:0], np.array([count, 0]), []
    size, total = 1024, 0
    while progress[0]:
        if total > MAX_DRAWN:
            raise ModelError(
                f"these cases hold over {MAX_DRAWN:,} symbols, which is the limit: ask for fewer"
            )
        carried = codes[-reach:]
        codes = np.append(carried, np.empty(size, past.dtype))
        job = quickest(_draw_cases, forest.walker.steps * (total + size))
        stop = job(_sampler_of(forest), plan, generator.random(size), codes, progress)
        drawn.append(codes[len(carried) : stop])
        size, total = min(2 * size, _CHUNK), total + size
    codes = np.concatenate([opening[:0], *drawn])
    firsts = np.flatnonzero(codes == k)
    is_drawn = codes != end
    is_drawn[np.add.outer(firsts, np.arange(len(opening)))] = False
    return codes[is_drawn], np.add.reduceat(is_drawn, firsts, dtype=np.int64)


@kernel
def _draw_cases(
    sampler: Sampler, plan: _Cases, uniforms: np.ndarray, codes: np.ndarray, progress: np.ndarray
) -> int:
    """Fill the last codes with cases, each after its opening. Returns where it stopped.

    `progress` holds how many cases remain, and how many codes the present one has.
    """
    first, opening = len(codes) - len(uniforms), plan.opening
    for i in range(first, len(codes)):
        age = progress[1] - len(opening)
        if age < 0:
            codes[i] = opening[progress[1]]
        else:
            node = walk_on(sampler.walker, codes, i, (plan.position + age) % plan.period)
            codes[i] = _draw_at(sampler, node, uniforms[i - first])
        progress[1] += 1
        if age + 1 == plan.most or codes[i] == plan.end:
            progress[0], progress[1] = progress[0] - 1, 0
            if not progress[0]:
                return i + 1
    return len(codes)


@kernel
def _draw_each(sampler: Sampler, uniforms: np.ndarray, nodes: np.ndarray) -> None:
    for i in range(len(nodes)):
        nodes[i] = _draw_at(sampler, nodes[i], uniforms[i])


@kernel
def _draw_in_turn(sampler: Sampler, period: int, uniforms: np.ndarray, codes: np.ndarray, start: int) -> None:
    for i in range(len(uniforms)):
        node = walk_on(sampler.walker, codes, start + i, (start + i - 1) % period)
        codes[start + i] = _draw_at(sampler, node, uniforms[i])


@kernel
def _redraw(sampler: Sampler, uniforms: np.ndarray, codes: np.ndarray, first: int) -> None:
    start = 0
    for stop in range(len(uniforms) + 1):
        if stop == len(uniforms) or codes[unsigned(first + stop)] >= sampler.laws.k:
            _draw(sampler, uniforms[start:stop], codes, first + start)
            start = stop + 1


@kernel
def _draw(sampler: Sampler, uniforms: np.ndarray, codes: np.ndarray, start: int) -> int:
    """Write a symbol for each uniform number. Returns how many: it stops at a node without a law."""
    walker, by_history, bits = sampler.walker, sampler.by_history, uniforms.view(np.int64)
    history, missing = recall(walker, codes, start)
    for i in range(len(uniforms)):
        row, symbol = unsigned(4 * history), 0
        if missing <= 0 and len(by_history) and by_history[row] >= 0:
            for column in range(3):
                symbol += by_history[row + unsigned(column)] <= bits[i]
        else:
            node = context_at(walker, codes, start + i, history, missing)
            if np.isnan(sampler.laws.backoff[node]):
                return i
            symbol = _draw_at(sampler, node, uniforms[i])
        codes[unsigned(start + i)] = symbol
        history, missing = remember(walker, history, missing, symbol)
    return len(uniforms)


@helper
def _draw_at(sampler: Sampler, node: int, uniform: float) -> int:
    laws = sampler.laws
    if len(sampler.thresholds):
        symbol = 0
        for column in range(laws.k - 1):
            symbol += sampler.thresholds[unsigned(node), unsigned(column)] <= uniform
        return symbol
    while node >= 0:
        low, high = laws.offsets[node], laws.offsets[node + 1]
        own = sampler.cumulative[high - 1] if high > low else 0.0
        if uniform < own or laws.backoff[node] == 0:
            return laws.symbols[lower_bound(sampler.cumulative, low, high - 1, uniform)]
        uniform = (uniform - own) / laws.backoff[node]
        node = laws.parent[node]
    return min(signed(uniform * laws.k), laws.k - 1)


@kernel
def _accumulate(laws: FlatLaws, cumulative: np.ndarray) -> None:
    for node in range(len(laws.parent)):
        total = 0.0
        for i in range(laws.offsets[node], laws.offsets[node + 1]):
            total += laws.values[i]
            cumulative[i] = total
