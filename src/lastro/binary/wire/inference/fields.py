"""Groups the bytes of a shape into named, typed fields."""

from collections.abc import Sequence
from typing import Any

from lastro.binary.wire.emulation.memory import Cell, Space
from lastro.binary.wire.emulation.values import mask, signed, sources_of
from lastro.binary.wire.inference.byte_runs import WIDTHS, Run, split_runs
from lastro.binary.wire.inference.shapes import Insert, Length, Omission, Shape
from lastro.binary.wire.inference.tracing import Knob
from lastro.binary.wire.inference.wire_bytes import UNWRITTEN, Gap
from lastro.binary.wire.layouts import Condition, Field

Draft = dict[str, Any]


class _Namer:
    def __init__(self) -> None:
        self.taken: set[str] = set()

    def __call__(self, stem: str) -> str:
        name, number = stem, 1
        while name in self.taken:
            number += 1
            name = f"{stem}_{number}"
        self.taken.add(name)
        return name


def describe(shape: Shape, space: Space, pointers: Sequence[int]) -> list[Field]:
    return _Describer(shape, space, pointers).fields()


class _Describer:
    def __init__(self, shape: Shape, space: Space, pointers: Sequence[int]) -> None:
        self.shape, self.space, self.pointers = shape, space, pointers
        self.end = shape.end[0] if shape.end else len(shape.empty.keys)
        self.inserts = [each for each in shape.inserts if not shape.end or each.position < self.end]
        self.name = _Namer()
        self.drafts: list[Draft] = []
        self.holders: dict[int, tuple[Draft, int]] = {}
        """By a member's byte, the integer field that sends it and how far up that field the byte lies."""
        self.counts: dict[Knob, tuple[Draft, Length]] = {}

    def fields(self) -> list[Field]:
        gap = self._draft_all() or (self.shape.end and self.shape.end[1])
        if gap:
            self.drafts.append(self._unknown(None, *gap, self.name))
        offset: int | None = 0
        fields = []
        for draft in self.drafts:
            fields.append(Field(**draft, offset=offset))
            width = None if fields[-1].when else fields[-1].width
            offset = None if offset is None or width is None else offset + width
        return fields

    def _draft_all(self) -> Gap | None:
        empty, position = self.shape.empty, 0
        lengths = {
            length.position: length for length in self.shape.lengths if length.position + length.size <= self.end
        }
        edges = [min(edge, self.end) for each in self.shape.omissions for edge in (each.part.start, each.part.stop)]
        for stop in sorted({self.end, *lengths, *edges, *(each.position for each in self.inserts)}):
            runs = split_runs(self.shape, empty.cells[position:stop], empty.keys[position:stop], position)
            if gap := self._add_part(runs, self.shape.omission_at(position)):
                return gap
            position = max(position, stop)
            for insert in (each for each in self.inserts if each.position == stop):
                if not insert.condition:
                    position += self._add_list(insert, position)
                elif gap := self._add_part(split_runs(self.shape, insert.cells, insert.keys, stop), insert):
                    return gap
            if stop in lengths:
                if self.shape.omission_at(stop):
                    return Gap(empty.cells[stop].site, "sends a list's length only sometimes")
                self._add_length(lengths[stop])
                position += lengths[stop].size
        return None

    def _plain(self, run: Run, name: _Namer, element: tuple[Insert, int] | None) -> Draft:
        size, first = len(run.keys), run.cells[0]
        if run.keys[0] is None:
            return self._unknown(size, first.site, self._explain(first), name)
        if not run.sources:
            value = int.from_bytes([cell.number for cell in run.cells], "little")
            kind = f"u{8 * size}" if size in WIDTHS else "bytes"
            return {"name": name(f"constant_{run.position:x}"), "type": kind, "size": size, "value": value}
        start = min(run.sources)
        draft = self._member(start, name) if element is None else self._in_element(start, *element, name)
        draft |= {"type": self._type(run), "size": size, "order": "little" if run.keys[0] == start else "big"}
        if run.extension:
            size += run.extension
            draft |= {"type": f"{'ui'[run.is_signed]}{8 * size}", "size": size, "member_size": len(run.keys)}
        if draft["type"] == "bytes" and draft["order"] == "big":
            return self._unknown(size, first.site, "reverses these bytes", name)
        if element is None and draft["type"][0] in "uib" and draft["type"] != "bytes":
            self.holders |= {source: (draft, source - start) for source in run.sources}
        return draft

    def _explain(self, cell: Cell) -> str:
        if cell.tag == UNWRITTEN:
            return "passes over these bytes"
        variables = [source for source in sources_of((cell.tag,)) if self.space.image.section_at(source)]
        if not variables:
            return "computes this, rather than copy a member"
        return f"{'copies' if isinstance(cell.tag, int) else 'computes'} this from the global at {min(variables):#x}"

    def _type(self, run: Run) -> str:
        size, first = len(run.keys), run.cells[0]
        letter = self.shape.types.get((min(run.sources), size), "u")
        if run.keys[0] != first.tag:
            return "bool"
        may_be_merged = size == 8 and not first.is_whole and letter != "f" and run.keys[0] == min(run.sources)
        return f"{letter}{8 * size}" if size in WIDTHS and not may_be_merged else "bytes"

    def _member(self, address: int, name: _Namer) -> Draft:
        path, offset = self.space.locate(address, self.pointers)
        offsets = [*path, offset] if offset or not path else path
        return {"name": name(_stem(offsets)), "member": offset, "pointers": path}

    def _in_element(self, source: int, insert: Insert, start: int, name: _Namer) -> Draft:
        place, stride = self.shape.in_list(source, insert.strides[source])
        offsets = [place - start]
        if self.shape.array and place != source:
            offsets.append(source - self.shape.array.target)
        draft = {"name": name(_stem(offsets)), "member": offsets[-1], "pointers": offsets[:-1]}
        return draft | {"stride": None if stride == insert.stride else stride}

    def _unknown(self, size: int | None, site: int, reason: str, name: _Namer) -> Draft:
        return {
            "name": name("unknown"),
            "type": "unknown",
            "size": size,
            "address": site,
            "reason": f"the code {reason}",
        }

    def _add_length(self, length: Length) -> None:
        knob = length.knob
        is_ahead = any(each.knob == knob and each.position > length.position for each in self.inserts)
        if not is_ahead or knob in self.counts:
            site = self.shape.empty.cells[length.position].site
            self.drafts.append(self._unknown(length.size, site, "computes this from a list's length", self.name))
            return
        is_member = knob.kind == "number" and (length.scale, length.extra) == (1, 0)
        draft = self._member(knob.address, self.name) if is_member else {"name": self.name("length")}
        self.drafts.append(draft | {"type": f"u{8 * length.size}", "size": length.size, "order": length.order})
        self.counts[knob] = self.drafts[-1], length

    def _add_part(self, runs: list[Run], switch: Insert | Omission | None) -> Gap | None:
        when = switch and self._condition(switch)
        if runs and switch and not when:
            return Gap(runs[0].cells[0].site, "sends this according to a member that it does not send first")
        for run in runs:
            self.drafts.append(self._plain(run, self.name, None))
            self.drafts[-1]["when"] = when
        return None

    def _condition(self, switch: Insert | Omission) -> Condition | None:
        """In terms of the field that sends the knob."""
        knob, condition = switch.knob, switch.condition
        holder, shift = self.holders.get(knob.address, ({}, 0))
        if not condition or not holder or holder.get("when"):
            return None
        size, bits, equals = _member_size(holder), condition.mask, condition.equals
        if shift + knob.width > size:
            is_rest_sent = not set(knob.places()[size:]).isdisjoint(self.shape.empty.keys)
            if shift or is_rest_sent or (equals or bits or 0) > mask(size):
                return None
            self.shape.doubts[f"tests more of {holder['name']} than it sends, which was taken to fit"] = "medium"
        if holder["type"] == "bool":
            bits = equals = None
        elif size > knob.width:
            if equals is not None:
                return None
            bits = (bits or mask(knob.width)) << 8 * shift
        elif equals is not None and holder["type"].startswith("i"):
            equals = signed(equals, size)
        return Condition(field=holder["name"], mask=bits, equals=equals, negated=condition.negated)

    def _add_list(self, insert: Insert, position: int) -> int:
        """Gives the number of bytes after it that it accounts for, which are a text's last."""
        knob, start = insert.knob, min(self.shape.in_list(*each)[0] for each in insert.strides.items())
        path, offset = self.space.locate(start, self.pointers)
        if path and 0 <= offset < insert.stride:
            start -= offset
        draft: Draft = self._member(start, self.name) | {"stride": insert.stride, "count_max": insert.count_max}
        self.drafts.append(draft | self._count(insert, draft["name"]))
        if knob.kind == "text" and insert.keys == list(knob.places()):
            is_terminated = self.shape.empty.keys[position : self.end][: knob.width] == [(0,)] * knob.width
            is_terminated = is_terminated and all(each.position != position for each in self.shape.lengths)
            self.drafts[-1] |= {"type": "text", "terminated": is_terminated}
            return knob.width * is_terminated
        name = _Namer()
        element = [
            self._plain(run, name, (insert, start)) for run in split_runs(self.shape, insert.cells, insert.keys, 0)
        ]
        self.drafts[-1] |= {"type": "list", "element": [Field(**part) for part in element]}
        return 0

    def _count(self, insert: Insert, name: str) -> Draft:
        knob, draft = insert.knob, Draft()
        holder, shift = self.holders.get(knob.address, ({}, 0))
        if knob.kind == "span":
            draft["end_member"] = self.space.locate(knob.address, self.pointers)[1]
        if (
            knob.kind == "number"
            and holder
            and not shift
            and _member_size(holder) <= knob.width
            and not holder.get("when")
        ):
            if knob in self.counts:  # Then the other is a size of the whole.
                other, length = self.counts[knob]
                other |= {"measures": name, "count_scale": length.scale, "count_extra": length.extra}
            return {"count": holder["name"]}
        if knob in self.counts:
            holder, length = self.counts[knob]
            draft |= {"count": holder["name"], "count_scale": length.scale, "count_extra": length.extra}
        if knob.kind == "number" and not (knob in self.counts and "member" in holder):
            width = max(size for size in WIDTHS if size <= knob.width)
            draft["length"] = Field(**self._member(knob.address, _Namer()), type=f"u{8 * width}")  # type: ignore[arg-type]
        return draft


def _member_size(draft: Draft) -> int:
    return int(draft.get("member_size") or draft["size"])


def _stem(offsets: Sequence[int]) -> str:
    return "field_" + "_".join(f"{each:x}" for each in offsets)
