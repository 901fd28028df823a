"""A sequence, written in a form that `read` takes back."""

import csv
import io

import numpy as np

from contexttree.sources.model import Model
from contexttree.sources.source import Source

_LINE = 80


def write_sequence(symbols: np.ndarray, source: Source) -> bytes:
    """As FASTA, characters, words or bytes, like the source's own data."""
    options = source.fitting.data.origin.options if isinstance(source, Model) else {}
    spellings = list(map(str, source.alphabet))
    if options.get("symbols") == "bytes":
        return symbols.astype(np.uint8).tobytes()
    if options.get("symbols") != "words" and source.alphabet.is_characters:
        text = symbols.astype("U1").tobytes().decode("utf-32-le")
        if "molecule" in options:
            text = "\n".join([">sample", *(text[i : i + _LINE] for i in range(0, len(text), _LINE))])
        return f"{text}\n".encode()
    words = map(str, symbols.tolist())
    if "separator" in options or all(len(spelling.split()) == 1 for spelling in spellings):
        return (options.get("separator", " ").join(words) + "\n").encode()
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(zip(["symbol", *words]))
    return table.getvalue().encode()
