"""Infers a serialiser's layout by running it with different member values.

A run with a message of zeros shows which member each output byte copies. If no branch, size or address depended on a
member, every message has that layout.

Otherwise each such member is a control member. Setting it to 1 and 2 suggests a list, a text or an optional part. That
hypothesis must then predict, byte for byte, the runs with other settings, including the numbers that the code compares
the member with. So no loop has to be recognised, however it was unrolled. The layout ends in "unknown" at the first
byte that was predicted wrongly, or that follows a decision which the experiments did not cover.
"""

from collections import defaultdict
from contextlib import suppress

from lastro.binary.wire.emulation.interpreter import RUN_STEPS_MAX, Interpreter, Method
from lastro.binary.wire.emulation.machine import Decision
from lastro.binary.wire.emulation.memory import POINTERS_MAX
from lastro.binary.wire.emulation.tagged_values import mask
from lastro.binary.wire.inference.layout_hypothesis import (
    Insertion,
    LayoutHypothesis,
    fit_lengths,
    fit_list,
    fit_options,
)
from lastro.binary.wire.inference.pointer_arrays import find_pointer_array
from lastro.binary.wire.inference.thresholds import THRESHOLDS_MAX, LengthLimitSearch, find_thresholds
from lastro.binary.wire.inference.tracing import ControlMember, ControlSettings, NewPointerError, Tracer
from lastro.binary.wire.inference.wire_bytes import UnknownPart, WireTrace

CONTROLS_MAX = 8
PROBES_MAX = 14
SPANS_MAX = 4
_OPTION_STEPS_MAX = 1000
_NO_PATTERN = "depends on a member, but not as a list's length or as the flag of an optional part"
_LENGTHS = 1, 2, 3, 17
_SHORT_LENGTH_MAX = 128
_STRIDES = 1, 2, 4, 8, 12, 16, 20, 24, 32, 3, 6, 10, 28, 40, 48, 64
RecordedDecision = tuple[ControlSettings, WireTrace, Decision]


def infer_layout(interpreter: Interpreter, method: Method) -> tuple[LayoutHypothesis, list[int]]:
    """Returns the layout that fits every run, and the addresses of the members that are pointers."""
    hypothesis, tracer = _try_pointer_forms(Tracer(interpreter, method))
    tried: set[int] = set()
    while hypothesis.end and len(tried) < SPANS_MAX and (pairs := [pair for pair in tracer.pairs if pair not in tried]):
        tried.add(pairs[0])
        other, other_tracer = _try_pointer_forms(Tracer(interpreter, method, [*tracer.spans, pairs[0]]))
        if sum(insertion.control.kind == "span" for insertion in other.insertions) == len(other_tracer.spans):
            hypothesis, tracer = other, other_tracer
    return hypothesis, tracer.pointers


def _try_pointer_forms(tracer: Tracer) -> tuple[LayoutHypothesis, Tracer]:
    """Treats the pointers as separate members, and if that fails, some of them as an array."""
    hypothesis = _experiment(tracer)
    if hypothesis.end and (array := find_pointer_array(tracer.pointers, tracer.space)):
        other_tracer = Tracer(tracer.interpreter, tracer.method, tracer.spans)
        other_tracer.array, other_tracer.pointers = array, tracer.pointers[: tracer.pointers.index(array.first) + 1]
        if (other := _experiment(other_tracer)).lists_its_array():
            return other, other_tracer
    return hypothesis, tracer


def _experiment(tracer: Tracer) -> LayoutHypothesis:
    while True:  # This ends, since a tracer accepts a limited number of pointers.
        with suppress(NewPointerError):
            return _Experiment(tracer).run_all()


class _Experiment:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.pointer_locations = tracer.pointer_locations({})
        self.controls = self._find_controls(tracer.choose_setup())
        self.runs: dict[int, tuple[ControlSettings, WireTrace]] = {}
        self.hypothesis = LayoutHypothesis(self._run({}), assumptions=dict(tracer.assumptions), array=tracer.array)

    def run_all(self) -> LayoutHypothesis:
        hypothesis = self.hypothesis
        if hypothesis.empty.unknown_part:
            hypothesis.mark_unknown_from(len(hypothesis.empty.origins), hypothesis.empty.unknown_part)
        if self.tracer.ambiguity:
            hypothesis.mark_unknown_from(*self.tracer.ambiguity)
        lists = [insertion for index in range(len(self.controls)) if (insertion := self._find_list(index))]
        filled = {insertion.control: 2 for insertion in lists}
        switches = {control: self._find_options(control) for control in self.controls if control not in filled}
        for insertion in lists:
            self._probe_list(insertion)
        for control, tried in switches.items():
            for setting in tried:
                self._check({control: setting})
                self._check(filled | {control: setting})
        self._check(
            filled
            | {
                each.control: each.condition.equals or each.condition.mask or 1
                for each in hypothesis.controlled_parts()
                if each.condition
            }
        )
        for settings, trace in self.runs.values():
            self._check_decisions(settings, trace, filled)
        for control in self.controls:
            self._check_coverage(control, is_list=control in filled)
        return hypothesis

    def _run(self, settings: ControlSettings) -> WireTrace:
        settings = dict.fromkeys(self.controls, 0) | dict(settings)
        trace = self.tracer.trace(settings)
        self.runs[id(trace)] = settings, trace
        return trace

    def _find_controls(self, trace: WireTrace) -> list[ControlMember]:
        if trace.machine.step >= RUN_STEPS_MAX:  # Every further run would be as long, and show no more.
            return []
        locations = {
            location for decision in trace.machine.decisions for location in decision.members
        } - self.pointer_locations
        starts = {start for start, _ in trace.machine.memory.loads}
        controls: list[ControlMember] = []
        for location in sorted(locations):
            if location - 1 in locations and location not in starts and controls[-1].width < 8:
                controls[-1] = controls[-1]._replace(width=controls[-1].width + 1)
            else:
                controls.append(ControlMember(location, 1))
        ends = {start + self.tracer.word for start in self.tracer.spans}
        return [
            control._replace(kind="span") if control.address in ends else self._as_text(control)
            for control in controls[:CONTROLS_MAX]
        ]

    def _as_text(self, control: ControlMember) -> ControlMember:
        """Marks a control member as a text, if the code tests one character after another."""
        if control.width > 2:
            return control

        def looks_at_end(settings: ControlSettings, length: int) -> bool:
            end = control.address + length * control.width
            return any(end in decision.members for decision in self.tracer.trace(settings).machine.decisions)

        text = control._replace(kind="text")
        is_text = not looks_at_end({}, 1) and looks_at_end({control: 1}, 1) and looks_at_end({text: 3}, 3)
        return text if is_text else control

    def _find_list(self, index: int) -> Insertion | None:
        control, fits = self.controls[index], []
        rest = {other: 0 for other in self.controls if other != control}
        for stride in _STRIDES if control.kind == "span" else (1,):
            trial = control._replace(stride=stride)
            one = self.tracer.trace(rest | {trial: 1})
            if len(one.origins) <= len(self.hypothesis.empty.origins) or (
                one.unknown_part and not self.hypothesis.empty.unknown_part
            ):
                continue
            insertion = fit_list(trial, self.hypothesis, one, self.tracer.trace(rest | {trial: 2}))
            if insertion and (control.kind != "span" or insertion.stride == stride):
                fits.append((insertion, fit_lengths(insertion, self.hypothesis.empty, one)))
                if fits[-1][1] or None not in self.hypothesis.empty.origins:
                    break
        if not fits:
            return None
        insertion, lengths = max(fits, key=lambda fit: bool(fit[1]))
        self.controls[index] = insertion.control
        self.hypothesis.insertions.append(insertion)
        self.hypothesis.lengths += lengths
        return insertion

    def _uncovered(self, control: ControlMember) -> list[RecordedDecision]:
        """The decisions on a control member that have not been seen to go both ways.

        A check that the size came out as calculated is left out, since it is meant never to fail.
        """
        outcomes: dict[int, set[bool | None]] = defaultdict(set)
        first: dict[int, RecordedDecision] = {}
        for settings, trace in self.runs.values():
            for decision in trace.machine.decisions:
                if decision.depends_on(control.locations()):
                    outcomes[decision.site].add(decision.outcome)
                    if not decision.is_size_check:
                        first.setdefault(decision.site, (settings, trace, decision))
        return [found for site, found in first.items() if len(outcomes[site]) < 2]

    def _probe(self, control: ControlMember, usual: tuple[int, ...], setting_max: int) -> list[int]:
        """Runs the settings that the code's comparisons suggest, and the usual ones."""
        tried: list[int] = []
        first = {
            each.site: each
            for each in reversed(self.hypothesis.empty.machine.decisions)
            if each.depends_on(control.locations())
        }
        open_decisions: list[RecordedDecision] = [({}, self.hypothesis.empty, decision) for decision in first.values()]
        wanted: list[int] = [*usual, *self._suggested(control, open_decisions)]
        while fresh := [each for each in dict.fromkeys(wanted) if 0 < each <= setting_max and each not in tried]:
            for setting in fresh[: PROBES_MAX - len(tried)]:
                tried.append(setting)
                self._run({control: setting})
            wanted = self._suggested(control, self._uncovered(control)) if len(tried) < PROBES_MAX else []
        return tried

    def _suggested(self, control: ControlMember, decisions: list[RecordedDecision]) -> list[int]:
        """The numbers that the member is compared with, each with the next, as a limit shows only once passed."""
        return [
            (settings.get(control, 0) + control.suggested_change(decision) + delta) & mask(control.width)
            for settings, trace, decision in decisions
            if decision.outcome is not None and not self.tracer.is_stream_check(decision.environment, trace)
            for delta in (0, 1)
        ]

    def _probe_list(self, insertion: Insertion) -> None:
        tried = self._probe(insertion.control, _LENGTHS, _SHORT_LENGTH_MAX)
        if (failed := LengthLimitSearch(self.tracer, self.hypothesis, insertion, self._run).find(tried)) is not None:
            self._check({insertion.control: failed})

    def _near_thresholds(self, control: ControlMember) -> list[int]:
        runs = [(setting, self._run({control: setting})) for setting in (1, 2)]
        found = find_thresholds(self.tracer, control, runs, is_list=False)
        if found[THRESHOLDS_MAX:]:
            self.hypothesis.assumptions["compares a member with more numbers than were tried"] = "medium"
        return [each + delta & mask(control.width) for each in found[:THRESHOLDS_MAX] for delta in (-1, 0, 1)]

    def _find_options(self, control: ControlMember) -> list[int]:
        """Adds the optional parts that a member controls, and returns the settings to check the result against."""
        if control.kind != "number":
            return []
        empty, bits = self.hypothesis.empty, [1 << index for index in range(8 * control.width)]
        for bit in bits:  # A count that fitted no list would make each further run longer, and show no more.
            trace = self._run({control: bit})
            is_lost = trace.unknown_part and not trace.aborted and trace.unknown_part != empty.unknown_part
            if is_lost or trace.machine.step > empty.machine.step + _OPTION_STEPS_MAX:
                first = next((each for each in empty.machine.decisions if each.depends_on(control.locations())), None)
                position, site = (empty.position_at(first.step), first.site) if first else (0, trace.machine.site)
                self.hypothesis.mark_unknown_from(position, UnknownPart(site, _NO_PATTERN))
                return []
        settings = dict.fromkeys(
            [*bits, *self._probe(control, (1, 2, 3, sum(bits)), sum(bits)), *self._near_thresholds(control)]
        )
        traces = {setting: trace for setting in settings if not (trace := self._run({control: setting})).aborted}
        fit_options(self.hypothesis, control, traces)
        conditions = [
            each.condition for each in self.hypothesis.controlled_parts() if each.control == control and each.condition
        ]
        # A test that seems to need one exact value may ignore some of its bits.
        return [*traces, *(each.equals ^ bit for each in conditions if each.equals for bit in bits)]

    def _check(self, settings: ControlSettings) -> None:
        trace = self._run(settings)
        position = self.hypothesis.first_error(settings, trace)
        if position is not None:
            locations = {
                location for control, setting in settings.items() if setting for location in control.locations()
            }
            site = next((each.site for each in trace.machine.decisions if each.members & locations), trace.machine.site)
            self.hypothesis.mark_unknown_from(position, trace.unknown_part or UnknownPart(site, _NO_PATTERN))

    def _check_decisions(self, settings: ControlSettings, trace: WireTrace, lists: ControlSettings) -> None:
        """Accounts for every decision of a run, since one that was not explored may hide another layout."""
        hypothesis, machine = self.hypothesis, trace.machine
        hypothesis.assumptions |= machine.assumptions
        if all(
            settings[control] <= 1 for control in lists if control in settings
        ):  # A longer list may run into other members.
            hypothesis.types |= machine.types
            hypothesis.loads |= machine.memory.loads
        if trace.aborted:
            hypothesis.assumptions[f"refuses some values, at {machine.site:#x}"] = "high"
        pointer_locations = self.tracer.pointer_locations(settings)
        known = pointer_locations.union(*(control.locations(setting) for control, setting in settings.items()))
        unexplored = [decision for decision in machine.decisions if not decision.members <= known][:1]
        for decision in unexplored:
            self._mark_unknown_at(decision, settings, trace)
        for decision in machine.decisions:
            if decision.outcome is None or self.tracer.is_stream_check(decision.environment, trace):
                continue
            if decision.environment and decision.environment not in self.tracer.examined:
                hypothesis.assumptions["has a branch on the stream's state that was followed one way only"] = "medium"
            elif decision.members and decision.members <= pointer_locations:
                hypothesis.assumptions["tests a pointer, which was assumed not to be null"] = "medium"
                if len(self.tracer.pointers) >= POINTERS_MAX:  # As in a linked list, which then has no end.
                    self._mark_unknown_at(decision, settings, trace)

    def _check_coverage(self, control: ControlMember, *, is_list: bool) -> None:
        """Ends the layout at a branch that went only one way. For a list that only lowers the confidence, since an
        unrolled loop has more branches than short lists take.
        """
        for settings, trace, decision in self._uncovered(control):
            if not is_list:
                self._mark_unknown_at(decision, settings, trace)
            elif decision.outcome is not None and not self.tracer.is_stream_check(decision.environment, trace):
                self.hypothesis.assumptions["has a branch on a list's length that no trial took"] = "medium"

    def _mark_unknown_at(self, decision: Decision, settings: ControlSettings, trace: WireTrace) -> None:
        position = self.hypothesis.position_of(trace.position_at(decision.step), settings)
        self.hypothesis.mark_unknown_from(
            position, UnknownPart(decision.site, "depends on a member in a way that was not explored")
        )
