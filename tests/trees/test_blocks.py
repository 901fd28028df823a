"""What is worked out block by block, against the definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import datasets

import contexttree as ct
from contexttree.models.smoothing.smoother import PRIOR
from contexttree.models.smoothing.tuning import smooth
from contexttree.runtime import threads
from contexttree.trees import rows


def fitted(dataset):
    return ct.fit(dataset[0], ct.BIC(0.1, "parameters"), alphabet=dataset[1]).nodes.bare()


def in_tiny_blocks(patch):
    patch.setenv("CONTEXTTREE_THREADS", "3")
    patch.setattr(threads, "WORTH_A_THREAD", 2)
    patch.setattr(rows, "_BLOCK", 5)


@given(datasets(), st.randoms(use_true_random=False), st.booleans())
def test_the_top_of_a_tree_knows_the_sums_below_it(dataset, random, is_whole):
    nodes = fitted(dataset)
    tree, everything = nodes.tree, np.arange(len(nodes.tree))
    stored = tree.with_ancestors(everything if is_whole else np.array(random.choices(everything, k=3)))
    with pytest.MonkeyPatch.context() as patch:
        in_tiny_blocks(patch)
        top, (squares,) = nodes.top(stored, np.square)
    counts, kept = nodes.counts.dense(everything), np.flatnonzero(stored)
    assert list(map(top.tree.word, range(len(kept)))) == list(map(tree.word, kept))
    expected = [(counts[tree.parent == node] ** 2).sum(axis=0) for node in kept]
    assert np.array_equal(top.counts.with_values(squares).dense(np.arange(len(kept))), expected)


@given(datasets())
def test_the_likelihood_is_that_of_each_position_under_its_deepest_node(dataset):
    nodes = fitted(dataset)
    counts = nodes.counts.dense(np.arange(len(nodes.tree)))
    expected = 0
    for node, row in enumerate(counts):
        own = row - counts[nodes.tree.parent == node].sum(axis=0)
        expected += own[own > 0] @ np.log(row[own > 0] / row.sum())
    with pytest.MonkeyPatch.context() as patch:
        in_tiny_blocks(patch)
        assert nodes.log_likelihood == pytest.approx(expected, abs=1e-9)
        assert nodes.log_likelihoods[0] + nodes.gains.sum() == pytest.approx(expected, abs=1e-9)


@given(datasets())
def test_blocks_change_no_smoothed_law_and_no_likeliest_symbol(dataset):
    nodes = fitted(dataset)
    expected = smooth(nodes.bare(), PRIOR)
    everything = np.arange(len(expected.tree))
    with pytest.MonkeyPatch.context() as patch:
        in_tiny_blocks(patch)
        laws = smooth(nodes, PRIOR)
    assert np.allclose(laws.dense(everything), expected.dense(everything), rtol=1e-12, atol=0)
    assert np.allclose(laws.likeliest(everything, 1)[1][:, 0], expected.dense(everything).max(axis=1))


@pytest.mark.parametrize("past", [None, [1, 0]])
def test_slices_change_no_score(monkeypatch, past):
    x = ct.slides_source().sample(3000, rng=0)
    model = ct.fit(x, ct.BIC(0.1))
    expected = model.score(x, past=past).by_position().to_csv()
    in_tiny_blocks(monkeypatch)
    score = model.score(x, past=past)
    assert score.by_position().to_csv() == expected
    assert score.log_probability == pytest.approx(model.smoothed().log_probability(x, past=past))
