"""Reads and validates a setup's options for the map generator. It does not import SciPy, so validation stays fast."""

from epochal.data.errors import GameError, inside
from epochal.data.maps import MapRules
from epochal.data.names import NameLookup
from epochal.data.schema import GameRules
from epochal.sim.setup import GameSetup, MapSetup


def map_rules(rules: GameRules) -> MapRules:
    if rules.maps is None:
        raise GameError("these rules have no `maps` section, which a generated map needs; leave out `generate`")
    return rules.maps


def normalise_map(setup: GameSetup, rules: GameRules) -> MapSetup:
    if setup.map.generate is None:
        return setup.map
    if not setup.players:
        raise GameError("a generated map is laid out round its players; name at least one", ("players",))
    maps = map_rules(rules)
    choices = {
        "generate": NameLookup("map type", maps.types),
        "resources": NameLookup("level of resources", maps.resources),
        "starting_stock": NameLookup("starting stock", maps.starting_stocks),
    }
    normalised = {}
    for key, names in choices.items():
        if (given := getattr(setup.map, key)) is not None:
            with inside("map", key):
                normalised[key] = names.normalise(given)
    if maps.types[normalised["generate"]].coast:
        _check_sea(maps, rules)
    return setup.map.model_copy(update=normalised)


def _check_sea(maps: MapRules, rules: GameRules) -> None:
    fish = rules.sites.get(maps.sea.fish)
    if not (fish and fish.in_water):
        raise GameError(f"the rules' `maps.sea.fish` must name a site that lies in water, not {maps.sea.fish!r}")
    for name in maps.sea.islet_deposits:
        if name not in maps.outlying:
            choices = ", ".join(maps.outlying)
            raise GameError(f"the rules' `maps.sea.islet_deposits` names {name!r}; choose from {choices}")


def citizen_count(setup: GameSetup, rules: GameRules) -> int:
    """The number of citizens in each generated town."""
    return map_rules(rules).starts.citizens if setup.map.citizens is None else setup.map.citizens


def town_population(setup: GameSetup, rules: GameRules) -> int:
    """The population of all generated units, as counted against the unit limit."""
    if setup.map.generate is None:
        return 0
    return len(setup.players) * citizen_count(setup, rules) * rules.units[map_rules(rules).starts.unit].population


def starting_stock(setup: GameSetup, rules: GameRules) -> dict[str, int]:
    """What a player has of each resource that its own `stock` leaves out."""
    level = setup.map.starting_stock
    return map_rules(rules).starting_stocks[level].model_dump() if level else {}
