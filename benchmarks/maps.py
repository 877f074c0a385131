"""Measures how fair generated starts are, and how long generation takes. docs/epochal/concepts/maps.md has the figures.

Everything is read from the state that a game starts in, with forests, mines and Capitols in the way.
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
from epochal.sim.kernel.constants import TILE
from epochal.sim.maps.distances import UNREACHED, walking_distances
from epochal.sim.maps.grids import TENTHS, dilated, eroded
from epochal.sim.maps.scaling import scaled_to
from epochal.sim.state import GameState

CASES = ((2, 42), (2, 96), (8, 78), (4, 128), (8, 256), (8, 512))
"""The number of players, and the map's side in tiles."""
KINDS = ("plains", "highlands")
ROOM_TILES = (10, 20)
TIMED_SEEDS = 5


def measure_starts(state: GameState) -> dict[str, list[float]]:
    """Each measure, for each player."""
    is_open = state.grid(state.world.open_to) & 1 != 0
    entrances = [dilated(state.grid(state.world.occupant) == capitol, 1) & is_open for capitol in capitols_of(state)]
    walks = np.array([walking_distances(is_open, [list(map(tuple, np.argwhere(each)))])[0] for each in entrances])
    if (walks[:, is_open] >= UNREACHED).any():
        raise click.ClickException("some open ground cannot be reached")
    enemies = [sorted(own[entrance].min() for entrance in entrances)[1] / TENTHS for own in walks]
    return {
        **measure_resources(state, walks),
        **{
            f"Room within {tiles} tiles": (eroded(is_open, 1) & (walks <= tiles * TENTHS)).sum(axis=(1, 2)).tolist()
            for tiles in ROOM_TILES
        },
        "Walk to an enemy (tiles)": enemies,
    }


def measure_resources(state: GameState, walks: np.ndarray) -> dict[str, list[float]]:
    padded = np.pad(walks, ((0, 0), (1, 1), (1, 1)), constant_values=UNREACHED)
    beside = np.min([padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]], axis=0)
    jobs = {name: site.job for name, site in state.rules.sites.items()} | dict.fromkeys(state.rules.animals, "hunt")
    job_of_each = np.array([jobs.get(name, "") for name in state.type_names])[state.used["type"]]
    distances, amounts = {}, {}
    for job in dict.fromkeys(jobs.values()):
        entities = state.used[job_of_each == job]
        tenths = beside[:, entities["y"] // TILE, entities["x"] // TILE]
        distances[f"Walk to {job} (tiles)"] = (tenths.min(axis=1) / TENTHS).tolist()
        if job == "wood":
            amounts["Wood in its district"] = wood_nearby(state, entities)
        else:
            amounts[f"Amount of {job}"] = np.bincount(tenths.argmin(axis=0), entities["amount"], len(walks)).tolist()
    return distances | amounts


def wood_nearby(state: GameState, trees: np.ndarray) -> list[float]:
    """The wood in each town's district. It uses straight-line distance, as trees inside a forest are unreachable."""
    towns = state.positions(capitols_of(state))
    gaps = np.linalg.norm(np.column_stack([trees["x"], trees["y"]]) - towns[:, None], axis=2)
    district_tiles = scaled_to(min(state.size), state.rules.maps).starts.district_tiles
    amounts = trees["amount"] * (gaps.min(axis=0) <= district_tiles * TILE)
    return np.bincount(gaps.argmin(axis=0), amounts, len(towns)).tolist()


def capitols_of(state: GameState) -> np.ndarray:
    return state.ids_where(state.used["type"] == state.type_numbers["Capitol"])


def measure_case(players: int, side: int, seeds: int) -> dict[str, str]:
    maps = defaultdict(list)
    for kind in KINDS:
        for seed in range(1, seeds + 1):
            for name, values in measure_starts(begin(players, side, seed, generate=kind)).items():
                maps[name].append(values)
    return {name: summary(name, values) for name, values in maps.items()}


def summary(name: str, maps: list[list[float]]) -> str:
    """The mean, then the median and the worst gap between the best and the worst start of one map."""
    usual = mean(value for values in maps for value in values)
    if name.startswith("Walk"):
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
@click.option("--seeds", default=50, show_default=True, help="Of each map type, for each column.")
def report(seeds: int) -> None:
    load_compiled_systems()
    columns = [measure_case(players, side, seeds) for players, side in CASES]
    print("| Measure |", " | ".join(f"{players} players on {side}" for players, side in CASES), "|")
    print("|---" * (len(CASES) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
    for kind in KINDS:
        times_s = [generation_s(kind, seed) for seed in range(1, TIMED_SEEDS + 1)]
        print(f"{kind}, 8 players on 512: median {median(times_s):.2f} s of processor time, most {max(times_s):.2f} s")


if __name__ == "__main__":
    report()
