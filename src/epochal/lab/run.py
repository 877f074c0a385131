"""Steps a match for the lab, and converts the simulation's integers to tiles, hit points and names."""

import time
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from epochal.data.fields import RESOURCES
from epochal.lab.audit.auditor import Auditor
from epochal.lab.audit.progress import BusyCounter
from epochal.lab.events import AUDIT_KINDS, EVENTS
from epochal.lab.gauges import gauge_reader
from epochal.lab.player_files import add_outside_players
from epochal.lab.war_gauges import InvasionDetector
from epochal.match.definition import GameDefinition, ScheduledCommand
from epochal.match.match import Match, load_compiled_systems
from epochal.match.outside_players import PlayerError
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.constants import HP, INT32_MAX, TILE
from epochal.sim.kernel.enums import EventKind
from epochal.sim.state import Columns
from lastro.lab import BadInputError, Batch, GaugeValue

if TYPE_CHECKING:
    from epochal.lab.window import LabWindow

POSITION_DECIMALS = 4
BUSY = "busy"


class EpochalRun:
    """One run of a scenario, with its events, gauges and optional window."""

    finished = False

    def __init__(self, definition: GameDefinition, commands: Sequence[AnyCommand], kinds: Collection[str]) -> None:
        load_compiled_systems(threads=1)
        self._commands = commands
        self._kinds = kinds
        event_kinds = [event_kind for event_kind in EventKind if event_kind.name.lower() in kinds]
        # These never run. They declare the tags to a save, as a command may use a tag before another sets it.
        tag_commands = [ScheduledCommand(INT32_MAX, command) for command in commands if getattr(command, "tag", None)]
        try:
            self._match = add_outside_players(Match.begin(definition, tag_commands, event_kinds))
        except PlayerError as error:
            raise BadInputError(str(error)) from None
        self._busy_counter = BusyCounter(self._match.state)
        self._auditor = Auditor(self._match, self._busy_counter, kinds) if AUDIT_KINDS.intersection(kinds) else None
        self._reader = cache(partial(gauge_reader, self._match.state))
        self._tick_ms: float | None = None
        self._window: LabWindow | None = None
        self._invasions = InvasionDetector() if "invaded" in kinds else None
        state = self._match.state
        self._has_hit_points = np.array([name not in state.rules.sites for name in state.type_names])
        self._names = {
            "type": np.array(state.type_names, object),
            "player": np.array(list(state.player_numbers), object),
            "tag": np.array([None], object),
            "ability": np.array(state.ability_names, object),
            "resource": np.array(RESOURCES, object),
        }

    def step(self, commands: Sequence[int]) -> None:
        started_s = time.perf_counter()
        due = [self._commands[index] for index in commands]
        for command in due:
            self._match.submit(command)
        tick = self._match.tick
        try:
            (self._window or self._match).step()
        except PlayerError as error:
            raise BadInputError(str(error)) from None
        if self._match.tick == tick:
            return
        self._tick_ms = round((time.perf_counter() - started_s) * 1000, 3)
        if self._invasions:
            self._invasions.watch(self._match.state)
        if self._auditor:
            self._auditor.after_tick(due)

    def take_events(self) -> Sequence[Batch]:
        state = self._match.state
        batches = self._compiled_events(np.concatenate(state.events)) if state.events else []
        for kind in dict.fromkeys(each["event"] for each in state.python_events if each["event"] in self._kinds):
            batches.append(self._announced(kind))
        if self._tick_ms is not None and "tick_ms" in self._kinds:
            batches.append(Batch("tick_ms", {"ms": np.array([self._tick_ms])}))
        state.events.clear()
        state.python_events.clear()
        self._tick_ms = None
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        return [self._busy_counter.count() if name == BUSY else self._reader(name)() for name in names]

    def state_hash(self) -> str:
        return self._match.state_hash()

    def open_window(self, size: tuple[int, int]) -> "LabWindow":
        from epochal.lab.window import LabWindow

        self._window = LabWindow(self._match, size)
        return self._window

    def close(self) -> None:
        """Closes the window, if any. The world's memory is freed with the last reference to it."""
        if self._window:
            self._window.close()

    def _compiled_events(self, events: Columns) -> list[Batch]:
        """Batches are ordered by their first event, so a hit is written before the death that it causes."""
        tags = self._match.state.python_state.tags
        if len(self._names["tag"]) < len(tags):
            self._names["tag"] = np.array(tags, object)
        codes, firsts = np.unique(events["kind"], return_index=True)
        batches = []
        for code in codes[np.argsort(firsts)].tolist():
            kind = EventKind(code).name.lower()
            chosen = events if len(codes) == 1 else events[events["kind"] == code]
            batches.append(Batch(kind, {field: self._column(kind, field, chosen) for field in EVENTS[kind]}))
        return batches

    def _column(self, kind: str, field: str, events: Columns) -> Columns:
        stored = events["amount" if field in ("index", "ability") else field]
        if vocabulary := EVENTS[kind][field].vocabulary:
            return np.asarray(self._names[vocabulary][stored])
        if field in ("x", "y"):
            return np.asarray((stored / TILE).round(POSITION_DECIMALS))
        if field == "hp":
            return np.where(self._has_hit_points[events["type"]], stored / HP, np.nan)
        if (field, kind) == ("amount", "damage"):
            return np.asarray(stored / HP)
        return np.asarray(stored, np.int64)

    def _announced(self, kind: str) -> Batch:
        rows = [each for each in self._match.state.python_events if each["event"] == kind]
        types = {name: object if field.kind == "text" else np.int64 for name, field in EVENTS[kind].items()}
        return Batch(kind, {name: np.array([row[name] for row in rows], types[name]) for name in types})
