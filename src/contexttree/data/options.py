"""How to read data: the options of `read`, and of every command that takes files."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from numbers import Real
from typing import Any, Literal, Self, TypedDict, get_args

from contexttree.errors import OptionError, require_choice, require_whole

Format = Literal[
    "text", "table", "xes", "midi",
    "fasta", "fastq", "genbank", "embl", "swiss", "stockholm", "clustal", "phylip", "pir", "nexus", "msf",
]  # fmt: skip
Symbols = Literal["characters", "words", "lines", "bytes"]
Molecule = Literal["dna", "rna", "protein", "none"]
Notes = Literal["pitches", "intervals"]

_CHOICES = {"format": Format, "symbols": Symbols, "molecule": Molecule, "notes": Notes}
_NAMES = (
    "symbol",
    "response",
    "elapsed",
    "sequence",
    "id",
    "order",
    "until",
    "weight",
    "frequency",
    "label",
    "sheet",
    "date_format",
)
_SWITCHES = ("join", "fold_case", "no_header", "no_quoting", "both_strands", "ends")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the data.

    Every option is None unless it is given, so that one given as False overrules a remembered True.

    Args:
        format: By default, told from the file's name and content.
        encoding: Text and tables: such as cp1250. By default, told from the content.
        skip_lines: Text and tables: how many lines to leave out at the top of each file.
        alphabet: The symbols, in the order of every law. By default those that occur, sorted.
        unknown: What a symbol outside the alphabet is. By default, an error.
        vocabulary: Cap the alphabet at this size: the rarest symbols, and new ones, become <unk>.
        ends: The sequences are whole cases: model where each one ends, as one more symbol.
        symbols: Text and cells: what one symbol is. By default a character, or an item of a list like 0,1,1,0.
        separator: Text and tables: the character between two words, or between two cells.
        mark: Text and cells: what stands between two symbols, such as > or ->.
        join: Text: make one sequence of all the lines of a file. If it is false and each line is one symbol, an
            empty line ends a sequence.
        fold_case: Text and tables: read upper case as lower case.
        missing: Text and tables: the symbols that stand for a missing value.
        bins: Numbers: how many classes of equal size to cut them into, or the edges between classes.
        columns: Wide table: the columns of a sequence, as FIRST:LAST or A,B,C.
        symbol: Long table or single series: the column of the symbols.
        response: Long table: the column to predict from the symbols before it, which are then stimuli.
        covariates: Table: the columns that may explain the next symbol, as A,B,C or FIRST:LAST. In a wide table,
            NAME=FIRST:LAST is one covariate that changes.
        categories: Table: the covariates whose numbers are only names.
        elapsed: Long table: a column of times, which gives the covariate elapsed: log2(1 + the time since
            the event before).
        sequence: Table: the column whose cells are whole sequences, such as ACGT or A-B-B.
        id: Table: the column that names each sequence.
        order: Long table: the column of numbers or dates that orders the symbols.
        until: Table of spells: the column of each spell's last step, where order is its first.
        date_format: Long table: how the dates are written, such as %d/%m/%Y.
        weight: Table: the column of each sequence's weight.
        frequency: Table: the column of how often each sequence was seen.
        label: Table: the column of each sequence's group.
        no_header: Table: there is no row of names, and the columns are called 1, 2, 3 and so on.
        no_quoting: Table: a quotation mark is a character like any other.
        sheet: Spreadsheet: the sheet to read, if there are several.
        molecule: Biology: what the letters are. By default, told from the file's name and its letters.
        both_strands: DNA and RNA: also count the reverse complement of each sequence.
        notes: MIDI: what one symbol is. By default a pitch.

    Raises:
        OptionError: If an option has a value that makes no sense.

    Examples:
        >>> ct.ReadOptions(symbols="words", fold_case=False).given()
        {'symbols': 'words', 'fold_case': False}
    """

    format: Format | None = None
    encoding: str | None = None
    skip_lines: int | None = None
    alphabet: Sequence[str | int] | None = None
    unknown: Literal["error", "gap"] | None = None
    vocabulary: int | None = None
    ends: bool | None = None
    symbols: Symbols | None = None
    separator: str | None = None
    mark: str | None = None
    join: bool | None = None
    fold_case: bool | None = None
    missing: Sequence[str] | None = None
    bins: int | Sequence[float] | None = None
    columns: str | Sequence[str] | None = None
    symbol: str | None = None
    response: str | None = None
    covariates: str | Sequence[str] | None = None
    categories: str | Sequence[str] | None = None
    elapsed: str | None = None
    sequence: str | None = None
    id: str | None = None
    order: str | None = None
    until: str | None = None
    date_format: str | None = None
    weight: str | None = None
    frequency: str | None = None
    label: str | None = None
    no_header: bool | None = None
    no_quoting: bool | None = None
    sheet: str | None = None
    molecule: Molecule | None = None
    both_strands: bool | None = None
    notes: Notes | None = None

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if name in _CHOICES:
                require_choice(name, value, get_args(_CHOICES[name]))
            elif name in _SWITCHES and not isinstance(value, bool):
                raise OptionError(f"{name} must be True or False, not {value!r}")
            elif name in _NAMES:
                object.__setattr__(self, name, _spelled(name, value))
            elif name in ("columns", "missing", "covariates", "categories") and not isinstance(value, str):
                items = value if isinstance(value, Iterable) else [value]
                object.__setattr__(self, name, [_spelled(name, item) for item in items])
        if self.ends and self.both_strands:
            raise OptionError(
                f"{flag('ends')} does not go with {flag('both_strands')}: one strand's end is the other's start"
            )
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError, TypeError, ValueError:
                raise OptionError(f"encoding must be one such as cp1250, not {self.encoding!r:.40}") from None
        if self.skip_lines is not None:
            require_whole("skip_lines", self.skip_lines)
            object.__setattr__(self, "skip_lines", int(self.skip_lines))
        if self.separator is not None and (not isinstance(self.separator, str) or len(self.separator) != 1):
            raise OptionError(
                f"separator must be one character, not {self.separator!r}: {flag('mark')} may be longer"
            )
        if self.mark is not None and (not isinstance(self.mark, str) or not self.mark):
            raise OptionError(f"mark must be one character or more, not {self.mark!r}")

    def given(self) -> dict[str, Any]:
        """The options that are not None, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def without(self, *names: str) -> Self:
        """The same options, but for these."""
        return replace(self, **dict.fromkeys(names))


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, in the form that tells an editor what `**options` may hold."""

    format: Format | None
    encoding: str | None
    skip_lines: int | None
    alphabet: Iterable[str | int] | None
    unknown: Literal["error", "gap"] | None
    vocabulary: int | None
    ends: bool | None
    symbols: Symbols | None
    separator: str | None
    mark: str | None
    join: bool | None
    fold_case: bool | None
    missing: Sequence[str] | None
    bins: int | Sequence[float] | None
    columns: str | Sequence[str] | None
    symbol: str | None
    response: str | None
    covariates: str | Sequence[str] | None
    categories: str | Sequence[str] | None
    elapsed: str | None
    sequence: str | None
    id: str | None
    order: str | None
    until: str | None
    date_format: str | None
    weight: str | None
    frequency: str | None
    label: str | None
    no_header: bool | None
    no_quoting: bool | None
    sheet: str | None
    molecule: Molecule | None
    both_strands: bool | None
    notes: Notes | None


def flag(name: str, value: str | int | None = None) -> str:
    """An option as both the library and the command write it."""
    dashed = f"--{name.replace('_', '-')}"
    if value is None:
        return f"{name} ({dashed})"
    typed = "tab" if value == "\t" else shlex.quote(str(value))
    return f"{name}={value!r} ({dashed} {typed})"


def _spelled(option: str, value: object) -> str:
    """A column may be called 1993, and -1 may be the missing value, but a file spells both."""
    if not isinstance(value, str | Real | date):
        raise OptionError(f"{option} takes text, not {value!r:.40}")
    return str(value)
