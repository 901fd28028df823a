"""The file: a header, then a frame for each block. The last block is the first that is not full."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from contexttree.errors import DataError

MAGIC = b"\x89CTZ"
VERSION = 1
BLOCK_BITS = range(10, 24)

_FIELDS = struct.Struct("<III")


class Frame(NamedTuple):
    size: int
    checksum: int
    """Of the block itself, so that even a faulty decoder cannot return wrong bytes."""
    payload: bytes


def write_frames(frames: Iterable[Frame], block_bits: int) -> Iterator[bytes]:
    """Each frame ends in a seal that covers all before it, so frames cannot be lost or swapped."""
    header = MAGIC + bytes([VERSION, block_bits])
    seal = zlib.crc32(header)
    for size, checksum, payload in frames:
        body = _FIELDS.pack(size, len(payload), checksum) + payload
        seal = zlib.crc32(body, seal)
        yield header + body + seal.to_bytes(4, "little")
        header = b""


def read_frames(read: Callable[[int], bytes]) -> Iterator[Frame]:
    """Check all that can be checked without decoding. No claimed size is trusted beyond one block."""

    def take(size: int) -> bytes:
        if len(content := read(size)) < size:
            raise DataError("the compressed data is cut short")
        return content

    if read(len(MAGIC)) != MAGIC:
        raise DataError("the data was not compressed by contexttree")
    version, block_bits = settings = take(2)
    if version != VERSION:
        raise DataError(f"the data is damaged, or in format {version}: this release reads format {VERSION}")
    if block_bits not in BLOCK_BITS:
        raise DataError(f"the header is damaged: it claims blocks of 2^{block_bits} bytes")
    seal = zlib.crc32(MAGIC + settings)
    for number in count(1):
        fields = take(_FIELDS.size)
        size, length, checksum = _FIELDS.unpack(fields)
        if not length <= size <= 1 << block_bits:
            raise DataError(f"block {number} is damaged: it claims {size:,} bytes, coded in {length:,}")
        payload = take(length)
        seal = zlib.crc32(payload, zlib.crc32(fields, seal))
        if take(4) != seal.to_bytes(4, "little"):
            raise DataError(f"block {number} is damaged: its checksum does not match")
        yield Frame(size, checksum, payload)
        if size < 1 << block_bits:
            break
    if read(1):
        raise DataError("other bytes follow the end of the compressed data")
