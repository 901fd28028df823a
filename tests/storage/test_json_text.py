"""The quick JSON, against the standard library's."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import contexttree as ct
from contexttree.storage import json_text

LEAVES = (
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(st.characters())
)
BODIES = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12
)


def written(part):
    return b"".join(json_text.pieces(part))


@given(BODIES)
def test_the_text_and_its_meaning_are_the_standard_ones(body):
    assert written(body) == json.dumps(body, separators=(",", ":")).encode()
    assert repr(json_text.parse(written(body))) == repr(json.loads(written(body)))


@pytest.mark.parametrize(
    ("array", "text"),
    [
        ([], b"[]"),
        ([True, False, True], b"[1,0,1]"),
        ([-1, 2, 2**40, 4, 5], b"[-1,2,1099511627776,4,5]"),
        ([1.0, 2.0, 3.0], b"[1,2,3]"),
        ([1.0, 2.0, 1e-7], b"[1.0,2.0,1e-07]"),
        ([1.0, 2.0, 1e30], b"[1.0,2.0,1e+30]"),
    ],
)
def test_an_array_is_one_list_however_it_is_sliced(monkeypatch, array, text):
    monkeypatch.setattr(json_text, "_SLICE", 2)
    assert written([{"a": np.array(array)}]) == b'[{"a":%s}]' % text


@pytest.mark.parametrize("symbols", [[10**30 + 1, 10**30 + 2], ["\udc80", "é"]], ids=["huge", "surrogate"])
def test_symbols_that_quick_parsers_spoil_come_back_whole(tmp_path, symbols):
    model = ct.fit(symbols * 50)
    ct.save(model, tmp_path / "model.json")
    assert ct.load(tmp_path / "model.json").alphabet == model.alphabet
