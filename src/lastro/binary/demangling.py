"""Demangles the symbols of Visual C++ and of the Itanium ABI (GCC and Clang)."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from demangle import Signature

NAME_LENGTH_MAX = 4096
_TYPE_KEYWORD = re.compile(r"\b(?:class|struct|union|enum) ")


def demangled(name: str) -> str:
    """The readable name, or `name` itself if it is not mangled, is malformed, or is longer than `NAME_LENGTH_MAX`."""
    if not name.startswith(("?", ".?", "_Z", "__Z")):
        return name
    import demangle

    limits = demangle.Limits(max_depth=128, max_input=NAME_LENGTH_MAX, max_output=4 * NAME_LENGTH_MAX)
    return demangle.demangle(name, language=("msvc", "itanium"), limits=limits)


def class_name(mangled: str) -> str:
    """Demangles the name in a type record: `.?AVShape@geometry@@` and `N8geometry5ShapeE` give `geometry::Shape`."""
    if mangled.startswith("."):
        return _TYPE_KEYWORD.sub("", demangled(mangled)).removesuffix("`RTTI Type Descriptor Name'").rstrip()
    # GCC puts a star before the name of a type that is local to one source file.
    symbol = "_ZTS" + mangled.removeprefix("*")
    return mangled if (name := demangled(symbol)) == symbol else name.removeprefix("typeinfo name for ")


def mangled_signature(name: str) -> "Signature | None":
    """The parts of a mangled name, or None if it is not one."""
    if demangled(name) == name:
        return None
    import demangle

    try:
        return demangle.signature(name)
    except demangle.DemanglingError:
        return None


def qualified_name(name: str) -> str:
    """A symbol as code would spell it: `Stream::write`, without types."""
    return parts.qualified_name if (parts := mangled_signature(name)) else name
