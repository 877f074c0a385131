"""Makes a copy of a layout in which Construct's own classes report their fields, and write back what they read.

The user's layout keeps working as it did. A class is known by its `_parse`, so a subclass that has its own is left
alone, and only the layouts inside it are adapted.
"""

from collections.abc import Callable
from typing import Any

import construct
from construct import Construct, Container, Renamed

from lastro.pipelines.layout import wrappers
from lastro.pipelines.layout.field_types import Numbers
from lastro.pipelines.layout.wrappers import Attempt, Tracked, Visit, copy_of

_CACHE = "_adapted"
_PLAIN_NUMBERS = construct.FormatField, construct.BytesInteger, construct.BitsInteger


def adapt(layout: Construct) -> Construct:
    if _CACHE not in vars(layout):
        # Set first, in case the layout refers to itself.
        vars(layout)[_CACHE] = layout
        adapted = _ADAPTERS.get(type(layout)._parse, _with_adapted_parts)(layout)
        vars(layout)[_CACHE] = vars(adapted)[_CACHE] = adapted
    return vars(layout)[_CACHE]


def _with_adapted_parts(layout: Construct) -> Construct:
    parts = {key: _adapted_part(value) for key, value in vars(layout).items() if key != _CACHE}
    return layout if all(part is vars(layout)[key] for key, part in parts.items()) else copy_of(layout, **parts)


def _adapted_part(value: Any) -> Any:
    if isinstance(value, Construct):
        return adapt(value)
    if type(value) in (list, tuple) and any(isinstance(each, Construct) for each in value):
        return type(value)(map(_adapted_part, value))
    if type(value) is dict and any(isinstance(each, Construct) for each in value.values()):
        return {key: _adapted_part(each) for key, each in value.items()}
    return value


def _unnamed(layout: Construct) -> Construct:
    while isinstance(layout, Renamed):
        layout = layout.subcon
    return layout


def _renamed(layout: Construct) -> Construct:
    """`"name" / layout * "docs"` is two of these, and one field."""
    if not layout.name:
        return _with_adapted_parts(layout)
    content = adapt(_unnamed(layout))
    tracked = Tracked(content, layout.name, layout.name)
    tracked.parsed = None if layout.parsed is content.parsed else layout.parsed
    return tracked


def _members(layout: Construct, label: str = "_{}") -> Construct:
    """A member with no name, such as padding, is labelled with its index."""
    members = [adapt(each) for each in layout.subcons]
    return _with_members(
        layout, [each if each.name else Tracked(each, label.format(n)) for n, each in enumerate(members)]
    )


def _with_members(layout: Construct, members: list[Construct]) -> Construct:
    return copy_of(layout, subcons=members, _subcons=Container((each.name, each) for each in members if each.name))


def _union(layout: Construct) -> Construct:
    adapted = _members(layout)
    first, *others = adapted.subcons
    return wrappers.Union(layout, _with_members(adapted, [copy_of(first, subcon=Visit(first.subcon)), *others]))


def _select(layout: Construct) -> Construct:
    return wrappers.Select(layout, copy_of(layout, subcons=[Attempt(adapt(each)) for each in layout.subcons]))


def _list(layout: Construct) -> Construct:
    """A list of plain numbers stays one field, as it may have millions."""
    if isinstance(layout.subcon, _PLAIN_NUMBERS):
        return layout
    item = Tracked(adapt(layout.subcon), None)
    return copy_of(layout, subcon=Attempt(item) if isinstance(layout, construct.GreedyRange) else item)


def _around_content(replacement: type[wrappers.Replacement]) -> Callable[[Construct], Construct]:
    def replace(layout: Construct) -> Construct:
        content = inner = adapt(_unnamed(layout.subcon) if replacement is wrappers.Padded else layout.subcon)
        while isinstance(inner, construct.Subconstruct) and not isinstance(inner, Tracked | wrappers.Replacement):
            inner = inner.subcon
        # An array's parts are placed from the start of its field, which must then not be the wrapper's.
        is_array = isinstance(inner, Numbers) and inner.has_parts and replacement not in _SAME_RANGE
        return replacement(layout, Tracked(content, "content") if is_array else content)

    return replace


def _tunnel(layout: Construct) -> Construct:
    is_compressed = isinstance(layout, construct.Compressed | construct.CompressedLZ4)
    return _around_content(wrappers.Compressed if is_compressed else wrappers.Transformed)(layout)


_SAME_RANGE = wrappers.Pointer, wrappers.Peek, wrappers.Lazy
_CLASSES: dict[type, Callable[[Construct], Construct]] = {
    Renamed: _renamed,
    Tracked: lambda layout: layout,
    construct.Struct: _members,
    construct.FocusedSeq: _members,
    construct.Sequence: lambda layout: _members(layout, "[{}]"),
    construct.Union: _union,
    construct.Select: _select,
    **dict.fromkeys((construct.Array, construct.GreedyRange, construct.RepeatUntil), _list),
    **dict.fromkeys((construct.FixedSized, construct.OffsettedEnd), _around_content(wrappers.Sized)),
    **dict.fromkeys((construct.NullTerminated, construct.NullStripped), _around_content(wrappers.Sized)),
    construct.ProcessXor: _around_content(wrappers.Sized),
    construct.Prefixed: _around_content(wrappers.Prefixed),
    **dict.fromkeys((construct.Padded, construct.Aligned), _around_content(wrappers.Padded)),
    **dict.fromkeys((construct.Transformed, construct.ProcessRotateLeft), _around_content(wrappers.Transformed)),
    construct.Tunnel: _tunnel,
    construct.Restreamed: _around_content(wrappers.Restreamed),
    construct.RestreamData: _around_content(wrappers.RestreamData),
    construct.Pointer: _around_content(wrappers.Pointer),
    construct.Peek: _around_content(wrappers.Peek),
    construct.Seek: lambda layout: wrappers.Seek(layout, construct.Pass),
    construct.RawCopy: lambda layout: wrappers.RawCopy(layout, _with_adapted_parts(layout)),
    type(construct.GreedyBytes): lambda layout: wrappers.Greedy(layout, layout),
    construct.Lazy: _around_content(wrappers.Lazy),
    construct.LazyStruct: lambda layout: adapt(construct.Struct(*layout.subcons)),
    construct.LazyArray: lambda layout: adapt(construct.Array(layout.count, layout.subcon)),
    construct.LazyBound: lambda layout: construct.LazyBound(lambda: adapt(layout.subconfunc())),
    # The file is in memory, and at its end `Rebuffered` would wait for ever.
    construct.Rebuffered: lambda layout: adapt(layout.subcon),
    construct.Compiled: lambda layout: adapt(layout.defersubcon),
}
_ADAPTERS = {vars(kind)["_parse"]: adapter for kind, adapter in _CLASSES.items()}
