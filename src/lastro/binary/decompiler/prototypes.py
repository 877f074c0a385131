"""The prototypes that need no inference: the user's signatures, common imports, and mangled names."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lastro.binary.data_types import Signature, parse_type
from lastro.binary.decompiler.abi import X87, Abi, Argument
from lastro.binary.demangling import mangled_signature
from lastro.core.errors import BadInputError

_LETTERS = {"i": "i32", "l": "i64", "p": "ptr", "f": "f32", "d": "f64", "%": "ptr", "&": "ptr", "v": "void"}
_CONVERSION = re.compile(r"%%|%([-+ #0']*[\d*]*(?:\.[\d*]*)?)(hh?|ll?|[qjzt]|I64)?([a-zA-Z\[])")


class Prototype(NamedTuple):
    """What is known of a function's arguments and result."""

    arguments: tuple[Argument, ...] = ()
    is_complete: bool = False
    """If not, a call may pass more, and the code before it must show what."""
    popped_bytes: int | None = None
    """What the callee removes from the stack, if that is known."""
    returns: str | None = None
    """A number type or `void`, if that is known."""
    format_kind: str = ""
    """`%` if the last argument is a format for printf, and `&` for scanf."""
    types: tuple[str, ...] = ()
    """Those of the arguments before a format's."""
    kept: frozenset[str] = frozenset()
    """Volatile registers that it never writes. A compiler that sees both sides relies on that."""


def _from_types(
    abi: Abi, types: list[str], convention: str | None, returns: str | None, *, is_complete: bool
) -> Prototype:
    arguments = abi.assign(types, convention)
    stack_bytes = sum(each.width_bytes for each in arguments if isinstance(each.place, int))
    callee_pops = abi.pointer_bytes == 4 and is_complete and convention not in (None, "cdecl")
    popped_bytes = stack_bytes if callee_pops else None if abi.callee_may_pop and not convention else 0
    return Prototype(tuple(arguments), is_complete, popped_bytes, returns, types=tuple(types))


def declared_prototype(abi: Abi, signature: Signature) -> Prototype:
    types = [each.number or "ptr" for each in signature.parameters.values()]
    returns = signature.returns.number or "void"
    return _from_types(abi, types, signature.convention, returns, is_complete=not signature.is_variadic)


@cache
def _library() -> dict[str, tuple[str, str, str]]:
    """The convention, result and parameters of each function in library.txt."""
    found: dict[str, tuple[str, str, str]] = {}
    convention = ""
    for first, *names in filter(None, map(str.split, Path(__file__).with_name("library.txt").read_text().splitlines())):
        if first.startswith("["):
            convention = first.strip("[]")
        elif first != "#":
            found |= dict.fromkeys(names, (convention, first[0], first[2:-1]))
    return found


def never_returns(name: str) -> bool:
    return name in _library() and _library()[name][1] == "!"


def import_prototype(abi: Abi, name: str) -> Prototype:
    if name not in _library():
        return _mangled_prototype(abi, name)
    convention, result, letters = _library()[name]
    returns = _LETTERS.get(result, "void")
    if letters == "x":
        return Prototype((Argument(X87, 8, True),), True, 0, returns)
    types = [_LETTERS[each] for each in letters.rstrip("*")]
    prototype = _from_types(abi, types, convention, returns, is_complete=not letters.endswith(("*", "%", "&")))
    return prototype._replace(format_kind=letters[-1] if letters.endswith(("%", "&")) else "")


def _mangled_prototype(abi: Abi, name: str) -> Prototype:
    """A mangled name hides a result's address, and in the Itanium ABI whether there is a `this`: so it is a least."""
    parts = mangled_signature(name)
    if parts is None or parts.parameters is None:
        return Prototype()
    spelled = [each for each in parts.parameters if each not in ("void", "...")]
    types = [_number_type(abi, each) for each in spelled]
    convention = (parts.calling_convention or "cdecl").strip("_ ")
    is_microsoft = name.startswith("?")
    if is_microsoft:
        has_this = re.match(r"(public|protected|private): (?!static)", parts.demangled) is not None
    else:
        has_this = "::" in parts.qualified_name and not re.match(r"_Z(St|N9__gnu_cxx)", name)
    returns = _number_type(abi, parts.return_type) if parts.return_type else "void"
    is_plain = None not in types and returns is not None and "..." not in parts.parameters
    if not is_microsoft and has_this:
        # Whether it is static is unknown, so only the count of each kind of register is of use.
        is_plain, has_this = False, abi.pointer_bytes == 8 and (parts.is_ctor_or_dtor or name.startswith("_ZNK"))
    known = ["ptr"] * has_this + [each or "ptr" for each in types]
    prototype = _from_types(
        abi,
        known,
        convention,
        returns if is_microsoft else None,
        is_complete=is_plain and (is_microsoft or returns is not None),
    )
    return prototype if is_plain or convention == "cdecl" else prototype._replace(popped_bytes=None)


def _number_type(abi: Abi, spelled: str) -> str | None:
    """None for a class that is passed by value."""
    if spelled.endswith(("*", "&", "*const")) or "*)" in spelled or spelled in ("long", "unsigned long"):
        return "ptr"
    if spelled.startswith("enum ") or spelled == "wchar_t":
        return "i32"
    try:
        kind = parse_type(spelled.replace("__int64", "long long"))
    except BadInputError:
        return None
    return kind.number or ("void" if kind.base == "void" else None)


def format_types(abi: Abi, text: str, kind: str) -> list[str]:
    """The types of the arguments that a format string asks for."""
    types = []
    for flags, size, letter in (each for each in _CONVERSION.findall(text) if each[2]):
        if kind == "&":
            types += ["ptr"] * ("*" not in flags)
            continue
        is_wide = size in ("z", "t") or (size == "l" and not abi.home_bytes) or letter in "spnS"
        integer = "i64" if size in ("ll", "q", "j", "I64") else "ptr" if is_wide else "i32"
        types += ["i32"] * flags.count("*") + ["f64" if letter in "aAeEfFgG" else integer] * (letter != "m")
    return types
