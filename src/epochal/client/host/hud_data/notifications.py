"""Generates the player's notifications: epochs, defeats, finished work, attacks, conversions and calamities."""

from collections.abc import Iterator
from math import dist

import numpy as np

from epochal.client.host.hud_data.announcements import announcement
from epochal.client.host.messages import Notification, NotificationKind, Position
from epochal.client.world.scene import Scene
from epochal.sim.economy.availability import epoch_name
from epochal.sim.kernel.constants import SLOTS, TILE
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.relations import alliance_of
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility, public_status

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
        self._visibility, self._casts = Visibility(state, player), state.python_state.casts
        self._own_ids = state.ids_where(state.used["player"] == (player or -1))
        self._foreign_ids = np.zeros(SLOTS, np.int32)
        self._conversion_told_s = dict.fromkeys((True, False), -float(ALERT_GAP_S))
        self._counting_down = self._with_countdown()
        self._noted = list(self._allies())

    def note_events(self) -> None:
        """Call it after every tick, since the state keeps only the events of the last."""
        own_name = self._state.python_state.players[self._player or 0].name
        self._noted += filter(None, (announcement(each, own_name) for each in self._state.python_events))

    def notifications(self, scene: Scene) -> list[Notification]:
        notifications, self._noted = [*self._noted, *self._public_events(), *self._countdowns()], []
        if self._player is not None:
            notifications += [*self._completed_work(self._player), *self._attack_alerts(scene)]
            notifications += [*self._conversions(scene), *self._new_casts()]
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
            if books.name and now["is_defeated"] and not (before["is_defeated"] or books.has_resigned):
                yield Notification(f"{books.name} has been defeated")

    def _allies(self) -> Iterator[Notification]:
        players = self._state.python_state.players
        side = alliance_of(self._state, self._player) if self._player else []
        if names := [str(players[each].name) for each in side if each != self._player]:
            yield Notification(f"You are allied with {', '.join(names)}")

    def _with_countdown(self) -> set[int]:
        players = enumerate(self._state.python_state.players)
        return {number for number, info in players if info.wonder_due_tick is not None}

    def _countdowns(self) -> Iterator[Notification]:
        before, self._counting_down = self._counting_down, self._with_countdown()
        for numbers, news in ((self._counting_down - before, "started"), (before - self._counting_down, "stopped")):
            if names := [str(self._state.python_state.players[each].name) for each in sorted(numbers)]:
                yield Notification(f"The wonder countdown has {news} for {', '.join(names)}", NotificationKind.WONDER)

    def _conversions(self, scene: Scene) -> Iterator[Notification]:
        """A unit that is lost may be out of sight at once, so the loss is looked up in the state."""
        state, ids = self._state, scene.entities["id"].astype(np.int64)
        is_own, held = scene.entities["player"] == self._player, state.living(self._own_ids)
        self._own_ids = own = ids[is_own]
        lost, won = held[state.column("player", held) != self._player], own[self._foreign_ids[own % SLOTS] == own]
        self._foreign_ids[ids % SLOTS] = np.where(is_own, 0, ids)
        for is_won, changed in ((True, won), (False, lost)):
            if len(changed) and scene.time_s >= self._conversion_told_s[is_won] + ALERT_GAP_S:
                self._conversion_told_s[is_won] = scene.time_s
                name, (x, y) = state.type_names[state.column("type", changed)[0]], state.positions(changed)[0] / TILE
                what = name + f" and {len(changed) - 1:,} more" * (len(changed) > 1)
                text = f"Converted to your side: {what}" if is_won else f"Lost to a conversion: {what}"
                yield Notification(text, NotificationKind.CONVERTED, (float(x), float(y)))

    def _new_casts(self) -> Iterator[Notification]:
        """Warns of the calamities that others cast in sight, and says how to steer one's own storm."""
        stored = self._state.python_state
        before, self._casts = self._casts, stored.casts
        for each in (each for each in stored.active_abilities if each.id > before):
            ability, position = self._state.rules.abilities[each.name], (each.x / TILE, each.y / TILE)
            if each.player == self._player:
                if ability.kind == "area" and ability.speed_tiles_per_s:
                    yield Notification(f"To steer the {each.name}, use its button at the top left")
            elif ability.is_calamity and self._visibility.sees(*np.array([position], np.int64).T)[0]:
                text = f"{stored.players[each.player].name} has cast a calamity: {each.name}"
                yield Notification(text, NotificationKind.ATTACKED, position)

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
        own = scene.entities.compress(scene.entities["player"] == self._player)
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
