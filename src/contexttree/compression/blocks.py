"""One block to its frame and back. A block that coding would not shorten is its own payload."""

import zlib

import numpy as np

from contexttree.compression.coder import Coder
from contexttree.compression.container import Frame
from contexttree.compression.mixture import Mixture, code_bytes
from contexttree.compression.questions import Questions, describe, parse
from contexttree.errors import DataError
from contexttree.runtime import threads

_SLICE = 1 << 17


def pack(block: bytes) -> threads.Task[Frame]:
    payload = block
    if block:
        data = np.frombuffer(bytearray(block), np.uint8)
        description = describe(data)
        coder = Coder.encoder(capacity=max(len(block) - len(description) - 1, 0))
        yield from _code(parse(description)[0], coder, data)
        if not coder.has_overrun:
            payload = description + coder.finish()
    return Frame(len(block), zlib.crc32(block), payload)


def unpack(frame: Frame) -> threads.Task[bytes]:
    block = frame.payload
    if len(block) < frame.size:
        questions, code = parse(frame.payload)
        coder, data = Coder.decoder(code), np.zeros(frame.size, np.uint8)
        yield from _code(questions, coder, data)
        if coder.length != len(code):
            raise DataError("a block is damaged: its code does not end where its data does")
        block = data.tobytes()
    if zlib.crc32(block) != frame.checksum:
        raise DataError("a block is damaged: it decodes to bytes that do not match its checksum")
    return block


def _code(questions: Questions, coder: Coder, data: np.ndarray) -> threads.Task[None]:
    mixture = Mixture.untrained(len(data))
    for start, stop in threads.slices(0, len(data), _SLICE):
        if coder.has_overrun:
            return
        code_bytes(mixture, questions, coder, data, start, stop)
        yield stop - start
