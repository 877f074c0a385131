"""Counts each player's kills, losses and gathered resources, for the table on the end screen."""

import numpy as np

from epochal.sim.kernel.constants import NATURE, OWNERS
from epochal.sim.kernel.enums import EntityKind, EventKind
from epochal.sim.kernel.records import as_array
from epochal.sim.state import Columns, GameState

COUNTS = ("units_killed", "units_lost", "buildings_destroyed", "buildings_lost", "resources_gathered")
TOTALS = np.dtype([("ticks", np.int64), *((name, np.int64, OWNERS) for name in COUNTS)])
"""Each count is by player. `ticks` is how many were counted: a game may have run for a while with no window."""
_EVENT_KINDS = (EventKind.DAMAGE, EventKind.DIED, EventKind.DEPOSITED)


def request_events(state: GameState) -> None:
    """Has the simulation report the events that are counted. That does not change the game."""
    state.world.wanted_events |= sum(1 << kind for kind in _EVENT_KINDS)


def count_tick(totals: Columns, state: GameState) -> None:
    """Adds the last tick's events.

    A unit is lost however it dies, unless its owner has resigned. A building is lost only to damage, so a cancelled
    foundation does not count. Animals, and those whom the attacker calls allies, are not counted as kills.
    """
    totals["ticks"] += 1
    for events in state.events:
        deposits = events[events["kind"] == EventKind.DEPOSITED.value]
        np.add.at(totals["resources_gathered"][0], deposits["player"], deposits["amount"])
        if len(fatal := events[(events["hp"] == 0) & (events["player"] != NATURE)]):
            _count_deaths(totals, state, fatal)


def _count_deaths(totals: Columns, state: GameState, fatal: Columns) -> None:
    kinds, friends = state.type_stats[NATURE]["kind"][fatal["type"]], as_array(state.world.players)["friends"]
    has_resigned = np.array([each.has_resigned for each in state.python_state.players])[fatal["player"]]
    is_unit, is_building = kinds == EntityKind.UNIT, kinds == EntityKind.BUILDING
    is_hit, is_death = fatal["kind"] == EventKind.DAMAGE, fatal["kind"] == EventKind.DIED
    attackers = np.where(is_hit, fatal["source_player"], NATURE)
    is_kill = is_hit & (friends[attackers] >> fatal["player"] & 1 == 0)
    for name, players in (
        ("units_killed", attackers[is_kill & is_unit]),
        ("units_lost", fatal["player"][is_death & is_unit & ~has_resigned]),
        ("buildings_destroyed", attackers[is_kill & is_building]),
        ("buildings_lost", fatal["player"][is_hit & is_building]),
    ):
        totals[name] += np.bincount(players, minlength=OWNERS)
