"""Marks each slot as new, inherited, overridden or pure, by comparing a vtable with those that it extends.

Each vtable is a node in a graph whose parents are the tables of the direct bases for the same part of the object.
An optimiser drops the table of a base that is never instantiated, and a base from another file has none here.
Such a node is inferred from its children: it is as long as the shortest of them, and has the functions that two of
them share. A lone child shows less, so there the base gets the first slot and those up to the last imported one.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, zip_longest

from lastro.binary.rtti.hierarchy import PRIMARY, RawVtable, Subobject, SubobjectPosition, TypeRecord, known_polymorphic
from lastro.binary.rtti.image_search import ImageSearch
from lastro.binary.rtti.slot_targets import NULL, SlotResolver, SlotTarget
from lastro.binary.structure import Slot, SlotKind, Vtable

_Inheritable = tuple[int | str, ...]


@dataclass(eq=False)
class _Node:
    record: TypeRecord
    position: SubobjectPosition
    table: RawVtable | None = None
    functions: list[SlotTarget] = field(default_factory=list)
    """The slots' targets. For a dropped vtable, a guess from the children's."""
    parents: list["_Node"] = field(default_factory=list)
    children: list["_Node"] = field(default_factory=list)
    inheritable: list[_Inheritable] = field(default_factory=list)
    """For each slot, the functions that a child has if it does not override."""
    introducers: list[str] = field(default_factory=list)


def mark_slots(
    search: ImageSearch, records: list[TypeRecord], functions: SlotResolver, handlers: set[int | str]
) -> dict[TypeRecord, list[Vtable]]:
    """Returns each class's vtables. `records` has bases first, and `handlers` are the pure virtual call handlers."""
    graph = _Graph(search, records, functions)
    make_slot = cache(Slot)
    vtables: dict[TypeRecord, list[Vtable]] = defaultdict(list)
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
                owner = None if node.position == PRIMARY else graph.owner(record, node.table.offset)
                vtables[record].append(
                    Vtable(node.table.address, node.table.offset, slots, owner and owner.record.name)
                )
        vtables[record].sort(key=lambda each: each.offset)
    return vtables


class _Graph:
    def __init__(self, search: ImageSearch, records: list[TypeRecord], functions: SlotResolver) -> None:
        self._search = search
        self._polymorphic = known_polymorphic(records)
        self._by_position: dict[tuple[TypeRecord, SubobjectPosition], _Node] = {}
        self.nodes: dict[TypeRecord, list[_Node]] = defaultdict(list)
        for record in records:
            for table in record.tables:
                owner = self.owner(record, table.offset)
                position = owner.position if owner and table.offset else (None, table.offset)
                found = functions.in_table(table.address, table.words, is_primary=position == PRIMARY)
                self._add(_Node(record, position, table, found))
        for record in reversed(records):
            for node in self.nodes[record]:
                _fit_to_children(node)
                self._link(node)

    def _add(self, node: _Node) -> _Node:
        self.nodes[node.record].append(node)
        return self._by_position.setdefault((node.record, node.position), node)

    def owner(self, record: TypeRecord, offset: int) -> Subobject | None:
        """The outermost base at an offset that has a vtable pointer. An empty base may share the offset."""
        self._search.count_steps(len(record.subobjects))
        there = [each for each in record.subobjects if record.offset_of(each) == offset]
        polymorphic = [each for each in there if each.record in self._polymorphic]
        if polymorphic:
            return min(polymorphic, key=lambda each: each.within is not None)
        return min(there, key=lambda each: each.within is None, default=None)

    def _link(self, node: _Node) -> None:
        self._search.count_steps(len(node.record.subobjects))
        for base, position in self._parent_positions(node.record, node.position):
            self._search.count_steps(len(node.functions))
            parent = self._by_position.get((base, position)) or self._add(_Node(base, position))
            parent.children.append(node)
            node.parents.append(parent)

    def _parent_positions(
        self, record: TypeRecord, position: SubobjectPosition
    ) -> list[tuple[TypeRecord, SubobjectPosition]]:
        within, offset = position
        if within:
            sharers = [(edge.base, position) for edge in record.edges if within in edge.base.virtual_bases]
            return sharers or [(within, (None, offset))]
        containing = [
            edge
            for edge in record.edges
            if not edge.is_virtual
            and (
                edge.offset == offset
                or any(each.position == (None, offset - edge.offset) for each in edge.base.subobjects)
            )
        ]
        edge = max(containing, key=lambda each: (each.offset, each.base in self._polymorphic), default=None)
        if not edge or edge.base not in self._polymorphic:
            # In the Itanium ABI a virtual base with no data may share the class's own vtable.
            for base in record.virtual_bases:
                if record.virtual_offsets.get(base) == offset and (not edge or base in self._polymorphic):
                    return [(base, PRIMARY)]
        return [(edge.base, (None, offset - edge.offset))] if edge else []

    def functions_of_bases(self, record: TypeRecord) -> set[int | str]:
        nodes = [node for base in {each.record for each in record.subobjects} for node in self.nodes[base]]
        self._search.count_steps(sum(len(node.functions) for node in nodes))
        return {function.identity for node in nodes if node.table for function in node.functions}


def _fit_to_children(node: _Node) -> None:
    """Limits a vtable to the length of the shortest one that extends it, or infers it if it was dropped."""
    samples = [child.functions for child in node.children if child.functions]
    if not node.table:
        node.functions = samples[0] if len(samples) == 1 else [_shared(each) for each in zip(*samples, strict=False)]
    elif samples:
        del node.functions[min(map(len, samples)) :]


def _shared(functions: tuple[SlotTarget, ...]) -> SlotTarget:
    """What a base most likely has in a slot where its children have these."""
    counts = Counter(function.identity for function in functions if function != NULL)
    best = max(functions, key=lambda each: (bool(each.imported), counts[each.identity]))
    return best if best.imported or counts[best.identity] > 1 else NULL


def _inherit(node: _Node) -> None:
    """Sets a node's length and the class that introduced each slot. Its parents must have been processed first."""
    inherited = max((parent.introducers for parent in node.parents), key=len, default=[])
    if node.table:
        # Only a primary table can grow, so what follows a base's last slot in any other is unrelated data.
        if node.position != PRIMARY and any(parent.table for parent in node.parents):
            del node.functions[len(inherited) :]
        node.inheritable = [(function.identity,) for function in node.functions] if node.children else []
        count = len(node.functions)
    else:
        count = max(len(inherited), _inferred_length(node))
        node.inheritable = (_inheritable_from_parents(node) + [()] * count)[:count]
        for index, function in enumerate(node.functions[:count]):
            if function.imported or len(node.children) > 1:
                node.inheritable[index] = tuple({*node.inheritable[index], function.identity})
    node.introducers = inherited[:count] + [node.record.name] * (count - len(inherited))


def _inferred_length(node: _Node) -> int:
    if len(node.children) > 1 or node.children[0].position != PRIMARY:
        return len(node.functions)
    return 1 + max((index for index, each in enumerate(node.functions) if each.imported), default=0)


def _inheritable_from_parents(node: _Node) -> list[_Inheritable]:
    if len(node.parents) == 1:
        return node.parents[0].inheritable
    by_slot = zip_longest(*(parent.inheritable for parent in node.parents), fillvalue=())
    return [tuple(set(chain.from_iterable(choices))) for choices in by_slot]


def _kinds(node: _Node, graph: _Graph, handlers: set[int | str]) -> list[SlotKind]:
    inheritable = _inheritable_from_parents(node)
    # With virtual bases, a thunk may lead to a method that a base on another branch overrode.
    has_thunks = node.record.virtual_offsets and any(function.adjusts_to for function in node.functions)
    across = graph.functions_of_bases(node.record) if has_thunks else set()
    kinds: list[SlotKind] = []
    for index, function in enumerate(node.functions):
        identity = function.identity
        if identity in handlers:
            kinds.append("pure")
        elif index >= len(inheritable):
            kinds.append("new")
        elif (identity and identity in inheritable[index]) or function.adjusts_to in across:
            kinds.append("inherited")
        else:
            kinds.append("overridden")
    return kinds
