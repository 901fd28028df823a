"""Sequences, written in a form that `read` takes back."""

import csv
import io

import numpy as np

from contexttree.data.molecules import LETTERS
from contexttree.data.records import record_names
from contexttree.data.sequences import Sequences
from contexttree.errors import DataError
from contexttree.models.predictor import Predictor
from contexttree.reading.forms import SAMPLE_HEADER
from contexttree.reading.midi import write_midi
from contexttree.storage.sequence_tables import joined, spelled, write_table

_LINE = 80


def write_sequence(symbols: np.ndarray, source: Predictor, suffix: str = ".txt") -> bytes:
    """In the form of the source's own data, or else as a table of one column.

    The `suffix` of the file may ask for that table, or with .txt for a melody to be spelled out.
    """
    origin = source.origin
    if suffix in (".csv", ".tsv") and not source.alphabet.is_characters:
        return _column(symbols, origin.options.separator or ("," if suffix == ".csv" else "\t"))
    if origin.form == "midi" and suffix != ".txt":
        return write_midi(symbols.tolist(), origin.options.notes == "intervals")
    kind, separator = origin.options.symbols, origin.options.mark or origin.options.separator
    if kind == "bytes":
        return symbols.astype(np.uint8).tobytes()
    if source.alphabet.is_characters and (kind == "characters" or not (kind or separator)):
        text = symbols.astype("U1").tobytes().decode("utf-32-le")
        return (_record("sample", text) if origin.form == "records" else f"{text}\n").encode()
    words = map(str, symbols.tolist())
    spellings = list(map(str, source.alphabet))
    separator = "\n" if kind == "lines" else separator or " "
    if all(word.strip() == word and word.isprintable() and separator not in word for word in spellings):
        return f"{separator.join(words)}\n".encode()
    return _column(symbols, origin.options.separator or ",")


def _column(symbols: np.ndarray, separator: str) -> bytes:
    table = io.StringIO()
    csv.writer(table, delimiter=separator, lineterminator="\n").writerows(
        zip([SAMPLE_HEADER, *symbols.tolist()])
    )
    return table.getvalue().encode()


def write_sequences(data: Sequences, suffix: str = "") -> bytes:
    """In the form that their `origin` describes, so that the same options read them back.

    Args:
        data: Sequences without ends.
        suffix: That of the file to be written. It may choose a table's separator, or a table for an XES log.
    """
    form, options = data.origin.form, data.origin.options
    if form == "table":
        text = write_table(data, suffix)
    elif form == "records":
        unknown = "N" if set(data.alphabet) <= {*LETTERS["dna"], *LETTERS["rna"]} else "X"
        names = record_names(data).tolist()
        if data.names is None:
            names = [f"sample_{number}" for number in names]
        text = "".join(map(_record, names, map("".join, spelled(data, unknown)), strict=True))
    elif options.symbols == "lines" and options.join is False:
        text = "\n\n".join(map("\n".join, spelled(data, "NA"))) + "\n"
    elif form == "midi" or options.join or options.symbols in ("lines", "bytes"):
        return _whole_file(data, suffix)
    else:
        text = "\n" * (options.skip_lines or 0) + "".join(
            f"{line}\n" for line in joined(data, in_cells=False)
        )
    return text.encode(options.encoding or "utf-8")


def _record(name: object, letters: str) -> str:
    return "\n".join([f">{name}", *(letters[i : i + _LINE] for i in range(0, len(letters), _LINE)), ""])


def _whole_file(data: Sequences, suffix: str) -> bytes:
    """Of data in which a file is one sequence."""
    options = data.origin.options
    if len(data) != 1:
        raise DataError(
            f"in this form of data a file is one sequence, and there are {len(data):,}: give --json"
        )
    if options.symbols == "bytes":
        return data[0].astype(np.uint8).tobytes()
    if data.origin.form == "midi" and suffix not in ("", ".txt"):
        return write_midi(data[0].tolist(), options.notes == "intervals")
    lines = spelled(data, "NA")[0] if options.symbols == "lines" else joined(data, in_cells=False)
    return "".join(f"{line}\n" for line in lines).encode(options.encoding or "utf-8")
