"""Small helpers on the world record: entity and stats lookup, bit masks, and the game's random numbers."""

from epochal.sim.kernel.constants import SLOTS, THINK_TICKS
from epochal.sim.kernel.entity import Entity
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


def has_bit(mask: int, bit: int) -> bool:
    return (mask >> bit) & 1 != 0


def has_trait(stats: TypeStats, trait: int) -> bool:
    return (stats.traits >> trait) & 1 != 0


def is_think_tick(world: World, entity: Entity) -> bool:
    """Whether this is one of the ticks in which the entity looks for foes and checks its path."""
    return (world.counters.tick + entity.phase) % THINK_TICKS == 0


def random_below(world: World, limit: int) -> int:
    """A random integer from 0 to `limit - 1`, from the game's generator (Marsaglia's 32-bit xorshift)."""
    state = world.counters.random_state
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    state ^= (state << 5) & 0xFFFFFFFF
    world.counters.random_state = state
    return state % limit
