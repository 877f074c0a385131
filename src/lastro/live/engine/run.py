"""Runs a scenario on a live program."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import counted
from lastro.lab.engine import REJECTED, TIMING_KIND, Batch, GaugeValue
from lastro.live.engine.plan import PlannedAction, ResolvedScenario, SubjectSelector
from lastro.live.engine.subject_tracking import Event, SubjectTracker
from lastro.live.errors import FrozenError, SessionEndedError
from lastro.live.session.freeze_detection import MODAL, why_frozen
from lastro.live.session.launch_and_attach import launch

STILL_TICKS_MAX = 100


class ProfileRun:
    """The lab's `Run` for a profile: it launches the program, sets the scenario up, and steps it."""

    finished = False

    def __init__(self, plan: ResolvedScenario, kinds: Collection[str]) -> None:
        self._plan, self._kinds, self._tick = plan, kinds, 0
        profile = plan.profile
        settings = {"seed": plan.request.seed} if "seed" in profile.settings else {}
        self._session = launch(profile, settings=settings, display="none" if profile.launch.headless else "auto")
        try:
            with self._with_output_in_errors():
                self._set_up()
        except BaseException:
            self.close()
            raise

    def step(self, commands: Sequence[int]) -> None:
        started_s = time.perf_counter()
        with self._with_output_in_errors():
            for index in commands:
                with in_file(None, ("commands", index)):
                    self._run_command(self._plan.commands[index])
            self._tick += 1
            self._advance()
            self._tracker.observe(self._tick)
        self._add_event(TIMING_KIND, {"ms": (time.perf_counter() - started_s) * 1000})

    def take_events(self) -> Sequence[Batch]:
        batches = []
        for kind, events in self._tracker.events.items():
            # A batch without columns is one event.
            batches += [self._batch(kind, events)] * (1 if self._plan.events[kind] else len(events))
        self._tracker.events.clear()
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        seen = {
            "followed": [subject.record for subject in self._tracker.subjects.values()],
            "numbers": {vocabulary: list(numbers.values()) for vocabulary, numbers in self._plan.numbers.items()},
        }
        with self._with_output_in_errors():
            return [self._read_gauge(name, seen) for name in names]

    def state_hash(self) -> None:
        """There is none, as a profile describes only part of the state."""

    def close(self) -> None:
        self._session.close()

    @contextmanager
    def _with_output_in_errors(self) -> Iterator[None]:
        try:
            yield
        except SessionEndedError as error:
            raise self._session.explain(error) from None

    def _read_gauge(self, name: str, seen: dict[str, Any]) -> GaugeValue:
        gauge, numbers = self._plan.readings[name]
        value = self._session.scope.run(gauge.value, seen | numbers)
        return self._plan.name_of(gauge.vocabulary, value) if gauge.vocabulary else value

    def _set_up(self) -> None:
        self._session.scope.define(self._plan.table.given)
        self._tracker = SubjectTracker(self._session, self._plan, self._kinds)
        for action in self._plan.setup:
            with in_file(None, ("setup", action.name)):
                self._run_setup_action(action)
        tuning = self._plan.request.tuning
        if not self._session.evaluate(self._plan.profile.tunings[tuning]):
            running = self._session.tuning or "no tuning that the profile knows"
            raise EngineError(f"the scenario is for {tuning}, but the program is running {running}; change one of them")
        self._tracker.begin()
        self._start_s = self._session.time_s

    def _run_setup_action(self, action: PlannedAction) -> None:
        section = self._plan.table.setup[action.name]
        self._session.scope.run(section.do, dict(action.names))
        if section.shape != "subjects":
            self._tracker.ignore_new()
        elif (count := self._tracker.track_new(action)) != 1:
            placing = f"placing one at {action.names['at']}, in the program's frame,"
            raise BadInputError(f"{placing} created {counted(count, 'subject')}; it may be occupied or off the map")

    def _run_command(self, command: PlannedAction) -> None:
        chosen = {
            name: self._tracker.select(value)
            for name, value in command.names.items()
            if isinstance(value, SubjectSelector)
        }
        if gone := [name for name, ids in chosen.items() if not ids]:
            self._add_event(REJECTED, {"do": command.name, "reason": f"none of its {gone[0]} is left"})
            return
        self._session.scope.run(self._plan.table.commands[command.name].do, command.names | chosen)
        if command.tag:
            self._tracker.expect(command)

    def _advance(self) -> None:
        """Run one tick by the program's own time, which its tick counter need not follow."""
        session, tick_s = self._session, self._plan.profile.clock.tick_s
        due_s, still_ticks = self._start_s + (self._tick - 0.5) * tick_s, 0
        while (since_s := session.time_s) < due_s:
            session.step(1)
            still_ticks = still_ticks + 1 if session.time_s <= since_s else 0
            if session.guard("modal") or still_ticks > STILL_TICKS_MAX:
                raise FrozenError(why_frozen(session, since_s) or MODAL)

    def _add_event(self, kind: str, event: Event) -> None:
        if kind in self._kinds:
            self._tracker.events[kind].append(event)

    def _batch(self, kind: str, events: Sequence[Event]) -> Batch:
        columns = {}
        for name, field in self._plan.events[kind].items():
            values = [event.get(name) for event in events]
            if field.kind == "text":
                columns[name] = np.array(values, object)
            else:
                columns[name] = np.array([np.nan if each is None else each for each in values]) + 0
        return Batch(kind, columns)
