"""Reads what the HUD shows from the simulation: the player's economy, and details of the selection."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from epochal.client.host.hud_data.placement_preview import free_farm_plots, preview_placement
from epochal.client.host.hud_data.production_options import ProductionMenu
from epochal.client.host.hud_data.selection_details import cargo_entries, conditions, detail_lines, power_share
from epochal.client.host.hud_data.standings import read_standings
from epochal.client.host.hud_data.type_profiles import TypeProfiles
from epochal.client.host.messages import HudState, Ids, Position, PreviewPlacement, QueueEntry, Storm
from epochal.data.fields import RESOURCES
from epochal.sim.commands.diplomacy import tribute_fee
from epochal.sim.economy.availability import latest_type
from epochal.sim.economy.rally_points import shared_rally_of
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import SECOND_US, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import Trait
from epochal.sim.python_state import ProductionQueue
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import Visibility, public_status

FLAGS_MAX = 32
_WALKS = (Task.MOVE, Task.ATTACK_MOVE, Task.PATROL, Task.EXPLORE)


class HudReader:
    """Makes the `HudState` of one player, or of a spectator."""

    def __init__(self, state: GameState, visibility: Visibility) -> None:
        self._state, self._visibility = state, visibility
        self._profiles = TypeProfiles(state, visibility.player)

    def read(self, selected: Ids, preview_request: PreviewPlacement, scores: Columns) -> HudState:
        state, visibility, player = self._state, self._visibility, self._visibility.player
        selected = state.living(selected)
        selected = selected[visibility.sees_entities(selected % SLOTS)]
        if player is not None:
            own = self._own_state(player, selected[state.column("player", selected) == player])
            hud_state = replace(own, placement=preview_placement(state, player, preview_request))
        else:
            owner = int(state.column("player", selected[:1]).sum())
            hud_state = _economy_of(state, owner) if owner else HudState(int(public_status(state)["epoch"].max()))
            hud_state = replace(hud_state, cargo=cargo_entries(state, selected))
        profile, standings = self._profiles.of_selection(selected), read_standings(state, player, scores)
        hud_state = replace(hud_state, profile=profile, standings=standings)
        if len(selected) != 1:
            return hud_state
        only = find_entity(state.world, int(selected[0]))
        return replace(
            hud_state,
            details=tuple(detail_lines(state, only, visibility)),
            power_share=power_share(state, only, visibility),
            conditions=tuple(conditions(state, only)),
        )

    def _own_state(self, player: int, own: Ids) -> HudState:
        state = self._state
        finished = own[state.column("finished", own) != 0]
        finished_types = [
            state.type_names[each] for each in np.flatnonzero(np.bincount(state.column("type", finished)))
        ]
        queues = state.python_state.production_queues
        producers = own[state.have_trait(own, Trait.PRODUCES)].tolist()
        workshops = {each: queues[each] for each in producers if each in queues}
        rallies = [rally for each in workshops.values() for rally in (each.rally, *each.plane_rallies.values())]
        rallies += [shared_rally_of(state, find_entity(state.world, each)) for each in producers if each not in queues]
        repeated = {name for each in workshops.values() for name in each.repeated}
        hud_state = replace(
            _economy_of(state, player),
            options=ProductionMenu(state, player, self._profiles).options_for(finished_types),
            enemies=state.world.players[player].enemies,
            tribute_fee=tribute_fee(state, player, state.rules.diplomacy.tribute_step),
            storms=tuple(_storms(state, player)),
            powers=_powers(state, own),
            queue=_queue(state, workshops),
            repeated=tuple(sorted({latest_type(state, player, name) for name in repeated})),
            cargo=cargo_entries(state, own),
            farm_plots=free_farm_plots(state, player, finished[state.stat("role", finished) == EntityRole.GRANARY]),
            flags=tuple(dict.fromkeys((each.x / TILE, each.y / TILE) for each in rallies if each))[:FLAGS_MAX],
        )
        if not len(units := own[state.column("kind", own) == EntityKind.UNIT]):
            return hud_state
        stance, formation = (_common_value(state.column(field, units)) for field in ("stance", "formation"))
        flags = (*hud_state.flags, *_waypoints(state, find_entity(state.world, int(units[0]))))
        return replace(hud_state, stance=stance, formation=formation, flags=flags)


def _economy_of(state: GameState, player: int) -> HudState:
    books, slots = state.world.players[player], state.awake_slots()
    slots = slots[state.entities["player"][slots] == player]
    ids, tasks = state.column("id", slots), state.entities["order"]["task"][slots]
    roles = state.type_stats["role"][player][state.entities["type"][slots]]
    is_idle, gatherers = tasks == Task.IDLE.value, ids[tasks == Task.GATHER.value]
    jobs = state.column("job", gatherers)
    resources = np.where(jobs == Job.NONE, -1, as_array(state.world.constants.jobs)["resource"][jobs])
    queues = state.python_state.production_queues.items()
    return HudState(
        books.epoch,
        tuple(books.stock),
        books.population,
        state.population_limit(player),
        idle_citizens=ids[is_idle & (roles == EntityRole.CITIZEN.value)],
        idle_soldiers=ids[is_idle & ((roles == EntityRole.SOLDIER.value) | (roles == EntityRole.HERO.value))],
        finds_work=state.python_state.players[player].finds_work,
        gatherers=tuple(gatherers[resources == each] for each in range(len(RESOURCES))),
        production=(
            *_queue(state, {building: each for building, each in queues if each.player == player}),
            *_improvements(state, player),
        ),
    )


def _improvements(state: GameState, player: int) -> Iterator[QueueEntry]:
    for line, queue in state.python_state.players[player].improving.items():
        for entry in _queue(state, {0: queue}):
            yield replace(entry, name=latest_type(state, player, line), attribute=entry.name, buildings=())


def _storms(state: GameState, player: int) -> Iterator[Storm]:
    for each in state.python_state.active_abilities:
        ability = state.rules.abilities[each.name]
        if each.player == player and ability.kind == "area" and ability.speed_tiles_per_s:
            age_s = (state.counters.tick - each.start_tick) / TICKS_PER_S
            yield Storm(each.id, each.name, round(1 - age_s / max(ability.duration_s, age_s, 1), 2))


def _powers(state: GameState, own: Ids) -> dict[str, int]:
    casters, powers = own[state.stat("abilities", own) != 0], dict[str, int]()
    types, power = state.column("type", casters), state.column("power", casters)
    for number in np.unique(types):
        for name in state.rules.units[state.type_names[number]].abilities:
            powers[name] = max(powers.get(name, 0), int(power[types == number].max()))
    return powers


def _common_value(values: Ids) -> int | None:
    return int(values[0]) if (values == values[0]).all() else None


def _waypoints(state: GameState, unit: Entity) -> Iterator[Position]:
    """Yields the destinations of a unit that has queued orders. A single order gets no flag."""
    orders, link = [unit.order] if unit.queued_count else [], unit.queued_first
    for _ in range(min(unit.queued_count, FLAGS_MAX)):
        orders.append(state.world.queued[link].order)
        link = state.world.queued[link].next
    return ((order.x / TILE, order.y / TILE) for order in orders if order.task in _WALKS)


def _queue(state: GameState, workshops: Mapping[int, ProductionQueue]) -> tuple[QueueEntry, ...]:
    buildings: defaultdict[str, list[int]] = defaultdict(list)
    progress: dict[str, tuple[int, float]] = {}
    for building, workshop in (each for each in workshops.items() if each[1].items):
        for item in workshop.items:
            buildings[item.name].append(building)
        item, left_us = workshop.items[0], max(workshop.due_us - state.now_us, 0)
        own = -(-left_us // SECOND_US), round(1 - left_us / max(item.time_us, 1), 2)
        progress[item.name] = min(progress.get(item.name, own), own)
    entries = []
    for name, ids in buildings.items():
        left_s, share = progress.get(name, (None, 0.0))
        entries.append(QueueEntry(name, len(ids), share, left_s, tuple(dict.fromkeys(ids))))
    return tuple(entries)
