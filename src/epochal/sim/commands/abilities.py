"""Handlers of the commands convert, cast and steer. The first two get the selected ids of one player."""

import numpy as np

from epochal.sim.abilities.lasting import is_right_ground, temples_near
from epochal.sim.combat.susceptibility import is_susceptible
from epochal.sim.commands.schema import CastCommand, SteerCommand, TargetCommand
from epochal.sim.commands.selection import filter_or_reject, owner_of
from epochal.sim.commands.unit_orders import check_queue_room, targets_of
from epochal.sim.coordinates import point_in_steps, squared_distances
from epochal.sim.kernel.access import find_entity, has_bit, stats_of
from epochal.sim.kernel.constants import SLOTS, TILE
from epochal.sim.kernel.enums import StatusKind, Task
from epochal.sim.kernel.geometry import half_side, length
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import are_in
from epochal.sim.orders.group_orders import can_be_attacked, give_same_order, send_to_targets
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility

AIM_TOLERANCE = 2 * TILE
"""An ability that needs a target, and is given a position, takes the nearest within this distance."""


def convert(state: GameState, command: TargetCommand | CastCommand, selected: Integers) -> None:
    priests = filter_or_reject(selected, state.stat("conversion", selected) != 0, "none of them can convert")
    targets = targets_of(state, command)
    is_exposed = state.column("until_tick", targets)[:, StatusKind.NO_CONVERSION] <= state.counters.tick
    is_friend = are_in(state.column("player", targets), state.world.players[owner_of(state, priests)].friends)
    targets = filter_or_reject(targets, is_exposed | is_friend | command.queue, "a University protects the target")
    check_queue_room(state, priests, int(command.queue))
    if not send_to_targets(state, priests, Task.CONVERT, targets, queue=command.queue):
        raise RejectedError(_why_not_convertible(state, priests, targets))


def cast(state: GameState, command: CastCommand, selected: Integers, visibility: Visibility | None = None) -> None:
    name, number = command.type, state.ability_names.index(command.type)
    ability = state.rules.abilities[name]
    casters = filter_or_reject(selected, are_in(number, state.stat("abilities", selected)), f"none of them has {name}")
    if ability.kind == "aura":
        raise RejectedError(f"{name} is always on")
    check_queue_room(state, casters, int(command.queue))
    if ability.aim == "none":
        casters = _with_power(state, command, casters)
        give_same_order(state, casters, Task.CAST, state.positions(casters).T, queue=command.queue, option=number)
        return
    targets = _targets(state, command, owner_of(state, casters), visibility)
    if ability.kind == "conversion":
        convert(state, command.model_copy(update={"target": targets.tolist()}), casters)
        return
    casters = _with_power(state, command, casters)
    goals = state.positions(targets) if len(targets) else np.array([point_in_steps(command.to or (), state.size)])
    choice = int(squared_distances(goals, state.positions(casters).sum(axis=0) // len(casters)).argmin())
    if not is_right_ground(state, ability, *goals[choice].tolist()):
        raise RejectedError(f"{name} is cast on {ability.ground}")
    if ability.is_calamity and visibility and not command.queue:
        temples = temples_near(state, owner_of(state, casters), *goals[choice].tolist())
        if visibility.knows(temples).any():
            raise RejectedError("a Temple protects that place")
    follows_target = len(targets) and (ability.aim == "target" or ability.kind == "status")
    target = int(targets[choice]) if follows_target else 0
    is_casting = state.entities["order"]["task"][casters % SLOTS] == Task.CAST
    best = np.lexsort((squared_distances(state.positions(casters), goals[choice]), is_casting))[:1]
    give_same_order(state, casters[best], Task.CAST, goals[choice], target, queue=command.queue, option=number)


def steer(state: GameState, command: SteerCommand, player: int) -> None:
    abilities, (x, y) = state.rules.abilities, point_in_steps(command.to, state.size)
    storms = [
        each
        for each in state.python_state.active_abilities
        if each.player == player and command.id in (None, each.id)
        if abilities[each.name].kind == "area" and abilities[each.name].speed_tiles_per_s
    ]
    if not storms:
        raise RejectedError(f"{command.player} has no such storm")
    storm = min(storms, key=lambda each: length(each.x - x, each.y - y))
    storm.goal_x, storm.goal_y = x, y


def _with_power(state: GameState, command: CastCommand, casters: Integers) -> Integers:
    """A queued cast may have the power by the time its turn comes."""
    cost, power = state.rules.abilities[command.type].power, state.column("power", casters)
    if command.queue and not (power >= cost).any():
        return casters
    return filter_or_reject(casters, power >= cost, f"not enough power (it costs {cost}, and there is {power.max()})")


def _targets(state: GameState, command: CastCommand, player: int, visibility: Visibility | None) -> Integers:
    """The entities that the command may be cast at. There are none if it is cast at a position."""
    name, ability = command.type, state.rules.abilities[command.type]
    if command.target is not None:
        targets, problem = targets_of(state, command), f"{name} does not affect the target"
    elif command.to is None:
        raise RejectedError(f"{name} needs a `to` or a `target`")
    elif ability.aim == "position":
        return np.zeros(0, np.int64)
    else:
        targets = state.column("id", visibility.visible_slots() if visibility else state.awake_slots())
        distances = squared_distances(state.positions(targets), np.array(point_in_steps(command.to, state.size)))
        is_near = distances <= (AIM_TOLERANCE + state.column("radius", targets)) ** 2
        targets = targets[is_near][np.argsort(distances[is_near], kind="stable")]
        problem = f"there is nothing there that {name} affects"
    if ability.kind in ("area", "volcano", "teleport") or (ability.kind == "conversion" and command.to is None):
        return targets
    stats = state.world.constants.abilities[state.ability_names.index(name)]
    is_friend = are_in(state.column("player", targets), state.world.players[player].friends)
    is_suitable = np.where(is_friend, stats.affects_friends, stats.affects_others) & can_be_attacked(state, targets)
    targets = filter_or_reject(targets, is_suitable & are_in(stats.audience, state.stat("audiences", targets)), problem)
    return targets[:1] if command.to else targets


def _why_not_convertible(state: GameState, priests: Integers, targets: Integers) -> str:
    priest, target = (find_entity(state.world, int(each[0])) for each in (priests, targets))
    stats, victim = stats_of(state.world, priest), stats_of(state.world, target)
    if has_bit(state.world.players[priest.player].friends, target.player):
        return "the target is a friend"
    if victim.conversion_ratio and is_susceptible(state.world, stats.conversion, priest.player, target):
        for stat, is_needed in (("converts_priests", victim.conversion), ("converts_buildings", half_side(target))):
            researches = state.rules.researches.items()
            names = [name for name, each in researches if any(effect.stat == stat for effect in each.effects.values())]
            if is_needed and names and not getattr(stats, stat):
                return f"converting the target needs the research {names[0]!r}"
    return "they cannot convert the target"
