"""Plain text: a sequence on each line."""

import re
from itertools import chain, repeat

import numpy as np

from contexttree.data.tokens import Tokens, code_points, from_objects, tokenize
from contexttree.errors import DataError
from contexttree.io import molecules
from contexttree.io.files import Document
from contexttree.io.options import ReadOptions, flag
from contexttree.io.parsed import NOT_A_NUMBER, NUMBER, Parsed, interpret, missing_words

_SEPARATORS = ",;\t|"
_NUMBER = "|".join([NUMBER, *NOT_A_NUMBER])


def read_text(documents: list[Document], options: ReadOptions) -> Parsed:
    if options.symbols == "bytes":
        return Parsed(tokenize([bytes(document.content) for document in documents]), "bytes")
    files = [list(map(str.rstrip, document.text.rstrip().split("\n"))) for document in documents]
    blank = sum(lines.count("") for lines in files)
    files = [list(filter(None, lines)) for lines in files]
    lines = list(chain.from_iterable(files))
    symbols = options.symbols or ("words" if options.separator else None)
    separator = options.separator or (_list_separator(lines, options) if symbols != "characters" else None)
    if symbols is None and separator is None:
        _refuse_ambiguous(documents[0].name, lines, options)

    if by_words := symbols == "words" or separator is not None:
        tokens = _words(lines, separator or " ", options)
    else:
        if options.join and any(
            map(str.__contains__, lines, repeat(" "))
        ):  # the line ends of prose are spaces
            lines = [line for file in files for line in [" ".join(file)]]
            files = [[line] for line in lines]
        tokens = _characters(lines, options)
    is_joined = options.join or (len(lines) > len(files) and tokens.lengths.max() == 1)
    if is_joined:
        ends = np.append(0, tokens.lengths.cumsum())[np.cumsum([0, *map(len, files)])]
        tokens = tokens._replace(lengths=np.diff(ends))
    kind = "words" if by_words else "characters"
    parsed = Parsed(
        tokens, f"text, {kind}, a sequence {'a file' if is_joined else 'a line'}", skipped_rows=blank
    )
    if (
        options.molecule not in (None, "none")
        or options.both_strands
        or (symbols is None and _is_untidy_dna(tokens))
    ):
        if by_words or tokens.values.dtype != np.uint8:
            raise DataError(f"{documents[0].name} is not written in the letters of DNA, RNA or proteins")
        return molecules.interpret_letters(parsed, np.bincount(tokens.values, minlength=256), options)
    # A list of single characters reads the same however it is separated, so that is not remembered.
    if symbols is None and not by_words and " " in "".join(lines[:100]):
        parsed.settled["symbols"] = "characters"
    return parsed


def _characters(lines: list[str], options: ReadOptions) -> Tokens:
    lines = list(map(str.lower, lines)) if options.fold_case else lines
    missing = set(missing_words(options))
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    return Tokens(
        code_points("".join(lines)), lengths, lambda point: None if chr(point) in missing else chr(point)
    )


def _words(lines: list[str], separator: str, options: ReadOptions) -> Tokens:
    rows = list(map(str.split, lines, repeat(None if separator == " " else separator)))
    tokens = from_objects(list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.int64, len(rows)))
    spellings = [
        tokens.meaning(number).strip() for number in range(int(tokens.values.max(initial=0)) + bool(rows))
    ]
    meanings = interpret(spellings, options)
    if all(len(spelling) <= 1 for spelling in spellings) and options.bins is None:  # as in 0110
        meanings = [None if meaning is None else str(meaning) for meaning in meanings]
    return tokens._replace(meaning=meanings.__getitem__)


def _list_separator(lines: list[str], options: ReadOptions) -> str | None:
    """What separates the symbols, if every line is a list of single characters or of numbers."""
    text = "\n".join(lines)
    for separator in _SEPARATORS + " ":
        if separator in text:
            between = r"[ \t]++" if separator == " " else rf" *+{re.escape(separator)} *+"
            for item in (rf"[^\s{re.escape(separator)}]", _NUMBER):
                line = rf" *+(?:{item})?(?:{between}(?:{item})?)*+"
                if re.fullmatch(rf"(?:{line}\n)*+{line}", text):
                    return separator
            if options.symbols == "words" and not re.search(rf"(?<!{re.escape(separator)}) ", text):
                return separator
    is_series = options.bins is not None or not text.replace("\n", "").isdigit()
    return " " if is_series and re.fullmatch(rf"(?: *+(?:{_NUMBER})\n)++", text + "\n") else None


def _refuse_ambiguous(name: str, lines: list[str], options: ReadOptions) -> None:
    sample = lines[:200]
    for separator in _SEPARATORS:
        cells = set(map(str.count, sample, repeat(separator)))
        if len(sample) > 1 and len(cells) == 1 and 0 not in cells and f"{separator} " not in sample[0]:
            raise DataError(
                f"{name} looks like a table, with the first row {sample[0]!r:.80}: name its {flag('columns')} or its "
                f"{flag('symbol')} column; or give a {flag('separator')} or {flag('symbols', 'characters')} to read text"
            )
    is_numbers = len(sample) >= 10 and all(re.fullmatch(r"0|[1-9]\d{0,2}", line) for line in sample)
    if is_numbers and len(set(map(len, sample))) > 1 and options.alphabet is None:
        raise DataError(
            f"a line of {name} such as {max(sample, key=len)} could be one number or several digits: "
            f"give {flag('symbols', 'words')} or {flag('symbols', 'characters')}"
        )


def _is_untidy_dna(tokens: Tokens) -> bool:
    """Whether this is surely DNA, and has mixed case or ambiguity codes that would pass for symbols."""
    if tokens.values.dtype != np.uint8 or len(tokens.values) < 100:
        return False
    if bytes(tokens.values[:1000]).upper().translate(None, molecules.NUCLEOTIDE_CODES):
        return False
    histogram = np.bincount(tokens.values, minlength=256)
    bases = histogram[list(b"ACGT")] + histogram[list(b"acgt")]
    is_dna = bases.all() and bases.sum() + histogram[list(b"Nn")].sum() >= 0.95 * histogram.sum()
    return bool(is_dna and np.count_nonzero(histogram) > 4)
