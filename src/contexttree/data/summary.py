"""How the data was understood: kept with a model, and printed with it."""

from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, runtime_checkable

from contexttree.data.alphabet import Alphabet
from contexttree.data.options import ReadOptions, Symbols

Form = Literal["text", "table", "records", "midi", "array"]
"""The kinds of data. Records are those of a biological format, such as FASTA."""


@dataclass(frozen=True)
class Origin:
    """How a file or a table was read."""

    format: str = ""
    """A description for people, such as "FASTA, DNA"."""
    options: ReadOptions = field(default_factory=ReadOptions)
    """The options that read new data in the same way."""
    skipped_rows: int = 0
    form: Form | None = None
    """None for data that never went through `read`."""
    symbols: Symbols | None = None
    """What one symbol of a text was taken to be: characters, words or bytes."""

    def without(self, *options: str) -> Origin:
        return replace(self, options=self.options.without(*options))

    def joined(self, other: Origin, sign: int = 1) -> Origin:
        """The first that says anything speaks for both."""
        return replace(
            self if self.format else other, skipped_rows=self.skipped_rows + sign * other.skipped_rows
        )


@runtime_checkable
class Template(Protocol):
    """What new data can be read like: a model, or other data."""

    @property
    def context_alphabet(self) -> Alphabet: ...

    @property
    def origin(self) -> Origin: ...


@dataclass(frozen=True)
class DataSummary:
    sequences: int
    symbols: int
    gaps: int
    """Missing symbols inside a sequence."""
    padding: int
    """Missing symbols at either end of a sequence."""
    weighting: str | None
    """Either "weights", "frequencies" or None."""
    origin: Origin = field(compare=False)
    ends: int = 0
    """How many of the symbols are `END`."""

    def joined(self, other: DataSummary, sign: int = 1) -> DataSummary:
        """With the other data added or, for the sign −1, taken away."""
        return DataSummary(
            self.sequences + sign * other.sequences,
            self.symbols + sign * other.symbols,
            self.gaps + sign * other.gaps,
            self.padding + sign * other.padding,
            self.weighting or other.weighting,
            self.origin.joined(other.origin, sign),
            self.ends + sign * other.ends,
        )
