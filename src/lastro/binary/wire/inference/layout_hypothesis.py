"""A hypothesis about a serialiser: the bytes of an empty message, and how each control member changes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from lastro.binary.wire.emulation.memory import BLOCK, MemoryCell
from lastro.binary.wire.emulation.tagged_values import mask
from lastro.binary.wire.inference.pointer_arrays import PointerArray
from lastro.binary.wire.inference.tracing import ControlMember, ControlSettings
from lastro.binary.wire.inference.wire_bytes import ByteOrigin, UnknownPart, WireTrace
from lastro.binary.wire.layouts import Condition, Confidence

_POSITIONS_MAX = 64


@dataclass
class Insertion:
    """Bytes that a control member adds: a list's element or, if there is a condition, an optional part."""

    position: int
    control: ControlMember
    cells: list[MemoryCell]
    origins: list[ByteOrigin]
    stride: int = 0
    condition: Condition | None = None
    count_max: int | None = None
    strides: dict[int, int] = field(default_factory=dict)
    """How far each byte moves from one element to the next. They differ in parallel arrays."""

    def expand(self, setting: int) -> Iterator[ByteOrigin]:
        for index in range(self.condition.holds(setting) if self.condition else setting):
            yield from (
                origin + index * self.strides.get(origin, 0) if isinstance(origin, int) else origin
                for origin in self.origins
            )


@dataclass
class Omission:
    """Bytes of the empty message that are sent only while a condition holds."""

    part: range
    control: ControlMember
    condition: Condition


@dataclass
class LengthField:
    """Bytes that are computed from a list's length, as `scale * length + extra`."""

    position: int
    size: int
    order: Literal["little", "big"]
    control: ControlMember
    scale: int
    extra: int

    def data(self, setting: int) -> bytes:
        return ((setting * self.scale + self.extra) & mask(self.size)).to_bytes(self.size, self.order)


@dataclass
class LayoutHypothesis:
    """A model that predicts the output for any settings of the control members. `empty` is the run with all zeros."""

    empty: WireTrace
    insertions: list[Insertion] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    lengths: list[LengthField] = field(default_factory=list)
    end: tuple[int, UnknownPart] | None = None
    """The position in `empty` from which the wire is not understood."""
    assumptions: dict[str, Confidence] = field(default_factory=dict)
    types: dict[tuple[int, int], str] = field(default_factory=dict)
    loads: set[tuple[int, int]] = field(default_factory=set)
    array: PointerArray | None = None

    def in_list(self, source: int, stride: int) -> tuple[int, int]:
        """The address and stride of what the list stores for a byte of its first element: that byte, or a pointer."""
        return self.array[:2] if self.array and self.array.leads_to(source) else (source, stride)

    def lists_its_array(self) -> bool:
        """Whether a list, and nothing else, goes through the array of pointers."""
        others = [*self.empty.origins, *(each.control.address for each in self.controlled_parts())]
        others += [origin for each in self.insertions if each.condition for origin in each.origins]
        if self.end or not self.array or any(map(self.array.leads_to, others)):
            return False
        return any(self.array.leads_to(origin) for each in self.insertions for origin in each.origins)

    def mark_unknown_from(self, position: int, unknown_part: UnknownPart) -> None:
        if not self.end or position < self.end[0]:
            self.end = position, unknown_part

    def controlled_parts(self) -> list[Insertion | Omission]:
        """The parts that control members add or remove, within the understood part of the output."""
        end = self.end[0] if self.end else len(self.empty.origins) + 1
        insertions = (each for each in self.insertions if each.position < end)
        return [*insertions, *(each for each in self.omissions if each.part.start < end)]

    def omission_at(self, position: int) -> Omission | None:
        return next((each for each in self.omissions if position in each.part), None)

    def predict(self, settings: ControlSettings) -> list[tuple[int, ByteOrigin | bytes]]:
        """Predicts each output byte, with its position in `empty`. A length is predicted by value, not by origin."""
        expected: list[ByteOrigin | bytes] = list(self.empty.origins)
        for control in (
            each.control for each in self.insertions if not each.condition and each.control.kind == "number"
        ):
            # Having compared a count with a constant, the code may send the constant.
            data = settings.get(control, 0).to_bytes(16, "little")
            sent = {location: bytes([byte]) for location, byte in zip(control.locations(), data, strict=False)}
            expected = [sent.get(origin, origin) if isinstance(origin, int) else origin for origin in expected]
        for length in self.lengths:
            data = length.data(settings.get(length.control, 0))
            expected[length.position : length.position + length.size] = [bytes([byte]) for byte in data]
        added = [
            (each.position, origin) for each in self.insertions for origin in each.expand(settings.get(each.control, 0))
        ]
        absent = [each.part for each in self.omissions if not each.condition.holds(settings.get(each.control, 0))]
        kept = [(at, origin) for at, origin in enumerate(expected) if not any(at in part for part in absent)]
        return sorted([*added, *kept], key=lambda pair: pair[0])

    def position_of(self, index: int, settings: ControlSettings) -> int:
        predicted = self.predict(settings)
        return predicted[index][0] if index < len(predicted) else len(self.empty.origins)

    def first_error(self, settings: ControlSettings, trace: WireTrace) -> int | None:
        """The position in `empty` at which a trace diverges from the prediction, or None if it agrees up to `end`."""
        predicted, position = self.predict(settings), None
        for (owner, expected), cell, origin in zip(predicted, trace.cells, trace.origins, strict=False):
            if expected != (bytes([cell.number]) if isinstance(expected, bytes) else origin):
                position = owner
                break
        if position is None and (trace.unknown_part or len(predicted) != len(trace.origins)):
            position = self.position_of(len(trace.origins), settings)
        return None if position is None or (self.end and position >= self.end[0]) else position


def insertion_points(short: WireTrace, long: WireTrace) -> range:
    """The positions at which `long` may have its extra bytes. Only members must match, since lengths will differ."""

    def agree(pair: tuple[ByteOrigin, ByteOrigin]) -> bool:
        return pair[0] == pair[1] or not isinstance(pair[0], int)

    before = sum(1 for _ in takewhile(agree, zip(short.origins, long.origins, strict=False)))
    after = sum(1 for _ in takewhile(agree, zip(reversed(short.origins), reversed(long.origins), strict=False)))
    return range(len(short.origins) - after, before + 1)[-_POSITIONS_MAX:]


def fit_list(control: ControlMember, hypothesis: LayoutHypothesis, one: WireTrace, two: WireTrace) -> Insertion | None:
    size = len(one.origins) - len(hypothesis.empty.origins)
    if size <= 0 or len(two.origins) != len(one.origins) + size:
        return None
    for position in insertion_points(hypothesis.empty, two):
        first, second = two.origins[position : position + size], two.origins[position + size : position + 2 * size]
        pairs = zip(first, second, strict=True)
        strides = {
            origin: later - origin for origin, later in pairs if isinstance(origin, int) and isinstance(later, int)
        }
        locations = dict(hypothesis.in_list(origin, stride) for origin, stride in strides.items())
        if len({location // BLOCK for location in locations}) == 1 and all(
            0 < each < BLOCK for each in strides.values()
        ):
            cells = one.cells[position : position + size]
            insertion = Insertion(position, control, cells, first, locations[min(locations)], strides=strides)
            if list(insertion.expand(2)) == first + second and one.origins[position : position + size] == first:
                return insertion
    return None


def fit_options(hypothesis: LayoutHypothesis, control: ControlMember, traces: Mapping[int, WireTrace]) -> None:
    """Adds the parts that a control member switches on or off. `traces` are by its setting."""
    empty, bits = hypothesis.empty, [1 << index for index in range(8 * control.width)]
    for setting, trace in traces.items():
        short, long = sorted((empty, trace), key=lambda each: len(each.origins))
        size, points = len(long.origins) - len(short.origins), insertion_points(short, long)
        is_cut_short = trace.unknown_part and trace is short
        if not size or not points or is_cut_short or len(hypothesis.predict({control: setting})) != len(empty.origins):
            continue
        part = slice(points[-1], points[-1] + size)
        mark = next(
            (origin for origin in long.origins[part] if isinstance(origin, int) and origin not in short.origins), None
        )
        differs = {each: (mark in other.origins) != (mark in empty.origins) for each, other in traces.items()}
        if not mark or not (condition := fit_condition(differs, bits)):
            continue
        if long is trace:
            hypothesis.insertions.append(
                Insertion(part.start, control, trace.cells[part], trace.origins[part], 0, condition)
            )
        elif not any(map(hypothesis.omission_at, locations := range(part.start, part.stop))):
            hypothesis.omissions.append(Omission(locations, control, condition.model_copy(update={"negated": True})))


def fit_condition(is_sent: Mapping[int, bool], bits: Sequence[int]) -> Condition | None:
    """Finds a condition that explains `is_sent`, which is by setting and includes every single-bit setting."""
    sending = [setting for setting, sent in is_sent.items() if sent]
    candidates = [Condition(field=""), Condition(field="", mask=sum(set(sending).intersection(bits)) or None)]
    if len(sending) == 1:
        candidates.append(Condition(field="", equals=sending[0]))
    fitting = (each for each in candidates if all(each.holds(setting) == sent for setting, sent in is_sent.items()))
    return next(fitting, None)


def fit_lengths(insertion: Insertion, none: WireTrace, one: WireTrace) -> list[LengthField]:
    cells = one.cells[: insertion.position] + one.cells[insertion.position + len(insertion.origins) :]
    origins = one.origins[: insertion.position] + one.origins[insertion.position + len(insertion.origins) :]

    def continues(index: int, step: int) -> bool:
        other = index + step
        is_same_store = 0 <= other < len(cells) and cells[other].store_step == cells[index].store_step
        is_open = is_same_store and (origins[other] in (None, (0,)) or origins[other] in insertion.control.locations())
        return is_open and not cells[other].number

    lengths = []
    for index, cell in enumerate(cells):
        is_copy = isinstance(origins[index], int) and origins[index] == none.origins[index]
        if is_copy or cell.number <= none.cells[index].number:
            continue
        step = -1 if continues(index, -1) and not continues(index, 1) else 1
        found = 1 + sum(1 for _ in takewhile(lambda at: continues(at, step), range(index, index + 7 * step, step)))  # noqa: B023
        size, extra = 1 << found.bit_length() - 1, none.cells[index].number
        start = min(index, index + step * (size - 1))
        lengths.append(
            LengthField(start, size, "big" if step < 0 else "little", insertion.control, cell.number - extra, extra)
        )
    return lengths
