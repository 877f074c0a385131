"""Which fields of each kind of event are compared, and how far they may differ.

Everything is exact, unless a line that somebody wrote says otherwise. The first of these that applies decides:

1. The scenario's tolerance for `event.KIND` or `event.KIND.FIELD`.
2. A timeline. It judges the fields that it follows, and its tolerance holds for coordinates in any event.
3. The tolerance of a measure that is one call, such as `mean('shot.speed')`, for that field of each event it selects.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lastro.compare.diagnosis.distance import Allowance
from lastro.compare.diagnosis.formatting import percent, show
from lastro.compare.gaps.measures import sole_aggregate
from lastro.compare.gaps.timelines import allowance_of_measures
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.subject_index import NO_SUBJECTS
from lastro.compare.inputs.trace_reader import event_selection
from lastro.core.errors import BadInputError
from lastro.core.names import abridge, find_name, match_name
from lastro.lab.engine import TIMING_KIND, Field
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.run.measures import EVENT, TIMELINE
from lastro.lab.scenario.model import Tolerance

TIME = "t"
_NUMERIC = ("number", "decimal")


class SelectionTolerance(NamedTuple):
    """A tolerance, and the events that it is for."""

    tolerance: Tolerance
    selection: Aggregate | None = None
    """The filters of the measure that it comes from. None for all the events."""


@dataclass(frozen=True)
class EventRules:
    """How one kind of event is compared."""

    kind: str
    is_judged: bool
    fields: Mapping[str, Field]
    """Those that are compared."""
    subject: str | None
    """The one among them that has the id of the event's subject."""
    ids: Sequence[str]
    """All among them that have a subject's id."""
    limits: Mapping[str, Sequence[SelectionTolerance]]
    """For the numbers that need not be equal. The largest that is for an event applies."""
    time: Allowance | None
    """None if only the order of each subject's events is compared."""
    counts: Sequence[SelectionTolerance]
    """How many events may be missing or extra."""
    is_sampled: bool
    """Whether a timeline follows the kind, so that each side may report it at a rate of its own."""
    loosenings: Sequence[str]

    @property
    def allowed(self) -> dict[str, str]:
        """What may differ and by how much, in words, by field."""
        time = self.time or Allowance(0, math.inf)
        parts = [f"{show(time.slack_s, 3)} s"] * bool(time.slack_s) + [percent(time.share)] * bool(time.share)
        allowed = {TIME: " + ".join(parts) if self.time else "any"} if parts else {}
        for name, limits in self.limits.items():
            allowed[name] = " or ".join(dict.fromkeys(_as_written(each.tolerance) for each in limits))
        return allowed

    @property
    def selections(self) -> set[Aggregate]:
        limits = [*self.counts, *(limit for each in self.limits.values() for limit in each)]
        return {each.selection for each in limits if each.selection}


def find_rules(terms: CommonTerms) -> dict[str, EventRules]:
    """The rules for each kind that both sides recorded. Raises `BadInputError` for a tolerance that names no field."""
    written = {kind: dict(_written_tolerances(kind, terms)) for kind in terms.declared.events}
    kinds = (kind for kind in terms.kinds if kind not in (TIMING_KIND, *terms.declared.records))
    return {kind: _rules_of(kind, written[kind], terms) for kind in kinds}


def _written_tolerances(kind: str, terms: CommonTerms) -> Iterator[tuple[str, Tolerance]]:
    """The scenario's tolerances for this kind's fields. Only here are both sides' fields known."""
    fields, prefix = terms.declared.events[kind], f"{EVENT}{kind}."
    for key, tolerance in terms.checks.tolerances.items():
        if key.startswith(prefix) and key not in terms.checks.measures:
            name = match_name("field", key.removeprefix(prefix), [TIME, *fields], ("tolerance", key))
            is_number = name == TIME or (fields[name].kind in _NUMERIC and name not in _id_fields(fields, terms))
            if not (is_number or tolerance.is_any):
                raise BadInputError(f'{name} is not a quantity; write "any" to leave it out', ("tolerance", key))
            yield name, tolerance


def _rules_of(kind: str, written: Mapping[str, Tolerance], terms: CommonTerms) -> EventRules:
    declared, what = terms.declared.events[kind], EVENT + kind
    if what in terms.checks.tolerances and what not in terms.checks.measures:
        return EventRules(kind, False, {}, None, (), {}, None, (), False, [f"{what} has the tolerance any"])
    loosenings = [
        f"{what}.{name} has the tolerance {_as_written(each)}" for name, each in written.items() if each.amount
    ]
    timelines = [each for each in terms.timelines.values() if kind in each.events]
    followed = {name.casefold() for each in timelines for name in each.fields}
    all_ids, fields, limits = _id_fields(declared, terms), {}, dict[str, list[SelectionTolerance]]()
    for name, field in declared.items():
        if not terms.has_field(0, kind, name) or (name.casefold() in followed and name not in written):
            continue
        own = [SelectionTolerance(written[name])] if name in written else []
        if not own and field.kind in _NUMERIC and name not in all_ids:
            own = [SelectionTolerance(_tolerance_of_timelines(kind, name, terms))]
            for aggregate, limit in _tolerant_measures(kind, terms):
                if aggregate.field == name and _bounds_values(aggregate, limit.tolerance):
                    own.append(limit)
                    loosenings.append(f"{what}.{name} has a measure's tolerance, {_as_written(limit.tolerance)}")
        if not any(each.tolerance.is_any for each in own):
            fields[name] = field
            limits |= {name: own} if (own := [each for each in own if each.tolerance.amount]) else {}
    measured = () if timelines else _tolerant_measures(kind, terms)
    counts = [limit for aggregate, limit in measured if _bounds_count(aggregate, limit.tolerance)]
    loosenings += [
        f"{_as_written(each.tolerance)} of {what} may be missing or extra, as a measure allows" for each in counts
    ]
    ids = [name for name in all_ids if name in fields]
    subject = find_name((terms.declared.subjects or NO_SUBJECTS).id, ids)
    time = _time_allowance(written.get(TIME), terms)
    return EventRules(kind, True, fields, subject, ids, limits, time, counts, bool(timelines), loosenings)


def _id_fields(fields: Mapping[str, Field], terms: CommonTerms) -> list[str]:
    """The subject's id, and each field such as `source` that comes with its subject's group, as in `source_tag`."""
    subjects = terms.declared.subjects
    if not (subjects and subjects.key):
        return []
    return [name for name in fields if find_name(name, [subjects.id]) or find_name(f"{name}_{subjects.key[0]}", fields)]


def _tolerance_of_timelines(kind: str, name: str, terms: CommonTerms) -> Tolerance:
    """A coordinate has the tolerance of a path, and a value that starts a timeline has that timeline's."""
    subjects, limits = terms.declared.subjects or NO_SUBJECTS, []
    is_coordinate = terms.declared.events[kind][name].axis is not None
    for title, timeline in terms.declared.timelines.items():
        starts_it = kind in subjects.introduced_by and name in timeline.fields
        if starts_it or (is_coordinate and terms.is_path(timeline)):
            own = terms.checks.tolerances.get(TIMELINE + title)
            limits.append(own.amount if own and not own.is_percentage else timeline.tolerance)
    return Tolerance(min(limits, default=0), is_percentage=False)


def _tolerant_measures(kind: str, terms: CommonTerms) -> Iterator[tuple[Aggregate, SelectionTolerance]]:
    """A measure with the tolerance `any` is only there to be shown, so it loosens nothing."""
    for name, measure in terms.checks.measures.items():
        aggregate, tolerance = sole_aggregate(measure), terms.checks.tolerances.get(name)
        if aggregate and aggregate.kind == kind and tolerance and tolerance.amount and not tolerance.is_any:
            yield aggregate, SelectionTolerance(tolerance, event_selection(aggregate) if aggregate.filters else None)


def _bounds_values(aggregate: Aggregate, tolerance: Tolerance) -> bool:
    """Whether the tolerance is in the field's own unit, or has none."""
    return aggregate.function not in ("count", "interval") and (aggregate.function != "rate" or tolerance.is_percentage)


def _bounds_count(aggregate: Aggregate, tolerance: Tolerance) -> bool:
    is_sum = aggregate.function == "total" or (aggregate.function == "rate" and tolerance.is_percentage)
    return aggregate.function == "count" or (is_sum and aggregate.field is None)


def _time_allowance(written: Tolerance | None, terms: CommonTerms) -> Allowance | None:
    if written is None:
        return allowance_of_measures(terms)
    if written.is_percentage:
        return Allowance(0, terms.tick_slack_s, written.amount / 100)
    return None if written.is_any else Allowance(0, max(terms.tick_slack_s, written.amount))


def describe_uncompared(rules: EventRules, terms: CommonTerms) -> Iterator[str]:
    """A note on the fields that only the remake has."""
    if names := [name for name in terms.declared.events[rules.kind] if not terms.has_field(0, rules.kind, name)]:
        yield f"the original's {rules.kind!r} events have no {abridge(names)}, so that is not compared"


def _as_written(tolerance: Tolerance) -> str:
    written = tolerance.as_written()
    return written if isinstance(written, str) else show(written)
