"""Finds a serialiser's shape by experiment.

A run with a message of zeros shows which member each byte of the wire copies. If no branch, size or address depended
on a member, that is the layout of every message, and we are done.

Otherwise each such member is a knob. Setting it to 1 and 2 suggests a list, a text or an optional part. That
hypothesis must then predict, byte for byte, the runs with other settings, among them the numbers that the code
compares the knob with. So no loop has to be recognised, however it was unrolled. The layout ends in "unknown" at the
first byte that was predicted wrongly, or that follows a decision which the experiments did not cover.
"""

from collections import defaultdict
from contextlib import suppress

from lastro.binary.wire.emulation.interpreter import RUN_STEPS_MAX, Interpreter, Method
from lastro.binary.wire.emulation.machine import Decision
from lastro.binary.wire.emulation.memory import POINTERS_MAX
from lastro.binary.wire.emulation.values import mask
from lastro.binary.wire.inference.pointer_arrays import find_pointer_array
from lastro.binary.wire.inference.shapes import Insert, Shape, fit_lengths, fit_list, fit_options
from lastro.binary.wire.inference.thresholds import THRESHOLDS_MAX, LengthLimit, find_thresholds
from lastro.binary.wire.inference.tracing import Knob, NewPointerError, Settings, Tracer
from lastro.binary.wire.inference.wire_bytes import Gap, Trace

KNOBS_MAX = 8
PROBES_MAX = 14
SPANS_MAX = 4
_OPTION_STEPS_MAX = 1000
_NO_PATTERN = "depends on a member in a way that is no list or option"
_LENGTHS = 1, 2, 3, 17
_SHORT_LENGTH_MAX = 128
_STRIDES = 1, 2, 4, 8, 12, 16, 20, 24, 32, 3, 6, 10, 28, 40, 48, 64
Taken = tuple[Settings, Trace, Decision]


def infer(interpreter: Interpreter, method: Method) -> tuple[Shape, list[int]]:
    """The shape, and the addresses of the members that are pointers."""
    shape, tracer = _try_forms(Tracer(interpreter, method))
    tried: set[int] = set()
    while shape.end and len(tried) < SPANS_MAX and (pairs := [pair for pair in tracer.pairs if pair not in tried]):
        tried.add(pairs[0])
        other, other_tracer = _try_forms(Tracer(interpreter, method, [*tracer.spans, pairs[0]]))
        if sum(insert.knob.kind == "span" for insert in other.inserts) == len(other_tracer.spans):
            shape, tracer = other, other_tracer
    return shape, tracer.pointers


def _try_forms(tracer: Tracer) -> tuple[Shape, Tracer]:
    """Takes the pointers one by one, and failing that some of them for an array."""
    shape = _experiment(tracer)
    if shape.end and (array := find_pointer_array(tracer.pointers, tracer.space)):
        other_tracer = Tracer(tracer.interpreter, tracer.method, tracer.spans)
        other_tracer.array, other_tracer.pointers = array, tracer.pointers[: tracer.pointers.index(array.first) + 1]
        if (other := _experiment(other_tracer)).lists_its_array():
            return other, other_tracer
    return shape, tracer


def _experiment(tracer: Tracer) -> Shape:
    while True:  # A tracer takes only so many pointers.
        with suppress(NewPointerError):
            return _Experiment(tracer).conclude()


class _Experiment:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.pointer_places = tracer.pointer_places({})
        self.knobs = self._find_knobs(tracer.settle())
        self.runs: dict[int, tuple[Settings, Trace]] = {}
        self.shape = Shape(self._run({}), doubts=dict(tracer.doubts), array=tracer.array)

    def conclude(self) -> Shape:
        shape = self.shape
        if shape.empty.gap:
            shape.cut(len(shape.empty.keys), shape.empty.gap)
        if self.tracer.ambiguity:
            shape.cut(*self.tracer.ambiguity)
        lists = [insert for index in range(len(self.knobs)) if (insert := self._find_list(index))]
        filled = {insert.knob: 2 for insert in lists}
        switches = {knob: self._find_options(knob) for knob in self.knobs if knob not in filled}
        for insert in lists:
            self._probe_list(insert)
        for knob, tried in switches.items():
            for setting in tried:
                self._check({knob: setting})
                self._check(filled | {knob: setting})
        self._check(
            filled
            | {
                each.knob: each.condition.equals or each.condition.mask or 1
                for each in shape.switched()
                if each.condition
            }
        )
        for settings, trace in self.runs.values():
            self._audit(settings, trace, filled)
        for knob in self.knobs:
            self._audit_coverage(knob, is_list=knob in filled)
        return shape

    def _run(self, settings: Settings) -> Trace:
        settings = dict.fromkeys(self.knobs, 0) | dict(settings)
        trace = self.tracer.trace(settings)
        self.runs[id(trace)] = settings, trace
        return trace

    def _find_knobs(self, trace: Trace) -> list[Knob]:
        if trace.machine.step >= RUN_STEPS_MAX:  # Every further run would be as long, and show no more.
            return []
        places = {place for decision in trace.machine.decisions for place in decision.members} - self.pointer_places
        starts = {start for start, _ in trace.machine.memory.loads}
        knobs: list[Knob] = []
        for place in sorted(places):
            if place - 1 in places and place not in starts and knobs[-1].width < 8:
                knobs[-1] = knobs[-1]._replace(width=knobs[-1].width + 1)
            else:
                knobs.append(Knob(place, 1))
        ends = {start + self.tracer.word for start in self.tracer.spans}
        return [
            knob._replace(kind="span") if knob.address in ends else self._as_text(knob) for knob in knobs[:KNOBS_MAX]
        ]

    def _as_text(self, knob: Knob) -> Knob:
        """It is a text if the code looks at one character after another."""
        if knob.width > 2:
            return knob

        def looks_at_end(settings: Settings, length: int) -> bool:
            end = knob.address + length * knob.width
            return any(end in decision.members for decision in self.tracer.trace(settings).machine.decisions)

        text = knob._replace(kind="text")
        is_text = not looks_at_end({}, 1) and looks_at_end({knob: 1}, 1) and looks_at_end({text: 3}, 3)
        return text if is_text else knob

    def _find_list(self, index: int) -> Insert | None:
        knob, fits = self.knobs[index], []
        rest = {other: 0 for other in self.knobs if other != knob}
        for stride in _STRIDES if knob.kind == "span" else (1,):
            trial = knob._replace(stride=stride)
            one = self.tracer.trace(rest | {trial: 1})
            if len(one.keys) <= len(self.shape.empty.keys) or (one.gap and not self.shape.empty.gap):
                continue
            insert = fit_list(trial, self.shape, one, self.tracer.trace(rest | {trial: 2}))
            if insert and (knob.kind != "span" or insert.stride == stride):
                fits.append((insert, fit_lengths(insert, self.shape.empty, one)))
                if fits[-1][1] or None not in self.shape.empty.keys:
                    break
        if not fits:
            return None
        insert, lengths = max(fits, key=lambda fit: bool(fit[1]))
        self.knobs[index] = insert.knob
        self.shape.inserts.append(insert)
        self.shape.lengths += lengths
        return insert

    def _uncovered(self, knob: Knob) -> list[Taken]:
        """The decisions on a knob that have not been seen to go both ways."""
        outcomes: dict[int, set[bool | None]] = defaultdict(set)
        first: dict[int, Taken] = {}
        for settings, trace in self.runs.values():
            for decision in trace.machine.decisions:
                if decision.concerns(knob.places()):
                    outcomes[decision.site].add(decision.outcome)
                    first.setdefault(decision.site, (settings, trace, decision))
        return [found for site, found in first.items() if len(outcomes[site]) < 2]

    def _probe(self, knob: Knob, usual: tuple[int, ...], setting_max: int) -> list[int]:
        """Runs the settings that the code's comparisons suggest, and the usual ones."""
        tried: list[int] = []
        first = {
            each.site: each for each in reversed(self.shape.empty.machine.decisions) if each.concerns(knob.places())
        }
        open_decisions: list[Taken] = [({}, self.shape.empty, decision) for decision in first.values()]
        wanted: list[int] = [*usual, *self._suggested(knob, open_decisions)]
        while fresh := [each for each in dict.fromkeys(wanted) if 0 < each <= setting_max and each not in tried]:
            for setting in fresh[: PROBES_MAX - len(tried)]:
                tried.append(setting)
                self._run({knob: setting})
            wanted = self._suggested(knob, self._uncovered(knob)) if len(tried) < PROBES_MAX else []
        return tried

    def _suggested(self, knob: Knob, decisions: list[Taken]) -> list[int]:
        """The number compared with, and the next, since a limit changes nothing until it is passed."""
        return [
            (settings.get(knob, 0) + knob.suggested_change(decision) + nudge) & mask(knob.width)
            for settings, trace, decision in decisions
            if decision.outcome is not None and not self.tracer.is_routine(decision.surroundings, trace)
            for nudge in (0, 1)
        ]

    def _probe_list(self, insert: Insert) -> None:
        tried = self._probe(insert.knob, _LENGTHS, _SHORT_LENGTH_MAX)
        if (failed := LengthLimit(self.tracer, self.shape, insert, self._run).find(tried)) is not None:
            self._check({insert.knob: failed})

    def _near_thresholds(self, knob: Knob) -> list[int]:
        runs = [(setting, self._run({knob: setting})) for setting in (1, 2)]
        found = find_thresholds(self.tracer, knob, runs, is_list=False)
        if found[THRESHOLDS_MAX:]:
            self.shape.doubts["compares a member with more numbers than were tried"] = "medium"
        return [each + nudge & mask(knob.width) for each in found[:THRESHOLDS_MAX] for nudge in (-1, 0, 1)]

    def _find_options(self, knob: Knob) -> list[int]:
        """Adds the parts that a knob switches on, and gives the settings that the result must answer for."""
        if knob.kind != "number":
            return []
        empty, bits = self.shape.empty, [1 << index for index in range(8 * knob.width)]
        for bit in bits:  # A count that fitted no list would make each further run longer, and show no more.
            trace = self._run({knob: bit})
            is_lost = trace.gap and not trace.gave_up and trace.gap != empty.gap
            if is_lost or trace.machine.step > empty.machine.step + _OPTION_STEPS_MAX:
                first = next((each for each in empty.machine.decisions if each.concerns(knob.places())), None)
                position, site = (empty.position_at(first.step), first.site) if first else (0, trace.machine.site)
                self.shape.cut(position, Gap(site, _NO_PATTERN))
                return []
        settings = dict.fromkeys(
            [*bits, *self._probe(knob, (1, 2, 3, sum(bits)), sum(bits)), *self._near_thresholds(knob)]
        )
        traces = {setting: trace for setting in settings if not (trace := self._run({knob: setting})).gave_up}
        fit_options(self.shape, knob, traces)
        conditions = [each.condition for each in self.shape.switched() if each.knob == knob and each.condition]
        # What seems to want one value may ignore some of its bits.
        return [*traces, *(each.equals ^ bit for each in conditions if each.equals for bit in bits)]

    def _check(self, settings: Settings) -> None:
        trace = self._run(settings)
        position = self.shape.first_error(settings, trace)
        if position is not None:
            places = {place for knob, setting in settings.items() if setting for place in knob.places()}
            site = next((each.site for each in trace.machine.decisions if each.members & places), trace.machine.site)
            self.shape.cut(position, trace.gap or Gap(site, _NO_PATTERN))

    def _audit(self, settings: Settings, trace: Trace, lists: Settings) -> None:
        """Answers for every decision of a run, since one that was not explored may hide another layout."""
        shape, machine = self.shape, trace.machine
        shape.doubts |= machine.doubts
        if all(settings[knob] <= 1 for knob in lists if knob in settings):  # A longer list may run into other members.
            shape.types |= machine.types
            shape.loads |= machine.memory.loads
        if trace.gave_up:
            shape.doubts[f"refuses some values, at {machine.site:#x}"] = "high"
        pointer_places = self.tracer.pointer_places(settings)
        known = pointer_places.union(*(knob.places(setting) for knob, setting in settings.items()))
        unexplored = [decision for decision in machine.decisions if not decision.members <= known][:1]
        for decision in unexplored:
            self._cut_at(decision, settings, trace)
        for decision in machine.decisions:
            if decision.outcome is None or self.tracer.is_routine(decision.surroundings, trace):
                continue
            if decision.surroundings and decision.surroundings not in self.tracer.examined:
                shape.doubts["has a branch on the stream's state that was followed one way only"] = "medium"
            elif decision.members and decision.members <= pointer_places:
                shape.doubts["tests a pointer, which was taken not to be null"] = "medium"
                if len(self.tracer.pointers) >= POINTERS_MAX:  # As in a linked list, which then has no end.
                    self._cut_at(decision, settings, trace)

    def _audit_coverage(self, knob: Knob, *, is_list: bool) -> None:
        """An unrolled loop has more branches than short lists take, so for a list that is only a doubt."""
        for settings, trace, decision in self._uncovered(knob):
            if not is_list:
                self._cut_at(decision, settings, trace)
            elif decision.outcome is not None and not self.tracer.is_routine(decision.surroundings, trace):
                self.shape.doubts["has a branch on a list's length that no trial took"] = "medium"

    def _cut_at(self, decision: Decision, settings: Settings, trace: Trace) -> None:
        position = self.shape.position_of(trace.position_at(decision.step), settings)
        self.shape.cut(position, Gap(decision.site, "depends on a member in a way that was not explored"))
