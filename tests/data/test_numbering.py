"""The kernel that numbers words and sequences, against `str.split` and `list.index`."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import contexttree as ct
from contexttree.data import numbering
from contexttree.data.copies import originals
from contexttree.runtime.interpreting import interpreted

SPACES = [chr(point) for point in range(sys.maxunicode + 1) if chr(point).isspace()]
LETTERS = st.sampled_from("ab \t\0") | st.sampled_from([*SPACES, "é", "、", "\u200b", "\udc80", "😀"])


def assert_as_split(lines):
    numbers, lengths, spellings = numbering.number_words(lines)
    words = [word for line in lines for word in line.split()]
    assert [spellings[number] for number in numbers] == words
    assert spellings == list(dict.fromkeys(words))
    assert lengths.tolist() == [len(line.split()) for line in lines]


@given(st.lists(st.text(LETTERS, max_size=30), max_size=5), st.booleans())
def test_the_words_are_those_of_split(lines, is_interpreted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbering, "_FIRST_SLOTS", 2)  # so that words collide, and the table has to grow
        patch.setattr(numbering, "SLICE", 7)
        if is_interpreted:
            patch.setattr(numbering, "quickest", lambda kernel, _: interpreted(kernel))
        assert_as_split(lines)


STEPS = st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from("xy"))


@given(st.lists(st.lists(STEPS, max_size=3), max_size=20), st.booleans(), st.booleans())
def test_a_sequence_s_original_is_the_first_that_equals_it(cases, has_responses, is_interpreted):
    cases = [[("a", "x")], *cases]
    stimuli = [[stimulus for stimulus, _ in case] for case in cases]
    responses = [[stimulus and response for stimulus, response in case] for case in cases]
    data = ct.Sequences(stimuli, responses=responses if has_responses else None)
    contents = list(zip(stimuli, responses, strict=True)) if has_responses else stimuli
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbering, "_FIRST_SLOTS", 2)
        patch.setattr(numbering, "SLICE", 7)
        if is_interpreted:
            patch.setattr(numbering, "quickest", lambda kernel, _: interpreted(kernel))
        assert originals(data).tolist() == list(map(contents.index, contents))


def test_every_kind_of_white_space_separates():
    assert_as_split([f"a{space}b" for space in SPACES])


def test_more_distinct_words_than_the_first_table_holds():
    assert_as_split([" ".join(str(number % 150_000) for number in range(200_000))])


def test_numbers_among_words_keep_their_spelling(tmp_path):
    (path := tmp_path / "prose.txt").write_text(
        "Er zahlte 20.000 Euro und 20 Cent\nfür Version 4.0 und 3,00\n"
    )
    assert [line.tolist() for line in ct.read(path, symbols="words")] == list(
        map(str.split, path.read_text().splitlines())
    )
    path.write_text("1 20.0 20\n")
    assert ct.read(path, symbols="words")[0].tolist() == [1, 20, 20]
