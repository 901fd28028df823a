"""Copies written out and copies given as frequencies give the same result."""

import numpy as np
import pytest
from designs import chain, walk

import contexttree as ct

METHODS = [
    None,
    ct.BIC(0.5, "leaves"),
    ct.BIC(dimension="parameters"),
    ct.AIC(),
    ct.Penalized(3),
    ct.KT(),
    ct.Context(),
    ct.Context("max-kl"),
    ct.Context("weighted-norm"),
    ct.Markov(),
    ct.MAP(),
    ct.Certified(),
    ct.Slope(),
    ct.SmallestMaximizer(resamples=50),
    ct.CrossValidated(),
    ct.Sparse(),
]


def both_forms(k, seed=0, step=1):
    """Short and long sequences with gaps: with the copies scattered after the originals, and with frequencies."""
    rng = np.random.default_rng([k, seed])
    rows = [walk(chain(k, step=step), length, rng) for length in rng.choice([2, 3, 8, 40], 60)]
    rows = [[None if rng.random() < 0.03 else a for a in row] for row in rows]
    frequencies = rng.choice([1, 1, 2, 9], len(rows))
    copies = rng.permutation(np.arange(len(rows)).repeat(frequencies - 1))
    written = ct.Sequences(rows + [rows[index] for index in copies], range(k))
    return written, ct.Sequences(rows, range(k), frequencies=frequencies)


def fitted(model):
    return {word: counts.tolist() for word, counts in model.counts.items()}


ANALYSES = {
    "cluster": lambda data: ct.cluster(data, 2, restarts=2, rng=0).proportions.tolist(),
    "penalty_path": lambda data: ct.penalty_path(data, min_scale=0.3).scales.tolist(),
    "posterior": lambda data: ct.posterior(data).split_probabilities(),
    "evidence": lambda data: ct.posterior(data).log_evidence,
    "stability": lambda data: ct.stability(data, resamples=5, rng=0),
    "parametric stability": lambda data: ct.stability(
        data, ct.AIC(), resamples=5, resampling="parametric", rng=0
    ),
    "intervals": lambda data: ct.fit(data).table(alpha=0.05)["low(0)"],
    "log_loss": lambda data: ct.fit(data).log_loss(data),
    "residuals": lambda data: ct.fit(data).score(data).residuals()["residual"],
    "calibration": lambda data: ct.fit(data).score(data).calibration()["observed"],
    "explain": lambda data: ct.fit(data).explain((), data).with_memory,
    "goodness_of_fit": lambda data: ct.goodness_of_fit(ct.fit(data), data, resamples=39, rng=0).p_value,
    "misfit": lambda data: ct.goodness_of_fit(ct.fit(data, ct.Markov(0)), data, rng=0).pasts["observed"],
    "compare_methods": lambda data: ct.compare_methods(data, [ct.BIC(), ct.SmallestMaximizer(resamples=20)])[
        "held_out"
    ],
}

# Each is given two samples.
COMPARISONS = {
    "permutation_test": lambda a, b: ct.permutation_test({"a": a, "b": b}, permutations=39, rng=0).p_value,
    "distance": lambda a, b: ct.distance(a, b),
}


@pytest.mark.parametrize("k", [2, 12])
@pytest.mark.parametrize("method", METHODS, ids=str)
def test_methods(method, k):
    written, counted = (ct.fit(data, method) for data in both_forms(k))
    assert fitted(written) == fitted(counted)
    assert (written.criterion, written.held_out) == pytest.approx((counted.criterion, counted.held_out))


@pytest.mark.parametrize("k", [2, 12])
@pytest.mark.parametrize("name", ANALYSES)
def test_analyses(name, k):
    written, counted = map(ANALYSES[name], both_forms(k))
    assert written == pytest.approx(counted)


@pytest.mark.parametrize("k", [2, 12])
@pytest.mark.parametrize("name", COMPARISONS)
def test_comparisons(name, k):
    written, counted = map(COMPARISONS[name], both_forms(k), both_forms(k, seed=1), strict=True)
    assert written == pytest.approx(counted)
