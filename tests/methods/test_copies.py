"""Telling independent cases from one case recorded again."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from support import datasets

import contexttree as ct
from contexttree.data.copies import merge_copies
from contexttree.methods import copies
from contexttree.methods.copies import discount_copies
from contexttree.methods.path.folds import Folding


def tally(data):
    frequencies = np.ones(len(data)) if data.frequencies is None else data.frequencies
    return list(zip(map(tuple, data), frequencies, strict=True))


@given(datasets())
def test_merging_counts_each_distinct_sequence(dataset):
    data = ct.Sequences([*dataset[0], *dataset[0][::2]], alphabet=dataset[1])
    assert tally(merge_copies(data)) == list(Counter(map(tuple, data)).items())


def test_merging_adds_up_frequencies():
    data = ct.Sequences(["ab", "b", "ab", "aa"], frequencies=[2, 0, 3, 1])
    assert tally(merge_copies(data)) == [(("a", "b"), 5), (("a", "a"), 1)]


@pytest.mark.parametrize("k", [4, 12, 100])
def test_pasted_noise_counts_once(k):
    rng = np.random.default_rng(k)
    data = ct.Sequences(rng.integers(k, size=(50, 20)), frequencies=rng.integers(1, 30, size=50))
    assert discount_copies(data).frequencies is None


def test_the_copies_that_a_source_makes_are_kept():
    source = ct.Source({"0": [0.9, 0.1], "1": [0.2, 0.8]})
    data = ct.Sequences([source.sample(6, rng=seed) for seed in range(1000)])
    assert discount_copies(data).size >= 0.99 * data.size
    log = ct.Sequences(["abcd"] * 500 + ["aefg"] * 300)
    assert discount_copies(log).frequencies.tolist() == [500, 300]


def test_a_sample_of_large_data_tells_chance_from_pasting(monkeypatch):
    monkeypatch.setattr(copies, "_ENOUGH_SYMBOLS", 20_000)
    rng, source = np.random.default_rng(0), ct.Source({"0": [0.9, 0.1], "1": [0.2, 0.8]})
    short, long = (
        ["".join(row) for row in source.sample_many(count, n, rng=rng)]
        for count, n in [(6000, 6), (3000, 80)]
    )
    data = ct.Sequences(short + long + long[:50] * 9)
    found = discount_copies(data)
    assert found.frequencies[found.lengths == 6].sum() >= 0.99 * len(short)
    assert found.frequencies[found.lengths == 80].sum() <= len(long) + 10


@pytest.mark.parametrize("seed", range(4))
def test_a_common_line_has_its_true_share_of_a_few_held_out_symbols(seed):
    """Like the credit below each entry of a dictionary."""
    noise = np.random.default_rng(seed).integers(9, size=(8000, 10)).tolist()
    held_out = next(Folding(ct.count(noise + [[9] * 10] * 2000), 5).folds(enough=2000)).held_out
    assert held_out.sizes.sum() < 3000
    assert np.average(held_out.codes == 9, weights=held_out.weights) == pytest.approx(0.2, abs=0.02)
