"""Epochal's gauges: the values that a scenario can read at any tick."""

from collections.abc import Callable, Collection
from functools import lru_cache, partial

import numpy as np

from epochal.data.fields import RESOURCES
from epochal.lab.events import NUMBER
from epochal.lab.war_gauges import is_walled
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, Task
from epochal.sim.setup import GameSetup
from epochal.sim.state import Columns, GameState
from epochal.sim.victory import winner
from epochal.sim.visibility import Visibility
from lastro.lab import Field, GaugeValue


def _own(state: GameState, player: int, kind: EntityKind) -> Columns:
    used = state.used
    return np.asarray((used["player"] == player) & (used["kind"] == kind) & used["finished"])


def _idle(state: GameState, player: int) -> int:
    used = state.used
    return int(
        np.count_nonzero(
            _own(state, player, EntityKind.UNIT) & (used["order"]["task"] == Task.IDLE) & (used["foe"] == 0)
        )
    )


def _sighted(state: GameState, player: int) -> int:
    used = state.used
    is_enemy = (state.world.players[player].enemies >> used["player"].astype(np.int32)) & 1 == 1
    return int(np.count_nonzero(Visibility(state, player).sees_entities(np.flatnonzero(is_enemy))))


BY_PLAYER: dict[str, Callable[[GameState, int], int]] = {
    "alive": lambda state, player: state.world.players[player].units,
    "epoch": lambda state, player: state.world.players[player].epoch,
    "population": lambda state, player: state.world.players[player].population,
    "buildings": lambda state, player: int(np.count_nonzero(_own(state, player, EntityKind.BUILDING))),
    "idle": _idle,
    "explored": lambda state, player: int(np.count_nonzero(Visibility(state, player).tiles_seen())),
    "sighted": _sighted,
    "power": lambda state, player: int(state.used_column("power")[state.used["player"] == player].sum()),
    "unit_limit": lambda state, player: state.population_limit(player) or 0,
}


def declare_gauges(players: Collection[str]) -> dict[str, Field]:
    names = [f"{gauge}.{player}" for gauge in (*BY_PLAYER, "walled") for player in players]
    names += [f"stock.{player}.{resource}" for player in players for resource in RESOURCES]
    return {**dict.fromkeys(names, NUMBER), "winner": Field("text", "side")}


def side_names(setup: GameSetup) -> list[str]:
    return list(dict.fromkeys([*setup.players, *(each.team for each in setup.players.values() if each.team)]))


def gauge_reader(state: GameState, name: str) -> Callable[[], GaugeValue]:
    gauge, *parts = name.split(".")
    if gauge == "winner":
        return partial(winner, state)
    player = state.player_numbers[parts[0]]
    if gauge == "stock":
        return partial(state.world.players[player].stock.__getitem__, RESOURCES.index(parts[1]))
    if gauge == "walled":
        # Too slow to compute on every tick.
        in_second = lru_cache(1)(lambda _: int(is_walled(state, player)))
        return lambda: in_second(state.counters.tick // TICKS_PER_S)
    return partial(BY_PLAYER[gauge], state, player)
