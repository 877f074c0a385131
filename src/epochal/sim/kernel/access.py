"""Looking things up in the world."""

from epochal.sim.kernel.constants import SLOTS, THINK_TICKS
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.stats import Stats
from epochal.sim.kernel.world import World


def slot_of(entity_id: int) -> int:
    return entity_id & (SLOTS - 1)


def find(world: World, entity_id: int) -> Entity:
    """The entity with this id. If it is gone, the empty record, whose id is 0 and which must not be written to."""
    entity = world.entities[entity_id & (SLOTS - 1)]
    return entity if entity.id == entity_id else world.entities[0]


def stats_of(world: World, entity: Entity) -> Stats:
    return world.rules[entity.player].types[entity.type]


def is_among(players: int, player: int) -> bool:
    return (players >> player) & 1 != 0


def thinks_now(world: World, entity: Entity) -> bool:
    return (world.counters.tick + entity.phase) % THINK_TICKS == 0


def draw(world: World, below: int) -> int:
    """The game's next random number: Marsaglia's 32-bit xorshift."""
    state = world.counters.random_state
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    state ^= (state << 5) & 0xFFFFFFFF
    world.counters.random_state = state
    return state % below
