"""A binary arithmetic coder. One routine encodes and decodes, so the two cannot drift apart."""

from typing import Any, NamedTuple

import numpy as np

from contexttree.runtime.jit import helper

_MASK = (1 << 32) - 1
_INTERVAL = np.dtype([(name, np.int64) for name in ("low", "high", "point", "shifted")])


class Coder(NamedTuple):
    is_decoding: bool
    code: np.ndarray
    interval: np.ndarray
    """One record: its ends, the 32 bits of code in it when decoding, and the bytes shifted out so far."""

    @classmethod
    def encoder(cls, capacity: int) -> Coder:
        return cls(False, np.empty(capacity, np.uint8), np.array([(0, _MASK, 0, 0)], _INTERVAL))

    @classmethod
    def decoder(cls, code: bytes) -> Coder:
        point = int.from_bytes(code[:4].ljust(4, b"\0"))
        return cls(
            True, np.frombuffer(bytearray(code), np.uint8), np.array([(0, _MASK, point, 0)], _INTERVAL)
        )

    @property
    def length(self) -> int:
        """Of the code, were it to end here."""
        return int(self.interval[0]["shifted"]) + 1

    @property
    def has_overrun(self) -> bool:
        """Beyond its buffer the coder is safe, but of no use."""
        return self.length > len(self.code)

    def finish(self) -> bytes:
        """The ends differ in their first byte, so one more byte names a point between them."""
        return self.code[: self.length - 1].tobytes() + bytes([(self.interval[0]["low"] >> 24) + 1])


@helper
def code_bit(coder: Coder, chance: int, bit: int) -> int:
    """Write this bit, or ignore it and read one. `chance` is that of a 1, in 65536ths."""
    interval: Any = coder.interval[0]
    middle = interval.low + ((interval.high - interval.low) * chance >> 16)
    if coder.is_decoding:
        bit = 1 if interval.point <= middle else 0
    interval.low = interval.low if bit else middle + 1
    interval.high = middle if bit else interval.high
    while interval.low >> 24 == interval.high >> 24:
        if coder.is_decoding:
            ahead = interval.shifted + 4
            interval.point = interval.point << 8 & _MASK | (
                coder.code[ahead] if ahead < len(coder.code) else 0
            )
        elif interval.shifted < len(coder.code):
            coder.code[interval.shifted] = interval.low >> 24
        interval.low = interval.low << 8 & _MASK
        interval.high = interval.high << 8 & _MASK | 255
        interval.shifted += 1
    return bit
