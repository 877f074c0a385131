"""Handlers of the commands build, delete, lock and unlock. Each gets the selected ids of one player."""

import numpy as np

from epochal.data.objects import Building
from epochal.sim.commands.building_placement import Corner, farm_plot, gate_plot, open_plot, wall_line
from epochal.sim.commands.schema import BaseCommand, BuildCommand, SimpleCommand
from epochal.sim.commands.selection import filter_or_reject, only_citizens, only_finished_buildings, owner_of
from epochal.sim.commands.unit_orders import check_queue_room
from epochal.sim.coordinates import point_in_steps
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.availability import check_type
from epochal.sim.economy.payments import pay, refund
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import HALF_TILE, RATIO_ONE, SLOTS, TILE
from epochal.sim.kernel.enums import EntityRole, Task
from epochal.sim.kernel.footprints import apply_footprint
from epochal.sim.kernel.lifecycle import remove_entity
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import region_of, tile_of
from epochal.sim.orders.group_orders import send_to_targets
from epochal.sim.orders.reachability import regions_at
from epochal.sim.rejection import WORLD_FULL, RejectedError
from epochal.sim.rulebook import to_ratio
from epochal.sim.spawning import FOUNDATION, move_off_closed_tiles, remove_dead, spawn_batch
from epochal.sim.state import GameState


def build(state: GameState, command: BuildCommand, selected: Integers) -> None:
    builders, name = only_citizens(state, selected), command.type
    player = owner_of(state, builders)
    kind = buildable(state, player, name)
    corners = corners_for(state, command, player, kind)
    if not command.queue and kind.role != "gate":
        corners = _reachable_corners(state, builders, corners)
    check_queue_room(state, builders, len(corners) - 1 + command.queue)
    if len(corners) > state.free_slots:
        raise RejectedError(WORLD_FULL)
    price = list(state.stats(player, name).cost)
    pay(state, player, [amount * len(corners) for amount in price])
    if kind.role == "gate":
        remove_entity(state.world, gate_plot(state, player, point_in_steps(command.at, state.size)))
    batch = state.batch[: len(corners)]
    batch["x"], batch["y"] = np.array(corners).T * TILE + kind.footprint_tiles * HALF_TILE
    batch["type"], batch["player"], batch["tag"] = state.type_numbers[name], player, state.add_tag(command.tag)
    spawn_batch(state.world, len(corners), FOUNDATION)
    foundations = batch["id"].tolist()
    move_off_closed_tiles(state.world)
    refresh_derived_state(state)
    for index, foundation in enumerate(foundations):
        state.python_state.foundations_paid[foundation] = price
        send_to_targets(state, builders, Task.BUILD, np.array([foundation]), queue=command.queue or index > 0)


def delete(state: GameState, command: BaseCommand, selected: Integers) -> None:
    """Remove entities. A foundation is refunded in full if no work was done on it, and otherwise in part."""
    for foundation in (
        find_entity(state.world, each) for each in selected[state.column("finished", selected) == 0].tolist()
    ):
        share = to_ratio(state.rules.construction.unfinished_refund_percent) if foundation.built_us else RATIO_ONE
        paid = state.python_state.foundations_paid[foundation.id]
        refund(state, foundation.player, returned := [amount * share // RATIO_ONE for amount in paid])
        state.python_state.foundations_paid[foundation.id] = np.subtract(paid, returned).tolist()
    state.entities["hp"][selected % SLOTS] = 0
    as_array(state.world.pending_removal)[: len(selected)] = selected
    state.world.pending_removal_count = len(selected)
    remove_dead(state.world)


def lock(state: GameState, command: SimpleCommand, selected: Integers) -> None:
    gates = only_finished_buildings(
        state,
        filter_or_reject(selected, state.stat("role", selected) == EntityRole.GATE, f"only a gate can {command.do}"),
    )
    for gate in (find_entity(state.world, each) for each in gates.tolist()):
        gate.locked = command.do == "lock"
        apply_footprint(state.world, gate)
    move_off_closed_tiles(state.world)


def buildable(state: GameState, player: int, name: str) -> Building:
    """The building type of that name. Rejects the command if the player may not build it."""
    kind = state.rules.buildings.get(name)
    if kind is None or kind.built == "never":
        sources = [source for source, each in state.rules.buildings.items() if each.populates_into == name]
        raise RejectedError(f"{name} cannot be built" + (f"; populate a {sources[0]} instead" if sources else ""))
    check_type(state, player, name, kind)
    used = state.used
    if kind.built == "when_none" and ((used["player"] == player) & (used["type"] == state.type_numbers[name])).any():
        raise RejectedError(f"a {name} can be built only by a player who has none")
    return kind


def _reachable_corners(state: GameState, builders: Integers, corners: list[Corner]) -> list[Corner]:
    regions, player = set(regions_at(state, builders).tolist()), owner_of(state, builders)
    if kept := [corner for corner in corners if region_of(state.world, tile_of(*corner), player) in regions]:
        return kept
    raise RejectedError("none of them can reach the place")


def corners_for(state: GameState, command: BuildCommand, player: int, kind: Building) -> list[Corner]:
    """The top-left tile of each foundation that the command would lay."""
    at = point_in_steps(command.at, state.size)
    if kind.role == "wall":
        return wall_line(state, at, point_in_steps(command.to or command.at, state.size), kind.footprint_tiles)
    if command.to:
        raise RejectedError("only a wall is built in a line; leave `to` out")
    if kind.role == "farm":
        return [farm_plot(state, player, at, kind.footprint_tiles)]
    if kind.role == "gate":
        wall = gate_plot(state, player, at)
        if kind.footprint_tiles * HALF_TILE != wall.radius:
            raise RejectedError("the gate is not the size of the wall piece")
        return [((wall.x - wall.radius) // TILE, (wall.y - wall.radius) // TILE)]
    return [open_plot(state, at, kind.footprint_tiles)]
