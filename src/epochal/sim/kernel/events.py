"""Reporting what happens."""

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.world import Event, World


def emit(world: World, happening: int, entity: Entity) -> Event:
    """Report an event, and return it for the caller to fill in. The next overwrites one that nobody asked for."""
    event = world.events[world.event_count]
    if (world.wanted_events >> happening) & 1:
        world.event_count += 1
        event.happening = happening
        event.unit = entity.id
        event.type = entity.type
        event.player = entity.player
        event.tag = entity.tag
        event.x = entity.x
        event.y = entity.y
        event.hp = entity.hp
    return event
