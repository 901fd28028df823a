"""The exact law of each missing symbol, given its whole sequence: forward and backward over the automaton's states.

The state is known up to a gap, and again a few symbols after it. In between, the states that are possible at each
position make a layer of a lattice, and only those are visited.
"""

from typing import NamedTuple

import numpy as np

from contexttree.data.sequences import Sequences
from contexttree.errors import DataError
from contexttree.models.inference.automaton import Automaton, advance
from contexttree.models.laws import FlatLaws, Laws, probability
from contexttree.runtime import threads
from contexttree.runtime.jit import helper, kernel, signed

MAX_LATTICE = 20_000_000
"""States in all the layers of one stretch of gaps."""
MAX_MOVES = 20_000_000
"""From one layer to the next."""

_IMPOSSIBLE, _TOO_LARGE = -1, -2
_SLICE = 1 << 14  # gaps, each of which costs far more than a symbol that is scored


class Gaps(NamedTuple):
    """Where the gaps to fill are, in order."""

    sequences: np.ndarray
    positions: np.ndarray
    """From 0, in each one's sequence."""

    @classmethod
    def of(cls, data: Sequences, padding: bool) -> Gaps:
        """With `padding`, also those before a sequence's first symbol and after its last."""
        is_missing = data.codes >= len(data.alphabet)
        missing = np.flatnonzero(is_missing)
        sequences = data.starts.searchsorted(missing, "right") - 1
        positions = missing - data.starts[sequences] - 1
        is_gap = positions >= 0
        if not padding:
            known = missing - np.arange(len(missing))  # the symbols that come before it in all the data
            bounds = data.starts - missing.searchsorted(data.starts)
            is_gap = (bounds[sequences] < known) & (known < bounds[sequences + 1])
        return cls(sequences[is_gap], positions[is_gap])

    def places_in(self, data: Sequences) -> np.ndarray:
        """Their indices in its codes."""
        return data.starts[self.sequences] + 1 + self.positions

    def filled(self, data: Sequences, fillings: np.ndarray) -> Sequences:
        codes = data.codes.copy()
        codes[self.places_in(data)] = fillings
        codes.flags.writeable = False
        return data._with(codes=codes)


class _Source(NamedTuple):
    automaton: Automaton
    laws: FlatLaws
    n_states: int
    """How many of the symbols can fill a gap."""


class _Lattice(NamedTuple):
    """Layer t holds the states that are possible before the stretch's position t."""

    layers: np.ndarray
    """Where each begins in the next three arrays."""
    states: np.ndarray
    forward: np.ndarray
    """In proportion to the probability of the state and of what precedes it."""
    backward: np.ndarray
    """In proportion to the probability of what follows, given the state."""
    places: np.ndarray
    """For each state of the automaton, where it is in the layer at hand."""
    law: np.ndarray


class _Answers(NamedTuple):
    """One for each gap."""

    uniforms: np.ndarray
    """To draw with, or none to take the likeliest symbols."""
    codes: np.ndarray
    laws: np.ndarray
    """Or none, if they are not wanted."""


def fill(
    laws: Laws, automaton: Automaton, data: Sequences, gaps: Gaps, uniforms: np.ndarray, with_laws: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The code that fills each gap: drawn if there are uniform numbers, and else the likeliest. Also their laws."""
    k, count = len(data.alphabet), len(gaps.sequences)
    codes = data.codes.clip(max=k)  # padding starts a sequence afresh, and so ends any stretch
    codes[gaps.places_in(data)] = k + 1
    source = _Source(automaton, laws.flat, data.alphabet.n_states)
    answers = _Answers(uniforms, np.empty(count, np.int64), np.empty((count if with_laws else 0, k)))
    sequences, firsts = np.unique(gaps.sequences, return_index=True)
    spans = np.column_stack((data.starts[sequences], data.starts[sequences + 1], firsts))
    longest = data.lengths.max(initial=0)

    def work(low: int, high: int) -> int:
        lattice = _Lattice(  # pages that are never written cost nothing
            np.empty(longest + 2, np.int64),
            np.empty(MAX_LATTICE, np.int32),
            np.empty(MAX_LATTICE),
            np.empty(MAX_LATTICE),
            np.zeros(len(automaton.newer), np.int64),
            np.empty(k),
        )
        return _fill(source, codes, spans[slice(*firsts.searchsorted([low, high]))], lattice, answers)

    for fault in filter(None, threads.map_slices("imputing", count, work, _SLICE)):
        gap = abs(fault) - 1
        place = f"{data.name(gaps.sequences[gap])}, position {gaps.positions[gap] + 1:,}"
        if fault < 0:
            raise DataError(f"{place}: the source gives probability 0 to every way of filling this gap")
        raise DataError(
            f"{place}: the gaps from here allow over {MAX_LATTICE:,} pasts, which is the limit: "
            "use a smaller tree or vocabulary, or cut the sequence at long gaps"
        )
    return answers.codes, answers.laws


@kernel
def _fill(source: _Source, codes: np.ndarray, spans: np.ndarray, lattice: _Lattice, answers: _Answers) -> int:
    """Each span is a sequence's two bounds and its first gap's number.

    Returns 0 or, at a fault, the number from 1 of its gap: negative if the data is impossible.
    """
    for i in range(len(spans)):
        start, stop, gap = spans[i, 0], spans[i, 1], spans[i, 2]
        state, at = signed(0), start
        while at < stop:
            if codes[at] <= source.laws.k:
                state, at = advance(source.automaton, state, signed(codes[at])), at + 1
                continue
            position = at - start - 1
            length = _forward(source, codes[at:stop], position, state, lattice)
            if length < 0:
                return -(gap + 1) if length == _IMPOSSIBLE else gap + 1
            stretch, after = codes[at : at + length], gap
            for code in stretch:
                after += code > source.laws.k
            _backward(source, stretch, position, lattice, answers, after)
            if len(answers.uniforms):
                _draw(source, stretch, position, lattice, answers, gap)
            state, at, gap = signed(lattice.states[lattice.layers[length]]), at + length, after
    return 0


@helper
def _choices(source: _Source, code: int) -> tuple[int, int]:
    """The range of the symbols that a code may stand for."""
    return (signed(0), source.n_states) if code > source.laws.k else (signed(code), signed(code) + 1)


@helper
def _move(source: _Source, position: int, state: int, symbol: int) -> tuple[float, int]:
    """The symbol's probability, and the state that it leads to."""
    nodes = source.automaton.nodes
    chance = probability(source.laws, signed(nodes[position % len(nodes), state]), symbol)
    return chance, advance(source.automaton, state, symbol)


@helper
def _forward(source: _Source, codes: np.ndarray, position: int, state: int, lattice: _Lattice) -> int:
    """Lay out layers until the state is known or the sequence stops. Returns the positions covered, or a fault."""
    layers, states, forward, places = lattice.layers, lattice.states, lattice.forward, lattice.places
    layers[0], layers[1], states[0], forward[0] = 0, 1, state, 1.0
    for t in range(len(codes)):
        is_known = t > 0 and codes[t - 1] < source.laws.k and layers[t + 1] - layers[t] == 1
        if is_known or codes[t] == source.laws.k:
            return t
        low, high = _choices(source, codes[t])
        first = size = layers[t + 1]
        moves, total = (first - layers[t]) * (high - low), 0.0
        if moves > MAX_MOVES or first + min(moves, len(places)) > len(states):
            return _TOO_LARGE
        for i in range(layers[t], first):
            for symbol in range(low, high):
                chance, target = _move(source, position + t, signed(states[i]), symbol)
                if chance == 0:
                    continue
                if not (first <= places[target] < size and states[places[target]] == target):
                    places[target], states[size], forward[size] = size, target, 0.0
                    size += 1
                forward[places[target]] += forward[i] * chance
                total += forward[i] * chance
        if total == 0:
            return _IMPOSSIBLE
        for i in range(first, size):
            forward[i] /= total
        layers[t + 2] = size
    return len(codes)


@helper
def _enter(lattice: _Lattice, t: int) -> None:
    for i in range(lattice.layers[t], lattice.layers[t + 1]):
        lattice.places[lattice.states[i]] = i


@helper
def _onward(source: _Source, position: int, state: int, symbol: int, lattice: _Lattice) -> float:
    """In proportion to the probability of a symbol and all that follows it. The next layer must be at hand."""
    chance, target = _move(source, position, state, symbol)
    return chance * lattice.backward[lattice.places[target]] if chance > 0 else 0.0


@helper
def _backward(
    source: _Source, codes: np.ndarray, position: int, lattice: _Lattice, answers: _Answers, gap: int
) -> None:
    """Answer the stretch's gaps from the last, whose number is one less than `gap`."""
    layers, backward, law = lattice.layers, lattice.backward, lattice.law
    backward[layers[len(codes)] : layers[len(codes) + 1]] = 1.0
    for t in range(len(codes) - 1, -1, -1):
        _enter(lattice, t + 1)
        low, high = _choices(source, codes[t])
        law[low:high], total = 0.0, 0.0
        for i in range(layers[t], layers[t + 1]):
            backward[i] = 0.0
            for symbol in range(low, high):
                weight = _onward(source, position + t, signed(lattice.states[i]), symbol, lattice)
                backward[i] += weight
                law[symbol] += lattice.forward[i] * weight
            total += lattice.forward[i] * backward[i]
        for i in range(layers[t], layers[t + 1]):
            backward[i] /= total
        if codes[t] > source.laws.k:
            gap -= 1
            answers.codes[gap] = law[:high].argmax()
            for symbol in range(len(law) if len(answers.laws) else 0):
                answers.laws[gap, symbol] = law[symbol] / total if symbol < high else 0.0


@helper
def _draw(
    source: _Source, codes: np.ndarray, position: int, lattice: _Lattice, answers: _Answers, gap: int
) -> None:
    """Each gap in turn, given those already drawn and all that is known after it."""
    state, sums = signed(lattice.states[0]), lattice.law
    for t in range(len(codes)):
        symbol = signed(codes[t])
        if symbol > source.laws.k:
            _enter(lattice, t + 1)
            total = 0.0
            for choice in range(source.n_states):
                total += _onward(source, position + t, state, choice, lattice)
                sums[choice] = total
            symbol = signed(0)
            while sums[symbol] / total <= answers.uniforms[gap]:
                symbol += 1
            answers.codes[gap] = symbol
            gap += 1
        state = advance(source.automaton, state, symbol)
