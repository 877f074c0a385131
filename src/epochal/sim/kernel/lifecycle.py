"""Creates, completes, upgrades and removes one entity. Only this module updates the players' counts of them."""

from epochal.sim.kernel.access import has_trait, random_below, slot_of, stats_of
from epochal.sim.kernel.constants import HEADING_LENGTH, HP, INT32_MAX, SLOTS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, EventKind, Posture, ResourceFlow, Stance
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import update_vision
from epochal.sim.kernel.footprints import apply_footprint, clear_footprint, is_wall
from epochal.sim.kernel.geometry import half_side, scale
from epochal.sim.kernel.move_requests import stop_moving
from epochal.sim.kernel.orders import clear_order_queue, release_claim
from epochal.sim.kernel.resource_ledger import drop_load, record_job_flow
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import BatchRow, World

PHASES = 80
"""A multiple of every period, in ticks, that is spread by phase."""


def create_entity(world: World, row: BatchRow, finished: bool) -> Entity:
    """Create an entity. The caller has checked that there is a free slot, and free ground for a footprint."""
    entity_id = _take_id(world)
    entity = world.entities[slot_of(entity_id)]
    stats = world.rules[row.player].types[row.type]
    entity.id = entity_id
    entity.type = row.type
    entity.player = row.player
    entity.tag = row.tag
    entity.x = entity.second_x = entity.post_x = row.x
    entity.y = entity.second_y = entity.post_y = row.y
    entity.kind = stats.kind
    entity.family = stats.family
    entity.radius = stats.radius
    entity.max_hp = stats.max_hp
    entity.hp = stats.max_hp if finished else min(HP, stats.max_hp)
    entity.amount = stats.amount
    record_job_flow(world, ResourceFlow.PLANTED, entity, stats.job, stats.amount)
    entity.finished = finished
    entity.built_in_epoch = world.players[row.player].epoch
    entity.phase = random_below(world, PHASES)
    entity.heading_x = HEADING_LENGTH
    if stats.role == EntityRole.CITIZEN or stats.kind == EntityKind.ANIMAL:
        entity.stance = Stance.FIGHT_BACK
    if half_side(entity) > 0:
        apply_footprint(world, entity)
    else:
        stop_moving(entity, Posture.RESTING)
    world.awake[slot_of(entity_id)] = stats.kind != EntityKind.SITE
    _update_counts(world, entity, 1)
    return entity


def complete_building(world: World, building: Entity) -> None:
    _update_counts(world, building, -1)
    building.finished = True
    building.built_in_epoch = world.players[building.player].epoch
    _update_counts(world, building, 1)
    apply_footprint(world, building)
    emit(world, EventKind.BUILT, building)


def apply_type(world: World, entity: Entity, new_type: int) -> None:
    """Give the entity a type's current stats, keeping its fraction of hit points."""
    _update_counts(world, entity, -1)
    changed = entity.type != new_type
    entity.type = new_type
    stats = stats_of(world, entity)
    entity.hp = max(scale(entity.hp, stats.max_hp, entity.max_hp), min(entity.hp, 1))
    entity.max_hp = stats.max_hp
    entity.family = stats.family
    entity.radius = stats.radius
    _update_counts(world, entity, 1)
    if changed:
        emit(world, EventKind.UPGRADED, entity)


def remove_entity(world: World, entity: Entity) -> None:
    """Free the entity's slot. All references to it are ids, for which `find_entity` then returns the null entity."""
    _update_counts(world, entity, -1)
    release_claim(world, entity)
    clear_order_queue(world, entity)
    drop_load(world, entity)
    record_job_flow(world, ResourceFlow.LOST, entity, stats_of(world, entity).job, entity.amount)
    if half_side(entity) > 0:
        clear_footprint(world, entity)
    if entity.kind == EntityKind.BUILDING:
        world.lost_buildings[world.lost_building_count] = entity.id
        world.lost_building_count += 1
    if entity.id <= INT32_MAX - SLOTS:
        world.free_ids[world.counters.free_count] = entity.id + SLOTS
        world.counters.free_count += 1
    slot = slot_of(entity.id)
    world.awake[slot] = 0
    world.entities[slot] = world.entities[0]


def _take_id(world: World) -> int:
    counters = world.counters
    if counters.free_count > 0:
        counters.free_count -= 1
        return world.free_ids[counters.free_count]
    counters.slots_used += 1
    return counters.slots_used


def _update_counts(world: World, entity: Entity, change: int) -> None:
    """Add the entity to its player's counts and vision (`change` is 1), or remove it from them (-1)."""
    stats = stats_of(world, entity)
    player = world.players[entity.player]
    update_vision(world, entity, stats.sight if change > 0 and entity.finished else 0)
    player.holdings += change * has_trait(stats, Trait.KEEPS_PLAYER_ALIVE)
    world.counters.wall_count += change * is_wall(stats)
    if entity.kind == EntityKind.UNIT:
        player.units += change
        player.population += change * stats.population
    is_town_part = stats.morale_max > 0 or stats.role == EntityRole.HOUSE or has_trait(stats, Trait.DROP_OFF)
    if entity.finished and is_town_part:
        world.towns_fresh = False
