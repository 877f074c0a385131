"""The games that are timed. Each is an ordinary setup with ordinary commands."""

import random
from math import ceil, sqrt
from typing import Any

from epochal.data.fields import RESOURCES
from epochal.data.load import load_rules
from epochal.match.definition import define_game
from epochal.sim.setup import GameSetup

Document = dict[str, Any]
Workload = tuple[Document, list[Document]]

MAP = [512, 512]
STRIP_TILES = 8
UNITS_PER_ROCK = 200
MELEE = ("Long Sword", "Long Sword", "Pikeman", "Knight")
RANGED = ("Long Bow",) * 31 + ("Ballista",)
SHIPS = ("Frigate - Warrington", "Frigate - Warrington", "Battleship - Bismarck", "Sub - U-Boat", "Cruiser - Dardo")
AIRCRAFT = (*("Helicopter Gunship",) * 5, *("P-51 Fighter", "ME109 Fighter/Bomber") * 2, "B-17 Bomber")
SHIP_SPACING_TILES = 3
PRIESTS, HEROES = 500, 100
HERO_TYPES = ("William the Conqueror", "Richard the Lionheart")
CALAMITIES = (*("Plague",) * 4, *("Volcano",) * 3, "Earthquake", "Firestorm", "Hurricane")
"""All of these last for longer than the timing. Malaria does not."""
BATTLE_HP_FACTOR = 4
"""With normal hit points, over a quarter of the units would die during the timing and shrink the battle."""
MARCH_GOAL = [440, 256]
MARCH_ARRIVED_TILES = 64
"""20,000 soldiers at rest cover a disc of radius 48."""
WAR_PLAYERS = "abcdefgh"
WAR_CITIZENS = 100
WAR_TYPES = ("Long Sword", "Pikeman", "Long Bow", "Barbarian")


def battle(count: int) -> Workload:
    """The C baseline's layout: alternating strips, one unit to a tile, a third of them ranged, and ids shuffled.

    Rocks among the armies force some pathfinding, and each side attack-moves across the other.
    """
    generator = random.Random(1)
    rock_count = count // UNITS_PER_ROCK
    width = ceil(sqrt(count + 2 * rock_count))
    margin = (MAP[0] - width) // 2
    tiles = [(margin + cell % width, margin + cell // width) for cell in range(count + 2 * rock_count)]
    rocks = generator.sample(tiles, rock_count)
    rocky = {(x, y + down) for x, y in rocks for down in (0, 1)}
    units = [
        {
            "player": _side(x - margin, STRIP_TILES),
            "type": generator.choice(RANGED if index % 3 == 0 else MELEE),
            "at": [x + generator.uniform(0.15, 0.85), y + generator.uniform(0.15, 0.85)],
        }
        for index, (x, y) in enumerate(generator.sample([tile for tile in tiles if tile not in rocky], count))
    ]
    setup = {
        "map": {"size": MAP, "blocked": [[x, y, 1, 2] for x, y in rocks]},
        "players": {"red": {"epoch": 5}, "blue": {"epoch": 5}},
        "units": units,
    }
    goals = {"red": [margin + width, 256], "blue": [margin, 256]}
    return setup, [{"do": "attack_move", "units": {"player": player}, "to": to} for player, to in goals.items()]


def combined_battle(count: int) -> Workload:
    """The same battle for eight tenths, with a tenth in the air above it and a tenth at sea beside it.

    The ships lie in alternating strips too, three tiles apart. Half of the aircraft are planes.
    """
    generator, tenth = random.Random(3), count // 10
    setup, commands = battle(count - 2 * tenth)
    (left, top), (right, bottom) = (
        map(extreme, zip(*(each["at"] for each in setup["units"]), strict=True)) for extreme in (min, max)
    )
    for _ in range(tenth):
        x, y = generator.uniform(left, right), generator.uniform(top, bottom)
        setup["units"].append(
            {"player": _side(x - left, STRIP_TILES), "type": generator.choice(AIRCRAFT), "at": [x, y]}
        )
    across = MAP[0] // SHIP_SPACING_TILES
    setup["map"]["water"] = [[0, 0, MAP[0], -(-tenth // across) * SHIP_SPACING_TILES + SHIP_SPACING_TILES]]
    for cell in generator.sample(range(tenth), tenth):
        x, y = ((each + 0.5) * SHIP_SPACING_TILES for each in (cell % across, cell // across))
        player = _side(x, 3 * SHIP_SPACING_TILES)
        setup["units"].append(
            {"player": player, "type": generator.choice(SHIPS), "at": [x, y], "tag": f"{player} fleet"}
        )
    goals = {"red": [MAP[0], 0], "blue": [0, 0]}
    return setup, [
        *commands,
        *({"do": "attack_move", "units": f"{name} fleet", "to": to} for name, to in goals.items()),
    ]


def battle_with_casters(count: int) -> Workload:
    """The same battle with 500 priests who pick their own targets, 100 heroes, and ten calamities cast at the start.

    Houses among the armies and a lake with ships give each calamity its victims.
    """
    generator = random.Random(4)
    setup, commands = battle(count)
    sites = [{**each} for each in generator.sample(setup["units"], PRIESTS + HEROES + len(CALAMITIES))]
    for site, kind in zip(sites, ["Priest"] * PRIESTS + list(HERO_TYPES) * (HEROES // len(HERO_TYPES)), strict=False):
        setup["units"].append(site | {"type": kind, "tag": kind})
    commands.append({"do": "stance", "units": "Priest", "type": "aggressive"})
    setup["map"]["water"] = [[0, 0, 40, 20]]
    setup["units"] += [
        {"player": "blue", "type": "Transport - Bronze", "count": 30, "area": [4, 4, 30, 14]},
        {"player": "blue", "type": "House", "count": 300, "area": [4, 30, 60, 20]},
    ]
    apart = {"Hurricane": ([20, 21], [20, 16]), "Earthquake": ([10, 28], [10, 33]), "Firestorm": ([50, 28], [50, 31])}
    for number, (site, name) in enumerate(zip(sites[-len(CALAMITIES) :], CALAMITIES, strict=True)):
        x, y = site["at"]
        at, to = apart.get(name, ([x, y], [x + 4, y]))
        player = "red" if name in apart else site["player"]
        setup["units"].append({"player": player, "type": "Prophet", "at": at, "power": 100, "tag": f"prophet {number}"})
        commands.append({"do": "cast", "units": f"prophet {number}", "type": name, "to": to})
    return setup, commands


def _side(x: float, strip_tiles: int) -> str:
    return ("red", "blue")[int(x) // strip_tiles % 2]


def march(count: int) -> Workload:
    """Two cliffs with staggered passes, and a field of rocks between them."""
    generator = random.Random(2)
    cliffs = [[170, 0, 6, 120], [170, 150, 6, 210], [170, 390, 6, 122], [330, 0, 6, 236], [330, 276, 6, 236]]
    rocks = [[generator.randrange(190, 305), generator.randrange(20, 480), 10, 10] for _ in range(60)]
    setup = {
        "map": {"size": MAP, "blocked": cliffs + rocks},
        "players": {"red": {}},
        "units": [{"player": "red", "type": "Spearman", "count": count, "area": [10, 156, 100, 200]}],
    }
    return setup, [{"do": "move", "units": {"player": "red"}, "to": MARCH_GOAL}]


def skirmish() -> Workload:
    players = {name: {"ai": "hard"} for name in ("red", "blue")}
    return {
        "map": {"size": [128, 128], "generate": "plains", "starting_stock": "standard_high"},
        "players": players,
    }, []


def war(count: int) -> Workload:
    """Eight computer players in the Middle Ages, each with many citizens, a large army and the stock to replace it."""
    share = count // len(WAR_PLAYERS)
    stock = dict.fromkeys(RESOURCES, 100_000)
    players = {name: {"ai": "hard", "epoch": 5, "stock": stock} for name in WAR_PLAYERS}
    map_options = {"size": MAP, "generate": "plains", "resources": "rich", "citizens": WAR_CITIZENS}
    setup = {"map": map_options, "unit_limit": count * 3 // 2, "players": players}
    layout = define_game(GameSetup.model_validate(setup), load_rules(), "scenario", seed=1).layout
    towns = [(each.player, each.at) for each in layout.placements if each.type == "Capitol"]
    units = [
        {"player": name, "type": kind, "count": (share - WAR_CITIZENS) // len(WAR_TYPES), "at": [x + across, y + 14]}
        for name, (x, y) in ((name, at or [0, 0]) for name, at in towns)
        for across, kind in zip((-24, -8, 8, 24), WAR_TYPES, strict=True)
    ]
    return setup | {"units": units}, []


def economy(count: int) -> Workload:
    """Villages of fifty. Their trees are small, so that many fall and their cutters move on."""
    units: list[Document] = []
    commands = []
    for village in range(count // 50):
        x, y = 30 + village % 10 * 48, 30 + village // 10 * 48
        units += [
            {"player": "red", "type": "Settlement", "at": [x, y]},
            {"player": "red", "type": "House", "count": 4, "area": [x + 3, y - 2, 1, 4]},
        ]
        for job, workers, site in (
            ("wood", 32, {"type": "Tree", "count": 160, "area": [x + 7, y - 10, 8, 20], "amount": 20}),
            ("gold", 6, {"type": "Gold Mine", "at": [x - 5, y]}),
            ("iron", 6, {"type": "Iron Ore", "at": [x, y - 5]}),
            ("food", 6, {"type": "Forage Patch", "at": [x, y + 5]}),
        ):
            crew, target = f"{job} crew {village}", f"{job} {village}"
            units += [
                {**site, "tag": target},
                {"player": "red", "type": "Citizen", "count": workers, "at": [x, y], "tag": crew},
            ]
            commands.append({"do": "gather", "units": crew, "target": target})
    return {"map": {"size": MAP}, "players": {"red": {}}, "units": units}, commands
