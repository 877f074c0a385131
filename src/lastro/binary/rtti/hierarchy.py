"""The class hierarchy, for both ABIs: a graph of direct bases, and the subobjects that follow from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lastro.binary.rtti.image_search import ImageSearch

BASES_MAX = 1024
"""The most bases that one class may have, direct and indirect."""
LOOP_WARNING = "Some type records make a class its own base. The file is damaged or crafted; those links are left out."
COUNT_WARNING = (
    f"Some type records list bases that cannot be read, or more than {BASES_MAX:,}. "
    "The file is damaged or crafted; those bases are left out."
)

SubobjectPosition = tuple["TypeRecord | None", int]
"""A position that is valid in every derived class: the enclosing virtual base, if any, and the offset in that."""
PRIMARY: SubobjectPosition = (None, 0)


class DirectBase(NamedTuple):
    """An edge of the inheritance graph."""

    base: "TypeRecord"
    offset: int
    """The base's offset in the object. For a virtual base, the position at which the ABI stores that offset."""
    is_virtual: bool

    @property
    def position(self) -> SubobjectPosition:
        return (self.base, 0) if self.is_virtual else (None, self.offset)


class Subobject(NamedTuple):
    """A direct or indirect base in an object. `offset` is from the virtual base `within`, or else from the start."""

    record: "TypeRecord"
    within: "TypeRecord | None"
    offset: int

    @property
    def position(self) -> SubobjectPosition:
        return self.within, self.offset

    @property
    def is_virtual(self) -> bool:
        return self.record is self.within


@dataclass(eq=False)
class RawVtable:
    """A vtable as it was read, before its slots are resolved. `offset` is that of its pointer in the object."""

    address: int
    offset: int
    words: list[int]


@dataclass(eq=False, repr=False)
class TypeRecord:
    """One class's RTTI record, and what the analysis has found out about the class so far."""

    address: int
    mangled: str
    name: str = ""
    is_imported: bool = False
    """Whether this is a base whose type record is in another file."""
    edges: list[DirectBase] = field(default_factory=list)
    subobjects: list[Subobject] = field(default_factory=list)
    virtual_offsets: dict["TypeRecord", int] = field(default_factory=dict)
    tables: list[RawVtable] = field(default_factory=list)

    @property
    def virtual_bases(self) -> list["TypeRecord"]:
        return [each.record for each in self.subobjects if each.is_virtual]

    def offset_of(self, subobject: Subobject) -> int | None:
        start = 0 if subobject.within is None else self.virtual_offsets.get(subobject.within)
        return None if start is None else start + subobject.offset


def sort_bases_first(search: ImageSearch, records: list[TypeRecord]) -> list[TypeRecord]:
    """Sorts the records topologically, drops any edge that closes a cycle, and fills in `subobjects`."""
    done: dict[TypeRecord, None] = {}
    for first in records:
        path = {} if first in done else {first: iter(first.edges)}
        while path:
            record = next(reversed(path))
            edge = next(path[record], None)
            if edge is None:
                _finish(search, record, done)
                path.popitem()
            elif edge.base not in done and edge.base not in path:
                path[edge.base] = iter(edge.base.edges)
    return list(done)


def _finish(search: ImageSearch, record: TypeRecord, done: dict[TypeRecord, None]) -> None:
    subobjects: dict[Subobject, None] = {}
    edges = []
    for edge in record.edges:
        if edge.base not in done:
            search.warn(LOOP_WARNING)
            continue
        search.count_steps(1 + len(edge.base.subobjects))
        within, start = edge.position
        added = [Subobject(edge.base, within, start)]
        added += [
            each if each.within else Subobject(each.record, within, start + each.offset)
            for each in edge.base.subobjects
        ]
        if len(subobjects) + sum(each not in subobjects for each in added) > BASES_MAX:
            search.warn(COUNT_WARNING)
            break
        subobjects.update(dict.fromkeys(added))
        edges.append(edge)
    record.edges, record.subobjects = edges, list(subobjects)
    done[record] = None


def known_polymorphic(records: list[TypeRecord]) -> set[TypeRecord]:
    """The classes that certainly have virtual methods. Others may too, if the optimiser dropped their vtables."""
    known: set[TypeRecord] = set()
    for record in records:
        if record.tables or record.is_imported or any(edge.base in known for edge in record.edges):
            known.add(record)
    return known
