"""Reads a place in memory as a user gives it: an address, or an expression that reads a number there."""

import ast

from lastro.core.names import match_name
from lastro.live.profile.expressions import compile_expression, parse_expression
from lastro.live.session.session import Session

DEFAULT_TYPE = "i32"


def read_place(session: Session, text: str, kind: str | None) -> tuple[int, str]:
    """The address and the number type. `i32(base + 0x10)`, or a value that is defined so, means that address."""
    compile_expression(text)
    values, formats = session.declared.values | session.profile.values, session.memory.formats
    match parse_expression(text)[1]:
        case ast.Name(name) if isinstance(definition := values.get(name), str) and definition != text:
            # Evaluating it finds any circular definition.
            session.evaluate(name)
            return read_place(session, definition, kind)
        case ast.Name(name) if name in session.declared.addresses and name not in session.profile.constants:
            text = f"address({name!r})"
        case ast.Call(ast.Name(name), [address]) if name in formats:
            text, kind = ast.unparse(address), kind or name
    return session.address(text), match_name("type", kind or DEFAULT_TYPE, formats)
