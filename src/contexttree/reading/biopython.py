"""GenBank, EMBL and alignments, which Biopython turns into FASTA."""

import io
import re
import warnings

from contexttree.errors import DataError, needs_extra
from contexttree.reading.files import Document
from contexttree.reading.signatures import RECORD_FORMATS

Record = tuple[str, str, str]
"""A name, the letters, and what the file says that they are."""

_CLOSED_BY_SLASHES = ("genbank", "embl", "swiss", "stockholm")
_BLANKS = str.maketrans("?~", "--")  # alignments have several marks for no letter


def as_fasta(document: Document, format: str) -> Document:
    """The same records. If the file says what molecule they are, the result has the suffix that says so."""
    title, text = RECORD_FORMATS[format].title, document.text.strip("\n") + "\n"
    with needs_extra("bio", f"reading {title}"):
        import Bio  # noqa: F401
    if format in _CLOSED_BY_SLASHES and not text.rstrip().endswith("//"):  # Biopython would only warn
        raise DataError(
            f"{document.name} is cut short, or is not {title}: its last record does not end in //"
        )
    try:
        records = _parse_phylip(text) if format == "phylip" else _parse(_plain(text, format), format)
    except Exception as error:  # Biopython has no error of its own
        cause = " ".join(str(error).split()) or "a record is incomplete"
        raise DataError(f"{document.name} cannot be read as {title}: {cause:.200}") from None
    if not records:
        raise DataError(f"{document.name} holds no {title} record")
    fasta = "".join(f">{name}\n{letters.translate(_BLANKS)}\n" for name, letters, _ in records)
    converted, kinds = Document(document.name, fasta.encode()), {kind for _, _, kind in records}
    if kinds == {"protein"}:
        converted.suffix = ".faa"
    elif all("NA" in kind for kind in kinds):
        converted.suffix = ".fna"
    return converted


def _plain(text: str, format: str) -> str:
    """Without what Biopython stumbles on in real files: old annotations, and Clustal's letters in tens."""
    if format == "swiss":
        return re.sub(r"(?m)^(?!ID|AC|SQ)[A-Z]{2}\b.*\n", "", text)
    if format == "clustal":
        return re.sub(r"(?<= [A-Za-z.-]{10}) (?=[A-Za-z.-])", "", text)
    return text


def _parse(text: str, format: str) -> list[Record]:
    from Bio import SeqIO

    with warnings.catch_warnings(action="ignore"):  # they are about annotations, which are not read
        records = SeqIO.parse(io.StringIO(text), format)
        return [(one.id, str(one.seq), one.annotations.get("molecule_type") or "") for one in records]


def _parse_phylip(text: str) -> list[Record]:
    """The file does not say which dialect it is in, but it does say how long its sequences are."""
    length = int(text.split(None, 2)[1])
    readings: dict[tuple[str, ...], list[Record]] = {}
    for dialect in ("phylip-relaxed", "phylip", "phylip-sequential"):
        try:
            records = _parse(text, dialect)
        except ValueError, IndexError:
            continue
        if len(records[0][1]) == length:
            readings.setdefault(tuple(letters for _, letters, _ in records), records)
    if len(readings) != 1:
        raise ValueError(
            "it could be interleaved or sequential"
            if readings
            else f"its sequences do not have {length} letters"
        )
    return readings.popitem()[1]
