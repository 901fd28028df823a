"""Symbols and words as visible, unambiguous text."""

from collections.abc import Sequence

from contexttree.data.alphabet import Alphabet, Marker, Symbol

_MARKERS = {Marker.START: "^", Marker.GAP: "?"}
_STAND_INS = {" ": "␣", "\t": "⇥", "\n": "↵"}
_RESERVED = {"", "ε", "…", "'", *_MARKERS.values(), *_STAND_INS.values()}


def show_symbol(symbol: Symbol | Marker, most: int = 24) -> str:
    """The symbol itself where that is plain, and otherwise its quoted and escaped form."""
    if isinstance(symbol, Marker):
        return _MARKERS[symbol]
    text = str(symbol)
    if text in _STAND_INS:
        return _STAND_INS[text]
    text = text if len(text) <= most else text[: most - 1] + "…"
    return text if text.isprintable() and " " not in text and text not in _RESERVED else repr(text)


def show_word(alphabet: Alphabet, codes: Sequence[int], most: int = 40) -> str:
    """Oldest symbol first. A long word keeps its two ends."""
    separator = "" if alphabet.is_characters else " "
    if len(codes) > most:
        ends = show_word(alphabet, codes[: most // 2]), "…", show_word(alphabet, codes[1 - most // 2 :])
        return separator.join(ends)
    return separator.join(map(show_symbol, alphabet.decode(codes))) or "ε"


def quote(alphabet: Alphabet, codes: Sequence[int]) -> str:
    """A word inside a message."""
    return f'"{show_word(alphabet, codes)}"'


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would act on."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def count_of(number: float, thing: str, things: str = "") -> str:
    return f"{number:,.0f} {thing if number == 1 else things or thing + 's'}"


def align(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """Rows of cells as lines. Columns are flush right, but for those in `left`."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: str) -> str:
        blank = " " * (widths[column] - cell_len(cell))
        return cell + blank if column in left else blank + cell

    return ["  ".join(pad(*cell) for cell in enumerate(row)).rstrip() for row in rows]
