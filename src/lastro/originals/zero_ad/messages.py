"""Builds the JSON messages that `mod/` reads. They contain only numbers and the game's own names."""

from collections.abc import Collection
from math import ceil
from typing import Any

from lastro.core.errors import in_file
from lastro.core.names import match_name
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.declarations import MARGIN_TILES, METRES_PER_TILE, to_metres
from lastro.originals.zero_ad.placement import check_point
from lastro.originals.zero_ad.roster import Entity, PlayerSlot, Roster
from lastro.originals.zero_ad.schema import AnyCommand, MapSetup, MoveCommand, StanceCommand, TargetCommand

Message = dict[str, Any]

PATCH_TILES = 16
"""The game's maps are squares made of whole patches."""
SEEDS = 2**32
NO_TEAM = -1
SCRIPTS = ("lastro/cast.js", "lastro/journal.js", "lastro/orders.js", "lastro/templates.js")


def new_game_attributes(roster: Roster, seed: int, kinds: Collection[str]) -> Message:
    """The attributes of a new game."""
    players = roster.players.values() or [PlayerSlot(1, None, {})]  # The game cannot start without a player.
    settings = {
        "mapType": "random",
        "Size": ceil((max(roster.map.size) + 2 * MARGIN_TILES) / PATCH_TILES) * PATCH_TILES,
        "Seed": seed % SEEDS,
        "AISeed": 0,
        "CircularMap": False,
        # A scenario may order an attack on a target that is out of sight.
        "RevealMap": True,
        "VictoryConditions": [],
        "TriggerScripts": SCRIPTS,
        "PlayerData": [_player(slot, roster) for slot in players],
        "Lastro": {
            "things": [_entity(entity, roster) for entity in roster.entities.values()],
            "barriers": barriers(roster.map),
            "kinds": list(kinds),
        },
    }
    return {"mapType": "random", "map": "maps/random/flat", "script": "flat.js", "settings": settings}


def barriers(map_setup: MapSetup) -> list[Message]:
    """Obstacles for the blocked ground, and a fence round the scenario's map, as the game's is square and larger."""
    width, height = map_setup.size
    fence = [[-1, -1, width + 2, 1], [-1, height, width + 2, 1], [-1, 0, 1, height], [width, 0, 1, height]]
    return [_barrier(*rectangle) for rectangle in (*fence, *map_setup.blocked)]


def order(command: AnyCommand, roster: Roster) -> Message:
    with in_file(None, ("units",)):
        message = {"do": command.do, "units": roster.select(command.units), "queued": command.queue}
    match command:
        case MoveCommand():
            with in_file(None, ("to",)):
                check_point(command.to, roster.map)
            return message | _position(*command.to)
        case TargetCommand():
            with in_file(None, ("target",)):
                return message | {"targets": roster.select(command.target)}
        case StanceCommand():
            stance = match_name("stance", command.type.replace(" ", "_"), CATALOGUE.stances, ("type",))
            return message | {"stance": CATALOGUE.stances[stance]}
    return message


def _player(slot: PlayerSlot, roster: Roster) -> Message:
    return {
        "Civ": CATALOGUE.civilisation,
        "Team": roster.teams.index(slot.team) if slot.team else NO_TEAM,
        "Resources": {theirs: slot.stock.get(ours, 0) for ours, theirs in CATALOGUE.resources.items()},
    }


def _entity(entity: Entity, roster: Roster) -> Message:
    owner = roster.players[entity.player].number if entity.player else 0
    template = CATALOGUE.types[entity.type].template
    return {"template": template, "owner": owner, "hp": entity.hp, "amount": entity.amount, **_position(*entity.spot)}


def _barrier(x: int, y: int, width: int, height: int) -> Message:
    size = {"width": width * METRES_PER_TILE, "depth": height * METRES_PER_TILE}
    return {"template": f"lastro/barrier_{width}_{height}", **size, **_position(x + width / 2, y + height / 2)}


def _position(x: float, y: float) -> Message:
    """The game's second axis on the ground is z."""
    return {"x": to_metres(x), "z": to_metres(y)}
