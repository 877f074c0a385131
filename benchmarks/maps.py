"""Measures how fair generated starts are, and how long generation takes. docs/epochal/concepts/maps.md has the figures.

Everything is read from the state that a game starts in, with forests, mines and Capitols in the way. Name the map
types to measure, or none for all.
"""

import time
from collections import defaultdict
from statistics import mean, median

import click
import numpy as np
from draw_maps import begin, skirmish

from epochal.data.load import load_rules
from epochal.match.definition import define_game
from epochal.match.match import load_compiled_systems
from epochal.sim.commands.selection import select
from epochal.sim.ground_rules import WET
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.distances import UNREACHED, walking_distances
from epochal.sim.maps.grids import TENTHS, dilated, eroded, label_components
from epochal.sim.maps.scaling import scaled_to
from epochal.sim.maps.start_positions import least_side
from epochal.sim.state import GameState

CASES = ((2, None), (2, 96), (8, None), (4, 128), (8, 256), (8, 512))
"""The number of players, and the map's side in tiles. None is the least for the type of map."""
NEAREST_FISH = 9
ROOM_TILES = (10, 20)
TIMED_SEEDS = 5


def measure_starts(state: GameState) -> dict[str, list[float]]:
    """Each measure, for each player."""
    is_open = state.grid(state.world.open_to) & 1 != 0
    entrances = [dilated(state.grid(state.world.occupant) == capitol, 1) & is_open for capitol in capitols_of(state)]
    walks = np.array([walking_distances(is_open, [list(map(tuple, np.argwhere(each)))])[0] for each in entrances])
    terrain = state.grid(state.world.terrain)
    landmasses = label_components(terrain != TerrainKind.WATER) if TerrainKind.SHALLOWS in terrain else is_open
    if (walks.min(axis=0)[is_open & np.isin(landmasses, landmasses[np.any(entrances, axis=0)])] >= UNREACHED).any():
        raise click.ClickException("some open ground on a town's land cannot be reached")
    measures = {
        **measure_resources(state, walks),
        **{
            f"Room within {tiles} tiles": (eroded(is_open, 1) & (walks <= tiles * TENTHS)).sum(axis=(1, 2)).tolist()
            for tiles in ROOM_TILES
        },
    }
    if max(enemies := to_nearest_other(walks, entrances)) < UNREACHED / TENTHS:
        measures["Walk to an enemy (tiles)"] = enemies
    return measures | (measure_sea(state, terrain, walks) if TerrainKind.SHALLOWS in terrain else {})


def to_nearest_other(tenths: np.ndarray, places: list) -> list[float]:
    return [sorted(own[place].min() for place in places)[1] / TENTHS for own in tenths]


def measure_sea(state: GameState, terrain: np.ndarray, walks: np.ndarray) -> dict[str, list[float]]:
    is_sea, is_shallow = are_in(terrain, WET), terrain == TerrainKind.SHALLOWS
    to_shore = walks[:, is_shallow].min(axis=1)
    players = state.python_state.players[1:]
    docks = [dock_place(state, each.name, own, terrain) for each, own in zip(players, walks, strict=True)]
    sails = np.array([walking_distances(is_sea, [[dock]])[0] for dock in docks])
    if (sails[:, is_sea] >= UNREACHED).any():
        raise click.ClickException("some of the sea cannot be reached")
    fish = state.used[state.used["type"] == state.type_numbers["Fish"]]
    to_fish = sails[:, fish["y"] // TILE, fish["x"] // TILE]
    rows, columns = np.indices(terrain.shape) * TILE + TILE // 2
    nearest = np.argmin([np.hypot(columns - x, rows - y) for x, y in state.positions(capitols_of(state))], axis=0)
    return {
        "Land nearest to it": np.bincount(nearest[~is_sea]).tolist(),
        "Walk to a shore (tiles)": (to_shore / TENTHS).tolist(),
        f"Sail to {NEAREST_FISH} fish (tiles)": (np.sort(to_fish)[:, :NEAREST_FISH].mean(axis=1) / TENTHS).tolist(),
        "Fish nearest to it": np.bincount(nearest[fish["y"] // TILE, fish["x"] // TILE]).tolist(),
        "Sail to an enemy (tiles)": to_nearest_other(sails, docks),
    }


def dock_place(state: GameState, player: str, walk: np.ndarray, terrain: np.ndarray) -> tuple[int, int]:
    """The shallows beside land with the least sum of the walk from a town, counted twice, and the sail to its fish."""
    fish = (state.positions(select(state, f"{player}_fish")) // TILE)[:, ::-1]
    sail = walking_distances(are_in(terrain, WET), [list(map(tuple, fish))])[0]
    places = np.argwhere((terrain == TerrainKind.SHALLOWS) & dilated(terrain == TerrainKind.LAND, 1))
    return tuple(places[(2 * walk + sail)[*places.T].argmin()])


def measure_resources(state: GameState, walks: np.ndarray) -> dict[str, list[float]]:
    padded = np.pad(walks, ((0, 0), (1, 1), (1, 1)), constant_values=UNREACHED)
    beside = np.min([padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]], axis=0)
    jobs = {name: site.job for name, site in state.rules.sites.items() if not site.in_water}
    jobs |= dict.fromkeys(state.rules.animals, "hunt")
    job_of_each = np.array([jobs.get(name, "") for name in state.type_names])[state.used["type"]]
    distances, amounts = {}, {}
    for job in dict.fromkeys(jobs.values()):
        entities, amount = state.used[job_of_each == job], state.used_column("amount")[job_of_each == job]
        tenths = beside[:, entities["y"] // TILE, entities["x"] // TILE]
        distances[f"Walk to {job} (tiles)"] = (tenths.min(axis=1) / TENTHS).tolist()
        if job == "wood":
            amounts["Wood in its district"] = wood_nearby(state, entities, amount)
        else:
            reachable = amount * (tenths.min(axis=0) < UNREACHED)
            amounts[f"Amount of {job}"] = np.bincount(tenths.argmin(axis=0), reachable, len(walks)).tolist()
    return distances | amounts


def wood_nearby(state: GameState, trees: np.ndarray, amount: np.ndarray) -> list[float]:
    """The wood in each town's district. It uses straight-line distance, as trees inside a forest are unreachable."""
    towns = state.positions(capitols_of(state))
    gaps = np.linalg.norm(np.column_stack([trees["x"], trees["y"]]) - towns[:, None], axis=2)
    district_tiles = scaled_to(min(state.size), state.rules.maps).starts.district_tiles
    amounts = amount * (gaps.min(axis=0) <= district_tiles * TILE)
    return np.bincount(gaps.argmin(axis=0), amounts, len(towns)).tolist()


def capitols_of(state: GameState) -> np.ndarray:
    return state.ids_where(state.used["type"] == state.type_numbers["Capitol"])


def measure_case(kind: str, players: int, side: int | None, seeds: int) -> dict[str, str]:
    rules, maps = load_rules().maps, defaultdict(list)
    side = side or least_side(players, rules.types[kind].coast, rules)
    for seed in range(1, seeds + 1):
        for name, values in measure_starts(begin(players, side, seed, generate=kind)).items():
            maps[name].append(values)
    return {name: summary(name, values) for name, values in maps.items()}


def summary(name: str, maps: list[list[float]]) -> str:
    """The mean, then the median and the worst gap between the best and the worst start of one map."""
    usual = mean(value for values in maps for value in values)
    if name.endswith("(tiles)"):
        gaps = [max(values) - min(values) for values in maps]
        return f"{usual:.1f}; {median(gaps):.1f}, {max(gaps):.1f}"
    gaps = [1 - min(values) / max(values) for values in maps]
    return f"{usual:,.0f}; {median(gaps):.0%}, {max(gaps):.0%}"


def generation_s(kind: str, seed: int) -> float:
    setup, rules = skirmish(8, 512, generate=kind), load_rules()
    started_s = time.process_time()
    define_game(setup, rules, "scenario", seed)
    return time.process_time() - started_s


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1)
@click.option("--seeds", default=20, show_default=True, help="Of each map type, for each column.")
def report(kinds: tuple[str, ...], seeds: int) -> None:
    load_compiled_systems()
    for kind in kinds or load_rules().maps.types:
        columns = [measure_case(kind, players, side, seeds) for players, side in CASES]
        print(f"\n| {kind} |", " | ".join(f"{players} on {side or 'the least'}" for players, side in CASES), "|")
        print("|---" * (len(CASES) + 1) + "|")
        for name in columns[0]:
            print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
        times_s = [generation_s(kind, seed) for seed in range(1, TIMED_SEEDS + 1)]
        print(f"{kind}, 8 players on 512: median {median(times_s):.2f} s of processor time, most {max(times_s):.2f} s")


if __name__ == "__main__":
    report()
