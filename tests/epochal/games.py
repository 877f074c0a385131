"""Small games for the tests, including one that is played with random commands."""

import ctypes
import json
import random
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from epochal.data.load import load_rules
from epochal.lab import demo_scenario
from epochal.match.definition import ScheduledCommand, define_game, normalise_commands
from epochal.match.match import Match
from epochal.sim.commands.schema import Command
from epochal.sim.commands.validation import IMMEDIATE_COMMANDS
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EventKind
from epochal.sim.kernel.runtime.compiler import SYSTEMS
from epochal.sim.kernel.world import World
from epochal.sim.setup import GameSetup

ROOT = Path(__file__).parents[2]
COMMANDS = TypeAdapter(list[Command])
SIDE = 32
QUICK = {
    "jobs.*.rate_per_s": 3,
    "buildings.*.time_s": 3,
    "units.*.time_s": 1.23,
    "researches.*.time_s": 2,
    "epochs.*.time_s": 3,
    "buildings.*.hp": 150,
    "units.Fokker Fighter/Bomber.flight.fuel_s": 10,
}
"""Overrides of the rules, so that within a minute of play entities are finished, used up and destroyed."""


def demo():
    """The demo scenario, as a dict."""
    return json.loads(demo_scenario().read_text(encoding="utf-8"))


@cache
def rules(quick=False):
    return load_rules("scenario", QUICK if quick else {})


def start_match(setup, commands=(), *, seed=1, quick=False):
    """Start a match from a scenario's `setup` and `commands`, recording every kind of event."""
    definition = define_game(GameSetup.model_validate(setup), rules(quick), "scenario", seed)
    plain = [{key: value for key, value in each.items() if key != "t"} for each in commands]
    spelt = normalise_commands(COMMANDS.validate_python(plain), definition)
    schedule = [
        ScheduledCommand(round(each.get("t", 0) * 20), command) for each, command in zip(commands, spelt, strict=True)
    ]
    return Match.begin(definition, schedule, EventKind)


def army_setup(count, kind="Spearman", **position):
    """A setup for red and blue, in which red has `count` units tagged `army`, `at` a point or in an `area`."""
    return {
        "players": {"red": {}, "blue": {}},
        "units": [{"tag": "army", "player": "red", "type": kind, "count": count, **position}],
    }


def positions_in_tiles(match):
    units = match.state.used[1:]
    return np.column_stack([units["x"], units["y"]]) / TILE


def random_command_match(seed, seconds):
    """A match between two small towns, with three random commands a second, valid or not."""
    generator = random.Random(seed)
    setup = {
        "map": {
            "size": [SIDE, SIDE],
            "blocked": [[15, 0, 2, 9], [14, 26, 5, 6]],
            "water": [[0, 28, 32, 4]],
            "shallows": [[0, 28, 32, 1]],
            "hills": [{"area": [0, 20, 12, 12], "height": 2}],
        },
        "unit_limit": 90,
        "players": {
            player: {"epoch": 3, "stock": dict.fromkeys(("food", "wood", "stone", "gold", "iron"), 4000)}
            for player in ("red", "blue")
        },
        "units": [
            *_town("red", 5, 10),
            *_town("blue", 26, 21),
            {"tag": "trees", "type": "Tree", "count": 40, "area": [12, 10, 8, 6], "amount": 12},
            {"tag": "mine", "type": "Gold Mine", "at": [15.5, 20.5], "amount": 150},
            {"tag": "fish", "type": "Fish", "count": 2, "area": [8, 30, 2, 1], "amount": 30},
            {"tag": "animals", "type": "Hippopotamus", "count": 4, "area": [11, 18, 9, 6], "amount": 20},
        ],
    }
    commands = [{"t": third / 3, **_random_command(generator)} for third in range(3 * seconds)]
    return start_match(setup, commands, seed=seed, quick=True)


def _town(player, x, wall_x):
    entities = [
        ("town", "Settlement", 1, [x, 5]),
        ("town", "Capitol", 1, [x, 10]),
        ("town", "Barracks", 1, [x, 15]),
        ("town", "Granary", 1, [x, 25]),
        ("town", "Tower - Primitive", 1, [x, 19]),
        ("town", "Gate - Copper", 1, [wall_x, 22]),
        ("citizens", "Citizen", 9, [x + 2, 12]),
        ("builders", "Citizen", 3, [x, 21]),
        ("army", "Clubman", 7, [x + 2, 17]),
        ("army", "Slinger", 3, [x - 2, 17]),
        ("town", "Dock", 1, [x, 29]),
        ("carriers", "Airport", 1, [x - 3, 2]),
        ("carriers", "Transport - Copper", 1, [x + 3, 30]),
        ("carriers", "Siege Tower", 1, [x - 3, 12]),
        ("citizens", "Fishing Raft", 1, [x - 3, 30]),
        ("army", "Galley - Copper", 1, [x, 31]),
        ("guns", "Fokker Fighter/Bomber", 1, [x, 7]),
        ("guns", "Stone Thrower", 1, [x, 2]),
        ("casters", "Priest", 2, [x + 3, 19]),
        ("casters", "Hades", 1, [x + 3, 21]),
        ("casters", "Tempest", 1, [x + 3, 23]),
    ]
    return [
        *(
            {"tag": f"{player} {tag}", "player": player, "type": kind, "count": count, "at": at}
            for tag, kind, count, at in entities
        ),
        {"tag": f"{player} walls", "player": player, "type": "Wall - Copper", "count": 12, "area": [wall_x, 10, 1, 12]},
    ]


def _random_command(generator):
    pick = generator.choice
    us, them = pick([("red", "blue"), ("blue", "red")])

    def random_position():
        return [pick([generator.uniform(0, SIDE), generator.randrange(SIDE + 1)]) for _ in "xy"]

    def random_ids():
        return [generator.randrange(1, 130) for _ in range(pick([1, 3, 8]))]

    movers = pick([f"{us} army", f"{us} citizens", f"{us} guns", {"player": us}, random_ids()])
    workers = pick([f"{us} citizens", f"{us} builders", {"player": us, "type": "Citizen"}, random_ids()])
    town = pick([f"{us} town", {"player": us}, random_ids()])
    home_x, wall_x = (5, 10.5) if us == "red" else (26, 21.5)
    queue = generator.random() < 0.2
    command = pick(
        [
            {"do": pick(["move", "attack_move", "patrol"]), "units": movers, "to": random_position()},
            {"do": "attack_move", "units": f"{us} army", "to": random_position()},
            {
                "do": "attack",
                "units": movers,
                "target": pick([f"{them} town", {"player": them}, "animals", random_ids()]),
            },
            {
                "do": "gather",
                "units": workers,
                "target": pick(["trees", "mine", "fish", "animals", {"type": "Farm"}, random_ids()]),
            },
            {"do": "gather", "units": workers, "target": pick(["trees", "mine"])},
            {
                "do": pick(["repair", "repair", "populate"]),
                "units": pick([f"{us} builders", random_ids()]),
                "target": town,
            },
            {
                "do": "build",
                "units": workers,
                "type": pick(["House", "Settlement", "Hospital"]),
                "at": random_position(),
            },
            {
                "do": "build",
                "units": workers,
                "type": "Wall - Copper",
                "at": random_position(),
                "to": random_position(),
            },
            {"do": "build", "units": workers, "type": "Farm", "at": [home_x + pick([-2, 2]), 25]},
            {"do": "build", "units": workers, "type": "Gate - Copper", "at": [wall_x, generator.uniform(11, 21)]},
            {"do": pick(["lock", "unlock", "advance", "cancel", "repeat", "stop_repeating"]), "units": town},
            {
                "do": "train",
                "units": town,
                "type": pick(["Citizen", "Clubman", "Spearman"]),
                "count": pick([1, 4]),
                "tag": f"{us} army",
            },
            {"do": "research", "units": town, "type": pick(["Maceman", "Hand Axe", "Tower - Copper", "Wall - Bronze"])},
            {
                "do": "rally",
                "units": town,
                **pick([{"to": random_position()}, {"target": "trees"}, {"target": random_ids()}]),
            },
            {"do": "formation", "units": movers, "type": pick(["none", "line", "wedge", "circle", "loose"])},
            {"do": "stance", "units": movers, "type": pick(["aggressive", "guard", "stand_ground", "scout"])},
            {"do": "convert", "units": f"{us} casters", "target": pick([{"player": them}, random_ids()])},
            {
                "do": "cast",
                "units": f"{us} casters",
                "type": pick(["Time Warp", "Teleport", "Resonator", "Anti-Matter Storm", "Nano Virus"]),
                **pick([{"to": random_position()}, {"target": {"player": them}}]),
            },
            {"do": "improve", "units": movers, "type": pick(["hp", "range", "speed"])},
            {"do": "board", "units": movers, "target": f"{us} carriers"},
            {"do": "unload", "units": f"{us} carriers", "to": random_position()},
            {"do": pick(["stop", "explore", "delete"]), "units": random_ids()[:2]},
        ]
    )
    return command | {"queue": queue and command["do"] not in IMMEDIATE_COMMANDS}


def run_as_plain_python(monkeypatch):
    """Plain Python checks every index and has no overflow. Here it also refuses a negative index."""
    for system in SYSTEMS:
        monkeypatch.setattr(system, "run", system.function)
    for array_type in set(_array_types(World)):
        for name in ("__getitem__", "__setitem__"):
            monkeypatch.setattr(array_type, name, _refusing_negatives(getattr(ctypes.Array, name)))


def _array_types(c_type):
    if issubclass(c_type, ctypes.Array):
        yield c_type
        yield from _array_types(c_type._type_)
    for _, field_type in getattr(c_type, "_fields_", ()):
        yield from _array_types(field_type)


def _refusing_negatives(method):
    def checked(array, index, *value):
        assert isinstance(index, slice) or index >= 0, f"index {index}"
        return method(array, index, *value)

    return checked
