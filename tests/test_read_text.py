"""Text, and what is common to every file."""

import bz2
import gzip
import lzma
import unicodedata

import numpy as np
import pytest

import contexttree as ct


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ct.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("ab\n\nc a\n", {}, ["ab", "c a"]),
        ("a\nb\na\n", {}, ["aba"]),
        *((f"0{s}1{s}1{s}0\n", {}, ["0110"]) for s in (" ", ",", ", ", "\t", ";", "  ")),
        ("0,1,1,0\n", {"name": "x.csv"}, ["0110"]),
        ("0,,1\n1,0\n", {}, [["0", None, "1"], "10"]),
        ("0 1 NA 1.0\n", {}, [["0", "1", None, "1"]]),
        ("10 3 3.0 -1\n", {}, [[10, 3, 3, -1]]),
        (" 0110\n 011\n", {}, ["0110", "011"]),
        *((s.join(["e", "NA", "-", "^"]), {}, [["e", "NA", "-", "^"]]) for s in " ,\n"),
        ("-1\n1\n-1\n", {}, [[-1, 1, -1]]),
        ("0 1\n", {"symbols": "characters"}, ["0 1"]),
        ("Yes, it is.\nNo, it is not.\n", {}, ["Yes, it is.", "No, it is not."]),
        ("NA e n - * ^\n", {"symbols": "words"}, [["NA", "e", "n", "-", "*", "^"]]),
        ("go NA go\n", {"symbols": "words", "missing": "NA"}, [["go", None, "go"]]),
        ("home\ncart\n", {"symbols": "words"}, [["home", "cart"]]),
        ("007 7\n", {"symbols": "words"}, [["007", 7]]),
        ("at work;off\n", {"separator": ";"}, [["at work", "off"]]),
        ("ab\ncd\n", {"join": True}, ["abcd"]),
        ("a cat\nsat\n", {"join": True}, ["a cat sat"]),
        ("AbÉ\n", {"fold_case": True}, ["abé"]),
        (b"a\r\n\0", {"symbols": "bytes"}, [[97, 13, 10, 0]]),
        ("0.5\nNA\n-2e3\n", {"bins": [0]}, [["(0,inf)", None, "(-inf,0]"]]),
        ("0,5\n-1,5\n", {"bins": [0], "separator": ";"}, [["(0,inf)", "(-inf,0]"]]),
        ("ACGTacgt" * 20 + "NA\n", {}, [[*"ACGT" * 40, None, "A"]]),
    ],
)
def test_forms(read, text, options, expected):
    assert [x.tolist() for x in read(text, **options)] == list(map(list, expected))


CLEAN = "le café est très bon\nà la façon d’été\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.rstrip(),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\ufeff"),
        unicodedata.normalize("NFD", CLEAN),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(module.compress(CLEAN.encode()) for module in (bz2, lzma)),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_an_untidy_file_gives_the_same_model(read, content):
    assert ct.fit(read(content)) == ct.fit(ct.Sequences(CLEAN.splitlines()))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("0.5\n1.25\n", {}, "0.5 is a real number.*--bins"),
        ("0,5\n1,25\n", {"bins": 2}, "one number or two"),
        ("1.5\noops\n", {"bins": 2}, "bins need numbers.*'oops'"),
        ("1\n12\n" * 5, {}, "'12' could be one symbol or several"),
        ("sunny\ncloudy\n" * 10, {}, "'cloudy' could be one symbol or several"),
        ("home,cart,pay\n", {}, "looks like a table"),
        ("Survey\nid,a,b\n1,up,down\n2,up\n", {}, "looks like a table"),
        (gzip.compress(b"ab" * 999, mtime=0)[:-9], {}, "cut short"),
        (bytes(range(256)), {}, "is not text"),
        (b"\0\0\0\1\0\2\3\0" * 40 + b"\1", {}, "is not text"),
        ("abc", {"alphabet": "ab"}, "data.txt: sequence 1, position 3: 'c'"),
        ("abc", {"notes": "pitches"}, "does not apply"),
        ("abc", {"colums": "a"}, "no option 'colums'"),
        ("abc", {"like": "model.json"}, "like must be a model"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals(read, content, options, message):
    with pytest.raises(ct.ContextTreeError, match=message):
        read(content, **options)


def test_new_text_is_read_as_the_old_was(read):
    words = ct.fit(read("The cat\nthe dog\n", symbols="words", fold_case=True, join=True))
    assert [x.tolist() for x in read("THE\nDog cat\n", like=words)] == [["the", "dog", "cat"]]
    prose = ct.fit(read("a cat, a bat\n"))
    assert "".join(read("a b a\n", like=prose)[0]) == "a b a"
    states = ct.fit(["at work", "off"])
    assert read("off\nat work\n", like=states)[0].tolist() == ["off", "at work"]
    assert read("off,at work\n", like=states)[0].tolist() == ["off", "at work"]


def test_the_summary_says_how_the_text_was_understood(read):
    line = str(ct.fit(read("0,,1\n\n1,0\n"))).splitlines()[0]
    assert "2 sequences, 4 symbols, 1 gap, 1 row skipped (text, words, a sequence a line)" in line


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "0,1,1\n1,0\n", {}),
        ("a.txt", "0.5 1\n2 3\n", {"bins": 2}),
        ("a.fq", "@a\nACGT\n+\nIIII\n@b\nAC\n+\n@I\n", {}),
        ("a.csv", 'id,t,x\n1,2,"up"\n1,1,down\n', {"id": "id", "order": "t", "symbol": "x"}),
        ("a.csv", "w,a,b\n1,up,down\n2,up\n", {"columns": "a:b", "weight": "w"}),
    ],
)
def test_a_damaged_file_is_read_or_refused(read, name, content, options):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(30):
        damaged = bytearray(content.encode())
        for at in rng.integers(len(damaged), size=3):
            damaged[at : at + rng.integers(4)] = rng.choice(
                np.frombuffer(b'\n\r",; \0\xff@+1', np.uint8), 1
            ).tobytes()
        try:
            assert read(damaged, name, **options).summary.symbols <= len(damaged)
        except ct.DataError as error:
            assert name in str(error)
            refused += 1
    assert refused
