"""The smoothing's prior: the coefficients that predict held-out data best over many small models at once.

    python -m benchmarks.tuning.smoothing

The real data are the pewee's song, the S&P 500's moves, the years of El Niño, the BNRF1 gene of Epstein-Barr virus,
Folha's stress patterns, the msnbc clicks, the helpdesk and receipt logs, and the Apache and GFDL licences as letters
and as words. Beside them stand random sources over 2 to 20 symbols. No input of the performance page's first table
is among them. It needs the environment variable DATA: the folder of the public data sets.
"""

from pathlib import Path

import numpy as np

import contexttree as ct
from benchmarks.harness import DATA
from contexttree.methods.path.folds import Folding
from contexttree.methods.predictive import Predictive
from contexttree.models.smoothing.smoother import PRIOR, Smoother
from contexttree.models.smoothing.trial import Trial
from contexttree.models.smoothing.tuning import tune

TEXTS = ["pewee", "sp500", "el_nino", "bnrf1_eb", "folha", "msnbc323"]
LOGS = ["helpdesk", "receipt"]
SOURCES = [(2, 4, 1, 500), (3, 2, 0.3, 300), (4, 2, 3, 3000), (8, 1, 0.5, 500), (20, 1, 0.2, 1000)]
METHODS = [None, Predictive(), ct.BIC(0.25, "parameters"), ct.BIC(0.05, "parameters")]


def samples():
    yield from (ct.read(DATA / f"{name}.txt") for name in TEXTS)
    yield from (ct.read(DATA / f"{name}.xes.gz")[:1000] for name in LOGS)
    for name in ("Apache-2.0", "GFDL-1.3"):
        text = Path("/usr/share/common-licenses", name).read_text()
        yield from (text, text.lower().split())
    rng = np.random.default_rng(0)
    for k, order, concentration, n in SOURCES:
        yield ct.Source.from_markov(rng.dirichlet([concentration] * k, k**order)).sample(n, rng=rng)


def trials():
    for data in samples():
        for fold in Folding(ct.count(data), 5).folds(enough=8000):
            for method in METHODS:
                nodes = ct.fit(fold.training, method).nodes
                yield Trial.of(Smoother.of(nodes), fold.held_out.events(nodes.tree), 1500)


if __name__ == "__main__":
    everything, zero = list(trials()), np.zeros(PRIOR.shape)
    best = tune(everything, tune(everything, PRIOR, zero), zero)
    print(np.array2string(best, precision=1, suppress_small=True, separator=", "))
    for name, coefficients in {"today's": PRIOR, "these": best}.items():
        print(f"{name}: {sum(trial.evaluate(coefficients)[0] for trial in everything):,.0f} nats")
