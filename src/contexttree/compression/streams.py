"""Compress and decompress bytes or open files, one block to a core at a time."""

import errno
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO

from contexttree.compression.blocks import pack, unpack
from contexttree.compression.container import BLOCK_BITS, read_frames, write_frames
from contexttree.errors import DataError, OptionError, require_whole
from contexttree.runtime import threads

Bytes = bytes | bytearray | memoryview

BLOCK_SIZE = 1 << BLOCK_BITS[-1]


def compress(data: Bytes, *, block_size: int = BLOCK_SIZE) -> bytes:
    """Compress any bytes. The result is the same on every machine.

    Args:
        data: What to compress. Text must be encoded first.
        block_size: A power of two from 1 KiB to 8 MiB. Smaller blocks keep more cores busy and compress less.

    Returns:
        The compressed bytes, with a header and checksums. A block that does not shrink is stored as it is.

    Raises:
        DataError: If the data is not bytes.
        OptionError: If `block_size` is not one of those sizes.

    Examples:
        >>> text = b"the cat sat on the mat. " * 100
        >>> len(text), len(ct.compress(text)) < 100
        (2400, True)

    References:
        Willems, Shtarkov and Tjalkens (1995), The context-tree weighting method: basic properties.
        Mahoney (2005), Adaptive weighing of context models for lossless data compression.
    """
    target = io.BytesIO()
    compress_stream(_as_file(data), target, block_size=block_size)
    return target.getvalue()


def decompress(data: Bytes, *, max_size: int | None = None) -> bytes:
    """The bytes that `compress` was given.

    Args:
        data: What `compress` returned.
        max_size: Refuse, before decoding, data that holds more bytes than this.

    Returns:
        The original bytes, checked against their checksums.

    Raises:
        DataError: If the data is damaged, cut short, not from `compress`, or larger than `max_size`.

    Examples:
        >>> ct.decompress(ct.compress(b"abracadabra"))
        b'abracadabra'
    """
    target = io.BytesIO()
    decompress_stream(_as_file(data), target, max_size=max_size)
    return target.getvalue()


def compress_stream(source: IO[bytes], target: IO[bytes], *, block_size: int = BLOCK_SIZE) -> None:
    """`compress` from one open binary file to another, in bounded memory.

    Args:
        source: Read from its present position to its end. It may be a pipe.
        target: Gets the bytes that `compress` would return. Neither file is closed.
        block_size: As in `compress`.

    Raises:
        OptionError: If `block_size` is not a power of two from 1 KiB to 8 MiB.

    Examples:
        >>> import io
        >>> with open("packed.ctz", "wb") as target:
        ...     ct.compress_stream(io.BytesIO(b"abracadabra"), target)
    """
    require_whole("block_size", block_size, most=2**64)
    if block_size not in [1 << bits for bits in BLOCK_BITS]:
        raise OptionError(f"block_size must be a power of two from 1024 to {BLOCK_SIZE}, not {block_size}")

    def blocks() -> Iterator[bytes]:
        while len(block := _read(source, block_size)) == block_size:
            yield block
        yield block

    frames = _in_batches("compressing", pack, blocks(), len)
    _write(target, write_frames(frames, int(block_size).bit_length() - 1))


def decompress_stream(source: IO[bytes], target: IO[bytes], *, max_size: int | None = None) -> None:
    """`decompress` from one open binary file to another, in bounded memory.

    The whole source is checked before anything is written. A pipe is copied to a temporary file for that.

    Args:
        source: What `compress_stream` wrote, from its present position to its end.
        target: Gets the original bytes. Neither file is closed.
        max_size: As in `decompress`.

    Raises:
        DataError: If the source is damaged, cut short, not from `compress`, or larger than `max_size`.

    Examples:
        >>> import io
        >>> target = io.BytesIO()
        >>> ct.decompress_stream(io.BytesIO(ct.compress(b"abracadabra")), target)
        >>> target.getvalue()
        b'abracadabra'
    """
    if max_size is not None:
        require_whole("max_size", max_size, most=2**64)
    with SpooledTemporaryFile(BLOCK_SIZE) as copy:
        again = source if source.seekable() else copy
        start, total = again.tell(), 0

        def read_first(size: int) -> bytes:
            content = _read(source, size)
            if again is copy:
                copy.write(content)
            return content

        for frame in read_frames(read_first):
            total += frame.size
            if max_size is not None and total > max_size:
                raise DataError(f"the compressed data holds more than max_size, {max_size:,} bytes")
        again.seek(start)
        frames = read_frames(partial(_read, again))
        _write(target, _in_batches("decompressing", unpack, frames, lambda frame: frame.size))


def _in_batches[A, B](
    stage: str, task: Callable[[A], threads.Task[B]], items: Iterator[A], size: Callable[[A], int]
) -> Iterator[B]:
    done = 0
    while batch := list(islice(items, threads.cores())):
        total = sum(map(size, batch))
        name = f"{stage}, {done >> 20} MiB done" if done else stage
        yield from threads.run(name, total, list(map(task, batch)))
        done += total


def _read(source: IO[bytes], size: int) -> bytes:
    """Short only at the end: an unbuffered pipe gives whatever has arrived."""
    parts = []
    while size and (part := source.read(size)):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def _write(target: IO[bytes], parts: Iterator[bytes]) -> None:
    """An unbuffered file may take only some of what it is given."""
    if not isinstance(target, io.RawIOBase):
        target.writelines(parts)
        return
    for part in parts:
        rest = memoryview(part)
        while rest:
            if (written := target.write(rest)) is None:
                raise BlockingIOError(errno.EAGAIN, "the target is non-blocking, and is full")
            rest = rest[written:]


def _as_file(data: Bytes) -> IO[bytes]:
    try:
        return io.BytesIO(data if isinstance(data, bytes) else memoryview(data).tobytes())
    except TypeError, ValueError:
        advice = ": call .encode() on text" if isinstance(data, str) else ""
        raise DataError(f"the data must be bytes, not {type(data).__name__}{advice}") from None
