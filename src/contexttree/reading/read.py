"""The one path from files and tables into `Sequences`."""

import codecs
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import IO, Any, Unpack

from contexttree.data.alphabet import Alphabet
from contexttree.data.binning import as_numbers, cut, edges_for
from contexttree.data.molecules import refuse_other_molecule
from contexttree.data.options import ReadKeywords, ReadOptions, flag
from contexttree.data.sequences import Data, Sequences
from contexttree.data.summary import Origin, Template
from contexttree.data.tokens import is_frame
from contexttree.errors import DataError, OptionError
from contexttree.reading.files import (
    DECODED_BYTES,
    HELD_BYTES,
    WORD_BYTES,
    Document,
    Input,
    is_file,
    is_utf8,
    suffix_of,
)
from contexttree.reading.forms import (
    COVARIATES,
    LAYOUT,
    STRINGS,
    TABLE,
    TEXT,
    Form,
    is_sample_table,
    recognise,
)
from contexttree.reading.parsed import Parsed
from contexttree.reading.spelling import is_number
from contexttree.runtime import memory

type File = str | os.PathLike[str] | IO[Any] | Input

# A model's alphabet does the work of the first two.
_FORGOTTEN = ("alphabet", "vocabulary", "unknown", "label")


def read(
    source: File | Document | Iterable[File] | Data,
    *more: File | Document | Data,
    like: Template | None = None,
    **options: Unpack[ReadKeywords],
) -> Sequences:
    """Read sequences from files, compressed or not, or from a data frame.

    Data that has one sensible reading needs no option. Data that has two is refused, with the option for each.

    Args:
        source: A path, "-" for standard input, a file object, a list of those, a pandas or Polars frame, or an array.
        more: More paths or frames, of the same form.
        like: A model, or other sequences. The data is read with the same options, and over the same alphabet.
        options: How to read: the fields of `ReadOptions`. One that is given overrules that of `like`.

    Returns:
        The sequences of all the sources, in order. Their `origin` says how they were read.

    Raises:
        DataError: If a file cannot be opened, is damaged, or could be read in two ways.
        OptionError: If an option makes no sense, or does not apply to this form of data.

    Examples:
        >>> ct.read(ct.example())
        <Sequences: 1 with 48,502 symbols from {'A', 'C', 'G', 'T'}>
        >>> import io
        >>> log = io.StringIO("user,path\\n7,home > cart > pay\\n9,home\\n")
        >>> [x.tolist() for x in ct.read(log, sequence="path")]
        [['home', 'cart', 'pay'], ['home']]
    """
    given, remembered = checked_options(options), _remembered_options(like)
    is_list = isinstance(source, list | tuple) and len(source) > 0 and all(map(_is_source, source))
    first: Any = source if is_list else [source]
    listed: list[Any] = [*first, *more]
    sources = _load([Input(one) if is_file(one) else one for one in listed], given, remembered)
    documents = [one for one in sources if isinstance(one, Document)]
    _settle_encodings(documents, given, remembered)
    form, settled = _settle_form(sources, given, remembered)
    if form in (TEXT, TABLE, STRINGS) and settled.symbols != "bytes":
        held = WORD_BYTES if settled.symbols == "words" else DECODED_BYTES
        size = sum(len(one.content) for one in documents)
        memory.require((held - 1) * size, f"reading {size:,} bytes as {form.name}", memory.IN_PIECES)
    parsed = form.reader(sources, settled)
    parsed.description = ", ".join([parsed.description, *_legacy_encodings(documents)])
    place = f"{documents[0].name}: " if len(sources) == len(documents) == 1 else ""
    del sources, documents  # as large as the sequences that are about to be made
    try:
        if settled.molecule and settled.molecule != "none" and not given.molecule:
            refuse_other_molecule(parsed.tokens.values, settled.molecule)
        return assemble(parsed, settled, form)
    except DataError as error:
        raise DataError(f"{place}{error}") from None


def checked_options(options: Mapping[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    if unknown := options.keys() - known:
        raise OptionError(f"read has no option {min(unknown)!r}: it has {', '.join(known)}")
    checked = ReadOptions(**options)
    return checked if checked.alphabet is None else replace(checked, alphabet=Alphabet(checked.alphabet))


def _remembered_options(like: Template | None) -> ReadOptions:
    if like is None:
        return ReadOptions()
    if not isinstance(like, Template):
        raise OptionError(f"like must be a model, not a {type(like).__name__}: ct.load reads one from a file")
    options = like.origin.options
    return replace(options, alphabet=like.context_alphabet, bins=options.bins or like.context_alphabet.edges)


def _settle_form(sources: list[Any], given: ReadOptions, remembered: ReadOptions) -> tuple[Form, ReadOptions]:
    """The form of the data, and the options to read it with: those given, and those remembered that apply."""
    form = _common_form(sources, given, remembered)
    kept = set() if is_sample_table(sources[0]) else set(COVARIATES)
    if given.columns or given.symbol or given.sequence or is_sample_table(sources[0]):
        remembered = remembered.without(*LAYOUT - kept)  # a new layout replaces the old one whole
    if given.symbols or (given.separator and form is TEXT):
        remembered = remembered.without("mark")
    if form is TABLE and (given.sequence or remembered.sequence):
        form = STRINGS
    if useless := {name for name, value in given.given().items() if value is not False} - form.options:
        raise OptionError(f"{flag(min(useless))} does not apply to this data, which is read as {form.name}")
    chosen = remembered.without("format").given() | given.given()
    return form, ReadOptions(**{name: value for name, value in chosen.items() if name in form.options})


def _legacy_encodings(documents: list[Document]) -> list[str]:
    used = {
        codecs.lookup(one.encoding).name for one in documents if one.encoding and not one.content.isascii()
    }
    return sorted(name for name in used if not name.startswith("utf"))


def _load(sources: list[Any], given: ReadOptions, remembered: ReadOptions) -> list[Any]:
    """The files among them, unless they cannot all be held. An XES log is mostly markup, so it is not held."""
    files = [source for source in sources if isinstance(source, Input)]
    if len(files) == len(sources) and all(_is_log(file, given, remembered) for file in files):
        return [Document(file.name, b"", stream=file) for file in files]
    held = HELD_BYTES * (2 if given.both_strands else 1)
    job = f"reading {files[0].name}" if len(files) == 1 else f"reading {len(files):,} files"
    memory.require(held * sum(file.size for file in files), job, memory.IN_PIECES)
    return [Document.load(source, held) if isinstance(source, Input) else source for source in sources]


def _is_log(file: Input, given: ReadOptions, remembered: ReadOptions) -> bool:
    if given.format:
        return given.format == "xes"
    return suffix_of(file.name) == ".xes" and (given.symbols or remembered.symbols) != "bytes"


def _settle_encodings(documents: list[Document], given: ReadOptions, remembered: ReadOptions) -> None:
    """UTF-8, such as a sample is in, overrules the encoding of a model's own data."""
    for document in documents:
        document.encoding = document.encoding or given.encoding
        if remembered.encoding and not document.encoding and not is_utf8(document.content, final=True):
            document.encoding = remembered.encoding


def _is_source(item: Any) -> bool:
    return is_file(item) or is_frame(item)


def _common_form(sources: list[Any], given: ReadOptions, remembered: ReadOptions) -> Form:
    forms = {recognise(source, given, remembered): source for source in sources}
    if len(forms) > 1:
        found = [
            f"{source.name if isinstance(source, Document) else 'one'} is {form.name}"
            for form, source in forms.items()
        ]
        raise DataError(f"the data must be of one kind, but {', and '.join(found)}")
    return next(iter(forms))


def assemble(parsed: Parsed, options: ReadOptions, form: Form) -> Sequences:
    if options.bins is not None:
        _put_in_bins(parsed, options)
    data = Sequences(
        parsed.tokens,
        parsed.alphabet if options.alphabet is None else options.alphabet,
        unknown=options.unknown or "error",
        vocabulary=options.vocabulary,
        ends=options.ends,
        weights=parsed.weights,
        frequencies=parsed.frequencies,
        labels=parsed.labels,
        names=parsed.names,
        responses=parsed.responses,
        covariates=parsed.covariates,
    )
    kept = replace(options.without(*_FORGOTTEN), **parsed.settled)
    data.origin = Origin(parsed.description, kept, parsed.skipped_rows, form.kind, parsed.symbols)
    return data


def _put_in_bins(parsed: Parsed, options: ReadOptions) -> None:
    assert options.bins is not None
    if (numbers := as_numbers(parsed.tokens)) is not None:
        edges = parsed.settled["bins"] = edges_for(numbers, options.bins)
        parsed.tokens, parsed.alphabet = cut(numbers, parsed.tokens.lengths, edges)
        parsed.description = ", ".join(filter(None, [parsed.description, f"{len(edges) + 1} bins"]))
    elif options.alphabet is None:  # otherwise these may be the names of the bins, as in a sample
        meanings = map(parsed.tokens.meaning, parsed.tokens.values.tolist())
        words = (word for word in meanings if isinstance(word, str))
        word = min(words, key=is_number)
        raise DataError(f"bins need numbers, and this holds text such as {word!r:.40}")
