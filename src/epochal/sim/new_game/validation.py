"""Validates every name in a setup and normalises its spelling, so that later code can ignore letter case."""

import re
from dataclasses import dataclass
from itertools import pairwise

from epochal.data.ai import LEVELS
from epochal.data.errors import GameError, inside
from epochal.data.fields import RESOURCES
from epochal.data.names import NameLookup
from epochal.data.objects import Animal, Building, ResourceSite, Unit
from epochal.data.opponents import OPPONENTS
from epochal.data.schema import GameRules
from epochal.sim.maps.options import normalise_map, town_population
from epochal.sim.setup import EntityPlacement, GameSetup, PlayerSetup

RESOURCE_NAMES = NameLookup("resource", RESOURCES)
AI_NAMES = NameLookup("level of AI", [*LEVELS, *OPPONENTS])
PLAYER_CLASS = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")
"""How a setup names a computer player of the user's own."""


@dataclass(frozen=True)
class Vocabulary:
    """The names that commands may use in one game, and the size of its map."""

    rules: GameRules
    size: list[int]
    players: NameLookup
    tags: NameLookup


def normalise_setup(setup: GameSetup, rules: GameRules) -> tuple[GameSetup, Vocabulary]:
    setup = setup.model_copy(update={"map": normalise_map(setup, rules)})
    vocabulary = Vocabulary(rules, setup.map.size, NameLookup("player"), NameLookup("tag"))
    teams = NameLookup("team")
    players = {}
    for name, player in setup.players.items():
        with inside("players", name):
            if name in vocabulary.players:
                raise GameError(
                    f"this is {vocabulary.players.normalise(name)!r} again, as letter case does not count; rename one"
                )
            if "." in name:
                raise GameError("a player's name cannot contain a dot, which separates the parts of a gauge's name")
            players[vocabulary.players.add(name)] = _normalise_player(player, rules, teams)
    units = []
    for index, placement in enumerate(setup.units):
        with inside("units", index):
            units.append(_normalise_placement(placement, vocabulary))
    population = sum(each.count * rules.units[each.type].population for each in units if each.type in rules.units)
    population += town_population(setup, rules)
    if setup.unit_limit and population > setup.unit_limit:
        raise GameError(
            f"the units have a population of {population:,}, over this limit of {setup.unit_limit:,}; raise it",
            ("unit_limit",),
        )
    return setup.model_copy(update={"players": players, "units": units}), vocabulary


def _normalise_player(player: PlayerSetup, rules: GameRules, teams: NameLookup) -> PlayerSetup:
    with inside("stock"):
        stock = {RESOURCE_NAMES.normalise(resource): amount for resource, amount in player.stock.items()}
        if len(stock) < len(player.stock):
            raise GameError("a resource is given twice, in different letter case")
    with inside("researched"):
        researched = list(dict.fromkeys(map(rules.research_names.normalise, player.researched)))
    with inside("ai"):
        level = player.ai and normalise_ai(player.ai)
    with inside("civilisation"):
        civilisation = _normalise_civilisation(player.civilisation, rules)
    team = None if player.team is None else teams.add(str(player.team))
    normalised = {"stock": stock, "researched": researched, "civilisation": civilisation, "team": team, "ai": level}
    return player.model_copy(update=normalised)


def normalise_ai(given: str) -> str:
    if PLAYER_CLASS.fullmatch(given):
        return given
    if ".py" in given.lower():
        raise GameError(f"{given!r} names no class; write it as FILE.py:CLASS")
    return AI_NAMES.normalise(given)


def _normalise_civilisation(given: str | list[str] | None, rules: GameRules) -> str | list[str] | None:
    if not isinstance(given, list):
        return given and NameLookup("civilisation", rules.civilisations).normalise(given)
    names = NameLookup("bonus", rules.bonuses)
    for name in rules.bonuses:
        names.add(name.replace(":", ": "), meaning=name)
    bonuses = sorted(map(names.normalise, given))
    if repeated := next((name for name, after in pairwise(bonuses) if name == after), None):
        raise GameError(f"{repeated!r} is listed twice; a bonus can be bought once")
    if (points := rules.points_of(bonuses)) > (most := rules.purchasing.civilisation_points):
        raise GameError(f"these bonuses cost {points} points with their surcharges, and a civilisation has {most}")
    return bonuses


def _normalise_placement(placement: EntityPlacement, vocabulary: Vocabulary) -> EntityPlacement:
    with inside("type"):
        name = vocabulary.rules.type_names.normalise(placement.type)
    kind = vocabulary.rules.types[name]
    with inside("player"):
        player = placement.player and vocabulary.players.normalise(placement.player)
        if player and isinstance(kind, Animal | ResourceSite):
            raise GameError(f"a {name} belongs to nature; leave `player` out")
    if placement.hp and isinstance(kind, ResourceSite):
        raise GameError(f"a {name} has no hit points; use `amount` to set how much it contains", ("hp",))
    if placement.amount and (isinstance(kind, Unit) or (isinstance(kind, Building) and not kind.job)):
        raise GameError(f"a {name} contains no resource; for several of them use `count`", ("amount",))
    if placement.power is not None and not getattr(kind, "power", 0):
        raise GameError(f"a {name} has no power; only priests, prophets, strategists and some cybers do", ("power",))
    tag = placement.tag and vocabulary.tags.add(placement.tag)
    return placement.model_copy(update={"type": name, "player": player, "tag": tag})
