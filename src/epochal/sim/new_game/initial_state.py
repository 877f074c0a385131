"""Builds the initial state of a game from its layout."""

import hashlib

import numpy as np

from epochal.data.fields import RESOURCES
from epochal.data.schema import GameRules
from epochal.sim.derived_state import refresh_derived_state, set_terrain
from epochal.sim.kernel.enums import EventKind
from epochal.sim.maps.options import starting_stock
from epochal.sim.new_game.placement import InitialLayout
from epochal.sim.python_state import PlayerInfo, PythonState
from epochal.sim.relations import set_allies
from epochal.sim.rulebook import to_hundredths
from epochal.sim.setup import GameSetup
from epochal.sim.spawning import spawn_batch
from epochal.sim.state import GameState
from epochal.sim.wonders import refresh_wonder_effects


def create_initial_state(layout: InitialLayout, rules: GameRules, seed: int, wanted_events: int) -> GameState:
    setup = layout.setup
    players = [PlayerInfo(name=None), *(_player_info(layout, rules, name) for name in setup.players)]
    state = GameState(
        rules, PythonState(players=players, unit_limit=setup.unit_limit, wonders_to_win=setup.wonders_to_win)
    )
    state.world.wanted_events = wanted_events
    state.counters.random_key = int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:4])
    _init_map(state, layout)
    _init_players(state, setup)
    refresh_wonder_effects(state)
    if layout.positions:
        _create_entities(state, layout)
    refresh_derived_state(state)
    return state


def _player_info(layout: InitialLayout, rules: GameRules, name: str) -> PlayerInfo:
    given = layout.setup.players[name]
    info = PlayerInfo(name=name, team=given.team, researched=given.researched, home=layout.home_of(name))
    if isinstance(given.civilisation, str):
        info.civilisation, info.bonuses = given.civilisation, rules.civilisations[given.civilisation].bonuses
    else:
        info.bonuses = given.civilisation or []
    wonders = [wonder for wonder, kind in rules.buildings.items() if kind.role == "wonder"]
    own = (each for each in layout.placements if each.player == name and each.type in wonders)
    info.wonders = sorted(each.type for each in own for _ in range(each.count))
    return info


def _init_map(state: GameState, layout: InitialLayout) -> None:
    given = layout.setup.map
    state.counters.width_tiles, state.counters.height_tiles = given.size
    set_terrain(state, layout.terrain)
    for hill in given.hills:
        x, y, width, height = hill.area
        state.grid(state.world.height)[y : y + height, x : x + width] = to_hundredths(hill.height)
    if layout.generated_map:
        state.grid(state.world.height)[:] = layout.generated_map.heights


def _init_players(state: GameState, setup: GameSetup) -> None:
    numbered = list(enumerate(setup.players.values(), 1))
    allies = {
        number: [other for other, each in numbered if given.team and each.team == given.team]
        for number, given in numbered
    }
    set_allies(state, allies)
    for number, given in numbered:
        player = state.world.players[number]
        player.epoch = given.epoch
        stock = starting_stock(setup, state.rules) | given.stock
        for index, resource in enumerate(RESOURCES):
            player.stock[index] = stock.get(resource, 0)


def _create_entities(state: GameState, layout: InitialLayout) -> None:
    """Create the layout's entities. Ids count from 1 in the order of the layout."""
    placements = layout.placements
    counts = [placement.count for placement in placements]
    batch = state.batch[: sum(counts)]
    batch["x"], batch["y"] = np.concatenate(layout.positions).T
    batch["type"] = np.repeat([state.type_numbers[each.type] for each in placements], counts)
    batch["player"] = np.repeat([state.player_numbers[each.player] for each in placements], counts)
    batch["tag"] = np.repeat([state.add_tag(each.tag) for each in placements], counts)
    by_tag = np.argsort(batch["tag"], kind="stable")
    sorted_tags = batch["tag"][by_tag]
    batch["index"][by_tag] = np.arange(len(batch)) - np.searchsorted(sorted_tags, sorted_tags)
    spawn_batch(state.world, len(batch), EventKind.SPAWNED)
    made = state.used[1:]
    hp = np.repeat([to_hundredths(each.hp or 0) for each in placements], counts)
    made["hp"] = np.where(hp > 0, np.minimum(hp, made["hp"]), made["hp"])
    amount = np.repeat([each.amount or 0 for each in placements], counts)
    usual = state.used_column("amount")[1:]
    usual[:] = np.where(amount > 0, amount, usual)
    power = np.repeat([-1 if each.power is None else each.power for each in placements], counts)
    if len(slots := np.flatnonzero(power >= 0) + 1):
        state.used_column("power")[slots] = np.minimum(power[slots - 1], state.stat("power_max", slots))
