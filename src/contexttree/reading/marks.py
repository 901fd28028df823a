"""What stands between the symbols of a line or of a cell: nothing, a space, or a mark such as a comma."""

import re
from collections import Counter
from itertools import chain
from string import digits

from contexttree.data.molecules import recognise_molecule
from contexttree.data.options import ReadOptions, flag
from contexttree.data.words import shorten
from contexttree.errors import DataError
from contexttree.reading.spelling import (
    NOT_A_NUMBER,
    NUMBER,
    SEPARATORS,
    declared_words,
    is_number,
    missing_words,
)

WHOLE = "\n"
"""The mark of lines that are not split at all. No mark, or None, splits into characters."""

ARROWS = ("->", "=>", "→", ">")
SAMPLE = 200
"""The first lines, which are searched for a second reading."""

_RUN = re.compile(r"(?<=\w) *+([^\w\s]++|_++) *+(?=\w)")


def find_mark(name: str, lines: list[str], options: ReadOptions, *, in_cells: bool) -> str | None:
    """The mark that is given, or that of a list, or that between words if the symbols are known to be words."""
    if options.mark:
        return options.mark
    if options.symbols == "lines":
        return WHOLE
    if options.symbols == "characters" or options.molecule not in (None, "none"):
        return None
    if options.separator and not in_cells:
        return options.separator
    text, declared = "\n".join(lines), declared_words(options)
    # What is part of a declared symbol separates nothing, and the name of a bin holds a comma.
    taken = "".join(declared - {"<unk>"})
    if options.bins is not None:
        taken = ",-" if text.startswith("(") else ""
    if not in_cells and (options.bins is not None or not declared):
        _refuse_decimal_commas(name, lines[:SAMPLE], options.bins is not None)
    missing = list(map(re.escape, missing_words(options) - {""}))
    letter = "|".join([rf"[^\s{SEPARATORS}]", "NA", *missing])
    number = "|".join([NUMBER, *NOT_A_NUMBER, *missing])
    plain = "|".join([r"\d+(?:\.\d+)?|\w|NA", *missing])
    for mark in (*ARROWS, " - ", "-") if in_cells else ARROWS:
        if _holds(text, mark) and mark.strip() not in taken and _is_list(text, mark, plain, is_full=True):
            return mark
    for mark in (*SEPARATORS, " "):
        if (
            mark in text
            and mark not in taken
            and (_is_list(text, mark, letter) or _is_list(text, mark, number))
        ):
            return mark
    if options.symbols == "words" or options.bins is not None or any(len(word) > 1 for word in declared):
        return _between_words(name, lines, taken, in_cells)
    if declared or in_cells or not text or text.replace("\n", "").isdigit():
        return None
    has_one_item_a_line = _is_list(text, " ", number) or ("NA" in lines[1:] and _is_list(text, " ", letter))
    return " " if has_one_item_a_line else None


def find_arrow(name: str, lines: list[str], *, in_cells: bool) -> str | None:
    """For lines that are no list: the arrow that joins their words, if any. Another mark has two readings."""
    sample = _sample(lines, in_cells)
    if recognise_molecule(Counter("".join(sample)[:10_000])) != "none":  # an alignment holds hyphens
        return None
    run = commonest_run(sample)
    held = _marks_in("\n".join(sample), "", run)
    marks = [mark for mark in held if _joins_words(mark, sample, in_cells)]
    if run and run not in held and marks in ([], [" "]) and _joins_long_words(run, sample):
        marks = [run]
    if not marks:
        return None
    if is_arrow(marks[0]):
        return _between_words(name, lines, "- ", in_cells=True)  # which refuses a second mark
    line = next(line for line in sample if marks[0] in line)
    if in_cells and marks[0] in held:
        advice = f"give {flag('symbols', 'words')} or {flag('symbols', 'characters')}"
    elif marks[0] in SEPARATORS:
        advice = (
            f"give {flag('separator', marks[0])} or {flag('symbols', 'characters')}. "
            f"It also looks like a table: for that, name its {flag('columns')} or its {flag('symbol')} column"
        )
    else:
        advice = f"give {flag('mark', marks[0])} or {flag('symbols', 'characters')}"
    raise DataError(
        f"in {name}, {shorten(line, 60)!r} could be words or characters, that is {_shown(line, marks[0])} "
        f"or {_shown(line, None)}: {advice}"
    )


def commonest_run(lines: list[str]) -> str:
    """The run of punctuation that most often stands between two words, if any does."""
    runs = Counter(_RUN.findall("\n".join(lines)))
    return max(runs, key=runs.__getitem__, default="")


def are_paths(lines: list[str]) -> bool:
    """Whether a quarter of these different lines hold one word twice, as the name of a state does not."""
    run = commonest_run(lines) or None
    rows = [[word.strip() for word in line.split(run) if re.search(r"[^\W\d]", word)] for line in lines]
    return 4 * sum(len(row) > max(len(set(row)), 2) for row in rows) > len(rows) > 1


def is_arrow(mark: str) -> bool:
    return re.fullmatch(r"[-=]*>+|→", mark) is not None


def _holds(text: str, mark: str) -> bool:
    """One character is found, or not, many times faster than several are."""
    return all(character in text for character in mark) and mark in text


def _is_list(text: str, mark: str, item: str, is_full: bool = False) -> bool:
    """Whether every line is a list of such items. Unless it `is_full`, an item may be left out."""
    escaped = re.escape(mark)
    between = rf" *+{escaped} *+"
    if mark == " ":
        between = r"[ \t]++"
    elif "-" in mark and ">" not in mark:  # 1 -1 is no list of two ones
        between = escaped
    cell = rf"(?:(?:{item})(?![^\s{escaped}]))" + ("" if is_full else "?+")
    return re.fullmatch(rf" *+{cell}(?:(?:{between}|\n *+){cell})*+", text) is not None


def _between_words(name: str, lines: list[str], taken: str, in_cells: bool) -> str:
    """The one mark that the lines hold. Words may hold spaces and hyphens, and sentences any mark."""
    text = "\n".join(lines)
    sample = _sample(lines, in_cells)
    run = commonest_run(sample)
    marks = _marks_in(text, taken, run)
    strong = [mark for mark in marks if mark not in ("-", " ")]
    if " " in marks and not in_cells:
        spaced = [mark for mark in strong if any(f" {mark.strip()} " in line for line in sample)]
        marks = [*(mark for mark in spaced if _joins_words(mark, sample, in_cells)), " "]
    elif in_cells and " " in marks and _words_per_item(sample, strong or marks[:1]) > 4:
        marks = [marks[0], " "]
    elif not in_cells:  # with a word on each line, a comma that ends lines is punctuation
        marks = [mark for mark in strong if 2 * text.count(f"{mark}\n") < text.count(mark)]
    elif strong:
        marks = strong
    elif run and not marks and not taken and are_paths(list(set(sample))):
        marks = [run]
    if len(marks) > 1:
        first, second = marks[:2]
        table = f", or for a table name its {flag('sequence')} column" if second in ",;\t" else ""
        line = max(lines, key=lambda line: (first in line) + (second in line))
        raise DataError(
            f"in {name}, {shorten(line, 60)!r} could be {_shown(line, first)} or {_shown(line, second)}: "
            f"give {flag('mark', first)} or {flag('mark', second)}{table}"
        )
    if marks:
        return marks[0]
    return WHOLE if in_cells or " " in taken else " "


def _marks_in(text: str, taken: str, run: str) -> list[str]:
    """Those that stand between two things. The spaces around a mark, and the hyphen of an arrow, are part of it.

    The commonest `run` counts if it is an arrow or stands between spaces, since a name may hold any other.
    """
    marks = []
    is_new = run not in ("", *ARROWS, *SEPARATORS, "-") and (is_arrow(run) or _holds(text, f" {run} "))
    for mark in (*([run] if is_new else []), *ARROWS, *SEPARATORS, " - ", "-", " "):
        escaped = re.escape(mark)
        sides = rf"[^\n]{escaped}[^\n]" if mark in SEPARATORS else rf"\S(?:{escaped}| +{escaped} +)\S"
        if _holds(text, mark) and mark not in taken and re.search(sides, text):
            marks.append(mark)
            text = text if mark == " " else text.replace(mark, "\n")  # the space is the last
    return marks


def _joins_words(mark: str, sample: list[str], in_cells: bool) -> bool:
    """Whether a mark is in most lines, or between items that recur, and is not used as prose uses it."""
    rows = [line for line in sample if mark in line]
    items = [item.strip() for row in rows for item in row.removesuffix(f" {mark}").split(mark)]
    if mark == " ":  # only words that repeat, without punctuation, tell a path from a sentence
        return in_cells and 3 * len(set(items)) <= len(items) and "".join(items).isalnum()
    if mark not in SEPARATORS and not all(re.search(r"[\w*%]", item) for item in items):
        return False  # it is doubled, or ends a line, as a symbol would in +--+
    if is_arrow(mark) and (in_cells or f" {mark} " in rows[0]) and _words_per_item(sample, [mark]) <= 3:
        return True
    is_common = 2 * len(rows) > len(sample) or (in_cells and 2 * len(set(items)) <= len(items))
    if not is_common or _words_per_item(rows, [mark]) > 3:
        return False
    if not in_cells and not is_arrow(mark) and sum(row.count(mark) for row in set(rows)) < 2:
        return False
    if not any(" " in item for item in items):
        return True
    if mark == "-":
        return in_cells
    is_regular = len(set(rows)) > 1 and len(rows) >= 5 and len({row.count(mark) for row in rows}) == 1
    return is_regular or mark not in ",;" or not any(f"{mark} " in row for row in rows)


def _joins_long_words(run: str, sample: list[str]) -> bool:
    """Whether the lines are a few words of several letters, with nothing between them but this run."""
    words = [word for line in sample for word in line.split(run)]
    are_words = all(re.fullmatch(r"[\w -]{2,40}", word) for word in words)
    return are_words and 2 * len(set(words)) <= len(words)


def _refuse_decimal_commas(name: str, sample: list[str], are_reals: bool) -> None:
    """Without bins, lines such as 0,1 are lists unless they hold all ten digits."""
    line = max(sample, key=lambda line: "," in line, default="")
    are_numbers = all(re.fullmatch(r" *[^,;\s]+(,\d+)?", line) for line in sample)
    if not (are_numbers and "," in line and len(sample) > 1) or line.startswith("("):
        return
    if are_reals or (is_number(line) and set("".join(sample)) >= set(digits)):
        raise DataError(
            f"a line of {name} such as {line!r:.40} could be one number or two: give {flag('separator', ';')} "
            f"for decimal commas, or {flag('separator', ',')}"
        )


def _words_per_item(lines: list[str], marks: list[str]) -> float:
    items = list(chain.from_iterable(re.split("|".join(map(re.escape, marks)), line) for line in lines))
    return sum(len(item.split()) for item in items) / len(items)


def _sample(lines: list[str], in_cells: bool) -> list[str]:
    """A table may be sorted by length, whereas a text that is counted in pieces shows only its beginning."""
    step = 1 + len(lines) // SAMPLE if in_cells else 1
    return [line[:10_000].strip() for line in lines[: SAMPLE * step : step]]


def _shown(line: str, mark: str | None) -> list[str]:
    items = line if mark is None else line.split(mark, 4)
    shown = [shorten(item if mark is None else item.strip(), 24) for item in items[:4]]
    return [*shown, "…"] if len(items) > 4 else shown
