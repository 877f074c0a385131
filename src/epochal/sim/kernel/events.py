"""Reports events from compiled code to Python."""

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.world import Event, World


def emit(world: World, event_kind: int, entity: Entity) -> Event:
    """Report an event, and return its record for the caller to fill in.

    If that kind of event is not wanted, the record is not counted, and the next event overwrites it.
    """
    event = world.events[world.event_count]
    if (world.wanted_events >> event_kind) & 1:
        world.event_count += 1
        event.kind = event_kind
        event.unit = entity.id
        event.type = entity.type
        event.player = entity.player
        event.tag = entity.tag
        event.x = entity.x
        event.y = entity.y
        event.hp = entity.hp
    return event
