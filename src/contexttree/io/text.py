"""Plain text: a sequence on each line."""

from contextlib import suppress
from itertools import chain, repeat

import numpy as np

from contexttree.data.tokens import Tokens, factorize, lengths_of, tokenize
from contexttree.errors import DataError
from contexttree.io.files import Document
from contexttree.io.molecules import interpret_letters, is_untidy_dna
from contexttree.io.options import ReadOptions
from contexttree.io.parsed import Parsed
from contexttree.io.separators import find_separator
from contexttree.io.spelling import declared_words, interpret, missing_numbers, missing_words


def read_text(documents: list[Document], options: ReadOptions) -> Parsed:
    if options.symbols == "bytes":
        return Parsed(tokenize([bytes(document.content) for document in documents]), "bytes")
    name = documents[0].name
    files = [list(map(str.rstrip, document.text.rstrip().split("\n"))) for document in documents]
    blank = sum(lines.count("") for lines in files if lines != [""])
    files = [list(filter(None, lines)) for lines in files]
    if options.symbols is None and any(" " in document.text for document in documents):
        unindented = [list(map(str.lstrip, lines, repeat(" "))) for lines in files]
        files = files if _is_prose(unindented, options) else unindented
    separator = find_separator(name, list(chain.from_iterable(files)), options)
    if separator is None and options.join and _is_prose(files, options):
        files = [[" ".join(lines)] for lines in files]
    lines = list(chain.from_iterable(files))
    tokens = _characters(lines, options) if separator is None else _words(lines, separator, options)

    is_joined = options.join or (len(lines) > len(files) and tokens.lengths.max() == 1)
    if is_joined:
        ends = np.append(0, tokens.lengths.cumsum())[np.cumsum([0, *map(len, files)])]
        tokens = tokens._replace(lengths=np.diff(ends))
    kind, unit = "characters" if separator is None else "words", "file" if is_joined else "line"
    parsed = Parsed(tokens, f"text, {kind}, a sequence a {unit}", skipped_rows=blank)

    is_ascii = separator is None and tokens.values.dtype == np.uint8
    if options.molecule not in (None, "none") or options.both_strands:
        if not is_ascii:
            raise DataError(f"{name} is not written in the letters of DNA, RNA or proteins")
    elif not is_ascii or not _may_guess_dna(options) or not is_untidy_dna(tokens.values):
        return parsed
    return interpret_letters(parsed, np.bincount(tokens.values, minlength=256), options)


def _is_prose(files: list[list[str]], options: ReadOptions) -> bool:
    """Whether a space is a symbol, so that an indent counts and a line end stands for one."""
    if options.alphabet is not None:
        return " " in options.alphabet
    return any(map(str.__contains__, chain.from_iterable(files), repeat(" ")))


def _may_guess_dna(options: ReadOptions) -> bool:
    is_open = options.symbols is None and options.molecule is None and options.missing is None
    return is_open and declared_words(options) in (set(), set("ACGT"), set("acgt"))


def _characters(lines: list[str], options: ReadOptions) -> Tokens:
    tokens = tokenize(list(map(str.lower, lines)) if options.fold_case else lines)
    missing = {word.lower() if options.fold_case else word for word in missing_words(options)}
    return tokens._replace(meaning=lambda point: None if chr(point) in missing else chr(point))


def _words(lines: list[str], separator: str, options: ReadOptions) -> Tokens:
    if separator == " ":
        rows = list(map(str.split, lines))
        words, lengths = list(chain.from_iterable(rows)), lengths_of(rows)
    else:
        words = separator.join(lines).split(separator) if lines else []
        lengths = 1 + np.fromiter(map(str.count, lines, repeat(separator)), np.int64, len(lines))
    if options.bins is not None:
        with suppress(ValueError):  # they may be the names of the bins, as in a sample
            return Tokens(_numbers(words, options), lengths, float)
    values, spellings = factorize(words)
    meanings = interpret(list(map(str.strip, spellings)), options)
    if all(meaning is None or len(str(meaning)) == 1 for meaning in meanings):  # 0 1 1 0 is 0110
        meanings = [None if meaning is None else str(meaning) for meaning in meanings]
    return Tokens(values, lengths, meanings.__getitem__)


def _numbers(words: list[str], options: ReadOptions) -> np.ndarray:
    words = list(map(str.strip, words))
    spelled = map(dict.fromkeys(missing_numbers(options), "nan").get, words, words)
    return np.fromiter(map(float, map(str.replace, spelled, repeat(","), repeat("."))), float, len(words))
