"""Creates, changes and removes one entity. Only this module updates the players' counts of them."""

from epochal.sim.kernel.access import (
    cargo_of,
    caster_of,
    find_entity,
    flight_of,
    has_bit,
    has_trait,
    random_below,
    site_of,
    slot_of,
    stats_of,
)
from epochal.sim.kernel.constants import HEADING_LENGTH, HP, INT32_MAX, NATURE, SLOTS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, EventKind, Layer, Posture, ResourceFlow
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import add_water_sight, update_vision
from epochal.sim.kernel.footprints import apply_footprint, clear_footprint, is_wall
from epochal.sim.kernel.geometry import half_side, scale
from epochal.sim.kernel.move_requests import stop_moving
from epochal.sim.kernel.orders import clear_order_queue, release_claim
from epochal.sim.kernel.resource_ledger import drop_load, record_job_flow
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.terrain import mover_of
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
    entity.layer = stats.layer if finished else Layer.OFF_MAP
    entity.hp = stats.max_hp if finished else min(HP, stats.max_hp)
    entity.finished = finished
    entity.phase = random_below(world, entity_id, 0, PHASES)
    entity.heading_x = HEADING_LENGTH
    entity.stance = stats.stance
    if stats.starting_power > 0:
        caster_of(world, entity).power = stats.starting_power
    site = site_of(world, entity)
    site.amount = stats.amount
    site.built_in_epoch = world.players[row.player].epoch
    record_job_flow(world, ResourceFlow.PLANTED, stats.job, stats.amount)
    if has_trait(stats, Trait.PLANE):
        entity.posture = Posture.FLYING
        refuel(world, entity)
        flight_of(world, entity).altitude_percent = 100
    elif entity.kind != EntityKind.SITE:
        stop_moving(entity, Posture.RESTING)
    register(world, entity)
    return entity


def register(world: World, entity: Entity) -> None:
    """Add a new or loaded entity to all that is derived from it: the grids, the counts and its own copies of stats."""
    _copy_stats(world, entity)
    if half_side(entity) > 0:
        apply_footprint(world, entity)
    is_absent = entity.layer == Layer.OFF_MAP and entity.kind == EntityKind.UNIT
    world.awake[slot_of(entity.id)] = entity.kind != EntityKind.SITE and not is_absent
    _update_counts(world, entity, 1)


def refuel(world: World, plane: Entity) -> None:
    flight = flight_of(world, plane)
    flight.fuel_ticks = stats_of(world, plane).fuel_ticks
    flight.bombs = stats_of(world, plane).bombs


def complete_building(world: World, building: Entity) -> None:
    _update_counts(world, building, -1)
    building.finished = True
    site_of(world, building).built_in_epoch = world.players[building.player].epoch
    register(world, building)
    emit(world, EventKind.BUILT, building)


def set_layer(world: World, entity: Entity, layer: int) -> None:
    """Take a unit off the map, or put a unit or a planned foundation on it."""
    _unregister(world, entity)
    entity.layer = layer
    cargo = cargo_of(world, entity)
    carrier = stats_of(world, find_entity(world, cargo.carrier))
    cargo.is_uncounted = layer == Layer.OFF_MAP and has_trait(carrier, Trait.HIDES_POPULATION)
    register(world, entity)


def set_carrier(world: World, unit: Entity, carrier_id: int) -> None:
    """Give up the unit's places in its carrier or base, and take places in another, or in none with 0."""
    cargo = cargo_of(world, unit)
    old = find_entity(world, cargo.carrier)
    if old.id != 0:
        cargo_of(world, old).places_used -= cargo.places
    cargo.carrier = carrier_id
    cargo.places = 0
    if carrier_id != 0:
        cargo.places = places_needed(stats_of(world, unit))
        cargo_of(world, find_entity(world, carrier_id)).places_used += cargo.places


def places_needed(stats: TypeStats) -> int:
    return max(stats.population, 1)


def set_owner(world: World, entity: Entity, player: int) -> None:
    """Hand the entity to another player, with that player's stats. `abilities/conversion.py` sees to the rest."""
    _unregister(world, entity)
    entity.player = player
    entity.hp = _rescaled_hp(world, entity)
    register(world, entity)


def apply_type(world: World, entity: Entity, new_type: int) -> None:
    """Give the entity a type's current stats, keeping its fraction of hit points."""
    _update_counts(world, entity, -1)
    changed = entity.type != new_type
    entity.type = new_type
    entity.hp = _rescaled_hp(world, entity)
    register(world, entity)
    if changed:
        emit(world, EventKind.UPGRADED, entity)


def queue_removal(world: World, entity: Entity) -> None:
    """Have `remove_dead` remove the entity. With no hit points, it counts as having died."""
    world.pending_removal[world.pending_removal_count] = entity.id
    world.pending_removal_count += 1


def remove_entity(world: World, entity: Entity) -> None:
    """Free the entity's slot. All references to it are ids, for which `find_entity` then returns the null entity."""
    stats = stats_of(world, entity)
    _unregister(world, entity)
    release_claim(world, entity)
    set_carrier(world, entity, 0)
    clear_order_queue(world, entity)
    drop_load(world, entity)
    record_job_flow(world, ResourceFlow.LOST, stats.job, site_of(world, entity).amount)
    explodes = stats.death_ability != 0 and entity.hp == 0 and entity.layer != Layer.OFF_MAP
    if entity.kind == EntityKind.BUILDING or stats.places > 0 or explodes:
        loss = world.losses[world.loss_count]
        world.loss_count += 1
        loss.id = entity.id
        loss.type = entity.type
        loss.player = entity.player
        loss.x = entity.x
        loss.y = entity.y
        loss.tag = entity.tag
        loss.index = cargo_of(world, entity).places_used
        loss.target = stats.death_ability if explodes else 0
    if entity.id <= INT32_MAX - SLOTS:
        world.free_ids[world.counters.free_count] = entity.id + SLOTS
        world.counters.free_count += 1
    slot = slot_of(entity.id)
    world.awake[slot] = 0
    world.entities[slot] = world.entities[0]
    world.work[slot] = world.work[0]
    world.sites[slot] = world.sites[0]
    world.cargo[slot] = world.cargo[0]
    world.flights[slot] = world.flights[0]
    world.statuses[slot] = world.statuses[0]
    world.casters[slot] = world.casters[0]
    world.infections[slot] = world.infections[0]


def _unregister(world: World, entity: Entity) -> None:
    _update_counts(world, entity, -1)
    if half_side(entity) > 0:
        clear_footprint(world, entity)


def _rescaled_hp(world: World, entity: Entity) -> int:
    return max(scale(entity.hp, stats_of(world, entity).max_hp, entity.max_hp), min(entity.hp, 1))


def _copy_stats(world: World, entity: Entity) -> None:
    stats = stats_of(world, entity)
    entity.max_hp = stats.max_hp
    entity.family = stats.family
    entity.radius = stats.radius
    entity.mover = mover_of(stats.movement, entity.player)
    if stats.abilities != 0:
        caster_of(world, entity).power = min(caster_of(world, entity).power, stats.power_max)
    use_movement_class(world, stats.movement)


def use_movement_class(world: World, movement: int) -> None:
    """Have the regions of a movement class labelled from the next refresh on."""
    if not has_bit(world.used_movement, movement):
        world.used_movement |= 1 << movement
        world.lists_fresh = False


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
    is_on_map = entity.layer != Layer.OFF_MAP
    update_vision(world, entity, stats.sight if change > 0 and entity.finished and is_on_map else 0)
    if entity.kind == EntityKind.UNIT:
        player.units += change
        player.population += 0 if cargo_of(world, entity).is_uncounted else change * stats.population
    if entity.kind == EntityKind.UNIT or is_on_map:
        player.holdings += change * has_trait(stats, Trait.KEEPS_PLAYER_ALIVE)
        world.counters.wall_count += change * is_wall(stats)
    if stats.role == EntityRole.WONDER and entity.finished:
        world.wonders_changed = True
    if stats.water_sight_tiles > 0 and entity.finished and entity.player != NATURE:
        add_water_sight(world, entity, stats.water_sight_tiles, change)
    is_listed = has_trait(stats, Trait.DROP_OFF) or has_trait(stats, Trait.AIR_BASE) or stats.role == EntityRole.GATE
    if entity.finished and is_listed:
        world.lists_fresh = False
