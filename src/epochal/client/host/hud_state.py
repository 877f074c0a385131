"""Reads what the HUD shows from the simulation: the player's economy, and details of the selection."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.client.host.messages import HudState, Ids, PlacementPreview, Position, QueueEntry
from epochal.client.host.production_options import ProductionMenu
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.access import find_entity, site_of, stats_of, work_of
from epochal.sim.kernel.constants import HP, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import HARMABLE_KINDS, is_in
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
        tuple(_detail_lines(state, find_entity(state.world, int(selected[0])), visibility))
        if len(selected) == 1
        else ()
    )
    if player is None:
        owner = int(state.column("player", selected[:1]).sum())
        latest = HudState(epoch=int(public_status(state)["epoch"].max()))
        return replace(_economy_of(state, owner) if owner else latest, details=details)
    own = selected[state.column("player", selected) == player]
    finished_types = np.flatnonzero(np.bincount(state.column("type", own[state.column("finished", own) != 0])))
    hud_state = replace(
        _economy_of(state, player),
        idle_citizens=_idle_citizens(state, player),
        details=details,
        options=ProductionMenu(state, player).options_for([state.type_names[each] for each in finished_types]),
        placement=placement,
    )
    if len(units := own[state.column("kind", own) == EntityKind.UNIT]):
        stance, formation = (_common_value(state.column(field, units)) for field in ("stance", "formation"))
        flags = tuple(_waypoints(state, find_entity(state.world, int(units[0]))))
        return replace(hud_state, stance=stance, formation=formation, flags=flags)
    workshops = [each for each in map(state.python_state.production_queues.get, own.tolist()) if each]
    rallies = dict.fromkeys((each.rally.x / TILE, each.rally.y / TILE) for each in workshops if each.rally)
    return replace(hud_state, queue=_queue(state, workshops), flags=tuple(rallies)[:FLAGS_MAX])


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


def _detail_lines(state: GameState, entity: Entity, visibility: Visibility) -> Iterator[str]:
    stats, jobs = stats_of(state.world, entity), state.world.constants.jobs
    site, work = site_of(state.world, entity), work_of(state.world, entity)
    is_known = visibility.knows_private_details(entity.player)
    if is_in(entity.kind, HARMABLE_KINDS):
        yield f"Health {-(-entity.hp // HP):,} / {entity.max_hp // HP:,}"
    if not entity.finished:
        yield f"{100 * site.built_us // max(stats.build_us, 1)}% built"
        return
    if stats.attack and is_in(entity.kind, HARMABLE_KINDS):
        yield f"Attack {stats.attack / HP:.4g}" + (f", range {stats.range / TILE:.2g}" if stats.range > TILE else "")
    if entity.kind == EntityKind.UNIT:
        yield f"Speed {stats.speed * TICKS_PER_S / TILE:.2g}"
    if site.amount:
        yield f"{site.amount:,} {RESOURCES[jobs[stats.job].resource]}"
    if work.load and is_known:
        yield f"Carrying {work.load} {RESOURCES[jobs[work.load_job].resource]}"
    if stats.populated_max and is_known:
        yield f"Residents: {site.populated} / {stats.populated_max}"
    if stats.role == EntityRole.GATE:
        yield "Locked" if site.locked else "Open to allies"
