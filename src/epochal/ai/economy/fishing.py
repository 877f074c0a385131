"""Fishing: a dock near the fish, and boats to fish from it."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import producer_count, request_building
from epochal.ai.geometry import Records, distances, marked_tiles, middle, nearest, position_of, values_at, window
from epochal.ai.ground import GroundKind
from epochal.ai.production import owned_count, request_units
from epochal.ai.turn import Turn, ids, is_in
from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.enums import EntityRole, Task

FISH_PER_DOCK = 3
"""Fewer do not repay a dock."""


def request_fishers(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue = turn.catalogue
    types = catalogue.offered(catalogue.role == EntityRole.FISHER.value)
    if not types or len(turn.citizens) < turn.ai.economy.settled_citizens:
        return
    fish = _known_fish(turn)
    wanted = min(len(fish), turn.ai.economy.fishers_max, len(turn.citizens) // 2)
    if producer_count(turn, types):
        yield request_units(turn, types[0], wanted - owned_count(turn, catalogue.role == EntityRole.FISHER.value))
    elif len(fish) >= FISH_PER_DOCK:
        docks = [each for each in catalogue.producers(types[0]) if each in catalogue.buildable]
        yield from (request_building(turn, each, middle(nearest(fish, turn.home, FISH_PER_DOCK))) for each in docks[:1])


def employ_fishers(turn: Turn) -> None:
    """Send each idle boat to the nearest fish that has the fewest boats. With none known, it explores."""
    boats = turn.of_role(turn.own, EntityRole.FISHER)
    if not len(idle := boats.compress(boats["task"] == Task.IDLE.value)) or not turn.is_due(
        turn.ai.economy.rebalance_s
    ):
        return
    fish = _known_fish(turn)
    shoals = values_at(turn.memory.occupants, fish)
    fish, shoals = (each.compress(~is_in(shoals, list(turn.notes.ignored_until_tick))) for each in (fish, shoals))
    if not len(fish):
        turn.send(SimpleCommand(do="explore", units=ids(idle[:1])))
        return
    taken = (shoals[:, None] == boats["target"]).sum(axis=1)
    for index, boat in enumerate(idle):
        best = (distances(fish, position_of(boat)) + turn.ai.economy.haul_tiles * taken).argmin()
        taken[best] += 1
        if not turn.work("gather", idle[index : index + 1], int(shoals[best])):
            turn.ignore(int(shoals[best]))


def _known_fish(turn: Turn) -> Records:
    docks = turn.of_role(turn.buildings, EntityRole.DOCK)
    area = window(position_of(docks[0]) if len(docks) else turn.home, turn.ai.economy.fish_tiles)
    return turn.safe(marked_tiles(turn.memory.ground[area] == GroundKind.FISH.value, area))
