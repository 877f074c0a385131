"""Shows numbers as the source had them: floats in read-only data, and floats that are written as immediates."""

import math
import re
import struct

from lastro.binary.code.instructions import InstructionInfo
from lastro.binary.image import Image

ROUND_DIGITS_MAX = 6
_ROUND_RANGE = (1e-5, 1e9)
_X87_FLOAT = re.compile(r"f(ld|add|subr?|mul|divr?|comp?)")
_SSE_FLOAT = re.compile(r"v?(?:cvtt?[sp]([sd])2\w+|(?!cvt|p|and|or|xor|cmps[bwdq]$)\w+?[sp]([sd]))")


def float_text(data: bytes) -> str:
    """The shortest decimal that gives back these 4 or 8 bytes."""
    (value,) = struct.unpack(layout := "<f" if len(data) == 4 else "<d", data)
    if len(data) == 4 and math.isfinite(value):
        shortened = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next((each for each in shortened if abs(each) < 3.4e38 and struct.pack(layout, each) == data), value)
    return repr(value)


def float_literal(data: bytes) -> str:
    text = float_text(data)
    return text + "f" * (len(data) == 4 and text[-1].isdigit())


def round_float(number: int) -> str | None:
    """The float that has a number's bits, if it is so round that this is probably what was meant."""
    if not 0 < number < 2**64:
        return None
    data = number.to_bytes(4 if number < 2**32 else 8, "little")
    text = float_text(data)
    digits = re.sub(r"e.*|\D", "", text).strip("0")
    is_round = _ROUND_RANGE[0] <= abs(float(text)) <= _ROUND_RANGE[1] and len(digits) < ROUND_DIGITS_MAX
    return float_literal(data) if is_round else None


def float_bytes(mnemonic: str) -> int | None:
    """The width of the floats that an SSE instruction reads. None for any other, and for one that reads only bits."""
    found = _SSE_FLOAT.fullmatch(mnemonic)
    if not found or re.fullmatch(r"v?(mov[auhl]|movhl|movlh|shuf|unpck[hl])p[sd]", mnemonic):
        return None
    return 4 if (found[1] or found[2]) == "s" else 8


def float_operand_bytes(instruction: InstructionInfo) -> int | None:
    """The width of the floats in an instruction's memory operand, if it has floats."""
    width = instruction.memory.width_bytes if instruction.memory else 0
    if _X87_FLOAT.fullmatch(instruction.mnemonic):
        return width if width in (4, 8) else None
    return float_bytes(instruction.mnemonic)


def constant_bytes(image: Image, address: int, size: int) -> bytes | None:
    """The bytes at an address, if the program cannot change them."""
    section, data = image.section_at(address), image.read(address, size)
    is_constant = section and not section.is_writable and address not in image.imports
    return data if is_constant and len(data) == size > 0 else None


def describe_constant(image: Image, address: int, instruction: InstructionInfo) -> str | None:
    """The value that an instruction reads from read-only data."""
    if not instruction.memory or instruction.access != "read":
        return None
    if not (data := constant_bytes(image, address, instruction.memory.width_bytes)):
        return None
    if width := float_operand_bytes(instruction):
        return ", ".join(float_literal(data[at : at + width]) for at in range(0, len(data) - width + 1, width))
    step = len(data) if len(data) <= 8 else 4
    numbers = [int.from_bytes(data[at : at + step], "little") for at in range(0, len(data), step)]
    return ", ".join(f"{each:#x} ({text})" if (text := round_float(each)) else hex(each) for each in numbers)
