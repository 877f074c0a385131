"""Reads function boundaries from the unwind tables that exception handling uses.

    .pdata entry   u32 start, end and unwind record, each from the image's base
    unwind record  u8 version and flags << 3, u8, u8 count, u8, u16 codes padded to an even count,
                   and with flag 4 the entry of the function that this one continues
    .eh_frame      records of u32 length and u32 distance back to their CIE, which is 0 in a CIE
      CIE          u8 version, letters and a zero, three LEB128 numbers, LEB128 length, the data of each letter
      FDE          start and length, in the encoding that the CIE gives for the letter R

Sources: Microsoft, "x64 exception handling"; Linux Standard Base, "Exception Frames".
"""

import re
import struct

from lastro.binary.image import Image

_CHAINED = 4 << 3
_CHAIN_LENGTH_MAX = 32
_FROM_HERE = 0x10
_ENCODED_BYTES = {2: 2, 3: 4, 4: 8}
_CIE = re.compile(rb".z([A-Z]{1,8})\0(?:[\x80-\xff]{0,9}[\0-\x7f]){4}", re.DOTALL)


def functions_in_pdata(image: Image, table: bytes) -> list[tuple[int, int]]:
    """The functions of a 64-bit PE. A chained entry extends its function if it is adjacent, and is ignored if not."""
    ends: dict[int, int] = {}
    for start, end, record in sorted(struct.iter_unpack("<III", table[: len(table) // 12 * 12])):
        owner = _first_of_chain(image, start, record)
        if 0 < start < end and (owner == start or ends.get(owner) == start):
            ends[owner] = end
    return [(image.base + start, image.base + end) for start, end in ends.items()]


def _first_of_chain(image: Image, start: int, record: int) -> int:
    for _ in range(_CHAIN_LENGTH_MAX):
        if record & 1:
            parent = record - 1
        elif len(head := image.read(image.base + record, 4)) == 4 and head[0] & _CHAINED:
            parent = record + 4 + (head[2] + 1) // 2 * 4
        else:
            break
        if len(entry := image.read(image.base + parent, 12)) < 12:
            break
        start, _, record = struct.unpack("<III", entry)
    return start


def eh_frame_address(image: Image, header: int) -> int:
    """Finds .eh_frame from .eh_frame_hdr, which a program header locates even when there are no section headers."""
    return _decode(image, header + 4, image.integer(header + 1, 1) or 0)


def functions_in_eh_frame(image: Image, address: int) -> list[tuple[int, int]]:
    encodings: dict[int, int] = {}
    functions = set()
    while (length := image.integer(address, 4)) and (distance := image.integer(address + 4, 4)) is not None:
        if not distance:
            encodings[address] = _encoding_of_cie(image, address + 8)
        elif (encoding := encodings.get(address + 4 - distance)) is None:
            break
        else:
            start = _decode(image, address + 8, encoding)
            size = _decode(image, address + 8 + _encoded_bytes(image, encoding), encoding & 7)
            if size and image.is_code(start) and image.is_code(start + size - 1):
                functions.add((start, start + size))
        address += 4 + length
    return sorted(functions)


def _encoding_of_cie(image: Image, address: int) -> int:
    match = _CIE.match(image.read(address, 64))
    if not match:
        return 0
    address += match.end()
    for letter in match[1].decode():
        encoding = image.integer(address, 1) or 0
        if letter == "R":
            return encoding
        address += {"L": 1, "P": 1 + _encoded_bytes(image, encoding)}.get(letter, 0)
    return 0


def _encoded_bytes(image: Image, encoding: int) -> int:
    return _ENCODED_BYTES.get(encoding & 7, image.pointer_bytes)


def _decode(image: Image, address: int, encoding: int) -> int:
    value = image.integer(address, _encoded_bytes(image, encoding), signed=bool(encoding & 8)) or 0
    return value + address if encoding & 0x70 == _FROM_HERE else value
