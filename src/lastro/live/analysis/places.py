"""Reads a place in memory as a user gives it: an address, or an expression that reads a number there."""

import ast

from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote
from lastro.live.profile.expressions import compile_expression, parse_expression
from lastro.live.session.session import Session

DEFAULT_TYPE = "i32"


def read_place(session: Session, text: str, kind: str | None) -> tuple[int, str]:
    """The address and the number type. `i32(base + 0x10)`, a value, a field or an element means where it is kept."""
    compile_expression(text)
    tree, memory = parse_expression(text)[1], session.memory
    if isinstance(tree, ast.Name) and tree.id in session.declared.addresses.keys() - session.declared.values.keys():
        text = text if tree.id in session.profile.values else f"address({tree.id!r})"
    memory.last_read = None
    value = session.evaluate(text)
    is_reading = isinstance(tree, ast.Name | ast.Attribute | ast.Subscript) or (
        isinstance(tree, ast.Call) and ast.unparse(tree.func) in memory.formats
    )
    if not (is_reading and memory.last_read and isinstance(value, int | float)):
        return session.address(text), match_name("type", kind or DEFAULT_TYPE, memory.formats)
    read_kind, address = memory.last_read
    if isinstance(tree, ast.Subscript) and isinstance(index := session.evaluate(ast.unparse(tree.slice)), int):
        index %= len(session.evaluate(ast.unparse(tree.value)))
        address += index * memory.formats[read_kind].size
    if str(memory.number(read_kind, address)) != str(value):
        raise BadInputError(f"{quote(text)} is computed, and not kept in one place; give an address, or a plain field")
    return address, match_name("type", kind or read_kind, memory.formats)
