"""The types that users declare for data and functions: their syntax, and their layout in memory.

type        i32    Player    Player*    f32[3]    char[16]    and C's usual spellings, such as `unsigned short`
signature   i32 thiscall (Unit* this, f32 damage)    void (char* format, ...)
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lastro.core.errors import BadInputError
from lastro.core.names import quote, suggest

NUMBER_BYTES = {f"{kind}{8 * size}": size for kind in "ui" for size in (1, 2, 4, 8)} | {"f32": 4, "f64": 8}
CONVENTIONS = {4: ("cdecl", "stdcall", "thiscall", "fastcall"), 8: ("system-v", "win64")}
SIZE_BYTES_MAX = 2**31
NESTING_MAX = 16
PARAMETERS_MAX = 16
_SCALARS = (*NUMBER_BYTES, "char", "ptr")
_C_SPELLINGS = {"float": "f32", "double": "f64", "bool": "u8", "byte": "u8", "word": "u16", "dword": "u32"}
_C_SPELLINGS |= {"unsigned": "u32", "signed char": "i8", "unsigned char": "u8"}
_C_SPELLINGS |= {
    f"{sign}{word}": f"{kind}{bits}"
    for sign, kind in (("", "i"), ("signed ", "i"), ("unsigned ", "u"))
    for word, bits in (("short", 16), ("int", 32), ("long long", 64))
}
_C_SPELLINGS |= {f"{'u' * (name[0] == 'u')}int{name[1:]}_t": name for name in NUMBER_BYTES if name[0] != "f"}
_IDENTIFIER = r"[A-Za-z_]\w*"
_NUMBER = r"0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20}"
_TYPE = re.compile(rf"([A-Za-z_][\w: ]*?) ?((?:\* ?)*)(?:\[ ?({_NUMBER}) ?\])?", re.ASCII)
_CONVENTION = re.compile(rf"(?<![\w:])(?:__)?({'|'.join(CONVENTIONS[4] + CONVENTIONS[8])})(?![\w:])", re.IGNORECASE)


class DataType(NamedTuple):
    """A number or a structure, or a pointer to one, or an array of any of those."""

    base: str
    pointers: int = 0
    count: int | None = None  # type: ignore[assignment]  # It hides `tuple.count`, which nothing needs.

    def __str__(self) -> str:
        return self.base + "*" * self.pointers + ("" if self.count is None else f"[{self.count}]")

    @property
    def element(self) -> "DataType":
        return self._replace(count=None)

    @property
    def number(self) -> str | None:
        """The number type of an element, which is `ptr` for any pointer. None for a structure or `void`."""
        if self.pointers:
            return "ptr"
        return "i8" if self.base == "char" else self.base if self.base in _SCALARS else None


VOID = DataType("void")


class Signature(NamedTuple):
    """How a function is called, and what it returns."""

    returns: DataType
    parameters: dict[str, DataType]
    convention: str | None = None
    is_variadic: bool = False

    def __str__(self) -> str:
        return self.declaration("")

    def declaration(self, name: str) -> str:
        parameters = [f"{kind} {each}" for each, kind in self.parameters.items()] + ["..."] * self.is_variadic
        return " ".join(filter(None, (str(self.returns), self.convention, f"{name}({', '.join(parameters)})")))


class Field(NamedTuple):
    """A member of a structure."""

    offset: int
    type: DataType


class Structure(NamedTuple):
    """A record, of which any part may still be unknown."""

    fields: dict[str, Field]
    size: int | None = None
    """None if it ends with its last field."""


def parse_number(text: str, what: str) -> int:
    if not re.fullmatch(_NUMBER, text := text.strip()):
        raise BadInputError(f"{quote(text)} is not {what}; write it as 24 or 0x18")
    if (number := int(text, 16 if "x" in text.lower() else 10)) > SIZE_BYTES_MAX:
        raise BadInputError(f"{quote(text)} is too large for {what}; the limit is {SIZE_BYTES_MAX:,}")
    return number


def parse_type(text: str) -> DataType:
    plain = " ".join(re.sub(r"\b(const|struct|class)\b", " ", text).split())
    if not (found := _TYPE.fullmatch(plain)):
        raise BadInputError(f"{quote(text)} is not a type; write it as i32, Player*, f32[3] or Player[16]")
    folded = found[1].lower()
    base = folded if folded in (*_SCALARS, "void") else _C_SPELLINGS.get(folded, found[1])
    if " " in base or folded == "long":
        raise BadInputError(f"{quote(text)} is not a type of a known size; use one such as i32, u64 or ptr")
    count = None if found[3] is None else parse_number(found[3], "a length")
    if count == 0:
        raise BadInputError(f"{quote(text)} is an empty array; give its length, or 1 if that is unknown")
    return DataType(base, found[2].count("*"), count)


def parse_signature(text: str) -> Signature:
    """Also takes a C prototype, whose function name is ignored."""
    if not (found := re.fullmatch(r"([^()]+)\(([^()]*)\)\s*;?", text.strip())):
        raise BadInputError(f"{quote(text)} is not a signature; write it as 'i32 thiscall (Unit* this, f32 damage)'")
    convention = _CONVENTION.search(found[1])
    returns = _declared(_CONVENTION.sub(" ", found[1], 1))[1]
    words = [] if found[2].strip() in ("", "void") else [each.strip() for each in found[2].split(",")]
    is_variadic = words[-1:] == ["..."]
    declared = [_declared(each) for each in words[: len(words) - is_variadic]]
    parameters = {name or f"param_{number}": kind for number, (name, kind) in enumerate(declared, 1)}
    if len(parameters) < len(declared) or len(declared) > PARAMETERS_MAX:
        raise BadInputError(f"{quote(text)} needs a different name for each parameter, and at most {PARAMETERS_MAX}")
    for kind in [*parameters.values(), *([] if returns == VOID else [returns])]:
        if kind.count is not None or not kind.number:
            remedy = "use a pointer, or for a structure that is passed by value, the numbers in which it is passed"
            raise BadInputError(f"a signature has only numbers and pointers, not {quote(str(kind))}; {remedy}")
    for name in parameters:
        check_identifier(name, "parameter")
    return Signature(returns, parameters, convention[1].lower() if convention else None, is_variadic)


def _declared(text: str) -> tuple[str | None, DataType]:
    """The name, if there is one, and the type in a declaration such as `Unit *this`."""
    text = " ".join(re.sub(r"\b(const|struct|class)\b", " ", text).split())
    found = re.fullmatch(r"(.*[ *])([\w:~]+)", text)
    if not found or text.lower() in _C_SPELLINGS or found[2] in ("long", "int", "short", "char"):
        return None, parse_type(text)
    return found[2], parse_type(found[1])


def check_identifier(name: str, what: str) -> None:
    if not re.fullmatch(_IDENTIFIER, name, re.ASCII):
        raise BadInputError(f"{quote(name)} cannot name a {what}; use letters, digits and '_', with no digit first")


def check_structure_name(name: str) -> None:
    for part in name.split("::"):
        check_identifier(part, "structure")
    if name.lower() in (*_SCALARS, *_C_SPELLINGS, "void", "long", "text", "const", "struct", "class"):
        raise BadInputError(f"{quote(name)} is the name of a built-in type; choose another")


class TypeLayout:
    """The sizes and parts of types, for one set of structures and one width of pointer."""

    def __init__(self, structures: Mapping[str, Structure], pointer_bytes: int) -> None:
        self.structures, self.pointer_bytes = structures, pointer_bytes
        self._measured: dict[str, tuple[int, int]] = {}

    def size(self, kind: DataType) -> int:
        return self._measure(kind)[0]

    def alignment(self, kind: DataType) -> int:
        return self._measure(kind)[1]

    def _measure(self, kind: DataType, within: tuple[str, ...] = ()) -> tuple[int, int]:
        if number := kind.number:
            size = alignment = NUMBER_BYTES.get(number, self.pointer_bytes)
        else:
            size, alignment = self._measured.get(kind.base) or self._measure_structure(kind.base, within)
        if (size := size * (kind.count or 1)) > SIZE_BYTES_MAX:
            raise BadInputError(f"{kind} would take {size:,} bytes; the limit is {SIZE_BYTES_MAX:,}")
        return size, alignment

    def _measure_structure(self, name: str, within: tuple[str, ...]) -> tuple[int, int]:
        if name not in self.structures:
            remedy = suggest(name, [*self.structures, *_SCALARS])
            raise BadInputError(f"unknown type {quote(name)}; {remedy} (`lastro binary struct` declares a structure)")
        if name in within or len(within) >= NESTING_MAX:
            raise BadInputError(f"{name} contains itself, or is nested over {NESTING_MAX} deep; use a pointer, {name}*")
        structure, end, alignment, previous = self.structures[name], 0, 1, ""
        for member, field in sorted(structure.fields.items(), key=lambda each: each[1].offset):
            if field.offset < end:
                raise BadInputError(f"{name}.{member} at {field.offset:#x} overlaps {previous}, which ends at {end:#x}")
            size, its_alignment = self._measure(field.type, (*within, name))
            end, previous = field.offset + size, member
            alignment = max(alignment, 1 if field.offset % its_alignment else its_alignment)
        if structure.size is not None and structure.size < end:
            raise BadInputError(f"{name}.{previous} ends at {end:#x}, beyond the size of {structure.size:#x}")
        if not (size := structure.size or end + -end % alignment):
            raise BadInputError(f"{name} is empty; give it a field or a size")
        self._measured[name] = size, alignment
        return size, alignment

    def locate(self, kind: DataType, offset: int) -> tuple[str, DataType, int]:
        """The innermost part at an offset: its path, such as `[3].hp`, its type, and the offset that remains."""
        path = ""
        while True:
            if kind.count is not None:
                index, offset = divmod(offset, self.size(kind.element))
                path, kind = f"{path}[{index}]", kind.element
            for name, field in () if kind.number else self.structures[kind.base].fields.items():
                if 0 <= offset - field.offset < self.size(field.type):
                    path, kind, offset = f"{path}.{name}", field.type, offset - field.offset
                    break
            else:
                return path, kind, offset

    def follow(self, kind: DataType, path: str) -> tuple[int, DataType]:
        """The offset and type of the part with a path such as `[3].hp`."""
        offset = 0
        for index, name in re.findall(r"\[(\w+)\]|\.(\w+)", path):
            fields = {} if kind.number or kind.count else self.structures[kind.base].fields
            if index and (position := parse_number(index, "an index")) < (kind.count or 0):
                offset, kind = offset + position * self.size(kind.element), kind.element
            elif name in fields:
                offset, kind = offset + fields[name].offset, fields[name].type
            else:
                remedy = f"; {suggest(name, fields)}" if fields and name else ""
                raise BadInputError(f"{kind} has no {f'element {index}' if index else f'field {quote(name)}'}{remedy}")
        return offset, kind

    def value_count(self, kind: DataType) -> int:
        """How many values `values` yields."""
        if kind.number:
            return 1 if is_text(kind) else kind.count or 1
        return (kind.count or 1) * sum(
            self.value_count(each.type) for each in self.structures[kind.base].fields.values()
        )

    def values(self, kind: DataType, skip: int = 0) -> Iterator[tuple[str, DataType, int]]:
        """The path, type and offset of each number or text in a type, in order, after the first `skip`."""
        if is_text(kind) or (kind.number and kind.count is None):
            yield from [("", kind, 0)][skip:]
        elif kind.count is not None:
            first, skip = divmod(skip, self.value_count(kind.element) or 1)
            for index in range(first, kind.count if self.value_count(kind.element) else 0):
                for path, part, offset in self.values(kind.element, skip if index == first else 0):
                    yield f"[{index}]{path}", part, index * self.size(kind.element) + offset
        else:
            for name, field in sorted(self.structures[kind.base].fields.items(), key=lambda each: each[1].offset):
                for path, part, offset in self.values(field.type, skip):
                    yield f".{name}{path}", part, field.offset + offset
                skip = max(0, skip - self.value_count(field.type))


def is_text(kind: DataType) -> bool:
    return kind.base == "char" and not kind.pointers and kind.count is not None
