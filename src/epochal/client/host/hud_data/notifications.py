"""Generates the player's notifications: epochs, defeats, finished work and attack alerts."""

from collections.abc import Iterator
from math import dist

import numpy as np

from epochal.client.host.messages import Notification, NotificationKind, Position
from epochal.client.world.scene import Scene
from epochal.sim.economy.availability import epoch_name
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import GameState
from epochal.sim.visibility import public_status

ALERT_GAP_S = 8
SAME_FIGHT_S = 45
SAME_FIGHT_TILES = 30


class Notifier:
    """Finds what to tell the player by comparing the state with that at the previous scene."""

    def __init__(self, state: GameState, player: int | None) -> None:
        self._state, self._player = state, player
        self._status = public_status(state)
        self._unit_count = state.world.players[player or 0].units
        self._researched = 0 if player is None else len(state.python_state.players[player].researched)
        self._foundations = np.zeros(0, np.int64)
        self._ids = np.zeros(SLOTS, np.int32)
        self._health = np.zeros(SLOTS, np.float32)
        self._alerts: list[tuple[float, Position]] = []

    def notifications(self, scene: Scene) -> list[Notification]:
        notifications = list(self._public_events())
        if self._player is not None:
            notifications += [*self._completed_work(self._player), *self._attack_alerts(scene)]
        return notifications

    def _public_events(self) -> Iterator[Notification]:
        state = self._state
        previous, self._status = self._status, public_status(state)
        for number, books in enumerate(state.python_state.players):
            now, before = self._status[number], previous[number]
            if now["epoch"] > before["epoch"] and number == self._player:
                yield Notification(
                    f"You have reached the {epoch_name(state, int(now['epoch']))}", NotificationKind.EPOCH
                )
            elif now["epoch"] > before["epoch"]:
                yield Notification(f"{books.name} has reached the {epoch_name(state, int(now['epoch']))}")
            if books.name and now["is_defeated"] and not before["is_defeated"]:
                yield Notification(f"{books.name} has been defeated")

    def _completed_work(self, player: int) -> Iterator[Notification]:
        state = self._state
        researched = state.python_state.players[player].researched
        yield from (
            Notification(f"Research complete: {name}", NotificationKind.RESEARCHED)
            for name in researched[self._researched :]
        )
        self._researched = len(researched)
        standing = state.living(self._foundations)
        for number in np.unique(state.column("type", standing[state.column("finished", standing) != 0])):
            yield Notification(f"Building complete: {state.type_names[number]}", NotificationKind.BUILT)
        laid = np.fromiter(state.python_state.foundations_paid, np.int64)
        self._foundations = laid[(state.column("player", laid) == player) & (state.column("finished", laid) == 0)]
        before, self._unit_count = self._unit_count, state.world.players[player].units
        if self._unit_count > before:
            yield Notification("", NotificationKind.TRAINED)

    def _attack_alerts(self, scene: Scene) -> Iterator[Notification]:
        own = scene.entities[scene.entities["player"] == self._player]
        slots = own["id"] % SLOTS
        hurt = own[(self._ids[slots] == own["id"]) & (own["health"] < self._health[slots] - 1e-4)]
        self._ids[slots], self._health[slots] = own["id"], own["health"]
        # An attack by an animal raises no alert.
        hurt = hurt[self._state.column("player", self._state.column("attacker", hurt["id"])) != 0]
        self._alerts = [each for each in self._alerts if scene.time_s < each[0] + SAME_FIGHT_S]
        if not len(hurt) or (self._alerts and scene.time_s < self._alerts[-1][0] + ALERT_GAP_S):
            return
        victim = hurt[hurt["kind"].argmax()]
        position = float(victim["x"]), float(victim["y"])
        if all(dist(position, earlier) > SAME_FIGHT_TILES for _, earlier in self._alerts):
            self._alerts.append((scene.time_s, position))
            what = "town is" if victim["kind"] == EntityKind.BUILDING else "units are"
            yield Notification(f"Your {what} under attack", NotificationKind.ATTACKED, position)
