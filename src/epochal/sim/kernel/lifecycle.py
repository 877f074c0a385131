"""How an entity comes into being, changes type and goes. The players' tallies are kept here and nowhere else."""

from epochal.sim.kernel.access import draw, slot_of, stats_of
from epochal.sim.kernel.constants import HEADING, HP, INT32_MAX, SLOTS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Flow, Happening, Kind, Posture, Role, Stance
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import look
from epochal.sim.kernel.footprints import clear_ground, cover_ground, is_wall
from epochal.sim.kernel.geometry import half_side, scale
from epochal.sim.kernel.ledger import declare_yield, drop_load
from epochal.sim.kernel.navigation import halt
from epochal.sim.kernel.orders import forget_queue, release_claim
from epochal.sim.kernel.world import Entry, World

PHASES = 80
"""A multiple of every period, in ticks, that is spread by phase."""


def create(world: World, entry: Entry, finished: bool) -> Entity:
    """The caller has made sure of a free slot, and of free ground for a footprint."""
    entity_id = _take_id(world)
    entity = world.entities[slot_of(entity_id)]
    stats = world.rules[entry.player].types[entry.type]
    entity.id = entity_id
    entity.type = entry.type
    entity.player = entry.player
    entity.tag = entry.tag
    entity.x = entity.second_x = entity.post_x = entry.x
    entity.y = entity.second_y = entity.post_y = entry.y
    entity.kind = stats.kind
    entity.family = stats.family
    entity.radius = stats.radius
    entity.max_hp = stats.max_hp
    entity.hp = stats.max_hp if finished else min(HP, stats.max_hp)
    entity.amount = stats.amount
    declare_yield(world, Flow.PLANTED, entity, stats.job, stats.amount)
    entity.finished = finished
    entity.built_in_epoch = world.players[entry.player].epoch
    entity.phase = draw(world, PHASES)
    entity.heading_x = HEADING
    if stats.role == Role.CITIZEN or stats.kind == Kind.ANIMAL:
        entity.stance = Stance.FIGHT_BACK
    if half_side(entity) > 0:
        cover_ground(world, entity)
    else:
        halt(entity, Posture.RESTING)
    world.awake[slot_of(entity_id)] = stats.kind != Kind.SITE
    _count(world, entity, 1)
    return entity


def complete(world: World, building: Entity) -> None:
    _count(world, building, -1)
    building.finished = True
    building.built_in_epoch = world.players[building.player].epoch
    _count(world, building, 1)
    cover_ground(world, building)
    emit(world, Happening.BUILT, building)


def refit(world: World, entity: Entity, new_type: int) -> None:
    """Take on a type's present stats, keeping the fraction of hit points."""
    _count(world, entity, -1)
    changed = entity.type != new_type
    entity.type = new_type
    stats = stats_of(world, entity)
    entity.hp = max(scale(entity.hp, stats.max_hp, entity.max_hp), min(entity.hp, 1))
    entity.max_hp = stats.max_hp
    entity.family = stats.family
    entity.radius = stats.radius
    _count(world, entity, 1)
    if changed:
        emit(world, Happening.UPGRADED, entity)


def remove(world: World, entity: Entity) -> None:
    """Every reference to the entity is an id, which `find` now answers with nobody."""
    _count(world, entity, -1)
    release_claim(world, entity)
    forget_queue(world, entity)
    drop_load(world, entity)
    declare_yield(world, Flow.LOST, entity, stats_of(world, entity).job, entity.amount)
    if half_side(entity) > 0:
        clear_ground(world, entity)
    if entity.kind == Kind.BUILDING:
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


def _count(world: World, entity: Entity, change: int) -> None:
    """Add the entity to all that is tallied of it, or take it out."""
    stats = stats_of(world, entity)
    player = world.players[entity.player]
    look(world, entity, stats.sight if change > 0 and entity.finished else 0)
    if entity.kind == Kind.UNIT:
        player.units += change
        player.population += change * stats.population
        player.holdings += change
    elif is_wall(stats):
        world.counters.wall_count += change
    elif entity.kind == Kind.BUILDING and stats.role != Role.FARM:
        player.holdings += change
        if entity.finished and (stats.morale_max > 0 or Role.TOWN <= stats.role <= Role.GRANARY):
            world.towns_fresh = False
