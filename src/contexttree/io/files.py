"""Bytes from a file, and bytes to a file that is never left half-written."""

import os
import secrets
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from contexttree.errors import DataError
from contexttree.runtime import progress, scratch

Place = str | os.PathLike[str]

MAX_BYTES = 12 << 30

_COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def example() -> Path:
    """The genome of phage lambda (NCBI NC_001416), which ships with the package."""
    return Path(__file__).parent.parent / "examples" / "lambda.fa.gz"


@dataclass
class Document:
    """The whole content of a file, uncompressed."""

    name: str
    content: bytes | bytearray

    @classmethod
    def load(cls, place: Place) -> "Document":
        """From a path, or from standard input for "-"."""
        from xopen import xopen

        name, content = "standard input" if place == "-" else os.fspath(place), bytearray()
        with nullcontext(sys.stdin.buffer) if place == "-" else Path(place).open("rb") as file:
            try:
                with xopen(file, "rb", threads=0) as stream, progress.display.stage("reading", 0) as advance:
                    while len(content) <= MAX_BYTES and (chunk := stream.read(1 << 22)):
                        content += chunk
                        advance(len(chunk))
            except MemoryError:
                raise
            except Exception as error:  # each decompressor has errors of its own
                raise DataError(f"{name} is damaged or cut short: {error}") from None
        if len(content) > MAX_BYTES:
            raise DataError(f"{name} holds over {MAX_BYTES >> 30} GiB, which is the limit")
        return cls(name, content)

    @property
    def suffix(self) -> str:
        path = Path(self.name.lower())
        return path.with_suffix("").suffix if path.suffix in _COMPRESSED else path.suffix

    @cached_property
    def text(self) -> str:
        """Decoded, with composed accents, and "\\n" to end every line. Joined files have BOMs inside."""
        import chardet

        guess = chardet.detect(self.content, max_bytes=len(self.content) + 1, include_encodings=_ENCODINGS)
        try:
            text = self.content.decode(guess["encoding"] or "")
        except (LookupError, UnicodeError):
            raise DataError(
                f"{self.name} is not text in UTF-8, UTF-16 or cp1252: symbols='bytes' (--symbols bytes) reads any file"
            ) from None
        return (
            unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
        )


@contextmanager
def replacing(place: Place, *, verbatim: bool = False) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, compressed if its name says so and not `verbatim`."""
    from xopen import xopen

    given = Path(place)
    is_special = given.exists() and not given.is_file()  # a pipe or a device cannot be replaced
    path = given.resolve()
    try:
        if is_special:
            with given.open("wb") as file:
                yield file
            return
        with scratch.temporary(path.with_name(f".{secrets.token_hex(6)}{given.suffix}")) as draft:
            draft.touch(exist_ok=False)
            if path.exists():
                shutil.copymode(path, draft)
            with draft.open("wb") if verbatim else xopen(draft, "wb", threads=0) as file:
                yield file
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(place)) from None
