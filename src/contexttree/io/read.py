"""The one path from files and tables into `Sequences`."""

import os
import re
from dataclasses import fields, replace
from typing import Any

from contexttree.data.binning import as_numbers, cut, edges_for
from contexttree.data.sequences import Sequences
from contexttree.data.summary import Origin
from contexttree.data.tokens import tokenize_any
from contexttree.errors import DataError, OptionError
from contexttree.io.files import Document
from contexttree.io.midi import read_midi
from contexttree.io.options import ReadOptions, flag
from contexttree.io.parsed import Parsed
from contexttree.io.records import read_records
from contexttree.io.tables.layouts import read_table
from contexttree.io.tables.loading import SPREADSHEETS
from contexttree.io.text import read_text
from contexttree.sources.model import Model
from contexttree.sources.source import Source

_TABLE_OPTIONS = {
    "columns",
    "symbol",
    "id",
    "order",
    "date_format",
    "weight",
    "frequency",
    "label",
    "no_header",
    "sheet",
}
_CELL_OPTIONS = {"separator", "fold_case", "missing", "bins"}
_BIOLOGY_OPTIONS = {"molecule", "both_strands"}
_READERS: dict[str, tuple[Any, set[str]]] = {
    "text": (read_text, {"symbols", "join"} | _CELL_OPTIONS | _BIOLOGY_OPTIONS),
    "table": (read_table, _TABLE_OPTIONS | _CELL_OPTIONS),
    "FASTA or FASTQ": (read_records, _BIOLOGY_OPTIONS),
    "MIDI": (read_midi, {"notes"}),
    "an array": (lambda arrays, options: Parsed(tokenize_any(arrays[0]), ""), {"bins"}),
}
"""Each form of data, its reader, and the options that mean something to it."""

_NOT_REMEMBERED = {"format", "alphabet", "unknown", "weight", "frequency", "label"}


def read(source: Any, *more: Any, like: Source | None = None, **options: Any) -> Sequences:
    """Read sequences from files, compressed or not, or from a data frame.

    Args:
        source: A path, "-" for standard input, a list of paths, a pandas or Polars frame, or an array.
        more: More paths or frames.
        like: A model. The data is read as its training data was, over its alphabet.
        options: How to read: the fields of `ReadOptions`.
    """
    if strangers := options.keys() - {field.name for field in fields(ReadOptions)}:
        known = ", ".join(field.name for field in fields(ReadOptions))
        raise OptionError(f"read has no option {min(strangers)!r}: it has {known}")
    given = ReadOptions(**options).given()
    remembered = like.fitting.data.origin.options if isinstance(like, Model) else {}
    is_list = isinstance(source, list | tuple) and len(source) > 0 and all(map(_is_path, source))
    sources = [
        Document.load(one) if _is_path(one) else one for one in [*(source if is_list else [source]), *more]
    ]

    forms = {_form(one, given, remembered): one for one in sources}
    if len(forms) > 1:
        found = ", and ".join(f"{getattr(one, 'name', 'one')} is {form}" for form, one in forms.items())
        raise DataError(f"the data must be of one kind, but {found}")
    (form,) = forms
    reader, understood = _READERS[form]
    if useless := given.keys() - understood - {"format", "alphabet", "unknown"}:
        raise OptionError(f"{flag(min(useless))} does not apply to this data, which is read as {form}")
    if given.keys() & {"columns", "symbol"}:  # a new layout replaces the old one whole
        understood = understood - _TABLE_OPTIONS
    inherited = {name: value for name, value in remembered.items() if name in understood}
    chosen = ReadOptions(**{"alphabet": like and like.alphabet, **inherited, **given})
    if chosen.alphabet is not None:
        chosen = replace(chosen, alphabet=list(chosen.alphabet))

    parsed = reader(sources, chosen)
    try:
        return _assemble(parsed, chosen)
    except DataError as error:
        is_one_file = len(sources) == 1 and isinstance(sources[0], Document)
        raise DataError(f"{sources[0].name}: {error}" if is_one_file else error) from None


def _assemble(parsed: Parsed, options: ReadOptions) -> Sequences:
    if options.bins is not None:
        if (numbers := as_numbers(parsed.tokens)) is not None:
            edges = parsed.settled["bins"] = edges_for(numbers, options.bins)
            parsed.tokens, parsed.alphabet = cut(numbers, parsed.tokens.lengths, edges)
            parsed.description = ", ".join(filter(None, [parsed.description, f"{len(edges) + 1} bins"]))
        elif options.alphabet is None:  # otherwise these are the names of the bins, as in a sample
            raise DataError("bins need numbers, and this holds other text")
    data = Sequences(
        parsed.tokens,
        parsed.alphabet if options.alphabet is None else options.alphabet,
        unknown=options.unknown or "error",
        weights=parsed.weights,
        frequencies=parsed.frequencies,
        labels=parsed.labels,
        names=parsed.names,
    )
    kept = {name: _plain(value) for name, value in options.given().items() if name not in _NOT_REMEMBERED}
    data.origin = Origin(parsed.description, {**kept, **parsed.settled}, parsed.skipped_rows)
    return data


def _form(source: Any, given: dict[str, Any], remembered: dict[str, Any]) -> str:
    if not isinstance(source, Document):
        return "table" if hasattr(source, "columns") else "an array"
    if name := given.get("format"):
        return {"fasta": "FASTA or FASTQ", "fastq": "FASTA or FASTQ", "midi": "MIDI"}.get(name, name)
    suffix, magic = source.suffix, source.content[:4]
    if (given or remembered).get("symbols") == "bytes" or remembered.get("symbols") == "bytes":
        return "text"
    if magic == b"MThd" or suffix in (".mid", ".midi"):
        return "MIDI"
    if (
        given.keys() & _TABLE_OPTIONS
        or magic in (b"PAR1", b"PK\3\4")
        or suffix in (*SPREADSHEETS, ".parquet", ".pq")
    ):
        return "table"
    if suffix in (".fa", ".fasta", ".fna", ".faa", ".ffn", ".fas", ".fq", ".fastq"):
        return "FASTA or FASTQ"
    if given.keys() & {"symbols", "join"}:
        return "text"
    if magic[:1] == b">" or re.match(r"\s*(>|@.*\n.*\n\+)", source.text):
        return "FASTA or FASTQ"
    first_line, *rest = source.text[: 1 << 20].strip().split("\n", 1)
    names = re.split("[,:]", str(remembered.get("symbol") or remembered.get("columns") or "\n"))
    return "table" if rest and (suffix in (".csv", ".tsv", ".tab") or names[-1] in first_line) else "text"


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _plain(value: Any) -> Any:
    """As JSON would give it back."""
    return value if isinstance(value, str | int) else list(map(str, value))
