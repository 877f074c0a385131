"""Abilities that have been cast. Each is an `ActiveAbility` in the Python state, and is updated until it ends."""

import numpy as np

from epochal.data.abilities import Ability
from epochal.sim.abilities.absence import ABSENCES, reappear, vanish
from epochal.sim.abilities.impacts import apply_impact, update_infection
from epochal.sim.abilities.volcano import update_volcano
from epochal.sim.combat.susceptibility import is_protected, is_susceptible
from epochal.sim.derived_state import finished_buildings
from epochal.sim.ground_rules import WET
from epochal.sim.kernel.access import caster_of, find_entity
from epochal.sim.kernel.constants import RATIO_ONE, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EventKind, StatusKind
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import length, scale
from epochal.sim.kernel.lifecycle import queue_removal
from epochal.sim.kernel.move_requests import face
from epochal.sim.kernel.orders import abandon_order
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.tiles import is_same_landmass, tile_at
from epochal.sim.kernel.traits import are_in, is_in
from epochal.sim.kernel.world import BatchRow
from epochal.sim.python_state import ActiveAbility
from epochal.sim.rulebook import to_steps, to_ticks
from epochal.sim.state import GameState


def complete_cast(state: GameState, unit: Entity) -> None:
    """Cast the ability of the unit's order. If that has become impossible, the order ends and no power is used."""
    world, number = state.world, unit.order.option
    ability, stats = state.rules.abilities[state.ability_names[number]], world.constants.abilities[number]
    caster, target = caster_of(world, unit), find_entity(world, unit.order.target)
    x, y = (target.x, target.y) if target.id else (unit.order.x, unit.order.y)
    is_lost = unit.order.target and not is_susceptible(world, number, unit.player, target)
    is_near_temple = ability.is_calamity and len(temples_near(state, unit.player, x, y)) > 0
    if is_cancelled := is_near_temple or is_protected(world, number, target):
        state.emit_event(
            "cancelled", player=state.python_state.players[unit.player].name, name=state.ability_names[number]
        )
    if caster.power < stats.power or is_lost or is_cancelled:
        abandon_order(world, unit)
        return
    caster.power -= stats.power
    caster.ready_tick, unit.order.option = state.counters.tick + stats.busy_ticks, 0
    face(unit, x - unit.x, y - unit.y)
    emit(world, EventKind.CAST, unit).amount = number
    if ability.kind == "self_destruct":
        unit.hp = 0
        queue_removal(world, unit)
        return
    active = _activate(state, number, unit, (x, y), target.id)
    if ability.kind == "teleport":
        unit.hp = max(unit.hp - unit.hp * stats.first_damage_ratio // RATIO_ONE, 1)
        active.target = unit.id
    if ability.kind in ABSENCES:
        vanish(state, find_entity(world, active.target))


def explode(state: GameState, loss: BatchRow) -> None:
    """Set off the ability of a unit that has died."""
    _activate(state, loss.target, loss, (loss.x, loss.y), 0)


def update_abilities(state: GameState) -> None:
    """This needs the tick's spatial index."""
    if actives := state.python_state.active_abilities:
        state.python_state.active_abilities = [each for each in actives if _update(state, each)]


def radius_of(state: GameState, active: ActiveAbility) -> int:
    ability = state.rules.abilities[active.name]
    radius, duration = to_steps(ability.radius_tiles), to_ticks(ability.duration_s)
    age = state.counters.tick - active.start_tick
    return radius * age // duration if ability.grows and age < duration else radius


def is_right_ground(state: GameState, ability: Ability, x: int, y: int) -> bool:
    is_wet = is_in(state.world.terrain[tile_at(x, y)], WET)
    return ability.ground == "any" or is_wet == (ability.ground == "water")


def _activate(
    state: GameState, number: int, caster: Entity | BatchRow, position: tuple[int, int], target: int
) -> ActiveAbility:
    books, (x, y) = state.python_state, position
    books.casts += 1
    active = ActiveAbility(
        id=books.casts,
        name=state.ability_names[number],
        start_tick=state.counters.tick,
        player=caster.player,
        caster=caster.id,
        caster_type=caster.type,
        caster_tag=caster.tag,
        from_x=caster.x,
        from_y=caster.y,
        target=target,
        x=x,
        y=y,
        goal_x=x,
        goal_y=y,
    )
    books.active_abilities.append(active)
    return active


def temples_near(state: GameState, player: int, x: int, y: int) -> Integers:
    """The buildings, not the player's friends', that cancel calamities at this position."""
    buildings = finished_buildings(state)
    buildings = buildings[~are_in(state.column("player", buildings), state.world.players[player].friends)]
    auras = state.type_stats["auras"][state.column("player", buildings), state.column("type", buildings)]
    gaps = abs(state.positions(buildings) - (x, y)).max(axis=1) - state.column("radius", buildings)
    covers = (auras["status"] == StatusKind.NO_CALAMITIES) & (gaps[:, None] <= auras["radius"])
    temples = buildings[covers.any(axis=1)]
    is_beside = [is_same_landmass(state.world, tile, tile_at(x, y)) for tile in state.tiles(temples).tolist()]
    return np.asarray(temples[np.array(is_beside, bool)])


def _update(state: GameState, active: ActiveAbility) -> bool:
    """Returns whether it goes on."""
    ability, number = state.rules.abilities[active.name], state.ability_names.index(active.name)
    stats, age = state.world.constants.abilities[number], state.counters.tick - active.start_tick
    is_due = stats.delay_ticks <= age <= stats.duration_ticks and (age - stats.delay_ticks) % stats.every_ticks == 0
    is_over = age >= stats.duration_ticks
    if ability.kind in ("status", "self_destruct"):
        _impact(state, active, (active.x, active.y), stats.radius)
        return False
    if ability.kind in ABSENCES:
        if is_over:
            reappear(state, active, stats.radius)
    elif ability.kind == "infection":
        _update_infection(state, active, hurts=is_due, is_over=is_over)
    elif ability.kind == "volcano":
        for shell in update_volcano(state, active, throws=is_due):
            _impact(state, active, (shell.x, shell.y), to_steps(ability.splash_tiles))
        return not is_over or bool(active.shells)
    else:
        _move_storm(state, active, ability)
        if is_due:
            _impact(state, active, (active.x, active.y), radius_of(state, active))
    return not is_over


def _update_infection(state: GameState, active: ActiveAbility, *, hurts: bool, is_over: bool) -> None:
    """It ends for all at once, so that no epidemic can last for ever."""
    age = state.counters.tick - active.start_tick
    if age == 1:
        _impact(state, active, (active.x, active.y), 0)
    spreads = age % to_ticks(state.rules.abilities[active.name].spread_every_s) == 0
    if hurts or spreads:
        update_infection(state.world, _describe_impact(state, active, (active.x, active.y)), active.id, hurts, spreads)
        state.collect_events()
    if is_over:
        infections = state.used_column("infection")
        infections[infections == active.id] = 0


def _move_storm(state: GameState, active: ActiveAbility, ability: Ability) -> None:
    dx, dy = active.goal_x - active.x, active.goal_y - active.y
    if distance := length(dx, dy):
        step = min(to_steps(ability.speed_tiles_per_s) // TICKS_PER_S, distance)
        across, down = scale(dx, step, distance), scale(dy, step, distance)
        # Along each axis in turn, so that it slides along a coast.
        active.x += across * is_right_ground(state, ability, active.x + across, active.y)
        active.y += down * is_right_ground(state, ability, active.x, active.y + down)


def _impact(state: GameState, active: ActiveAbility, position: tuple[int, int], radius: int) -> None:
    apply_impact(state.world, _describe_impact(state, active, position), radius, active.id)
    state.collect_events()


def _describe_impact(state: GameState, active: ActiveAbility, position: tuple[int, int]) -> int:
    """Fill `World.impact` in, and return the ability's number."""
    impact = state.world.impact
    (impact.x, impact.y), impact.target = position, active.target
    impact.source, impact.source_player = active.caster, active.player
    impact.source_type, impact.source_tag = active.caster_type, active.caster_tag
    impact.from_x, impact.from_y = active.from_x, active.from_y
    return state.ability_names.index(active.name)
