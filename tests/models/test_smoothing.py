"""The smoothing's formula against its naive twin, and its tuning against the formula."""

import naive
import numpy as np
import pytest
from hypothesis import given
from support import datasets, slides

import contexttree as ct
from contexttree.methods.path.folds import Folding
from contexttree.models.smoothing.smoother import PRIOR, Smoother
from contexttree.models.smoothing.trial import Events, Trial
from contexttree.models.smoothing.tuning import Exam, refine, smooth, tune
from contexttree.trees.count_tree import CountTree

DEEP = ct.BIC(0.1, "parameters")
SOME = PRIOR + np.random.default_rng(0).normal(0, 0.3, PRIOR.shape)


def training_events(nodes):
    own = nodes.own_counts
    return Events(own.owners, own.symbols, own.values, nodes.tree.k * nodes.tree.internal[own.owners])


@given(datasets())
def test_every_law_follows_the_formula(dataset):
    model = ct.fit(dataset[0], DEEP, alphabet=dataset[1])
    tree, laws = model.tree, smooth(model.nodes, SOME)
    counts = dict(
        zip(map(tree.word, range(len(tree))), model.nodes.counts.dense(np.arange(len(tree))), strict=True)
    )
    internal = set(map(tree.word, np.flatnonzero(tree.internal)))
    dense = laws.dense(np.arange(len(laws.tree)))
    assert dense.min() > 0 and np.allclose(dense.sum(axis=1), 1)
    for w in counts:
        assert np.allclose(dense[laws.tree.find(w)], naive.smoothed(counts, internal, SOME, w))
        start, gap = (tree.k, *w), (tree.k + 1, *w)
        if w in internal and start not in counts and gap not in counts:
            assert np.allclose(dense[laws.tree.find(gap)], naive.smoothed(counts, internal, SOME, w, True))


@pytest.mark.parametrize("left_out", [0, 1])
def test_the_slopes_are_those_of_the_loss(left_out):
    nodes = ct.fit(slides().sample(400, rng=0), DEEP).nodes
    trial = Trial.of(Smoother.of(nodes), training_events(nodes), 10**6, left_out)
    steps = 1e-6 * np.eye(PRIOR.size).reshape(-1, *PRIOR.shape)
    slopes = [(trial.evaluate(SOME + h)[0] - trial.evaluate(SOME - h)[0]) / 2e-6 for h in steps]
    assert np.allclose(-trial.evaluate(SOME)[1] @ trial.weights, slopes, atol=1e-5)


def test_a_trial_has_the_loss_of_the_smoothed_laws():
    x = [None if i % 40 == 39 else a for i, a in enumerate(slides().sample(600, rng=0))]
    held_out = next(Folding(ct.count(x), 3).folds()).held_out
    nodes = ct.fit(slides().sample(400, rng=1), DEEP).nodes
    events = held_out.events(nodes.tree)
    assert events.markers.any()
    nats, _ = Trial.of(Smoother.of(nodes), events, 10**6).evaluate(SOME)
    assert nats == pytest.approx(held_out.losses(smooth(nodes, SOME)).sum())


@given(datasets())
def test_the_loss_of_events_is_that_of_the_smoothed_laws(dataset):
    openings = [[dataset[1][-1], *sequence[i:]] for sequence in dataset[0] for i in range(8)]
    for fold in Folding(ct.count(openings, alphabet=dataset[1]), 2).folds():
        nodes = ct.fit(fold.training, ct.BIC(0.5)).nodes
        nats = Exam.of(nodes, fold.held_out.events(nodes.tree)).loss(SOME)
        assert nats == pytest.approx(fold.held_out.losses(smooth(nodes, SOME)).sum())


def test_leaving_one_out_is_counting_without_it():
    nodes = ct.fit(slides().sample(300, rng=0), DEEP).nodes
    own, events = nodes.own_counts, training_events(nodes)
    for i in range(len(own.values)):
        event = events.take([i])._replace(weights=np.ones(1))
        fewer = own.with_values(own.values - (np.arange(len(own.values)) == i)).positive()
        without = Smoother.of(CountTree.from_own_counts(nodes.tree, fewer))
        assert Trial.of(Smoother.of(nodes), event, 1, 1).evaluate(SOME)[0] == pytest.approx(
            Trial.of(without, event, 1).evaluate(SOME)[0]
        )


def test_tuning_learns_that_a_tree_of_noise_has_nothing_to_say():
    x = np.random.default_rng(0).integers(12, size=3000)
    nodes = ct.fit(x, ct.Markov(3)).nodes
    trial = Trial.of(Smoother.of(nodes), training_events(nodes), 10**6, 1)
    bits = [trial.evaluate(c)[0] / len(x) / np.log(2) - np.log2(12) for c in (PRIOR, tune([trial]))]
    assert bits[0] > 0.05 and abs(bits[1]) < 0.015


def test_refining_on_more_events_predicts_new_data_better(monkeypatch):
    monkeypatch.setattr("contexttree.models.smoothing.tuning.MAX_EVENTS", 100)
    x = ct.random_source(12, 200, concentration=0.2, rng=0).sample(30_000, rng=0)
    nodes = ct.fit(x[:10_000], DEEP, alphabet=range(12)).nodes
    one, other = (
        Exam.of(
            nodes, next(Folding(ct.count(part, alphabet=range(12)), 2).folds()).held_out.events(nodes.tree)
        )
        for part in (x[10_000:20_000], x[20_000:])
    )
    rough = tune([Trial.of(one.smoother, one.events, 100)])
    assert other.loss(refine([one], rough, 20)) < other.loss(rough) - 10


def test_a_common_symbol_keeps_its_share_when_every_context_backs_off():
    x = np.random.default_rng(0).choice(101, size=20_000, p=[0.009] * 100 + [0.1])
    assert ct.fit(x, ct.Markov(1)).predict(x[:2000])[:, 100].mean() == pytest.approx(0.1, abs=0.01)
