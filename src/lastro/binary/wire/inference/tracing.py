"""Runs one serialiser on messages with chosen member values, after finding a stream state in which it writes."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from lastro.binary.wire.emulation.interpreter import RUN_STEPS_MAX, Interpreter, Method
from lastro.binary.wire.emulation.machine import Decision, MachineState, NullPointerError
from lastro.binary.wire.emulation.memory import BLOCK, POINTERS_MAX
from lastro.binary.wire.emulation.tagged_values import ImportedPart, Sources, Tag, mask
from lastro.binary.wire.inference.part_sizes import find_part_sizes
from lastro.binary.wire.inference.pointer_arrays import PointerArray
from lastro.binary.wire.inference.wire_bytes import UnknownPart, WireTrace, read_trace
from lastro.binary.wire.layouts import Confidence

STREAMS_MAX = 12
LENGTH_MAX = 4096
_STEPS_SPARE = 1500
_STEPS_PER_ELEMENT = 400
_CURSOR_SHIFTS = 0x1235, 0x6DCA
_CHARACTER = ord("a")


class ControlMember(NamedTuple):
    """A member that the control flow depends on. Its setting is its value, or the length of its text or span."""

    address: int
    width: int
    kind: Literal["number", "text", "span"] = "number"
    """A span is an end pointer that follows a begin pointer, as in a std::vector."""
    stride: int = 1

    def locations(self, setting: int = 0) -> range:
        return range(self.address, self.address + self.width * (setting + 1 if self.kind == "text" else 1))

    def suggested_change(self, decision: Decision) -> int:
        first = min(decision.members.intersection(self.locations()))
        return decision.hint << 8 * (first - self.address) & mask(self.width)


ControlSettings = Mapping[ControlMember, int]


class NewPointerError(Exception):
    """A member turned out to be a pointer, so every trace so far is out of date."""


class Tracer:
    """Runs one serialiser, and caches the trace for each combination of settings."""

    def __init__(self, interpreter: Interpreter, method: Method, spans: Sequence[int] = ()) -> None:
        """`spans` has the address of the begin pointer of each span."""
        self.interpreter, self.method, self.spans = interpreter, method, spans
        self.space, self.word = interpreter.space, interpreter.image.pointer_bytes
        self.pointers = list(spans)
        self.array: PointerArray | None = None
        self.convention = interpreter.conventions[0]
        self.inverted: frozenset[Sources] = frozenset()
        self.examined: set[Sources] = set()
        """The parts of the stream whose effect on the control flow is known."""
        self.ambiguity: tuple[int, UnknownPart] | None = None
        """The position from which the output depends on the stream's state."""
        self.assumptions: dict[str, Confidence] = {}
        self.part_sizes: dict[ImportedPart, int] = {}
        self.pairs: list[int] = []
        """The addresses of adjacent words that decided something together, and so may be a span."""
        self._traces: dict[frozenset[tuple[ControlMember, int]], WireTrace] = {}
        self._steps = RUN_STEPS_MAX
        self.steps_max = RUN_STEPS_MAX
        """Raised for a list that is known to be long."""

    def choose_setup(self) -> WireTrace:
        """Picks the calling convention and the stream's state, and gives the trace of a message of zeros."""
        self._traces.clear()
        conventions, attempts = self.interpreter.conventions, []
        for self.convention in list(conventions):
            trace = self._explore_stream()
            sends_members = any(isinstance(origin, int) for origin in trace.origins)
            state = self.convention, self.inverted, self.ambiguity, self.examined, self.assumptions, self.part_sizes
            attempts.append(((sends_members, bool(trace.machine.memory.loads), not trace.unknown_part), trace, state))
            if sends_members and not (
                trace.unknown_part and trace.machine.sink_bytes
            ):  # Else it may pop its arguments.
                conventions.sort(key=lambda convention: convention != self.convention)
                break
        _, trace, state = max(attempts, key=lambda attempt: attempt[0])
        self.convention, self.inverted, self.ambiguity, self.examined, self.assumptions, self.part_sizes = state
        self._steps = trace.machine.step
        self._traces[frozenset()] = trace
        return trace

    def trace(self, settings: ControlSettings) -> WireTrace:
        key = frozenset(
            (control, setting) for control, setting in settings.items() if setting or control.kind == "text"
        )
        if key not in self._traces:
            elements = sum(setting for setting in settings.values() if setting <= LENGTH_MAX)
            self._traces[key] = self._run(settings, self.inverted, self._steps + _STEPS_PER_ELEMENT * elements)
        return self._traces[key]

    def _prepare(self, samples: Mapping[int, int], inverted: frozenset[Sources]) -> MachineState:
        machine = self.interpreter.prepare(self.method, self.convention, samples, inverted)
        machine.part_sizes = self.part_sizes
        return machine

    def _run(self, settings: ControlSettings, inverted: frozenset[Sources], steps: int) -> WireTrace:
        samples = self._samples(settings)
        machine = self._prepare(samples, inverted)
        error = self.interpreter.run(machine, min(steps + _STEPS_SPARE, self.steps_max))
        for members in {decision.members for decision in machine.decisions}:
            starts = [start for start in sorted(members) if start % self.word == 0 and start not in self.pairs]
            self.pairs += [start for start in starts if members.issuperset(range(start, start + 2 * self.word))]
        if isinstance(error, NullPointerError) and len(self.pointers) < POINTERS_MAX:
            words = [start for start, size in machine.memory.loads if size >= self.word and start in error.members]
            words = [start for start in words if start + self.word - 1 in error.members and start not in self.pointers]
            if words and not (self.array and max(words) // BLOCK == self.array.first // BLOCK):
                self.pointers.append(min(words, key=lambda start: (samples.get(start, 0), start)))
                raise NewPointerError
        trace = read_trace(machine, error)
        self._resolve_patched_sizes(trace, samples, inverted)
        ends = {
            location
            for control, n in settings.items()
            if control.kind == "text"
            for location in control.locations(n)[-control.width :]
        }
        for index, origin in enumerate(trace.origins if ends else ()):
            if origin in ends:  # A text's last character is 0 whatever the text.
                trace.cells[index], trace.origins[index] = trace.cells[index]._replace(tag=None), (0,)
        return trace

    def _resolve_patched_sizes(
        self, trace: WireTrace, samples: Mapping[int, int], inverted: frozenset[Sources]
    ) -> None:
        """Marks as constants the bytes computed from the cursor that do not change with its start: patched-in sizes."""
        store_steps = {cell.store_step for cell in trace.cells if self._is_of_cursor(cell.tag, trace)}
        for shift in _CURSOR_SHIFTS if store_steps and not trace.unknown_part else ():
            machine = self._prepare(samples, inverted)
            machine.memory.shift = shift
            other = read_trace(machine, self.interpreter.run(machine, 2 * trace.machine.step))
            if other.unknown_part or len(other.cells) != len(trace.cells):
                return
            store_steps -= {
                one.store_step for one, two in zip(trace.cells, other.cells, strict=True) if one[:2] != two[:2]
            }
        for index, cell in enumerate(trace.cells if store_steps and not trace.unknown_part else ()):
            if cell.store_step in store_steps and self._is_of_cursor(cell.tag, trace):
                trace.cells[index], trace.origins[index] = cell._replace(tag=None), (cell.number,)

    def _is_of_cursor(self, tag: Tag, trace: WireTrace) -> bool:
        return isinstance(tag, frozenset) and tag <= trace.addressing and not self.space.members(tag)

    def _samples(self, settings: ControlSettings) -> dict[int, int]:
        numbers = {(start, self.word): self.space.block(index) for index, start in enumerate(self.pointers, 1)}
        numbers |= {(start + self.word, self.word): numbers[start, self.word] for start in self.spans}
        for control, setting in settings.items():
            if control.kind == "text":
                numbers |= {
                    (location, control.width): _CHARACTER
                    for location in control.locations(setting - 1)[:: control.width]
                }
            else:
                numbers[control[:2]] = numbers.get(control[:2], 0) + setting * control.stride
        numbers = {(start, self.word): target for start, target in self._array_samples(settings).items()} | numbers
        return {start + at: number >> 8 * at & 0xFF for (start, size), number in numbers.items() for at in range(size)}

    def _array_samples(self, settings: ControlSettings) -> dict[int, int]:
        return self.array.samples(min(max(settings.values(), default=0), LENGTH_MAX)) if self.array else {}

    def pointer_locations(self, settings: ControlSettings) -> set[int]:
        starts = *self.pointers, *self._array_samples(settings)
        return {start + index for start in starts for index in range(self.word)}

    def is_stream_check(self, sources: Sources, trace: WireTrace) -> bool:
        """Whether a branch on these is a check for room or for failure, rather than a choice of layout."""
        return bool(sources & trace.addressing) or self.space.result in sources

    def _explore_stream(self) -> WireTrace:
        """Inverts the branches on each part of the stream's state, and keeps the variant that writes."""
        self.inverted, self.ambiguity, self.examined, self.assumptions = frozenset(), None, set(), {}
        self.part_sizes = {}
        best = self._run({}, self.inverted, RUN_STEPS_MAX)
        if sizes := find_part_sizes(best):
            self.part_sizes = sizes
            best = self._run({}, self.inverted, RUN_STEPS_MAX)
        queue = self._branches_to_invert(best, self.inverted)
        for _ in range(STREAMS_MAX):
            if not queue or (best.cells and best.machine.step >= RUN_STEPS_MAX):
                break
            inverted, sources, site = queue.pop(0)
            self.examined.add(sources)
            other = self._run({}, inverted, 2 * best.machine.step if best.cells else RUN_STEPS_MAX // 4)
            is_stream_check = self.is_stream_check(sources, other) or self.is_stream_check(sources, best)
            if len(other.cells) > len(best.cells) and (is_stream_check or not best.cells):
                best, self.inverted, queue = other, inverted, self._branches_to_invert(other, inverted)
            elif not best.cells:
                queue += self._branches_to_invert(other, inverted)
            elif not is_stream_check:
                self._compare(best, other, site)
        return best

    def _branches_to_invert(
        self, trace: WireTrace, inverted: frozenset[Sources]
    ) -> list[tuple[frozenset[Sources], Sources, int]]:
        sites = {each.environment: each.site for each in reversed(trace.machine.decisions) if each.outcome is not None}
        return [
            (inverted | {sources}, sources, site)
            for sources, site in reversed(sites.items())
            if sources and sources not in self.examined and (trace.unknown_part or not sources & trace.addressing)
        ]

    def _compare(self, best: WireTrace, other: WireTrace, site: int) -> None:
        if other.aborted or (not other.unknown_part and (not other.cells or other.origins == best.origins)):
            return
        position = common_length(best.origins, other.origins)
        if other.unknown_part and position == len(other.origins):
            self.assumptions[f"has a branch on the stream's state at {site:#x}, and one way was not followed"] = (
                "medium"
            )
        elif not self.ambiguity or position < self.ambiguity[0]:
            self.ambiguity = (
                position,
                UnknownPart(site, "sends different things according to the stream's state or a global"),
            )


def common_length(first: Sequence[object], second: Sequence[object]) -> int:
    differences = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
