"""Converts a layout hypothesis into named, typed fields."""

from collections.abc import Sequence
from typing import Any

from lastro.binary.wire.emulation.memory import AddressSpace, MemoryCell
from lastro.binary.wire.emulation.tagged_values import ImportedPart, mask, signed, sources_of
from lastro.binary.wire.inference.byte_runs import WIDTHS, ByteRun, split_runs
from lastro.binary.wire.inference.layout_hypothesis import Insertion, LayoutHypothesis, LengthField, Omission
from lastro.binary.wire.inference.tracing import ControlMember
from lastro.binary.wire.inference.wire_bytes import UNWRITTEN, UnknownPart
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


def build_fields(hypothesis: LayoutHypothesis, space: AddressSpace, pointers: Sequence[int]) -> list[Field]:
    return _FieldBuilder(hypothesis, space, pointers).fields()


class _FieldBuilder:
    def __init__(self, hypothesis: LayoutHypothesis, space: AddressSpace, pointers: Sequence[int]) -> None:
        self.hypothesis, self.space, self.pointers = hypothesis, space, pointers
        self.end = hypothesis.end[0] if hypothesis.end else len(hypothesis.empty.origins)
        self.insertions = [each for each in hypothesis.insertions if not hypothesis.end or each.position < self.end]
        self.name = _Namer()
        self.drafts: list[Draft] = []
        self.sending_fields: dict[int, tuple[Draft, int]] = {}
        """For each byte of a member, the integer field that sends it and the byte's offset in that field."""
        self.counts: dict[ControlMember, tuple[Draft, LengthField]] = {}

    def fields(self) -> list[Field]:
        unknown_part = self._draft_all() or (self.hypothesis.end and self.hypothesis.end[1])
        if unknown_part:
            self.drafts.append(self._unknown(None, *unknown_part, self.name))
        offset: int | None = 0
        fields = []
        for draft in self.drafts:
            fields.append(Field(**draft, offset=offset))
            width = None if fields[-1].when else fields[-1].width
            offset = None if offset is None or width is None else offset + width
        return fields

    def _draft_all(self) -> UnknownPart | None:
        empty, position = self.hypothesis.empty, 0
        lengths = {
            length.position: length for length in self.hypothesis.lengths if length.position + length.size <= self.end
        }
        edges = [
            min(edge, self.end) for each in self.hypothesis.omissions for edge in (each.part.start, each.part.stop)
        ]
        for stop in sorted({self.end, *lengths, *edges, *(each.position for each in self.insertions)}):
            runs = split_runs(self.hypothesis, empty.cells[position:stop], empty.origins[position:stop], position)
            if unknown_part := self._add_part(runs, self.hypothesis.omission_at(position)):
                return unknown_part
            position = max(position, stop)
            for insertion in (each for each in self.insertions if each.position == stop):
                if not insertion.condition:
                    position += self._add_list(insertion, position)
                elif unknown_part := self._add_part(
                    split_runs(self.hypothesis, insertion.cells, insertion.origins, stop), insertion
                ):
                    return unknown_part
            if stop in lengths:
                if self.hypothesis.omission_at(stop):
                    return UnknownPart(empty.cells[stop].site, "sends a list's length only sometimes")
                self._add_length(lengths[stop])
                position += lengths[stop].size
        return None

    def _plain(self, run: ByteRun, name: _Namer, element: tuple[Insertion, int] | None) -> Draft:
        size, first = len(run.origins), run.cells[0]
        if run.origins[0] is None:
            return self._unknown(size, first.site, self._explain(first), name)
        if isinstance(run.origins[0], ImportedPart):
            return self._imported(run.origins[0], name)
        if not run.sources:
            value = int.from_bytes([cell.number for cell in run.cells], "little")
            kind = f"u{8 * size}" if size in WIDTHS else "bytes"
            return {"name": name(f"constant_{run.position:x}"), "type": kind, "size": size, "value": value}
        start = min(run.sources)
        draft = self._member(start, name) if element is None else self._in_element(start, *element, name)
        draft |= {"type": self._type(run), "size": size, "order": "little" if run.origins[0] == start else "big"}
        if run.extension:
            size += run.extension
            draft |= {"type": f"{'ui'[run.is_signed]}{8 * size}", "size": size, "member_size": len(run.origins)}
        if draft["type"] == "bytes" and draft["order"] == "big":
            return self._unknown(size, first.site, "reverses these bytes", name)
        if element is None and draft["type"][0] in "uib" and draft["type"] != "bytes":
            self.sending_fields |= {source: (draft, source - start) for source in run.sources}
        return draft

    def _imported(self, part: ImportedPart, name: _Namer) -> Draft:
        if part.is_of_message:
            draft: Draft = {"name": name("part" if self.drafts else "header")}
        else:
            draft = self._member(part.owner, name)
        size = self.hypothesis.empty.machine.part_sizes.get(part)
        return draft | {"type": "imported", "function": part.function, "size": size}

    def _explain(self, cell: MemoryCell) -> str:
        if cell.tag == UNWRITTEN:
            return "skips these bytes"
        variables = [source for source in sources_of((cell.tag,)) if self.space.image.section_at(source)]
        if not variables:
            return "computes this instead of copying a member"
        return f"{'copies' if isinstance(cell.tag, int) else 'computes'} this from the global at {min(variables):#x}"

    def _type(self, run: ByteRun) -> str:
        size, first = len(run.origins), run.cells[0]
        letter = self.hypothesis.types.get((min(run.sources), size), "u")
        if run.origins[0] != first.tag:
            return "bool"
        may_be_merged = size == 8 and not first.is_one_write and letter != "f" and run.origins[0] == min(run.sources)
        return f"{letter}{8 * size}" if size in WIDTHS and not may_be_merged else "bytes"

    def _member(self, address: int, name: _Namer) -> Draft:
        path, offset = self.space.locate(address, self.pointers)
        offsets = [*path, offset] if offset or not path else path
        return {"name": name(_stem(offsets)), "member": offset, "pointers": path}

    def _in_element(self, source: int, insertion: Insertion, start: int, name: _Namer) -> Draft:
        location, stride = self.hypothesis.in_list(source, insertion.strides[source])
        offsets = [location - start]
        if self.hypothesis.array and location != source:
            offsets.append(source - self.hypothesis.array.target)
        draft = {"name": name(_stem(offsets)), "member": offsets[-1], "pointers": offsets[:-1]}
        return draft | {"stride": None if stride == insertion.stride else stride}

    def _unknown(self, size: int | None, site: int, reason: str, name: _Namer) -> Draft:
        return {
            "name": name("unknown"),
            "type": "unknown",
            "size": size,
            "address": site,
            "reason": f"the code {reason}",
        }

    def _add_length(self, length: LengthField) -> None:
        control = length.control
        is_ahead = any(each.control == control and each.position > length.position for each in self.insertions)
        if not is_ahead or control in self.counts:
            site = self.hypothesis.empty.cells[length.position].site
            self.drafts.append(self._unknown(length.size, site, "computes this from a list's length", self.name))
            return
        is_member = control.kind == "number" and (length.scale, length.extra) == (1, 0)
        draft = self._member(control.address, self.name) if is_member else {"name": self.name("length")}
        self.drafts.append(draft | {"type": f"u{8 * length.size}", "size": length.size, "order": length.order})
        self.counts[control] = self.drafts[-1], length

    def _add_part(self, runs: list[ByteRun], switch: Insertion | Omission | None) -> UnknownPart | None:
        when = switch and self._condition(switch)
        if runs and switch and not when:
            return UnknownPart(runs[0].cells[0].site, "sends this according to a member that it does not send first")
        for run in runs:
            self.drafts.append(self._plain(run, self.name, None))
            self.drafts[-1]["when"] = when
        return None

    def _condition(self, switch: Insertion | Omission) -> Condition | None:
        """The condition of an optional part, in terms of the field that sends its control member."""
        control, condition = switch.control, switch.condition
        sending_field, shift = self.sending_fields.get(control.address, ({}, 0))
        if not condition or not sending_field or sending_field.get("when"):
            return None
        size, bits, equals = _member_size(sending_field), condition.mask, condition.equals
        if shift + control.width > size:
            is_rest_sent = not set(control.locations()[size:]).isdisjoint(self.hypothesis.empty.origins)
            if shift or is_rest_sent or (equals or bits or 0) > mask(size):
                return None
            self.hypothesis.assumptions[
                f"tests more of {sending_field['name']} than it sends, which was assumed to fit"
            ] = "medium"
        if sending_field["type"] == "bool":
            bits = equals = None
        elif size > control.width:
            if equals is not None:
                return None
            bits = (bits or mask(control.width)) << 8 * shift
        elif equals is not None and sending_field["type"].startswith("i"):
            equals = signed(equals, size)
        return Condition(field=sending_field["name"], mask=bits, equals=equals, negated=condition.negated)

    def _add_list(self, insertion: Insertion, position: int) -> int:
        """Adds a list or a text. Returns how many of the following bytes it includes, as a text's terminator."""
        control, start = insertion.control, min(self.hypothesis.in_list(*each)[0] for each in insertion.strides.items())
        path, offset = self.space.locate(start, self.pointers)
        if path and 0 <= offset < insertion.stride:
            start -= offset
        draft: Draft = self._member(start, self.name) | {"stride": insertion.stride, "count_max": insertion.count_max}
        self.drafts.append(draft | self._count(insertion, draft["name"]))
        if control.kind == "text" and insertion.origins == list(control.locations()):
            is_terminated = (
                self.hypothesis.empty.origins[position : self.end][: control.width] == [(0,)] * control.width
            )
            is_terminated = is_terminated and all(each.position != position for each in self.hypothesis.lengths)
            self.drafts[-1] |= {"type": "text", "terminated": is_terminated}
            return control.width * is_terminated
        name = _Namer()
        element = [
            self._plain(run, name, (insertion, start))
            for run in split_runs(self.hypothesis, insertion.cells, insertion.origins, 0)
        ]
        self.drafts[-1] |= {"type": "list", "element": [Field(**part) for part in element]}
        return 0

    def _count(self, insertion: Insertion, name: str) -> Draft:
        control, draft = insertion.control, Draft()
        sending_field, shift = self.sending_fields.get(control.address, ({}, 0))
        if control.kind == "span":
            draft["end_member"] = self.space.locate(control.address, self.pointers)[1]
        if (
            control.kind == "number"
            and sending_field
            and not shift
            and _member_size(sending_field) <= control.width
            and not sending_field.get("when")
        ):
            if control in self.counts:  # Then the other is a size of the whole.
                other, length = self.counts[control]
                other |= {"measures": name, "count_scale": length.scale, "count_extra": length.extra}
            return {"count": sending_field["name"]}
        if control in self.counts:
            sending_field, length = self.counts[control]
            draft |= {"count": sending_field["name"], "count_scale": length.scale, "count_extra": length.extra}
        if control.kind == "number" and not (control in self.counts and "member" in sending_field):
            width = max(size for size in WIDTHS if size <= control.width)
            draft["length"] = Field(**self._member(control.address, _Namer()), type=f"u{8 * width}")  # type: ignore[arg-type]
        return draft


def _member_size(draft: Draft) -> int:
    return int(draft.get("member_size") or draft["size"])


def _stem(offsets: Sequence[int]) -> str:
    return "field_" + "_".join(f"{each:x}" for each in offsets)
