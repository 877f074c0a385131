"""What is sent to the game: JSON that holds only numbers and the game's own names. `mod/` reads it."""

from collections.abc import Collection
from math import ceil
from typing import Any

from lastro.core.errors import in_file
from lastro.core.names import match_name
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.declarations import MARGIN_TILES, METRES_PER_TILE, to_metres
from lastro.originals.zero_ad.placement import check_point
from lastro.originals.zero_ad.roster import Roster, Seat, Thing
from lastro.originals.zero_ad.schema import AnyCommand, Go, Map, TakeStance, Work

Message = dict[str, Any]

PATCH_TILES = 16
"""The game's maps are squares made of whole patches."""
SEEDS = 2**32
NO_TEAM = -1
SCRIPTS = ("lastro/cast.js", "lastro/journal.js", "lastro/orders.js", "lastro/templates.js")


def opening(roster: Roster, seed: int, kinds: Collection[str]) -> Message:
    """The attributes of a new game."""
    seats = roster.seats.values() or [Seat(1, None, {})]  # The game cannot start without a player.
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
        "PlayerData": [_player(seat, roster) for seat in seats],
        "Lastro": {
            "things": [_thing(thing, roster) for thing in roster.things.values()],
            "barriers": barriers(roster.map),
            "kinds": list(kinds),
        },
    }
    return {"mapType": "random", "map": "maps/random/flat", "script": "flat.js", "settings": settings}


def barriers(ground: Map) -> list[Message]:
    """The blocked ground, and a fence round the scenario's map, as the game's own is square and larger."""
    width, height = ground.size
    fence = [[-1, -1, width + 2, 1], [-1, height, width + 2, 1], [-1, 0, 1, height], [width, 0, 1, height]]
    return [_barrier(*rectangle) for rectangle in (*fence, *ground.blocked)]


def order(command: AnyCommand, roster: Roster) -> Message:
    with in_file(None, ("units",)):
        message = {"do": command.do, "units": roster.select(command.units), "queued": command.queue}
    match command:
        case Go():
            with in_file(None, ("to",)):
                check_point(command.to, roster.map)
            return message | _place(*command.to)
        case Work():
            with in_file(None, ("target",)):
                return message | {"targets": roster.select(command.target)}
        case TakeStance():
            stance = match_name("stance", command.type.replace(" ", "_"), CATALOGUE.stances, ("type",))
            return message | {"stance": CATALOGUE.stances[stance]}
    return message


def _player(seat: Seat, roster: Roster) -> Message:
    return {
        "Civ": CATALOGUE.civilisation,
        "Team": roster.teams.index(seat.team) if seat.team else NO_TEAM,
        "Resources": {theirs: seat.stock.get(ours, 0) for ours, theirs in CATALOGUE.resources.items()},
    }


def _thing(thing: Thing, roster: Roster) -> Message:
    owner = roster.seats[thing.player].number if thing.player else 0
    template = CATALOGUE.types[thing.type].template
    return {"template": template, "owner": owner, "hp": thing.hp, "amount": thing.amount, **_place(*thing.spot)}


def _barrier(x: int, y: int, width: int, height: int) -> Message:
    size = {"width": width * METRES_PER_TILE, "depth": height * METRES_PER_TILE}
    return {"template": f"lastro/barrier_{width}_{height}", **size, **_place(x + width / 2, y + height / 2)}


def _place(x: float, y: float) -> Message:
    """The game's second axis on the ground is z."""
    return {"x": to_metres(x), "z": to_metres(y)}
