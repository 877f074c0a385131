"""Checks a scenario's measures, assertions and `stop_when`, and evaluates them from events and gauges alone."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from lastro.core.errors import BadInputError, in_file
from lastro.core.names import find_name, match_name
from lastro.lab.engine import TIMING_KIND, GaugeValue
from lastro.lab.expressions.aggregates import ACCUMULATORS, Accumulator
from lastro.lab.expressions.checker import check_expression
from lastro.lab.expressions.evaluator import UNKNOWN, Value, make_evaluator
from lastro.lab.expressions.scope import TIME_SLOT, CheckedExpression, ExpressionInputs, ExpressionScope, gauge_slot
from lastro.lab.scenario.model import Scenario, Tolerance
from lastro.lab.trace.declarations import Declarations, in_group
from lastro.lab.trace.events import Events
from lastro.lab.ui_driver import windowed_run

ALL_GAUGES = "gauges"
TIMELINE, RECORD, EVENT = "timeline.", "record.", "event."
"""The prefixes that distinguish timelines, records and events from measures, as in a scenario's `tolerance`."""


@dataclass(frozen=True)
class ScenarioChecks:
    """A scenario's checked expressions and tolerances, and what its trace must record for them."""

    measures: Mapping[str, CheckedExpression]
    assertions: Sequence[CheckedExpression]
    stop_when: CheckedExpression | None
    tolerances: Mapping[str, Tolerance]
    needs: ExpressionInputs
    kinds: Sequence[str]
    """The kinds of event that the trace must contain."""
    gauges: Sequence[str]
    """The gauges whose changes the trace must contain."""


def with_lab_gauges(scenario: Scenario, declared: Declarations) -> Declarations:
    """Adds the `ui.*` gauges if the scenario opens a window."""
    return replace(declared, gauges={**declared.gauges, **windowed_run.GAUGES}) if scenario.opens_window else declared


def check_scenario(scenario: Scenario, declared: Declarations) -> ScenarioChecks:
    declared = with_lab_gauges(scenario, declared)
    scope = ExpressionScope(declared.events, declared.gauges, declared.vocabularies, scenario.measures)
    needs = ExpressionInputs()

    def check(text: str, *place: str | int, condition: bool = True) -> CheckedExpression:
        with in_file(None, place):
            expression = check_expression(text, scope, condition=condition)
        needs.include(expression.needs)
        return expression

    for name, text in scenario.measures.items():
        if duplicate := find_name(name, scope.measures):
            raise BadInputError(
                f"{name!r} differs from {duplicate!r} only in letter case; rename it", ("measure", name)
            )
        scope.measures[name] = check(text, "measure", name, condition=False)
    ending = windowed_run.ALL_TAKEN if scenario.stop_when is None and scenario.opens_window else scenario.stop_when
    stop_when = None if ending is None else check(ending, "stop_when")
    assertions = [check(text, "assert", index) for index, text in enumerate(scenario.assertions)]
    assertions += [check(text, "steps") for text in windowed_run.STEP_ASSERTIONS if scenario.steps]
    tolerances = _check_tolerances(scenario, declared)
    kinds, gauges = _to_record(scenario, declared, needs, tolerances)
    return ScenarioChecks(scope.measures, assertions, stop_when, tolerances, needs, kinds, gauges)


def _check_tolerances(scenario: Scenario, declared: Declarations) -> dict[str, Tolerance]:
    records = [RECORD + kind for kind in declared.records]
    names = [*scenario.measures, *(TIMELINE + name for name in declared.timelines), *records]
    tolerances = {}
    for written, tolerance in scenario.tolerance.items():
        if written.casefold().startswith(EVENT) and not find_name(written, names):
            tolerances[_check_event_tolerance(written, tolerance, declared)] = tolerance
            continue
        name = match_name("measure", written, names, ("tolerance", written))
        if name in records and not tolerance.is_any:
            raise BadInputError('records are compared exactly; write "any" to leave them out', ("tolerance", written))
        tolerances[name] = tolerance
    return tolerances


def _check_event_tolerance(written: str, tolerance: Tolerance, declared: Declarations) -> str:
    """The key with its kind as declared. A comparison checks the field, which only the other engine may have."""
    place, rest = ("tolerance", written), written[len(EVENT) :]
    kind, dot, field = (rest, "", "") if find_name(rest, declared.events) else rest.partition(".")
    kind = match_name("event", kind, [each for each in declared.events if each != TIMING_KIND], place)
    if kind in declared.records:
        raise BadInputError(
            f'these are records, and compared exactly; write "{RECORD}{kind}": "any" to leave them out', place
        )
    if not (dot or tolerance.is_any):
        raise BadInputError(f'write "any" to leave these events out, or name a field, as in "{EVENT}{kind}.t"', place)
    return f"{EVENT}{kind}{dot}{field}"


def _to_record(
    scenario: Scenario, declared: Declarations, needs: ExpressionInputs, tolerances: Mapping[str, Tolerance]
) -> tuple[list[str], list[str]]:
    wanted = {aggregate.kind for aggregate in needs.aggregates.values()} | set(declared.records)
    for index, kind in enumerate(scenario.record):
        wanted.add(match_name("event", kind, [*declared.events, ALL_GAUGES], ("record", index)))
    bounded = [name for name, tolerance in tolerances.items() if not tolerance.is_any]
    wanted.update(kind for kind in declared.events for name in bounded if name.startswith(f"{EVENT}{kind}."))
    timelines = [timeline for name, timeline in declared.timelines.items() if TIMELINE + name in tolerances]
    for timeline in timelines:
        wanted.update(timeline.events, declared.subjects.introduced_by if timeline.events and declared.subjects else ())
    followed = {name for name in declared.gauges for timeline in timelines if in_group(name, timeline.gauges)}
    followed.update(declared.gauges if ALL_GAUGES in wanted else needs.gauges.values())
    return [kind for kind in declared.events if kind in wanted], [name for name in declared.gauges if name in followed]


class MeasureEvaluator:
    """Evaluates expressions over the events and gauges so far. Live runs and recordings both use it, so they agree."""

    def __init__(self, needs: ExpressionInputs) -> None:
        self._slots: dict[str, Value] = dict.fromkeys(needs.gauges, UNKNOWN)
        self._evaluate = make_evaluator(self._slots)
        self._by_slot = {slot: ACCUMULATORS[each.function](each) for slot, each in needs.aggregates.items()}
        self._by_kind: dict[str, list[Accumulator]] = defaultdict(list)
        for accumulator in self._by_slot.values():
            self._by_kind[accumulator.aggregate.kind].append(accumulator)
        self._unrecorded: Collection[str] = ()

    def add(self, events: Events) -> None:
        for accumulator in self._by_kind.get(events.kind, ()):
            accumulator.add(events)

    def set_gauges(self, gauges: Mapping[str, GaugeValue]) -> None:
        for name, value in gauges.items():
            self._slots[gauge_slot(name)] = value

    def mark_unrecorded(self, kinds: Collection[str]) -> None:
        """Marks kinds of event that the trace did not record, so that even their count is unknown."""
        self._unrecorded = kinds

    def evaluate(self, expression: CheckedExpression, t: float) -> Value:
        slots = self._slots
        slots[TIME_SLOT] = t
        for slot, aggregate in expression.needs.aggregates.items():
            slots[slot] = UNKNOWN if aggregate.kind in self._unrecorded else self._by_slot[slot].value(t)
        for slot, tree in expression.needs.measures.items():
            slots[slot] = self._evaluate(tree)
        return self._evaluate(expression.tree)

    def values_seen(self, expression: CheckedExpression) -> dict[str, Value]:
        """What the names in an expression stood for when it was last evaluated."""
        return {label: self._slots[slot] for label, slot in expression.shown.items()}
