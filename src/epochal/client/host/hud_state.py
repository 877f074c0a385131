"""Reads a player's books, and the selection, for the HUD."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epochal.client.host.messages import Desk, Ids, Place, Plot, Queued
from epochal.client.host.production_options import Offers
from epochal.data.fields import RESOURCES
from epochal.sim.economy.availability import population_limit
from epochal.sim.kernel.access import find, stats_of
from epochal.sim.kernel.constants import HP, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Kind, Role, Task
from epochal.sim.kernel.records import view
from epochal.sim.python_state import Workshop
from epochal.sim.state import State
from epochal.sim.view import Visibility, public_status

FLAGS_MAX = 32
_WALKS = (Task.MOVE, Task.ATTACK_MOVE, Task.PATROL)


def read_desk(state: State, visibility: Visibility, selected: Ids, plot: Plot | None) -> Desk:
    """`selected` holds only what is in the player's sight."""
    player = visibility.player
    facts = tuple(_facts(state, find(state.world, int(selected[0])), visibility)) if len(selected) == 1 else ()
    if player is None:
        owner = int(state.column("player", selected[:1]).sum())
        latest = Desk(epoch=int(public_status(state)["epoch"].max()))
        return replace(_books(state, owner) if owner else latest, facts=facts)
    own = selected[state.column("player", selected) == player]
    finished_types = np.flatnonzero(np.bincount(state.column("type", own[state.column("finished", own) != 0])))
    desk = replace(
        _books(state, player),
        idle_citizens=_idle_citizens(state, player),
        facts=facts,
        offers=Offers(state, player).of([state.type_names[each] for each in finished_types]),
        plot=plot,
    )
    if len(units := own[state.column("kind", own) == Kind.UNIT]):
        stance, formation = (_shared(state.column(field, units)) for field in ("stance", "formation"))
        flags = tuple(_waypoints(state, find(state.world, int(units[0]))))
        return replace(desk, stance=stance, formation=formation, flags=flags)
    workshops = [each for each in map(state.books.workshops.get, own.tolist()) if each]
    rallies = dict.fromkeys((each.rally.x / TILE, each.rally.y / TILE) for each in workshops if each.rally)
    return replace(desk, queue=_queue(state, workshops), flags=tuple(rallies)[:FLAGS_MAX])


def _books(state: State, player: int) -> Desk:
    books = state.world.players[player]
    return Desk(books.epoch, tuple(books.stock), books.population, population_limit(state, player))


def _shared(values: Ids) -> int | None:
    return int(values[0]) if (values == values[0]).all() else None


def _idle_citizens(state: State, player: int) -> Ids:
    slots = np.flatnonzero(view(state.world.awake)[: state.counters.slots_used + 1])
    slots = slots[(state.type_stats["role"][player] == Role.CITIZEN)[state.entities["type"][slots]]]
    ids = state.column("id", slots[state.entities["player"][slots] == player])
    return np.asarray(ids[state.entities["order"]["task"][ids % SLOTS] == Task.IDLE])


def _waypoints(state: State, unit: Entity) -> Iterator[Place]:
    """Only of a unit with orders queued: a single order needs no flag."""
    orders, link = [unit.order] if unit.queued_count else [], unit.queued_first
    for _ in range(min(unit.queued_count, FLAGS_MAX)):
        orders.append(state.world.queued[link].order)
        link = state.world.queued[link].next
    return ((order.x / TILE, order.y / TILE) for order in orders if order.task in _WALKS)


def _queue(state: State, workshops: list[Workshop]) -> tuple[Queued, ...]:
    counts = Counter(item.name for workshop in workshops for item in workshop.items)
    shares: dict[str, float] = {}
    for workshop in (each for each in workshops if each.items):
        item = workshop.items[0]
        share = 1 - max(workshop.due_us - state.now_us, 0) / max(item.time_us, 1)
        shares[item.name] = max(shares.get(item.name, 0), round(share, 2))
    return tuple(Queued(name, count, shares.get(name, 0)) for name, count in counts.items())


def _facts(state: State, thing: Entity, visibility: Visibility) -> Iterator[str]:
    stats, jobs = stats_of(state.world, thing), state.world.rules[thing.player].jobs
    is_known = visibility.knows_private_details(thing.player)
    if thing.kind <= Kind.BUILDING:
        yield f"Health {-(-thing.hp // HP):,} / {thing.max_hp // HP:,}"
    if not thing.finished:
        yield f"{100 * thing.built_us // max(stats.build_us, 1)}% built"
        return
    if stats.attack and thing.kind <= Kind.BUILDING:
        yield f"Attack {stats.attack / HP:.4g}" + (f", range {stats.range / TILE:.2g}" if stats.range > TILE else "")
    if thing.kind == Kind.UNIT:
        yield f"Speed {stats.speed * TICKS_PER_S / TILE:.2g}"
    if thing.amount:
        yield f"{thing.amount:,} {RESOURCES[jobs[stats.job].resource]}"
    if thing.load and is_known:
        yield f"Carries {thing.load} {RESOURCES[jobs[thing.load_job].resource]}"
    if stats.populated_max and is_known:
        yield f"Citizens in: {thing.populated} / {stats.populated_max}"
    if stats.role == Role.GATE:
        yield "Locked" if thing.locked else "Open to friends"
