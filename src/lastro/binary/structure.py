"""The data model of the analysis: classes, bases, vtables and slots, and the kinds of cross-reference."""

from dataclasses import dataclass, field
from typing import Literal

SlotKind = Literal["new", "inherited", "overridden", "pure"]
Access = Literal["read", "write", "read_write", "address", "call", "jump", "pointer"]
"""`address` takes the address without following it, and `pointer` is one that lies in data."""
Form = Literal["absolute", "indexed", "relative", "immediate", "branch", "register", "data"]
"""`relative` is to the instruction pointer. `register` calls an import whose address was loaded earlier."""


@dataclass(frozen=True)
class Base:
    """A direct or indirect base of a class."""

    name: str
    offset: int | None
    """The offset in a complete object of the derived class, or None if the file does not show it."""
    is_virtual: bool
    is_direct: bool


@dataclass(frozen=True)
class Slot:
    """One entry of a vtable."""

    address: int
    """The function's address. It is 0 if the loader fills the slot from another file; `imported` then names it."""
    kind: SlotKind
    introduced_by: str | None = None
    """The class highest in the hierarchy that is known to have the slot."""
    imported: str | None = None
    """The mangled name of a function in another file, which the slot points to directly or through a stub."""
    adjusts_to: int | None = None
    """The method itself, if `address` is an adjustor thunk, which only changes `this` and jumps there."""


@dataclass(frozen=True)
class Vtable:
    """A virtual function table."""

    address: int
    """The address of its first slot, which is where an object's vtable pointer points."""
    offset: int
    """The offset of that pointer in the object."""
    slots: list[Slot]
    base: str | None = None
    """The base class that it is for, or None for the class's primary vtable."""


@dataclass(frozen=True)
class Class:
    """A C++ class, as its RTTI describes it."""

    name: str
    mangled: str
    address: int
    """The address of its type record. This identifies the class, since two local classes may have the same name."""
    bases: list[Base] = field(default_factory=list)
    """Direct and indirect, depth first."""
    vtables: list[Vtable] = field(default_factory=list)
    """Sorted by offset. An abstract or unused class may have none."""
