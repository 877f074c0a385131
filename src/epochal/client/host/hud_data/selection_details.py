"""The facts and statuses of a selected entity, and the list of those inside the selected carriers."""

from collections.abc import Iterator

import numpy as np

from epochal.client.host.messages import CargoEntry, Condition, Ids
from epochal.data.fields import RESOURCES, WEAPONS
from epochal.sim.kernel.access import cargo_of, flight_of, has_trait, site_of, stats_of, work_of
from epochal.sim.kernel.constants import HP, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, Layer, StatusKind
from epochal.sim.kernel.statuses import status_strength
from epochal.sim.kernel.traits import HARMABLE_KINDS, Trait, is_in
from epochal.sim.state import GameState
from epochal.sim.transport.unloading import passengers_of
from epochal.sim.visibility import Visibility

SPACED_HEALTH_END = 10_000
"""From here on, the line has no room for spaces round its stroke."""


def detail_lines(state: GameState, entity: Entity, visibility: Visibility) -> Iterator[str]:
    stats, jobs = stats_of(state.world, entity), state.world.constants.jobs
    site = site_of(state.world, entity)
    if entity.layer == Layer.OFF_MAP and entity.kind == EntityKind.BUILDING:
        yield from ("Planned", "Awaiting a builder")
        return
    if is_in(entity.kind, HARMABLE_KINDS):
        hp, most = (-(-each // HP) for each in (entity.hp, entity.max_hp))
        yield f"Health {hp:,}{' / ' if most < SPACED_HEALTH_END else '/'}{most:,}"
    if not entity.finished:
        yield f"{100 * site.built_us // max(stats.build_us, 1)}% built"
        return
    if stats.attack and is_in(entity.kind, HARMABLE_KINDS):
        yield f"{WEAPONS[stats.weapon].capitalize()} attack {stats.attack / HP:.5g}"
    if has_trait(stats, Trait.GATHERS):
        yield f"Speed {stats.speed * TICKS_PER_S / TILE:.2g}" + f", range {stats.range / TILE:.2g}" * bool(stats.attack)
    if morale := status_strength(state.world, entity, StatusKind.MORALE):
        yield f"Morale {morale / HP:g}"
    if site.amount:
        yield f"{site.amount:,} {RESOURCES[jobs[stats.job].resource]}"
    if visibility.knows_private_details(entity.player):
        yield from _private_lines(state, entity)
    if stats.role == EntityRole.GATE:
        yield "Locked" if site.locked else "Open to allies"


def power_share(state: GameState, entity: Entity, visibility: Visibility) -> float | None:
    most = stats_of(state.world, entity).power_max
    return _power_of(state, entity) / most if most and visibility.knows_private_details(entity.player) else None


def conditions(state: GameState, entity: Entity) -> Iterator[Condition]:
    """Yields the entity's statuses, the most pressing first."""
    infection = int(state.column("infection", np.array([entity.id]))[0])
    yield from (Condition(each.name) for each in state.python_state.active_abilities if each.id == infection)
    for kind in (StatusKind.VULNERABLE, StatusKind.SHIELDED, StatusKind.MORALE, StatusKind.HEALING):
        if strength := status_strength(state.world, entity, kind):
            yield Condition(kind.name.lower(), strength / HP)
    if entity.hidden_from:
        yield Condition(StatusKind.CLOAK.name.lower())
    for kind in (StatusKind.NO_CALAMITIES, StatusKind.NO_CONVERSION):
        if status_strength(state.world, entity, kind):
            yield Condition(kind.name.lower())


def cargo_entries(state: GameState, selected: Ids) -> tuple[CargoEntry, ...]:
    """Returns the passengers and parked planes by type, commonest first."""
    if not len(carriers := selected[state.column("places_used", selected) > 0]):
        return ()
    inside = state.ids_where(state.used["layer"] == Layer.OFF_MAP)
    inside = inside[np.isin(state.column("carrier", inside), carriers)]
    types = state.column("type", inside)
    entries = (CargoEntry(state.type_names[each], tuple(inside[types == each].tolist())) for each in np.unique(types))
    return tuple(sorted(entries, key=lambda each: -len(each.ids)))


def _power_of(state: GameState, entity: Entity) -> int:
    return int(state.column("power", np.array([entity.id]))[0])


def _private_lines(state: GameState, entity: Entity) -> Iterator[str]:
    world = state.world
    stats, work, flight = stats_of(world, entity), work_of(world, entity), flight_of(world, entity)
    if stats.power_max:
        yield f"Power {_power_of(state, entity)} / {stats.power_max}"
    if work.load:
        yield f"Carrying {work.load} {RESOURCES[world.constants.jobs[work.load_job].resource]}"
    if stats.populated_max:
        yield f"Residents: {site_of(world, entity).populated} / {stats.populated_max}"
    if has_trait(stats, Trait.PLANE):
        yield f"Fuel: {-(-flight.fuel_ticks // TICKS_PER_S)} s" if flight.fuel_ticks > 0 else "Returning to base"
    if stats.bombs:
        yield f"Bombs: {flight.bombs} / {stats.bombs}"
    if stats.places:
        based = passengers_of(state, entity.id)
        inside = np.count_nonzero(state.column("layer", based) == Layer.OFF_MAP)
        is_air_base = has_trait(stats, Trait.AIR_BASE)
        yield f"{inside} parked, {len(based) - inside} flying" if is_air_base else f"Passengers: {inside}"
        yield f"Places used: {cargo_of(world, entity).places_used} / {stats.places}"
