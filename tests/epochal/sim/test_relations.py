"""Relations between players, and a change of owner."""

import numpy as np
from games import COMMANDS, start_match

from epochal.lab.audit.state_checks import check_cargo, check_ground, check_ranges
from epochal.sim.abilities.hand_over import hand_over
from epochal.sim.behaviour.rare_events import finish_changes
from epochal.sim.commands.execute import execute
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Layer
from epochal.sim.kernel.lifecycle import set_owner
from epochal.sim.relations import set_allies
from epochal.sim.victory import winner
from epochal.sim.visibility import Visibility

RED, BLUE = 1, 2
WALLED = {
    "map": {"size": [24, 5]},
    "players": {"red": {}, "blue": {}, "green": {}},
    "units": [
        {"player": "red", "type": "Gate - Copper", "at": [12.5, 2.5]},
        {"player": "red", "type": "Wall - Copper", "count": 4, "area": [12, 0, 1, 5]},
        {"player": "red", "type": "House", "at": [22.5, 0.5]},
        {"tag": "guest", "player": "blue", "type": "Citizen", "at": [2, 2.5]},
    ],
}


def is_valid(state):
    return [*check_ground(state), *check_cargo(state), *check_ranges(state)] == []


def test_a_one_way_alliance_opens_gates_and_a_mutual_one_shares_sight_and_victory():
    match = start_match(WALLED, [{"do": "move", "units": "guest", "to": [16, 2.5]}])
    state, house = match.state, np.array([6])
    set_allies(state, {RED: [BLUE]})
    match.run_to(20 * 30)
    assert state.used["x"][-1] == 16 * TILE
    assert (Visibility(state, BLUE).sees_entities(house)[0], winner(state)) == (False, None)
    set_allies(state, {BLUE: [RED]})
    assert (Visibility(state, BLUE).sees_entities(house)[0], winner(state)) == (True, "red")
    set_allies(state, {RED: []})
    assert not state.grid(state.world.open_to)[2, 12] >> BLUE & 1
    assert not Visibility(state, BLUE).sees_entities(house)[0]


def test_a_transport_changes_sides_with_its_passengers_and_a_building_refunds_its_queue():
    setup = {
        "players": {"red": {"stock": {"food": 50}}, "blue": {"researched": ["Herbal Medicines"]}},
        "units": [
            {"tag": "tower", "player": "red", "type": "Siege Tower", "at": [9, 9]},
            {"tag": "town", "player": "red", "type": "Capitol", "at": [30, 30]},
            {"tag": "folk", "player": "red", "type": "Citizen", "count": 3, "at": [10, 9]},
        ],
    }
    match = start_match(
        setup,
        [{"do": "board", "units": "folk", "target": "tower"}, {"do": "train", "units": "town", "type": "Citizen"}],
    )
    match.run_to(10)
    state, (red, blue) = match.state, match.state.world.players[1:3]
    for entity in (find_entity(state.world, each) for each in range(5, 0, -1)):
        set_owner(state.world, entity, BLUE)
        hand_over(state, entity)
    finish_changes(state)
    assert is_valid(state)
    assert (red.holdings, red.stock[0], blue.units, blue.holdings) == (0, 50, 4, 5)
    assert not Visibility(state, RED).tiles_in_sight().any()
    assert execute(state, *COMMANDS.validate_python([{"do": "unload", "units": "tower"}]), "blue") is None
    match.run_to(30)
    assert is_valid(state)
    assert state.used["hp"][3:].tolist() == [11_050] * 3
    assert (state.used["layer"][3:] == Layer.GROUND).all()
