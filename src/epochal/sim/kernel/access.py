"""Small helpers on the world record: an entity's stats and side tables, bit masks, and random numbers."""

from epochal.sim.kernel.constants import SLOTS, THINK_TICKS
from epochal.sim.kernel.entity import Cargo, Caster, Entity, Flight, Site, Work
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.world import World


def slot_of(entity_id: int) -> int:
    return entity_id & (SLOTS - 1)


def find_entity(world: World, entity_id: int) -> Entity:
    """The entity with this id, or the null entity if it is gone. That has id 0, and must not be written to."""
    entity = world.entities[entity_id & (SLOTS - 1)]
    return entity if entity.id == entity_id else world.entities[0]


def stats_of(world: World, entity: Entity) -> TypeStats:
    return world.rules[entity.player].types[entity.type]


def work_of(world: World, entity: Entity) -> Work:
    return world.work[entity.id & (SLOTS - 1)]


def site_of(world: World, entity: Entity) -> Site:
    return world.sites[entity.id & (SLOTS - 1)]


def cargo_of(world: World, entity: Entity) -> Cargo:
    return world.cargo[entity.id & (SLOTS - 1)]


def flight_of(world: World, entity: Entity) -> Flight:
    return world.flights[entity.id & (SLOTS - 1)]


def caster_of(world: World, entity: Entity) -> Caster:
    return world.casters[entity.id & (SLOTS - 1)]


def has_bit(mask: int, bit: int) -> bool:
    return (mask >> bit) & 1 != 0


def has_trait(stats: TypeStats, trait: int) -> bool:
    return (stats.traits >> trait) & 1 != 0


def is_think_tick(world: World, entity: Entity) -> bool:
    """Whether this is one of the ticks in which the entity looks for foes and checks its path."""
    return (world.counters.tick + entity.phase) % THINK_TICKS == 0


def random_below(world: World, entity_id: int, draw: int, limit: int) -> int:
    """A random integer from 0 to `limit - 1`. It depends only on the seed, the tick, the entity and `draw`.

    So no draw changes another, whatever the order in which entities are updated. `draw` tells apart one entity's draws
    in one tick.
    """
    return _mix(_mix(_mix(world.counters.random_key ^ world.counters.tick) ^ entity_id) + draw) % limit


def _mix(value: int) -> int:
    """A 32-bit hash. The factor is below 2**31, so no product overflows."""
    for _ in range(2):
        value = ((value >> 16 ^ value) & 0xFFFFFFFF) * 0x45D9F3B & 0xFFFFFFFF
    return value >> 16 ^ value
