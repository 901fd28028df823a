"""Saving and loading."""

import json
import zlib

import numpy as np
import pytest
from support import slides

import contexttree as ct


def fitted():
    return ct.fit(ct.read(slides().sample(3000, rng=0).astype(float), bins=[0.5]))


@pytest.mark.parametrize("name", ["m.json", "m.json.gz"])
@pytest.mark.parametrize(
    "make",
    [
        slides,
        fitted,
        lambda: fitted().smoothed(),
        lambda: ct.fit(ct.Sequences([["é", 3, None, "3"] * 99, ["é"]], weights=[0.3, 7])),
    ],
)
def test_round_trip(tmp_path, make, name):
    ct.save(source := make(), tmp_path / name)
    loaded = ct.load(tmp_path / name)
    assert loaded == source
    assert str(loaded) == str(source)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"values":[', '"values":[1'), "edited or is damaged"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer than 1: upgrade"),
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


@pytest.mark.parametrize("make", [slides, fitted])
def test_an_edit_with_a_true_checksum_is_refused_or_harmless(tmp_path, make):
    ct.save(make(), path := tmp_path / "m.json")
    original, rng, refused = path.read_text(), np.random.default_rng(0), 0
    values = [None, -1, 0, 1, 2, 5, 0.5, 10**30, "x", [], [1, 2], {}]
    for _ in range(400):
        del (body := json.loads(original))["checksum"]
        part, key = (places := list(slots(body)))[rng.integers(len(places))]
        part[key] = values[rng.integers(len(values))]
        checksum = zlib.crc32(json.dumps(body, separators=(",", ":")).encode())
        path.write_text(json.dumps({**body, "checksum": checksum}))
        try:
            source = ct.load(path)
            past = source.alphabet[:1] * 5
            assert str(source)
            assert source.log_probability(source.sample(20, past=past, rng=0), past=past) <= 1e-6
        except ct.ContextTreeError:
            refused += 1
    assert 200 < refused < 400
