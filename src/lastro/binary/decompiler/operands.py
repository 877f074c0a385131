"""Spells the addresses in the decompiler's text: as functions, variables, strings and the values of constants."""

import re
from collections import defaultdict
from typing import Any

from lastro.binary.analysis import Binary
from lastro.binary.code.constants import constant_bytes, float_literal, float_operand_bytes
from lastro.binary.data_types import is_text
from lastro.binary.decompiler.flow_graph import Graph
from lastro.binary.decompiler.rewriting import address_shift
from lastro.binary.demangling import qualified_name
from lastro.binary.symbols import Symbols, data_name, vtable_name

STRING_CHARACTERS_MAX = 400
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_SCALARS = {"i": "i{bits}", "u": "u{bits}", "f": "f{bits}", "b": "bool", "x": "undefined{size}"}


class Operands:
    """Turns addresses into text, and collects the declarations of the globals that it has named."""

    def __init__(self, binary: Binary, symbols: Symbols, graph: Graph, answer: dict[str, Any]) -> None:
        self._binary, self._image, self.symbols = binary, binary.image, symbols
        self.shift = address_shift(self._image)
        self.declarations: dict[int, str] = {}
        self._widths: defaultdict[int, list[int]] = defaultdict(list)
        for address, size in answer["widths"]:
            self._widths[address - self.shift].append(size)
        self.pointees = {(address - self.shift, depth): size for address, depth, size in answer["pointees"]}
        self._float_bytes: dict[int, int | None] = {}
        """For each address that the function refers to, the width of the floats that it reads there."""
        query = "SELECT source, target FROM refs WHERE source IN (SELECT value FROM json_each(?))"
        for source, target in binary.code.execute(query, (str([address for address, _ in graph]),)):
            self._float_bytes[target] = self._float_bytes.get(target) or float_operand_bytes(graph[source, 0].info)

    def function(self, address: int) -> str:
        image, label = self._image, self.symbols.label(address)
        if linked := image.imports.get(address) or next(iter(image.exports.get(address, ())), None):
            return label.name or qualified_name(linked)
        function = self.symbols.function_at(address)
        if label.name or not function or function["start"] != address:
            return label.name or f"function_{address:x}"
        if (target := self.symbols.final_target(address)) in image.imports:
            return self.function(target)
        name = re.sub(r" \(and \d+ more\)$", "", self.symbols.function_name(function))
        return f"function_{address:x}" if name.startswith("thunk to ") else name

    def is_address(self, number: int) -> bool:
        """A moved address is unmistakable. At a fixed base, a colour or a mask may have the value of one."""
        address, image = number - self.shift, self._image
        if self.shift or image.base >= 1 << 32:
            return image.base <= address <= image.sections[-1].end
        if image.is_code(address) and address not in self._float_bytes:
            return False
        return image.section_at(address) is not None

    def pointer(self, address: int) -> str:
        """An expression for an address."""
        symbols = self.symbols
        function = symbols.function_at(address)
        if function and function["start"] == address:
            return self.function(address)
        is_own = any(symbols.label(address)) or symbols.variable_at(address) is not None
        if not is_own and (text := self._string(address)):
            return text
        if not is_own and (vtable := symbols.vtable_at(address)) and vtable["address"] == address:
            return "&" + vtable_name(vtable["name"], vtable["offset"])
        if (start := symbols.variable_at(address)) is not None:
            self._declare_own(start)
            name, _, rest = symbols.part_at(address) or ("", None, 0)
            name = symbols.variable_name(start) if address == start else name
            return f"((u8 *)&{name} + {rest:#x})" if rest else f"&{name}"
        if any(symbols.label(address)):
            self._declare_own(address)
        return "&" + self._plain_name(address)

    def _string(self, address: int) -> str | None:
        row, section = self.symbols.string_at(address), self._image.section_at(address)
        if row is None or row["address"] != address:
            is_empty = (
                section and not section.is_writable and address in self._float_bytes and self._is_among_text(address)
            )
            return '""' if is_empty else None
        # A few letters in writable data are more likely the first numbers of a table.
        if section and section.is_writable and self._image.format == "elf":
            return None
        text = row["text"][:STRING_CHARACTERS_MAX]
        escaped = "".join(
            _ESCAPES.get(each) or (each if each.isprintable() else f"\\x{ord(each):02x}") for each in text
        )
        more = f" /* the start of {address:#x} */" if len(text) < len(row["text"]) else ""
        return ("L" if row["encoding"] == "utf-16" else "") + f'"{escaped}"{more}'

    def _is_among_text(self, address: int) -> bool:
        """Whether the address is the zero that ends another string, which a linker uses for the empty one."""
        return self._image.read(address, 1) == b"\0" and self.symbols.string_at(address - 1) is not None

    def _plain_name(self, address: int) -> str:
        image = self._image
        linked = image.imports.get(address) or next(iter(image.exports.get(address, ())), None)
        return self.symbols.label(address).name or (qualified_name(linked) if linked else data_name(address))

    def width(self, address: int, *, is_widest: bool) -> int:
        return (self._widths[address] or [self._image.pointer_bytes])[-is_widest]

    def variable(self, address: int, prefix: str, piece: tuple[int, int] | None, *, is_widest: bool) -> str:
        """An expression for what is at an address. `prefix` is the decompiler's, such as `pi` for an int's pointer."""
        widths, size = self._widths[address], self.width(address, is_widest=is_widest)
        if piece:
            address, size, prefix = address + piece[0], piece[1], "x"
        if value := self._constant(address, size, prefix):
            return value
        kind = self.type_of(address, prefix, size)
        if (part := self.symbols.part_at(address)) and (start := self.symbols.variable_at(address)) is not None:
            self._declare_own(start)
            name, declared, rest = part
            is_whole = declared and not rest and self._binary.types.size(declared) == size and not is_text(declared)
            return name if is_whole else f"*({kind} *){self.pointer(address)}"
        name = self._plain_name(address)
        if address in self.declarations and not self.declarations[address].startswith(kind) and len(widths) > 1:
            return f"*({kind} *)&{name}"
        self.declarations.setdefault(
            address, f"{kind} {name};{self._remarks(address, kind, size)}".replace("* ", "*", 1)
        )
        return name

    def _constant(self, address: int, size: int, prefix: str) -> str | None:
        image, section = self._image, self._image.section_at(address)
        if section and size == image.pointer_bytes and (section.name.startswith(".got") or image.format == "pe"):
            if address in image.imports:
                is_function = prefix == "pc" or self.symbols.thunks_to(address)
                return "&" * (not is_function) + self._plain_name(address)
            if image.format == "elf" and image.section_at(target := image.pointer(address) or 0):
                return self.pointer(target)
        if any(self.symbols.label(address)) or self.symbols.variable_at(address) is not None:
            return None
        if (data := constant_bytes(image, address, size)) is None:
            return None
        if size in (4, 8) and (prefix == "f" or (prefix == "x" and self._float_bytes.get(address) == size)):
            return f"({text})" if (text := float_literal(data)).startswith("-") else text
        number = int.from_bytes(data, "little")
        if size == image.pointer_bytes and prefix.startswith("p") and image.section_at(number):
            return None if prefix == "pc" else self.pointer(number)
        return str(number) if number < 10 else hex(number)

    def type_of(self, address: int, prefix: str, size: int) -> str:
        stars, letter = len(prefix) - len(prefix.lstrip("p")), prefix.lstrip("p")
        if stars:
            size = self.pointees.get((address, stars - 1), 0)
            if letter == "c" and not size:
                return "void " + "*" * stars
        elif letter == "x" and self._float_bytes.get(address) == size:
            letter = "f"
        base = "char" if letter == "c" else _SCALARS.get(letter, _SCALARS["x"]).format(bits=8 * size, size=size)
        return (base if size else "void") + " " * bool(stars) + "*" * stars

    def _remarks(self, address: int, kind: str, size: int) -> str:
        data = self._image.read(address, size)
        remarks = [hex(address)] if self.symbols.label(address).name else []
        if any(data) and len(data) == size <= 8 and not kind.endswith("*"):
            number = int.from_bytes(data, "little", signed=kind[0] == "i")
            remarks.append(f"at first {float_literal(data) if kind in ('f32', 'f64') else number}")
        return _comment([*remarks, self.symbols.label(address).comment])

    def _declare_own(self, address: int) -> None:
        label, name = self.symbols.label(address), self.symbols.variable_name(address)
        kind = label.type
        if kind:
            text = f"{kind.base} {'*' * kind.pointers}{name}" + (f"[{kind.count}]" if kind.count else "")
        else:
            text = f"undefined1 {name}[{label.size or ''}]"
        self.declarations.setdefault(address, f"{text};{_comment([hex(address), label.comment])}")


def _comment(remarks: list[str | None]) -> str:
    text = "; ".join(" ".join(each.split()) for each in remarks if each)
    return f"  // {text}" if text else ""
