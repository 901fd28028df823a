"""How the data was understood: kept with a model, and printed with it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Origin:
    """How a file or a table was read."""

    format: str = ""
    """Such as "FASTA, DNA"."""
    options: dict[str, Any] = field(default_factory=dict)
    """The arguments of `read` that treat new data in the same way."""
    skipped_rows: int = 0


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
