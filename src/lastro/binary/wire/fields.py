"""Groups the bytes of a shape into named, typed fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lastro.binary.wire.layouts import Field
from lastro.binary.wire.memory import Cell, Space
from lastro.binary.wire.output import UNWRITTEN, Key
from lastro.binary.wire.shapes import Insert, Length, Shape
from lastro.binary.wire.tracing import Knob

_WIDTHS = 1, 2, 4, 8
_VECTOR_BYTES = 16
Draft = dict[str, Any]


@dataclass
class _Run:
    """Bytes of the wire that make one field."""

    position: int
    cells: list[Cell]
    keys: list[Key]

    @property
    def sources(self) -> list[int]:
        return [key for key in self.keys if isinstance(key, int)]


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

    def _draft_all(self) -> tuple[int, str] | None:
        empty, position = self.shape.empty, 0
        lengths = {
            length.position: length for length in self.shape.lengths if length.position + length.size <= self.end
        }
        stops = sorted({self.end, *lengths, *(each.position for each in self.inserts)})
        for stop in stops:
            for run in self._runs(empty.cells[position:stop], empty.keys[position:stop], position):
                self.drafts.append(self._plain(run, self.name, None))
            position = max(position, stop)
            for insert in (each for each in self.inserts if each.position == stop):
                if not insert.condition:
                    position += self._add_list(insert, position)
                elif not self._add_option(insert):
                    return insert.cells[0].site, "sends this only if a member is set that it does not send first"
            if stop in lengths:
                self._add_length(lengths[stop])
                position += lengths[stop].size
        return None

    def _runs(self, cells: list[Cell], keys: list[Key], start: int) -> list[_Run]:
        """By the pieces in which the code moved them, except that a long block is moved in several."""
        runs: list[_Run] = []
        for position, (cell, key) in enumerate(zip(cells, keys, strict=True), start):
            if not runs or not self._continues(runs[-1], cell, key):
                runs.append(_Run(position, [], []))
            runs[-1].cells.append(cell)
            runs[-1].keys.append(key)
        return runs

    def _continues(self, run: _Run, cell: Cell, key: Key) -> bool:
        last, last_key, is_same_piece = run.cells[-1], run.keys[-1], run.cells[-1].piece == cell.piece
        if not isinstance(key, int) or not isinstance(last_key, int):
            is_alike = type(key) is type(last_key) and (cell.tag == UNWRITTEN) == (last.tag == UNWRITTEN)
            return is_same_piece and is_alike and (key is None or len(run.keys) < 8)
        direction = key - last_key
        is_flag = key != cell.tag or last_key != last.tag
        if is_flag or abs(direction) != 1 or run.keys[0] != key - direction * len(run.keys):
            return False
        if is_same_piece and cell.is_whole:
            return True
        knobs = [insert.knob for insert in self.inserts if insert.knob.kind == "number"]
        if any((key in knob.places()) != (last_key in knob.places()) for knob in knobs):
            return False
        if is_same_piece:
            return direction == 1 or len(run.keys) < 8
        if direction == 1 and len(run.keys) >= _VECTOR_BYTES and not last.is_whole:
            return (key, _VECTOR_BYTES) in self.shape.loads
        # A number that was loaded whole and stored a byte at a time.
        low, high = sorted((run.sources[0], key))
        is_bytewise = len({each.piece for each in run.cells}) == len(run.cells)
        wholes = [(high - back, size) for size in (2, 4) for back in range(high - low, size)]
        return (
            is_bytewise and not self.shape.loads.isdisjoint(wholes) and (max(key, last_key), 1) not in self.shape.loads
        )

    def _plain(self, run: _Run, name: _Namer, element_start: int | None) -> Draft:
        size, first = len(run.keys), run.cells[0]
        if run.keys[0] is None:
            reason = "passes over these bytes" if first.tag == UNWRITTEN else "computes this, rather than copy a member"
            return self._unknown(size, first.site, reason, name)
        if not run.sources:
            value = int.from_bytes([cell.number for cell in run.cells], "little")
            kind = f"u{8 * size}" if size in _WIDTHS else "bytes"
            return {"name": name(f"constant_{run.position:x}"), "type": kind, "size": size, "value": value}
        start = min(run.sources)
        draft = self._member(start, name) if element_start is None else _element(start - element_start, name)
        draft |= {"type": self._type(run), "size": size, "order": "little" if run.keys[0] == start else "big"}
        if draft["type"] == "bytes" and draft["order"] == "big":
            return self._unknown(size, first.site, "reverses these bytes", name)
        if element_start is None and draft["type"][0] in "uib" and draft["type"] != "bytes":
            self.holders |= {source: (draft, source - start) for source in run.sources}
        return draft

    def _type(self, run: _Run) -> str:
        size, first = len(run.keys), run.cells[0]
        letter = self.shape.types.get((min(run.sources), size), "u")
        if run.keys[0] != first.tag:
            return "bool"
        may_be_merged = size == 8 and not first.is_whole and letter != "f" and run.keys[0] == min(run.sources)
        return f"{letter}{8 * size}" if size in _WIDTHS and not may_be_merged else "bytes"

    def _member(self, address: int, name: _Namer) -> Draft:
        path, offset = self.space.locate(address, self.pointers)
        offsets = [*path, offset] if offset or not path else path
        return {"name": name("field_" + "_".join(f"{each:x}" for each in offsets)), "member": offset, "pointers": path}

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

    def _add_option(self, insert: Insert) -> bool:
        assert insert.condition is not None
        holder, shift = self.holders.get(insert.knob.address, ({}, 0))
        if not holder or holder.get("when") or shift + insert.knob.width > holder["size"]:
            return False
        condition = insert.condition
        if holder["type"] == "bool":
            condition = condition.model_copy(update={"mask": None, "equals": None})
        elif holder["size"] > insert.knob.width:
            if condition.equals is not None:
                return False
            condition = condition.model_copy(
                update={"mask": (condition.mask or 256**insert.knob.width - 1) << 8 * shift}
            )
        for run in self._runs(insert.cells, insert.keys, insert.position):
            self.drafts.append(self._plain(run, self.name, None))
            self.drafts[-1]["when"] = condition.model_copy(update={"field": holder["name"]})
        return True

    def _add_list(self, insert: Insert, position: int) -> int:
        """Gives the number of bytes after it that it accounts for, which are a text's last."""
        knob, start = insert.knob, min(key for key in insert.keys if isinstance(key, int))
        path, offset = self.space.locate(start, self.pointers)
        if path and 0 <= offset < insert.stride:
            start -= offset
        draft = self._member(start, self.name) | {"stride": insert.stride, "count_max": insert.count_max}
        self.drafts.append(draft | self._count(insert))
        if knob.kind == "text" and insert.keys == list(knob.places()):
            is_terminated = self.shape.empty.keys[position : self.end][: knob.width] == [(0,)] * knob.width
            is_terminated = is_terminated and all(each.position != position for each in self.shape.lengths)
            self.drafts[-1] |= {"type": "text", "terminated": is_terminated}
            return knob.width * is_terminated
        name = _Namer()
        element = [self._plain(run, name, start) for run in self._runs(insert.cells, insert.keys, 0)]
        self.drafts[-1] |= {"type": "list", "element": [Field(**part) for part in element]}
        return 0

    def _count(self, insert: Insert) -> Draft:
        knob, draft = insert.knob, Draft()
        holder, shift = self.holders.get(knob.address, ({}, 0))
        if knob.kind == "span":
            draft["end_member"] = self.space.locate(knob.address, self.pointers)[1]
        if knob.kind == "number" and holder and not shift and holder["size"] <= knob.width and not holder.get("when"):
            if knob in self.counts:  # Then the other is a size of the whole, which a layout cannot express.
                other, length = self.counts[knob]
                site = self.shape.empty.cells[length.position].site
                other |= self._unknown(length.size, site, "computes this from a list's length", self.name)
            return {"count": holder["name"]}
        if knob in self.counts:
            holder, length = self.counts[knob]
            draft |= {"count": holder["name"], "count_scale": length.scale, "count_extra": length.extra}
        if knob.kind == "number" and not (knob in self.counts and "member" in holder):
            width = max(size for size in _WIDTHS if size <= knob.width)
            draft["length"] = Field(**self._member(knob.address, _Namer()), type=f"u{8 * width}")  # type: ignore[arg-type]
        return draft


def _element(offset: int, name: _Namer) -> Draft:
    return {"name": name(f"field_{offset:x}"), "member": offset}
