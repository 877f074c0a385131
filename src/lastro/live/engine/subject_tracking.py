"""Tracks a scenario's subjects from tick to tick, and turns what happens to them into events."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lastro.core.errors import BadInputError, in_file
from lastro.lab.trace.clock import Clock
from lastro.live.engine.plan import PlannedAction, ResolvedScenario, SubjectSelector
from lastro.live.process.agent_link import HookCall
from lastro.live.profile.expressions import compile_expression
from lastro.live.profile.model import EventRule
from lastro.live.session.session import Session
from lastro.live.structures import MemoryRecord

Event = dict[str, Any]


@dataclass
class Subject:
    """An entity of the program that the scenario tracks."""

    id: int
    record: MemoryRecord
    tag: str | None
    index: int
    labels: dict[str, int] = field(default_factory=dict)
    earlier: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By kind of event, its fields as that kind last saw them."""


class SubjectTracker:
    """Applies the profile's event rules to the scenario's subjects."""

    def __init__(self, session: Session, plan: ResolvedScenario, kinds: Collection[str]) -> None:
        self.subjects: dict[int, Subject] = {}
        self.events: dict[str, list[Event]] = defaultdict(list)
        self._session, self._table = session, plan.table
        self._name_of = plan.name_of
        self._rules = {kind: rule for kind, rule in plan.table.events.items() if kind in kinds}
        self._clock = Clock(plan.profile.clock.tick_s)
        self._ignored_ids = set(self._read())
        """Until the run begins, all that the scenario has not placed."""
        self._tagged = Counter[str | None]()
        self._expected: list[PlannedAction] = []
        self._calls: dict[tuple[str, int], tuple[Any, dict[str, Any], Event]] = {}
        self._unlabelled: list[tuple[str, Event]] = []
        """This tick's events about subjects that were not tracked yet, each with its kind."""

    def track_new(self, action: PlannedAction) -> int:
        """Track the entities that have appeared, under this action's tag, and return their number."""
        present = self._read()
        fresh = [each for each in present if each not in self.subjects and each not in self._ignored_ids]
        for each in fresh:
            self._track(each, present[each], action.tag)
        return len(fresh)

    def ignore_new(self) -> None:
        """Ignore the entities that have appeared, as they are not the scenario's."""
        self._ignored_ids |= set(self._read()) - set(self.subjects)

    def begin(self) -> None:
        present = self._read()
        if self._table.follow == "all":
            self._ignored_ids.clear()
            self.track_new(PlannedAction("", {}))
        # A comparison can tell subjects apart only if an event has introduced them.
        trigger = "setup" if any(rule.on == "setup" for rule in self._table.events.values()) else "appeared"
        for subject in self.subjects.values():
            subject.record = present.get(subject.id, subject.record)
            self._emit_appearance(subject, trigger)
        for kind, rule in self._on("call"):
            assert rule.address
            listener = partial(self._on_call, kind, rule)
            with in_file(None, ("engine", "events", kind)):
                self._session.listen(rule.address, rule.convention, listener, returns=rule.at == "return")

    def expect(self, command: PlannedAction) -> None:
        """Give this command's tag to the next entities that appear with its labels."""
        self._expected += [command] * (command.names.get("count") or 1)

    def select(self, selector: SubjectSelector) -> list[int]:
        return [
            each.id
            for each in self.subjects.values()
            if (not selector.tags or each.tag in selector.tags) and selector.labels.items() <= each.labels.items()
        ]

    def observe(self, tick: int) -> None:
        present = self._read()
        # The program may reuse the id of an entity that has gone.
        self._ignored_ids &= set(present)
        for subject in [each for each in self.subjects.values() if each.id not in present]:
            for kind, rule in self._on("gone"):
                self._emit(kind, rule, subject.id, {"before": subject.earlier[kind]})
            del self.subjects[subject.id]
        for subject in self.subjects.values():
            subject.record = present[subject.id]
            subject.labels = self._labels(subject.record)
            self._sample(subject, tick)
        for kind, rule in () if self._table.subjects else self._on("tick"):
            if self._is_due(rule, tick):
                self._emit(kind, rule, None, {})
        for each, record in present.items():
            if each not in self.subjects and each not in self._ignored_ids:
                self._emit_appearance(self._track(each, record, self._expected_tag(record)), "appeared")
        self._label_late()

    def _label_late(self) -> None:
        """One that came and went within the tick keeps its event, without labels."""
        for kind, event in self._unlabelled:
            event |= self._identity(event[self._table.id])
            if self._table.follow == "placed" and event[self._table.id] not in self.subjects:
                self.events[kind] = [each for each in self.events[kind] if each is not event]
        self._unlabelled.clear()

    def _read(self) -> dict[int, MemoryRecord]:
        records = self._session.evaluate(self._table.subjects or "[]")
        if not isinstance(records, list | tuple | set) or not all(
            isinstance(record, MemoryRecord) and "id" in record.fields for record in records
        ):
            raise BadInputError("engine.subjects must give a list of records that have a field `id`")
        by_id = {record["id"]: record for record in records}
        if len(by_id) < len(set(records)):
            raise BadInputError("two of engine.subjects have the same `id`, so the events of one would be lost")
        return by_id

    def _labels(self, record: MemoryRecord) -> dict[str, int]:
        return {label: self._session.evaluate(code, subject=record) for label, code in self._table.labels.items()}

    def _track(self, subject_id: int, record: MemoryRecord, tag: str | None) -> Subject:
        subject = self.subjects[subject_id] = Subject(subject_id, record, tag, self._tagged[tag], self._labels(record))
        self._tagged[tag] += 1
        return subject

    def _expected_tag(self, record: MemoryRecord) -> str | None:
        labels = self._labels(record)
        for command in self._expected:
            if all(command.names.get(label) in (None, number) for label, number in labels.items()):
                self._expected.remove(command)
                return command.tag
        return None

    def _emit_appearance(self, subject: Subject, on: str) -> None:
        for kind, rule in self._on(on):
            self._emit(kind, rule, subject.id, {"now": subject.record}, {"index": subject.index})
        for kind, rule in (*self._on("tick"), *self._on("gone")):
            subject.earlier[kind] = _snapshot(subject.record, rule)

    def _sample(self, subject: Subject, tick: int) -> None:
        for kind, rule in self._on("tick"):
            if self._is_due(rule, tick):
                self._emit(kind, rule, subject.id, {"now": subject.record, "before": subject.earlier[kind]})
                subject.earlier[kind] = _snapshot(subject.record, rule)
        for kind, rule in self._on("gone"):
            subject.earlier[kind] = _snapshot(subject.record, rule)

    def _is_due(self, rule: EventRule, tick: int) -> bool:
        return not rule.every_s or tick % self._clock.ticks_until(rule.every_s) == 0

    def _on_call(self, kind: str, rule: EventRule, call: HookCall) -> dict[str, int]:
        key = kind, call.stop_id
        if call.moment == "entry":
            subject_id = self._session.scope.evaluate(rule.subject, call.names) if rule.subject else None
            if (states := self._states(kind, rule, subject_id)) is not None:
                self._calls[key] = subject_id, {**call.names, **states}, self._others(rule, call)
        if call.moment == rule.at and key in self._calls:
            self._emit(kind, rule, *self._calls.pop(key))
        return {}

    def _states(self, kind: str, rule: EventRule, subject_id: Any) -> dict[str, Any] | None:
        """`before` and `now`, or None for no event. A new subject may be half built, and is not tracked yet."""
        if not rule.subject:
            return {}
        if subject_id is None or subject_id in self._ignored_ids:
            return None
        if not any({"before", "now"} & compile_expression(code).names for code in (rule.when, *rule.fields.values())):
            return {}
        subject = self.subjects.get(subject_id)
        if record := subject.record if subject else self._read().get(subject_id):
            return {"before": _snapshot(record, rule), "now": record}
        if self._table.follow == "placed":
            return None
        problem = f"a call is about the id {subject_id!r}, which none of engine.subjects has at that moment"
        remedy = "read its fields through `argument` and not `now` or `before`, or make `subject` None for such a call"
        raise BadInputError(f"{problem}; {remedy}", ("engine", "events", kind))

    def _others(self, rule: EventRule, call: HookCall) -> Event:
        others: Event = {}
        for role, code in rule.others.items():
            other = self._session.scope.evaluate(code, call.names)
            others |= {role: other, **{f"{role}_{name}": value for name, value in self._identity(other).items()}}
        return others

    def _on(self, on: str) -> Iterator[tuple[str, EventRule]]:
        return ((kind, rule) for kind, rule in self._rules.items() if rule.on == on)

    def _identity(self, subject_id: int | None) -> Event:
        if subject_id is None or not (subject := self.subjects.get(subject_id)):
            return {}
        return {
            "tag": subject.tag,
            **{label: self._name_of(label, number) for label, number in subject.labels.items()},
        }

    def _emit(
        self, kind: str, rule: EventRule, subject_id: Any, names: Mapping[str, Any], more: Event | None = None
    ) -> None:
        evaluate = self._session.scope.evaluate
        if evaluate(rule.when, names):
            fields = {name: evaluate(code, names) for name, code in rule.fields.items()}
            about = {} if subject_id is None else {self._table.id: subject_id, **self._identity(subject_id)}
            self.events[kind].append(event := {**about, **(more or {}), **fields})
            if subject_id is not None and subject_id not in self.subjects:
                self._unlabelled.append((kind, event))


def _snapshot(record: MemoryRecord, rule: EventRule) -> dict[str, Any]:
    """Only what the rule mentions, as other fields may be slow to read, or unknown."""
    expressions = map(compile_expression, (rule.when, *rule.fields.values()))
    return record.snapshot({name for each in expressions if "before" in each.names for name in each.members})
