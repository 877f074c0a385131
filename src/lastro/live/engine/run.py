"""A launched program, as the lab steps it."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import counted
from lastro.lab.engine import REJECTED, TIMING_KIND, Batch, GaugeValue
from lastro.live.attaching import launch
from lastro.live.engine.plan import Act, Choice, ProfilePlan
from lastro.live.engine.subject_tracking import Event, Follower
from lastro.live.errors import EndedError, FrozenError
from lastro.live.session.freeze_detection import MODAL, why_frozen

DECIMALS = 4
"""A 32-bit float would otherwise be written with digits that it does not have."""
STILL_TICKS_MAX = 100


class ProfileRun:
    finished = False

    def __init__(self, plan: ProfilePlan, kinds: Collection[str]) -> None:
        self._plan, self._kinds, self._tick = plan, kinds, 0
        profile = plan.profile
        settings = {"seed": plan.request.seed} if "seed" in profile.settings else {}
        self._session = launch(profile, settings=settings, display="none" if profile.launch.headless else "auto")
        try:
            with self._explaining():
                self._set_up()
        except BaseException:
            self.close()
            raise

    def step(self, commands: Sequence[int]) -> None:
        started_s = time.perf_counter()
        with self._explaining():
            for index in commands:
                with in_file(None, ("commands", index)):
                    self._obey(self._plan.orders[index])
            self._tick += 1
            self._advance()
            self._follower.observe(self._tick)
        self._note(TIMING_KIND, {"ms": (time.perf_counter() - started_s) * 1000})

    def take_events(self) -> Sequence[Batch]:
        batches = [self._batch(kind, events) for kind, events in self._follower.events.items()]
        self._follower.events.clear()
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        seen = {
            "followed": [subject.record for subject in self._follower.subjects.values()],
            "numbers": {vocabulary: list(numbers.values()) for vocabulary, numbers in self._plan.numbers.items()},
        }
        with self._explaining():
            return [self._read_gauge(name, seen) for name in names]

    def state_hash(self) -> None:
        """A profile knows only a part of the state."""

    def close(self) -> None:
        self._session.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except EndedError as error:
            raise self._session.explain(error) from None

    def _read_gauge(self, name: str, seen: dict[str, Any]) -> GaugeValue:
        gauge, numbers = self._plan.readings[name]
        value = self._session.scope.run(gauge.value, seen | numbers)
        return self._plan.name_of(gauge.vocabulary, value) if gauge.vocabulary else value

    def _set_up(self) -> None:
        self._session.scope.define(self._plan.table.given)
        self._follower = Follower(self._session, self._plan, self._kinds)
        for act in self._plan.setup:
            with in_file(None, ("setup", act.name)):
                self._act(act)
        tuning = self._plan.request.tuning
        if not self._session.evaluate(self._plan.profile.tunings[tuning]):
            running = self._session.tuning or "no tuning that the profile knows"
            raise EngineError(f"the scenario is for {tuning}, but the program is running {running}")
        self._follower.begin()
        self._start_s = self._session.time_s

    def _act(self, act: Act) -> None:
        section = self._plan.table.setup[act.name]
        self._session.scope.run(section.do, dict(act.names))
        if section.shape != "subjects":
            self._follower.overlook()
        elif (count := self._follower.adopt(act)) != 1:
            placing = f"placing one at {act.names['at']}, in the program's frame,"
            raise BadInputError(f"{placing} brought {counted(count, 'subject')}; the place may be taken or off the map")

    def _obey(self, order: Act) -> None:
        chosen = {
            name: self._follower.choose(value) for name, value in order.names.items() if isinstance(value, Choice)
        }
        if gone := [name for name, ids in chosen.items() if not ids]:
            self._note(REJECTED, {"do": order.name, "reason": f"none of its {gone[0]} is left"})
            return
        self._session.scope.run(self._plan.table.commands[order.name].do, order.names | chosen)
        if order.tag:
            self._follower.expect(order)

    def _advance(self) -> None:
        """By the program's own time, which its tick counter need not follow."""
        session, tick_s = self._session, self._plan.profile.clock.tick_s
        due_s, still_ticks = self._start_s + (self._tick - 0.5) * tick_s, 0
        while (since_s := session.time_s) < due_s:
            session.step(1)
            still_ticks = still_ticks + 1 if session.time_s <= since_s else 0
            if session.guard("modal") or still_ticks > STILL_TICKS_MAX:
                raise FrozenError(why_frozen(session, since_s) or MODAL)

    def _note(self, kind: str, event: Event) -> None:
        if kind in self._kinds:
            self._follower.events[kind].append(event)

    def _batch(self, kind: str, events: Sequence[Event]) -> Batch:
        columns = {}
        for name, field in self._plan.events[kind].items():
            values = [event.get(name) for event in events]
            if field.kind == "text":
                columns[name] = np.array(values, object)
            else:
                columns[name] = (np.array([np.nan if each is None else each for each in values]) + 0).round(DECIMALS)
        return Batch(kind, columns)
