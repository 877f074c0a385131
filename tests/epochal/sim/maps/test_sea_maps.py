"""Generated maps with a sea, judged by the state that a game starts in."""

import numpy as np
import pytest
from games import rules, start_match
from scipy import ndimage

from epochal.data.errors import GameError
from epochal.data.load import check_rules, load_rules
from epochal.match.definition import define_game
from epochal.sim.commands.schema import EntityFilter
from epochal.sim.commands.selection import select
from epochal.sim.kernel.constants import HP, TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.maps.grids import dilated, label_components
from epochal.sim.setup import GameSetup
from epochal.sim.snapshot.arrays import digest

LEAST_SIDES = {
    "continental": {1: 42, 2: 64, 3: 68, 5: 80, 8: 100},
    "mediterranean": {1: 66, 2: 70, 4: 78, 7: 90, 8: 94},
    "large_islands": {1: 36, 2: 70, 3: 76, 6: 104, 8: 126},
    "small_islands": {1: 70, 2: 70, 4: 90, 5: 94, 8: 126},
    "tournament_islands": {1: 36, 2: 70, 4: 86, 7: 116, 8: 126},
}
CASES = [(kind, players, side) for kind, sides in LEAST_SIDES.items() for players, side in sides.items()]


def setup(kind, players=2, size=(96, 96), teams=None, **options):
    by_name = {f"p{number}": {"team": teams[number]} if teams else {} for number in range(players)}
    return {"map": {"size": list(size), "generate": kind, **options}, "players": by_name}


def layout_of(given, seed=1, game_rules=None):
    return define_game(GameSetup.model_validate(given), game_rules or rules(), "scenario", seed).layout


def cells(state, selector):
    """The rows and the columns of a tag or a type."""
    ids = select(state, EntityFilter(type=selector) if selector in state.type_numbers else selector)
    return tuple(state.positions(ids).T[::-1] // TILE)


def sea_of(terrain):
    return (terrain == TerrainKind.WATER) | (terrain == TerrainKind.SHALLOWS)


@pytest.fixture(scope="module", params=enumerate(CASES), ids=lambda case: f"{case[1][1]} on {case[1][0]}")
def game(request):
    """A map's type and state. Half are of the least size, and the others are larger and not square."""
    seed, (kind, players, side) = request.param
    size = (side + 45, side + 31) if seed % 2 else (side, side)
    return kind, start_match(setup(kind, players, size), seed=seed).state


def test_there_is_one_level_sea_that_the_longest_ship_can_sail_with_open_beaches_all_round(game):
    _, state = game
    terrain, heights = state.grid(state.world.terrain), state.grid(state.world.height)
    sea = sea_of(terrain)
    lanes = ndimage.binary_erosion(sea, np.ones((4, 4)))
    assert label_components(sea).max() == label_components(lanes).max() == 1
    assert not (sea & ~dilated(lanes, 4)).any()
    beach = dilated(sea, 1) & ~sea
    assert (state.grid(state.world.open_to)[beach] & 1).all()
    assert not (ndimage.binary_dilation(terrain == TerrainKind.WATER) & ~sea).any()
    assert not heights[sea].any()
    assert heights[beach].max() < HP < heights.max()


def test_a_walker_reaches_all_of_its_own_land_and_no_other_island(game):
    kind, state = game
    landmasses = label_components(state.grid(state.world.terrain) != TerrainKind.WATER)
    assert label_components(state.grid(state.world.open_to) & 1 != 0).max() == landmasses.max()
    homes = landmasses[cells(state, "Capitol")]
    assert len(set(homes)) == (len(homes) if kind.endswith("islands") else 1)
    areas = np.bincount(landmasses[~sea_of(state.grid(state.world.terrain))])[homes]
    assert areas.min() >= 0.9 * areas.max()
    islets = set(range(1, landmasses.max() + 1)) - set(homes)
    assert bool(islets) == (kind == "small_islands")
    assert islets <= {each for mine in rules().maps.sea.islet_deposits for each in landmasses[cells(state, mine)]}


def test_every_town_has_its_resources_and_a_shore_about_as_near(game):
    _, state = game
    sea = sea_of(state.grid(state.world.terrain))
    assert sea[cells(state, "Fish")].all()
    towns = np.column_stack(cells(state, "Capitol")) - 0.5
    assert len(cells(state, "Fish")[0]) % len(towns) == 0
    for job, count, most_tiles in (("forage", 4, 7), ("gold", 2, 12), ("wood", 60, 10), ("fish", 9, 24)):
        homes = [np.column_stack(cells(state, f"p{number}_{job}")) for number in range(len(towns))]
        assert [len(home) for home in homes] == [count] * len(towns)
        assert max(np.hypot(*(home - town).T).min() for home, town in zip(homes, towns, strict=True)) < most_tiles
    assert np.ptp([np.hypot(*(np.argwhere(sea) - town).T).min() for town in towns]) < 2.5


@pytest.mark.parametrize(("kind", "players", "side"), CASES)
def test_a_small_map_is_refused_with_the_least_size_for_its_type(kind, players, side):
    with pytest.raises(GameError, match=rf"setup\.map\.size: {side - 1} by 200 is too small .* is {side} by {side}"):
        layout_of(setup(kind, players, (side - 1, 200)))


@pytest.mark.parametrize(("kind", "has_sea_at_edge"), [("continental", True), ("mediterranean", False)])
def test_the_sea_is_all_round_a_continent_and_inside_the_mediterranean(kind, has_sea_at_edge):
    sea = sea_of(layout_of(setup(kind)).terrain)
    assert set(np.concatenate([sea[0], sea[-1], sea[:, 0], sea[:, -1]])) == {has_sea_at_edge}
    assert sea[48, 48] != has_sea_at_edge


@pytest.mark.parametrize(
    ("kind", "teams", "islands"),
    [("large_islands", "ababc", "ababc"), ("large_islands", "aaa", "abc"), ("small_islands", "aab", "abc")],
)
def test_team_mates_share_a_large_island_if_they_have_an_enemy(kind, teams, islands):
    layout = layout_of(setup(kind, len(teams), (120, 120), teams))
    landmasses = label_components(layout.terrain != TerrainKind.WATER)
    homes = [landmasses[layout.home_of(f"p{number}")[::-1]] for number in range(len(teams))]
    assert [homes.index(each) for each in homes] == [islands.index(each) for each in islands]


@pytest.mark.parametrize("players", [2, 4])
def test_tournament_islands_are_the_same_when_turned(players):
    state = start_match(setup("tournament_islands", players, (128, 128))).state
    things = np.zeros((128, 128), int)
    for name in (*rules().sites, *rules().animals):
        things[cells(state, name)] = state.type_numbers[name] * (name != "Tree")
    trees = np.zeros((128, 128), bool)
    trees[cells(state, "Tree")] = True
    for grid in (state.grid(state.world.terrain), state.grid(state.world.height), things):
        assert (np.rot90(grid, 4 // players) == grid).all()
    assert (np.rot90(trees, 4 // players) & trees).sum() > 0.95 * trees.sum()


def test_a_setups_walkers_get_land_and_its_ships_and_docks_get_the_finished_sea():
    given = setup("large_islands")
    terrain = layout_of(given).terrain
    row, column = np.argwhere(terrain == TerrainKind.SHALLOWS)[-1].tolist()
    assert terrain[2, 2] == TerrainKind.WATER
    given["units"] = [
        {"player": "p0", "type": "Clubman", "at": [2.5, 2.5]},
        {"player": "p0", "type": "Dock", "at": [column, row]},
        {"player": "p0", "type": "War Raft", "at": list(layout_of(given).home_of("p0"))},
    ]
    layout = layout_of(given)
    walker, dock, ship = (tuple(each[0][::-1] // TILE) for each in layout.positions[:3])
    assert (walker, layout.terrain[walker]) == ((2, 2), TerrainKind.LAND)
    assert sea_of(layout.terrain)[dock]
    assert sea_of(layout.terrain)[ship]


def test_a_setups_building_in_a_narrow_channel_does_not_join_the_islands():
    house = {"player": "p0", "type": "House", "at": [35, 35]}
    layout = layout_of(setup("large_islands", size=(70, 70)) | {"units": [house]})
    landmasses = label_components(layout.terrain != TerrainKind.WATER)
    assert landmasses[layout.home_of("p0")[::-1]] != landmasses[layout.home_of("p1")[::-1]]


def test_a_setups_units_may_leave_no_sea():
    army = {"player": "p0", "type": "Clubman", "count": 600, "area": [0, 0, 72, 72]}
    assert not sea_of(layout_of(setup("continental", size=(72, 72)) | {"units": [army]}).terrain).any()


def test_a_seed_gives_the_same_maps_on_every_machine():
    """A change here spoils the replays of generated games, so make it on purpose."""
    layouts = [layout_of(setup(kind, 3, (140, 120)), seed=7) for kind in LEAST_SIDES]
    arrays = [array for each in layouts for array in (each.terrain, each.generated_map.heights, *each.positions)]
    assert digest(arrays) == "442b4857b928d188"


def test_the_rules_of_an_older_save_give_the_same_plains():
    old = rules().model_dump()
    del old["maps"]["sea"], old["maps"]["types"]["plains"]["coast"]
    assert (layout_of(setup("plains"), game_rules=check_rules(old)).terrain == layout_of(setup("plains")).terrain).all()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"maps.sea.shallows_tiles": 4}, "make `channel_tiles` at least 10"),
        ({"maps.sea.fish": "Tree"}, "must name a site that lies in water, not 'Tree'"),
        ({"maps.sea.islet_deposits": ["Gold"]}, "names 'Gold'; choose from Gold Mine"),
        ({"maps.types.continental.coast.identical": True}, "needs an island for each player"),
    ],
)
def test_a_bad_tuning_is_refused_with_the_remedy(override, message):
    with pytest.raises(GameError, match=message):
        layout_of(setup("continental"), game_rules=load_rules("scenario", override))
