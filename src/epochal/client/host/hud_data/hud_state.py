"""Reads what the HUD shows from the simulation: the player's economy, and details of the selection."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.client.host.hud_data.production_options import ProductionMenu
from epochal.client.host.hud_data.selection_details import cargo_entries, detail_lines
from epochal.client.host.messages import HudState, Ids, PlacementPreview, Position, QueueEntry
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import SLOTS, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import Trait
from epochal.sim.python_state import ProductionQueue
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility, public_status

FLAGS_MAX = 32
_WALKS = (Task.MOVE, Task.ATTACK_MOVE, Task.PATROL)


def read_hud_state(
    state: GameState, visibility: Visibility, selected: Ids, placement: PlacementPreview | None
) -> HudState:
    """`selected` must contain only entities that the player can see."""
    player = visibility.player
    details = (
        tuple(detail_lines(state, find_entity(state.world, int(selected[0])), visibility)) if len(selected) == 1 else ()
    )
    if player is None:
        owner = int(state.column("player", selected[:1]).sum())
        latest = HudState(epoch=int(public_status(state)["epoch"].max()))
        return replace(
            _economy_of(state, owner) if owner else latest, details=details, cargo=cargo_entries(state, selected)
        )
    own = selected[state.column("player", selected) == player]
    finished_types = np.flatnonzero(np.bincount(state.column("type", own[state.column("finished", own) != 0])))
    producers = own[state.have_trait(own, Trait.PRODUCES)]
    workshops = [each for each in map(state.python_state.production_queues.get, producers.tolist()) if each]
    rallies = (rally for each in workshops for rally in (each.rally, *each.plane_rallies.values()) if rally)
    hud_state = replace(
        _economy_of(state, player),
        idle_citizens=_idle_citizens(state, player),
        details=details,
        options=ProductionMenu(state, player).options_for([state.type_names[each] for each in finished_types]),
        queue=_queue(state, workshops),
        cargo=cargo_entries(state, own),
        flags=tuple(dict.fromkeys((each.x / TILE, each.y / TILE) for each in rallies))[:FLAGS_MAX],
        placement=placement,
    )
    if not len(units := own[state.column("kind", own) == EntityKind.UNIT]):
        return hud_state
    stance, formation = (_common_value(state.column(field, units)) for field in ("stance", "formation"))
    flags = (*hud_state.flags, *_waypoints(state, find_entity(state.world, int(units[0]))))
    return replace(hud_state, stance=stance, formation=formation, flags=flags)


def _economy_of(state: GameState, player: int) -> HudState:
    books = state.world.players[player]
    return HudState(books.epoch, tuple(books.stock), books.population, state.population_limit(player))


def _common_value(values: Ids) -> int | None:
    return int(values[0]) if (values == values[0]).all() else None


def _idle_citizens(state: GameState, player: int) -> Ids:
    slots = np.flatnonzero(as_array(state.world.awake)[: state.counters.slots_used + 1])
    slots = slots[(state.type_stats["role"][player] == EntityRole.CITIZEN)[state.entities["type"][slots]]]
    ids = state.column("id", slots[state.entities["player"][slots] == player])
    return np.asarray(ids[state.entities["order"]["task"][ids % SLOTS] == Task.IDLE])


def _waypoints(state: GameState, unit: Entity) -> Iterator[Position]:
    """Yields the destinations of a unit that has queued orders. A single order gets no flag."""
    orders, link = [unit.order] if unit.queued_count else [], unit.queued_first
    for _ in range(min(unit.queued_count, FLAGS_MAX)):
        orders.append(state.world.queued[link].order)
        link = state.world.queued[link].next
    return ((order.x / TILE, order.y / TILE) for order in orders if order.task in _WALKS)


def _queue(state: GameState, workshops: list[ProductionQueue]) -> tuple[QueueEntry, ...]:
    counts = Counter(item.name for workshop in workshops for item in workshop.items)
    shares: dict[str, float] = {}
    for workshop in (each for each in workshops if each.items):
        item = workshop.items[0]
        share = 1 - max(workshop.due_us - state.now_us, 0) / max(item.time_us, 1)
        shares[item.name] = max(shares.get(item.name, 0), round(share, 2))
    return tuple(QueueEntry(name, count, shares.get(name, 0)) for name, count in counts.items())
