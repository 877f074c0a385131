"""Marks each slot as new, inherited, overridden or pure, by comparing a vtable with those that it extends.

Each vtable is a node in a graph whose parents are the tables of the direct bases for the same part of the object.
An optimiser drops the table of a base that is never made on its own, and a base from another file has none here.
Such a node is inferred from its children: it is as long as the shortest of them, and holds the functions that two of
them share. A lone child shows less, so there the base gets the first slot and those up to the last imported one.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, zip_longest

from lastro.binary.rtti.functions import NULL, Function, Functions
from lastro.binary.rtti.hierarchy import PRIMARY, Part, Record, Subobject, Table, known_polymorphic
from lastro.binary.rtti.search import Search
from lastro.binary.structure import Slot, SlotKind, Vtable

_Offer = tuple[int | str, ...]


@dataclass(eq=False)
class _Node:
    record: Record
    part: Part
    table: Table | None = None
    functions: list[Function] = field(default_factory=list)
    """Without a table, a sample of what the children hold."""
    parents: list["_Node"] = field(default_factory=list)
    children: list["_Node"] = field(default_factory=list)
    offered: list[_Offer] = field(default_factory=list)
    """For each slot, the functions that a child has if it does not override."""
    introducers: list[str] = field(default_factory=list)


def mark_slots(
    search: Search, records: list[Record], functions: Functions, handlers: set[int | str]
) -> dict[Record, list[Vtable]]:
    """`records` has bases first, and `handlers` are what a pure slot holds."""
    graph = _Graph(search, records, functions)
    make_slot = cache(Slot)
    vtables: dict[Record, list[Vtable]] = defaultdict(list)
    for record in records:
        for node in graph.nodes[record]:
            _inherit(node)
            if node.table:
                slots = [
                    make_slot(function.address, kind, introducer, function.imported, function.adjusts_to)
                    for function, kind, introducer in zip(
                        node.functions, _kinds(node, graph, handlers), node.introducers, strict=True
                    )
                ]
                owner = None if node.part == PRIMARY else graph.owner(record, node.table.offset)
                vtables[record].append(
                    Vtable(node.table.address, node.table.offset, slots, owner and owner.record.name)
                )
        vtables[record].sort(key=lambda each: each.offset)
    return vtables


class _Graph:
    def __init__(self, search: Search, records: list[Record], functions: Functions) -> None:
        self._search = search
        self._polymorphic = known_polymorphic(records)
        self._by_part: dict[tuple[Record, Part], _Node] = {}
        self.nodes: dict[Record, list[_Node]] = defaultdict(list)
        for record in records:
            for table in record.tables:
                owner = self.owner(record, table.offset)
                part = owner.part if owner and table.offset else (None, table.offset)
                found = functions.in_table(table.address, table.words, is_primary=part == PRIMARY)
                self._add(_Node(record, part, table, found))
        for record in reversed(records):
            for node in self.nodes[record]:
                _fit_to_children(node)
                self._link(node)

    def _add(self, node: _Node) -> _Node:
        self.nodes[node.record].append(node)
        return self._by_part.setdefault((node.record, node.part), node)

    def owner(self, record: Record, offset: int) -> Subobject | None:
        """The outermost base at an offset that has a vtable pointer. An empty base may share the offset."""
        self._search.spend(len(record.subobjects))
        there = [each for each in record.subobjects if record.offset_of(each) == offset]
        surely = [each for each in there if each.record in self._polymorphic]
        if surely:
            return min(surely, key=lambda each: each.within is not None)
        return min(there, key=lambda each: each.within is None, default=None)

    def _link(self, node: _Node) -> None:
        self._search.spend(len(node.record.subobjects))
        for base, part in self._parent_parts(node.record, node.part):
            self._search.spend(len(node.functions))
            parent = self._by_part.get((base, part)) or self._add(_Node(base, part))
            parent.children.append(node)
            node.parents.append(parent)

    def _parent_parts(self, record: Record, part: Part) -> list[tuple[Record, Part]]:
        within, offset = part
        if within:
            sharers = [(edge.base, part) for edge in record.edges if within in edge.base.virtual_bases]
            return sharers or [(within, (None, offset))]
        holders = [
            edge
            for edge in record.edges
            if not edge.is_virtual
            and (
                edge.offset == offset or any(each.part == (None, offset - edge.offset) for each in edge.base.subobjects)
            )
        ]
        edge = max(holders, key=lambda each: (each.offset, each.base in self._polymorphic), default=None)
        if not edge or edge.base not in self._polymorphic:
            # In the Itanium ABI a virtual base with no data may share the class's own vtable.
            for base in record.virtual_bases:
                if record.virtual_offsets.get(base) == offset and (not edge or base in self._polymorphic):
                    return [(base, PRIMARY)]
        return [(edge.base, (None, offset - edge.offset))] if edge else []

    def functions_of_bases(self, record: Record) -> set[int | str]:
        nodes = [node for base in {each.record for each in record.subobjects} for node in self.nodes[base]]
        self._search.spend(sum(len(node.functions) for node in nodes))
        return {function.identity for node in nodes if node.table for function in node.functions}


def _fit_to_children(node: _Node) -> None:
    """No table is longer than one that extends it."""
    samples = [child.functions for child in node.children if child.functions]
    if not node.table:
        node.functions = samples[0] if len(samples) == 1 else [_shared(each) for each in zip(*samples, strict=False)]
    elif samples:
        del node.functions[min(map(len, samples)) :]


def _shared(functions: tuple[Function, ...]) -> Function:
    """What a base most likely has in a slot where its children have these."""
    counts = Counter(function.identity for function in functions if function != NULL)
    best = max(functions, key=lambda each: (bool(each.imported), counts[each.identity]))
    return best if best.imported or counts[best.identity] > 1 else NULL


def _inherit(node: _Node) -> None:
    """Settles a node's length and the origin of its slots, once its parents are settled."""
    inherited = max((parent.introducers for parent in node.parents), key=len, default=[])
    if node.table:
        # Only a primary table can grow, so what follows a base's last slot in any other is a neighbour.
        if node.part != PRIMARY and any(parent.table for parent in node.parents):
            del node.functions[len(inherited) :]
        node.offered = [(function.identity,) for function in node.functions] if node.children else []
        count = len(node.functions)
    else:
        count = max(len(inherited), _inferred_length(node))
        node.offered = (_offered_by_parents(node) + [()] * count)[:count]
        for index, function in enumerate(node.functions[:count]):
            if function.imported or len(node.children) > 1:
                node.offered[index] = tuple({*node.offered[index], function.identity})
    node.introducers = inherited[:count] + [node.record.name] * (count - len(inherited))


def _inferred_length(node: _Node) -> int:
    if len(node.children) > 1 or node.children[0].part != PRIMARY:
        return len(node.functions)
    return 1 + max((index for index, each in enumerate(node.functions) if each.imported), default=0)


def _offered_by_parents(node: _Node) -> list[_Offer]:
    if len(node.parents) == 1:
        return node.parents[0].offered
    by_slot = zip_longest(*(parent.offered for parent in node.parents), fillvalue=())
    return [tuple(set(chain.from_iterable(offers))) for offers in by_slot]


def _kinds(node: _Node, graph: _Graph, handlers: set[int | str]) -> list[SlotKind]:
    offered = _offered_by_parents(node)
    # With virtual bases, a thunk may lead to a method that a base on another branch overrode.
    has_thunks = node.record.virtual_offsets and any(function.adjusts_to for function in node.functions)
    across = graph.functions_of_bases(node.record) if has_thunks else set()
    kinds: list[SlotKind] = []
    for index, function in enumerate(node.functions):
        identity = function.identity
        if identity in handlers:
            kinds.append("pure")
        elif index >= len(offered):
            kinds.append("new")
        elif (identity and identity in offered[index]) or function.adjusts_to in across:
            kinds.append("inherited")
        else:
            kinds.append("overridden")
    return kinds
