"""Data and strategies that several test files use."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import contexttree as ct

ROOT = Path(__file__).parent.parent
ECOLI = Path("/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")
SLIDES = {"1": [2 / 3, 1 / 3], "10": [3 / 4, 1 / 4], "100": [1 / 3, 2 / 3], "000": [1 / 5, 4 / 5]}


def outside(path):
    """Public data that is not part of the project."""
    path = ROOT.parent / "shared" / "data" / path
    if not path.exists():
        pytest.skip(f"{path.name} is not here")
    return path


def text_of(name):
    return outside(f"{name}.txt").read_text().strip()


def words(text):
    return {tuple(word.strip("ε")) for word in text.split()}


def slides():
    return ct.Source(SLIDES, alphabet="01")


def random_laws(rng, k, splits, concentration=1.0):
    contexts = [()]
    for _ in range(splits):
        w = contexts.pop(rng.integers(len(contexts)))
        contexts += [(b, *w) for b in range(k)]
    return {w: rng.dirichlet([concentration] * k) for w in contexts}


@st.composite
def datasets(draw, max_k=5, max_length=150):
    """Sequences with memory, repeats, runs and gaps, and their alphabet."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    k = draw(st.integers(1, max_k))
    motif = rng.integers(k, size=draw(st.integers(1, 12)))
    if draw(st.booleans()):
        motif = np.repeat(motif[:3], rng.integers(1, 15, size=len(motif[:3])))
    noise, gaps = draw(st.sampled_from([0, 0.02, 0.2, 1])), draw(st.sampled_from([0, 0, 0.05]))
    count = draw(st.sampled_from([1, 1, 2, 5, 30]))
    sequences = []
    for _ in range(count):
        size = rng.integers(0, max_length // count**0.5)
        x = np.where(rng.random(size) < noise, rng.integers(k, size=size), np.resize(motif, size))
        sequences.append([None if rng.random() < gaps else a for a in x.tolist()])
    sequences[0].append(0)
    return sequences, list(range(k))
