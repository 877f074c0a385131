"""The games that the `client` benchmark draws. Each is an ordinary setup with ordinary commands."""

from itertools import product
from math import ceil, sqrt

from epochal.bench.workloads import MAP, WAR_PLAYERS, Document, Workload
from epochal.data.load import load_rules

TOWN_TILES = 96
TOWN_FOCUS = (48, 48)
TOWN_BUILDINGS: dict[str, list[tuple[float, float]]] = {
    "Capitol": [(44, 45)],
    "Barracks": [(49, 41)],
    "Archery Range": [(44, 51)],
    "Stable": [(44, 40)],
    "Temple": [(39, 45)],
    "Granary": [(39, 50)],
    "Farm": [(39, 53), (42, 55), (36, 50)],
    "House": [(48.5, 44.5), (47.5, 47.5), (41.5, 42.5), (47.5, 53.5), (46.5, 37.5)],
    "Tower - Medieval": [(51.5, 45.5), (51.5, 51.5)],
}
TOWN_WALLS = [[51, 40, 1, 5], [51, 52, 1, 5], [45, 57, 7, 1]]
TOWN_WOODS = [[34, 35, 6, 7], [48, 33, 9, 6], [30, 42, 5, 8], [53, 39, 5, 4]]
TOWN_ARMY = {"Long Sword": 20, "Pikeman": 14, "Long Bow": 20, "Knight": 6}
TOWN_CITIZENS = 30
COMPANY_TILES = 6
PARADE_EPOCHS = (0, 2, 4, 5, 7, 9, 11, 13)


def town() -> Workload:
    """A medieval town between woods, with 150 units: its citizens at work, and two armies that meet at its walls."""
    units: list[Document] = [
        {"player": "blue", "type": kind, "at": list(at)}
        for kind, positions in TOWN_BUILDINGS.items()
        for at in positions
    ]
    units += [{"player": "blue", "type": "Wall - Medieval", **_filling(area)} for area in TOWN_WALLS]
    units += [{"type": "Tree", "tag": f"wood {index}", **_filling(area)} for index, area in enumerate(TOWN_WOODS)]
    units.append({"player": "blue", "type": "Citizen", "count": TOWN_CITIZENS, "area": [40, 46.5, 6, 3], "tag": "crew"})
    for player, column in (("blue", 48), ("red", 53)):
        units += [
            {"player": player, "type": kind, "count": count, "area": [column, 46, 3, 5], "tag": player}
            for kind, count in TOWN_ARMY.items()
        ]
    commands: list[Document] = [
        {"do": "gather", "units": "crew", "target": "wood 0"},
        {"do": "attack_move", "units": "blue", "to": [54, 48]},
        {"do": "attack_move", "units": "red", "to": [48, 48]},
    ]
    map_options = {"size": [TOWN_TILES, TOWN_TILES], "hills": [{"area": [30, 30, 16, 18], "height": 1}]}
    return {"map": map_options, "players": {"blue": {"epoch": 5}, "red": {"epoch": 5}}, "units": units}, commands


def parade(count: int) -> Workload:
    """Eight allies of different epochs, each with a company of every type of unit, in the middle of a wooded map."""
    companies = list(product(WAR_PLAYERS, load_rules().units))
    across = ceil(sqrt(len(companies)))
    first = (MAP[0] - across * COMPANY_TILES) / 2
    units = [
        {
            "player": player,
            "type": kind,
            "count": ceil(count / len(companies)),
            "at": [first + COMPANY_TILES * step for step in divmod(index, across)],
        }
        for index, (player, kind) in enumerate(companies)
    ]
    players = {name: {"epoch": epoch, "team": 1} for name, epoch in zip(WAR_PLAYERS, PARADE_EPOCHS, strict=True)}
    return {"map": {"size": MAP, "generate": "plains"}, "players": players, "units": units}, []


def _filling(area: list[int]) -> Document:
    return {"count": area[2] * area[3], "area": area}
