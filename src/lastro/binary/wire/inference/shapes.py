"""A hypothesis about a serialiser: the bytes of an empty message, and what each setting of a knob adds to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from lastro.binary.wire.emulation.memory import BLOCK, Cell
from lastro.binary.wire.emulation.values import mask
from lastro.binary.wire.inference.pointer_arrays import PointerArray
from lastro.binary.wire.inference.tracing import Knob, Settings
from lastro.binary.wire.inference.wire_bytes import Gap, Key, Trace
from lastro.binary.wire.layouts import Condition, Confidence

_POSITIONS_MAX = 64


@dataclass
class Insert:
    """A list's element, or with a condition what is sent only sometimes."""

    position: int
    knob: Knob
    cells: list[Cell]
    keys: list[Key]
    stride: int = 0
    condition: Condition | None = None
    count_max: int | None = None
    strides: dict[int, int] = field(default_factory=dict)
    """How far each byte moves from one element to the next. They differ in parallel arrays."""

    def expand(self, setting: int) -> Iterator[Key]:
        for index in range(self.condition.holds(setting) if self.condition else setting):
            yield from (key + index * self.strides.get(key, 0) if isinstance(key, int) else key for key in self.keys)


@dataclass
class Omission:
    """Bytes of the empty message that are sent only while a condition holds."""

    part: range
    knob: Knob
    condition: Condition


@dataclass
class Length:
    """Bytes that are no plain copy of a member, but follow a list's length."""

    position: int
    size: int
    order: Literal["little", "big"]
    knob: Knob
    scale: int
    extra: int

    def data(self, setting: int) -> bytes:
        return ((setting * self.scale + self.extra) & mask(self.size)).to_bytes(self.size, self.order)


@dataclass
class Shape:
    empty: Trace
    inserts: list[Insert] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    lengths: list[Length] = field(default_factory=list)
    end: tuple[int, Gap] | None = None
    """The position in `empty` from which the wire is not understood."""
    doubts: dict[str, Confidence] = field(default_factory=dict)
    types: dict[tuple[int, int], str] = field(default_factory=dict)
    loads: set[tuple[int, int]] = field(default_factory=set)
    array: PointerArray | None = None

    def in_list(self, source: int, stride: int) -> tuple[int, int]:
        """The place and stride of what a list holds for a byte of its first element: that byte, or a pointer."""
        return self.array[:2] if self.array and self.array.leads_to(source) else (source, stride)

    def lists_its_array(self) -> bool:
        """Whether a list, and nothing else, goes through the array of pointers."""
        others = [*self.empty.keys, *(each.knob.address for each in self.switched())]
        others += [key for each in self.inserts if each.condition for key in each.keys]
        if self.end or not self.array or any(map(self.array.leads_to, others)):
            return False
        return any(self.array.leads_to(key) for each in self.inserts for key in each.keys)

    def cut(self, position: int, gap: Gap) -> None:
        if not self.end or position < self.end[0]:
            self.end = position, gap

    def switched(self) -> list[Insert | Omission]:
        """The parts that a knob decides, as far as the wire is understood."""
        end = self.end[0] if self.end else len(self.empty.keys) + 1
        inserts = (each for each in self.inserts if each.position < end)
        return [*inserts, *(each for each in self.omissions if each.part.start < end)]

    def omission_at(self, position: int) -> Omission | None:
        return next((each for each in self.omissions if position in each.part), None)

    def predict(self, settings: Settings) -> list[tuple[int, Key | bytes]]:
        """Each byte of the wire, with the position in `empty` that it belongs to. A length's bytes are by value."""
        expected: list[Key | bytes] = list(self.empty.keys)
        for knob in (each.knob for each in self.inserts if not each.condition and each.knob.kind == "number"):
            # Having compared a count with a constant, the code may send the constant.
            data = settings.get(knob, 0).to_bytes(16, "little")
            sent = {place: bytes([byte]) for place, byte in zip(knob.places(), data, strict=False)}
            expected = [sent.get(key, key) if isinstance(key, int) else key for key in expected]
        for length in self.lengths:
            data = length.data(settings.get(length.knob, 0))
            expected[length.position : length.position + length.size] = [bytes([byte]) for byte in data]
        added = [(each.position, key) for each in self.inserts for key in each.expand(settings.get(each.knob, 0))]
        absent = [each.part for each in self.omissions if not each.condition.holds(settings.get(each.knob, 0))]
        kept = [(at, key) for at, key in enumerate(expected) if not any(at in part for part in absent)]
        return sorted([*added, *kept], key=lambda pair: pair[0])

    def position_of(self, index: int, settings: Settings) -> int:
        predicted = self.predict(settings)
        return predicted[index][0] if index < len(predicted) else len(self.empty.keys)

    def first_error(self, settings: Settings, trace: Trace) -> int | None:
        """The position in `empty` at which a trace departs from the hypothesis, short of its end."""
        predicted, position = self.predict(settings), None
        for (owner, expected), cell, key in zip(predicted, trace.cells, trace.keys, strict=False):
            if expected != (bytes([cell.number]) if isinstance(expected, bytes) else key):
                position = owner
                break
        if position is None and (trace.gap or len(predicted) != len(trace.keys)):
            position = self.position_of(len(trace.keys), settings)
        return None if position is None or (self.end and position >= self.end[0]) else position


def insertion_points(short: Trace, long: Trace) -> range:
    """Where `long` may have had its further bytes put in. Only members have to agree, as lengths will not."""

    def agree(pair: tuple[Key, Key]) -> bool:
        return pair[0] == pair[1] or not isinstance(pair[0], int)

    before = sum(1 for _ in takewhile(agree, zip(short.keys, long.keys, strict=False)))
    after = sum(1 for _ in takewhile(agree, zip(reversed(short.keys), reversed(long.keys), strict=False)))
    return range(len(short.keys) - after, before + 1)[-_POSITIONS_MAX:]


def fit_list(knob: Knob, shape: Shape, one: Trace, two: Trace) -> Insert | None:
    size = len(one.keys) - len(shape.empty.keys)
    if size <= 0 or len(two.keys) != len(one.keys) + size:
        return None
    for position in insertion_points(shape.empty, two):
        first, second = two.keys[position : position + size], two.keys[position + size : position + 2 * size]
        pairs = zip(first, second, strict=True)
        strides = {key: later - key for key, later in pairs if isinstance(key, int) and isinstance(later, int)}
        places = dict(shape.in_list(key, stride) for key, stride in strides.items())
        if len({place // BLOCK for place in places}) == 1 and all(0 < each < BLOCK for each in strides.values()):
            cells = one.cells[position : position + size]
            insert = Insert(position, knob, cells, first, places[min(places)], strides=strides)
            if list(insert.expand(2)) == first + second and one.keys[position : position + size] == first:
                return insert
    return None


def fit_options(shape: Shape, knob: Knob, traces: Mapping[int, Trace]) -> None:
    """Adds the parts that a knob switches on or off. `traces` are by its setting."""
    empty, bits = shape.empty, [1 << index for index in range(8 * knob.width)]
    for setting, trace in traces.items():
        short, long = sorted((empty, trace), key=lambda each: len(each.keys))
        size, points = len(long.keys) - len(short.keys), insertion_points(short, long)
        is_cut_short = trace.gap and trace is short
        if not size or not points or is_cut_short or len(shape.predict({knob: setting})) != len(empty.keys):
            continue
        part = slice(points[-1], points[-1] + size)
        mark = next((key for key in long.keys[part] if isinstance(key, int) and key not in short.keys), None)
        differs = {each: (mark in other.keys) != (mark in empty.keys) for each, other in traces.items()}
        if not mark or not (condition := fit_condition(differs, bits)):
            continue
        if long is trace:
            shape.inserts.append(Insert(part.start, knob, trace.cells[part], trace.keys[part], 0, condition))
        elif not any(map(shape.omission_at, places := range(part.start, part.stop))):
            shape.omissions.append(Omission(places, knob, condition.model_copy(update={"negated": True})))


def fit_condition(is_sent: Mapping[int, bool], bits: Sequence[int]) -> Condition | None:
    """`is_sent` is by the knob's setting, and has each of its single bits."""
    sending = [setting for setting, sent in is_sent.items() if sent]
    candidates = [Condition(field=""), Condition(field="", mask=sum(set(sending).intersection(bits)) or None)]
    if len(sending) == 1:
        candidates.append(Condition(field="", equals=sending[0]))
    fitting = (each for each in candidates if all(each.holds(setting) == sent for setting, sent in is_sent.items()))
    return next(fitting, None)


def fit_lengths(insert: Insert, none: Trace, one: Trace) -> list[Length]:
    cells = one.cells[: insert.position] + one.cells[insert.position + len(insert.keys) :]
    keys = one.keys[: insert.position] + one.keys[insert.position + len(insert.keys) :]

    def continues(index: int, step: int) -> bool:
        other = index + step
        is_same_piece = 0 <= other < len(cells) and cells[other].piece == cells[index].piece
        is_open = is_same_piece and (keys[other] in (None, (0,)) or keys[other] in insert.knob.places())
        return is_open and not cells[other].number

    lengths = []
    for index, cell in enumerate(cells):
        is_copy = isinstance(keys[index], int) and keys[index] == none.keys[index]
        if is_copy or cell.number <= none.cells[index].number:
            continue
        step = -1 if continues(index, -1) and not continues(index, 1) else 1
        found = 1 + sum(1 for _ in takewhile(lambda at: continues(at, step), range(index, index + 7 * step, step)))  # noqa: B023
        size, extra = 1 << found.bit_length() - 1, none.cells[index].number
        start = min(index, index + step * (size - 1))
        lengths.append(Length(start, size, "big" if step < 0 else "little", insert.knob, cell.number - extra, extra))
    return lengths
