"""The model: learned weights mix the log-odds that each depth of the context path gives to an answer."""

from typing import Any, NamedTuple

import numpy as np

from contexttree.compression.coder import Coder, code_bit
from contexttree.compression.logistic import MAX_LOGIT, Logistic, logistic
from contexttree.compression.nodes import SLOT, counted, empty_table, find_slots, history_of
from contexttree.compression.past import CONTEXTS, MAX_TRUST, Past, expected_byte, remember
from contexttree.compression.questions import LEAF, Questions
from contexttree.runtime.jit import helper, kernel, signed, unsigned

_MATCH, _BIAS, _INPUTS = range(2 * CONTEXTS, 2 * CONTEXTS + 3)
_MATCH_STATES = 16 * (MAX_TRUST + 1)
_SMALL_ERROR = 256
"""Learning only from larger errors is faster, and predicts no worse."""


class Mixture(NamedTuple):
    logistic: Logistic
    past: Past
    table: np.ndarray
    estimates: np.ndarray
    """The learned chance of a 1, in 32 bits: after each history in each context, then in each match state."""
    weights: np.ndarray
    """Three rows are summed: chosen by how much of the path is known, by the question and by the last byte."""
    slots: np.ndarray
    checks: np.ndarray
    inputs: np.ndarray

    @classmethod
    def untrained(cls, size: int) -> Mixture:
        quarter = 1 << 30
        by_history = [_prior(history or 1) for history in range(256)]
        estimates = np.array(by_history * CONTEXTS + [quarter, 3 * quarter] * (_MATCH_STATES // 2), np.uint32)
        weights = np.zeros((3, 256, _INPUTS), np.int64)
        weights[0, :, :_BIAS] = 65536 // 8
        slots, checks = np.zeros((2, CONTEXTS), np.uint32)
        inputs = np.full(_INPUTS, 256, np.int64)
        return cls(logistic(), Past.empty(size), empty_table(size), estimates, weights, slots, checks, inputs)


def _prior(history: int) -> int:
    """(ones + 0.4) / (answers + 0.8), in 32 bits."""
    ones, answers = history.bit_count() - 1, history.bit_length() - 1
    return (5 * ones + 2 << 32) // (5 * answers + 4)


@kernel
def code_bytes(
    mixture: Mixture, questions: Questions, coder: Coder, data: np.ndarray, start: int, stop: int
) -> None:
    """Encode these positions of the data, or decode into them."""
    past, table, slots = mixture.past, mixture.table, mixture.slots
    for position in range(start, stop):
        rate = 3 + (16 << 16) // (65536 + position)
        question, expected, cell = questions.root, expected_byte(past), SLOT
        while question < LEAF:
            if cell >= SLOT:
                find_slots(table, past.keys, question, slots, mixture.checks)
                cell = 1
            match, known = _gather(mixture, question, cell, expected)
            rows = _weight_rows(mixture, question, known, match)
            chance = _mix(mixture, rows)
            bit = code_bit(coder, chance, 1 if data[position] >= question else 0)
            error = 65536 * bit - chance
            if abs(error) > _SMALL_ERROR:
                _learn_weights(rows, mixture.inputs, error * rate)
                _learn_estimates(mixture, cell, match, bit, rate)
            for i in range(CONTEXTS):
                place = unsigned(slots[i] + cell)
                table[place] = counted(signed(table[place]), bit)
            if bit != (expected >= question):
                expected = -1
            question, cell = signed(questions.after[question, bit]), 2 * cell + bit
        data[position] = question - LEAF
        remember(past, question - LEAF)


@helper
def _gather(mixture: Mixture, question: int, cell: int, expected: int) -> tuple[int, int]:
    """Set the inputs. Returns the match's estimate, or 0, and how many contexts have met this question."""
    logits, estimates, inputs = mixture.logistic.logits, mixture.estimates, mixture.inputs
    state: Any = mixture.past.state[0]
    known = 0
    for i in range(CONTEXTS):
        node = signed(mixture.table[unsigned(mixture.slots[i] + cell)])
        known += node != 0
        inputs[2 * i] = logits[node >> 20] * (node != 0)
        inputs[2 * i + 1] = logits[estimates[256 * i + history_of(node)] >> 20]
    match = (
        0 if expected < 0 else 256 * CONTEXTS + 16 * state.trust + 2 * state.misses + (expected >= question)
    )
    inputs[_MATCH] = logits[estimates[match] >> 20] if match else 0
    return match, known


@helper
def _weight_rows(mixture: Mixture, question: int, known: int, match: int) -> tuple[np.ndarray, ...]:
    state: Any = mixture.past.state[0]
    level = 1 + (state.trust >= 16) + (state.trust >= 32) if match else 0
    return mixture.weights[0, 4 * known + level], mixture.weights[1, question], mixture.weights[2, state.last]


@helper
def _mix(mixture: Mixture, rows: tuple[np.ndarray, ...]) -> int:
    total = 0
    for i in range(_INPUTS):
        total += (rows[0][i] + rows[1][i] + rows[2][i]) * mixture.inputs[i]
    return signed(mixture.logistic.chances[min(max(total >> 16, -MAX_LOGIT), MAX_LOGIT) + MAX_LOGIT])


@helper
def _learn_weights(rows: tuple[np.ndarray, ...], inputs: np.ndarray, push: int) -> None:
    """One step down the gradient of the code length. Steps are under 2^12, so no sum nears 2^63 in a block."""
    for i in range(_INPUTS):
        step = push * inputs[i] + (1 << 19) >> 20
        rows[0][i] += step
        rows[1][i] += step
        rows[2][i] += step


@helper
def _learn_estimates(mixture: Mixture, cell: int, match: int, bit: int, rate: int) -> None:
    estimates, target = mixture.estimates, 0xFFFFFFFF * bit
    for i in range(CONTEXTS):
        place = 256 * i + history_of(signed(mixture.table[unsigned(mixture.slots[i] + cell)]))
        estimates[place] += (target - estimates[place]) * rate >> 10
    if match:
        estimates[match] += (target - estimates[match]) * rate >> 10
