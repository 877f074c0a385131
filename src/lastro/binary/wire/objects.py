"""Builds a message's in-memory form: the object, followed by whatever its members point to."""

from collections import defaultdict
from collections.abc import Sequence

from lastro.binary.wire.encoding import Values, pack_number, refuse_unknowns, sent_fields
from lastro.binary.wire.layouts import SIZES, Field, Message
from lastro.core.errors import BadInputError, KeyPath

ALIGNMENT = 16
Path = tuple[int, ...]
"""The pointers that lead to a block of memory. The object's own is empty."""


def build_object(message: Message, values: Values, address: int, pointer_bytes: int, slide: int = 0) -> bytes:
    """The bytes to put at `address`. `slide` is how far the program was loaded from its preferred base.

    Members that are not sent are left as zeros, but for the layout's `initial` ones, which `values` may also name.
    """
    refuse_unknowns([*message.unknowns, *(field for field in message.initial if field.type == "unknown")])
    if not message.vtables:
        raise BadInputError("the layout has no vtable; recover it from the executable with `lastro binary messages`")
    builder = _Builder(message.object_size)
    for vtable in [*message.vtables, *message.vbtables]:
        builder.put((), vtable.offset, (vtable.address + slide).to_bytes(pointer_bytes, "little"), ("vtables",))
    builder.fill(_members(message, values), values, (), 0, ())
    return builder.link(address, pointer_bytes)


def _members(message: Message, values: Values) -> list[Field]:
    """The fields that stand for members. The program's own import writes a header from the initial ones."""
    for field in (part for each in message.fields for part in (each, *each.element) if part.type == "imported"):
        if field.member is not None:
            problem = f"is written by {field.function}, so its form in memory is not known"
            raise BadInputError(f"{problem}; describe its members in the layout file", (field.name,))
        if field.name in values:
            problem = f"is written by {field.function} from the object; leave it out, and set its `initial` members"
            raise BadInputError(problem, (field.name,))
    return [*message.initial, *(field for field in message.fields if field.type != "imported")]


class _Builder:
    def __init__(self, object_size: int | None) -> None:
        self.object_size = object_size
        self.blocks: dict[Path, dict[int, int]] = defaultdict(dict)
        self.links: dict[tuple[Path, int], tuple[Path, int]] = {}
        """Maps the position of each pointer to the position of its target."""

    def put(self, path: Path, offset: int, data: bytes, place: KeyPath) -> None:
        if not path and (offset < 0 or offset + len(data) > (self.object_size or offset + len(data))):
            raise BadInputError("does not fit in the object; shorten it, or fix its member offset", place)
        for index, byte in enumerate(data, offset):
            if self.blocks[path].setdefault(index, byte) != byte:
                raise BadInputError(f"overlaps another member at {index:#x}; shorten the list or text there", place)

    def fill(
        self,
        fields: Sequence[Field],
        values: Values,
        within: Path,
        start: int,
        place: KeyPath,
        index: int = 0,
        stride: int = 0,
    ) -> None:
        """`index` and `stride` are an element's."""
        counts = {field.count for field in fields}
        for field, value in sent_fields(fields, values, place):
            here = (*place, field.name)
            if field.member is None:
                if field.value is None and field.name not in counts and not field.measures:
                    raise BadInputError("has no member offset; give one in the layout file", here)
                continue
            path, offset = self._follow(field, within, start + index * (field.own_stride or stride))
            if field.type == "list":
                self._fill_list(field, value, path, offset, here)
            elif field.type in SIZES:
                self.put(path, offset, pack_number(field, value, here)[: field.member_size], here)
            else:
                self.put(path, offset, value + bytes((field.stride or 1) * (field.type == "text")), here)

    def _follow(self, field: Field, path: Path, start: int) -> tuple[Path, int]:
        for pointer in field.pointers:
            self.links[path, start + pointer] = (*path, start + pointer), 0
            path, start = (*path, start + pointer), 0
        return path, start + (field.member or 0)

    def _fill_list(self, field: Field, items: list[Values], path: Path, offset: int, place: KeyPath) -> None:
        if field.stride is None:
            raise BadInputError("has no stride; give the size of an element in the layout file", place)
        for index, item in enumerate(items):
            self.fill(field.element, item, path, offset, (*place, index), index, field.stride)
        if field.length:
            self.fill([field.length], {field.length.name: len(items)}, (), 0, place)
        if field.end_member is not None:
            self.links[path[:-1], field.end_member] = path, len(items) * field.stride

    def link(self, address: int, pointer_bytes: int) -> bytes:
        for (path, offset), (target, _) in self.links.items():
            self.put(path, offset, bytes(pointer_bytes), ("pointers",))
            self.blocks.setdefault(target, {})
        starts, end = {}, 0
        for path in sorted(self.blocks):
            offsets = [0, *self.blocks[path], 0 if path else (self.object_size or 1) - 1]
            starts[path] = _aligned(end - min(offsets))
            end = starts[path] + max(offsets) + 1
        memory = bytearray(_aligned(end))
        for path, block in self.blocks.items():
            for offset, byte in block.items():
                memory[starts[path] + offset] = byte
        for (path, offset), (target, beyond) in self.links.items():
            at = starts[path] + offset
            memory[at : at + pointer_bytes] = (address + starts[target] + beyond).to_bytes(pointer_bytes, "little")
        return bytes(memory)


def _aligned(offset: int) -> int:
    return -(-offset // ALIGNMENT) * ALIGNMENT
