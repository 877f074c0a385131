"""Timed effects on one entity. Of two of one kind, only the stronger counts."""

from epochal.sim.kernel.access import slot_of
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.world import World


def apply_status(world: World, entity: Entity, kind: int, strength: int, until_tick: int) -> None:
    status = world.statuses[slot_of(entity.id)]
    present = status_strength(world, entity, kind)
    if strength > present or (strength == present and until_tick > status.until_tick[kind]):
        status.strength[kind] = strength
        status.until_tick[kind] = until_tick


def status_strength(world: World, entity: Entity, kind: int) -> int:
    """In hundredths, or 0 if the entity does not have the effect."""
    status = world.statuses[slot_of(entity.id)]
    return status.strength[kind] if world.counters.tick < status.until_tick[kind] else 0
