"""Saving and loading."""

import copy
import json
import zlib

import numpy as np
import pytest
from hypothesis import settings
from support import slides

import contexttree as ct


def fitted():
    return ct.fit(ct.read(slides().sample(3000, rng=0).astype(float), bins=[0.5]))


def gapped():
    lines = [[*slides().sample(40, rng=seed), None, *"001"] for seed in range(60)]
    return ct.fit(ct.Sequences([["a", *line] for line in lines], vocabulary=4), ct.CrossValidated())


def classifier():
    return ct.classifier({"é": slides().sample(500, rng=0), 7: "0012" * 20}, priors=[1, 2])


@pytest.mark.parametrize("name", ["m.json", "m.json.gz", "m.json.zst"])
@pytest.mark.parametrize(
    "make",
    [
        slides,
        fitted,
        gapped,
        classifier,
        lambda: fitted().smoothed(),
        lambda: ct.fit(ct.Sequences([["é", 3, None, "3"] * 99, ["é"]], weights=[0.3, 7])),
    ],
)
def test_round_trip(tmp_path, make, name):
    ct.save(source := make(), tmp_path / name)
    loaded = ct.load(tmp_path / name)
    assert loaded == source
    assert str(loaded) == str(source)
    assert (loaded.alphabet.edges, loaded.alphabet.other) == (source.alphabet.edges, source.alphabet.other)


def test_the_wrong_kind_is_refused(tmp_path):
    ct.save(classifier(), tmp_path / "c.json")
    ct.save(fitted(), tmp_path / "m.json")
    with pytest.raises(
        ct.ModelError, match="holds a classifier, not a model: use it with contexttree classify"
    ):
        ct.load(tmp_path / "c.json", ct.Source)
    with pytest.raises(ct.ModelError, match="holds a model, not a classifier"):
        ct.load(tmp_path / "m.json", ct.Classifier)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"values":[', '"values":[1'), "edited or is damaged"),
        (lambda text: text.replace('"version":2', '"version":3'), "newer than 2: upgrade"),
        (lambda text: "[" * 200_000, "nested too deeply"),
        (lambda text: "{}", "not a model file"),
    ],
)
def test_a_damaged_file(tmp_path, damage, message):
    ct.save(fitted(), path := tmp_path / "m.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(ct.ModelError, match=message):
        ct.load(path)


def slots(part):
    for key in part if isinstance(part, dict) else range(len(part)):
        yield part, key
        if isinstance(part[key], dict | list):
            yield from slots(part[key])


def mutate(body, rng):
    values = [
        None,
        True,
        -1,
        0,
        1,
        2,
        5,
        0.5,
        1e-320,
        1e99,
        10**30,
        "x",
        "1",
        "\ud800",
        [],
        [1, 2],
        [[0]],
        {},
    ]
    part, key = (places := list(slots(body)))[rng.integers(len(places))]
    other, other_key = places[rng.integers(len(places))]
    match rng.integers(6):
        case 0:
            del part[key]
        case 1:
            part[key] = copy.deepcopy(other[other_key])
        case 2 | 3 if isinstance(part[key], int | float):
            part[key] += (-1, 1)[rng.integers(2)]
        case _:
            part[key] = values[rng.integers(len(values))]


def use(loaded):
    """Print, score and sample."""
    assert str(loaded).encode()
    if isinstance(loaded, ct.Classifier):
        assert loaded.probabilities([list(loaded.alphabet) * 40]).sum() == pytest.approx(1)
        assert all(row["bits"] >= 0 for row in loaded.contrast())
    for source in getattr(loaded, "models", {0: loaded}).values():
        past = source.alphabet[:1] * 9
        x = source.sample(30, past=past, rng=0)
        assert -np.inf < source.log_probability(x, past=past) <= 1e-6
        assert -1e-6 <= source.score(x, past=past).log_loss < np.inf


def with_unseen_words():
    return ct.fit("aabaac", ct.Markov(3))


@pytest.mark.parametrize("method", [ct.Markov(2), ct.GivenTree(["a", "b", "ac", "bc", "cc"])], ids=str)
def test_a_tree_that_splits_a_word_that_never_occurs_opens(tmp_path, method):
    model = ct.fit("aabaac", method)
    assert not model.nodes.totals.all()
    ct.save(model, path := tmp_path / "m.json")
    loaded = ct.load(path)
    assert (loaded, str(loaded), loaded.log_loss("ccab")) == (model, str(model), model.log_loss("ccab"))


@pytest.mark.parametrize(
    "make", [slides, fitted, gapped, classifier, with_unseen_words, lambda: gapped().smoothed()]
)
def test_an_edit_with_a_true_checksum_is_refused_or_harmless(tmp_path, make):
    ct.save(make(), path := tmp_path / "m.json")
    original, rng, trials, refused = (
        path.read_text(),
        np.random.default_rng(0),
        3 * settings().max_examples,
        0,
    )
    for _ in range(trials):
        del (body := json.loads(original))["checksum"]
        for _ in range(rng.integers(1, 3)):
            mutate(body, rng)
        checksum = zlib.crc32(json.dumps(body, separators=(",", ":")).encode())
        path.write_text(json.dumps({**body, "checksum": checksum}))
        try:
            loaded = ct.load(path)
        except ct.ModelError:
            refused += 1
        else:
            use(loaded)
    assert trials / 2 < refused < trials
