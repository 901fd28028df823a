"""Count files piece by piece, here or on workers that read their own share."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from contexttree.counting.streaming.pieces import Cutter, Piece
from contexttree.counting.tally import Tally
from contexttree.data.alphabet import Alphabet, Symbol
from contexttree.data.molecules import may_be_nucleotides
from contexttree.data.options import ReadOptions, flag
from contexttree.data.sequences import Sequences
from contexttree.data.summary import Origin
from contexttree.errors import ContextTreeError, DataError
from contexttree.reading.files import Document, Input, is_utf8
from contexttree.reading.forms import RECORDS, TEXT, recognise
from contexttree.reading.lines import may_be_states
from contexttree.reading.molecules import interpret_letters
from contexttree.reading.read import assemble, read
from contexttree.reading.records import molecule_of, parse_records
from contexttree.reading.signatures import record_format
from contexttree.reading.spelling import SEPARATORS
from contexttree.reading.text import leaves_symbols_open, read_text
from contexttree.runtime import progress, threads
from contexttree.runtime.threads import Executor

HEAD = 1 << 18
"""Bytes of the first file that settle how all are read."""

_RECORDS = ("fasta", "fastq")
_AHEAD = 3  # pieces that are parsed while one is counted


class Surprise(DataError):
    """The rest of the data does not read like its beginning."""


class Plan(NamedTuple):
    """How to read every piece as the whole would be read."""

    kind: str
    given: ReadOptions
    settled: ReadOptions
    origin: Origin
    k: int
    """The symbols that are known so far."""
    expected: bytes | None = None
    """If a guess holds only while the text has no other bytes, these."""

    @classmethod
    def of(cls, first: Input, given: ReadOptions) -> Plan | None:
        """None for data that can only be read whole."""
        content = first.head(HEAD)
        kind = _kind_of(Document(first.name, content), given)
        if (
            kind is None
            or given.vocabulary is not None
            or given.bins is not None
            or given.join
            or given.skip_lines
        ):
            return None
        if len(content) == HEAD and kind != "bytes":
            content = _whole_lines(content, kind)
        try:
            head = read(Document(first.name, content), **given.given())
        except ContextTreeError:  # it may be for want of the rest
            return None
        settled = replace(given, molecule=head.origin.options.molecule)
        plan = cls(kind, given, settled, replace(head.origin, skipped_rows=0), len(head.alphabet))
        return plan._for_characters(content) if kind == "characters" else plan

    def _for_characters(self, head: bytes) -> Plan | None:
        lines = Document("", head).text.split("\n")
        is_one_a_line = len(lines) > 2 and all(len(line.strip()) <= 1 for line in lines)
        if self.origin.symbols != "characters" or is_one_a_line:
            return None
        plan = self._replace(settled=replace(self.settled, symbols="characters"))
        if self.given.symbols:
            return plan
        if leaves_symbols_open(self.given) and may_be_states(set(map(str.strip, lines[:-1])) - {""}):
            return None  # only all the lines tell whether each is one symbol
        letters = b"".join(head.split())
        if letters.isdigit():  # a sign or a point would make numbers of them
            return plan._replace(expected=b"0123456789\r\n")
        if self.given.molecule is None and may_be_nucleotides(letters[:1000].decode(errors="replace")):
            return plan._replace(expected=bytes(set(letters)) + b"\r\n") if len(set(letters)) <= 4 else None
        if any(b" " in line.strip() for line in head.splitlines()) and self.given.alphabet is None:
            return plan  # prose
        return plan._replace(expected=bytes(set(range(256)) - set(f"{SEPARATORS} ".encode())))

    def cutter(self, depth: int) -> Cutter:
        """The reader itself is asked which bytes are symbols, on either strand."""
        candidates = bytes(range(256) if self.kind == "bytes" else sorted(set(range(33, 127)) - set(b">;#")))
        probe = Document("", b">\n" + candidates if self.kind in _RECORDS else candidates)
        lenient = self._replace(
            settled=replace(self.settled, unknown="gap", format=None, ends=False), expected=None
        )
        data, _ = lenient.read([probe])
        is_symbol = data.codes.reshape(len(data), -1)[:, 1:] < len(data.alphabet)
        is_plain = is_symbol[0] & is_symbol[1:, ::-1].all(axis=0)
        return Cutter(self.kind, np.frombuffer(candidates, np.uint8)[is_plain].tobytes(), max(depth + 1, 2))

    def read(self, documents: list[Document]) -> tuple[Sequences, Counter[Symbol]]:
        """The sequences and, for FASTA and FASTQ, how often each letter occurs."""
        if self.kind in _RECORDS:
            parsed, letters = parse_records(documents, self.settled)
            parsed = interpret_letters(parsed, self.settled.molecule or "none", self.settled)
        else:
            for document in documents if self.kind == "characters" else ():
                self._check_text(document)
            parsed, letters = read_text(documents, self.settled), Counter[Symbol]()
            if parsed.is_joined:
                raise Surprise(f"{documents[0].place} has one symbol a line, unlike the first lines")
        try:
            return assemble(parsed, self.settled, RECORDS if self.kind in _RECORDS else TEXT), letters
        except DataError as error:
            raise DataError(f"{documents[0].place}: {error}") from None

    def _check_text(self, document: Document) -> None:
        if self.expected is not None and (others := document.content.translate(None, self.expected)):
            raise Surprise(
                f"{document.place} holds {chr(others[0])!r}, unlike the first lines: "
                f"give {flag('symbols', 'characters')}, and for DNA {flag('molecule', 'dna')}"
            )
        if not is_utf8(document.content, final=True):
            raise Surprise(f"{document.place} is not in UTF-8, unlike the first lines")


class Span(NamedTuple):
    """What one worker reads of one file."""

    source: Input
    start: int = 0
    stop: int | None = None
    shared: int = 0
    """Bytes at its start that the span before holds too."""


class Job(NamedTuple):
    plan: Plan
    cutter: Cutter
    spans: list[Span]
    depth: int
    boundary: str


class Result(NamedTuple):
    tally: Tally
    letters: Counter[Symbol]
    repeated: list[bytes]


def tally_files(
    inputs: list[Input], plan: Plan, depth: int, boundary: str, executor: Executor | None
) -> Tally:
    cutter, size = plan.cutter(depth), sum(source.size for source in inputs)
    is_known = executor is None and all(
        source.is_plain for source in inputs
    )  # workers report only at the end
    with progress.stage("counting", size if is_known else 0) as advance:
        if executor is None:
            result = _count(Job(plan, cutter, list(map(Span, inputs)), depth, boundary), advance)
        else:
            shares = _shares(inputs, cutter, threads.workers(executor))
            jobs = [Job(plan, cutter, spans, depth, boundary) for spans in shares]
            result = threads.combined(_count, jobs, _add, executor)
    tally, letters, repeated = result
    if repeated:
        data, twice = plan.read([Document("", content) for content in repeated])
        surplus = Tally(tally.alphabet, depth, boundary)
        surplus.add_sequences(data)
        tally.add(surplus, -1)
        letters = letters - twice
    if letters and not plan.given.molecule and molecule_of(letters, inputs) != plan.settled.molecule:
        molecule = molecule_of(letters, inputs)
        raise Surprise(f"the letters are unlike the first ones: give {flag('molecule', molecule)}")
    origin = replace(plan.origin, skipped_rows=tally.summary.origin.skipped_rows)
    tally.summary = replace(tally.summary, origin=origin)
    return tally


def _count(job: Job, advance: Callable[[int], None] = lambda _: None) -> Result:
    def parse(piece: Piece) -> tuple[Sequences, Counter[Symbol], bytes, int]:
        data, letters = job.plan.read([piece.document])
        _ = data.summary  # on this thread, not the one that counts
        return data, letters, piece.shared, len(piece.document.content)

    tally = Tally(Alphabet(()), job.depth, job.boundary, sum(map(_size, job.spans)))
    letters, repeated = Counter[Symbol](), []
    pieces = chain.from_iterable(_pieces(job, span) for span in job.spans)
    with progress.inside_job():
        for data, found, shared, size in threads.each_result(parse, pieces, ahead=_AHEAD):
            tally.add_sequences(data)
            letters += found
            if shared:
                repeated.append(shared)
            advance(size)
    for span in job.spans:
        if span.shared:
            repeated.append(
                job.cutter.opening + b"".join(span.source.chunks(span.start, span.start + span.shared))
            )
    return Result(tally, letters, repeated)


def _add(total: Result, other: Result) -> Result:
    total.tally.add(other.tally)
    return Result(total.tally, total.letters + other.letters, total.repeated + other.repeated)


def _pieces(job: Job, span: Span) -> Iterator[Piece]:
    source = span.source
    if not span.start and (head := source.head(HEAD)):
        kind = _kind_of(Document(source.name, head), job.plan.given)
        if kind != job.plan.kind:
            raise Surprise(f"{source.name} is not of the same kind as the first file: count it apart")
    return job.cutter.pieces(source.name, source.chunks(span.start, span.stop), span.start, span.shared)


def _shares(inputs: list[Input], cutter: Cutter, parts: int) -> list[list[Span]]:
    """Nearly equal shares of the files. One that is compressed cannot be entered midway, so it stays whole."""
    share, done, placed = -(-sum(source.size for source in inputs) // parts) or 1, 0, []
    for source in inputs:
        cuts = [(0, 0)]
        for offset in range(share - done % share, source.size, share) if source.is_plain else ():
            cut = cutter.find(b"".join(source.chunks(offset, offset + HEAD)), 0, False)
            if cut and offset + cut[0] > cuts[-1][1]:
                cuts.append((offset + cut[0], offset + cut[1]))
        for (start, shared), (_, stop) in pairwise([*cuts, (0, 0)]):
            span = Span(source, start, stop or None, shared - start)
            placed.append(((done + start + _size(span) // 2) // share, span))
        done += source.size
    return [[span for _, span in group] for _, group in groupby(placed, lambda pair: pair[0])]


def _size(span: Span) -> int:
    return (span.stop or span.source.size) - span.start


def _kind_of(head: Document, given: ReadOptions) -> str | None:
    """Which of the forms that can be cut a file has, if any."""
    if given.symbols != "bytes" and (given.encoding or not is_utf8(head.content, final=False)):
        return None
    if given.symbols != "bytes":  # the head may end inside a character
        head = Document(head.name, head.content.decode(errors="ignore").encode())
    form = recognise(head, given, ReadOptions())
    if form is TEXT:
        return "bytes" if given.symbols == "bytes" else "characters"
    format = (given.format or record_format(head)) if form is RECORDS else None
    if format == "fasta" and head.content[:1] == b">":
        return "fasta"
    lines = head.content.split(b"\n", 3)
    is_unwrapped = len(lines) < 3 or lines[2].startswith(b"+")
    return "fastq" if format == "fastq" and head.content[:1] == b"@" and is_unwrapped else None


def _whole_lines(head: bytes, kind: str) -> bytes:
    """Without what was cut short: a last record, word or character."""
    if kind == "fastq":
        lines = head.split(b"\n")[:-1]
        return b"\n".join(lines[: len(lines) // 4 * 4] or [b"@", b"N", b"+", b"I"])
    text = head.decode(errors="ignore")
    if kind == "characters":
        text = text[: max(map(text.rfind, f"{SEPARATORS} \n")) + 1 or None]
    return text.encode()
