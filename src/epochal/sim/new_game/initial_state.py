"""Makes the first state of a game from its layout."""

import hashlib

import numpy as np

from epochal.data.fields import RESOURCES
from epochal.data.schema import Rules
from epochal.sim.derived_state import refresh
from epochal.sim.kernel.enums import Happening
from epochal.sim.kernel.tiles import EVERYBODY, SHOTS_BIT
from epochal.sim.maps.options import starting_stock
from epochal.sim.new_game.placement import Layout
from epochal.sim.python_state import Books, PlayerBooks
from epochal.sim.rulebook import hundredths
from epochal.sim.setup import MapSetup, Setup
from epochal.sim.spawning import create_entries
from epochal.sim.state import State
from epochal.sim.terrain import lay_terrain


def open_game(layout: Layout, rules: Rules, seed: int, wanted_events: int) -> State:
    setup = layout.setup
    players = [
        PlayerBooks(name=name, team=each.team, researched=each.researched) for name, each in setup.players.items()
    ]
    state = State(rules, Books(players=[PlayerBooks(name=None), *players], unit_limit=setup.unit_limit))
    state.world.wanted_events = wanted_events
    # A xorshift generator must not start from 0.
    state.counters.random_state = int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:4]) or 1
    _shape_map(state, setup.map)
    if country := layout.country:
        lay_terrain(state, country.terrain)
        state.grid(state.world.height)[:] = country.heights
    _seat_players(state, setup)
    if layout.places:
        _place_things(state, layout)
    refresh(state)
    return state


def _shape_map(state: State, given: MapSetup) -> None:
    state.counters.width_tiles, state.counters.height_tiles = given.size
    open_to = state.grid(state.world.open_to)
    open_to[:] = EVERYBODY | SHOTS_BIT
    for x, y, width, height in given.blocked:
        open_to[y : y + height, x : x + width] = SHOTS_BIT
    for hill in given.hills:
        x, y, width, height = hill.area
        state.grid(state.world.height)[y : y + height, x : x + width] = hundredths(hill.height)


def _seat_players(state: State, setup: Setup) -> None:
    seats = list(enumerate(setup.players.values(), 1))
    everybody = sum(1 << number for number, _ in seats)
    for number, given in seats:
        friends = [other for other, each in seats if other == number or (given.team and each.team == given.team)]
        player = state.world.players[number]
        player.side = friends[0]
        player.friends = sum(1 << friend for friend in friends)
        player.enemies = everybody & ~player.friends
        player.epoch = given.epoch
        stock = starting_stock(setup, state.rules) | given.stock
        for index, resource in enumerate(RESOURCES):
            player.stock[index] = stock.get(resource, 0)


def _place_things(state: State, layout: Layout) -> None:
    """Ids count from 1 in the order of the layout."""
    placements = layout.placements
    counts = [placement.count for placement in placements]
    entries = state.entries[: sum(counts)]
    entries["x"], entries["y"] = np.concatenate(layout.places).T
    entries["type"] = np.repeat([state.type_numbers[each.type] for each in placements], counts)
    entries["player"] = np.repeat([state.player_numbers[each.player] for each in placements], counts)
    entries["tag"] = np.repeat([state.add_tag(each.tag) for each in placements], counts)
    by_tag = np.argsort(entries["tag"], kind="stable")
    sorted_tags = entries["tag"][by_tag]
    entries["index"][by_tag] = np.arange(len(entries)) - np.searchsorted(sorted_tags, sorted_tags)
    create_entries(state.world, len(entries), Happening.SPAWNED)
    made = state.used[1:]
    hp = np.repeat([hundredths(each.hp or 0) for each in placements], counts)
    made["hp"] = np.where(hp > 0, np.minimum(hp, made["hp"]), made["hp"])
    amount = np.repeat([each.amount or 0 for each in placements], counts)
    made["amount"] = np.where(amount > 0, amount, made["amount"])
