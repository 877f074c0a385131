"""Cloaks. A player sees a cloaked unit only while it, or an ally who shares its sight, has something near."""

from epochal.sim.kernel.access import has_bit, stats_of
from epochal.sim.kernel.constants import EVERY_PLAYER, HP, OWNERS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Layer, StatusKind
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, players_near, rows_near
from epochal.sim.kernel.statuses import status_strength
from epochal.sim.kernel.world import World


def update_cloak(world: World, unit: Entity) -> None:
    own = stats_of(world, unit).cloak
    given = status_strength(world, unit, StatusKind.CLOAK) * TILE // HP
    radius = min(own, given) if own > 0 and given > 0 else max(own, given)
    if radius == 0:
        if unit.hidden_from != 0:
            unit.hidden_from = 0
        return
    hidden = EVERY_PLAYER & ~world.players[unit.player].sees_with
    near = _players_within(world, unit, radius, hidden)
    for player in range(1, OWNERS):
        if world.players[player].sees_with & near != 0:
            hidden &= ~(1 << player)
    unit.hidden_from = hidden


def _players_within(world: World, unit: Entity, radius: int, players: int) -> int:
    """Those of these players who have an entity on the map within `radius` of the unit."""
    reach = radius + unit.radius + FOOTPRINT_MARGIN
    possible = players_near(world, unit.x, unit.y, reach) & players
    found = 0
    first_row, end_row = rows_near(world, unit.y, reach)
    for row in range(first_row, end_row):
        if found == possible:
            break
        first, end = bodies_near(world, row, unit.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            is_new = has_bit(possible & ~found, body.player) and body.layer != Layer.OFF_MAP
            if is_new and gap_between(unit, world.entities[body.slot]) <= radius:
                found |= 1 << body.player
    return found
