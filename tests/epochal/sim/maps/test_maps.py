"""Generated maps, judged by the state that a game starts in and by the simulation's own idea of what can be reached."""

from itertools import pairwise

import numpy as np
import pytest
from games import rules, start_match

from epochal.data.errors import GameError
from epochal.data.load import load_rules
from epochal.match import saves
from epochal.match.definition import define_game
from epochal.match.replay import check_replay
from epochal.sim.commands.schema import EntityFilter
from epochal.sim.commands.selection import select
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.maps.distances import UNREACHED, walking_distances
from epochal.sim.orders.reachability import reachable
from epochal.sim.setup import GameSetup
from epochal.sim.snapshot.arrays import digest
from lastro.lab import BadInputError, load_request

KINDS = ("plains", "highlands")
LEAST_SIDES = {1: 20, 2: 42, 3: 46, 4: 52, 5: 58, 6: 64, 7: 72, 8: 78}
JOBS = ("forage", "hunt", "wood", "stone", "gold", "iron")


def terrain_of(state):
    return state.grid(state.world.terrain)


def setup(players=2, size=(64, 64), generate="plains", **options):
    by_name = {f"p{number}": {} for number in range(players)}
    return {"map": {"size": list(size), "generate": generate, **options}, "players": by_name}


def ids(state, name, player=None):
    return select(state, EntityFilter(type=name, player=player))


def is_open(state):
    return state.grid(state.world.open_to) & 1 != 0


@pytest.fixture(params=range(28), ids=lambda seed: f"seed {seed}")
def state(request):
    """Every number of players, on maps from the least size up, square and not."""
    seed = request.param
    players, spare = 2 + seed % 7, seed // 7
    side = LEAST_SIDES[players] + 25 * spare
    resources = ("low", "normal", "rich")[seed % 3]
    return start_match(
        setup(players, (side + 9 * (seed % 4), side), KINDS[seed % 2], resources=resources), seed=seed
    ).state


def test_all_open_ground_is_one_region_from_which_everything_but_deep_forest_can_be_reached(state):
    regions = state.grid(state.world.regions, state.world.region_layer[1])
    assert len(np.unique(regions[is_open(state)])) == 1
    entities = state.ids_where(state.used["type"] != state.type_numbers["Tree"])
    assert reachable(state, ids(state, "Citizen", "p0"), entities).tolist() == entities.tolist()


def test_every_town_has_the_same_things_about_as_near(state):
    players = [each.name for each in state.python_state.players[1:]]
    towns = [state.positions(ids(state, "Capitol", player)) for player in players]
    assert [len(ids(state, "Citizen", player)) for player in players] == [5] * len(players)
    assert len({state.grid(state.world.height)[y // TILE, x // TILE] for [(x, y)] in towns}) == 1
    for job in JOBS:
        homes = [select(state, f"{player}_{job}") for player in players]
        amounts = [state.column("amount", home).sum() for home in homes]
        # A pass may be cut through a grove.
        assert min(amounts) >= max(amounts) * (0.8 if job == "wood" else 1) > 0
        gaps = [
            np.hypot(*(state.positions(home) - town).T).min() / TILE for home, town in zip(homes, towns, strict=True)
        ]
        assert max(gaps) < 11
    for name in rules().maps.outlying:
        assert len(ids(state, name)) % len(players) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_water_and_cliffs_are_exactly_the_blocked_ground_and_nothing_stands_there(kind):
    state = start_match(setup(4, (128, 128), kind)).state
    terrain, entities = terrain_of(state), state.used[1:]
    assert set(np.unique(terrain)) == {TerrainKind.LAND, TerrainKind.WATER, TerrainKind.CLIFF}
    assert ((terrain != TerrainKind.LAND) == (~is_open(state) & (state.grid(state.world.occupant) == 0))).all()
    assert (terrain[entities["y"] // TILE, entities["x"] // TILE] == TerrainKind.LAND).all()


def test_highlands_have_more_cliffs_and_higher_ground_than_plains():
    plains, highlands = (start_match(setup(2, (128, 128), kind)).state for kind in KINDS)
    assert (terrain_of(highlands) == TerrainKind.CLIFF).sum() > 2 * (terrain_of(plains) == TerrainKind.CLIFF).sum()
    assert highlands.grid(highlands.world.height).mean() > 1.5 * plains.grid(plains.world.height).mean()


@pytest.mark.parametrize(("kind", "expected"), [("plains", "ae29ac118483d1cf"), ("highlands", "6088b6d365254c60")])
def test_a_seed_gives_the_same_map_on_every_machine(kind, expected):
    """A change here spoils the replays of generated games, so make it on purpose."""
    first, other = (start_match(setup(3, (140, 120), kind), seed=seed).state for seed in (7, 8))
    entities = [first.used_column(field) for field in ("x", "y", "amount")]
    assert digest([terrain_of(first).astype(np.int64), first.grid(first.world.height), *entities]) == expected
    assert (terrain_of(first) != terrain_of(other)).any()


@pytest.mark.parametrize("seed", range(4))
def test_team_mates_sit_side_by_side(seed):
    given = setup(8, (96, 96))
    given["players"] = {f"p{number}": {"team": number % 3} for number in range(8)}
    state = start_match(given, seed=seed).state
    x, y = (state.positions(ids(state, "Capitol")) - 48 * TILE).T
    teams = (np.argsort(np.arctan2(y, x)) % 3).tolist()
    assert sum(one != other for one, other in pairwise([*teams, teams[0]])) == 3


@pytest.mark.parametrize(("players", "side"), LEAST_SIDES.items())
def test_a_small_map_is_refused_with_the_least_size_that_works(players, side):
    with pytest.raises(GameError, match=rf"setup\.map\.size: 200 by {side - 1} is too small .* is {side} by {side}"):
        start_match(setup(players, (200, side - 1)))
    assert len(ids(start_match(setup(players, (side, side))).state, "Capitol")) == players


def test_each_level_of_resources_holds_more_than_the_last():
    states = [start_match(setup(2, (96, 96), resources=level)).state for level in ("low", "Normal", "RICH")]
    for name in rules().sites.keys() - {"Fish"}:
        low, normal, rich = (state.column("amount", ids(state, name)).sum() for state in states)
        assert 0 < low < normal < rich


def test_a_players_own_stock_replaces_the_starting_stock_resource_by_resource():
    given = setup(starting_stock="Tournament_Low", citizens=0)
    given["players"]["p1"] = {"stock": {"wood": 0, "gold": 7}}
    state = start_match(given).state
    stocks = [list(state.world.players[number].stock) for number in (1, 2)]
    assert stocks == [
        [200, 175, 210, 0, 0],
        [200, 0, 210, 7, 0],
    ]
    assert not len(ids(state, "Citizen"))


@pytest.mark.parametrize("seed", range(6))
def test_a_setups_own_units_keep_their_ids_and_places_and_can_be_reached(seed):
    units = [
        {"player": "p0", "type": "Barracks", "at": [3, 3]},
        {"type": "Gold Mine", "at": [95.5, 0.5]},
        {"player": "p1", "type": "Clubman", "count": 9, "area": [88, 88, 6, 6]},
    ]
    given = setup(2, (96, 96), "highlands") | {"units": units}
    state, flat = start_match(given, seed=seed).state, start_match(given | {"map": {"size": [96, 96]}}).state
    own = np.arange(1, 12)
    assert state.positions(own).tolist() == flat.positions(own).tolist()
    assert reachable(state, ids(state, "Citizen", "p0"), own).tolist() == own.tolist()


def test_a_building_cannot_take_a_generated_capitols_ground():
    state = start_match(setup()).state
    house = {"player": "p0", "type": "House", "at": (state.positions(ids(state, "Capitol"))[0] / TILE).tolist()}
    with pytest.raises(GameError, match=r"setup\.units\.0\.at: the ground there is blocked or taken"):
        start_match(setup() | {"units": [house]})


def test_a_tuning_steers_generation():
    dry = load_rules("scenario", {"maps.types.*.lake_percent": 0, "maps.home.Gold Mine.count": 5})
    layout = define_game(GameSetup.model_validate(setup(2, (128, 128))), dry, "scenario", 1).layout
    assert TerrainKind.WATER not in layout.generated_map.terrain
    assert [each.count for each in layout.placements if each.tag == "p0_gold"] == [5]


def test_a_generated_game_saves_loads_and_replays(tmp_path):
    orders = [{"do": "gather", "units": {"player": "p0", "type": "Citizen"}, "target": "p0_forage"}]
    match = start_match(setup(generate="highlands", resources="low", starting_stock="deathmatch"), orders)
    match.run_to(200, checkpoint_ticks=50)
    saves.save(match, tmp_path / "game.epochal")
    loaded = saves.load(tmp_path / "game.epochal")
    assert TerrainKind.CLIFF in terrain_of(loaded.state)
    assert check_replay(loaded).first_differing_tick is None
    for each in (match, loaded):
        each.run_to(600)
    assert loaded.state_hash() == match.state_hash()


def test_a_walk_cuts_no_corner_and_goes_to_the_nearest_origin():
    ground = np.array([[tile == "." for tile in row] for row in ("..#..", ".#..#", "...#.")])
    tenths, origins = walking_distances(ground, [[(0, 0)], [(0, 4)]])
    assert tenths[ground].tolist() == [0, 10, 10, 0, 10, 30, 20, 20, 30, 40, UNREACHED]
    assert origins[ground].tolist()[:-1] == [0, 0, 1, 1, 0, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (setup(generate="plain"), "setup.map.generate: unknown map type 'plain'; did you mean 'plains'?"),
        (setup(resources="plenty"), "choose from low, normal, rich"),
        (setup(starting_stock="tournament"), "did you mean 'tournament_low'?"),
        (setup(hills=[{"area": [0, 0, 2, 2], "height": 1}]), "leave out `hills` or `generate`"),
        (setup(generate=None, citizens=3), "`citizens` is for a generated map"),
        (setup(players=0), "setup.players: a generated map is laid out round its players"),
        (setup() | {"unit_limit": 9}, "the units have a population of 10"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(write, given, message):
    with pytest.raises(BadInputError) as refusal:
        load_request(write({"tuning": "scenario", "setup": given, "stop_when": "t > 1"}), "epochal")
    assert message in str(refusal.value)
