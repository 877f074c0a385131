"""Variables and addresses that have two types: the one that the user declared, and the one that the decompiler has.

The second is `seen`, and is spelled as in the text. The text means the right bytes only under that type, so each of
these is written with a cast wherever the declared type would change the meaning.
"""

import re
from typing import NamedTuple

from lastro.binary.data_types import DataType, TypeLayout

Place = tuple[str | int | None, ...]
"""Where a value is kept, as `worker` gives it: a variable, and the offset from each pointer that leads on from it."""


def is_pointer(kind: str) -> bool:
    return kind.endswith("*") or "(*" in kind


def is_float(kind: str) -> bool | None:
    """None for bytes of no known type."""
    return None if re.fullmatch(r"(undefined\d*( \[\d+\])?)?", kind) else bool(re.fullmatch(r"f\d+", kind))


def pointee(kind: str) -> str:
    """Empty for what is not a pointer."""
    if "(*" in kind:
        return kind.replace("(*) ", "") if "(*)" in kind else kind.replace("(*", "(", 1)
    return kind[:-1].rstrip() if kind.endswith("*") else ""


def pointer_to(kind: str) -> str:
    if "[" in kind:
        return kind.replace("(*", "(**", 1) if "(*" in kind else kind.replace("[", "(*) [", 1)
    return kind + " " * (not kind.endswith("*")) + "*"


def declaration(kind: str, name: str) -> str:
    if "*)" in kind:
        return kind.replace("*)", f"*{name})", 1)
    return kind + " " * (not kind.endswith("*")) + name


def spelled(kind: DataType) -> str:
    return f"{kind.base} {'*' * kind.pointers}".strip()


def type_bytes(kind: str, pointer_bytes: int) -> int | None:
    """The size of a type such as `i32`, `undefined4`, `char *` or `undefined1 [16]`."""
    if is_pointer(kind):
        return pointer_bytes
    if found := re.fullmatch(r"(.*?) ?\[(\d+)\]", kind):
        return (type_bytes(found[1], pointer_bytes) or 0) * int(found[2]) or None
    if found := re.fullmatch(r"[iuf](\d+)|(?:undefined|wchar)(\d+)", kind):
        return int(found[1]) // 8 if found[1] else int(found[2])
    return 1 if kind in ("char", "bool") else None


def enclosed(text: str) -> str:
    """An operand of `[]` or `->`."""
    return f"({text})" if text.startswith(("(", "*", "&")) else text


def _plus(number: int) -> str:
    return f" {'+-'[number < 0]} {integer_literal(abs(number))}" if number else ""


def integer_literal(number: int) -> str:
    return str(number) if abs(number) < 10 else hex(number)


class Text(NamedTuple):
    """Any other expression."""

    text: str
    is_float: bool | None = None
    literal: int | float | None = None
    bits: int | None = None
    """The content of a read-only global."""


class Target(NamedTuple):
    """What an address points into."""

    pointer: str
    declared: DataType | None
    place: Place | None
    name: str | None = None
    """The name of a global, or of its element."""
    origin: int = 0
    """What `worker` adds to an offset in it."""

    def element_bytes(self, layout: TypeLayout) -> int | None:
        """The size of the numbers that it consists of, if the pointer is one to numbers."""
        return layout.size(self.declared) if self.declared and self.declared.number and not self.name else None

    def part(self, layout: TypeLayout, offset: int, size: int | None) -> tuple[str, DataType] | None:
        """The declared number that has exactly this offset and size."""
        if not (kind := self.declared) or not (kind.number or kind.base in layout.structures):
            return None
        if step := self.element_bytes(layout):
            name = f"{enclosed(self.pointer)}[{integer_literal(offset // step)}]" if offset else f"*{self.pointer}"
            return (name, kind) if step == size and not offset % step else None
        if not 0 <= offset < layout.size(kind):
            return None
        path, part, rest = layout.locate(kind, offset)
        name = self.name + path if self.name else f"{enclosed(self.pointer)}->{path[1:]}"
        return (name, part) if part.number and not rest and layout.size(part) == size else None


class Address(NamedTuple):
    """A constant number of bytes from the start of a target."""

    target: Target
    offset: int
    seen: str
    is_cast: bool = False

    @property
    def in_bytes(self) -> str:
        return f"((u8 *){self.target.pointer}{_plus(self.offset)})" if self.offset else self.target.pointer

    def is_sum(self, layout: TypeLayout) -> bool:
        return bool(self.offset and (self._step(layout) or not is_pointer(self.seen)))

    def text(self, layout: TypeLayout, *, is_exact: bool) -> str:
        """With `is_exact`, it has the size of element that the decompiler has counted in."""
        pointer = self.target.pointer
        if step := self._step(layout):
            return pointer + _plus(self.offset // step)
        if not (self.offset or self.is_cast or is_exact):
            return pointer
        if not is_pointer(self.seen):
            return f"({self.seen}){pointer}{_plus(self.offset)}"
        part = self.target.part(layout, self.offset, type_bytes(pointee(self.seen), layout.pointer_bytes))
        if self.offset and part and spelled(part[1]) == pointee(self.seen):
            return f"&{part[0]}"
        return f"({self.seen}){self.in_bytes}"

    def _step(self, layout: TypeLayout) -> int | None:
        """The size of an element, if both types agree on that."""
        step = self.target.element_bytes(layout)
        is_same = step == type_bytes(pointee(self.seen), layout.pointer_bytes) and not self.is_cast
        return step if step and is_same and not self.offset % step else None


class Variable(NamedTuple):
    """A declared parameter, global or field, or else the undeclared bytes at an `address`."""

    seen: str
    place: Place | None
    name: str = ""
    declared: DataType | None = None
    address: Address | None = None

    @property
    def is_declared_float(self) -> bool:
        return bool(self.declared and is_float(spelled(self.declared)))

    @property
    def is_misread(self) -> bool:
        """Whether the decompiler has a float for an integer, or the reverse."""
        return self.declared is not None and is_float(self.seen) not in (None, self.is_declared_float)

    @property
    def has_other_sign(self) -> bool:
        own, seen = self.declared and self.declared.number, self.seen.replace("char", "i8")
        return bool(own and not is_pointer(seen) and re.fullmatch(r"[iu]\d+", seen) and {own[0], seen[0]} == {"i", "u"})

    def pointer_text(self) -> str:
        """Its address, with the decompiler's type."""
        if self.address and not self.declared:
            return f"({pointer_to(self.seen)}){self.address.in_bytes}"
        return f"({pointer_to(self.seen)})" + (self.name[1:] if self.name.startswith("*") else f"&{self.name}")

    def text(self) -> str:
        return self.name if self.declared and not self.is_misread else f"*{self.pointer_text()}"

    def as_address(self) -> Address | None:
        """Its value, if either type is a pointer's. An array stands for the address of its first element."""
        if self.address and "[" in self.seen and not is_pointer(self.seen):
            return self.address._replace(seen=pointer_to(self.seen.partition(" [")[0]), is_cast=True)
        if not (kind := self.declared) or self.is_misread or not (kind.number == "ptr" or is_pointer(self.seen)):
            return None
        target = kind._replace(pointers=kind.pointers - 1) if kind.pointers else None
        return Address(Target(self.name, target, self.place), 0, self.seen)


Value = Text | Address | Variable
