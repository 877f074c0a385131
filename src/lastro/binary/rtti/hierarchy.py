"""Classes as both ABIs describe them: a graph of direct bases, and the parts of an object that follow from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lastro.binary.rtti.search import Search

BASES_MAX = 1024
"""Of one class, direct and indirect."""
LOOP_WARNING = "Some type records make a class its own base. The file is damaged or crafted; those links are left out."
COUNT_WARNING = (
    f"Some type records list bases that cannot be read, or more than {BASES_MAX:,}. "
    "The file is damaged or crafted; those bases are left out."
)

Part = tuple["Record | None", int]
"""A place in an object that holds for every derived class: the virtual base it is in, if any, and the offset there."""
PRIMARY: Part = (None, 0)


class Edge(NamedTuple):
    base: "Record"
    offset: int
    """For a virtual base, where the ABI keeps the offset."""
    is_virtual: bool

    @property
    def part(self) -> Part:
        return (self.base, 0) if self.is_virtual else (None, self.offset)


class Subobject(NamedTuple):
    record: "Record"
    within: "Record | None"
    offset: int

    @property
    def part(self) -> Part:
        return self.within, self.offset

    @property
    def is_virtual(self) -> bool:
        return self.record is self.within


@dataclass(eq=False)
class Table:
    address: int
    offset: int
    words: list[int]


@dataclass(eq=False, repr=False)
class Record:
    address: int
    mangled: str
    name: str = ""
    is_imported: bool = False
    """A base whose type record is in another file."""
    edges: list[Edge] = field(default_factory=list)
    subobjects: list[Subobject] = field(default_factory=list)
    virtual_offsets: dict["Record", int] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)

    @property
    def virtual_bases(self) -> list["Record"]:
        return [each.record for each in self.subobjects if each.is_virtual]

    def offset_of(self, subobject: Subobject) -> int | None:
        start = 0 if subobject.within is None else self.virtual_offsets.get(subobject.within)
        return None if start is None else start + subobject.offset


def bases_first(search: Search, records: list[Record]) -> list[Record]:
    """Orders the records and their bases, drops any link that closes a loop, and fills in `subobjects`."""
    done: dict[Record, None] = {}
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


def _finish(search: Search, record: Record, done: dict[Record, None]) -> None:
    subobjects: dict[Subobject, None] = {}
    edges = []
    for edge in record.edges:
        if edge.base not in done:
            search.warn(LOOP_WARNING)
            continue
        search.spend(1 + len(edge.base.subobjects))
        within, start = edge.part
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


def known_polymorphic(records: list[Record]) -> set[Record]:
    """A class without a vtable may be plain or may have lost it to the optimiser. These are surely not plain."""
    known: set[Record] = set()
    for record in records:
        if record.tables or record.is_imported or any(edge.base in known for edge in record.edges):
            known.add(record)
    return known
