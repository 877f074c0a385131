"""Auras and timed effects.

Once a second each aura renews its effect on those in its area, and then healing, power and cloaks are seen to.
"""

from epochal.data.objects import POWER_RECOVERY_S
from epochal.sim.combat.cloaks import update_cloak
from epochal.sim.kernel.access import caster_of, find_entity, has_bit, stats_of, work_of
from epochal.sim.kernel.constants import HP, SLOTS, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Layer, StatusKind
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.runtime.intrinsics import prefetch
from epochal.sim.kernel.runtime.threads import parallel_system
from epochal.sim.kernel.spatial_index import (
    FOOTPRINT_MARGIN,
    LOOK_AHEAD,
    band_count,
    bodies_near,
    bodies_of_band,
    entity_ahead,
    entity_of_body,
    rows_near,
)
from epochal.sim.kernel.stats import AuraStats
from epochal.sim.kernel.statuses import apply_status, status_strength
from epochal.sim.kernel.tiles import is_same_landmass, tile_at
from epochal.sim.kernel.world import CollisionBody, World


def update_statuses(world: World) -> None:
    _spread_auras.run(world)
    _recover.run_parts(world, band_count(world))


@system
def _spread_auras(world: World) -> None:
    for index in range(world.body_count):
        prefetch(entity_ahead(world, index), 1)
        source = world.entities[world.bodies[index].slot]
        stats = stats_of(world, source)
        for number in range(stats.aura_count if source.finished else 0):
            _spread(world, source, stats.auras[number])
        if stats.heal > 0:
            patient = find_entity(world, work_of(world, source).patient)
            if patient.layer != Layer.OFF_MAP and gap_between(source, patient) <= stats.heal_range:
                _heal(patient, stats.heal)


@parallel_system
def _recover(world: World, band: int) -> None:
    seconds = world.counters.tick // TICKS_PER_S
    first, end = bodies_of_band(world, band)
    for index in range(first, end):
        prefetch(world.statuses[world.bodies[(index + LOOK_AHEAD) % SLOTS].slot], 2)
        entity = entity_of_body(world, index)
        stats = stats_of(world, entity)
        if entity.hp < entity.max_hp and entity.finished:
            _heal(entity, stats.regeneration + status_strength(world, entity, StatusKind.HEALING))
        if stats.power_recovery > 0 and seconds > 0 and seconds % POWER_RECOVERY_S == 0:
            caster = caster_of(world, entity)
            caster.power = min(caster.power + stats.power_recovery, stats.power_max)
        update_cloak(world, entity)


def _heal(entity: Entity, amount: int) -> None:
    if entity.hp > 0:
        entity.hp = min(entity.hp + amount, entity.max_hp)


def _spread(world: World, source: Entity, aura: AuraStats) -> None:
    amount = min(aura.amount, HP * _houses_in(world, source, aura)) if aura.per_house else aura.amount
    players = 1 << source.player if aura.owner_only else world.players[source.player].friends
    reach = aura.radius + source.radius + FOOTPRINT_MARGIN
    first_row, end_row = rows_near(world, source.y, reach)
    for row in range(first_row, end_row if amount > 0 else 0):
        first, end = bodies_near(world, row, source.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            if has_bit(players, body.player) and _covers(source, aura, body):
                entity = world.entities[body.slot]
                is_across_water = not is_same_landmass(world, tile_at(source.x, source.y), tile_at(body.x, body.y))
                if has_bit(stats_of(world, entity).audiences, aura.audience) and not is_across_water:
                    apply_status(world, entity, aura.status, amount, world.counters.tick + TICKS_PER_S)


def _houses_in(world: World, source: Entity, aura: AuraStats) -> int:
    houses = 0
    reach = aura.radius + source.radius + FOOTPRINT_MARGIN
    first_row, end_row = rows_near(world, source.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, source.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            if body.layer == Layer.NONE and body.player == source.player and _covers(source, aura, body):
                entity = world.entities[body.slot]
                houses += entity.finished and stats_of(world, entity).role == EntityRole.HOUSE
    return houses


def _covers(source: Entity, aura: AuraStats, body: CollisionBody) -> bool:
    dx = abs(body.x - source.x)
    dy = abs(body.y - source.y)
    distance = max(dx, dy) if source.kind == EntityKind.BUILDING else length(dx, dy)
    return distance <= aura.radius + source.radius + body.radius
