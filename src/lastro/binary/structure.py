"""What the analyses find."""

from dataclasses import dataclass, field
from typing import Literal

SlotKind = Literal["new", "inherited", "overridden", "pure"]
Access = Literal["read", "write", "read_write", "address", "call", "jump", "pointer"]
"""`address` takes the address without following it, and `pointer` is one that lies in data."""
Form = Literal["absolute", "indexed", "relative", "immediate", "branch", "data"]
"""`relative` is to the instruction pointer."""


@dataclass(frozen=True)
class Base:
    name: str
    offset: int | None
    """In a complete object of the derived class, if the file tells."""
    is_virtual: bool
    is_direct: bool


@dataclass(frozen=True)
class Slot:
    address: int
    """Of the function. 0 where the loader fills it from another file, and `imported` names it."""
    kind: SlotKind
    introduced_by: str | None = None
    """The most basic class that is known to have the slot."""
    imported: str | None = None
    """The mangled name of a function in another file, which the slot holds or its stub jumps to."""
    adjusts_to: int | None = None
    """The method itself, where `address` is a thunk that only moves `this` and jumps there."""


@dataclass(frozen=True)
class Vtable:
    address: int
    """Of its first slot, which is what an object points to."""
    offset: int
    """Of that pointer in the object."""
    slots: list[Slot]
    base: str | None = None
    """The base whose part of the object it serves, if it is not the class's first."""


@dataclass(frozen=True)
class Class:
    name: str
    mangled: str
    address: int
    """Of its type record. This is its identity, since two local classes may have one name."""
    bases: list[Base] = field(default_factory=list)
    """Direct and indirect, depth first."""
    vtables: list[Vtable] = field(default_factory=list)
    """By offset. An abstract or unused class may have none."""
