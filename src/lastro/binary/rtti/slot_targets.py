"""Resolves a vtable slot to its method, through the stubs and thunks that linkers and compilers insert.

import stub       jmp [slot of the import table]
incremental link  jmp function, in a table of nothing but such jumps
adjustor thunk    a change to `this`, by a constant or by a number kept in the object, then jmp method
"""

import re
from typing import NamedTuple

from lastro.binary.image import Image
from lastro.binary.rtti.vtable_ends import decode_range

HANDLER_NAMES = frozenset({"_purecall", "__purecall", "__cxa_pure_virtual"})
"""The names of the runtime's function that fills a pure virtual slot."""
_JUMP = b"\xe9"
_JUMP_BYTES = 5
_JUMPS_IN_TABLE_MIN = 6
_IMPORT_STUB = re.compile(rb"(?:\xf3\x0f\x1e[\xfa\xfb])?[\xf2\x48]?\xff\x25(.{4})", re.DOTALL)
_MAY_BE_VIRTUAL = re.compile(r"^\?.*@@[EMU]|^_ZN|^_ZT|#\d+$")
"""Imports that may be virtual methods. A jump to any other import is a tail call from a method of this file."""
_THUNK_BYTES_MAX = 64
_REGISTER = r"[a-z]\w\w"
_ON_STACK = r"\w+ ptr \[[er][sb]p[^]]*\]"
_IN_OBJECT_HEADER = r"(?:\w+ ptr \[\w+ - \w+\]|qword ptr \[rdi\])"
_ADJUSTS_THIS = re.compile(rf"(?:add|sub) (?![er]sp)(?:{_REGISTER}|{_ON_STACK}), (?:-?\w+|{_IN_OBJECT_HEADER})")
_FORWARDING = re.compile(
    rf"endbr.*|(?:push|pop) [er]bp|(?:add|sub) [er]sp, \w+"
    rf"|mov\w* (?:{_REGISTER}|{_ON_STACK}), (?:{_REGISTER}|{_ON_STACK}|{_IN_OBJECT_HEADER})"
)
"""The other instructions that an unoptimised thunk may contain."""


class SlotTarget(NamedTuple):
    """The function in a slot, with the import that it jumps to or the method that it is a thunk for."""

    address: int
    imported: str | None = None
    adjusts_to: int | None = None

    @property
    def identity(self) -> int | str:
        """A value that is equal for two slots that resolve to the same method."""
        return self.imported or self.adjusts_to or self.address


NULL = SlotTarget(0)


class SlotResolver:
    """Resolves the words of vtables to their targets, and caches the results."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._known: dict[tuple[int, bool], SlotTarget] = {}

    def in_table(self, address: int, words: list[int], *, is_primary: bool) -> list[SlotTarget]:
        """Resolves each slot. A primary vtable needs no thunks, so what looks like one there is a forwarding method."""
        imports, width = self._image.imports, self._image.pointer_bytes
        return [
            self._known.get((word, is_primary)) or self._follow(word, is_primary)
            if word
            else SlotTarget(0, imports.get(address + index * width))
            for index, word in enumerate(words)
        ]

    def _follow(self, word: int, is_primary: bool) -> SlotTarget:
        address = self._past_link_table(word)
        method = None if is_primary else self._adjusted_to(address)
        function = self._known[word, is_primary] = SlotTarget(address, self._imported(method or address), method)
        return function

    def _past_link_table(self, address: int) -> int:
        """Follows a jump in an incremental linker's table. A jump on its own is a tail call, and is not followed."""
        image = self._image
        if image.format != "pe" or image.read(address, 1) != _JUMP:
            return address
        reach = range(1 - _JUMPS_IN_TABLE_MIN, _JUMPS_IN_TABLE_MIN)
        opcodes = b"".join(image.read(address + step * _JUMP_BYTES, 1) for step in reach)
        target = address + _JUMP_BYTES + (image.integer(address + 1, 4, signed=True) or 0)
        return target if _JUMP * _JUMPS_IN_TABLE_MIN in opcodes and image.is_code(target) else address

    def _adjusted_to(self, address: int) -> int | None:
        has_adjusted_this = False
        for _, _, mnemonic, operands in decode_range(self._image, address, _THUNK_BYTES_MAX):
            if mnemonic == "jmp" and has_adjusted_this and operands.startswith("0x"):
                return self._past_link_table(target) if self._image.is_code(target := int(operands, 16)) else None
            if _ADJUSTS_THIS.fullmatch(f"{mnemonic} {operands}"):
                has_adjusted_this = True
            elif not _FORWARDING.fullmatch(f"{mnemonic} {operands}"):
                break
        return None

    def _imported(self, address: int) -> str | None:
        match = _IMPORT_STUB.match(self._image.read(address, 16))
        if not match:
            return None
        is_relative = self._image.pointer_bytes == 8
        operand = int.from_bytes(match[1], "little", signed=is_relative)
        name = self._image.imports.get(address + match.end() + operand if is_relative else operand, "")
        return name if name in HANDLER_NAMES or _MAY_BE_VIRTUAL.search(name) else None
