"""Healing by hospitals and medics. A unit is healed once a second, however many of them are near."""

from epochal.sim.kernel.access import has_bit, stats_of
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.spatial_index import bodies_near, rows_near
from epochal.sim.kernel.world import World


def heal_friends(world: World, healer: Entity) -> None:
    if (world.counters.tick + healer.phase) % TICKS_PER_S != 0:
        return
    stats = stats_of(world, healer)
    reach = stats.heal_range + healer.radius + TILE
    first_row, end_row = rows_near(world, healer.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, healer.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            if body.kind != EntityKind.UNIT or not has_bit(world.players[healer.player].friends, body.player):
                continue
            patient = world.entities[body.slot]
            if patient.id != healer.id and not patient.healed and gap_between(patient, healer) <= stats.heal_range:
                patient.healed = True
                patient.hp = min(patient.hp + stats.heal, patient.max_hp)
