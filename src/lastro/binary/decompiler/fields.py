"""Rewrites the decompiler's expressions for the types that the user has declared, and keeps what they mean.

The decompiler writes `(f32)x` both for a conversion and for the same bits under another type. Only its p-code tells
them apart, so a cast is removed only where `worker` has found the second kind and not the first.
"""

import math
import re
import struct
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from lastro.binary.code.constants import float_literal
from lastro.binary.data_types import NUMBER_BYTES, VOID, DataType, TypeLayout
from lastro.binary.decompiler.expressions import PRECEDENCE, Node, expressions
from lastro.binary.decompiler.values import (
    Address,
    Place,
    Target,
    Text,
    Value,
    Variable,
    declaration,
    enclosed,
    integer_literal,
    is_float,
    is_pointer,
    pointee,
    spelled,
    type_bytes,
)

_LOCAL = re.compile(r"^  (\w+ \**)(\w+)( \[\d+\])?;", re.MULTILINE)
_LOCAL_NAME = re.compile(r"[a-z]+(?P<suffix>Var\d+|Stack_(?P<depth>[0-9a-f]+))")
_NEEDS_SIGN = ("<", "<=", ">", ">=", ">>", "/", "%")
_FLOAT_FUNCTIONS = ("ABS", "SQRT", "ROUND", "FLOOR", "CEIL")


class FieldRewriter:
    """Rewrites one function's body."""

    def __init__(
        self,
        layout: TypeLayout,
        answer: Mapping[str, Any],
        lookup: Callable[[str], Value | None],
        array_at: Callable[[int], tuple[str, DataType, int] | None],
    ) -> None:
        """`lookup` knows parameters and globals. `array_at` gives an array's name and type, and the offset in it."""
        self._layout, self._width, self._lookup, self._array_at = layout, layout.pointer_bytes, cache(lookup), array_at
        self._reinterpreted = {tuple(each) for each in answer["reinterpreted"]}
        self._nans: list[list[int]] = answer["nans"]
        self._local_types: dict[str, str] = {}
        self._retyped: dict[str, Variable] = {}
        """The locals that hold a copy of a pointer or of a misread variable, and so take its declared type."""
        self._assignments = Counter[str]()
        self._line = ""

    def rewrite(self, body: str) -> str:
        head, gap, statements = body.partition("\n\n")
        if not gap or " = " in head:
            head, gap, statements = "", "", body
        self._local_types = {name: kind.strip() + array for kind, name, array in _LOCAL.findall(head)}
        self._assignments = Counter(re.findall(r"\b([a-z]+Var\d+)(?:\._\w+)? = ", statements))
        count = -1
        while count < len(self._retyped):  # A local may be used on an earlier line than the one that sets it.
            count, lines = len(self._retyped), [self._statement(each) for each in statements.split("\n")]
        for name, each in self._retyped.items():
            head = head.replace(
                declaration(each.seen, name) + ";", declaration(spelled(each.declared or VOID), each.name) + ";"
            )
        return head + gap + "\n".join(lines)

    def _statement(self, line: str) -> str:
        self._line, nodes = line, tuple(expressions(line))
        return self._joined(Node("", 0, len(line), nodes), [self._value(each) for each in nodes]).text

    def _value(self, node: Node) -> Value:
        source = self._line[node.start : node.end]
        if node.operator == "name":
            known = self._retyped.get(source) or self._lookup(source)
            return known or Text(source, is_float(self._local_types.get(source, "")))
        if node.operator == "number":
            digits = source if source in ("NAN", "INFINITY") else source.rstrip("UL")
            literal = int(digits, 0) if re.fullmatch(r"0x\w+|0|[1-9]\d*", digits) else float(digits)
            return Text(source, isinstance(literal, float), literal)
        values = [self._value(each) for each in node.operands]
        return self._special(node, values) or self._joined(node, values)

    def _special(self, node: Node, values: list[Value]) -> Value | None:
        """The value of an expression that is more than its operands' text. It may instead change `values`."""
        first, operator = values[0], node.operator
        if operator == "group" and not isinstance(first, Text):
            return first
        if operator == "unary -" and isinstance(first, Text) and first.literal is not None:
            return Text(f"-{first.text}", first.is_float, -first.literal)
        if operator == "unary &" and isinstance(first, Variable):
            return Text(first.pointer_text(), is_float=False)
        if operator == "unary *":
            return self._element(first, Text("0", literal=0))
        if operator == "index":
            return self._element(first, values[1])
        if operator == "cast":
            return self._cast(self._cast_type(node), values)
        if operator in ("+", "-"):
            return self._sum(node, first, values[1])
        if operator == "=":
            self._assign(node, values)
        elif operator in ("==", "!="):
            self._match_constant(values)
        return None

    def _joined(self, node: Node, values: Sequence[Value]) -> Text:
        text, position = "", node.start
        for number, (operand, value) in enumerate(zip(node.operands, values, strict=True)):
            text += self._line[position : operand.start] + self._operand(node, number, value)
            position = operand.end
        return Text(text + self._line[position : node.end], self._is_float(node, values))

    def _operand(self, parent: Node, number: int, value: Value) -> str:
        if isinstance(value, Text):
            return value.text
        operator, is_group = parent.operator, parent.operands[number].operator == "group"
        is_postfix = operator in ("index", "call", "member") and not number
        is_scaled = operator in ("+", "-", "unary *") or (operator == "index" and not number)
        if is_scaled and value.seen != "code *":
            value = self._address(value) or value
        if isinstance(value, Address):
            text = value.text(self._layout, is_exact=is_scaled)
            is_operand = PRECEDENCE.get(operator, len(PRECEDENCE)) > PRECEDENCE["="] and operator not in ("", "call")
            if value.is_sum(self._layout) and is_operand and parent.operands[number].operator not in ("+", "-"):
                return f"({text})"
        else:
            text = f"({value.seen})" * (value.has_other_sign and self._needs_sign(parent, value)) + value.text()
        # A statement such as `if` has its own parentheses.
        return f"({text})" if is_group and not operator else enclosed(text) if is_postfix else text

    def _needs_sign(self, parent: Node, variable: Variable) -> bool:
        size = self._bytes(variable.seen) or 0
        if parent.operator == "cast":
            return bool(is_float(kind := self._cast_type(parent))) or (self._bytes(kind) or 0) > size
        is_promoted = size < 4 and PRECEDENCE.get(parent.operator, 0) > PRECEDENCE["&&"]
        return is_promoted or parent.operator in (*_NEEDS_SIGN, "index")

    def _is_float(self, node: Node, values: Sequence[Value]) -> bool | None:
        kinds = [each.is_float if isinstance(each, Text) else is_float(each.seen) for each in values]
        if node.operator == "cast":
            return is_float(self._cast_type(node))
        if node.operator in ("index", "unary *"):
            return is_float(self._element_type(node.operands[0], values[0]))
        if node.operator == "call":
            return self._line[node.start : node.operands[0].end] in _FLOAT_FUNCTIONS or None
        if node.operator in ("group", "unary -", "+", "-", "*", "/"):
            return next((each for each in kinds if each is not None), None)
        return False if PRECEDENCE.get(node.operator, 0) > PRECEDENCE["="] or node.operator == "unary ~" else None

    def _element_type(self, node: Node, pointer: Value) -> str:
        if not isinstance(pointer, Text):
            return pointee(pointer.seen)
        kind = self._cast_type(node) if node.operator == "cast" else self._local_types.get(pointer.text, "")
        return pointee(kind) or kind.rpartition(" [")[0]

    def _cast_type(self, node: Node) -> str:
        return self._line[node.start + 1 : node.operands[0].start].rstrip()[:-1]

    def _bytes(self, kind: str) -> int | None:
        return type_bytes(kind, self._width)

    def _address(self, value: Value) -> Address | None:
        return value.as_address() if isinstance(value, Variable) else value if isinstance(value, Address) else None

    def _has_same_bits(self, access: str, place: Place | None) -> bool:
        return place is not None and (access, *place) in self._reinterpreted

    def _element(self, pointer: Value, index: Value) -> Variable | None:
        if isinstance(pointer, Text):
            return self._local_element(pointer.text, index)
        address = self._address(pointer)
        if not address or not (size := self._bytes(seen := pointee(address.seen))):
            return None
        target = address.target
        if isinstance(index, Text) and isinstance(index.literal, int):
            offset = address.offset + index.literal * size
            place = None if target.place is None else (*target.place, (target.origin + offset) % 256**self._width)
            part = None if "[" in seen else target.part(self._layout, offset, size)
            name, declared = part or ("", None)
            return Variable(seen, place, name, declared, address._replace(offset=offset))
        if address.offset or target.element_bytes(self._layout) != size or "[" in seen:
            return None
        name = f"{enclosed(target.pointer)}[{self._index(index)}]"
        return Variable(seen, target.place and (*target.place, None), name, target.declared)

    def _local_element(self, name: str, index: Value) -> Variable | None:
        """`worker` does not know locals by name, so the place is that of every access at the same offset."""
        seen = pointee(self._local_types.get(name, ""))
        if seen not in NUMBER_BYTES or not (isinstance(index, Text) and isinstance(index.literal, int)):
            return None
        place = (index.literal * NUMBER_BYTES[seen] % 256**self._width,)
        return Variable(seen, place, f"{name}[{index.text}]" if index.literal else f"*{name}", DataType(seen))

    def _index(self, value: Value) -> str:
        text = self._operand(Node("index", 0, 0, (Node("+", 0, 0),) * 2), 1, value)
        return re.sub(rf"^\([iu]{8 * self._width}\)", "", text)

    def _cast(self, kind: str, values: list[Value]) -> Value | None:
        operand = values[0]
        if isinstance(operand, Variable):
            differs = bool(is_float(kind)) != bool(is_float(operand.seen))
            if differs and self._bytes(kind) == self._bytes(operand.seen):
                if self._has_same_bits("read", operand.place):
                    # Any further cast is a conversion.
                    return operand._replace(seen=kind, place=None)
                return None
            if operand.is_declared_float and is_float(operand.seen) is None:
                values[0] = self._retype(operand, as_float=False)
                return None
        address = self._address(operand)
        if address and self._bytes(kind) == self._width and not is_float(kind):
            return address._replace(seen=kind, is_cast=True)
        return None

    def _sum(self, node: Node, left: Value, right: Value) -> Address | None:
        if not (isinstance(right, Text) and isinstance(number := right.literal, int)):
            return None
        if address := self._address(left):
            scale = self._bytes(pointee(address.seen)) if is_pointer(address.seen) else 1
            distance = number * (scale or 0) * (-1 if node.operator == "-" else 1)
            return address._replace(offset=address.offset + distance) if scale else None
        if node.operator == "-" or not (array := self._array_at(number)):
            return None
        name, kind, offset = array
        first, offset = divmod(offset, stride := self._layout.size(kind.element))
        index = node.operands[0]
        if stride > 1:
            factor = self._value(index.operands[1]) if index.operator == "*" else None
            if not isinstance(factor, Text) or factor.literal != stride:
                return None
            left = self._value(index.operands[0])
        name = f"{name}[{self._index(left)}{f' + {first}' if first else ''}]"
        return Address(Target(f"&{name}", kind.element, (), name, number - offset), offset, f"i{8 * self._width}")

    def _retype(self, variable: Variable, *, as_float: bool) -> Variable:
        """The same bytes, as a float or as an integer."""
        is_unknown = is_float(variable.seen) is None and not as_float and not variable.is_declared_float
        if is_unknown or is_float(variable.seen) == as_float:
            return variable
        return variable._replace(seen=f"{'if'[as_float]}{8 * (self._bytes(variable.seen) or 0)}")

    def _assign(self, node: Node, values: list[Value]) -> None:
        (left, right), source = values, node.operands[1]
        if isinstance(left, Text) and (local := _LOCAL_NAME.fullmatch(left.text)) and left.text in self._local_types:
            self._retype_local(local, right)
        if not isinstance(left, Variable) or self._match_constant(values):
            return
        size = self._bytes(left.seen)
        if isinstance(right, Variable) and self._bytes(right.seen) == size and (left.declared or right.declared):
            as_float = (left if left.declared else right).is_declared_float
            values[:] = self._retype(left, as_float=as_float), self._retype(right, as_float=as_float)
        elif isinstance(right, Address) and left.declared and left.declared.pointers:
            values[1] = right._replace(seen=spelled(left.declared), is_cast=False)
        elif isinstance(right, Text):
            values[:] = self._assigned(left, source, right)

    def _retype_local(self, local: re.Match[str], value: Value) -> None:
        """A local that is set in several places needs a place of its own, which only one on the stack has."""
        name, suffix = local[0], local["suffix"]
        seen, address = self._local_types[name], self._address(value)
        if not (local["depth"] or self._assignments[name] == 1):
            return
        if isinstance(value, Variable) and value.is_misread and value.place and value.seen == seen:
            letter = (value.declared and value.declared.number) or "x"
            place = ("stack", 256**self._width - int(local["depth"], 16)) if local["depth"] else value.place
            self._retyped[name] = Variable(seen, place, letter[0] + suffix, value.declared)
        elif address and not (address.offset or local["depth"] or is_float(seen)) and self._bytes(seen) == self._width:
            target = address.target
            if (kind := target.declared) and not kind.count and kind != VOID:
                pointer = kind._replace(pointers=kind.pointers + 1)
                self._retyped[name] = Variable(seen, target.place or None, "p" + suffix, pointer)

    def _assigned(self, left: Variable, source: Node, right: Text) -> tuple[Value, Value]:
        """Both sides, without a cast that only gives the right one the decompiler's type of the left."""
        if source.operator == "cast" and self._cast_type(source) == left.seen:
            inner = source.operands[0]
            inner = inner.operands[0] if inner.operator == "group" else inner
            value, was_float = self._value(inner), bool(is_float(left.seen))
            if left.declared and left.declared.pointers and is_pointer(left.seen):
                return left, right._replace(text=right.text.replace(left.seen, spelled(left.declared), 1))
            as_float = value.is_float if isinstance(value, Text) else is_float(value.seen)
            if as_float == (not was_float) and self._has_same_bits("write", left.place) and inner.operator != ",":
                return self._retype(left, as_float=not was_float), value
        if is_float(left.seen) is None and left.declared and right.is_float is not None:
            return self._retype(left, as_float=right.is_float), right
        return left, right

    def _match_constant(self, values: list[Value]) -> bool:
        """Gives a constant the declared type of the variable that it is stored in or compared with."""
        variable, constant = values
        if not (isinstance(variable, Variable) and variable.declared and isinstance(constant, Text)):
            return False
        size, as_float = self._bytes(variable.seen) or 0, variable.is_declared_float
        if bool(is_float(variable.seen)) == as_float or (data := self._constant_bytes(constant, size)) is None:
            return False
        if as_float and not (text := float_literal(data)).endswith(("nan", "inf")):
            values[:] = self._retype(variable, as_float=True), Text(text)
        elif not as_float:
            number = int.from_bytes(data, "little", signed=spelled(variable.declared)[0] == "i")
            values[:] = self._retype(variable, as_float=False), Text(integer_literal(number))
        return values[0] is not variable

    def _constant_bytes(self, constant: Text, size: int) -> bytes | None:
        number = constant.bits if constant.literal is None else constant.literal
        if isinstance(number, float) and math.isnan(number):
            # Every NaN is printed alike, so its bits are known only if the function has just one of that sign.
            is_negative = constant.text.startswith("-")
            found = [bits for bits, width in self._nans if width == size and bits >> (8 * size - 1) == is_negative]
            number = found[0] if len(found) == 1 else None
        if number is None or size not in (4, 8):
            return None
        if isinstance(number, int):
            return (number % (1 << 8 * size)).to_bytes(size, "little")
        try:
            return struct.pack("<f" if size == 4 else "<d", number)
        except OverflowError:
            return None
