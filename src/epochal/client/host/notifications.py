"""Tells a player what has happened, by comparing one look with the last."""

from collections.abc import Iterator
from math import dist

import numpy as np

from epochal.client.host.messages import Notice, Place, Topic
from epochal.client.world.scene import Scene
from epochal.sim.economy.availability import epoch_name
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import Kind
from epochal.sim.state import State
from epochal.sim.view import public_status

ALERT_GAP_S = 8
SAME_FIGHT_S = 45
SAME_FIGHT_TILES = 30


class Herald:
    def __init__(self, state: State, player: int | None) -> None:
        self._state, self._player = state, player
        self._status = public_status(state)
        self._unit_count = state.world.players[player or 0].units
        self._researched = 0 if player is None else len(state.books.players[player].researched)
        self._foundations = np.zeros(0, np.int64)
        self._ids = np.zeros(SLOTS, np.int32)
        self._health = np.zeros(SLOTS, np.float32)
        self._alerts: list[tuple[float, Place]] = []

    def notices(self, scene: Scene) -> list[Notice]:
        notices = list(self._of_everybody())
        if self._player is not None:
            notices += [*self._of_work(self._player), *self._of_attacks(scene)]
        return notices

    def _of_everybody(self) -> Iterator[Notice]:
        state = self._state
        previous, self._status = self._status, public_status(state)
        for number, books in enumerate(state.books.players):
            now, before = self._status[number], previous[number]
            if now["epoch"] > before["epoch"] and number == self._player:
                yield Notice(f"You have reached the {epoch_name(state, int(now['epoch']))}", Topic.EPOCH)
            elif now["epoch"] > before["epoch"]:
                yield Notice(f"{books.name} has reached the {epoch_name(state, int(now['epoch']))}")
            if books.name and now["is_defeated"] and not before["is_defeated"]:
                yield Notice(f"{books.name} is defeated")

    def _of_work(self, player: int) -> Iterator[Notice]:
        state = self._state
        researched = state.books.players[player].researched
        yield from (Notice(f"{name} is researched", Topic.RESEARCHED) for name in researched[self._researched :])
        self._researched = len(researched)
        standing = state.living(self._foundations)
        for number in np.unique(state.column("type", standing[state.column("finished", standing) != 0])):
            yield Notice(f"{state.type_names[number]} is built", Topic.BUILT)
        laid = np.fromiter(state.books.foundations_paid, np.int64)
        self._foundations = laid[(state.column("player", laid) == player) & (state.column("finished", laid) == 0)]
        before, self._unit_count = self._unit_count, state.world.players[player].units
        if self._unit_count > before:
            yield Notice("", Topic.TRAINED)

    def _of_attacks(self, scene: Scene) -> Iterator[Notice]:
        own = scene.things[scene.things["player"] == self._player]
        slots = own["id"] % SLOTS
        hurt = own[(self._ids[slots] == own["id"]) & (own["health"] < self._health[slots] - 1e-4)]
        self._ids[slots], self._health[slots] = own["id"], own["health"]
        # A hunter who is gored is no news.
        hurt = hurt[self._state.column("player", self._state.column("attacker", hurt["id"])) != 0]
        self._alerts = [each for each in self._alerts if scene.time_s < each[0] + SAME_FIGHT_S]
        if not len(hurt) or (self._alerts and scene.time_s < self._alerts[-1][0] + ALERT_GAP_S):
            return
        victim = hurt[hurt["kind"].argmax()]
        place = float(victim["x"]), float(victim["y"])
        if all(dist(place, earlier) > SAME_FIGHT_TILES for _, earlier in self._alerts):
            self._alerts.append((scene.time_s, place))
            what = "town is" if victim["kind"] == Kind.BUILDING else "people are"
            yield Notice(f"Your {what} under attack", Topic.ATTACKED, place)
