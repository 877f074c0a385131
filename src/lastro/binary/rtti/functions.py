"""What a slot leads to, behind the stubs that linkers and compilers put in the way.

import stub       jmp [slot of the import table]
incremental link  jmp function, in a table of nothing but such jumps
adjustor thunk    a change to `this`, by a constant or by a number kept in the object, then jmp method
"""

import re
from typing import NamedTuple

from lastro.binary.image import Image

_JUMP = b"\xe9"
_JUMP_BYTES = 5
_JUMPS_IN_TABLE_MIN = 6
_LANDING = rb"(?:\xf3\x0f\x1e[\xfa\xfb])?"
_IMPORT_STUB = re.compile(_LANDING + rb"[\xf2\x48]?\xff\x25(.{4})", re.DOTALL)
_ADJUSTMENTS = (
    rb"\x48?\x83[\xe9\xc1\xef\xc7].",  # add or sub on ecx, rcx or rdi
    rb"\x48?\x81[\xe9\xc1\xef\xc7].{4}",
    rb"\x83[\x6c\x44]\x24\x04.",  # the same on the first argument on the stack
    rb"\x81[\x6c\x44]\x24\x04.{4}",
    rb"\x2b\x49.",  # sub ecx, [ecx - n]
    rb"\x48\x63\x41.\x48(?:\x2b\xc8|\x29\xc1)",  # sub rcx, [rcx - n]
    rb"(?:\x4c\x8b\x17\x49\x03\x7a|\x48\x8b\x07\x48\x03\x78).",  # add rdi, [[rdi] - n]
)
_ADJUSTOR = re.compile(_LANDING + b"(?:" + b"|".join(_ADJUSTMENTS) + rb"){1,2}(?:\xe9(.{4})|\xeb(.))", re.DOTALL)


class Function(NamedTuple):
    address: int
    imported: str | None = None
    adjusts_to: int | None = None

    @property
    def identity(self) -> int | str:
        """The same for two slots that end in the same method."""
        return self.imported or self.adjusts_to or self.address


class Functions:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._known: dict[tuple[int, bool], Function] = {}

    def in_table(self, address: int, words: list[int], *, is_primary: bool) -> list[Function]:
        """A primary table needs no thunks, so what looks like one there is a method that passes a call to a member."""
        imports, width = self._image.imports, self._image.pointer_bytes
        return [
            self._known.get((word, is_primary)) or self._follow(word, is_primary)
            if word
            else Function(0, imports.get(address + index * width))
            for index, word in enumerate(words)
        ]

    def _follow(self, word: int, is_primary: bool) -> Function:
        address = self._past_link_table(word)
        method = None if is_primary else self._adjusted_to(address)
        function = self._known[word, is_primary] = Function(address, self._imported(method or address), method)
        return function

    def _past_link_table(self, address: int) -> int:
        """A lone jump is a method that ends by calling another, and is left as it is."""
        image = self._image
        if image.format != "pe" or image.read(address, 1) != _JUMP:
            return address
        reach = range(1 - _JUMPS_IN_TABLE_MIN, _JUMPS_IN_TABLE_MIN)
        opcodes = b"".join(image.read(address + step * _JUMP_BYTES, 1) for step in reach)
        target = address + _JUMP_BYTES + (image.integer(address + 1, 4, signed=True) or 0)
        return target if _JUMP * _JUMPS_IN_TABLE_MIN in opcodes and image.is_code(target) else address

    def _adjusted_to(self, address: int) -> int | None:
        match = _ADJUSTOR.match(self._image.read(address, 32))
        if not match:
            return None
        target = address + match.end() + int.from_bytes(match[1] or match[2], "little", signed=True)
        return self._past_link_table(target) if self._image.is_code(target) else None

    def _imported(self, address: int) -> str | None:
        match = _IMPORT_STUB.match(self._image.read(address, 16))
        if not match:
            return None
        is_relative = self._image.pointer_bytes == 8
        operand = int.from_bytes(match[1], "little", signed=is_relative)
        return self._image.imports.get(address + match.end() + operand if is_relative else operand)
