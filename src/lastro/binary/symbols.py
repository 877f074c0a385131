"""Symbol lookup in both directions: the name of an address, and the address of a name."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.data_types import DataType
from lastro.binary.demangling import demangled
from lastro.binary.labels import GENERATED_NAME, LABEL_CHARACTERS_MAX, Label
from lastro.core.errors import BadInputError
from lastro.core.names import nearest, quote

QUOTED_CHARACTERS_MAX = 60
DEMANGLED_NAME_CHARACTERS_MIN = 4
THUNK_CHAIN_MAX = 8
_SLOTS_POINTING_TO = """
SELECT classes.name AS class, vtables.address AS vtable, vtables.offset, vtables.base, number AS slot, kind, function
FROM slots JOIN vtables ON vtables.address = slots.vtable JOIN classes ON classes.address = vtables.class
WHERE function IN (SELECT value FROM json_each(?)) ORDER BY kind = 'inherited', classes.name, vtables.offset, number
"""
_VTABLE_AT = """
SELECT vtables.*, classes.name FROM vtables JOIN classes ON classes.address = vtables.class
WHERE vtables.address <= ? ORDER BY vtables.address DESC LIMIT 1
"""


class Symbols:
    """Looks up the function, vtable, string or name at an address."""

    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self.name = cache(self._name)

    def function_at(self, address: int) -> Row | None:
        query = "SELECT * FROM functions WHERE start <= ? ORDER BY start DESC LIMIT 1"
        row: Row | None = self._binary.code.execute(query, (address,)).fetchone()
        return row if row and address < row["end"] else None

    def vtable_at(self, address: int) -> Row | None:
        row: Row | None = self._binary.structure.execute(_VTABLE_AT, (address,)).fetchone()
        return (
            row if row and address < row["address"] + row["slot_count"] * self._binary.outline.pointer_bytes else None
        )

    def string_at(self, address: int) -> Row | None:
        query = "SELECT * FROM strings WHERE address <= ? ORDER BY address DESC LIMIT 1"
        row: Row | None = self._binary.code.execute(query, (address,)).fetchone()
        return row if row and address < row["address"] + row["size_bytes"] else None

    def thunks_to(self, function: int) -> list[int]:
        """The thunks that lead to a function, directly or through other thunks."""
        query = """
        WITH RECURSIVE ways(start) AS (
            SELECT ? UNION SELECT functions.start FROM functions, ways WHERE thunk_to = ways.start
        )
        SELECT start FROM ways WHERE start != ?"""
        return [row[0] for row in self._binary.code.execute(query, (function, function))]

    def final_target(self, address: int) -> int:
        """Where a chain of thunks ends: at a function, or at the slot of an import from another file."""
        for _ in range(THUNK_CHAIN_MAX):
            row = self._binary.code.execute("SELECT thunk_to FROM functions WHERE start = ?", (address,)).fetchone()
            if (onward := self.own_export(address) or (row and row[0])) is None:
                break
            address = onward
        return address

    def own_export(self, slot: int) -> int | None:
        """The function that a slot leads to, since an ELF library calls its own exports as it calls imports."""
        return self._own_exports.get(slot)

    @cached_property
    def _own_exports(self) -> dict[int, int]:
        image = self._binary.outline
        if image.format != "elf":
            return {}
        exported = {name: at for at, names in image.exports.items() if image.is_code(at) for name in names}
        return {slot: exported[name] for slot, name in image.imports.items() if name in exported}

    def ways_to(self, target: int) -> list[int]:
        """Every address through which code reaches a function or import: itself, its slots, and their thunks."""
        imports = self._binary.outline.imports
        slots = [
            slot for slot, name in imports.items() if name == imports.get(target) or self.own_export(slot) == target
        ]
        ends = dict.fromkeys([target, *slots])
        return [*ends, *(thunk for each in ends for thunk in self.thunks_to(each))]

    def slots_pointing_to(self, function: int) -> list[Row]:
        """Every slot that points to the function or to a thunk of it. Those that only inherit it come last."""
        return self._binary.structure.execute(
            _SLOTS_POINTING_TO, (str([function, *self.thunks_to(function)]),)
        ).fetchall()

    def is_virtual(self, function: int) -> bool:
        query = "SELECT 1 FROM slots WHERE function IN (SELECT value FROM json_each(?)) LIMIT 1"
        return bool(self._binary.structure.execute(query, (str([function, *self.thunks_to(function)]),)).fetchone())

    def known_name(self, address: int) -> str | None:
        """The user's label for an address, or else its name as an import or export."""
        image = self._binary.outline
        mangled = image.imports.get(address) or next(iter(image.exports.get(address, ())), None)
        return self.label(address).name or (mangled and demangled(mangled))

    def label(self, address: int) -> Label:
        return self._binary.labels.by_address.get(address) or Label()

    @cached_property
    def _extents(self) -> list[tuple[int, int]]:
        """The size and start of each label that has a size or a type, the smallest first."""
        labels = self._binary.labels.by_address.items()
        sizes = ((self._binary.types.size(each.type) if each.type else each.size, at) for at, each in labels)
        return sorted((size, at) for size, at in sizes if size)

    def variable_at(self, address: int) -> int | None:
        """The start of the smallest of the user's variables that contains the address.

        A name with no size or type covers only its own address, since the next byte may be another variable.
        """
        return next((start for size, start in self._extents if start <= address < start + size), None)

    def variable_extent(self, address: int) -> range:
        """The addresses of the variable that contains an address, or else only that address."""
        extents = (range(start, start + size) for size, start in self._extents)
        return next((each for each in extents if address in each), range(address, address + 1))

    def variable_name(self, start: int) -> str:
        return self.known_name(start) or data_name(start)

    def part_at(self, address: int) -> tuple[str, DataType | None, int] | None:
        """The innermost part of a variable at an address: its name, such as `players[3].hp`, its type and the rest."""
        if (start := self.variable_at(address)) is None:
            return None
        if kind := self.label(start).type:
            path, kind, rest = self._binary.types.locate(kind, address - start)
            return self.variable_name(start) + path, kind, rest
        return self.variable_name(start), None, address - start

    def function_name(self, function: Row) -> str:
        start, target = function["start"], function["thunk_to"]
        if name := self.known_name(start):
            return name
        if target is not None and (name := self.known_name(target)):
            return f"thunk to {name}"
        slot_row = self.slots_pointing_to(start)
        owners = [each for each in slot_row if each["kind"] != "inherited"] or slot_row[:1]
        if not owners:
            return f"function_{start:x}" if target is None else f"thunk to {target:#x}"
        return slot_name(owners[0]) + (f" (and {len(owners) - 1} more)" if len(owners) > 1 else "")

    def _name(self, address: int) -> str | None:
        if name := self.known_name(address):
            return name
        if part := self.part_at(address):
            return _with_offset(part[0], part[2])
        if function := self.function_at(address):
            start = function["start"]
            return (
                self.function_name(function)
                if address == start
                else _with_offset(self.name(start) or "", address - start)
            )
        if vtable := self.vtable_at(address):
            return _with_offset(vtable_name(vtable["name"], vtable["offset"]), address - vtable["address"])
        if class_row := self._binary.structure.execute(
            "SELECT name FROM classes WHERE address = ?", (address,)
        ).fetchone():
            return f"type record of {class_row[0]}"
        if string := self.string_at(address):
            return _with_offset(quoted(string["text"]), address - string["address"])
        return None


def data_name(address: int) -> str:
    """Keeps the `0x`, since bare digits that are copied from it could be read as decimal."""
    return f"data_{address:#x}"


def vtable_name(class_name: str, offset: int) -> str:
    return f"{class_name}::vftable{_offset_suffix(offset)}"


def slot_name(slot_row: Row) -> str:
    return f"{slot_row['class']}::slot_{slot_row['slot']}{_offset_suffix(slot_row['offset'])}"


def quoted(text: str) -> str:
    return '"' + (text if len(text) <= QUOTED_CHARACTERS_MAX else text[:QUOTED_CHARACTERS_MAX] + "...") + '"'


def _offset_suffix(offset: int) -> str:
    return f"_at_{offset}" if offset else ""


def _with_offset(name: str, offset: int) -> str:
    return f"{name}+{offset:#x}" if offset else name


def resolve(binary: Binary, text: str, *, is_end: bool = False) -> int:
    """Parses a number or a name, with an optional `+offset`, into an address in the image.

    With `is_end`, the address may be just past the end of a section.
    """
    head, plus, tail = text.strip().rpartition("+")
    if not (plus and head and re.fullmatch(r"\s*(0[xX][0-9a-fA-F]+|[0-9]+)", tail)):
        head, tail = text, "0"
    head, image = head.strip(), binary.outline
    offset = int(tail, 16 if "x" in tail.lower() else 10) if len(tail) < 32 else 2**64
    candidates = {each + offset for each in set(_addresses_named(binary, head)) or _numbers(head)}
    inside = sorted(each for each in candidates if image.section_at(each - is_end) or image.section_at(each))
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise BadInputError(f"{quote(text)} could be {' or '.join(map(hex, inside[:8]))}; give one of those")
    if not candidates:
        names = [*binary.labels.names.values(), *image.imports.values()]
        remedy = f"did you mean {near!r}?" if (near := nearest(head, names)) else "give a number such as 0x401000"
        raise BadInputError(f"{quote(head)} is neither an address nor a known name; {remedy}")
    if is_end and max(candidates) > image.sections[0].address and len(candidates) == 1:
        return min(candidates.pop(), image.sections[-1].end)
    shifted = [image.base + each for each in sorted(candidates) if image.base and image.section_at(image.base + each)]
    remedy = (
        f"if it is relative to the base, write {shifted[-1]:#x}" if shifted else "addresses are at the preferred base"
    )
    span = f"{image.sections[0].address:#x} to {image.sections[-1].end:#x}"
    raise BadInputError(f"{quote(text)} is in no section of the image, which spans {span}; {remedy}")


def _numbers(text: str) -> set[int]:
    """Bare digits are decimal in JSON and hexadecimal in a disassembler, so both are tried."""
    if not (found := re.fullmatch(r"(0x)?([0-9a-f]{1,20})(h)?", text.lower().replace("`", ""))):
        return set()
    prefix, digits, suffix = found.groups()
    may_be_decimal = digits.isdigit() and not (prefix or suffix or digits.startswith("0"))
    return {int(digits, 16), *([int(digits)] if may_be_decimal else [])}


def part_named(binary: Binary, name: str) -> tuple[int, DataType] | None:
    """The address and type of a typed variable, or of a part of one such as `players[3].hp`."""
    found = re.fullmatch(r"(.+?)((?:\[\w+\]|\.\w+)*)", name[: 4 * LABEL_CHARACTERS_MAX])
    for start, label in binary.labels.by_address.items():
        if found and label.type and found[1] == (label.name or data_name(start)):
            offset, kind = binary.types.follow(label.type, found[2])
            return start + offset, kind
    return None


def _addresses_named(binary: Binary, name: str) -> Iterator[int]:
    if labelled := [address for address, label in binary.labels.names.items() if label == name]:
        yield from labelled
    elif part := part_named(binary, name):
        yield part[0]
    elif (found := GENERATED_NAME.fullmatch(name)) and found["start"]:
        yield int(found["start"], 16)
    elif found:
        query = "SELECT vtables.* FROM vtables JOIN classes ON classes.address = class WHERE name = ? AND offset = ?"
        for vtable in binary.structure.execute(query, (found["class"], int(found["offset"] or 0))):
            slots = "SELECT function FROM slots WHERE vtable = ? AND number = ?"
            functions = binary.structure.execute(slots, (vtable["address"], int(found["slot"] or 0)))
            yield from (row[0] for row in functions) if found["slot"] else [vtable["address"]]
    elif name and not name[0].isdigit():
        yield from _imports_and_exports_named(binary, name)


def _imports_and_exports_named(binary: Binary, name: str) -> Iterator[int]:
    """Finds imports and exports by mangled or qualified name. Demangling is slow, so a substring test comes first."""
    image = binary.outline
    linked = [*image.imports.items(), *((address, each) for address, names in image.exports.items() for each in names)]
    for part in reversed(name.split("::")):
        plain = part.lstrip("~")
        linked = [each for each in linked if plain in each[1]]
    pattern = re.compile(rf"(?:^|[ *&]){re.escape(name)}(?:\(|$)")
    is_long_enough = len(name) >= DEMANGLED_NAME_CHARACTERS_MIN
    # One name may have several slots, and in an ELF library its own code too, which comes last and is the one meant.
    matches = {each: at for at, each in linked if each == name or (is_long_enough and pattern.search(demangled(each)))}
    return iter(matches.values())
