"""Reads an imported function's parameters and calling convention from its mangled name."""

import re
from functools import lru_cache
from typing import NamedTuple

from lastro.binary.demangling import demangled

_VISUAL_CPP = re.compile(
    r"(?P<access>(?:public|protected|private): )?(?P<storage>static |virtual )?(?P<result>[^(]*?) ?"
    r"__(?P<convention>thiscall|cdecl|stdcall) .*"
)
_QUALIFIERS = re.compile(r"\b(?:const|volatile|__ptr64|__restrict)\b")
_BYTE_POINTER = re.compile(r"(?:(?:unsigned |signed )?char|void|(?:enum )?std::byte) ?\*(?: ?const)?")
_BY_VALUE = re.compile(r"(?:class|struct|union) ")
_WHOLE_NUMBER = re.compile(r"(?:unsigned )?(?:short|int|long|__int64|long long)")
_SIZES = {"char": 1, "bool": 1, "short": 2, "wchar_t": 2, "__int64": 8, "double": 8}


class Parameter(NamedTuple):
    """A parameter, or a result, by its type as C++ spells it."""

    spelling: str

    @property
    def is_pointer(self) -> bool:
        bare = _QUALIFIERS.sub("", self.spelling).rstrip()
        return bare.endswith(("*", "&", ")", "]"))

    @property
    def is_writable_bytes(self) -> bool:
        return bool(_BYTE_POINTER.fullmatch(self.spelling))

    @property
    def is_object(self) -> bool:
        """Whether it is a class passed by value, whose size the name does not give."""
        return not self.is_pointer and bool(_BY_VALUE.match(self.spelling))

    @property
    def size(self) -> int:
        """In a 32-bit program."""
        return 4 if self.is_pointer else _SIZES.get(self.spelling.rpartition(" ")[2], 4)


class Signature(NamedTuple):
    """What a mangled name says about how a function is called."""

    parameters: tuple[Parameter, ...]
    result: Parameter | None
    """None in the Itanium ABI, whose names leave it out."""
    convention: str
    has_this: bool
    is_constructor: bool

    @property
    def may_return_size(self) -> bool:
        return self.result is None or bool(_WHOLE_NUMBER.fullmatch(self.result.spelling))

    @property
    def popped_bytes(self) -> int | None:
        """What the function removes from the stack of a 32-bit caller, if that is known."""
        if self.convention == "cdecl":
            return 0
        returns_object = bool(self.result and self.result.is_object)
        if any(each.is_object for each in self.parameters) or (returns_object and not self.has_this):
            return None
        hidden = returns_object + (self.has_this and self.convention == "stdcall")
        return 4 * hidden + sum(max(4, each.size) for each in self.parameters)


@lru_cache(maxsize=4096)
def read_signature(name: str) -> Signature | None:
    """None for a C name, which says nothing, and for a name that is not a function's."""
    head, parameters = _split_parameters(demangled(name))
    if not head:
        return None
    if name.startswith("_Z"):
        is_constructor = bool(re.match(r"_ZN.*C[12]E", name))
        return Signature(parameters, None, "cdecl", name.startswith("_ZN"), is_constructor)
    if not (match := _VISUAL_CPP.fullmatch(head)):
        return None
    has_this = bool(match["access"]) and match["storage"] != "static "
    return Signature(parameters, Parameter(match["result"]), match["convention"], has_this, name.startswith("??0"))


def _split_parameters(text: str) -> tuple[str, tuple[Parameter, ...]]:
    """Splits off the last parentheses, and splits those at the commas outside any brackets."""
    end = text.rfind(")")
    depth, spellings = 0, list[str]()
    for index in range(end - 1, -1, -1):
        character = text[index]
        if not depth and character in ",(":
            spellings.insert(0, text[index + 1 : end].strip())
            end = index
            if character == "(":
                return text[:index], tuple(Parameter(each) for each in spellings if each not in ("", "void"))
        depth += (character in ")>") - (character in "(<")
    return "", ()
