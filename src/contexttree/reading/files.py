"""Bytes from a file."""

import codecs
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, BinaryIO, Protocol, runtime_checkable

from contexttree.data.tokens import ArrayLike
from contexttree.errors import DataError, OptionError
from contexttree.runtime import memory, progress
from contexttree.runtime.memory import IN_PIECES

Place = str | os.PathLike[str]

MAX_BYTES = 12 << 30

HELD_BYTES, DECODED_BYTES, WORD_BYTES = 4, 8, 22
"""The memory that a byte takes while its file is read whole: at the least, as text or a table, and as words."""

COUNTS_SIGNATURE = b"\x89contexttree counts\n"
MODEL_SIGNATURE = re.compile(rb'\s*\{\s*"format"\s*:\s*"contexttree"')

_CHUNK = 1 << 22
_SIGNATURES = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")
COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")


class FileError(OSError, DataError):
    """A file cannot be opened."""

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}"


class MissingFileError(FileError, FileNotFoundError): ...


class DirectoryError(FileError, IsADirectoryError): ...


class ForbiddenFileError(FileError, PermissionError): ...


_FILE_ERRORS = {kind.__bases__[1]: kind for kind in (MissingFileError, DirectoryError, ForbiddenFileError)}


def example() -> Path:
    """The path of the genome of phage lambda (NCBI NC_001416), which ships with the package.

    Examples:
        >>> ct.read(ct.example()).lengths.tolist()
        [48502]
    """
    return Path(__file__).parent.parent / "examples" / "lambda.fa.gz"


class Input:
    """A file, a file object, a pipe or, for "-", standard input, before it is read. It may be compressed."""

    def __init__(self, place: Place | IO[Any]) -> None:
        self._path: Path | None = None
        self._held: bytes | None = None
        self.encoding: str | None = None
        """Known only of a file object that gave text."""
        if isinstance(place, str | os.PathLike):
            self.name = "standard input" if place == "-" else os.fspath(place)
            self._path = None if place == "-" else Path(place).absolute()  # a worker has another folder
        elif is_file(place):
            self._hold(place)
        else:
            raise OptionError(f"expected a path, not {place!r:.40}")
        # Path.exists would raise on a name that is too long.
        self.is_pipe = self._path is None or (os.path.exists(self._path) and not self._path.is_file())  # noqa: PTH110
        self._seen = bytearray()  # of a pipe, which can be read only once
        self.is_spent = False
        """Whether a pipe was read beyond what is remembered of it."""

    def _hold(self, file: IO[Any]) -> None:
        name = getattr(file, "name", None)
        self.name = name if name and isinstance(name, str) else "the file object"
        try:
            content = file.read()
            self.encoding = "utf-8" if isinstance(content, str) else None
            self._held = content.encode() if self.encoding else content
        except (OSError, EOFError, ValueError) as error:
            raise DataError(f"{self.name} cannot be read: {error}") from None

    @classmethod
    def of(cls, place: Place | IO[Any] | Input) -> Input:
        return place if isinstance(place, Input) else cls(place)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @cached_property
    def is_plain(self) -> bool:
        """Whether reading can begin anywhere."""
        if self.is_pipe:
            return False
        with self._open() as file:
            return not file.read(6).startswith(_SIGNATURES)

    @property
    def size(self) -> int:
        """In bytes: a guess if it is compressed, and for a pipe what has been seen."""
        if self._path is None or self.is_pipe:
            return len(self._seen)
        return (1 if self.is_plain else 3) * self._path.stat().st_size

    def head(self, size: int) -> bytes:
        if not self.is_pipe:
            return next(self._read(0, size, size), b"")
        while len(self._seen) < size and (chunk := next(self._unseen, b"")):
            self._seen += chunk
        return bytes(self._seen[:size])

    def chunks(self, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        if not self.is_pipe:
            yield from self._read(start, stop, _CHUNK)
            return
        if self.is_spent:
            raise DataError(f"{self.name} is a pipe, and was read already")
        yield from (bytes(self._seen[i : i + _CHUNK]) for i in range(0, len(self._seen), _CHUNK))
        for chunk in self._unseen:
            self.is_spent = True
            yield chunk

    @cached_property
    def _unseen(self) -> Iterator[bytes]:
        return self._read(0, None, _CHUNK)

    def _open(self) -> AbstractContextManager[BinaryIO]:
        if self._held is not None:
            return io.BytesIO(self._held)
        try:
            return nullcontext(sys.stdin.buffer) if self._path is None else self._path.open("rb")
        except OSError as error:
            raise _FILE_ERRORS.get(type(error), FileError)(error.errno, error.strerror, self.name) from None

    def _read(self, start: int, stop: int | None, step: int) -> Iterator[bytes]:
        from xopen import xopen

        with self._open() as file:
            try:
                with nullcontext(file) if self.is_plain else xopen(file, "rb", threads=0) as stream:
                    if start:
                        stream.seek(start)
                    while chunk := stream.read(step if stop is None else min(step, stop - start)):
                        start += len(chunk)
                        yield chunk
            except MemoryError:
                raise
            except Exception as error:  # each decompressor has errors of its own
                raise DataError(f"{self.name} is damaged or cut short: {error}") from None


@dataclass
class Document:
    """The content of a file, uncompressed: all of it, or a piece."""

    name: str
    content: bytes | bytearray
    offset: int = 0
    encoding: str | None = None
    """None until it is given, or `text` has told it."""
    stream: Input | None = None
    """Stands in for the content, where the reader takes that piece by piece."""

    @classmethod
    def load(cls, place: Place | Input, held_bytes: float = 2) -> Document:
        """From a path, or from standard input for "-". Each byte is going to take `held_bytes` of memory."""
        source, content, checked = Input.of(place), bytearray(), 0
        with progress.stage("reading", source.size if source.is_plain else 0) as advance:
            for chunk in source.chunks():
                content += chunk
                advance(len(chunk))
                if len(content) > MAX_BYTES:
                    raise DataError(
                        f"{source.name} holds over {MAX_BYTES >> 30} GiB, which is the limit: {IN_PIECES}"
                    )
                if len(content) > checked:  # asking the system takes longer than reading a chunk
                    checked = len(content) * 9 // 8
                    memory.require((held_bytes - 1) * len(content), f"reading {source.name}", IN_PIECES)
        return cls(source.name, content, encoding=source.encoding)

    def chunks(self) -> Iterator[bytes | bytearray]:
        if self.stream is None:
            yield from (self.content[i : i + _CHUNK] for i in range(0, len(self.content), _CHUNK))
            return
        with progress.stage("reading", self.stream.size if self.stream.is_plain else 0) as advance:
            for chunk in self.stream.chunks():
                yield chunk
                advance(len(chunk))

    @property
    def place(self) -> str:
        """For a message that goes on to count lines or positions."""
        return f"{self.name}, counting from byte {self.offset + 1:,}" if self.offset else self.name

    @cached_property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @cached_property
    def opening(self) -> str:
        """The first lines, for telling a format by its ASCII. Only UTF-16 and UTF-32 are decoded for this."""
        head = self.content[: 1 << 16]
        if b"\0" in head[:4]:
            return self.text[: 1 << 16]
        return _tidy(head.decode(errors="replace"))

    @cached_property
    def text(self) -> str:
        """Decoded, with composed accents, and "\\n" to end every line."""
        is_told = self.encoding is None
        if is_told and is_utf8(self.content, final=True):
            self.encoding = "utf-8"
        elif is_told:
            import chardet

            self.encoding = chardet.detect(self.content, max_bytes=len(self.content), compat_names=False)[
                "encoding"
            ]
        try:
            text = self.content.decode(self.encoding or "")
        except LookupError, UnicodeError:
            raise DataError(
                f"{self.name} is not text in {self.encoding or 'a known encoding'}: give its "
                "encoding (--encoding), or symbols='bytes' (--symbols bytes), which reads any file"
            ) from None
        if is_told and self.encoding != "utf-8" and len(text) == len(self.content):  # a byte a character
            self._refuse_two_encodings()
        return _tidy(text)

    def _refuse_two_encodings(self) -> None:
        """Where some lines are UTF-8 and others are not, one word would have two spellings."""
        numbers: dict[bool, int] = {}
        for number, line in enumerate(bytes(self.content).splitlines(), 1):
            if not line.isascii():
                numbers.setdefault(is_utf8(line, final=True), number)
        if len(numbers) == 2:
            raise DataError(
                f"{self.name} has two encodings: line {numbers[False]:,} is not UTF-8, and line {numbers[True]:,} is. "
                "Save it in one, or give the encoding (--encoding) of all of it"
            )


def _tidy(text: str) -> str:
    """Files that were joined have BOMs inside."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def suffix_of(name: str) -> str:
    """In lower case, and without that of a compression."""
    path = Path(name.lower())
    return path.with_suffix("").suffix if path.suffix in COMPRESSED else path.suffix


@runtime_checkable
class _Readable(Protocol):
    def read(self) -> Any: ...


def is_file(source: object) -> bool:
    """Whether this is a path or a file object."""
    return isinstance(source, str | os.PathLike | _Readable) and not isinstance(source, ArrayLike)


def is_utf8(content: bytes | bytearray, final: bool) -> bool:
    """UTF-16 without accents would pass too, but for its zeros."""
    if b"\0" in content[:4096]:
        return False
    try:
        return content.isascii() or codecs.getincrementaldecoder("utf-8")().decode(content, final) is not None
    except UnicodeError:
        return False
