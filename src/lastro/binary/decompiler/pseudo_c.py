"""Turns the decompiler's text into the pseudo-C that users see, with names, types, strings and constants."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from lastro.binary.analysis import Binary
from lastro.binary.code.constants import constant_bytes, round_float
from lastro.binary.data_types import DataType, Signature
from lastro.binary.decompiler.abi import Abi, Argument
from lastro.binary.decompiler.fields import FieldRewriter
from lastro.binary.decompiler.operands import Operands
from lastro.binary.decompiler.rewriting import NOTE_MARK, Rewritten
from lastro.binary.decompiler.specification import register_name, register_offset
from lastro.binary.decompiler.values import (
    Address,
    Target,
    Text,
    Value,
    Variable,
    declaration,
    is_float,
    is_pointer,
    type_bytes,
)

_NOISE = re.compile(
    r"^ */\* WARNING: (Bad instruction|Control flow encountered bad|Globals starting with|Removing unreachable"
    r"|Type propagation|Restarted to delay|Heritage AFTER|Switch with 1 destination).*?\*/\n",
    re.MULTILINE | re.DOTALL,
)
_TYPE = re.compile(r"\b(int|uint|float|xunknown|unkbyte|unkint|unkuint|unkfloat)(\d+)\b")
_VARIABLE = r"(?P<wide>_?)(?P<prefix>[a-z]*)Ram(?P<variable>[0-9a-f]{8,16})(?:\._(?P<at>\d+)_(?P<size>\d+)_)?"
_TOKEN = re.compile(
    r"(?P<comment>/\*.*?\*/)|'(?:\\.[^']*|[^'])'"
    r"|\b(?:func_0x(?P<function>[0-9a-f]+)"
    r"|(?:code|joined|dup)_r0x(?P<label>[0-9a-f]+)"
    rf"|{_VARIABLE}"
    r"|(?<![.\w])(?P<number>0x[0-9a-f]+|[1-9]\d{5,})U?L{0,2}(?![.\w]))"
)
_MARKED = re.compile(r"\x01(\d+)\x02")


class Interface(NamedTuple):
    """What is known of the decompiled function itself."""

    name: str
    parameters: Sequence[Argument]
    signature: Signature | None
    convention: str | None
    class_name: str | None
    """The class whose method it is."""


class Formatter:
    """Formats one answer of the decompiler."""

    def __init__(
        self, binary: Binary, abi: Abi, operands: Operands, rewritten: Rewritten, notes: Sequence[str]
    ) -> None:
        self._binary, self._abi, self._operands, self._rewritten, self._notes = binary, abi, operands, rewritten, notes
        self._starts = sorted(rewritten.origins)
        self._literals: list[str] = []
        """Strings and comments. The text has marks in their place until the end, so that no rule rewrites them."""
        self._parameters: dict[str, Variable] = {}
        """Those that have a declared type."""

    def format(self, answer: dict[str, Any], interface: Interface) -> list[str]:
        text = _TYPE.sub(_type_name, _NOISE.sub("", answer["code"]))
        head, _, body = text.partition("\n{\n")
        warnings = re.findall(r"/\*.*?\*/", head, re.DOTALL)
        header, body = self._header(" ".join(head.rpartition("*/")[2].split()), _unwrapped(body), answer, interface)
        self._widest = {found["variable"] for found in re.finditer(_VARIABLE, body) if found["wide"]}
        if self._parameters or any(each.type for each in self._binary.labels.by_address.values()):
            body = FieldRewriter(self._binary.types, answer, self._lookup, self._array_at).rewrite(body)
        body = _TOKEN.sub(self._token, body).replace("halt_baddata();", "/* does not return */")
        body = re.sub(r",?( ?)(\x01\d+\x02)\x03\)", r") \2", _tidied(body))
        body = _MARKED.sub(lambda found: self._literals[int(found[1])], body.replace("\x03", ""))
        declarations = [line for _, line in sorted(self._operands.declarations.items())]
        remarks = [self._comment(" ".join(each.split())) for each in warnings]
        return [*declarations, *[""] * bool(declarations), *remarks, header, "{", *body.rstrip().split("\n")]

    def _header(self, head: str, body: str, answer: dict[str, Any], interface: Interface) -> tuple[str, str]:
        """The decompiler lists only the parameters that are used. Here they are all listed, as calls show them."""
        found = re.fullmatch(r"(.*?) ?(?:current )?func_\w+ ?\((.*)\)", head)
        returns, listed = found.groups() if found else ("void", "")
        types = {name: (kind + rest).strip() for kind, name, rest in re.findall(r"([^,]*?)(param_\d+)([^,]*)", listed)}
        storage = {name: (space, offset) for name, space, offset in answer["parameters"]}
        by_place = {self._place(space, offset): name for name, space, offset in answer["parameters"]}
        places = list(dict.fromkeys([*(each.place for each in interface.parameters), *by_place]))
        declared = list(interface.signature.parameters.items()) if interface.signature else []
        if (
            not declared
            and places[:1] in (["cx"], ["di"], [0])
            and (interface.class_name or interface.convention == "thiscall")
        ):
            declared = (
                [("this", DataType(interface.class_name or "", 1))]
                if interface.class_name in self._binary.types.structures
                else []
            )
            first_name = "this"
        else:
            first_name = "param_1"
        renamed, parameters, unlisted = {}, [], ""
        for number, place in enumerate(places):
            inferred = types.get(by_place.get(place, ""), "undefined")
            if interface.signature and number >= len(declared):
                renamed[by_place[place]] = name = self._input_name(place)
                unlisted += f"  {declaration(inferred, name)}; /* its value at the entry; not in the signature */\n"
                continue
            name, kind = (
                declared[number] if number < len(declared) else (f"param_{number + 1}" if number else first_name, None)
            )
            renamed[by_place.get(place, "")] = name
            parameters.append(f"{kind.base} {'*' * kind.pointers}{name}" if kind else declaration(inferred, name))
            is_same_size = kind and self._binary.types.size(kind) == type_bytes(inferred, self._abi.pointer_bytes)
            if kind and (is_same_size or (kind.pointers and not is_float(inferred)) or is_pointer(inferred)):
                self._parameters[name] = Variable(inferred, storage.get(by_place.get(place, "")), name, kind)
        body = re.sub(r"\bparam_\d+\b", lambda each: renamed.get(each[0], each[0]), body)
        if unlisted:
            head, gap, _ = body.partition("\n\n")
            body = unlisted + "\n" * (not gap or " = " in head or not head.endswith(";")) + body
        if signature := interface.signature:
            returns = f"{signature.returns.base} {'*' * signature.returns.pointers}".strip()
            parameters += ["..."] * signature.is_variadic
        name = f"__{interface.convention} {interface.name}" if interface.convention else interface.name
        return f"{declaration(returns, name)}({', '.join(parameters) or 'void'})", body

    def _place(self, space: str, offset: int) -> str | int:
        if space == "stack":
            return offset - self._abi.pointer_bytes
        return next((each for each in self._abi.registers if register_offset(self._abi, each) == offset), hex(offset))

    def _input_name(self, place: str | int) -> str:
        """The decompiler's own name for a value that a function reads but does not take."""
        if isinstance(place, int):
            return f"in_stack_{place + self._abi.pointer_bytes:08x}"
        return f"in_{register_name(self._abi, place) if place in self._abi.registers else place}"

    def _lookup(self, name: str) -> Value | None:
        """A parameter or a global, with its declared type if it has one."""
        if not (found := re.fullmatch(_VARIABLE, name)):
            return self._parameters.get(name)
        operands, image, prefix = self._operands, self._binary.image, found["prefix"]
        address = (number := int(found["variable"], 16)) - operands.shift
        if not operands.is_address(number):
            return None
        size = int(found["size"] or operands.width(address, is_widest=self._is_widest(found)))
        start = address + int(found["at"] or 0)
        seen = operands.type_of(start, "x" if found["at"] else prefix, size)
        if prefix.startswith("pa") and (array_bytes := operands.pointees.get((address, 0))):
            seen = f"undefined1 (*) [{array_bytes}]"
        if part := operands.symbols.part_at(start):
            is_whole = part[1] and part[1].number and part[0] == self._global(found)
            return Variable(seen, None if found["at"] else (number,), part[0], part[1]) if is_whole else None
        section = image.section_at(address)
        target = (image.pointer(address) or 0) if section and section.name.startswith(".got") else 0
        if target and (kind := operands.symbols.label(target).type) and (text := self._global(found)).startswith("&"):
            return Address(Target(text, kind, (number,), text[1:]), 0, seen)
        data = constant_bytes(image, start, size)
        return Text(name, is_float(seen), bits=int.from_bytes(data, "little") if data else None)

    def _array_at(self, number: int) -> tuple[str, DataType, int] | None:
        address, symbols = number - self._operands.shift, self._operands.symbols
        start = symbols.variable_at(address)
        if start is None or not (kind := symbols.label(start).type) or kind.count is None:
            return None
        self._operands.pointer(start)
        return symbols.variable_name(start), kind, address - start

    def _original(self, address: int) -> int:
        position = bisect_right(self._starts, address) - 1
        return self._rewritten.origins[self._starts[position]] if position >= 0 else address

    def _comment(self, text: str) -> str:
        return re.sub(r"0x([0-9a-f]{8,16})", lambda found: hex(self._original(int(found[1], 16))), text)

    def _literal(self, text: str) -> str:
        self._literals.append(text)
        return f"\x01{len(self._literals) - 1}\x02"

    def _token(self, found: re.Match[str]) -> str:
        operands = self._operands
        if found["comment"]:
            return self._literal(self._comment(found[0]))
        if found["function"]:
            return self._literal(operands.function(int(found["function"], 16) - operands.shift))
        if found["label"]:
            return f"{found[0].partition('_')[0].replace('code', 'label')}_{self._original(int(found['label'], 16)):x}"
        if found["variable"]:
            return self._variable(found)
        return self._number(found, int(found["number"], 0)) if found["number"] else found[0]

    def _is_widest(self, found: re.Match[str]) -> bool:
        return bool(found["wide"]) or found["variable"] not in self._widest

    def _global(self, found: re.Match[str]) -> str:
        address = int(found["variable"], 16) - self._operands.shift
        piece = (int(found["at"]), int(found["size"])) if found["at"] else None
        return self._operands.variable(address, found["prefix"], piece, is_widest=self._is_widest(found))

    def _variable(self, found: re.Match[str]) -> str:
        operands, address = self._operands, int(found["variable"], 16) - self._operands.shift
        if not operands.is_address(address + operands.shift):
            return f"memory_{address + operands.shift:#x}"
        text = self._global(found)
        is_scaled = found["prefix"].startswith("p") and found.string.startswith(("[", " + ", " - "), found.end())
        if text.startswith("&") and is_scaled and not found.string.endswith(")", 0, found.start()):
            return f"(({operands.type_of(address, found['prefix'], self._abi.pointer_bytes)}){text})"
        if text.startswith("*") and found.string[found.end() : found.end() + 1] == "[":
            return f"({text})"
        return self._literal(text) if '"' in text else text

    def _number(self, found: re.Match[str], number: int) -> str:
        if 0 <= number - NOTE_MARK < len(self._notes) and found.string[found.end() : found.end() + 1] == ")":
            return self._literal(f"/* {self._notes[number - NOTE_MARK].replace('*/', '* /')} */") + "\x03"
        before = found.string[max(0, found.start() - 2) : found.start()]
        is_mask = before in ("& ", "| ", "^ ")
        if self._operands.is_address(number) and (self._operands.shift or not is_mask):
            text = self._operands.pointer(address := number - self._operands.shift)
            part = self._operands.symbols.part_at(address)
            is_added = before == "+ " or (found.string.startswith((" + ", " - "), found.end()) and before[-1:] != ")")
            if is_added and part and part[1] and text.startswith("&"):
                return f"(u8 *){text}"
            return self._literal(text) if '"' in text else text
        is_negative = before.endswith("-")
        bits = -number % 2**32 if is_negative and number < 2**31 else number
        if not is_mask and before != "* " and (value := round_float(bits)):
            return f"{found[0]} {self._literal(f'/* {value} */')}"
        return found[0]


def _type_name(found: re.Match[str]) -> str:
    letter = {"int": "i", "uint": "u", "float": "f"}.get(found[1].removeprefix("unk"))
    return f"{letter}{8 * int(found[2])}" if letter else f"undefined{found[2]}"


def _unwrapped(body: str) -> str:
    """Joins the lines of each statement, since the decompiler broke them for names of other lengths."""
    lines: list[str] = []
    for line in body.split("\n"):
        last = lines[-1].rstrip() if lines else ""
        is_open = last.count("(") - last.count("'('") > last.count(")") - last.count("')'")
        if last and (is_open or not last.endswith((";", "{", "}", ":", "*/"))):
            glue = (
                ""
                if last.endswith(("(", ",", "*)"))
                or line.lstrip().startswith((")", ";", ","))
                or (
                    line.lstrip().startswith("(")
                    and last[-1].isalnum()
                    and not re.search(r"\b(if|while|return)$", last)
                )
                else " "
            )
            lines[-1] = last + glue + line.lstrip()
        else:
            lines.append(line.rstrip())
    return "\n".join(lines)


def _tidied(body: str) -> str:
    body = re.sub(r"(?<![\w)\]])\*&", "", body)
    return re.sub(r"\(char \*\)(\x01\d+\x02)(?!\()", r"\1", body)
