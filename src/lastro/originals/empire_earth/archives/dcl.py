"""Compresses and decompresses PKWARE's DCL "implode" format. It is not the ZIP method of that name.

    byte 0   0 for plain literals, 1 for coded ones, which the game does not use
    byte 1   4, 5 or 6: the low bits of a distance, for a window of 1, 2 or 4 KiB
    tokens   0 and 8 bits: a literal
             1, a length code and its extra bits, a distance code and its low bits: a copy. Length 519 ends it

Bits are taken from the lowest of each byte. Both codes are canonical Huffman codes, sent top bit first and inverted.
"""

from typing import Any

import numpy as np
from numba import njit

from lastro.pipelines import FormatError

LENGTH_CODE_BITS = np.array([2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 7, 7])
LENGTH_BASES = np.array([3, 2, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 40, 72, 136, 264])
LENGTH_EXTRA_BITS = np.array([0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8])
DISTANCE_CODE_BITS = np.repeat([2, 4, 5, 6, 7, 8], [1, 2, 4, 15, 26, 16])
END_LENGTH = 519
PAIR_LOW_BITS = 2
"""The low bits in the distance of a copy of two bytes, whatever the window."""
TOKEN_BITS_MAX = 30
GROWTH_MAX = 518 * 8 // 22 + 1
"""The greatest expansion ratio: the longest copy, of 518 bytes, takes at least 22 bits."""
WINDOW_BITS = 6
"""The largest window, which is the one that the game's own files have."""
HASH_BITS = 14

ENDED, CUT_SHORT, TOO_FAR_BACK, TOO_LONG = range(4)
Bytes = np.ndarray[Any, np.dtype[np.uint8]]


def _codes(code_bits: np.ndarray) -> np.ndarray:
    """Each symbol's Huffman code, in the stream's bit order. The symbols are sorted by code length."""
    firsts = np.cumsum(np.append(0, 256 >> code_bits[:-1])) >> 8 - code_bits
    return np.array([int(f"{~code % 2**bits:0{bits}b}"[::-1], 2) for code, bits in zip(firsts, code_bits, strict=True)])


def _symbols_by_byte(code_bits: np.ndarray) -> np.ndarray:
    return np.asarray((np.arange(256)[:, None] % 2**code_bits == _codes(code_bits)).argmax(axis=1))


LENGTH_CODES, DISTANCE_CODES = _codes(LENGTH_CODE_BITS), _codes(DISTANCE_CODE_BITS)
LENGTH_SYMBOLS, DISTANCE_SYMBOLS = _symbols_by_byte(LENGTH_CODE_BITS), _symbols_by_byte(DISTANCE_CODE_BITS)
SYMBOLS_BY_LENGTH = np.array([0, 0, 1, 0, *np.repeat(np.arange(2, 16), 2 ** LENGTH_EXTRA_BITS[2:])])


def explode(stream: bytes, size: int, offset: int = 0) -> bytes:
    """Decompresses a stream that must give `size` bytes. `offset` is its position in the file, for error messages."""
    if len(stream) < 2 or stream[0] != 0 or stream[1] not in (4, 5, 6):
        raise FormatError(offset, "00 (plain literals), then 04, 05 or 06", stream[:2].hex(" ") or "the end", "stream")
    if size > len(stream) * GROWTH_MAX:
        raise FormatError(
            offset, f"a stream long enough to unpack to {size:,} bytes", f"one of {len(stream):,}", "stream"
        )
    data = np.empty(size, np.uint8)
    outcome, written, used = _explode(np.frombuffer(stream, np.uint8), data)
    if outcome == ENDED and written == size:
        return data.tobytes()
    found = {
        ENDED: f"its end after {written:,}",
        CUT_SHORT: f"the end of the file after {written:,}",
        TOO_FAR_BACK: f"a copy from before the start, after {written:,}",
        TOO_LONG: "more",
    }
    raise FormatError(offset + min(used, len(stream)), f"a stream of {size:,} bytes", found[outcome], "stream")


def implode(data: bytes) -> bytes:
    stream = np.zeros(len(data) * 9 // 8 + 16, np.uint8)
    stream[1] = WINDOW_BITS
    latest = np.full(2**HASH_BITS, -1, np.int64)
    return stream[: _implode(np.frombuffer(data, np.uint8), stream, latest)].tobytes()


@njit(cache=True)  # type: ignore[untyped-decorator]
def _explode(stream: Bytes, data: Bytes) -> tuple[int, int, int]:
    """Returns the outcome, the bytes written and the bytes read."""
    window_bits, position, bits, bit_count, written = int(stream[1]), 2, 0, 0, 0
    while True:
        # Past the end there are zeros, and `position` says how many.
        while bit_count < TOKEN_BITS_MAX:
            bits |= (int(stream[position]) if position < len(stream) else 0) << bit_count
            position, bit_count = position + 1, bit_count + 8
        length, distance, token_bits = _read_copy(bits, window_bits) if bits & 1 else (1, 0, 9)
        literal, bits, bit_count = bits >> 1 & 0xFF, bits >> token_bits, bit_count - token_bits
        used = position - bit_count // 8
        if used > len(stream):
            return CUT_SHORT, written, used
        if length == END_LENGTH:
            return ENDED, written, used
        if distance > written or written + length > len(data):
            return TOO_FAR_BACK if distance > written else TOO_LONG, written, used
        for index in range(written, written + length):
            data[index] = data[index - distance] if distance else literal
        written += length


@njit(cache=True)  # type: ignore[untyped-decorator]
def _read_copy(bits: int, window_bits: int) -> tuple[int, int, int]:
    """Decodes a copy token. Returns its length, its distance and its size in bits."""
    symbol = LENGTH_SYMBOLS[bits >> 1 & 0xFF]
    used = 1 + LENGTH_CODE_BITS[symbol]
    length = LENGTH_BASES[symbol] + (bits >> used & (1 << LENGTH_EXTRA_BITS[symbol]) - 1)
    used += LENGTH_EXTRA_BITS[symbol]
    if length == END_LENGTH:
        return length, 0, used
    symbol, low_bits = DISTANCE_SYMBOLS[bits >> used & 0xFF], PAIR_LOW_BITS if length == 2 else window_bits
    used += DISTANCE_CODE_BITS[symbol]
    return length, (symbol << low_bits) + (bits >> used & (1 << low_bits) - 1) + 1, used + low_bits


@njit(cache=True)  # type: ignore[untyped-decorator]
def _implode(data: Bytes, stream: Bytes, latest: np.ndarray) -> int:
    """Greedy LZ77. `latest` maps the hash of three bytes to the last position at which they occurred."""
    position, bit_position = 0, 16
    while position < len(data):
        length, distance = _find_copy(data, position, latest)
        if length:
            bit_position = _put_length(stream, bit_position, length)
            symbol = distance - 1 >> WINDOW_BITS
            bit_position = _put(stream, bit_position, DISTANCE_CODES[symbol], DISTANCE_CODE_BITS[symbol])
            bit_position = _put(stream, bit_position, (distance - 1) % 2**WINDOW_BITS, WINDOW_BITS)
        else:
            bit_position = _put(stream, bit_position, int(data[position]) << 1, 9)
        position += max(length, 1)
    return int(_put_length(stream, bit_position, END_LENGTH) + 7) // 8


@njit(cache=True)  # type: ignore[untyped-decorator]
def _find_copy(data: Bytes, position: int, latest: np.ndarray) -> tuple[int, int]:
    length_max = min(len(data) - position, END_LENGTH - 1)
    if length_max < 3:
        return 0, 0
    key = (int(data[position]) * 40_503 + int(data[position + 1]) * 251 + int(data[position + 2])) % len(latest)
    source, latest[key], length = latest[key], position, 0
    if source >= 0 and position - source <= len(DISTANCE_CODES) << WINDOW_BITS:
        while length < length_max and data[source + length] == data[position + length]:
            length += 1
    return length if length >= 3 else 0, position - source


@njit(cache=True)  # type: ignore[untyped-decorator]
def _put_length(stream: Bytes, bit_position: int, length: int) -> int:
    symbol = SYMBOLS_BY_LENGTH[length]
    bit_position = _put(stream, bit_position, LENGTH_CODES[symbol] << 1 | 1, LENGTH_CODE_BITS[symbol] + 1)
    return int(_put(stream, bit_position, length - LENGTH_BASES[symbol], LENGTH_EXTRA_BITS[symbol]))


@njit(cache=True)  # type: ignore[untyped-decorator]
def _put(stream: Bytes, bit_position: int, value: int, bit_count: int) -> int:
    """Writes up to 9 bits, which span two bytes at most."""
    shifted = value << bit_position % 8
    stream[bit_position // 8] |= shifted & 0xFF
    stream[bit_position // 8 + 1] |= shifted >> 8
    return bit_position + bit_count
